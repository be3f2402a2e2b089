"""The run's report: one HTML page that needs no other file and runs no script."""

from __future__ import annotations

from importlib.resources import files

from siftwell.profiling.model import share_text
from siftwell.runs.report.layouts import views
from siftwell.runs.report.markup import Html, table, tag
from siftwell.runs.report.profiles import profiles
from siftwell.runs.report.rules import validation
from siftwell.runs.result import Result
from siftwell.steps.findings import ACCOUNT_HEADINGS

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def render(result: Result) -> str:
    style = Html(files(__package__).joinpath("report.css").read_text(encoding="utf-8"))
    head = tag(
        "head",
        Html('<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'),
        Html(f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'),
        tag("title", result.name),
        tag("style", style),
    )
    steps = dict.fromkeys(score.step for score in result.groups)
    body = tag(
        "main",
        _heading(result),
        _totals(result),
        views(result),
        (validation(result, step) for step in steps),
        profiles(result.profiles),
        _files(result),
        [_trace(result)] if result.trace else [],
    )
    return "<!doctype html>" + tag("html", head, tag("body", body), lang="en")


def _heading(result: Result) -> Html:
    when = result.started.replace("T", " ").replace("Z", " UTC")
    red = ", ".join(score.group for score in result.closed_gates)
    stopped = f"A quality gate stopped this run. Red: {red}. Only the outputs listed below were published."
    return tag(
        "header",
        tag("h1", result.name),
        tag("p", f"Run at {when} on {result.engine}, in {result.seconds:.1f} s", class_="muted"),
        [tag("p", stopped, class_="alert")] if red else [],
    )


def _totals(result: Result) -> Html:
    figures = {
        "rows read": f"{sum(read.rows for read in result.sources):,}",
        "lines rejected": f"{sum(read.rejected for read in result.sources):,}",
    }
    if result.outputs or not result.profiles:
        figures["rows written"] = f"{sum(written.rows for written in result.outputs):,}"
    if len(result.profiles) == 1:
        columns = result.profile.columns
        present, cells = sum(column.present for column in columns), len(columns) * result.profile.rows
        figures |= {"columns": f"{len(columns):,}", "of cells filled": share_text(present, cells)}
    if result.rules:
        figures["rules green"] = f"{sum(score.status == 'green' for score in result.rules)} of {len(result.rules)}"
    cards = (tag("div", tag("b", figure), tag("span", label, class_="muted")) for label, figure in figures.items())
    return tag("div", cards, class_="cards")


def _trace(result: Result) -> Html:
    rows = [tag("tr", (tag("td", cell) for cell in account.in_words())) for account in result.trace]
    return tag(
        "section", tag("h2", "Where the rows went"), tag("p", result.balance_text), table(ACCOUNT_HEADINGS, rows, "")
    )


def _files(result: Result) -> Html:
    lines = [
        *(["Read", read.step, read.file, read.rows, read.rejected, read.empty_lines] for read in result.sources),
        *(["Written", written.step, written.file, written.rows, "", ""] for written in result.outputs),
    ]
    rows = [
        tag("tr", (tag("td", f"{cell:,}" if isinstance(cell, int) else str(cell)) for cell in line)) for line in lines
    ]
    notes = [tag("li", f"{note.step}: {note.text}" if note.step else note.text) for note in result.notes]
    listed = table(["", "Step", "File", "Rows", "Rejected", "Empty lines"], rows, "files")
    return tag("section", tag("h2", "Files"), listed, [tag("ul", notes)] if notes else [])
