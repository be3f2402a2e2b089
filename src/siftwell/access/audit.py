"""The audit log: the catalog's events, with who caused each."""

from __future__ import annotations

import datetime as dt
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from sqlalchemy import Connection, Row, Text, func, or_, select

from siftwell.catalog import names, spaces
from siftwell.catalog.tables import events


@dataclass(frozen=True)
class Entry:
    id: int
    time: dt.datetime
    user: str | None  # None for the command line, and for someone who is not signed in
    space: str | None
    kind: str
    subject: str
    details: dict[str, Any]


def latest(db: Connection, space_id: int | None, limit: int, before: int | None, search: str) -> list[Entry]:
    """Newest first. Without a space, those of the whole server."""
    query = select(events).order_by(events.c.id.desc()).limit(limit)
    if space_id is not None:
        query = query.where(events.c.space_id == space_id)
    if before is not None:
        query = query.where(events.c.id < before)
    if search := names.storable(search.strip()):
        in_words = func.replace(func.replace(events.c.kind, ".", " "), "_", " ", type_=Text)
        texts = events.c.kind, in_words, events.c.subject, events.c.details["by"].as_string()
        query = query.where(or_(*(text.icontains(search, autoescape=True) for text in texts)))
    paths = {space.id: space.path for space in spaces.every(db)}
    return [
        Entry(row.id, row.time, row.details.get("by"), paths.get(row.space_id), row.kind, row.subject, _shown(row))
        for row in db.execute(query)
    ]


def _shown(row: Row[Any]) -> dict[str, Any]:
    """The server's folders are none of a user's business."""
    details = {name: value for name, value in row.details.items() if name != "by"}
    return details | {"file": PurePath(details["file"]).name} if details.get("file") else details
