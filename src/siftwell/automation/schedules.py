"""Schedules: making them, queueing the runs that are due, and filling in a range of dates."""

from __future__ import annotations

import datetime as dt
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice, takewhile
from typing import Annotated, Any, Literal

from pydantic import Field
from sqlalchemy import Connection, Row, delete, insert, select, update

from siftwell.access.refusals import Conflict, NotFound
from siftwell.automation import dependencies, plans, real_time, tables
from siftwell.automation.models import Cause
from siftwell.automation.orders import Order
from siftwell.automation.plans import Plan
from siftwell.automation.tables import runs, schedules
from siftwell.automation.timing import Kind, Timing, utc
from siftwell.catalog import events
from siftwell.catalog.database import now
from siftwell.errors import WorkflowError
from siftwell.runs.preview.models import Model, Parameters
from siftwell.workflow import dates

MOST_BACKFILL_RUNS = 10_000
_MISSED_AFTER = dt.timedelta(minutes=5)
_MOST_AT_ONCE = 100  # so that catching up does not hold the catalog for long


class When(Model):
    when: Annotated[str, Field(max_length=500)]
    """Such as `every weekday at 6:30`, `30 6 * * 1-5`, `2026-03-01 06:00` or `real time`."""
    zone: Annotated[str, Field(max_length=100)] = "UTC"

    @property
    def timing(self) -> Timing:
        return Timing.of(self.when, self.zone)


class ScheduleSettings(When):
    parameters: Parameters = Field(default_factory=dict)
    missed: Literal["auto", "all", "latest", "skip"] = "auto"
    """Which to run of the times when no worker was on. `auto` is all if there are date parameters, else the latest."""
    overlap: Literal["wait", "skip", "allow"] = "wait"
    """What a run does if another run of the workflow has not ended."""
    refresh: bool = False
    """Let steps with `auto_refresh` refresh their datasets first."""
    enabled: bool = True


class Reading(Model):
    """What a `when` is taken to mean."""

    kind: Kind
    description: str
    next_runs: list[dt.datetime]

    @classmethod
    def of(cls, when: When) -> Reading:
        timing = when.timing
        return cls(kind=timing.kind, description=str(timing), next_runs=timing.upcoming(now()))


class ScheduleInfo(ScheduleSettings, Reading):
    id: int
    workflow: str


def _rows(db: Connection, space_id: int, schedule_id: int | None = None) -> Sequence[Row[Any]]:
    query = select(schedules).join(tables.plans).where(tables.plans.c.space_id == space_id).order_by(schedules.c.id)
    rows = db.execute(query if schedule_id is None else query.where(schedules.c.id == schedule_id)).all()
    if schedule_id is not None and not rows:
        raise NotFound("There is no such schedule.")
    return rows


def _info(db: Connection, row: Row[Any]) -> ScheduleInfo:
    reading: dict[str, Any] = dict(Reading.of(ScheduleSettings(**row.settings))) | (
        {} if row.enabled else {"next_runs": []}
    )
    return ScheduleInfo(id=row.id, workflow=plans.get(db, row.plan_id).workflow, **row.settings, **reading)


def every(db: Connection, space_id: int) -> list[ScheduleInfo]:
    return [_info(db, row) for row in _rows(db, space_id)]


def get(db: Connection, space_id: int, schedule_id: int) -> ScheduleInfo:
    return _info(db, _rows(db, space_id, schedule_id)[0])


def check(db: Connection, plan: Plan, settings: ScheduleSettings) -> None:
    workflow = plans.understood(db, plan, settings.parameters)
    if settings.timing.kind == "real time" and settings.refresh:
        raise WorkflowError("A real-time run refreshes nothing.", "Give the dataset's source a refresh interval.")
    if settings.timing.kind == "real time" and not real_time.watched(workflow):
        raise WorkflowError("To run in real time, a workflow needs a source with `batches: unprocessed`.")


def create(db: Connection, plan: Plan, settings: ScheduleSettings) -> ScheduleInfo:
    values = {"plan_id": plan.id, "last_batch": 0, **_values(db, plan, settings, None)}
    schedule_id = db.execute(insert(schedules).returning(schedules.c.id), values).scalar_one()
    events.record(db, plan.space_id, "schedule.created", plan.workflow, when=str(settings.timing))
    return get(db, plan.space_id, schedule_id)


def change(db: Connection, space_id: int, schedule_id: int, settings: ScheduleSettings) -> ScheduleInfo:
    [row] = _rows(db, space_id, schedule_id)
    plan = plans.get(db, row.plan_id)
    db.execute(update(schedules).where(schedules.c.id == row.id), _values(db, plan, settings, row))
    events.record(db, space_id, "schedule.changed", plan.workflow, when=str(settings.timing), enabled=settings.enabled)
    return get(db, space_id, schedule_id)


