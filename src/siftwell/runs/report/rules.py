"""The scores of a `validate` step."""

from __future__ import annotations

from siftwell.errors import counted
from siftwell.runs.report.markup import Html, bar, cell, table, tag
from siftwell.runs.result import Result, percent
from siftwell.steps.findings import FailingRows, Score


def validation(result: Result, step: str) -> Html:
    groups = [score for score in result.groups if score.step == step]
    rules = [score for score in result.rules if score.step == step]
    most_failed = max(score.failed for score in rules)
    rows = [
        tag("tr", _score_cells(score, most_failed), class_="rule" if score.rule else "group")
        for group in groups
        for score in [group, *(rule for rule in rules if rule.group == group.group)]
    ]
    headings = ["Rule", "Status", "Score", "Passed", "Failed", "Skipped", "All rows", "Failures compared"]
    return tag(
        "section",
        tag("h2", f"Rules of {step}"),
        tag("div", (_ring(group) for group in groups), class_="rings"),
        table(headings, rows, "scores"),
        (_sample(sample) for sample in result.samples if sample.step == step and sample.rows),
    )


def _ring(score: Score) -> Html:
    share = 100 * (score.score or 0)
    circle = {"cx": "20", "cy": "20", "r": "16", "pathLength": "100"}
    chart = tag(
        "svg",
        tag("circle", class_="track", **circle),
        tag("circle", class_=_status_class(score), stroke_dasharray=f"{share:.2f} 100", **circle),
        viewBox="0 0 40 40",
        role="img",
        aria_label=f"Score {percent(score)}",
    )
    caption = f"{score.group}: {score.failed:,} of {counted(score.passed + score.failed, 'row')} failed"
    return tag("figure", chart, tag("figcaption", tag("b", percent(score)), tag("span", caption, class_="muted")))


def _status_class(score: Score) -> str:
    return score.status.replace(" ", "-")


def _score_cells(score: Score, most_failed: int) -> list[Html]:
    counts = {"passed": score.passed, "failed": score.failed, "skipped": score.skipped}
    return [
        tag("td", score.rule or f"Group {score.group}"),
        tag("td", tag("span", score.status, class_=f"status {_status_class(score)}")),
        tag("td", percent(score)),
        *(tag("td", f"{count:,}") for count in counts.values()),
        tag("td", bar(counts, score.rows)),
        tag("td", bar({"failed": score.failed}, most_failed) if score.rule else ""),
    ]


def _sample(sample: FailingRows) -> Html:
    # The failed rules are the last column, and what a reader looks for first.
    rows = [tag("tr", map(cell, [row[-1], *row[:-1]])) for row in sample.rows]
    title = tag("h3", f"The first {len(rows):,} failing rows" if len(rows) > 1 else "The first failing row")
    return tag("div", title, table(["Failed rules", *sample.columns[:-1]], rows, "sample"))
