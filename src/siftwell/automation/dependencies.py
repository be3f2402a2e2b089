"""Workflows that rely on others: a run starts when those have succeeded for the same period."""

from __future__ import annotations

import datetime as dt
import graphlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from dateutil.relativedelta import relativedelta
from sqlalchemy import ColumnElement, Connection, Row, delete, insert, select

from siftwell.automation import orders, plans, records, tables
from siftwell.automation.orders import Order
from siftwell.automation.plans import Period, Plan
from siftwell.automation.tables import needs, runs, schedules
from siftwell.automation.timing import local, utc
from siftwell.catalog import events
from siftwell.errors import WorkflowError

DELETED = "a workflow that has been deleted"


def of(db: Connection, plan_id: int) -> list[Plan | None]:
    """None stands for one that has been deleted."""
    ids = db.scalars(select(needs.c.needed_id).where(needs.c.plan_id == plan_id).order_by(needs.c.id)).all()
    return [None if id is None else plans.get(db, id) for id in ids]


def change(db: Connection, plan: Plan, workflows: Sequence[str]) -> None:
    space = plans.space_of(db, plan.space_id)
    needed = {one.id: one.workflow for one in (plans.of(db, space, name) for name in workflows)}
    if needed:
        plan.published()
    db.execute(delete(needs).where(needs.c.plan_id == plan.id))
    for needed_id in needed:
        db.execute(insert(needs), {"plan_id": plan.id, "needed_id": needed_id})
    graph: graphlib.TopologicalSorter[int] = graphlib.TopologicalSorter()
    for row in db.execute(select(needs).where(needs.c.needed_id.is_not(None))):
        graph.add(row.plan_id, row.needed_id)
    try:
        graph.prepare()
    except graphlib.CycleError as error:
        circle = " → ".join(plans.get(db, id).workflow for id in error.args[1])
        raise WorkflowError(f"These would wait for each other: {circle}.") from None
    events.record(db, plan.space_id, "workflow.dependencies_changed", plan.workflow, relies_on=list(needed.values()))


def place(db: Connection, plan: Plan, order: Order) -> int:
    """Queue a run that waits, if it has to."""
    waiting_for = _unmet(db, plan, order.scheduled_for, order.zone)
    run_id = orders.place(db, plan, replace(order, waiting_for=waiting_for))
    if waiting_for and None in of(db, plan.id):
        records.fail(db, run_id, WorkflowError(f"It relies on {DELETED}.", "Change what it relies on."))
    return run_id


def release(db: Connection, plan: Plan, *among: ColumnElement[bool]) -> None:
    """Look again at what its waiting runs wait for."""
    waiting = runs.c.plan_id == plan.id, runs.c.status == "queued", runs.c.waiting_for.is_not(None)
    for row in db.execute(select(runs).where(*waiting, *among)).all():
        if (unmet := _unmet(db, plan, row.scheduled_for, row.zone)) != row.waiting_for:
            text = f"Waiting for {unmet}." if unmet else "All that it relies on has succeeded."
            records.change(db, row, [records.line(text)], waiting_for=unmet)


def _release_after(db: Connection, run: Row[Any]) -> list[Plan]:
    """Gives the workflows that rely on the run's."""
    relying = plans.where(db, tables.plans.c.id.in_(select(needs.c.plan_id).filter_by(needed_id=run.plan_id or 0)))
    month = dt.timedelta(days=32)
    for plan in relying:
        release(db, plan, runs.c.scheduled_for.between(run.scheduled_for - month, run.scheduled_for + month))
    return relying


def cancel(db: Connection, space_id: int, run_id: int, by: str) -> None:
    """If it was to run its time again, the earlier success counts once more."""
    records.cancel(db, space_id, run_id, by)
    _release_after(db, db.execute(select(runs).filter_by(id=run_id)).one())


def after_success(db: Connection, run: Row[Any]) -> None:
    """A workflow with a schedule of its own has its runs waiting already. Any other is started from here."""
    if not run.official:
        return
    for plan in _release_after(db, run):
        still_timed = (schedules.c.kind != "once") | schedules.c.next_at.is_not(None)
        if db.scalar(select(schedules.c.id).where(schedules.c.plan_id == plan.id, still_timed).limit(1)):
            continue
        # When a period is computed again on purpose, so is all that follows from it.
        again = run.cause in ("backfill", "user", "command")
        covered = ["queued"] if again else ["queued", "running", "done"]
        period = _same_period(plan.settings.period, run.scheduled_for, run.zone)
        if not _has_run(db, plan.id, period, covered) and not _unmet(db, plan, run.scheduled_for, run.zone):
            by = f"the success of {run.workflow}"
            order = Order("backfill" if again else "dependency", by, run.scheduled_for, run.zone, depth=run.depth)
            orders.place(db, plan, order)


def _unmet(db: Connection, plan: Plan, time: dt.datetime, zone: str) -> str | None:
    period = _same_period(plan.settings.period, time, zone)
    unmet = [one for one in of(db, plan.id) if not (one and _has_succeeded(db, one.id, period))]
    return ", ".join(one.workflow if one else DELETED for one in unmet) or None


def _has_succeeded(db: Connection, plan_id: int, period: ColumnElement[bool]) -> bool:
    """A success does not count while its time is being run again, or after that has failed."""
    later = runs.alias()
    redone = select(later.c.id).filter_by(plan_id=plan_id, official=True, scheduled_for=runs.c.scheduled_for)
    redone = redone.where(later.c.id > runs.c.id, later.c.status != "cancelled")
    return _has_run(db, plan_id, period & ~redone.exists(), ["done"])


def _has_run(db: Connection, plan_id: int, period: ColumnElement[bool], statuses: list[str]) -> bool:
    found = select(runs.c.id).where(runs.c.plan_id == plan_id, period, runs.c.official, runs.c.status.in_(statuses))
    return db.scalar(found.limit(1)) is not None


def _same_period(period: Period, time: dt.datetime, zone: str) -> ColumnElement[bool]:
    if period == "run":
        return runs.c.scheduled_for == time
    start = local(time, zone).replace(minute=0, second=0, microsecond=0)
    if period == "hour":
        end = start.astimezone(dt.UTC) + dt.timedelta(hours=1)
    else:
        back = {"day": 0, "week": start.weekday(), "month": start.day - 1}[period]
        start = start.replace(hour=0, fold=0) - dt.timedelta(days=back)
        end = start + relativedelta(**{f"{period}s": 1})
    return (runs.c.scheduled_for >= utc(start)) & (runs.c.scheduled_for < utc(end))
