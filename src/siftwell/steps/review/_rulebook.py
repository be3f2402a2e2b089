"""A rule of `validate` as JSON that a review set keeps, and back. So an edit is judged by the rule's own code."""

from __future__ import annotations

import datetime as dt
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any, cast

from siftwell.catalog import database
from siftwell.engines import PlanAgain
from siftwell.engines.attempts import attempt, plans
from siftwell.engines.duckdb import DuckDBEngine
from siftwell.errors import DataError, Place
from siftwell.review import values
from siftwell.review.checking import Check, Input, Rulebook
from siftwell.review.layout import ColumnType
from siftwell.review.storage import Cells
from siftwell.sql.coerce import as_family
from siftwell.sql.definitions import Definitions, UserFunction
from siftwell.sql.expr import NULL, Expr, Ref, is_true, negate
from siftwell.sql.formula import Formula
from siftwell.sql.knowledge import Knowledge
from siftwell.sql.nodes import Project, Series, Window, ancestry
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Role, SortKey, Value
from siftwell.sql.scope import Scope
from siftwell.sql.text.origin import Evidence, Origin
from siftwell.sql.text.spellings import Conventions
from siftwell.sql.types import BOOLEAN, MISSING
from siftwell.steps.base import Settings
from siftwell.steps.context import Context
from siftwell.steps.quality._judgements import Judgement
from siftwell.steps.quality._rules import Rule, RuleSet, RuleSetUse
from siftwell.steps.review._cells import FAMILIES, stored_rows

_SCALARS: dict[str, Any] = {"Decimal": Decimal}
_SCALARS |= {kind.__name__: kind.fromisoformat for kind in (dt.datetime, dt.date, dt.time)}
_NOWHERE = Place("the review set")
# Opening an engine would be half the time of a checked edit. It keeps all its answers, so it is replaced now and then.
_ROWS_FOR_ONE_ENGINE = 300
_idle: list[tuple[DuckDBEngine, int]] = []


class _Unplaced:
    """As much of a context as a rule uses."""

    def at(self, *setting: str | int) -> AbstractContextManager[None]:
        return nullcontext()


def _verdict(rule: Rule | RuleSetUse, scope: Scope) -> Ref:
    context = cast(Context, _Unplaced())
    return rule.judge(scope, context) if isinstance(rule, Rule) else rule.rules(scope, context)[0][2]()


def _knowledge(evaluate: Any) -> Knowledge:
    return Knowledge(database.now(), evaluate, shortcuts_allowed=False)


def checks_of(judgement: Judgement, context: Context) -> list[Check]:
    single: list[Rule | RuleSetUse] = [*judgement.rules, *(one for use in judgement.rule_sets for one in use.apart())]
    pairs = zip(judgement.verdicts, single, strict=True)
    return [_check(name, rule, judgement.rows.columns, context) for name, rule in pairs]


class _Watching(Scope):
    """Notes which other rows a rule looks at."""

    def __init__(self, relation: Relation, knowledge: Knowledge) -> None:
        super().__init__(relation, knowledge)
        self.repeats: list[list[Expr] | None] = []  # for each window, the values whose repeats it counts

    def window(self, function: Expr, partition: Iterable[Expr], order: Iterable[SortKey] = (), frame: str = "") -> Ref:
        keys, order = [self.let(key) for key in partition], list(order)
        is_unique = getattr(function, "template", None) == "count(*)" and not order and len(keys) > 1
        self.repeats.append([*keys[1:]] if is_unique else None)
        return super().window(function, keys, order, frame)

    def row_number(self) -> Ref:
        self.repeats.append(None)
        return super().row_number()

    def columns_behind(self, results: Iterable[Expr]) -> tuple[str, ...]:
        defining = (node for node in ancestry([self.node]) if isinstance(node, Project | Window))
        definitions = {ref: expr for node in defining for ref, expr in node.definitions.items()}
        found, waiting = set(), [ref for result in results for ref in result.refs]
        while waiting:
            if (ref := waiting.pop()) not in found:
                found.add(ref)
                waiting += definitions[ref].refs if ref in definitions else ()
        return tuple(name for name, value in self.input.columns.items() if value.ref in found)


def _check(name: str, rule: Rule | RuleSetUse, columns: Mapping[str, Value], context: Context) -> Check:
    like = {name: Value(Ref(), value.type, value.role) for name, value in columns.items()}
    scope = _Watching(Relation(Series(0), like), _knowledge(context.knowledge.evaluate))
    read = scope.columns_behind([_verdict(rule, scope)])
    own = rule if isinstance(rule, Rule) else rule.rule_set.rules[0]
    test = own.check.text if own.check else f"is_unique({', '.join(own.unique)})"
    unique = scope.columns_behind(scope.repeats[0]) if len(scope.repeats) == 1 and scope.repeats[0] else ()
    settings = _written(rule) if unique or not scope.repeats else None
    return Check(
        name=name, message=own.description or f"This must hold: {test}", columns=read, unique=unique, settings=settings
    )


