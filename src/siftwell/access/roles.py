"""Who may do what in a space. A user has the highest of their own role and those of their groups."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, get_args

from sqlalchemy import ColumnElement, Connection, Row, Table, delete, insert, or_, select

from siftwell.access import settings
from siftwell.access.confinement import Confinement
from siftwell.access.refusals import Forbidden, NotFound
from siftwell.access.tables import groups, roles, users
from siftwell.access.users import User
from siftwell.catalog import events, spaces
from siftwell.catalog.spaces import SpaceInfo
from siftwell.errors import quoted

Role = Literal["consumer", "designer", "administrator"]
ROLES: tuple[Role, ...] = get_args(Role)  # each can do all that those before it can
HolderKind = Literal["user", "group"]
_HOLDERS: dict[HolderKind, Table] = {"user": users, "group": groups}


@dataclass(frozen=True)
class Member:
    """A user in a space."""

    user: User
    space: SpaceInfo
    role: Role
    settings: settings.Settings

    @property
    def confinement(self) -> Confinement:
        return Confinement(self.user, self.space.id, self.space.path, self.settings)

    def is_at_least(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)


@dataclass(frozen=True)
class Holder:
    """A user or a group, as something is granted to it."""

    kind: HolderKind
    id: int
    name: str


def holder(db: Connection, kind: HolderKind, id: int) -> Holder:
    table = _HOLDERS[kind]
    if (name := db.scalar(select(table.c.name).where(table.c.id == id))) is None:
        raise NotFound(f"There is no such {kind}.")
    return Holder(kind, id, name)


def every_holder(db: Connection) -> list[Holder]:
    found = [Holder(kind, *row) for kind, of in _HOLDERS.items() for row in db.execute(select(of.c.id, of.c.name))]
    return sorted(found, key=lambda one: (one.kind, one.name.casefold()))


def granted_to(table: Table, user: User) -> ColumnElement[bool]:
    return or_(table.c.user_id == user.id, table.c.group_id.in_(user.group_ids))


def memberships(db: Connection, user: User) -> list[Member]:
    usual = settings.read(db)
    if user.administrator:
        return [Member(user, space, "administrator", usual) for space in spaces.every(db)]
    held = db.execute(select(roles).where(granted_to(roles, user)))
    highest = {row.space_id: row.role for row in sorted(held, key=lambda row: ROLES.index(row.role))}
    return [Member(user, space, highest[space.id], usual) for space in spaces.every(db) if space.id in highest]


def member(db: Connection, user: User, space_id: int, least: Role) -> Member:
    found = next((member for member in memberships(db, user) if member.space.id == space_id), None)
    if found is None:
        raise NotFound("There is no such space, or you have no role in it.")
    if not found.is_at_least(least):
        raise Forbidden(f"This needs the role {least} in the space {quoted(found.space.path)}.")
    return found


def of_space(db: Connection, space: SpaceInfo) -> dict[Holder, Role]:
    return {one: row.role for one, row in by_holder(db, roles, roles.c.space_id == space.id).items()}


def by_holder(db: Connection, grants: Table, where: ColumnElement[bool]) -> dict[Holder, Row[Any]]:
    given = {(row.user_id, row.group_id): row for row in db.execute(select(grants).where(where))}
    keys = {one: (one.id, None) if one.kind == "user" else (None, one.id) for one in every_holder(db)}
    return {one: given[key] for one, key in keys.items() if key in given}


def grant_only(db: Connection, grants: Table, to: Iterable[Holder], **granted: int) -> list[str]:
    """Replaces the grants of one thing, and gives the names of its holders."""
    chosen = list(dict.fromkeys(to))
    db.execute(delete(grants).filter_by(**granted))
    for holder in chosen:
        db.execute(insert(grants), {**granted, f"{holder.kind}_id": holder.id})
    return [holder.name for holder in chosen]


def assign(db: Connection, space: SpaceInfo, to: Holder, role: Role | None) -> None:
    """None takes the role away."""
    column = f"{to.kind}_id"
    db.execute(delete(roles).where(roles.c.space_id == space.id, roles.c[column] == to.id))
    if role is None:
        events.record(db, space.id, "role.removed", to.name, holder=to.kind)
    else:
        db.execute(insert(roles), {"space_id": space.id, column: to.id, "role": role})
        events.record(db, space.id, "role.assigned", to.name, holder=to.kind, role=role)
