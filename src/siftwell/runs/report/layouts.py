"""What `report` and `chart` steps show."""

from __future__ import annotations

from collections.abc import Iterator

from siftwell.errors import counted
from siftwell.runs.report.charts import drawing
from siftwell.runs.report.markup import Html, cell, table, tag
from siftwell.steps.findings import Chart, Excerpt, Findings, Layout

_PAGE_WIDTH, _NARROWEST, _GAP = 1110, 300, 28


def views(findings: Findings) -> Iterator[Html]:
    """Each report and chart that is not part of another."""
    placed = {pane.step for report in findings.reports for pane in report.panes if not isinstance(pane, Excerpt)}
    everything: list[Layout | Chart] = [*findings.reports, *findings.charts]
    for view in everything:
        if view.step not in placed:
            yield tag("section", _pane(view, _PAGE_WIDTH, "h2"))


def _pane(view: Chart | Excerpt | Layout, width: float, heading: str = "h3") -> Html:
    """`width` is what it will have on a full page, so that a chart's text is drawn at its true size."""
    title = [tag(heading, view.title)] if view.title else []
    if isinstance(view, Chart):
        return tag("div", title, drawing(view, width))
    if isinstance(view, Excerpt):
        return tag("div", title, _excerpt(view))
    if view.layout == "side_by_side":
        width = max((width + _GAP) / len(view.panes) - _GAP, _NARROWEST)
    return tag("div", title, tag("div", (_pane(pane, width) for pane in view.panes), class_=f"panes {view.layout}"))


def _excerpt(excerpt: Excerpt) -> list[Html]:
    looks = ["number" if numeric else "" for numeric in excerpt.numeric]
    rows = [tag("tr", map(cell, row, looks)) for row in excerpt.rows]
    count = counted(excerpt.count, "row")
    caption = f"The first {len(rows):,} of {count}." if len(rows) < excerpt.count else f"{count}."
    shown = table(excerpt.columns, rows, "excerpt", looks)
    return [shown, tag("p", caption, class_="caption")]
