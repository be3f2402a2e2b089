"""The external systems of an environment, and who may use them. Their credentials are stored encrypted."""

from __future__ import annotations

import datetime as dt
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from sqlalchemy import Connection, Row, delete, insert, select, update

from siftwell.access import keys, roles, sealing
from siftwell.access.refusals import NotFound
from siftwell.access.roles import Holder
from siftwell.access.tables import system_grants, systems
from siftwell.access.users import User
from siftwell.catalog import database, events, names
from siftwell.catalog.spaces import SpaceInfo
from siftwell.errors import WorkflowError, quoted


class Definition(Protocol):
    def settings(self) -> Mapping[str, Any]: ...

    def credentials(self) -> Mapping[str, str]: ...


@dataclass(frozen=True)
class SystemInfo:
    id: int
    name: str
    description: str
    kind: str
    settings: dict[str, Any]
    credentials: list[str]  # only their names
    changed_at: dt.datetime


def _info(row: Row[Any]) -> SystemInfo:
    return SystemInfo(row.id, row.name, row.description, row.kind, row.settings, row.credentials, row.changed_at)


def find(db: Connection, space: SpaceInfo, name: str) -> SystemInfo | None:
    row = names.find(db, systems, name, systems.c.environment_id == space.environment_id)
    return _info(row) if row else None


def named(db: Connection, space: SpaceInfo, name: str) -> SystemInfo:
    if (system := find(db, space, name)) is None:
        raise WorkflowError(f"There is no external system {quoted(name)} in the environment {space.environment}.")
    return system


def usable(db: Connection, space: SpaceInfo, user: User | None) -> list[SystemInfo]:
    """Those that are granted to the user. An administrator of the server, or the command line, can use all."""
    query = select(systems).where(systems.c.environment_id == space.environment_id)
    if user and not user.administrator:
        granted = select(system_grants.c.system_id).where(roles.granted_to(system_grants, user))
        query = query.where(systems.c.id.in_(granted))
    return sorted(map(_info, db.execute(query)), key=lambda system: system.name.casefold())


def granted(db: Connection, space: SpaceInfo, user: User, system_id: int) -> SystemInfo:
    if (system := next((one for one in usable(db, space, user) if one.id == system_id), None)) is None:
        raise NotFound("There is no such external system, or it is not granted to you.")
    return system


def credentials(db: Connection, system: SystemInfo) -> dict[str, str]:
    sealed = db.execute(select(systems.c.sealed).where(systems.c.id == system.id)).scalar_one()
    return dict(json.loads(sealing.unseal(sealed))) if sealed else {}


def _stored(db: Connection, given: Definition) -> dict[str, Any]:
    secrets = given.credentials()
    sealed = keys.sealed(db, json.dumps(secrets).encode()) if secrets else None
    return {"settings": given.settings(), "credentials": list(secrets), "sealed": sealed, "changed_at": database.now()}


def create(db: Connection, space: SpaceInfo, name: str, description: str, kind: str, given: Definition) -> SystemInfo:
    name = names.unused(db, systems, "external system", name, systems.c.environment_id == space.environment_id)
    about = {"environment_id": space.environment_id, "name": name, "description": names.storable(description)}
    db.execute(insert(systems), about | {"kind": kind} | _stored(db, given))
    events.record(db, space.id, "system.created", name)
    return named(db, space, name)


def change(
    db: Connection, space: SpaceInfo, system: SystemInfo, description: str | None, given: Definition | None
) -> None:
    values = {"description": names.storable(system.description if description is None else description)}
    db.execute(update(systems).where(systems.c.id == system.id), values | (_stored(db, given) if given else {}))
    events.record(db, space.id, "system.changed", system.name)


def remove(db: Connection, space: SpaceInfo, system: SystemInfo) -> None:
    db.execute(delete(systems).where(systems.c.id == system.id))
    events.record(db, space.id, "system.deleted", system.name)


def holders(db: Connection, system: SystemInfo) -> list[Holder]:
    return list(roles.by_holder(db, system_grants, system_grants.c.system_id == system.id))


def grant(db: Connection, space: SpaceInfo, system: SystemInfo, to: Iterable[Holder]) -> None:
    """To just these."""
    chosen = roles.grant_only(db, system_grants, to, system_id=system.id)
    events.record(db, space.id, "system.granted", system.name, to=chosen)
