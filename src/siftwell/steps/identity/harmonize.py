from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from siftwell.errors import WorkflowError, quoted
from siftwell.sql.binder import Binder
from siftwell.sql.coerce import as_family, as_text
from siftwell.sql.expr import Expr, Ref, any_of, call, case, cast, equal, joined, missing, op, present, sql, when
from siftwell.sql.keys import as_key
from siftwell.sql.nodes import Aggregate, Measure
from siftwell.sql.relation import Relation, SortKey, Value
from siftwell.sql.scope import Scope
from siftwell.sql.text import views
from siftwell.sql.types import INTEGER, TEXT
from siftwell.steps.base import MAIN_PORT, Settings, Step
from siftwell.steps.context import Context, for_each, scope_of
from siftwell.steps.quality._contacts import refuse_taken
from siftwell.steps.settings import Column, Columns, Expression, Input, one_or_more

_WHITE_SPACE = " \t\r\n\u00a0"
_MOST_ROWS = 1 << 31  # in one cluster


class Priority(Settings):
    """An order of sources."""

    column: Column
    """The column that names each record's source."""
    order: Annotated[list[str], Field(min_length=1)]
    """Its values, best first, in any letter case. Other values come after these."""


class Measured(Settings):
    """A ranking by one of these. Records for which it is missing come last."""

    newest: Column | None = None
    """The column of dates in which the latest wins."""
    oldest: Column | None = None
    """The column of dates in which the earliest wins."""
    highest: Expression | None = None
    """A formula whose greatest result wins. True is greater than false."""
    lowest: Expression | None = None
    """A formula whose least result wins."""
    priority: Priority | None = None
    """An order of sources."""

    @model_validator(mode="after")
    def _is_one_ranking(self) -> Self:
        if sum(value is not None for _, value in self) != 1:
            raise ValueError(WorkflowError("A ranking has one of newest, oldest, highest, lowest and priority."))
        return self


Ranking = Literal["most_populated", "most_common", "longest"] | Measured
Rankings = Annotated[list[Ranking], one_or_more(Ranking)]


class Group(Settings):
    """Columns that are taken from one record, such as the lines of an address."""

    columns: Annotated[Columns, Field(min_length=1)]
    """The columns."""
    rank: Rankings = Field(default_factory=list)
    """How that record is chosen, among those that have any of them."""


class Harmonize(Step):
    """Makes one golden record of each cluster's rows.

    A ranking is `most_populated`, `most_common`, `longest`, or one of the settings described below. In
    a list, each breaks the ties of the one before, and the order of the rows breaks the last. Blank text
    counts as a gap. A row whose key is missing is a cluster by itself. Clusters keep the order of their first rows.
    """

    loss: ClassVar = "merged"

    input: Input
    """The rows, with a column that names their clusters."""
    by: Annotated[Columns, Field(min_length=1)] = Field(default=["cluster_id"])
    """The columns that are equal in the rows of a cluster."""
    keep: Literal["best_record", "filled_record", "best_values"] = "filled_record"
    """`best_record` is one row as it is. `filled_record` fills its gaps from the next best. `best_values` takes
    the most common value of each column, and the most populated of each group."""
    rank: Rankings = Field(default=["most_populated"])
    """How whole records are ranked. This also breaks the ties within a column or group."""
    columns: dict[str, Rankings] = Field(default_factory=dict)
    """How the values of single columns are ranked instead."""
    groups: dict[str, Group] = Field(default_factory=dict)
    """Columns that stay together, under a name for each group."""
    origin: Column | None = None
    """A column, such as the record's id. For each column and group, `NAME_origin` gives its value in the record
    that was taken."""

    @model_validator(mode="after")
    def _may_mix_records(self) -> Self:
        if self.keep == "best_record" and (self.columns or self.groups):
            problem = "`best_record` takes every value from one record, so `columns` and `groups` have no effect."
            raise ValueError(WorkflowError(problem, "Set `keep` to filled_record or best_values."))
        return self

    def summary(self) -> str:
        return f"Keep the {self.keep.replace('_', ' ')} of each {', '.join(self.by)}"

    def build(self, context: Context) -> Mapping[str, Relation]:
        scope = scope_of(context, self.input)
        rows = scope.input
        by = for_each(context, "by", enumerate(self.by), lambda _, name: rows.name_of(name))
        ranker = _Ranker(scope, by)
        others = [name for name in rows.columns if name not in by]
        with context.at("rank"):
            best = ranker.rank(self.rank, others, SortKey(ranker.position))
        with context.at("origin"):
            origin = None if self.origin is None else rows.column(self.origin)

        measures: dict[Ref, Measure] = {}

        def at_least(value: Value, expr: Expr, turn: Expr) -> Value:
            measures[ref := Ref()] = Measure(op("value_at_least", scope.let(expr), turn))
            return value.at(ref)

        columns = {name: at_least(rows.columns[name], rows.columns[name], best) for name in by}
        origins = {}
        for unit, names, turn in self._turns(context, ranker, others, best):
            filled = ranker.filled(names)
            if self.keep != "best_record":
                turn = scope.let(sql("({0} + {1})", turn, when(filled, 0, _MOST_ROWS)))
            columns |= {name: at_least(rows.columns[name], rows.columns[name], turn) for name in names}
            if origin and names != [rows.name_of(str(self.origin))]:
                origins[f"{unit}_origin"] = at_least(origin, when(filled, origin), turn)
        with context.at("origin"):
            refuse_taken(rows, list(origins), "Rename or drop it first.")
        measures[first := Ref()] = Measure(call("min", ranker.position))
        golden = {name: columns[name] for name in rows.columns} | origins
        return {MAIN_PORT: Relation(Aggregate(scope.node, ranker.keys, measures), golden, (SortKey(first),))}

    def _turns(
        self, context: Context, ranker: _Ranker, others: list[str], best: Ref
    ) -> list[tuple[str, list[str], Ref]]:
        """Each group and each further column, with the number that puts a cluster's rows in order for it."""
        free = dict.fromkeys(others)

        def turn(unit: str, columns: Sequence[str], rankings: Sequence[Ranking]) -> tuple[str, list[str], Ref]:
            names = list(map(ranker.scope.input.name_of, columns))
            for name in names:
                if name not in free:
                    raise WorkflowError(f"The column {quoted(name)} is already in `by`, a group or `columns`.")
                del free[name]
            if not rankings and self.keep == "best_values":
                rankings = ["most_populated", "most_common"] if names[1:] else ["most_common"]
            return unit, names, ranker.turn(rankings, names, best)

        def of_column(name: str, rankings: Sequence[Ranking]) -> tuple[str, list[str], Ref]:
            return turn(ranker.scope.input.name_of(name), [name], rankings)

        turns = for_each(context, "groups", self.groups.items(), lambda name, one: turn(name, one.columns, one.rank))
        turns += for_each(context, "columns", self.columns.items(), of_column)
        turns += [of_column(name, ()) for name in list(free)]
        return sorted(turns, key=lambda one: others.index(one[1][0]))


