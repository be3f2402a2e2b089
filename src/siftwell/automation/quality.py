"""What runs have found: scores over time, and the latest reports."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterator, Sequence

from sqlalchemy import Connection, func, select

from siftwell.access import exposure
from siftwell.access.roles import Member
from siftwell.automation import records
from siftwell.automation.models import Outcome, Point, Report, Series
from siftwell.automation.tables import runs
from siftwell.catalog.database import now
from siftwell.catalog.tables import workflows
from siftwell.steps.findings import Chart, Excerpt, Layout

_MOST_RUNS = 2000


def scores(db: Connection, space_id: int, workflow: str | None, days: int) -> list[Series]:
    """Also of runs that a gate stopped, which are the ones that matter most."""
    query = records.selecting(space_id, runs.c.id, runs.c.started_at, runs.c.scores).limit(_MOST_RUNS)
    query = query.where(runs.c.status.in_(["done", "stopped"]), runs.c.queued_at >= now() - dt.timedelta(days))
    if workflow is not None:
        query = query.where(records.named(workflow))
    found: dict[tuple[str | None, ...], Series] = {}
    for run in db.execute(query):
        for score in run.scores:
            names = {"workflow": run.workflow, **{name: score[name] for name in ("step", "group", "rule")}}
            figures = {name: score[name] for name in Point.model_fields.keys() & score.keys()}
            series = found.setdefault(tuple(names.values()), Series(**names, points=[]))
            series.points.append(Point(run=run.id, time=run.started_at, **figures))
    for series in found.values():
        series.points.reverse()
    return sorted(found.values(), key=lambda series: series.workflow)


def reports(db: Connection, member: Member) -> list[Report]:
    exposed = exposure.exposed(db, member.space, "workflow")
    done = select(func.max(runs.c.id)).join_from(runs, workflows).group_by(workflows.c.name)
    latest = done.where(runs.c.space_id == member.space.id, runs.c.status == "done").correlate(None)
    query = records.selecting(member.space.id, runs.c.id, runs.c.started_at, runs.c.outcome)
    found = []
    for run in db.execute(query.where(runs.c.id.in_(latest))):
        if run.workflow in exposed or member.is_at_least("designer"):
            outcome = Outcome.model_validate(run.outcome)
            inner = {pane.step for layout in outcome.reports for pane in _within(layout.panes)}
            facts = {
                "workflow": run.workflow,
                "run": run.id,
                "time": run.started_at,
                "exposed": run.workflow in exposed,
            }
            shown: list[Layout | Chart] = [*outcome.reports, *outcome.charts]
            found += [
                Report(**facts, step=one.step, title=one.title or one.step, content=one)
                for one in shown
                if one.step not in inner
            ]
    return sorted(found, key=lambda report: report.workflow)


def _within(panes: Sequence[Chart | Excerpt | Layout]) -> Iterator[Chart | Layout]:
    return (pane for pane in panes if not isinstance(pane, Excerpt))
