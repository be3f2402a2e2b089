from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, ClassVar, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from siftwell.errors import DataError, WorkflowError, quoted
from siftwell.sql.coerce import as_family, constant, parse_constant
from siftwell.sql.expr import TRUE, Expr, any_of, call, equal, is_true, negate, sql, when
from siftwell.sql.grouping import Grouping
from siftwell.sql.keys import Match, as_key
from siftwell.sql.looking_up import Found, look_up
from siftwell.sql.meeting import Meeting
from siftwell.sql.relation import Relation, Role, SortKey, Value
from siftwell.sql.scope import Scope
from siftwell.sql.types import BOOLEAN, TEXT
from siftwell.steps.base import MAIN_PORT, Settings, Step
from siftwell.steps.combine._keys import Keys, match_keys, shown
from siftwell.steps.context import Context, for_each, scope_of
from siftwell.steps.settings import Column, Constant, Input, Name
from siftwell.steps.shape._columns import existing

Take = Literal["first", "last", "only", "all", "count", "sum", "average", "min", "max", "exists", "not_exists"]

_AGGREGATES: dict[Take, str] = {"only": "first", "all": "list", "average": "mean"}  # if not of the same name
_TESTS = ("exists", "not_exists")


class Definition(Settings):
    """One new column. In its `keys`, left is the input and right is the table."""

    table: Input
    """The table to look in. It may be the input itself."""
    keys: Annotated[Keys, Field(min_length=1)]
    """Names that both have, or pairs like `{left: discount_code, right: code}`. All must match."""
    column: Column | None = None
    """The table's column whose values are taken. `count` without one counts rows; the two tests need none."""
    take: Take = "only"
    """What to make of the matching rows' values. `only` stops the run if they differ; `all` gives a list."""
    match: Match = "exact"
    """`ignore_datatype` lets `1`, `01` and `1.0` match; `case_insensitive` lets `ABC` match `abc`."""
    distinct: bool = False
    """Use each different value once."""
    separator: str | None = None
    """With `all`: give one text, with this between the values."""
    default: Constant | None = None
    """The result if no row matches; otherwise missing, or 0 for `count`. One of another type makes the column text."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.column is None and self.take not in _TESTS and (self.take != "count" or self.distinct):
            raise ValueError(WorkflowError("The setting `column` is missing."))
        if self.separator is not None and self.take != "all":
            raise ValueError(WorkflowError("`separator` goes with `take: all`."))
        return self

    def measure(self, grouping: Grouping, table: Relation) -> list[Value]:
        """The answer for each key of the table; for `only`, also whether there are two."""
        if self.take in _TESTS:
            return []
        scope = grouping.scope
        value = table.column(self.column) if self.column else constant(True)
        included: Expr = TRUE
        if self.distinct and self.take in ("all", "count", "sum", "average", "last"):
            number = partial(as_family, scope, value, "number")
            same = scope.strictly(number) if self.take in ("sum", "average") else as_key(scope, value)
            order = [SortKey(grouping.position)]
            included = equal(scope.rank([*grouping.keys.values(), same], order), 1)
        if self.separator is not None:
            return [grouping.aggregate("string_agg", value, constant(self.separator), included=included)]
        answer = grouping.aggregate(_AGGREGATES.get(self.take, self.take), value, included=included)
        return [answer, _differ(grouping, as_key(scope, value))] if self.take == "only" else [answer]

    def result(self, found: Found, measured: Sequence[Value], key: Expr) -> Value:
        scope, matched = found.scope, found.matched
        if self.take in _TESTS:
            return Value(matched if self.take == "exists" else negate(matched), BOOLEAN)
        answer = measured[0]
        if self.take == "only":
            answer = answer.at(when(is_true(measured[1]), scope.knowledge.fault(key, self._two_answers), answer))
        default = 0 if self.default is None and self.take == "count" else self.default
        if default is None:
            return answer
        meeting = Meeting([(scope, answer), (scope, _like(answer, constant(default), default))])
        return meeting.value(when(matched, *meeting.cells))

    def _two_answers(self, key: str) -> DataError:
        problem = (
            f"The key {quoted(key)} has different values in column {quoted(self.column or '')} of {quoted(self.table)}."
        )
        return DataError(problem, "Correct the table, or say which to take, as in `take: first`.")


def _differ(grouping: Grouping, value: Value) -> Value:
    least, most = (grouping.measure(call(end, value)) for end in ("min", "max"))
    partly_missing = sql("({0} NOT IN (0, {1}))", grouping.count_values(value), grouping.measure(sql("count(*)")))
    return Value(any_of([sql("({0} <> {1})", least, most), partly_missing]), BOOLEAN)


def _like(answer: Value, default: Value, written: object) -> Value:
    """A default in quotes, or a date, is of the answer's type if it spells one. Any other word is just text."""
    if not isinstance(written, str):
        return default
    if answer.type != TEXT:
        readable = answer.type.family in ("number", "date", "time", "boolean")
        parsed = parse_constant(written, answer.type.family) if readable else None
        unchanged = parsed is not None and (answer.type.family != "number" or str(parsed) == written)
        return constant(parsed) if unchanged else replace(default, role=Role.DECLARED)
    spells = any(parse_constant(written, family) is not None for family in ("number", "date", "time", "boolean"))
    return replace(default, role=Role.PLAIN if spells else Role.DECLARED)


