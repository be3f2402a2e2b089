"""Files that are expected: a dataset that has had no new batch by its deadline gives the event `dataset.late`."""

from __future__ import annotations

import datetime as dt
from collections.abc import Sequence
from itertools import takewhile
from typing import Annotated, Any

from pydantic import Field
from sqlalchemy import Connection, Row, delete, insert, select, update

from siftwell.automation.schedules import Reading, When
from siftwell.automation.tables import deadlines
from siftwell.catalog import events, tables
from siftwell.catalog.database import now
from siftwell.datasets.store import DatasetInfo
from siftwell.datasets.tables import datasets
from siftwell.errors import WorkflowError


class DeadlineSettings(When):
    within_hours: Annotated[float, Field(gt=0, le=24 * 366)] = 12
    """How long before the deadline a batch counts. One from before the previous deadline never does."""


class DeadlineInfo(DeadlineSettings, Reading):
    dataset: str


_NAMED = select(deadlines, datasets.c.name, datasets.c.space_id).join_from(deadlines, datasets)


def every(db: Connection, space_id: int) -> list[DeadlineInfo]:
    rows = db.execute(_NAMED.where(datasets.c.space_id == space_id).order_by(datasets.c.name))
    return [
        DeadlineInfo(dataset=row.name, **row.settings, **dict(Reading.of(DeadlineSettings(**row.settings))))
        for row in rows
    ]


def save(db: Connection, dataset: DatasetInfo, settings: DeadlineSettings | None) -> None:
    """None removes it."""
    db.execute(delete(deadlines).filter_by(dataset_id=dataset.id))
    if settings:
        if not (next_at := settings.timing.next(now())):
            raise WorkflowError("A deadline needs a time that is still to come.")
        db.execute(insert(deadlines), {"dataset_id": dataset.id, "settings": settings.model_dump(), "next_at": next_at})
    dataset.log(db, "deadline_changed", when=settings and str(settings.timing))


def due(db: Connection) -> Sequence[Row[Any]]:
    return db.execute(_NAMED.where(deadlines.c.next_at <= now())).all()


def fire(db: Connection, row: Row[Any]) -> None:
    """Of deadlines that passed while no worker was on, only the last is judged."""
    settings = DeadlineSettings(**row.settings)
    previous, deadline = row.last_at, row.next_at
    for time in takewhile(now().__ge__, settings.timing.after(row.next_at)):
        previous, deadline = deadline, time
    since = max(filter(None, [deadline - dt.timedelta(hours=settings.within_hours), previous]))
    log = tables.events.c  # a batch may have been processed and deleted since
    loaded = select(log.id).filter_by(space_id=row.space_id, kind="dataset.loaded", subject=row.name)
    if not db.scalar(loaded.where(log.time > since, log.time <= deadline).limit(1)):
        events.record(db, row.space_id, "dataset.late", row.name, deadline=f"{deadline.isoformat()}Z")
    values = {"last_at": deadline, "next_at": settings.timing.next(deadline)}
    db.execute(update(deadlines).filter_by(id=row.id), values)
