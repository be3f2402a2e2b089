"""What needs somebody's attention in a space."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterator
from typing import Literal

from sqlalchemy import Connection, func, select

from siftwell.automation import leases, records
from siftwell.automation.models import RunSummary, Time
from siftwell.automation.tables import automations, deliveries, runs
from siftwell.catalog.database import now
from siftwell.catalog.tables import events
from siftwell.datasets import store
from siftwell.runs.preview.models import Model
from siftwell.steps.findings import Score

DAYS = 14
_MOST = 50
_TROUBLES = {"dataset.late": "late", "dataset.load_failed": "load_failed", "dataset.refresh_failed": "refresh_failed"}


class FailedRun(RunSummary):
    problem: str


class RedGroup(Model):
    workflow: str
    run: int
    time: Time
    score: Score


class DatasetTrouble(Model):
    dataset: str
    kind: Literal["late", "load_failed", "refresh_failed", "schema_change"]
    time: Time | None
    file: str | None = None


class Attention(Model):
    failed: list[FailedRun]
    """Those of the last two weeks that no later run has made good, the newest first."""
    red: list[RedGroup]
    """In each workflow's latest complete run."""
    datasets: list[DatasetTrouble]
    failed_deliveries: int
    has_worker: bool


def of(db: Connection, space_id: int) -> Attention:
    since = now() - dt.timedelta(days=DAYS)
    undelivered = select(func.count()).select_from(deliveries.join(automations))
    undelivered = undelivered.where(automations.c.space_id == space_id, deliveries.c.status == "failed")
    return Attention(
        failed=_failed(db, space_id, since),
        red=list(_red(db, space_id)),
        datasets=list(_datasets(db, space_id, since)),
        failed_deliveries=db.execute(undelivered).scalar_one(),
        has_worker=bool(leases.living(db)),
    )


def _failed(db: Connection, space_id: int, since: dt.datetime) -> list[FailedRun]:
    """A run for a period or a batch is made good only by another for the same. One by hand, by any later one."""
    later = runs.alias()
    same = runs.c.cause.in_(["user", "command"]) | (later.c.scheduled_for == runs.c.scheduled_for)
    good = select(later.c.id).where(later.c.plan_id == runs.c.plan_id, later.c.id > runs.c.id, later.c.status == "done")
    unmended = runs.c.status.in_(["failed", "stopped"]), runs.c.plan_id.is_not(None), ~good.where(same).exists()
    found = records.every(db, space_id, None, None, _MOST, runs.c.queued_at > since, *unmended)
    return [FailedRun(**dict(run), problem=records.get(db, space_id, run.id).problems[0].message) for run in found]


def _red(db: Connection, space_id: int) -> Iterator[RedGroup]:
    complete = runs.c.space_id == space_id, runs.c.status.in_(["done", "stopped"]), runs.c.plan_id.is_not(None)
    latest = select(func.max(runs.c.id)).where(*complete).group_by(runs.c.plan_id).correlate(None)
    query = records.selecting(space_id, runs.c.id, runs.c.started_at, runs.c.scores).where(runs.c.id.in_(latest))
    for run in db.execute(query):
        for score in run.scores:
            if score["rule"] is None and score["status"] == "red":
                yield RedGroup(workflow=run.workflow, run=run.id, time=run.started_at, score=score)


def _datasets(db: Connection, space_id: int, since: dt.datetime) -> Iterator[DatasetTrouble]:
    """A dropped file that failed is made good by one of its name, and any other trouble by any new batch."""
    held = {dataset.name: dataset for dataset in store.every(db, [space_id])}
    yield from (DatasetTrouble(dataset=name, kind="schema_change", time=None) for name in held if held[name].change)
    recent = select(events).where(events.c.space_id == space_id, events.c.time > since).order_by(events.c.id.desc())
    seen = set()
    for event in db.execute(recent.where(events.c.kind.in_(_TROUBLES)).limit(_MOST)).all():
        file = event.details.get("file")
        loaded = recent.where(events.c.id > event.id, events.c.kind == "dataset.loaded").filter_by(
            subject=event.subject
        )
        if file and "source" in event.details:
            loaded = loaded.where(events.c.details["file"].as_string().endswith(f"/{file}", autoescape=True))
        if event.subject in held and (key := (event.subject, event.kind, file)) not in seen:
            seen.add(key)
            if not db.execute(loaded.limit(1)).first():
                trouble = {"dataset": event.subject, "kind": _TROUBLES[event.kind], "time": event.time, "file": file}
                yield DatasetTrouble.model_validate(trouble)