def _values(db: Connection, plan: Plan, settings: ScheduleSettings, before: Row[Any] | None) -> dict[str, Any]:
    """The times during a pause are not missed: a schedule goes on from now."""
    timing = settings.timing
    if settings.enabled or not before:
        check(db, plan, settings)
    same = before and ScheduleSettings(**before.settings).timing == timing
    if timing.kind != "real time" and not same and not timing.next(now()):
        raise WorkflowError("That time has passed." if timing.once else "That time never comes.")
    others = select(schedules.c.id).filter_by(plan_id=plan.id, kind="real time")
    if (
        timing.kind == "real time"
        and not same
        and db.scalar(others.where(schedules.c.id != (before.id if before else 0)))
    ):
        raise Conflict("The workflow has a real-time schedule already.")
    next_at = before.next_at if before and same and before.enabled else timing.next(now())
    kept = settings.model_dump(include=set(ScheduleSettings.model_fields))
    return {"kind": timing.kind, "enabled": settings.enabled, "settings": kept, "next_at": next_at}


def remove(db: Connection, space_id: int, schedule_id: int) -> None:
    """Its runs that are queued stay."""
    schedule = get(db, space_id, schedule_id)
    db.execute(delete(schedules).where(schedules.c.id == schedule_id))
    events.record(db, space_id, "schedule.deleted", schedule.workflow, when=schedule.description)


def backfill(db: Connection, space_id: int, schedule_id: int, first: dt.date, last: dt.date) -> list[int]:
    """A run for each of its past times on these days, oldest first."""
    [row] = _rows(db, space_id, schedule_id)
    if row.kind != "periodic":
        raise WorkflowError("Only a periodic schedule can be backfilled.")
    settings, plan = ScheduleSettings(**row.settings), plans.get(db, row.plan_id)
    if not dt.date(1900, 1, 1) <= first <= last < dt.date.max:
        raise WorkflowError("The last day is before the first." if last < first else "These days are out of range.")
    start, end = (utc(dates.time_in(settings.zone, day)) for day in (first, last + dt.timedelta(days=1)))
    end, moment = min(end, now()), dt.timedelta(seconds=1)
    times = list(islice(takewhile(end.__gt__, settings.timing.after(start - moment)), MOST_BACKFILL_RUNS + 1))
    if not 0 < len(times) <= MOST_BACKFILL_RUNS:
        too_many = f"A backfill can have {MOST_BACKFILL_RUNS:,} runs, and this would have more."
        raise WorkflowError(too_many if times else "The schedule has no past time on these days.")
    events.record(db, space_id, "schedule.backfilled", plan.workflow, first=str(first), last=str(last), runs=len(times))
    return [_place(db, plan, row, "backfill", time) for time in times]


def cancel_queued(db: Connection, space_id: int, schedule_id: int, by: str) -> int:
    """Gives how many runs there were."""
    _rows(db, space_id, schedule_id)
    queued = db.scalars(select(runs.c.id).filter_by(schedule_id=schedule_id, status="queued", publishing=False)).all()
    for run_id in queued:
        dependencies.cancel(db, space_id, run_id, by)
    return len(queued)


def due(db: Connection) -> Sequence[Row[Any]]:
    return db.execute(select(schedules).where(schedules.c.enabled, schedules.c.next_at <= now())).all()


def fire(db: Connection, row: Row[Any]) -> None:
    settings, plan, present = ScheduleSettings(**row.settings), plans.get(db, row.plan_id), now()
    times = list(takewhile(present.__ge__, chain([row.next_at], settings.timing.after(row.next_at))))
    missed = settings.missed
    if missed == "auto":
        written = f"{plans.document(db, plan.published()).data} {settings.parameters}"
        missed = "all" if any(dates.named_in(written)) else "latest"
    if missed == "all":
        times = times[:_MOST_AT_ONCE]
    on_time = [time for time in times if present - time < _MISSED_AFTER]
    wanted = times if missed == "all" else on_time or times[-1:] if missed == "latest" else on_time
    if len(wanted) < len(times):
        events.record(db, plan.space_id, "schedule.missed", plan.workflow, times=len(times) - len(wanted))
    unfinished = select(runs.c.id).where(
        runs.c.plan_id == plan.id, runs.c.status.in_(["queued", "running"]), runs.c.waiting_for.is_(None)
    )
    for time in wanted:
        if settings.overlap == "skip" and db.scalar(unfinished.limit(1)):
            events.record(db, plan.space_id, "schedule.skipped", plan.workflow, scheduled_for=f"{time.isoformat()}Z")
        else:
            _place(db, plan, row, "schedule", time)
    db.execute(update(schedules).where(schedules.c.id == row.id), {"next_at": settings.timing.next(times[-1])})


def _place(db: Connection, plan: Plan, row: Row[Any], cause: Cause, time: dt.datetime) -> int:
    settings = ScheduleSettings(**row.settings)
    order = Order(cause, f"a {cause}", time, settings.zone, settings.parameters, schedule_id=row.id)
    return dependencies.place(db, plan, replace(order, serial=settings.overlap != "allow", refresh=settings.refresh))
