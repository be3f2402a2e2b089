"""The log of what has happened. An event is written in the transaction of its change, and holds no cell's value."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, func, insert, select

from siftwell.catalog import database
from siftwell.catalog.database import now
from siftwell.catalog.tables import events, publications

PUBLISHER = f"{__name__}:fire"

_actor: ContextVar[str | None] = ContextVar("actor", default=None)
during_run: ContextVar[int | None] = ContextVar("during_run", default=None)  # its events name it as `run`


@dataclass(frozen=True)
class Event:
    id: int  # events are committed in the order of their ids, so a reader can go on from the last that it saw
    time: dt.datetime
    kind: str  # such as `dataset.loaded`
    subject: str
    details: dict[str, Any]


@contextmanager
def acting_as(user: str) -> Iterator[None]:
    """The events inside name this user as `by`."""
    token = _actor.set(user)
    try:
        yield
    finally:
        _actor.reset(token)


@contextmanager
def of_others() -> Iterator[None]:
    """For finishing what another process began. The events inside name neither this user nor this run."""
    user, run = _actor.set(None), during_run.set(None)
    try:
        yield
    finally:
        _actor.reset(user)
        during_run.reset(run)


def actor() -> str | None:
    return _actor.get()


def record(db: Connection, space_id: int | None, kind: str, subject: str, /, **details: Any) -> None:
    if by := actor():
        details["by"] = by
    if run := details.pop("run", during_run.get()):
        details["run"] = run
    db.execute(
        insert(events), {"space_id": space_id, "time": now(), "kind": kind, "subject": subject, "details": details}
    )


@contextmanager
def fire(run: str, entries: Sequence[Mapping[str, Any]], resumed: bool) -> Iterator[list[None]]:
    """Publishes the events of a run's `fire_event` steps."""
    from siftwell.catalog import spaces

    database.require_address(entries[0]["catalog"])
    with database.writing() as db:
        if not db.scalar(select(publications.c.id).where(publications.c.run == f"{run} events")):
            db.execute(insert(publications), {"run": f"{run} events", "time": now()})
            for entry in entries:
                space = spaces.get(db, entry["space"])
                record(db, space.id, "custom", entry["name"], rows=entry["rows"], data=entry["data"])
        yield [None] * len(entries)


def last_id(db: Connection) -> int:
    return db.scalar(select(func.max(events.c.id))) or 0


def latest(db: Connection, space_id: int, limit: int, *, dataset: str | None = None) -> list[Event]:
    """Oldest first."""
    query = select(events).where(events.c.space_id == space_id).order_by(events.c.id.desc()).limit(max(limit, 0))
    if dataset is not None:
        query = query.where(events.c.subject == dataset, events.c.kind.startswith("dataset."))
    return [Event(row.id, row.time, row.kind, row.subject, row.details) for row in reversed(db.execute(query).all())]
