"""Datasets in the catalog: their details and their schemas."""

from __future__ import annotations

import datetime as dt
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field, ValidationError
from sqlalchemy import Connection, Row, insert, select, update

from siftwell.access import settings
from siftwell.catalog import database, events, names
from siftwell.catalog.database import now
from siftwell.catalog.spaces import SpaceInfo
from siftwell.datasets.changes import Change, Incoming, SchemaChanged, compare, outcome
from siftwell.datasets.schema import Record, Schema
from siftwell.datasets.tables import datasets
from siftwell.errors import DataError, SiftwellError, WorkflowError, unknown

_Text = Annotated[str, AfterValidator(names.storable)]


def _usual_compression() -> int:
    with database.reading() as db:
        return settings.read(db).compression


class Details(Record):
    """What the owner of a dataset can set."""

    model_config = ConfigDict(extra="forbid")

    summary: _Text = ""
    description: _Text = ""
    external_label: _Text = ""
    compression: Annotated[int, Field(ge=0, le=19)] = Field(default_factory=_usual_compression)
    single_batch: bool = False
    max_batches: Annotated[int, Field(ge=1, le=10**9)] | None = None
    max_age_days: Annotated[int, Field(ge=1, le=10**5)] | None = None
    allow_batch_deletion: bool = False
    auto_tag: bool = True
    odata: bool = False
    auto_refresh: bool = False

    def changed(self, given: Mapping[str, Any]) -> Details:
        try:
            return Details.model_validate(self.plain() | dict(given))
        except ValidationError as error:
            first = error.errors()[0]
        if first["type"] == "extra_forbidden":
            raise unknown("setting", str(first["loc"][0]), Details.model_fields)
        raise WorkflowError(f"`{first['loc'][0]}` is not valid: {first['msg']}.")


@dataclass(frozen=True)
class DatasetInfo:
    id: int
    space_id: int
    name: str
    folder: str  # also tells it from a later dataset of the same name
    created_at: dt.datetime
    details: Details
    schema: Schema
    waiting: tuple[Incoming, ...] | None = None  # the columns of the last batch that was turned away

    @property
    def change(self) -> Change | None:
        """What waits for a decision."""
        return (compare(self.schema, self.waiting) or None) if self.waiting else None

    def log(self, db: Connection, kind: str, /, **details: Any) -> None:
        events.record(db, self.space_id, f"dataset.{kind}", self.name, **details)

    def log_failed_load(self, db: Connection, file: str | None, error: SiftwellError, **details: Any) -> None:
        """Without the message, which may quote a cell."""
        causes = {"columns": isinstance(error, SchemaChanged), "content": isinstance(error, DataError), "other": True}
        line, cause = error.data.line if error.data else None, next(filter(causes.get, causes))
        self.log(db, "load_failed", file=file, line=line, cause=cause, **details)


def _info(row: Row[Any]) -> DatasetInfo:
    details = Details(**{name: getattr(row, name) for name in Details.model_fields})
    waiting = tuple(map(Incoming.model_validate, row.waiting)) if row.waiting else None
    schema = Schema.model_validate(row.schema)
    return DatasetInfo(row.id, row.space_id, row.name, row.folder, row.created_at, details, schema, waiting)


def find(db: Connection, space: SpaceInfo, name: str) -> DatasetInfo | None:
    row = names.find(db, datasets, name, datasets.c.space_id == space.id)
    return _info(row) if row else None


def get(db: Connection, space: SpaceInfo, name: str) -> DatasetInfo:
    return _info(names.get(db, datasets, "dataset", name, datasets.c.space_id == space.id))


def in_folder(db: Connection, folder: str) -> DatasetInfo | None:
    row = db.execute(select(datasets).where(datasets.c.folder == folder)).first()
    return _info(row) if row else None


def every(db: Connection, space_ids: Sequence[int]) -> list[DatasetInfo]:
    rows = db.execute(select(datasets).where(datasets.c.space_id.in_(space_ids)))
    return sorted(map(_info, rows), key=lambda dataset: dataset.name)


def create(db: Connection, space: SpaceInfo, name: str, details: Details, schema: Schema) -> DatasetInfo:
    name = names.unused(db, datasets, "dataset", name, datasets.c.space_id == space.id)
    row = {"space_id": space.id, "name": name, "folder": os.urandom(8).hex(), "created_at": now(), "last_batch": 0}
    db.execute(insert(datasets), row | details.plain() | {"schema": schema.plain()})
    dataset = get(db, space, name)
    dataset.log(db, "created")
    return dataset


def edit(db: Connection, dataset: DatasetInfo, details: Details, name: str | None) -> None:
    changed = {key: value for key, value in details.plain().items() if value != getattr(dataset.details, key)}
    if name is not None and name != dataset.name:
        others = datasets.c.space_id == dataset.space_id, datasets.c.id != dataset.id
        changed["name"] = names.unused(db, datasets, "dataset", name, *others)
    if changed:
        _update(db, dataset, **changed)
        replace(dataset, name=changed.get("name", dataset.name)).log(
            db, "edited", settings=sorted(changed), was=dataset.name
        )


def set_schema(db: Connection, dataset: DatasetInfo, schema: Schema) -> DatasetInfo:
    if schema != dataset.schema:
        _update(db, dataset, schema=schema.plain())
        if dataset.schema.columns and (changed := outcome(dataset.schema, schema)):
            dataset.log(db, "schema_changed", **changed)
    return replace(dataset, schema=schema)


def set_waiting(db: Connection, dataset: DatasetInfo, incoming: Sequence[Incoming] | None) -> None:
    if incoming or dataset.waiting:
        _update(db, dataset, waiting=[one.plain() for one in incoming] if incoming else None)


def _update(db: Connection, dataset: DatasetInfo, **values: Any) -> None:
    db.execute(update(datasets).where(datasets.c.id == dataset.id), values)
