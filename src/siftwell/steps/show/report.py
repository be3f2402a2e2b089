from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from siftwell.errors import WorkflowError
from siftwell.sql.coerce import as_text
from siftwell.sql.expr import call, sql
from siftwell.sql.knowledge import Rows
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation
from siftwell.steps.base import MAIN_PORT, Step
from siftwell.steps.context import Context, scope_of
from siftwell.steps.findings import Chart, Excerpt, Findings, Layout
from siftwell.steps.settings import Input, one_or_more

_MOST_PANES = 200  # a report that takes another twice doubles it


class Report(Step):
    """Shows up to three charts, tables or other reports, side by side or stacked, on the run's report."""

    ports: ClassVar = {MAIN_PORT: "The rows of its first input. Another report that takes it shows this one whole."}
    input_settings: ClassVar = ("inputs.*",)
    loss: ClassVar = "summarised"

    inputs: Annotated[list[Input], one_or_more(Input), Field(min_length=1, max_length=3)]
    """What to show: a `chart`, a `report`, or any other output, as a table."""
    layout: Literal["side_by_side", "stacked"] = "side_by_side"
    """How to arrange them."""
    title: str = ""
    """The heading."""
    rows: Annotated[int, Field(ge=1, le=1000)] = 50
    """How many rows of a table to show."""

    def summary(self) -> str:
        return f"Show {', '.join(self.inputs)}"

    def build(self, context: Context) -> Mapping[str, Relation]:
        queries = []
        for reference in self.inputs:
            scope = scope_of(context, reference)
            texts = scope.relation({name: as_text(scope, scope.input.column(name)) for name in scope.input.columns})
            # Counting every column also proves the spellings that the first rows assume.
            counts = {f"n{index}": call("count", value) for index, value in enumerate(texts.columns.values())}
            queries += [Query(texts, limit=self.rows), Query(texts.totals(rows=sql("count(*)"), **counts))]
        step, headings = context.step, [list(query.relation.columns) for query in queries[::2]]
        answers: dict[int, Rows] = {}

        def collect(number: int, rows: Rows, findings: Findings) -> None:
            answers[number] = rows
            if number == len(queries) - 1:
                self._record(step, headings, list(answers.values()), findings)

        for number, query in enumerate(queries):
            context.observe(query, partial(collect, number))
        return {MAIN_PORT: context.input(self.inputs[0])}

    def _record(self, step: str, headings: list[list[str]], answers: list[Rows], findings: Findings) -> None:
        """Steps record in the order in which they are built, so the inputs have done so."""
        earlier: list[Chart | Layout] = [*findings.charts, *findings.reports]
        views = {name: view for view in earlier for name in (view.step, f"{view.step}.{MAIN_PORT}")}
        outer = "".join(step.rpartition("/")[:2])  # of the steps in an included workflow
        panes = [
            views.get(outer + reference) or Excerpt(reference, columns, rows, counts[0][0])
            for reference, columns, rows, counts in zip(self.inputs, headings, answers[::2], answers[1::2], strict=True)
        ]
        layout = Layout(step, self.title, self.layout, panes)
        if _size(layout) > _MOST_PANES:
            raise WorkflowError(f"The report {step} has more than {_MOST_PANES} parts.")
        findings.reports.append(layout)


def _size(view: Chart | Excerpt | Layout) -> int:
    return 1 + sum(map(_size, view.panes)) if isinstance(view, Layout) else 1
