from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from siftwell.errors import WorkflowError, counted, quoted
from siftwell.sql.expr import sql
from siftwell.sql.formula import Formula
from siftwell.sql.grouping import Grouping
from siftwell.sql.knowledge import Rows
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Value
from siftwell.sql.scope import Scope
from siftwell.steps.base import MAIN_PORT, Step
from siftwell.steps.context import Context, for_each
from siftwell.steps.findings import Findings, Note
from siftwell.steps.settings import Columns, Each, Expression, Input, Name, one_or_more


class Group(Step):
    """Gives one row for each combination of keys, sorted by the keys.

    Without keys there is one row for the whole table. Without aggregates the result is the
    different keys.
    """

    loss: ClassVar = "merged"

    input: Input
    """The rows to group."""
    by: Columns = Field(default_factory=list, title="Group by")
    """The key columns. Missing values form a group of their own."""
    aggregates: dict[Name, Expression] = Field(default_factory=dict)
    """New columns and their formulas, such as `sum(quantity * price)` or `count(*) filter (where paid)`."""
    each: Annotated[list[Each], one_or_more(Each)] = Field(default_factory=list, title="For each of many columns")
    """Aggregates that each apply to many columns, such as `sum(value)`."""
    non_numeric: Literal["stop", "skip"] = "stop"
    """`skip` leaves out and counts the values that are no numbers, and gives zero if none is left."""

    def summary(self) -> str:
        return f"Group by {', '.join(self.by)}" if self.by else "Sum up all rows"

    def build(self, context: Context) -> Mapping[str, Relation]:
        relation = context.input(self.input)
        if not (self.by or self.aggregates or self.each):
            raise WorkflowError("Give `by`, `aggregates` or both.")
        keys = for_each(context, "by", enumerate(self.by), lambda _, name: relation.name_of(name))
        grouping = Grouping(relation, keys, context.knowledge)
        grouping.skip_non_numeric = self.non_numeric == "skip"
        pending: dict[str, tuple[tuple[str | int, ...], Callable[[Scope], Value]]] = {}

        def measure(name: str, formula: Formula, names: Mapping[str, Value] | None = None) -> None:
            if name in pending or name in keys:
                raise WorkflowError(f"Two columns would be named {quoted(name)}.")
            pending[name] = context.knowledge.setting, grouping.bind(formula, names)

        def measure_each(_: int, each: Each) -> None:
            for name in each.names(relation, leaving_out=grouping.keys):
                with context.at("formula", name):
                    measure(each.result_name(name), each.formula, {"value": relation.column(name)})

        for_each(context, "aggregates", self.aggregates.items(), measure)
        for_each(context, "each", enumerate(self.each), measure_each)
        groups = grouping.finish()
        columns = dict(groups.input.columns)
        for name, (setting, compute) in pending.items():
            with context.at(*setting):
                columns[name] = compute(groups)
        if grouping.skipped:
            sums = {label: sql("CAST(sum({0}) AS BIGINT)", count) for label, count in grouping.skipped.items()}
            context.observe(Query(groups.input.totals(**sums)), partial(_note_skipped, context.step, list(sums)))
        return {MAIN_PORT: groups.relation(columns)}


def _note_skipped(step: str, labels: list[str], rows: Rows, findings: Findings) -> None:
    for label, count in zip(labels, rows[0], strict=True):
        if count:
            findings.notes.append(Note(step, f"Skipped {counted(count, 'non-numeric value')} in {label}.", count))
