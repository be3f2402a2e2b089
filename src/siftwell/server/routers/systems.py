"""External systems. An administrator of the server defines them; using one needs its grant."""

import inspect
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query
from pydantic import Field

from siftwell.access import roles, systems
from siftwell.access.roles import Member
from siftwell.access.systems import SystemInfo
from siftwell.api import systems as api
from siftwell.automation import pool
from siftwell.catalog import database
from siftwell.connections.kinds import KINDS, defined, kind_named
from siftwell.connections.system import EntryKind, Holds
from siftwell.server.dependencies import AsDesigner, Id, ServerAdministrator
from siftwell.server.models import Line, Model, Time
from siftwell.server.routers.keys import Grantee
from siftwell.server.routers.spaces import Holder

router = APIRouter(prefix="/spaces/{space_id}", tags=["systems"])

_MOST_ENTRIES = 5000
_Settings = dict[Line, Annotated[str, Field(max_length=1 << 16)] | bool | int | None]


class SystemKind(Model):
    name: str
    title: str
    description: str
    holds: Holds
    settings: dict[str, Any]
    """Their JSON Schema. A credential has `writeOnly`."""


class ExternalSystem(Model):
    id: int
    name: str
    description: str
    kind: str
    changed_at: Time


class SystemDetails(ExternalSystem):
    settings: dict[str, Any]
    credentials: list[str]
    """The names of those that are set. No call gives their values."""
    granted_to: list[Holder]


class SystemDefinition(Model):
    kind: Line
    settings: _Settings
    """With the credentials."""


class NewSystem(SystemDefinition):
    name: Line
    description: Line = ""


class SystemChange(Model):
    description: Line | None = None
    settings: _Settings = Field(default_factory=dict)
    """Those to change; null takes one away. To change where credentials go, give them again."""


class SystemAnswer(Model):
    message: str


class SystemEntry(Model):
    name: str
    path: str
    kind: EntryKind
    size: int | None
    modified: Time | None


class SystemListing(Model):
    entries: list[SystemEntry]
    """The first 5,000."""
    count: int


def _definer(member: AsDesigner, _: ServerAdministrator) -> Member:
    return member


AsDefiner = Annotated[Member, Depends(_definer)]


def _granted(member: Member, system_id: int) -> SystemInfo:
    with database.reading() as db:
        return systems.granted(db, member.space, member.user, system_id)


def _system(member: Member, system_id: int) -> api.System:
    return api.System(_granted(member, system_id).name, member.space.path)


def _present(settings: _Settings) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}


@router.get("/system-kinds")
def list_system_kinds(member: AsDesigner) -> list[SystemKind]:
    return [
        SystemKind(
            name=name, title=kind.title, description=inspect.getdoc(kind) or "", holds=kind.holds, settings=kind.form()
        )
        for name, kind in zip(KINDS, map(kind_named, KINDS), strict=True)
    ]


@router.get("/systems")
def list_systems(member: AsDesigner) -> list[ExternalSystem]:
    """Those of the space's environment that are granted to the caller."""
    with database.reading() as db:
        return [ExternalSystem.model_validate(one) for one in systems.usable(db, member.space, member.user)]


@router.post("/systems", status_code=201)
def create_system(given: NewSystem, member: AsDefiner) -> ExternalSystem:
    system = defined(given.kind, _present(given.settings))
    with database.writing() as db:
        created = systems.create(db, member.space, given.name, given.description, given.kind, system)
        return ExternalSystem.model_validate(created)


@router.post("/systems/test")
def test_definition(given: SystemDefinition, member: AsDefiner) -> SystemAnswer:
    """Sign in to a system that is not saved."""
    return SystemAnswer(message=pool.call(member.confinement, defined(given.kind, _present(given.settings)).test))


@router.get("/systems/{system_id}")
def read_system(system_id: Id, member: AsDefiner) -> SystemDetails:
    system = _granted(member, system_id)
    with database.reading() as db:
        return SystemDetails(**vars(system), granted_to=list(map(Holder.model_validate, systems.holders(db, system))))


@router.patch("/systems/{system_id}", status_code=204)
def change_system(system_id: Id, given: SystemChange, member: AsDefiner) -> None:
    settings = {name: value for name, value in given.settings.items() if name != "description"}
    _system(member, system_id).edit(description=given.description, **settings)


@router.delete("/systems/{system_id}", status_code=204)
def delete_system(system_id: Id, member: AsDefiner) -> None:
    _system(member, system_id).delete()


@router.put("/systems/{system_id}/grants", status_code=204)
def grant_system(system_id: Id, grantees: list[Grantee], member: AsDefiner) -> None:
    """To just these users and groups."""
    with database.writing() as db:
        holders = [roles.holder(db, one.kind, one.id) for one in grantees]
        systems.grant(db, member.space, _granted(member, system_id), holders)


@router.post("/systems/{system_id}/test")
def test_system(system_id: Id, member: AsDesigner) -> SystemAnswer:
    return SystemAnswer(message=pool.call(member.confinement, _system(member, system_id).test))


@router.get("/systems/{system_id}/entries")
def browse_system(
    system_id: Id, member: AsDesigner, path: Annotated[str, Query(max_length=2000)] = ""
) -> SystemListing:
    """Its tables, folders or topics: at the top, or at the `path` of an earlier entry."""
    entries = pool.call(member.confinement, _system(member, system_id).browse, path)
    return SystemListing(entries=list(map(SystemEntry.model_validate, entries[:_MOST_ENTRIES])), count=len(entries))
