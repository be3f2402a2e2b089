from __future__ import annotations

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from siftwell.errors import DataError, WorkflowError, quoted
from siftwell.sql import arithmetic
from siftwell.sql.coerce import as_family, as_text, as_type, constant, parse_constant, widened
from siftwell.sql.compare import same_number, text_among
from siftwell.sql.expr import Expr, any_of, call, case, cast, equal, lost, op, sql, try_cast, when
from siftwell.sql.formula import spelled
from siftwell.sql.functions import FUNCTIONS
from siftwell.sql.relation import Relation, Role, Value, loosely
from siftwell.sql.scope import Scope
from siftwell.sql.types import BOOLEAN, DATETIME, FLOAT, INTEGER, TEXT, Type, parse_type
from siftwell.steps.base import MAIN_PORT, Settings, Step
from siftwell.steps.context import Context, for_each, scope_of
from siftwell.steps.settings import Column, Columns, Constant, DateFormat, Input, Name, TypeName, one_or_more, short_for
from siftwell.steps.shape._columns import arranged, renamed

Unit = Literal["days", "hours", "minutes", "seconds", "milliseconds", "microseconds", "nanoseconds"]
Words = Annotated[list[Constant], one_or_more(Constant)]

_MICROSECONDS: dict[Unit, int | Decimal] = {
    "days": 86_400_000_000,
    "hours": 3_600_000_000,
    "minutes": 60_000_000,
    "seconds": 1_000_000,
    "milliseconds": 1000,
    "microseconds": 1,
    "nanoseconds": Decimal("0.001"),
}
_EPOCH = dt.datetime(1970, 1, 1)
_CALENDAR = [(end - _EPOCH) // dt.timedelta(microseconds=1) for end in (dt.datetime.min, dt.datetime.max)]
_HINT = "Correct it, or set `bad_values: missing` for the column."


class Conversion(Settings):
    """What becomes of one column."""

    type: TypeName | None = None
    """text, integer, decimal, decimal(p,s), float, boolean, date, datetime or time. Only a float rounds."""
    alias: Name | None = None
    """Its new name."""
    format: DateFormat | None = None
    """The strftime format in which text is read as a date or datetime, or in which one is written as text."""
    unit: Unit | None = None
    """What a number counts since the start of 1970, to make a date or datetime of it, or it of one."""
    truthy: Words = Field(default_factory=list)
    """For a boolean: the values that are true, in any letter case. With no `falsy`, all others are false."""
    falsy: Words = Field(default_factory=list)
    """The values that are false. With no `truthy`, all others are true. A missing value stays missing."""
    bad_values: Literal["stop", "missing"] = "stop"
    """What a value that does not convert does."""

    @model_validator(mode="after")
    def _suits_its_type(self) -> Self:
        family = parse_type(self.type).family if self.type else None
        if self.format and (family not in ("date", "text") or self.unit):
            problem = "`format` goes with the type date, datetime or text, and without `unit`."
        elif self.unit and family not in ("date", "number"):
            problem = "`unit` goes with the type date or datetime, or with a number."
        elif (self.truthy or self.falsy) and family != "boolean":
            problem = "`truthy` and `falsy` go with the type boolean."
        elif both := {loosely(spelled(one)) for one in self.truthy} & {loosely(spelled(one)) for one in self.falsy}:
            problem = f"{quoted(min(both))} is both truthy and falsy."
        else:
            return self
        raise ValueError(WorkflowError(problem))

    def apply(self, scope: Scope, value: Value) -> Value:
        if self.type is None:
            return value
        convert = partial(self._converted, scope, value, parse_type(self.type))
        return scope.strictly(convert) if self.bad_values == "stop" else scope.leniently(convert)[0]

    def _converted(self, scope: Scope, value: Value, type: Type) -> Value:
        if self.truthy or self.falsy:
            return _truth(scope, value, self.truthy, self.falsy)
        if self.unit:
            value = (_from_epoch if type.family == "date" else _to_epoch)(scope, value, self.unit)
        elif type.family == "date" and value.type.family == "number" and not self.format:
            problem = f"Say how {value.label}, which holds numbers, is a date."
            raise WorkflowError(problem, "Set `unit`, such as seconds, or `format`, such as '%Y%m%d'.")
        if type.family == "number":
            return as_type(scope, widened(value, INTEGER) if value.type == BOOLEAN else value, type)
        name = "format_date" if self.format and type == TEXT else type.kind
        given = [value, *([constant(self.format)] if self.format else [])]
        result = FUNCTIONS[name].apply(scope, scope, [partial(replace, one) for one in given])
        return replace(result, role=Role.DECLARED, origin=None)


def _bad_value(scope: Scope, result: Expr, value: Value, problem: str) -> None:
    def describe(text: str) -> DataError:
        place = value.origin.locate(text) if value.origin and value.origin.locate else None
        return DataError(f"{quoted(text)} in {value.label} {problem}.", _HINT, data=place)

    scope.fault(lost(result, value), as_text(scope, value), describe)


def _truth(scope: Scope, value: Value, truthy: Sequence[Constant], falsy: Sequence[Constant]) -> Value:
    def folded(text: Expr) -> Expr:
        return op("fold_case", call("trim", text))

    def among(words: Sequence[Constant]) -> Expr:
        texts = [scope.knowledge.evaluate(folded(constant(spelled(one)))) for one in words]
        numbers = [text for text in texts if parse_constant(text, "number") is not None]  # 1 is also 1.0
        return any_of([text_among(word, texts), *(same_number(word, constant(text)) for text in numbers)])

    word = scope.let(folded(as_text(scope, value)))
    is_true, is_false = (among(words) if words else None for words in (truthy, falsy))
    if is_true is None or is_false is None:
        return Value(is_true or sql("(NOT {0})", is_false), BOOLEAN)
    result = scope.let(case([(is_true, True), (is_false, False)]))
    _bad_value(scope, result, value, "is neither truthy nor falsy")
    return Value(result, BOOLEAN)


def _from_epoch(scope: Scope, value: Value, unit: Unit) -> Value:
    exact = scope.once(arithmetic.multiply(scope, as_family(scope, value, "number"), constant(_MICROSECONDS[unit])))
    # A float is seldom a whole number of microseconds, although it is meant as one.
    exact = exact.at(scope.let(call("round", exact))) if exact.type == FLOAT else exact
    count = scope.let(try_cast(exact, INTEGER))
    valid = sql("({0} AND {1} BETWEEN {2} AND {3})", equal(count, exact), count, *_CALENDAR)
    result = scope.let(op("from_epoch_micros", scope.let(when(valid, count))))
    _bad_value(scope, result, value, f"is not a number of {unit} since 1970 that a datetime can hold")
    return Value(result, DATETIME, label=value.label)


def _to_epoch(scope: Scope, value: Value, unit: Unit) -> Value:
    moment = scope.let(cast(as_family(scope, value, "date"), DATETIME))
    count = Value(scope.let(op("epoch_micros", moment)), INTEGER, label=value.label)
    return replace(arithmetic.divide(scope, count, constant(_MICROSECONDS[unit])), label=f"{value.label}, in {unit},")


class Convert(Step):
    """Changes the types, names and order of columns, and leaves columns out.

    A value that does not convert stops the run. `drop`, `keep` and `order` go by the new names.
    """

    input: Input
    """The rows to convert."""
    columns: dict[Column, Annotated[Conversion, short_for(Conversion, "type", str)]] = Field(default_factory=dict)
    """Columns, each with its new type or its settings. They stay in their places."""
    drop: Columns = Field(default_factory=list)
    """The columns to remove."""
    keep: Columns = Field(default_factory=list)
    """The only columns to keep, in this order."""
    order: Columns = Field(default_factory=list)
    """The columns to put first, in this order. The others follow as they were."""

    def summary(self) -> str:
        return f"Convert {', '.join(self.columns)}" if self.columns else "Choose and order columns"

    def build(self, context: Context) -> Mapping[str, Relation]:
        scope = scope_of(context, self.input)
        columns, aliases = dict(scope.input.columns), {}

        def convert(given: str, conversion: Conversion) -> None:
            name = scope.input.name_of(given)
            if name in aliases:
                raise WorkflowError(f"The column {quoted(name)} is listed twice.")
            aliases[name] = conversion.alias or name
            columns[name] = conversion.apply(scope, scope.input.column(name))

        for_each(context, "columns", self.columns.items(), convert)
        with context.at("columns"):
            scope.expose(renamed(columns, aliases))
        return {MAIN_PORT: scope.relation(arranged(context, scope.input, self.drop, self.keep, self.order))}
