"""The run's report: one HTML page that needs no other file and runs no script."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files

from siftwell.errors import counted
from siftwell.runs.result import Result, percent
from siftwell.steps.findings import FailingRows, Score

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_LONGEST_CELL = 200


class _Html(str):
    """Markup. Any other text is escaped when it goes into an element."""


def _tag(name: str, *content: str | Iterable[str], **attributes: str) -> _Html:
    parts = [part for item in content for part in ([item] if isinstance(item, str) else item)]
    inner = "".join(part if isinstance(part, _Html) else escape(part) for part in parts)
    settings = "".join(f' {key.strip("_").replace("_", "-")}="{escape(value)}"' for key, value in attributes.items())
    return _Html(f"<{name}{settings}>{inner}</{name}>")


def render(result: Result) -> str:
    style = _Html(files(__package__).joinpath("report.css").read_text(encoding="utf-8"))
    head = _tag(
        "head",
        _Html('<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'),
        _Html(f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'),
        _tag("title", result.name),
        _tag("style", style),
    )
    steps = dict.fromkeys(score.step for score in result.groups)
    body = _tag(
        "main", _heading(result), _totals(result), (_validation(result, step) for step in steps), _files(result)
    )
    return "<!doctype html>" + _tag("html", head, _tag("body", body), lang="en")


def _heading(result: Result) -> _Html:
    when = result.started.replace("T", " ").replace("Z", " UTC")
    red = ", ".join(score.group for score in result.closed_gates)
    stopped = f"A quality gate stopped this run. Red: {red}. Only the outputs listed below were published."
    return _tag(
        "header",
        _tag("h1", result.name),
        _tag("p", f"Run at {when} on {result.engine}, in {result.seconds:.1f} s", class_="muted"),
        [_tag("p", stopped, class_="alert")] if red else [],
    )


def _totals(result: Result) -> _Html:
    figures = {
        "rows read": f"{sum(read.rows for read in result.sources):,}",
        "lines rejected": f"{sum(read.rejected for read in result.sources):,}",
        "rows written": f"{sum(written.rows for written in result.outputs):,}",
    }
    if result.rules:
        figures["rules green"] = f"{sum(score.status == 'green' for score in result.rules)} of {len(result.rules)}"
    cards = (_tag("div", _tag("b", figure), _tag("span", label, class_="muted")) for label, figure in figures.items())
    return _tag("div", cards, class_="cards")


def _validation(result: Result, step: str) -> _Html:
    groups = [score for score in result.groups if score.step == step]
    rules = [score for score in result.rules if score.step == step]
    most_failed = max(score.failed for score in rules)
    rows = [
        _tag("tr", _score_cells(score, most_failed), class_="rule" if score.rule else "group")
        for group in groups
        for score in [group, *(rule for rule in rules if rule.group == group.group)]
    ]
    headings = ["Rule", "Status", "Score", "Passed", "Failed", "Skipped", "All rows", "Failures compared"]
    return _tag(
        "section",
        _tag("h2", f"Rules of {step}"),
        _tag("div", (_ring(group) for group in groups), class_="rings"),
        _table(headings, rows, "scores"),
        (_sample(sample) for sample in result.samples if sample.step == step and sample.rows),
    )


def _ring(score: Score) -> _Html:
    share = 100 * (score.score or 0)
    circle = {"cx": "20", "cy": "20", "r": "16", "pathLength": "100"}
    chart = _tag(
        "svg",
        _tag("circle", class_="track", **circle),
        _tag("circle", class_=_status_class(score), stroke_dasharray=f"{share:.2f} 100", **circle),
        viewBox="0 0 40 40",
        role="img",
        aria_label=f"Score {percent(score)}",
    )
    caption = f"{score.group}: {score.failed:,} of {counted(score.passed + score.failed, 'row')} failed"
    return _tag("figure", chart, _tag("figcaption", _tag("b", percent(score)), _tag("span", caption, class_="muted")))


def _status_class(score: Score) -> str:
    return score.status.replace(" ", "-")


def _score_cells(score: Score, most_failed: int) -> list[_Html]:
    counts = {"passed": score.passed, "failed": score.failed, "skipped": score.skipped}
    return [
        _tag("td", score.rule or f"Group {score.group}"),
        _tag("td", _tag("span", score.status, class_=f"status {_status_class(score)}")),
        _tag("td", percent(score)),
        *(_tag("td", f"{count:,}") for count in counts.values()),
        _tag("td", _bar(counts, score.rows)),
        _tag("td", _bar({"failed": score.failed}, most_failed) if score.rule else ""),
    ]


def _bar(counts: dict[str, int], whole: int) -> _Html:
    parts = (
        _tag("i", class_=kind, style=f"width:{100 * count / whole:.2f}%", title=f"{count:,} {kind}")
        for kind, count in counts.items()
        if count
    )
    return _tag("div", parts, class_="bar")


def _sample(sample: FailingRows) -> _Html:
    def cell(text: str | None) -> _Html:
        if text is None:
            return _tag("td", "missing", class_="missing")
        return _tag("td", text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + "…")

    # The failed rules are the last column, and what a reader looks for first.
    rows = [_tag("tr", map(cell, [row[-1], *row[:-1]])) for row in sample.rows]
    title = _tag("h3", f"The first {counted(len(rows), 'failing row')}")
    return _tag("div", title, _table(["Failed rules", *sample.columns[:-1]], rows, "sample"))


def _files(result: Result) -> _Html:
    lines = [
        *(["Read", read.step, read.file, read.rows, read.rejected, read.empty_lines] for read in result.sources),
        *(["Written", written.step, written.file, written.rows, "", ""] for written in result.outputs),
    ]
    rows = [
        _tag("tr", (_tag("td", f"{cell:,}" if isinstance(cell, int) else str(cell)) for cell in line)) for line in lines
    ]
    notes = [_tag("li", f"{note.step}: {note.text}" if note.step else note.text) for note in result.notes]
    table = _table(["", "Step", "File", "Rows", "Rejected", "Empty lines"], rows, "files")
    return _tag("section", _tag("h2", "Files"), table, [_tag("ul", notes)] if notes else [])


def _table(headings: Sequence[str], rows: Sequence[_Html], kind: str) -> _Html:
    head = _tag("thead", _tag("tr", (_tag("th", heading) for heading in headings)))
    return _tag("div", _tag("table", head, _tag("tbody", rows), class_=kind), class_="scroll")
