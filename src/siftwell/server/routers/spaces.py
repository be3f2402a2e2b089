"""Environments and spaces, the roles in a space, and what its consumers see."""

from fastapi import APIRouter

from siftwell.access import exposure, roles
from siftwell.access.exposure import Kind
from siftwell.access.roles import HolderKind, Role
from siftwell.catalog import database, names, spaces
from siftwell.server.dependencies import AsAdministrator, AsConsumer, AsDesigner, Caller, Id, ServerAdministrator
from siftwell.server.models import Line, Model
from siftwell.server.routers.session import MySpace

router = APIRouter(tags=["spaces"])


class Environment(Model):
    name: Line
    description: Line = ""


class NewSpace(Model):
    environment: Line = spaces.DEFAULT
    name: Line
    description: Line = ""


class SpaceChange(Model):
    description: Line


class Holder(Model):
    """A user or a group."""

    kind: HolderKind
    id: int
    name: str


class Assignment(Holder):
    role: Role


class RoleChoice(Model):
    role: Role


class Exposed(Model):
    views: list[str]
    workflows: list[str]
    """Consumers see their reports."""


class Exposure(Model):
    kind: Kind
    name: Line
    exposed: bool


@router.get("/environments")
def list_environments(_: ServerAdministrator) -> list[Environment]:
    with database.reading() as db:
        return [Environment(name=name, description=text) for name, text in spaces.every_environment(db).items()]


@router.post("/environments", status_code=201)
def create_environment(given: Environment, _: ServerAdministrator) -> Environment:
    """It starts with a space named `default`."""
    with database.writing() as db:
        spaces.create_environment(db, given.name, given.description)
    return Environment(name=given.name.strip(), description=names.storable(given.description))


@router.delete("/environments/{name}", status_code=204)
def delete_environment(name: str, _: ServerAdministrator) -> None:
    """Its spaces must be empty."""
    with database.writing() as db:
        spaces.delete_environment(db, name)


@router.get("/spaces")
def list_my_spaces(user: Caller) -> list[MySpace]:
    with database.reading() as db:
        return [MySpace.of(member) for member in roles.memberships(db, user)]


@router.post("/spaces", status_code=201)
def create_space(given: NewSpace, _: ServerAdministrator) -> MySpace:
    path = f"{names.valid('environment', given.environment)}/{names.valid('space', given.name)}"
    with database.writing() as db:
        spaces.create(db, path, given.description)
        return MySpace(**vars(spaces.get(db, path)), role="administrator")


@router.patch("/spaces/{space_id}", status_code=204)
def change_space(given: SpaceChange, member: AsAdministrator) -> None:
    with database.writing() as db:
        spaces.describe(db, member.space, given.description)


@router.delete("/spaces/{space_id}", status_code=204)
def delete_space(member: AsAdministrator) -> None:
    """It must be empty."""
    with database.writing() as db:
        spaces.remove(db, member.space)


@router.get("/spaces/{space_id}/holders")
def list_holders(member: AsDesigner) -> list[Holder]:
    """The users and groups to which a role or a key can be granted, for those who can grant one."""
    if not member.is_at_least("administrator"):
        member.user.require("keys")
    with database.reading() as db:
        return [Holder.model_validate(holder) for holder in roles.every_holder(db)]


@router.get("/spaces/{space_id}/roles")
def list_roles(member: AsAdministrator) -> list[Assignment]:
    with database.reading() as db:
        return [Assignment(**vars(holder), role=role) for holder, role in roles.of_space(db, member.space).items()]


@router.put("/spaces/{space_id}/roles/{kind}/{holder_id}", status_code=204)
def assign_role(kind: HolderKind, holder_id: Id, given: RoleChoice, member: AsAdministrator) -> None:
    with database.writing() as db:
        roles.assign(db, member.space, roles.holder(db, kind, holder_id), given.role)


@router.delete("/spaces/{space_id}/roles/{kind}/{holder_id}", status_code=204)
def remove_role(kind: HolderKind, holder_id: Id, member: AsAdministrator) -> None:
    with database.writing() as db:
        roles.assign(db, member.space, roles.holder(db, kind, holder_id), None)


@router.get("/spaces/{space_id}/exposed")
def list_exposed(member: AsConsumer) -> Exposed:
    with database.reading() as db:
        views, workflows = (exposure.exposed(db, member.space, kind) for kind in ("view", "workflow"))
    return Exposed(views=sorted(views), workflows=sorted(workflows))


@router.put("/spaces/{space_id}/exposed", status_code=204)
def expose(given: Exposure, member: AsDesigner) -> None:
    """Show a view, or a workflow's reports, to the space's consumers, or hide it again."""
    with database.writing() as db:
        exposure.expose(db, member.space, given.kind, given.name, given.exposed)
