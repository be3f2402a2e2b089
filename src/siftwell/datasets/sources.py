"""Where a dataset's batches come from. Each source has its own settings for reading."""

from __future__ import annotations

import datetime as dt
import os
import re
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field
from sqlalchemy import Connection, delete, insert, select, update

from siftwell.catalog import names
from siftwell.datasets.schema import Record
from siftwell.datasets.store import DatasetInfo
from siftwell.datasets.tables import sources
from siftwell.errors import SiftwellError, WorkflowError, quoted

FIRST = "default"
_LONGEST_PAUSE = 31 * 24 * 3600


class SourceInfo(Record):
    name: str
    external_label: str = ""
    is_default: bool = False
    settings: dict[str, Any]
    # By column id: how its numbers or dates were spelled, or None if that has varied.
    spellings: dict[str, dict[Literal["decimal_comma", "date_order"], bool | str] | None]
    # How far it has been read: a watermark, a topic's offsets, or the files last taken. It moves with each batch.
    position: dict[str, Any] = Field(default_factory=dict)
    refresh_seconds: int | None = None  # the pause after which a server refreshes it again by itself
    refreshed_at: dt.datetime | None = None  # when that was last tried
    refresh_error: str | None = None


class Move(Record):
    """The position that a load started from, and the one that it reached."""

    start: dict[str, Any]
    end: dict[str, Any]


def is_external(settings: Mapping[str, Any]) -> bool:
    """Whether a source fetches its rows itself, and so can be refreshed. Any other has a dropzone."""
    return bool(settings.get("system") or settings.get("database"))


def every(db: Connection, dataset: DatasetInfo) -> list[SourceInfo]:
    rows = db.execute(select(sources).where(sources.c.dataset_id == dataset.id).order_by(sources.c.id))
    return [SourceInfo.model_validate(row._asdict()) for row in rows]


def find(db: Connection, dataset: DatasetInfo, name: str | None) -> SourceInfo | None:
    """The one of this name or, without a name, the default."""
    if name is None:
        return next((source for source in every(db, dataset) if source.is_default), None)
    row = names.find(db, sources, name, sources.c.dataset_id == dataset.id)
    return SourceInfo.model_validate(row._asdict()) if row else None


def add(db: Connection, dataset: DatasetInfo, name: str, settings: Mapping[str, Any]) -> SourceInfo:
    """A dataset's first source is its default."""
    name = names.unused(db, sources, "source", name, sources.c.dataset_id == dataset.id)
    words = re.findall("[a-z0-9]+", f"{dataset.name} {name}".lower())
    label = "-".join([*words, os.urandom(4).hex()])[-100:].lstrip("-")
    first = not every(db, dataset)
    source = SourceInfo(name=name, external_label=label, is_default=first, settings=dict(settings), spellings={})
    db.execute(insert(sources), {"dataset_id": dataset.id, **source.plain()})
    dataset.log(db, "source_added", source=name)
    return source


def save(db: Connection, dataset: DatasetInfo, source: SourceInfo) -> None:
    here, label = sources.c.dataset_id == dataset.id, source.external_label
    this = here & (sources.c.name == source.name)
    if not re.fullmatch("[a-z0-9][a-z0-9_-]{0,99}", label):  # it has to serve as the name of a folder
        raise WorkflowError(f"{quoted(label)} cannot be a source's label.", "Use up to 100 of a-z, 0-9, - and _.")
    if db.scalar(select(sources.c.id).where(sources.c.external_label == label, ~this)):
        raise WorkflowError(f"Another source has the label {quoted(label)}.")
    if source.is_default:
        db.execute(update(sources).where(here), {"is_default": False})
    db.execute(update(sources).where(this), dict(source))


def timed(source: SourceInfo, seconds: int | None) -> SourceInfo:
    """With this pause between refreshes: 0 for none, and None for the one that it has."""
    if seconds and not (is_external(source.settings) and 1 <= seconds <= _LONGEST_PAUSE):
        raise WorkflowError(f"`refresh_seconds` needs a source with a `system`, and is at most {_LONGEST_PAUSE:,}.")
    chosen = source.refresh_seconds if seconds is None else seconds
    return source.but(refresh_seconds=chosen if chosen and is_external(source.settings) else None)


def learn(db: Connection, dataset: DatasetInfo, source: SourceInfo, spellings: Mapping[str, Any]) -> None:
    known = source.spellings
    learned = {id: spelling if known.get(id, spelling) == spelling else None for id, spelling in spellings.items()}
    if known | learned != known:
        save(db, dataset, source.but(spellings=known | learned))


class Overtaken(SiftwellError):
    """Two loads began at the same position, and the other one was first."""


def move(db: Connection, dataset: DatasetInfo, source: SourceInfo, moved: Move) -> None:
    if source.position != moved.start:
        raise Overtaken(f"Another load has meanwhile read the source {quoted(source.name)}.", "This one added nothing.")
    save(db, dataset, source.but(position=moved.end))


def forget_files(db: Connection, dataset: DatasetInfo, *, but: str | None) -> None:
    """The batch that had a source's files has been replaced, so they are news again."""
    for source in every(db, dataset):
        if source.name != but and "files" in source.position:
            save(db, dataset, source.but(position=source.position | {"files": {}}))


def remove(db: Connection, dataset: DatasetInfo, name: str) -> None:
    """Its batches stay."""
    row = names.get(db, sources, "source", name, sources.c.dataset_id == dataset.id)
    if row.is_default and len(every(db, dataset)) > 1:
        raise WorkflowError(f"The source {quoted(row.name)} is the default.", "Make another one the default first.")
    db.execute(delete(sources).where(sources.c.id == row.id))
    dataset.log(db, "source_deleted", source=row.name)
