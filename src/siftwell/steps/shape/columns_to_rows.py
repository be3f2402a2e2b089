from __future__ import annotations

from collections.abc import Mapping
from typing import Self

from pydantic import Field, model_validator

from siftwell.errors import WorkflowError, quoted
from siftwell.sql.coerce import constant
from siftwell.sql.expr import present
from siftwell.sql.relation import Relation
from siftwell.sql.stacking import expanded
from siftwell.steps.base import MAIN_PORT, Step
from siftwell.steps.context import Context, scope_of
from siftwell.steps.settings import Columns, Input, Name
from siftwell.steps.shape._columns import chosen


class ColumnsToRows(Step):
    """Turns each row into one row for each of some columns, with that column's name and value.

    The new rows follow the order of the rows, then of `columns`. Columns of different kinds give a
    column of text, so that no value changes. `rows_to_columns` does the reverse.
    """

    input: Input
    """The rows to turn."""
    columns: Columns = Field(default_factory=list)
    """The columns to turn into rows; if not set, all but those in `keep`."""
    keep: Columns = Field(default_factory=list)
    """The columns to repeat on each new row; if not set, all but those in `columns`."""
    names_to: Name = "attribute"
    """The name of the new column that holds the columns' names."""
    values_to: Name = "value"
    """The name of the new column that holds their values."""
    skip_missing: bool = False
    """Make no row for a missing value."""

    @model_validator(mode="after")
    def _names_columns(self) -> Self:
        if not (self.columns or self.keep):
            raise ValueError(WorkflowError("Give `columns`, `keep` or both."))
        return self

    def summary(self) -> str:
        return f"Turn {', '.join(self.columns) or 'all but ' + ', '.join(self.keep)} into rows"

    def build(self, context: Context) -> Mapping[str, Relation]:
        scope = scope_of(context, self.input)
        relation = scope.input
        turned, kept = chosen(context, relation, "columns", self.columns), chosen(context, relation, "keep", self.keep)
        turned = turned or [name for name in relation.columns if name not in kept]
        kept = kept or [name for name in relation.columns if name not in turned]
        if not turned:
            with context.at("keep"):
                raise WorkflowError("No column is left to turn into rows.")
        for setting, name, taken in (
            ("names_to", self.names_to, kept),
            ("values_to", self.values_to, [*kept, self.names_to]),
        ):
            if name in taken:
                with context.at(setting):
                    raise WorkflowError(f"There already is a column {quoted(name)}.", f"Set another `{setting}`.")
        columns = {
            self.names_to: [constant(name) for name in turned],
            self.values_to: [relation.column(name) for name in turned],
        }
        rows = expanded(scope, {name: relation.columns[name] for name in kept}, columns)
        return {MAIN_PORT: rows.where(present(rows.columns[self.values_to])) if self.skip_missing else rows}
