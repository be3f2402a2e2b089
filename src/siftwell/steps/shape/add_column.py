from __future__ import annotations

from collections.abc import Mapping
from decimal import Decimal
from typing import Annotated, Self

from pydantic import Field, model_validator

from siftwell.errors import WorkflowError, counted, quoted
from siftwell.sql.coerce import as_family, constant
from siftwell.sql.expr import Constant as Fixed
from siftwell.sql.expr import cast
from siftwell.sql.formula import spelled
from siftwell.sql.relation import Relation, Role, Value
from siftwell.sql.scope import Scope
from siftwell.sql.types import ANY_DECIMAL, DATE, DATETIME, FLOAT, INTEGER, TEXT, Type, decimal, parse_type
from siftwell.steps.base import MAIN_PORT, Settings, Step
from siftwell.steps.context import Context, for_each, scope_of
from siftwell.steps.settings import Column, Constant, Input, Name, TypeName, short_for
from siftwell.steps.shape._columns import existing


class NewColumn(Settings):
    """A column with one value. It goes at the end, unless one of the last three settings places it."""

    value: Constant | None = None
    """The value of every row; missing if not set."""
    type: TypeName | None = None
    """text, integer, decimal, decimal(p,s), float, boolean, date, datetime or time; if not set, the value's own."""
    position: int | None = None
    """Its place among the columns; 1 is the first."""
    before: Column | None = None
    """The column that it goes before."""
    after: Column | None = None
    """The column that it goes after."""

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if sum(place is not None for place in (self.position, self.before, self.after)) > 1:
            raise ValueError(WorkflowError("Give only one of `position`, `before` and `after`."))
        return self

    def typed_value(self, scope: Scope) -> Value:
        value = constant(self.value)
        type = parse_type(self.type) if self.type else TEXT if self.value is None else value.type
        if self.value is not None and type == TEXT:
            value = constant(spelled(self.value))
        elif self.value is not None:
            value = as_family(scope, constant(spelled(self.value)), type.family)
            if type != ANY_DECIMAL and not _fits(value, type):
                raise WorkflowError(f"{quoted(spelled(self.value))} does not fit the type {type}.")
        if type == ANY_DECIMAL:
            type = value.type if value.type.family == "number" and value.type != INTEGER else decimal(0)
        return Value(cast(value, type), type, Role.DECLARED)

    def index(self, relation: Relation) -> int:
        names = list(relation.columns)
        if beside := self.before or self.after:
            return names.index(relation.name_of(beside)) + (self.after is not None)
        if self.position is not None and not 1 <= self.position <= len(names) + 1:
            problem = f"The table has {counted(len(names), 'column')}, so `position` is from 1 to {len(names) + 1}."
            raise WorkflowError(problem)
        return len(names) if self.position is None else self.position - 1


def _fits(value: Value, type: Type) -> bool:
    """Whether a constant is of this type without being rounded or cut."""
    if type.family != "number" or type == FLOAT:
        return not (value.type == DATETIME and type == DATE)
    assert isinstance(value.expr, Fixed)
    top, bottom = Decimal(str(value.expr.value)).as_integer_ratio()
    limit = 2**63 if type == INTEGER else 10 ** (type.precision - type.scale)
    return top * 10**type.scale % bottom == 0 and abs(top) < limit * bottom


class AddColumn(Step):
    """Adds columns that have the same value on every row. For a computed column, use `transform`."""

    input: Input
    """The rows to add to."""
    columns: Annotated[
        dict[Name, Annotated[NewColumn, short_for(NewColumn, "value", str | float | bool | None)]], Field(min_length=1)
    ]
    """The new columns, each with its value or its settings. They are added one after the other."""

    def summary(self) -> str:
        return f"Add {', '.join(self.columns)}"

    def build(self, context: Context) -> Mapping[str, Relation]:
        scope = scope_of(context, self.input)

        def add(name: str, column: NewColumn) -> None:
            if taken := existing(scope.input, name):
                raise WorkflowError(f"There already is a column {quoted(taken)}.")
            columns = list(scope.input.columns.items())
            columns.insert(column.index(scope.input), (name, column.typed_value(scope)))
            scope.expose(dict(columns))

        for_each(context, "columns", self.columns.items(), add)
        return {MAIN_PORT: scope.relation(scope.input.columns)}
