"""Views: saved steps over the datasets of a space. Another space can be given the rows, and nothing else."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select, update

from siftwell.catalog import events, names, spaces
from siftwell.catalog.spaces import SpaceInfo
from siftwell.datasets.tables import shared_views, views
from siftwell.errors import WorkflowError, quoted, unknown
from siftwell.sql.relation import loosely


@dataclass(frozen=True)
class ViewInfo:
    name: str  # in the space that asks
    summary: str
    space: str  # that owns it
    shared_with: tuple[str, ...] = ()
    document: str | None = None  # None for a view of another space
    output: str | None = None  # likewise


@dataclass(frozen=True)
class Definition:
    name: str
    document: str
    output: str
    space: str
    shared: bool


def title(name: str) -> str:
    """As messages name it."""
    return f"view {quoted(name.strip(), names.LONGEST_NAME)}"


def _rows(db: Connection, space: SpaceInfo) -> dict[str, Row[Any]]:
    """The views that a space can read, by their names there."""
    own = db.execute(select(views.c.name.label("alias"), views).where(views.c.space_id == space.id))
    given = select(shared_views.c.name.label("alias"), views).join_from(shared_views, views)
    return {row.alias: row for row in [*own, *db.execute(given.where(shared_views.c.space_id == space.id))]}


def _find(db: Connection, space: SpaceInfo, name: str) -> Row[Any] | None:
    return next((row for alias, row in _rows(db, space).items() if loosely(alias) == loosely(name)), None)


def _get(db: Connection, space: SpaceInfo, name: str) -> Row[Any]:
    if (row := _find(db, space, name)) is None:
        raise unknown("view", name, _rows(db, space))
    return row


def _owned(row: Row[Any], space: SpaceInfo) -> Row[Any]:
    if row.space_id != space.id:
        raise WorkflowError(f"The view {quoted(row.alias)} belongs to another space.")
    return row


def _paths(db: Connection) -> dict[int, str]:
    return {space.id: space.path for space in spaces.every(db)}


def definition(db: Connection, space: SpaceInfo, name: str) -> Definition:
    row = _get(db, space, name)
    return Definition(row.name, row.document, row.output, _paths(db)[row.space_id], row.space_id != space.id)


def _info(db: Connection, space: SpaceInfo, row: Row[Any]) -> ViewInfo:
    paths = _paths(db)
    if row.space_id != space.id:
        return ViewInfo(row.alias, row.summary, paths[row.space_id])
    others = db.scalars(select(shared_views.c.space_id).where(shared_views.c.view_id == row.id))
    shared_with = tuple(sorted(paths[id] for id in others))
    return ViewInfo(row.name, row.summary, space.path, shared_with, row.document, row.output)


def get(db: Connection, space: SpaceInfo, name: str) -> ViewInfo:
    return _info(db, space, _get(db, space, name))


def every(db: Connection, space: SpaceInfo) -> list[ViewInfo]:
    return [_info(db, space, row) for _, row in sorted(_rows(db, space).items())]


def save(
    db: Connection, space: SpaceInfo, name: str, document: str, output: str, summary: str, *, replace: bool
) -> None:
    values = {"document": document, "output": output, "summary": names.storable(summary)}
    if (row := _find(db, space, name)) is None:
        db.execute(insert(views), {"space_id": space.id, "name": names.valid("view", name), **values})
    elif not replace:
        raise WorkflowError(f"The view {quoted(row.alias)} exists already.", "Set `replace`, or --replace.")
    else:
        db.execute(update(views).where(views.c.id == _owned(row, space).id), values)
    events.record(db, space.id, "view.saved", row.name if row else name.strip())


def share(db: Connection, space: SpaceInfo, name: str, other: SpaceInfo, alias: str | None) -> None:
    """Only the owner can share, so it always knows who reads the view."""
    row = _owned(_get(db, space, name), space)
    if other.environment_id != space.environment_id or other.id == space.id:
        raise WorkflowError("A view can be shared only into another space of its environment.")
    alias = names.valid("view", alias or row.name)
    if _find(db, other, alias):
        raise WorkflowError(f"The space {quoted(other.path)} has a view {quoted(alias)} already.")
    db.execute(insert(shared_views), {"view_id": row.id, "space_id": other.id, "name": alias})
    events.record(db, space.id, "view.shared", row.name, space=other.path)


def unshare(db: Connection, space: SpaceInfo, name: str, other: SpaceInfo) -> None:
    row = _owned(_get(db, space, name), space)
    shares = delete(shared_views).where(shared_views.c.view_id == row.id, shared_views.c.space_id == other.id)
    if not db.execute(shares).rowcount:
        raise WorkflowError(f"The view {quoted(row.name)} is not shared into {quoted(other.path)}.")
    events.record(db, space.id, "view.unshared", row.name, space=other.path)


def remove(db: Connection, space: SpaceInfo, name: str) -> None:
    """A view of another space is only taken out of this one."""
    row = _get(db, space, name)
    if row.space_id == space.id:
        db.execute(delete(views).where(views.c.id == row.id))
    else:
        db.execute(delete(shared_views).where(shared_views.c.space_id == space.id, shared_views.c.name == row.alias))
    events.record(db, space.id, "view.deleted", row.alias)
