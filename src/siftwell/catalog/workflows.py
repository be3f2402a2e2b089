"""The workflows that a space holds. Each save is a new version."""

from __future__ import annotations

import datetime as dt
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, func, insert, select, update

from siftwell.catalog import events, names
from siftwell.catalog.database import now
from siftwell.catalog.spaces import SpaceInfo
from siftwell.catalog.tables import workflows
from siftwell.errors import WorkflowError, quoted

MAX_FOLDER_DEPTH = 10


@dataclass(frozen=True)
class SavedWorkflow:
    name: str
    folder: str  # like `Finance/Monthly`, or empty
    version: int
    saved_at: dt.datetime
    saved_by: str  # empty if it was not saved in the studio
    document: str


def _saved(row: Row[Any]) -> SavedWorkflow:
    return SavedWorkflow(row.name, row.folder, row.version, row.saved_at, row.saved_by, row.document)


def _named(space: SpaceInfo, name: str) -> ColumnElement[bool]:
    return (workflows.c.space_id == space.id) & (workflows.c.name == name)


def every(db: Connection, space: SpaceInfo) -> list[SavedWorkflow]:
    """The latest version of each."""
    latest = select(func.max(workflows.c.id)).where(workflows.c.space_id == space.id).group_by(workflows.c.name)
    rows = db.execute(select(workflows).where(workflows.c.id.in_(latest)))
    return sorted(map(_saved, rows), key=lambda workflow: workflow.name)


def find(db: Connection, space: SpaceInfo, name: str) -> SavedWorkflow | None:
    row = names.find(db, workflows, name, workflows.c.space_id == space.id)
    return None if row is None else _saved(row)


def history(db: Connection, space: SpaceInfo, name: str) -> list[tuple[int, dt.datetime, str]]:
    """The number, time and author of each version, the latest first."""
    query = select(workflows.c.version, workflows.c.saved_at, workflows.c.saved_by).order_by(workflows.c.id.desc())
    rows = db.execute(query.where(_named(space, get(db, space, name).name)))
    return [(row.version, row.saved_at, row.saved_by) for row in rows]


def get(db: Connection, space: SpaceInfo, name: str, version: int | None = None) -> SavedWorkflow:
    here = workflows.c.space_id == space.id
    latest = names.get(db, workflows, "workflow", name, here)
    if version is None:
        return _saved(latest)
    if not 1 <= version <= latest.version:
        raise WorkflowError(f"The workflow {quoted(latest.name)} has the versions 1 to {latest.version}.")
    return _saved(names.get(db, workflows, "workflow", name, here, workflows.c.version == version))


def save(db: Connection, space: SpaceInfo, name: str, document: str, by: str = "") -> SavedWorkflow:
    last = find(db, space, name)
    if last and last.document == document:
        return last
    if last:
        saved = SavedWorkflow(last.name, last.folder, last.version + 1, now(), by, document)
    else:
        saved = SavedWorkflow(names.valid("workflow", name), "", 1, now(), by, document)
    tracked = tracked_as(db, space, saved.name)
    db.execute(insert(workflows), {"space_id": space.id, "tracked_as": tracked, **vars(saved)})
    events.record(db, space.id, "workflow.saved", saved.name, version=saved.version)
    return saved


def tracked_as(db: Connection, space: SpaceInfo, name: str) -> str:
    """The name under which runs record what they have read. A new workflow does not get that of a renamed one."""
    known = select(workflows.c.name, func.coalesce(workflows.c.tracked_as, workflows.c.name)).distinct()
    taken: dict[str, str] = dict(db.execute(known.where(workflows.c.space_id == space.id)).all())
    unused = (one for number in count(1) if (one := name + f"/{number}" * (number > 1)) not in taken.values())
    return taken.get(name) or next(unused)


def rename(db: Connection, space: SpaceInfo, old: str, new: str) -> SavedWorkflow:
    saved = get(db, space, old)
    new = names.unused(
        db, workflows, "workflow", new.strip(), workflows.c.space_id == space.id, ~_named(space, saved.name)
    )
    renamed = {"name": new, "tracked_as": tracked_as(db, space, saved.name)}
    db.execute(update(workflows).where(_named(space, saved.name)), renamed)
    events.record(db, space.id, "workflow.renamed", new, was=saved.name)
    return replace(saved, name=new)


def move(db: Connection, space: SpaceInfo, name: str, folder: str) -> SavedWorkflow:
    """A folder exists for as long as it holds a workflow."""
    parts = [names.valid("folder", part) for part in folder.split("/") if part.strip()]
    if len(parts) > MAX_FOLDER_DEPTH:
        raise WorkflowError(f"Folders can be nested {MAX_FOLDER_DEPTH} deep.")
    saved, folder = get(db, space, name), "/".join(parts)
    if folder != saved.folder:
        db.execute(update(workflows).where(_named(space, saved.name)).values(folder=folder))
        events.record(db, space.id, "workflow.moved", saved.name, folder=folder)
    return replace(saved, folder=folder)


def remove(db: Connection, space: SpaceInfo, name: str) -> None:
    name = get(db, space, name).name
    db.execute(delete(workflows).where(_named(space, name)))
    events.record(db, space.id, "workflow.deleted", name)
