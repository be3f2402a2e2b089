"""Environments, and the spaces in them. A space is written `SPACE` or `ENVIRONMENT/SPACE`."""

from __future__ import annotations

import os
from dataclasses import dataclass

from sqlalchemy import Connection, MetaData, delete, insert, select, update

from siftwell.catalog import events, names
from siftwell.catalog.tables import environments, spaces
from siftwell.errors import WorkflowError, quoted

DEFAULT = "default"


@dataclass(frozen=True)
class SpaceInfo:
    id: int
    environment_id: int
    environment: str
    name: str
    description: str

    @property
    def path(self) -> str:
        return f"{self.environment}/{self.name}"


def split(path: str | None) -> tuple[str, str]:
    """The environment and the space. What is left out is that of SIFTWELL_SPACE, or else `default`."""
    usual_environment, _, usual_space = os.environ.get("SIFTWELL_SPACE", "").rpartition("/")
    environment, _, space = (path or usual_space).rpartition("/")
    return environment or usual_environment or DEFAULT, space or DEFAULT


def environment_id(db: Connection, name: str) -> int:
    return int(names.get(db, environments, "environment", name).id)


def get(db: Connection, path: str | None) -> SpaceInfo:
    environment_name, name = split(path)
    environment = names.get(db, environments, "environment", environment_name)
    space = names.get(db, spaces, "space", name, spaces.c.environment_id == environment.id)
    return SpaceInfo(space.id, environment.id, environment.name, space.name, space.description)


def every(db: Connection) -> list[SpaceInfo]:
    columns = spaces.c.id, environments.c.id, environments.c.name, spaces.c.name, spaces.c.description
    found = [SpaceInfo(*row) for row in db.execute(select(*columns).join_from(spaces, environments))]
    return sorted(found, key=lambda space: (space.environment != DEFAULT, space.environment, space.name))


def every_environment(db: Connection) -> dict[str, str]:
    """The description of each."""
    rows = sorted(db.execute(select(environments)), key=lambda row: (row.name != DEFAULT, row.name))
    return {row.name: row.description for row in rows}


def create_environment(db: Connection, name: str, description: str) -> None:
    """It starts with a space named `default`."""
    name = names.unused(db, environments, "environment", name)
    db.execute(insert(environments), {"name": name, "description": names.storable(description)})
    events.record(db, None, "environment.created", name)
    create(db, f"{name}/{DEFAULT}", "")


def delete_environment(db: Connection, name: str) -> None:
    environment = names.get(db, environments, "environment", name)
    if environment.name == DEFAULT:
        raise WorkflowError("The default environment cannot be deleted.")
    for space in every(db):
        if space.environment_id == environment.id:
            _require_empty(db, space)
    db.execute(delete(environments).where(environments.c.id == environment.id))
    events.record(db, None, "environment.deleted", environment.name)


def create(db: Connection, path: str, description: str) -> None:
    environment, name = split(path)
    within = environment_id(db, environment)
    name = names.unused(db, spaces, "space", name, spaces.c.environment_id == within)
    db.execute(insert(spaces), {"environment_id": within, "name": name, "description": names.storable(description)})
    events.record(db, get(db, path).id, "space.created", name)


def describe(db: Connection, space: SpaceInfo, description: str) -> None:
    db.execute(update(spaces).where(spaces.c.id == space.id), {"description": names.storable(description)})
    events.record(db, space.id, "space.changed", space.name)


def publishing_odata(db: Connection) -> set[int]:
    return set(db.scalars(select(spaces.c.id).where(spaces.c.odata)))


def publish_odata(db: Connection, space: SpaceInfo, published: bool) -> None:
    db.execute(update(spaces).where(spaces.c.id == space.id), {"odata": published})
    events.record(db, space.id, "space.changed", space.name, odata=published)


def remove(db: Connection, space: SpaceInfo) -> None:
    if space.name == DEFAULT:
        raise WorkflowError("An environment's default space cannot be deleted.")
    _require_empty(db, space)
    db.execute(delete(spaces).where(spaces.c.id == space.id))
    events.record(db, None, "space.deleted", space.path)


def _require_empty(db: Connection, space: SpaceInfo) -> None:
    """What a space holds is in the tables that have a `space_id` and a `name`."""
    metadata = MetaData()
    metadata.reflect(db)  # also those of packages that this program has not imported
    for table in metadata.tables.values():
        if {"space_id", "name"} <= set(table.c.keys()) and (
            name := db.scalar(select(table.c.name).where(table.c.space_id == space.id).limit(1))
        ):
            held = f"{table.name.replace('_', ' ')}, such as {quoted(name)}"
            raise WorkflowError(f"The space {quoted(space.path)} still holds {held}.", "Delete them first.")