def _written(rule: Rule | RuleSetUse) -> str:
    functions: dict[str, Any] = {}

    def plain(value: Any) -> Any:
        match value:
            case Formula():
                for name, one in value.functions.items():
                    if name in value.text.lower() and name not in functions:
                        functions[name] = None
                        functions[name] = [one.parameters, plain(dict(one.defaults)), plain(one.body)]
                used = {name: given for name, given in value.parameters.items() if f"${{{name}}}" in value.text}
                return ["formula", value.text, plain(used)]
            case Settings():
                return {name: plain(getattr(value, name)) for name in type(value).model_fields}
            case dict():
                return {name: plain(item) for name, item in value.items()}
            case list():
                return ["list", *map(plain, value)]
            case Decimal() | dt.date() | dt.time():
                return [type(value).__name__, str(value)]
        return value

    parts = {"rule": plain(rule), "set": None if isinstance(rule, Rule) else plain(rule.rule_set)}
    return json.dumps({**parts, "functions": functions})


def _read(value: Any) -> Any:
    match value:
        case ["formula", text, parameters]:
            return Formula(text, _read(parameters))
        case ["list", *items]:
            return list(map(_read, items))
        case [kind, text]:
            return _SCALARS[kind](text)
        case dict():
            return {name: _read(item) for name, item in value.items()}
    return value


@lru_cache(1000)
def _rule(written: str) -> Rule | RuleSetUse:
    parts, definitions = json.loads(written), Definitions()
    for name, (parameters, defaults, _) in parts["functions"].items():
        definitions.functions[name] = UserFunction(name, parameters, _read(defaults), _NOWHERE)
    with definitions.in_force():
        for name, (*_, body) in parts["functions"].items():
            definitions.functions[name].body = _read(body)
        if parts["set"] is None:
            return Rule.model_construct(**_read(parts["rule"]))
        rule_set = _read(parts["set"])
        rule_set["rules"] = [Rule.model_construct(**rule) for rule in rule_set["rules"]]
        return RuleSetUse.of(RuleSet.model_construct(**rule_set), [_NOWHERE], _read(parts["rule"]))


def failures(
    book: Rulebook, checks: Sequence[Check], types: Mapping[int, ColumnType], rows: Sequence[Cells]
) -> list[list[bool]]:
    """For each check, which of the rows fail it. A value that stops the rule fails it."""
    if not rows:
        return [[] for _ in checks]
    try:
        engine, judged = _idle.pop()
    except IndexError:
        engine, judged = DuckDBEngine(), 0
    found = list(_failures(engine, book, checks, types, rows))
    if (judged := judged + len(rows)) < _ROWS_FOR_ONE_ENGINE:
        _idle.append((engine, judged))
    else:
        engine.close()
        _idle.append((DuckDBEngine(), 0))
    return found


def _failures(
    engine: DuckDBEngine,
    book: Rulebook,
    checks: Sequence[Check],
    types: Mapping[int, ColumnType],
    rows: Sequence[Cells],
) -> Iterator[list[bool]]:
    knowledge, read = _knowledge(engine.evaluate), {name for check in checks for name in check.columns}
    inputs = [one for one in book.inputs if one.name in read]
    cells = {one.name: (types[one.column], values.texts_of([row[one.column] for row in rows])) for one in inputs}
    try:
        for _ in plans():
            with suppress(PlanAgain):
                conventions = {one.name: Conventions(**one.conventions) for one in inputs if one.conventions}
                scope = Scope(stored_rows(cells, conventions), knowledge)
                unread = {one.name: Value(NULL, MISSING) for one in book.inputs}
                scope.expose(unread | {one.name: _as_it_was(scope, one, *cells[one.name]) for one in inputs})
                verdicts = [_verdict(_rule(str(check.settings)), scope) for check in checks]
                failed = {f"f{index}": Value(is_true(negate(one)), BOOLEAN) for index, one in enumerate(verdicts)}
                [answer] = attempt(engine, knowledge, [Query(scope.relation(failed))])
                yield from map(list, zip(*answer.rows(), strict=True))
                return
    except DataError:
        for check in checks:
            yield from _failures(engine, book, [check], types, rows) if checks[1:] else [[True] * len(rows)]


def _as_it_was(scope: Scope, input: Input, type: ColumnType, texts: values.Texts) -> Value:
    value = scope.input.columns[input.name]
    if input.kind == "typed" and type != "string":
        return scope.once(scope.leniently(partial(as_family, scope, value, FAMILIES[type]))[0])
    if input.words and type == "string":
        evidence = Evidence.of([*filter(None, texts.to_pylist()), *["one word", "another"] * len(texts)], complete=True)
        node = scope.input.node
        value = replace(
            value, origin=Origin(lambda: node, value.ref, lambda: evidence, value.conventions or Conventions())
        )
    roles = {"declared": Role.DECLARED, "loaded": Role.PLAIN}
    return replace(value, role=roles.get(input.kind, Role.COMPUTED))
