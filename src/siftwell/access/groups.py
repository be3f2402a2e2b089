"""Groups of users. Roles, rights and keys can be granted to one."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection, delete, insert, select, update

from siftwell.access import users
from siftwell.access.refusals import NotFound
from siftwell.access.tables import group_members, groups
from siftwell.access.users import Right, in_order
from siftwell.catalog import events, names


@dataclass(frozen=True)
class Group:
    id: int
    name: str
    rights: tuple[Right, ...]
    user_ids: tuple[int, ...]


def every(db: Connection) -> list[Group]:
    members = db.execute(select(group_members).order_by(group_members.c.user_id)).all()
    return [
        Group(row.id, row.name, in_order(row.rights), tuple(one.user_id for one in members if one.group_id == row.id))
        for row in sorted(db.execute(select(groups)), key=lambda row: row.name.casefold())
    ]


def get(db: Connection, group_id: int) -> Group:
    if (group := next((group for group in every(db) if group.id == group_id), None)) is None:
        raise NotFound("There is no such group.")
    return group


def create(db: Connection, name: str) -> Group:
    name = names.unused(db, groups, "group", name)
    db.execute(insert(groups), {"name": name, "rights": []})
    events.record(db, None, "group.created", name)
    return get(db, names.get(db, groups, "group", name).id)


def change(db: Connection, group: Group, name: str, rights: Collection[Right], user_ids: Collection[int]) -> Group:
    name = names.unused(db, groups, "group", name, groups.c.id != group.id)
    members = [users.get(db, id) for id in sorted(set(user_ids))]
    db.execute(update(groups).where(groups.c.id == group.id), {"name": name, "rights": in_order(rights)})
    db.execute(delete(group_members).where(group_members.c.group_id == group.id))
    for user in members:
        db.execute(insert(group_members), {"group_id": group.id, "user_id": user.id})
    events.record(db, None, "group.changed", name, rights=in_order(rights), users=[user.name for user in members])
    return get(db, group.id)


def remove(db: Connection, group: Group) -> None:
    db.execute(delete(groups).where(groups.c.id == group.id))
    events.record(db, None, "group.deleted", group.name)
