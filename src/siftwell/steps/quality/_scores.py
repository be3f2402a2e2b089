"""Counts verdicts into the tables of scores."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from siftwell.sql.coerce import as_text, widened
from siftwell.sql.expr import TRUE, Expr, Operand, Ref, call, case, cast, equal, joined, negate, sql, when
from siftwell.sql.grouping import Grouping
from siftwell.sql.knowledge import Knowledge
from siftwell.sql.nodes import Join, Series
from siftwell.sql.relation import Relation, Role, SortKey, Value, named
from siftwell.sql.scope import Scope
from siftwell.sql.types import FLOAT, INTEGER, TEXT, Type, decimal, wider


class Thresholds(NamedTuple):
    green_from: Decimal
    red_below: Decimal


class Judged(NamedTuple):
    """A rule or, without `rule`, a group."""

    rule: str | None
    group: str
    verdict: Ref
    thresholds: Thresholds
    weight: Value | None


class _Counts(NamedTuple):
    passed: Expr
    failed: Expr
    passed_weight: Expr | None
    failed_weight: Expr | None


class Scoreboard:
    """Counts all the verdicts in one aggregation, for each combination of the `by` columns."""

    def __init__(self, rows: Relation, by: Sequence[str], judged: Sequence[Judged], knowledge: Knowledge) -> None:
        grouping = Grouping(rows, by, knowledge)
        self._weight_type: Type | None = None
        for one in judged:
            if one.weight:
                type = FLOAT if one.weight.type == FLOAT else decimal(one.weight.type.scale)
                self._weight_type = wider(type, self._weight_type or type)

        def weighed(one: Judged, side: Expr) -> Expr | None:
            if not (one.weight and self._weight_type):
                return None
            total = grouping.measure(call("sum", when(side, widened(one.weight, self._weight_type))))
            return call("coalesce", total, 0)

        self._rows = grouping.count_values(TRUE)
        self._counts = {}
        for one in judged:
            sides = [one.verdict, negate(one.verdict)]
            failed = grouping.count(negate(one.verdict))
            passed = sql("({0} - {1})", grouping.count_values(one.verdict), failed)
            self._counts[one] = _Counts(passed, failed, *(weighed(one, side) for side in sides))
        self._totals = grouping.finish().input
        self._knowledge = knowledge

    def table(self, judged: Sequence[Judged], *, rules: bool) -> Relation:
        scope, index = _repeated(self._totals, len(judged), self._knowledge)
        counts = [self._counts[one] for one in judged]

        def pick(choices: Sequence[Operand], type: Type) -> Value:
            return Value(scope.let(_nth(index, [cast(one, type) for one in choices])), type, Role.DECLARED)

        passed, failed = pick([one.passed for one in counts], INTEGER), pick([one.failed for one in counts], INTEGER)
        tested = sql("({0} + {1})", passed, failed)

        def reaches(shares: list[Decimal]) -> Expr:  # in decimals: as a float, 0.57 * 100 is less than 57
            return sql("({0} >= {1} * {2})", passed, pick(shares, decimal(12)), cast(tested, decimal(0)))

        status = case(
            [
                (equal(tested, 0), "no rows"),
                (reaches([one.thresholds.green_from for one in judged]), "green"),
                (reaches([one.thresholds.red_below for one in judged]), "amber"),
            ],
            "red",
        )
        columns = {
            **({"rule": pick([one.rule for one in judged], TEXT)} if rules else {}),
            "group": pick([one.group for one in judged], TEXT),
            "rows": Value(self._rows, INTEGER),
            "passed": passed,
            "failed": failed,
            "skipped": Value(sql("({0} - {1})", self._rows, tested), INTEGER),
            "score": _score(passed, failed),
            "status": Value(status, TEXT, Role.DECLARED),
        }
        if self._weight_type:
            columns["passed_weight"] = pick([one.passed_weight for one in counts], self._weight_type)
            columns["failed_weight"] = pick([one.failed_weight for one in counts], self._weight_type)
            columns["weighted_score"] = _score(columns["passed_weight"], columns["failed_weight"])
        # Our columns keep their names; a breakdown column that has one of them is renamed.
        everything = named([*columns.items(), *self._totals.columns.items()])
        names = list(everything)
        return scope.relation({name: everything[name] for name in names[len(columns) :] + names[: len(columns)]})


def unpivoted(scores: Relation, breakdown: int, knowledge: Knowledge) -> Relation:
    """Each figure of a table of scores on a row of its own. The first `breakdown` columns are no figures."""
    figures = [name for name, value in list(scores.columns.items())[breakdown:] if value.type != TEXT]
    scope, index = _repeated(scores, len(figures), knowledge)
    # As text, so that counts stay whole beside scores. It is a number again wherever one is needed.
    texts = [as_text(scope, scores.columns[name]) for name in figures]
    added = {
        "measure": Value(_nth(index, figures), TEXT, Role.DECLARED),
        "value": Value(_nth(index, texts), TEXT, Role.PLAIN),
    }
    kept = [(name, value) for name, value in scores.columns.items() if name not in figures]
    return scope.relation(named([*kept, *added.items()]))


def _repeated(relation: Relation, times: int, knowledge: Knowledge) -> tuple[Scope, Ref]:
    """Every row so many times, and the number of each copy."""
    series = Series(times)
    node = Join(relation.node, series, "CROSS", (), frozenset([series.number]))
    return Scope(Relation(node, {}, (*relation.order, SortKey(series.number))), knowledge), series.number


def _nth(index: Ref, choices: Sequence[Operand]) -> Expr:
    whens = (sql("WHEN {0} THEN {1}", number, choice) for number, choice in enumerate(choices))
    return sql("CASE {0} {1} END", index, joined(" ", whens, "{}"))


def _score(passed: Value, failed: Value) -> Value:
    total = cast(sql("({0} + {1})", passed, failed), FLOAT)
    return Value(sql("({0} / nullif({1}, 0))", cast(passed, FLOAT), total), FLOAT)
