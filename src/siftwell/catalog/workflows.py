"""The workflows that a space holds. Each save is a new version."""

from __future__ import annotations

import datetime as dt
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select

from siftwell.catalog import events, names
from siftwell.catalog.database import now
from siftwell.catalog.spaces import SpaceInfo
from siftwell.catalog.tables import workflows
from siftwell.errors import WorkflowError, quoted


@dataclass(frozen=True)
class SavedWorkflow:
    name: str
    version: int
    saved_at: dt.datetime
    document: str


def _saved(row: Row[Any]) -> SavedWorkflow:
    return SavedWorkflow(row.name, row.version, row.saved_at, row.document)


def every(db: Connection, space: SpaceInfo) -> list[SavedWorkflow]:
    """The latest version of each."""
    rows = db.execute(select(workflows).where(workflows.c.space_id == space.id).order_by(workflows.c.version))
    return sorted({row.name: _saved(row) for row in rows}.values(), key=lambda workflow: workflow.name)


def get(db: Connection, space: SpaceInfo, name: str, version: int | None = None) -> SavedWorkflow:
    here = workflows.c.space_id == space.id
    latest = names.get(db, workflows, "workflow", name, here)
    if version is None:
        return _saved(latest)
    if not 1 <= version <= latest.version:
        raise WorkflowError(f"The workflow {quoted(latest.name)} has the versions 1 to {latest.version}.")
    return _saved(names.get(db, workflows, "workflow", name, here, workflows.c.version == version))


def save(db: Connection, space: SpaceInfo, name: str, document: str) -> SavedWorkflow:
    last = names.find(db, workflows, name, workflows.c.space_id == space.id)
    if last and last.document == document:
        return _saved(last)
    name, version = (last.name, last.version + 1) if last else (names.valid("workflow", name), 1)
    saved = SavedWorkflow(name, version, now(), document)
    db.execute(insert(workflows), {"space_id": space.id, **vars(saved)})
    events.record(db, space.id, "workflow.saved", name, version=version)
    return saved


def remove(db: Connection, space: SpaceInfo, name: str) -> None:
    name = get(db, space, name).name
    db.execute(delete(workflows).where(workflows.c.space_id == space.id, workflows.c.name == name))
    events.record(db, space.id, "workflow.deleted", name)
