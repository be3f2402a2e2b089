"""The log of what has happened. An event is written in the transaction of its change, and holds no cell's value."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, insert, select

from siftwell.catalog.database import now
from siftwell.catalog.tables import events

_actor: ContextVar[str | None] = ContextVar("actor", default=None)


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


def record(db: Connection, space_id: int | None, kind: str, subject: str, /, **details: Any) -> None:
    if actor := _actor.get():
        details["by"] = actor
    db.execute(
        insert(events), {"space_id": space_id, "time": now(), "kind": kind, "subject": subject, "details": details}
    )


def latest(db: Connection, space_id: int, limit: int, *, dataset: str | None = None) -> list[Event]:
    """Oldest first."""
    query = select(events).where(events.c.space_id == space_id).order_by(events.c.id.desc()).limit(max(limit, 0))
    if dataset is not None:
        query = query.where(events.c.subject == dataset, events.c.kind.startswith("dataset."))
    return [Event(row.id, row.time, row.kind, row.subject, row.details) for row in reversed(db.execute(query).all())]
