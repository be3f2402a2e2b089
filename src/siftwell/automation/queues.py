"""Named queues. They belong to the server, and each limits how many of its runs go at once on all workers."""

from __future__ import annotations

from collections import Counter
from typing import Annotated

from pydantic import Field
from sqlalchemy import Connection, delete, func, insert, select, update

from siftwell.access.refusals import Conflict
from siftwell.automation import plans
from siftwell.automation.tables import queues, runs
from siftwell.catalog import events, names
from siftwell.engines import EngineName
from siftwell.errors import quoted
from siftwell.runs.preview.models import Model


class QueueSettings(Model):
    most_runs: Annotated[int, Field(ge=1, le=10_000)] | None = None
    """At once. Null is as many as the workers can take."""
    engine: EngineName = "duckdb"
    """It computes the runs of the workflows that name no engine of their own."""


class QueueInfo(QueueSettings):
    name: str
    queued: int
    running: int


def limits(db: Connection) -> dict[str, int | None]:
    return {row.name: row.most_runs for row in db.execute(select(queues).order_by(queues.c.id))}


def every(db: Connection) -> list[QueueInfo]:
    query = select(runs.c.queue, runs.c.status, func.count()).where(runs.c.status.in_(["queued", "running"]))
    counts = Counter({(row[0], row[1]): row[2] for row in db.execute(query.group_by(runs.c.queue, runs.c.status))})
    return [
        QueueInfo(
            name=row.name,
            most_runs=row.most_runs,
            engine=row.engine,
            queued=counts[row.name, "queued"],
            running=counts[row.name, "running"],
        )
        for row in db.execute(select(queues).order_by(queues.c.id))
    ]


def engine_of(db: Connection, name: str) -> str | None:
    engine: str | None = db.scalar(select(queues.c.engine).filter_by(name=name))
    return engine


def save(db: Connection, name: str, settings: QueueSettings) -> None:
    """Only those that are set in `settings` change."""
    given = settings.model_dump(exclude_unset=True)
    if row := names.find(db, queues, name):
        db.execute(update(queues).where(queues.c.id == row.id), {"name": row.name, **given})
    else:
        db.execute(insert(queues), {"name": names.valid("queue", name), **settings.model_dump()})
    events.record(db, None, "queue.saved", name.strip(), **given)


def remove(db: Connection, name: str) -> None:
    name = names.get(db, queues, "queue", name).name
    if name == plans.DEFAULT_QUEUE:
        raise Conflict("The default queue cannot be deleted.")
    if user := next((plan for plan in plans.where(db) if plan.settings.queue == name), None):
        raise Conflict(f"The workflow {quoted(user.workflow)} uses this queue.", "Give it another first.")
    if any(one.name == name and one.queued + one.running for one in every(db)):
        raise Conflict("The queue still has runs.", "Wait for them, or cancel them.")
    db.execute(delete(queues).where(queues.c.name == name))
    events.record(db, None, "queue.deleted", name)
