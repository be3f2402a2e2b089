"""Attempts at a run, and the leases under which they are made.

A worker renews one lease for all its runs. When that runs out, any other worker puts them back in the queue,
under the next attempt's number. An attempt publishes only in a transaction that finds its own number there.
"""

from __future__ import annotations

import datetime as dt
import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, Select, delete, func, insert, or_, select, update

from siftwell.automation import plans, records
from siftwell.automation.tables import runs, workers
from siftwell.catalog import database
from siftwell.catalog.database import now
from siftwell.errors import SiftwellError, WorkflowError

_MOST_LOSSES = 10  # beyond which it is likely the run itself that kills its workers


class Attempt(NamedTuple):
    run_id: int
    number: int

    def held(self, db: Connection) -> Row[Any] | None:
        """The run, unless it has ended or has been taken from this attempt."""
        row = records.in_status(db, self.run_id, "running")
        return row if row and row.attempt == self.number else None


def seconds() -> float:
    given = os.environ.get("SIFTWELL_LEASE_SECONDS", "30")
    if not (given.isdecimal() and 1 <= int(given) <= 3600):
        raise WorkflowError("SIFTWELL_LEASE_SECONDS must be a whole number from 1 to 3600.")
    return int(given)


def frozen_after() -> float:
    """The seconds for which a worker may be silent inside a transaction."""
    return max(seconds(), 10)


@contextmanager
def writing() -> Iterator[Connection]:
    """A transaction that PostgreSQL ends if its worker freezes, since all other writers wait for it."""
    with database.writing() as db:
        if db.dialect.name == "postgresql":
            db.exec_driver_sql(f"SET LOCAL idle_in_transaction_session_timeout = '{frozen_after()}s'")
        yield db


def renew(db: Connection, worker: str) -> bool:
    """False if it had run out."""
    before = db.scalar(select(workers.c.lease_until).where(workers.c.name == worker))
    until = {"lease_until": now() + dt.timedelta(seconds=seconds())}
    if before is None:
        db.execute(insert(workers), {"name": worker, **until})
    else:
        db.execute(update(workers).where(workers.c.name == worker), until)
    return before is not None and before >= now()


def living(db: Connection) -> Sequence[str]:
    return db.scalars(select(workers.c.name).where(workers.c.lease_until >= now()).order_by(workers.c.id)).all()


def take_back(db: Connection) -> bool:
    """The runs of all workers whose lease has run out. False if there are none."""
    db.execute(delete(workers).where(workers.c.lease_until < now()))
    orphans = runs.c.status == "running", runs.c.server.not_in(select(workers.c.name))
    for row in (rows := db.execute(select(runs).where(*orphans)).all()):
        lose(db, row, "Its worker stopped answering.")
    return bool(rows)


def resign(db: Connection, worker: str) -> None:
    db.execute(delete(workers).where(workers.c.name == worker))
    for row in db.execute(select(runs).filter_by(status="running", server=worker)).all():
        _again(db, row, "stopped", "Its worker was stopped.")


def give_back(db: Connection, worker: str, watched: Collection[Attempt]) -> None:
    """Runs whose end it could not record, because the catalog was away."""
    for row in db.execute(select(runs).filter_by(status="running", server=worker)).all():
        if Attempt(row.id, row.attempt) not in watched:
            lose(db, row, "Its worker lost sight of it.")


def ready(db: Connection, run_id: int | None = None) -> Sequence[Row[Any]]:
    """The queued runs that wait for nothing but their turn."""
    other = runs.alias()
    running = select(other.c.id).where(other.c.plan_id == runs.c.plan_id, other.c.status == "running")
    first = select(func.min(other.c.id)).where(
        other.c.status == "queued", other.c.serial, other.c.waiting_for.is_(None)
    )
    in_turn = ~runs.c.serial | (runs.c.id.in_(first.group_by(other.c.plan_id)) & ~running.exists())
    free = runs.c.waiting_for.is_(None) & or_(runs.c.not_before.is_(None), runs.c.not_before <= now()) & in_turn
    query: Select[Any] = select(runs.c.id, runs.c.attempt, runs.c.queue, runs.c.priority).order_by(
        runs.c.priority.desc(), runs.c.id
    )
    query = query.where(runs.c.status == "queued", free | runs.c.plan_id.is_(None))
    return db.execute(query if run_id is None else query.where(runs.c.id == run_id)).all()


def claim(db: Connection, attempt: Attempt, worker: str) -> Row[Any] | None:
    row = records.in_status(db, attempt.run_id, "queued")
    if not (row and row.attempt == attempt.number and ready(db, row.id)):
        return None
    if row.plan_id is None:
        records.fail(db, row.id, WorkflowError("The workflow has been deleted."))
        return None
    renew(db, worker)
    text = f"Started version {row.version}." if row.attempt == 1 else f"Started attempt {row.attempt}."
    values = {"server": worker, "started_at": now(), "run_time": row.run_time or now(), "not_before": None}
    records.change(db, row, [records.line(text)], status="running", **values)
    if row.started_at is None:
        records.tell(db, row, "run.started")
    return attempt.held(db)


def lose(db: Connection, row: Row[Any], reason: str) -> None:
    if row.setbacks.count("lost") + 1 < _MOST_LOSSES:
        _again(db, row, "lost", reason)
    else:
        error = SiftwellError(f"The run has lost its worker {_MOST_LOSSES} times.", "It may need more memory.")
        records.fail(db, row.id, error)


def retry_or_fail(db: Connection, row: Row[Any], error: SiftwellError) -> None:
    settings = plans.get(db, row.plan_id).settings if row.plan_id else None
    if settings and error.retry and (before := row.setbacks.count("error")) < settings.retries:
        wait = settings.retry_seconds * 2**before
        _again(db, row, "error", f"{error.message} Retry {before + 1} is in {wait:g} s.", wait)
    else:
        records.fail(db, row.id, error)


def _again(db: Connection, row: Row[Any], setback: str, reason: str, wait: float = 0) -> None:
    values = {"attempt": row.attempt + 1, "setbacks": [*row.setbacks, setback], "server": None, "progress": None}
    values |= {"not_before": now() + dt.timedelta(seconds=wait), "publishing": row.publishing and setback != "error"}
    records.change(db, row, [records.line(f"{reason} It is queued again.")], status="queued", **values)
