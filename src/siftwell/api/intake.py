"""What comes into datasets by itself. A scheduler asks `due` several times a second, and has a worker `take` each."""

from __future__ import annotations

import datetime as dt
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeAlias

from sqlalchemy import select

from siftwell.api import dropzones
from siftwell.api.dropzones import Dropzone
from siftwell.catalog import database, spaces
from siftwell.datasets import tables
from siftwell.errors import SiftwellError
from siftwell.runs import run as runs
from siftwell.runs.refresh import is_under_way, refresh

_SECONDS_AFTER_FAILURE = 30  # at least


@dataclass(frozen=True)
class Polled:
    """A source on an external system whose `refresh_seconds` have passed."""

    space_id: int
    space: str
    dataset: str
    source: str


Due: TypeAlias = Dropzone | Polled  # both pickle and hash, and have `space_id`, `space`, `dataset` and `source`


def due() -> list[Due]:
    """It reads no file and asks no other system. Whatever a process is taking right now is left out."""
    return [*dropzones.waiting(), *_polled()]


def take(item: Due) -> bool:
    """Whether a batch was added. Failures become events. Any number of processes may try at once."""
    if isinstance(item, Dropzone):
        return any(dropped.rows is not None for dropped in item.load())
    with suppress(SiftwellError):
        return item in _polled() and bool(refresh(item.dataset, item.source, runs.Options(space=item.space)).outputs)
    return False


def _polled() -> list[Polled]:
    of, source, now = tables.datasets.c, tables.sources.c, database.now()
    query = select(of.space_id, of.name.label("dataset"), tables.sources).join_from(tables.sources, tables.datasets)
    with database.reading() as db:
        rows = db.execute(query.where(source.refresh_seconds.is_not(None))).all()
        paths = {one.id: one.path for one in spaces.every(db)} if rows else {}
    found = []
    for row in rows:
        pause = dt.timedelta(seconds=max(row.refresh_seconds, _SECONDS_AFTER_FAILURE if row.refresh_error else 0))
        if (row.refreshed_at is None or row.refreshed_at + pause <= now) and not is_under_way(row.external_label):
            found.append(Polled(row.space_id, paths[row.space_id], row.dataset, row.name))
    return found
