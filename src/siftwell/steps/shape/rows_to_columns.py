from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field

from siftwell.errors import DataError, WorkflowError
from siftwell.sql.coerce import as_text
from siftwell.sql.compare import text_among
from siftwell.sql.expr import Expr, Ref, call, equal, present, sql, when
from siftwell.sql.grouping import Grouping
from siftwell.sql.keys import as_key
from siftwell.sql.nodes import Aggregate, Measure
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, SortKey, Value, named
from siftwell.sql.scope import Scope
from siftwell.sql.types import INTEGER, TEXT
from siftwell.steps.base import MAIN_PORT, Step
from siftwell.steps.context import Context, scope_of
from siftwell.steps.settings import Column, Columns, Input, Name
from siftwell.steps.shape._columns import chosen

MAX_NEW_COLUMNS = 1000
_NO_NAME = "(missing)"


def _headings(value: Any) -> Any:
    if isinstance(value, dict):
        return value
    names = value if isinstance(value, list | tuple) else [value]
    return {name: name for name in names} if all(isinstance(name, str | int) for name in names) else value


@dataclass
class _Repeats:
    """Giving repeated names rows of their own takes a sort, so it starts only once there is one."""

    seen: bool = False


class RowsToColumns(Step):
    """Makes a column for each different value of one column, and fills it from another.

    Rows that agree in all the other columns become one row. Rows and new columns are in the order in
    which they first appear, and a missing name gives the column `(missing)`. If a cell has several
    values and there is no `aggregate`, each further value gets a further row, so that none is lost.
    There can be at most 1,000 new columns. `columns_to_rows` does the reverse.
    """

    loss: ClassVar = "merged"

    input: Input
    """The rows to turn."""
    names_from: Column
    """The column whose values name the new columns."""
    values_from: Column
    """The column whose values fill them."""
    columns: Annotated[
        dict[Name, Name], BeforeValidator(_headings, json_schema_input_type=dict[str, str] | list[str] | str)
    ] = Field(default_factory=dict)
    """The values to make columns of, as a list or as `value: name`. If not set, all are found in the rows, and
    `check` cannot look at the steps that follow."""
    by: Columns | None = None
    """The columns that tell the rows of the result apart, if not all the others. The rest are left out."""
    aggregate: Literal["first", "last", "count", "sum", "mean", "min", "max", "list"] | None = None
    """What to make of several values for one cell."""
    prefix: str = ""
    """Put before the name of each new column."""

    def summary(self) -> str:
        return f"Make a column of {self.values_from} for each {self.names_from}"

    def build(self, context: Context) -> Mapping[str, Relation]:
        scope = scope_of(context, self.input)
        with context.at("names_from"):
            names = scope.input.column(self.names_from)
        with context.at("values_from"):
            values = scope.input.column(self.values_from)
        turned = {scope.input.name_of(self.names_from), scope.input.name_of(self.values_from)}
        others = [name for name in scope.input.columns if name not in turned]
        by = others if self.by is None else chosen(context, scope.input, "by", self.by)
        name = scope.let(call("coalesce", as_text(scope, names), _NO_NAME))
        position = scope.position()
        with context.at("columns" if self.columns else "names_from"):
            headings = self.columns or _found(context, scope, name, position, names.label)
            if len(headings) > MAX_NEW_COLUMNS:
                raise WorkflowError(f"There can be at most {MAX_NEW_COLUMNS:,} new columns.")

        keys = {str(index): as_key(scope, scope.input.column(column)) for index, column in enumerate(by)}
        wanted = scope.let(when(text_among(name, list(headings)), name)) if self.columns else name
        repeats = context.knowledge.remember("repeats", _Repeats)
        if repeats.seen:
            turn = scope.rank([*keys.values(), name], [SortKey(position)])
            keys["turn"] = Value(when(present(wanted), turn, 1), INTEGER)
        grouping = Grouping(scope.relation(keys), list(keys), context.knowledge)
        with context.at("values_from"):
            cells = [self._cell(grouping, values, grouping.scope.let(equal(name, heading))) for heading in headings]
        first = grouping.measure(call("min", position))
        exists: Expr = present(first)  # without keys there is a group even if there are no rows
        if not (self.aggregate or repeats.seen):
            repeated = grouping.measure(sql("(count({0}) > count(DISTINCT {0}))", wanted))
            exists = when(repeated, context.knowledge.alarm("", lambda *_: setattr(repeats, "seen", True)), exists)
        groups = grouping.finish([SortKey(first)])

        kept = [(column, groups.input.columns[str(index)]) for index, column in enumerate(by)]
        new = [(self.prefix + heading, cell) for heading, cell in zip(headings.values(), cells, strict=True)]
        if not (kept or new):
            raise DataError("There are no rows to make columns of, and no other columns.")
        return {MAIN_PORT: groups.relation(named([*kept, *new])).where(exists)}

    def _cell(self, grouping: Grouping, values: Value, belongs: Ref) -> Value:
        if self.aggregate:
            return grouping.aggregate(self.aggregate, values, included=belongs)
        value = as_key(grouping.scope, values)
        return value.at(grouping.measure(call("max", grouping.scope.let(when(belongs, value)))))


def _found(context: Context, scope: Scope, name: Ref, position: Ref, label: str) -> dict[str, str]:
    first = Ref()
    different = Aggregate(scope.node, (name,), {first: Measure(call("min", position))})
    query = Query(Relation(different, {"name": Value(name, TEXT)}, (SortKey(first),)), limit=MAX_NEW_COLUMNS + 1)
    names = [row[0] for row in context.ask("names", query)[0].rows()]
    if len(names) > MAX_NEW_COLUMNS:
        problem = f"There are more than {MAX_NEW_COLUMNS:,} different values in {label}, and each would be a column."
        raise DataError(problem, "List the ones that you need under `columns`.")
    return {name: name for name in names}
