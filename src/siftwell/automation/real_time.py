"""Real-time schedules: one run for each new batch, in the order of their arrival.

A batch whose run fails stays unprocessed, and does not hold up those after it.
"""

from __future__ import annotations

import datetime as dt
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, select, update

from siftwell.automation import dependencies, orders, plans, records
from siftwell.automation.orders import Order
from siftwell.automation.plans import Plan
from siftwell.automation.tables import runs, schedules
from siftwell.catalog.database import now
from siftwell.datasets.tables import batches, datasets, processed
from siftwell.errors import DataError, WorkflowError, quoted
from siftwell.runs.preview.models import Parameters
from siftwell.sql.relation import loosely
from siftwell.steps.context import Intake
from siftwell.steps.io.source import Source
from siftwell.workflow.graph import Workflow
from siftwell.workflow.renaming import lasting_key

_watched: dict[int, tuple[object, dict[str, str | None]]] = {}  # by schedule, with what it was worked out from


class Arrival(NamedTuple):
    schedule: Row[Any]
    plan: Plan
    batch: Row[Any]
    folders: list[str]  # of all the datasets that are watched
    lost: list[int]  # the batches before it that were deleted before their turn


class Broken(NamedTuple):
    schedule: Row[Any]
    plan: Plan
    error: WorkflowError


def watched(workflow: Workflow) -> dict[str, str | None]:
    """The datasets whose unprocessed batches it reads, each with its `processed_by`."""
    sources = [step for step in workflow.steps.values() if isinstance(step, Source)]
    return {
        loosely(one.dataset): one.processed_by
        for one in sources
        if one.dataset and one.batches and one.batches.unprocessed
    }


def due(db: Connection) -> list[Arrival | Broken]:
    busy = select(runs.c.id).where(runs.c.schedule_id == schedules.c.id, runs.c.status.in_(["queued", "running"]))
    idle = select(schedules).where(schedules.c.enabled, schedules.c.kind == "real time", ~busy.exists())
    return [arrival for row in db.execute(idle).all() if (arrival := _next(db, row))]


def _next(db: Connection, schedule: Row[Any]) -> Arrival | Broken | None:
    plan = plans.get(db, schedule.plan_id)
    try:
        names = _watched_by(db, schedule.id, plan, schedule.settings["parameters"])
    except WorkflowError as error:  # such as after a plug-in was removed; the other schedules must go on
        return Broken(schedule, plan, error)
    own_key = lasting_key(plans.space_of(db, plan.space_id).path, plan.workflow)
    held = db.execute(select(datasets.c.id, datasets.c.name, datasets.c.folder).filter_by(space_id=plan.space_id))
    chosen = [dataset for dataset in held if loosely(dataset.name) in names]
    found: list[tuple[Row[Any], str]] = []
    for dataset in chosen:
        key = names[loosely(dataset.name)] or own_key
        done = select(processed.c.id).filter_by(dataset_id=dataset.id, workflow=key, batch=batches.c.number)
        new = select(batches, datasets.c.name, datasets.c.folder).join_from(batches, datasets).order_by(batches.c.id)
        new = new.where(datasets.c.id == dataset.id, batches.c.id > schedule.last_batch, ~done.exists())
        found += [(batch, key) for batch in db.execute(new.limit(1))]
    if not found:
        return None
    first, key = min(found, key=lambda one: one[0].id)
    return Arrival(schedule, plan, first, [dataset.folder for dataset in chosen], _lost(db, schedule.id, first, key))


def _lost(db: Connection, schedule_id: int, batch: Row[Any], key: str) -> list[int]:
    number = runs.c.intake["only", batch.folder].as_integer()
    latest = select(number).where(runs.c.schedule_id == schedule_id, number > 0).order_by(runs.c.id.desc())
    if (before := db.scalar(latest.limit(1))) is None:
        return []
    done = select(processed.c.batch).filter_by(dataset_id=batch.dataset_id, workflow=key)
    return sorted(set(range(before + 1, batch.number)) - set(db.scalars(done.where(processed.c.batch > before))))


def _watched_by(db: Connection, schedule_id: int, plan: Plan, parameters: Parameters) -> dict[str, str | None]:
    basis = plans.text(db, plan.published()), parameters, plan.workflow  # an id can be given out again
    if schedule_id not in _watched or _watched[schedule_id][0] != basis:
        _watched[schedule_id] = basis, watched(plans.understood(db, plan, parameters))
    return _watched[schedule_id][1]


def _give_up(db: Connection, schedule: Row[Any], plan: Plan, error: WorkflowError) -> None:
    """A failed run tells whoever is to know. The batches wait until the schedule is resumed."""
    error.hint = f"{error.hint or ''} The real-time schedule is paused.".strip()
    order = Order("batch", "a real-time schedule", now(), schedule.settings["zone"], schedule_id=schedule.id)
    records.fail(db, orders.place(db, plan, order), error)
    off = {"enabled": False}
    db.execute(update(schedules).filter_by(id=schedule.id), {**off, "settings": schedule.settings | off})


def fire(db: Connection, arrival: Arrival | Broken) -> None:
    if isinstance(arrival, Broken):
        _give_up(db, *arrival)
        return
    schedule, plan, batch, _, lost = arrival
    if lost:
        problem = f"{len(lost):,} of the batches of {quoted(batch.name)}, from number {lost[0]} on, went unprocessed."
        error = DataError(problem, "They were deleted before their turn. Let the dataset keep more batches.")
        records.fail(db, orders.place(db, plan, _order(db, arrival, lost[0], 0)), error)
    maker = select(runs.c.depth + 1).filter_by(key=batch.run).order_by(runs.c.id.desc()).limit(1)
    depth = (batch.step and db.scalar(maker)) or 0  # only a snapshot has a step
    run_id = dependencies.place(db, plan, _order(db, arrival, batch.number, depth))
    if depth > orders.LONGEST_CHAIN:
        records.fail(db, run_id, orders.endless())
    db.execute(update(schedules).where(schedules.c.id == schedule.id), {"last_batch": batch.id})


def _order(db: Connection, arrival: Arrival, number: int, depth: int) -> Order:
    schedule, plan, batch, folders, _ = arrival
    time = batch.loaded_at
    while db.scalar(select(runs.c.id).filter_by(plan_id=plan.id, scheduled_for=time).limit(1)):
        time += dt.timedelta(microseconds=1)  # runs for the same time count as repeats of each other
    return Order(
        "batch",
        f"batch {number} of {batch.name}",
        time,
        schedule.settings["zone"],
        schedule.settings["parameters"],
        Intake(only=dict.fromkeys(folders, 0) | {batch.folder: number}),
        depth=depth,
        schedule_id=schedule.id,
    )
