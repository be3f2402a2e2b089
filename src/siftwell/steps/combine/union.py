from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from siftwell.errors import WorkflowError, counted, quoted, unknown
from siftwell.sql.coerce import constant
from siftwell.sql.relation import Relation, Role, Value, loosely
from siftwell.sql.scope import Scope
from siftwell.sql.stacking import stacked
from siftwell.sql.types import MISSING, TEXT
from siftwell.steps.base import MAIN_PORT, Step
from siftwell.steps.combine._headings import aligned
from siftwell.steps.context import Context, for_each
from siftwell.steps.settings import Input, Name, one_or_more

_SOURCE_COLUMN = "DATA_SOURCE"


class Union(Step):
    """Puts the rows of several tables under one another, in the order of `inputs`.

    Columns are matched by heading, ignoring case and outer spaces where that is unambiguous. Each
    file's numbers and dates are read by its own spelling. Numbers of different types widen, as a date
    does beside a datetime; any other mix gives text, so that no value changes.
    """

    input_settings: ClassVar = ("inputs.*",)

    inputs: Annotated[list[Input], one_or_more(Input), Field(min_length=1)]
    """The tables."""
    columns: Literal["by_heading", "strict"] = "by_heading"
    """`by_heading` leaves missing what a table lacks. `strict` stops unless all have the same headings and, where
    a column is not just loaded text, the same type."""
    source_column: bool | Name = False
    """Add a column that says which input each row is from: `true` for `DATA_SOURCE`, or a name for it."""
    aliases: dict[str, str] = Field(default_factory=dict)
    """What that column says for some inputs, instead of their names. Giving any also adds the column."""

    def summary(self) -> str:
        return f"Stack {counted(len(self.inputs), 'table')}"

    def build(self, context: Context) -> Mapping[str, Relation]:
        tables: list[Relation] = []
        headings: dict[str, None] = {}
        for relation in map(context.input, self.inputs):
            names = aligned(relation.columns, headings)
            tables.append(replace(relation, columns={names[name]: value for name, value in relation.columns.items()}))
            headings |= dict.fromkeys(names.values())
        if self.columns == "strict":
            for_each(context, "inputs", enumerate(tables), lambda index, _: self._require_alike(tables, index))
        for_each(context, "aliases", self.aliases.items(), lambda name, _: self._require_input(name))
        if self.source_column or self.aliases:
            name = self.source_column if isinstance(self.source_column, str) else _SOURCE_COLUMN
            if loosely(name) in map(loosely, headings):
                with context.at("source_column"):
                    raise WorkflowError(f"There already is a column {quoted(name)}.", "Name another `source_column`.")
            headings[name] = None
            for index, input in enumerate(self.inputs):
                source = replace(constant(self.aliases.get(input, input)), role=Role.DECLARED)
                tables[index] = replace(tables[index], columns={**tables[index].columns, name: source})
        rows = stacked([Scope(table, context.knowledge) for table in tables])
        return {MAIN_PORT: replace(rows, columns={name: rows.columns[name] for name in headings})}

    def _require_input(self, name: str) -> None:
        if name not in self.inputs:
            raise unknown("input", name, self.inputs)

    def _require_alike(self, tables: Sequence[Relation], index: int) -> None:
        hint = "Make them alike with `convert`, or set `columns: by_heading`."
        for one, other in ((index, 0), (0, index)):
            if lacking := [name for name in tables[other].columns if name not in tables[one].columns]:
                problem = f"{quoted(self.inputs[one])} lacks the column {quoted(lacking[0])}"
                raise WorkflowError(f"{problem}, which {quoted(self.inputs[other])} has.", hint)
        for name, value in tables[index].columns.items():
            first = next((at for at, table in enumerate(tables) if _has_type(table.columns.get(name))), index)
            if _has_type(value) and (type := tables[first].columns[name].type).kind != value.type.kind:
                here = f"{value.type} in {quoted(self.inputs[index])}"
                raise WorkflowError(
                    f"The column {quoted(name)} is {type} in {quoted(self.inputs[first])} and {here}.", hint
                )


def _has_type(value: Value | None) -> bool:
    if value is None or value.type == MISSING:
        return False
    return value.type != TEXT or value.role not in (Role.LOADED, Role.PLAIN)
