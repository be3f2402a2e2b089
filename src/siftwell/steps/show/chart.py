from __future__ import annotations

import math
from collections.abc import Mapping
from functools import partial
from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from siftwell.errors import WorkflowError
from siftwell.sql.coerce import as_family, as_text, widened
from siftwell.sql.expr import call, present
from siftwell.sql.formula import Formula
from siftwell.sql.grouping import Grouping
from siftwell.sql.knowledge import Rows
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, SortKey, named, unique_names
from siftwell.sql.scope import Scope
from siftwell.sql.types import FLOAT
from siftwell.steps import findings
from siftwell.steps.base import MAIN_PORT, Step
from siftwell.steps.context import Context, for_each
from siftwell.steps.settings import Column, Columns, Input

_MOST_POINTS = 5000
_MOST_BARS = 50
_MOST_SERIES = 10


class Chart(Step):
    """Draws a bar, line, pie or scatter chart on the run's report.

    Bars keep the order of the input, so sort it first to rank them. A line goes in the order of `x`.
    A chart shows up to 5,000 points, 50 labels of bars and 10 series, and says if there are more.
    """

    ports: ClassVar = {MAIN_PORT: "The points: `x`, any `series`, and the numbers."}
    loss: ClassVar = "summarised"

    input: Input
    """The rows to draw."""
    x: Column
    """The column whose values label the bars or slices, or lie along the horizontal axis."""
    y: Columns = Field(default_factory=list)
    """Columns of numbers, each drawn as a series. Without them, rows are counted."""
    kind: Literal["bar", "line", "pie", "scatter"] = "bar"
    """`scatter` draws every row; the others draw one point for each value of `x`."""
    aggregate: Literal["sum", "mean", "median", "min", "max"] = "sum"
    """How the numbers of rows with the same `x` become one."""
    series: Column | None = None
    """A column with a series for each of its values."""
    title: str = ""
    """The heading. If not set, it names the columns."""

    @model_validator(mode="after")
    def _can_be_drawn(self) -> Self:
        if self.kind == "scatter" and not self.y:
            raise ValueError(WorkflowError("A scatter chart needs `y`."))
        if self.kind == "pie" and (self.series or len(self.y) > 1):
            raise ValueError(WorkflowError("A pie chart has one series.", "Use `kind: bar` for several."))
        if self.series and len(self.y) > 1:
            raise ValueError(WorkflowError("Give either `series` or several columns as `y`."))
        return self

    def summary(self) -> str:
        return f"{', '.join(self.y) or 'Rows'} by {self.x}"

    def build(self, context: Context) -> Mapping[str, Relation]:
        relation, keys = context.input(self.input), []
        for setting, name in {"x": self.x, "series": self.series}.items():
            if name is not None:
                with context.at(setting):
                    keys.append(relation.name_of(name))
        if len(set(keys)) < len(keys):
            raise WorkflowError("`x` and `series` are the same column.")
        points = (self._every_row if self.kind == "scatter" else self._summed)(context, relation, keys)
        scope, names = Scope(points, context.knowledge), list(points.columns)
        drawn = {name: as_text(scope, points.column(name)) for name in keys}
        drawn |= {name: widened(points.columns[name], FLOAT) for name in names[len(keys) :]}
        shown = scope.relation(drawn)
        # A row without `x` has a bar or a slice, but no place on an axis.
        shown = shown.where(present(shown.columns[keys[0]])) if self.kind in ("line", "scatter") else shown
        context.observe(Query(shown, limit=_MOST_POINTS + 1), partial(self._record, context.step, names[len(keys) :]))
        # The limit ends a scan early, before the later values have been checked and have proved their type.
        context.observe(
            Query(shown.totals(**{name: call("count", value) for name, value in shown.columns.items()})),
            lambda *_: None,
        )
        return {MAIN_PORT: points}

    def _every_row(self, context: Context, relation: Relation, keys: list[str]) -> Relation:
        scope = Scope(relation, context.knowledge)
        numbers = for_each(
            context,
            "y",
            enumerate(self.y),
            lambda _, name: (
                relation.name_of(name),
                scope.strictly(lambda: as_family(scope, relation.column(name), "number")),
            ),
        )
        return scope.relation(named([*((name, relation.columns[name]) for name in keys), *numbers]))

    def _summed(self, context: Context, relation: Relation, keys: list[str]) -> Relation:
        grouping = Grouping(relation, keys, context.knowledge)
        formula = Formula(f"{self.aggregate}(number(value))")
        measures = for_each(
            context,
            "y",
            enumerate(self.y),
            lambda _, name: (relation.name_of(name), grouping.bind(formula, {"value": relation.column(name)})),
        )
        measures = measures or [("rows", grouping.bind(Formula("count(*)")))]
        first = None
        if self.kind != "line":
            place = relation.order[0].ref if relation.in_stored_order else grouping.scope.rank([], relation.order)
            first = grouping.measure(call("min", place)) if relation.order else None
        groups = grouping.finish()
        columns = named([*groups.input.columns.items(), *((name, compute(groups)) for name, compute in measures)])
        return groups.relation(columns, [SortKey(first)] if first else None)

    def _record(self, step: str, names: list[str], rows: Rows, found: findings.Findings) -> None:
        left_out = [f"the first {_MOST_POINTS:,} points"] * (len(rows) > _MOST_POINTS)
        labels: dict[object, str | None] = {}
        series: dict[str | None, dict[object, float | None]] = {}
        for number, (label, *rest) in enumerate(rows[:_MOST_POINTS]):
            place = number if self.kind == "scatter" else label
            labels[place] = label
            for name, value in [rest] if self.series else zip(names, rest, strict=True):
                series.setdefault(name, {})[place] = value if value is not None and math.isfinite(value) else None
        places = list(labels)[: _MOST_BARS if self.kind == "bar" else None]
        left_out += [f"the first {_MOST_BARS} values of {self.x}"] * (len(places) < len(labels))
        left_out += [f"the first {_MOST_SERIES} series"] * (len(series) > _MOST_SERIES)
        titles = unique_names("(missing)" if name is None else name for name in list(series)[:_MOST_SERIES])
        numbers = {title: list(map(values.get, places)) for title, values in zip(titles, series.values(), strict=False)}
        y = ", ".join(names)
        y = y if self.kind == "scatter" or self.aggregate == "sum" or not self.y else f"{self.aggregate} of {y}"
        note = f"Only {' and '.join(left_out)} are shown." if left_out else None
        shown = [labels[place] for place in places]
        found.charts.append(
            findings.Chart(step, self.title or self.summary(), self.kind, self.x, y, shown, numbers, note)
        )
