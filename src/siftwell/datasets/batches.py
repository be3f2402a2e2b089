"""A dataset's batches in the catalog, and how long they are kept."""

from __future__ import annotations

import datetime as dt
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Literal, TypeAlias

from pydantic import NonNegativeInt
from sqlalchemy import Connection, delete, insert, select, update

from siftwell.catalog.database import now
from siftwell.datasets import storage
from siftwell.datasets.schema import Record, StoredType
from siftwell.datasets.store import DatasetInfo
from siftwell.datasets.tables import batches, datasets, processed
from siftwell.errors import DataError, quoted
from siftwell.sql.types import INTEGER, TEXT, Type

Content: TypeAlias = tuple[str, str | None]  # the hash of a file, and the sheet of it


class Part(Record):
    """A column of a batch's file."""

    column: str | None  # the id of the dataset's column; None if it holds no value
    type: StoredType
    as_written: bool = False


class Layout(Record):
    """The columns of a batch's file, in order: its parts, then its lineage."""

    parts: tuple[Part, ...]
    lineage: tuple[Literal["file", "sheet", "line"], ...] = ()  # what differs from row to row
    first_line: int | None = None  # if each row was on the line after the one before
    contents: tuple[Content, ...] = ()  # what it was loaded from, unless that was one unpacked file

    @property
    def types(self) -> list[Type]:
        lineage = [INTEGER if kind == "line" else TEXT for kind in self.lineage]
        return [*(TEXT if part.as_written else part.type for part in self.parts), *lineage]


class Batch(Record):
    number: int = 0  # its id in the dataset, never used twice
    loaded_at: dt.datetime
    rows: NonNegativeInt
    bytes: int = 0
    content_hash: str
    layout: Layout
    stored_as: str = ""
    source: str | None = None
    file: str | None = None
    sheet: str | None = None
    run: str | None = None
    step: str | None = None  # the workflow and step that took the snapshot
    awaits_retry: bool = False  # its run was cut short, so the next attempt may bring the same rows

    @property
    def contents(self) -> set[Content]:
        return set(self.layout.contents or [(self.content_hash, self.sheet)])

    @property
    def path(self) -> Path:
        return storage.path_of(self.stored_as)


def require_whole(file: Path, size: int, number: int, dataset: str) -> None:
    if file.is_file() and file.stat().st_size != size:
        problem = f"The file of batch {number} of the dataset {quoted(dataset)} is damaged: it had {size:,} bytes."
        raise DataError(problem, "Restore it, or delete the batch.")


def every(db: Connection, dataset: DatasetInfo) -> list[Batch]:
    """Oldest first."""
    rows = db.execute(select(batches).where(batches.c.dataset_id == dataset.id).order_by(batches.c.number))
    return [Batch.model_validate(row._asdict()) for row in rows]


def current(db: Connection, dataset: DatasetInfo, time: dt.datetime) -> list[Batch]:
    """Without those past the dataset's age limit, which nobody reads even before they are deleted."""
    return [batch for batch in every(db, dataset) if not _expired(dataset, batch, time)]


def add(db: Connection, dataset: DatasetInfo, batch: Batch, file: Path) -> Batch:
    """The batch keeps its number, if it has one."""
    this = datasets.c.id == dataset.id
    number = batch.number or db.execute(select(datasets.c.last_batch).where(this)).scalar_one() + 1
    db.execute(update(datasets).where(this), {"last_batch": number})
    batch = batch.but(number=number, bytes=storage.size_of(file), stored_as=storage.put(file, dataset.folder))
    db.execute(insert(batches), {**dict(batch), "dataset_id": dataset.id, "layout": batch.layout.plain()})
    return batch


def remove(db: Connection, dataset: DatasetInfo, doomed: Sequence[Batch], reason: str) -> None:
    for batch in doomed:
        storage.doubt(batch.stored_as)
        db.execute(delete(batches).where(batches.c.stored_as == batch.stored_as))
    if doomed:
        dataset.log(db, "batches_deleted", batches=[batch.number for batch in doomed], reason=reason)


def enforce_limits(db: Connection, dataset: DatasetInfo, time: dt.datetime) -> list[Batch]:
    """Delete the batches that are too many or too old."""
    details = dataset.details
    most = 1 if details.single_batch else details.max_batches
    if most is None and details.max_age_days is None:
        return []
    held = every(db, dataset)
    surplus = held[:-most] if most else []
    old = [batch for batch in held[len(surplus) :] if _expired(dataset, batch, time)]
    remove(db, dataset, surplus, "replaced" if details.single_batch else "max_batches")
    remove(db, dataset, old, "max_age_days")
    return surplus + old


def _expired(dataset: DatasetInfo, batch: Batch, time: dt.datetime) -> bool:
    days = dataset.details.max_age_days
    return days is not None and batch.loaded_at < min(time, now()) - dt.timedelta(days=days)


def processed_by(db: Connection, dataset: DatasetInfo, workflow: str) -> dict[int, str]:
    """The run that processed each batch."""
    mine = processed.c.dataset_id == dataset.id, processed.c.workflow == workflow
    return {row.batch: row.run for row in db.execute(select(processed).where(*mine))}


def processors(db: Connection, dataset: DatasetInfo) -> list[str]:
    """The workflows that have processed any batch."""
    return sorted(db.scalars(select(processed.c.workflow).where(processed.c.dataset_id == dataset.id).distinct()))


def mark_processed(db: Connection, dataset: DatasetInfo, workflow: str, numbers: Collection[int], run: str) -> None:
    rows = [{"dataset_id": dataset.id, "workflow": workflow, "batch": number, "run": run} for number in numbers]
    if rows:
        db.execute(insert(processed), rows)


def delete_dataset(db: Connection, dataset: DatasetInfo) -> None:
    for batch in every(db, dataset):
        storage.doubt(batch.stored_as)
    db.execute(delete(datasets).where(datasets.c.id == dataset.id))
    dataset.log(db, "deleted")
