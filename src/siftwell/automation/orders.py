"""Putting a run in the queue. It is a row of the catalog, so it is made in the same transaction as its reason."""

from __future__ import annotations

import datetime as dt
import threading
import uuid
from dataclasses import asdict, dataclass, field, replace

from sqlalchemy import Connection, insert, select

from siftwell.access.refusals import Conflict
from siftwell.access.users import User
from siftwell.automation import plans, records
from siftwell.automation.models import Cause
from siftwell.automation.plans import Plan
from siftwell.automation.tables import runs, schedules
from siftwell.catalog import database, events
from siftwell.catalog.database import now
from siftwell.catalog.spaces import SpaceInfo
from siftwell.catalog.tables import workflows
from siftwell.errors import WorkflowError
from siftwell.runs.preview.models import Parameters
from siftwell.steps.context import Intake
from siftwell.workflow.passwords import refuse_secret_parameters

LONGEST_CHAIN = 10

placed = threading.Event()  # so that this process's own worker need not wait until it next looks


@dataclass(frozen=True)
class Order:
    cause: Cause
    started_by: str
    scheduled_for: dt.datetime
    zone: str
    parameters: Parameters = field(default_factory=dict)
    intake: Intake = field(default_factory=Intake)
    serial: bool = True
    refresh: bool = False
    depth: int = 0
    user_id: int | None = None
    schedule_id: int | None = None
    run_time: dt.datetime | None = None
    waiting_for: str | None = None
    official: bool = True


def place(db: Connection, plan: Plan, order: Order, version_id: int | None = None) -> int:
    """Of the published version, unless another is given."""
    saved = db.execute(select(workflows).where(workflows.c.id == (version_id or plan.published()))).one()
    waiting = [records.line(f"Waiting for {order.waiting_for}.")] if order.waiting_for else []
    values = {
        **asdict(order),
        "space_id": plan.space_id,
        "plan_id": plan.id,
        "workflow_id": saved.id,
        "workflow": saved.name,
        "version": saved.version,
        "document": saved.document,
        "key": uuid.uuid4().hex,
        "queue": plan.settings.queue,
        "priority": plan.settings.priority,
        "queued_at": now(),
        "status": "queued",
        "publishing": False,
        "attempt": 1,
        "setbacks": [],
        "log": [records.line(f"Queued by {order.started_by}."), *waiting],
        "scores": [],
        "outcome": {},
        "batches": {},
    }
    run_id: int = db.execute(insert(runs).returning(runs.c.id), values).scalar_one()
    events.record(db, plan.space_id, "run.queued", saved.name, run=run_id, version=saved.version)
    database.afterwards(placed.set)
    return run_id


def endless() -> WorkflowError:
    return WorkflowError(f"{LONGEST_CHAIN} runs have each led to the next. They may form a circle.")


def usual_zone(db: Connection, plan: Plan) -> str:
    """That of its schedule, so that a run by hand has the same idea of yesterday."""
    settings = db.scalar(select(schedules.c.settings).where(schedules.c.plan_id == plan.id).order_by(schedules.c.id))
    return str(settings["zone"]) if settings else "UTC"


def _by_hand(user: User | None, time: dt.datetime, zone: str, parameters: Parameters) -> Order:
    order = Order("command", "the command line", time, zone, parameters, serial=False)
    return replace(order, cause="user", started_by=user.name, user_id=user.id) if user else order


def start(
    db: Connection,
    space: SpaceInfo,
    user: User | None,
    workflow: str,
    version: int | None,
    parameters: Parameters,
    *,
    refresh: bool = False,
) -> int:
    """Of the latest version, unless one is given. It waits for no other run."""
    plan, version_id = plans.of(db, space, workflow), plans.version_id(db, space, workflow, version)
    refuse_secret_parameters(plans.document(db, version_id), parameters)
    order = _by_hand(user, now(), usual_zone(db, plan), parameters)
    return place(db, plan, replace(order, refresh=refresh, official=version_id == plan.published_id), version_id)


def repeat(db: Connection, space: SpaceInfo, user: User | None, run_id: int, *, published: bool = False) -> int:
    """With the same parameters, times and batches, and the same version unless the `published` one is asked for."""
    records.get(db, space.id, run_id)
    if not (row := records.in_status(db, run_id, "done", "stopped", "failed", "cancelled")):
        raise Conflict("The run has not ended yet.")
    if row.plan_id is None:
        raise Conflict("The run's workflow has been deleted.")
    order = _by_hand(user, row.scheduled_for, row.zone, row.parameters)
    order = replace(
        order,
        started_by=f"{order.started_by}, repeating run {run_id}",
        intake=Intake(row.intake["taken"] | row.batches, row.intake["only"]),
        run_time=row.run_time,
        refresh=row.refresh,
        official=row.official or published,
    )
    return place(db, plans.get(db, row.plan_id), order, None if published else row.workflow_id)