class _Search(NamedTuple):
    """Definitions that agree in these share one pass over their table."""

    table: str
    keys: tuple[tuple[str, str], ...]
    match: Match


class Lookup(Step):
    """Adds columns whose values are looked up in other tables. Every row comes out once, in its place.

    A missing key matches nothing. `first` and `last` go by the table's order and may give a missing
    value; the others leave missing values out.
    """

    input_settings: ClassVar = ("input", "lookups.*.table")
    consults: ClassVar = True

    input: Input
    """The rows that need the values."""
    lookups: Annotated[dict[Name, Definition], Field(min_length=1)]
    """The names of the new columns, each with its definition."""

    def summary(self) -> str:
        return f"Look up {', '.join(self.lookups)}"

    def build(self, context: Context) -> Mapping[str, Relation]:
        scope = scope_of(context, self.input)
        searches: dict[_Search, dict[str, Definition]] = {}

        def note(name: str, one: Definition) -> None:
            if taken := existing(scope.input, name):
                raise WorkflowError(f"There already is a column {quoted(taken)}.")
            keys = tuple((key.left, key.right) for key in one.keys)
            searches.setdefault(_Search(one.table, keys, one.match), {})[name] = one

        for_each(context, "lookups", self.lookups.items(), note)
        results: dict[str, Value] = {}
        for definitions in searches.values():
            scope = _search(context, scope, definitions, results)
        return {MAIN_PORT: scope.relation({**scope.input.columns, **{name: results[name] for name in self.lookups}})}


def _search(context: Context, scope: Scope, definitions: Mapping[str, Definition], results: dict[str, Value]) -> Scope:
    first_name, first = next(iter(definitions.items()))
    table = scope_of(context, first.table)
    with context.at("lookups", first_name):
        keys, table_keys = match_keys(context, (scope, table), first.keys, first.match)
    by = {str(index): Value(key.expr, key.type) for index, key in enumerate(table_keys)}
    grouping = Grouping(table.relation(by), list(by), context.knowledge)
    measured = for_each(context, "lookups", definitions.items(), lambda _, one: one.measure(grouping, table.input))
    answers = {
        name: {f"{name} {n}": v for n, v in enumerate(own)} for name, own in zip(definitions, measured, strict=True)
    }
    groups = grouping.finish(order=())
    groups.expose({label: value for own in answers.values() for label, value in own.items()})
    with context.at("lookups", first_name):
        found = look_up(scope, keys, groups, list(grouping.keys.values()))
    key = shown(found.scope, [scope.input.column(key.left) for key in first.keys])

    def finish(name: str, one: Definition) -> None:
        results[name] = found.scope.once(one.result(found, [found.columns[label] for label in answers[name]], key))

    for_each(context, "lookups", definitions.items(), finish)
    return found.scope
