"""How far a workflow has read a table. It moves on in the transaction that publishes the run."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, delete, insert, select

from siftwell.catalog import database, names, spaces
from siftwell.connections.tables import watermarks
from siftwell.errors import SiftwellError

PUBLISHER = f"{__name__}:publish"


def place(space: str | None, reader: str, origin: str) -> dict[str, Any]:
    with database.reading() as db:
        return {"space_id": spaces.get(db, space).id, "reader": names.storable(reader), "origin": origin}


def _value(db: Connection, where: Mapping[str, Any]) -> dict[str, Any]:
    return db.scalar(select(watermarks.c.value).filter_by(**where)) or {}


def position(where: Mapping[str, Any]) -> dict[str, Any]:
    with database.reading() as db:
        return _value(db, where)


def readers(where: Mapping[str, Any]) -> Sequence[str]:
    """All that have a watermark for the same table or query."""
    with database.reading() as db:
        same = select(watermarks.c.reader).filter_by(space_id=where["space_id"], origin=where["origin"])
        return db.scalars(same.order_by(watermarks.c.changed_at.desc())).all()


def entry(where: Mapping[str, Any], start: Mapping[str, Any], end: Mapping[str, Any]) -> dict[str, Any]:
    return {"catalog": database.address(), "where": where, "start": start, "end": end, "uses_up": True}


@contextmanager
def publish(key: str, entries: Sequence[dict[str, Any]], resumed: bool) -> Iterator[list[None]]:
    database.require_address(entries[0]["catalog"])
    with database.writing() as db:
        moving = [one for one in entries if _value(db, one["where"]) == one["start"]]
        if len(moving) < len(entries) and not resumed:
            raise SiftwellError("Another run has meanwhile read the same new rows.", "This one published nothing.")
        for one in moving:
            db.execute(delete(watermarks).filter_by(**one["where"]))
            db.execute(insert(watermarks), {**one["where"], "value": one["end"], "changed_at": database.now()})
        yield []