class _Ranker:
    def __init__(self, scope: Scope, by: Sequence[str]) -> None:
        self.scope = scope
        self.position = scope.position()
        keys = [scope.let(as_key(scope, scope.input.column(name))) for name in by]
        alone = scope.let(when(any_of(map(missing, keys)), self.position))
        self.keys = (*dict.fromkeys(keys), alone)

    def rank(self, rankings: Sequence[Ranking], names: Sequence[str], last: SortKey) -> Ref:
        return self.scope.rank(self.keys, [*(self._key(ranking, names) for ranking in rankings), last])

    def turn(self, rankings: Sequence[Ranking], names: Sequence[str], best: Ref) -> Ref:
        """As `rank`, but a single score is folded into the record's own rank, which saves a sort for each column."""
        if not rankings:
            return best
        if len(rankings) > 1 or isinstance(rankings[0], Measured):
            return self.rank(rankings, names, SortKey(best))
        score = cast(self._key(rankings[0], names).ref, INTEGER)
        return self.scope.let(sql("({0} - {1} * {2})", best, score, _MOST_ROWS))

    def filled(self, names: Sequence[str]) -> Expr:
        return self.scope.let(any_of(present(self._content(name)) for name in names))

    def _content(self, name: str) -> Ref:
        """Missing if it is blank."""
        value = self.scope.input.columns[name]
        return self.scope.let(call("nullif", op("trim", value, _WHITE_SPACE), "") if value.type == TEXT else value)

    def _key(self, ranking: Ranking, names: Sequence[str]) -> SortKey:
        if isinstance(ranking, Measured):
            descending = bool(ranking.newest or ranking.highest)
            return SortKey(self.scope.let(self._measured(ranking)), descending)
        scores = [call("coalesce", self._score(ranking, name), 0) for name in names]
        return SortKey(self.scope.let(joined(" + ", scores or [0])), descending=True)

    def _score(self, ranking: str, name: str) -> Expr:
        content, value = self._content(name), self.scope.input.columns[name]
        if ranking == "most_common":
            return self.scope.window(call("count", content), [*self.keys, content])
        if ranking == "longest" and value.type.family not in ("list", "record"):
            return call("length", content if value.type == TEXT else as_text(self.scope, value))
        return when(present(content), 1)

    def _measured(self, ranking: Measured) -> Expr:
        scope = self.scope
        if priority := ranking.priority:
            source = scope.let(op("fold_case", op("trim", as_text(scope, scope.input.column(priority.column)), " ")))
            places = [(equal(source, op("fold_case", name.strip())), at) for at, name in enumerate(priority.order)]
            return case(places)
        if formula := ranking.highest or ranking.lowest:
            return scope.strictly(lambda: views.by_size(scope, Binder(scope, formula).result()))
        column = scope.input.column(str(ranking.newest or ranking.oldest))
        return scope.strictly(partial(as_family, scope, column, "date"))
