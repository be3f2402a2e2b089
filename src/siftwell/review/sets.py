"""Review sets in the catalog, and who may do what in each."""

from __future__ import annotations

import datetime as dt
import getpass
import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from sqlalchemy import Connection, Row, delete, insert, select, update

from siftwell.access import roles
from siftwell.access.refusals import Conflict, Forbidden, NotFound
from siftwell.access.roles import Holder, Member
from siftwell.access.tables import group_members, users
from siftwell.catalog import events, names, spaces
from siftwell.catalog.spaces import SpaceInfo
from siftwell.errors import WorkflowError, did_you_mean, quoted
from siftwell.review import layout, storage, tables
from siftwell.review.layout import ReviewDefinition
from siftwell.sql.relation import loosely, unique_names

KIND = "review set"
SetRole = Literal["reader", "editor", "approver", "admin"]
ROLES: tuple[SetRole, ...] = get_args(SetRole)  # each can do all that those before it can


@dataclass(frozen=True)
class SetInfo:
    id: int
    space: SpaceInfo
    code: str
    definition: ReviewDefinition
    revision: int  # of the definition
    disabled: bool
    columns_made: int
    rows_made: int
    counts: Counter[storage.Kind]
    last_change: int
    last_load: tuple[dt.datetime, int] | None

    @property
    def title(self) -> str:
        return f"{KIND} {quoted(self.definition.name)}"

    def log(self, db: Connection, kind: str, **details: Any) -> None:
        events.record(db, self.space.id, f"review.{kind}", self.code, **details)

    def require_enabled(self) -> None:
        if self.disabled:
            raise Conflict(f"The {self.title} is disabled.", "One of its admins can enable it.")


@dataclass(frozen=True)
class Actor:
    """Without a `member`, the caller holds the catalog itself, and so is the admin of every set."""

    name: str
    space: SpaceInfo
    member: Member | None = None

    @classmethod
    def of(cls, member: Member) -> Actor:
        return cls(member.user.name, member.space, member)

    @classmethod
    def local(cls, db: Connection, space: str | None) -> Actor:
        try:
            name = getpass.getuser()
        except (OSError, KeyError):
            name = "local"
        return cls(names.storable(name), spaces.get(db, space))

    def role_in(self, db: Connection, info: SetInfo) -> SetRole | None:
        if self.member is None or self.member.is_at_least("administrator"):
            return "admin"
        theirs = tables.members.c.set_id == info.id, roles.granted_to(tables.members, self.member.user)
        held: list[SetRole] = list(db.scalars(select(tables.members.c.role).where(*theirs)))
        return max(held, key=ROLES.index, default=None)


def _info(row: Row[Any], space: SpaceInfo) -> SetInfo:
    load = (dt.datetime.fromisoformat(row.last_load[0]), row.last_load[1]) if row.last_load else None
    definition, counts = ReviewDefinition.model_validate(row.definition), storage.counts_in(row.counts)
    made = row.columns_made, row.rows_made
    return SetInfo(
        row.id, space, row.code, definition, row.revision, row.disabled, *made, counts, row.last_change, load
    )


def every(db: Connection, space: SpaceInfo) -> list[SetInfo]:
    found = [_info(row, space) for row in db.execute(select(tables.sets).where(tables.sets.c.space_id == space.id))]
    return sorted(found, key=lambda info: loosely(info.definition.name))


def everywhere(db: Connection) -> list[SetInfo]:
    return [info for space in spaces.every(db) for info in every(db, space)]


def held_by(db: Connection, actor: Actor) -> list[tuple[SetInfo, SetRole]]:
    """Only its admins see a set that is disabled."""
    held = [(info, actor.role_in(db, info)) for info in every(db, actor.space)]
    return [(info, role) for info, role in held if role and (role == "admin" or not info.disabled)]


def find(db: Connection, space: SpaceInfo, name: str) -> SetInfo | None:
    """By its code, its name, or the name that it got its code from."""
    sets = tables.sets.c
    known = db.execute(select(sets.id, sets.code, sets.name).where(sets.space_id == space.id)).all()
    matches = [
        *(id for id, code, _ in known if code == loosely(name)),
        *(id for id, _, title in known if loosely(title) == loosely(name)),
    ]
    if not matches:
        first_names = db.execute(select(sets.id, sets.first_name).where(sets.space_id == space.id))
        matches = [id for id, first in first_names if loosely(first) == loosely(name)]
    return _info(db.execute(select(tables.sets).where(sets.id == matches[0])).one(), space) if matches else None


def opened(db: Connection, actor: Actor, name: str, least: SetRole, *, even_disabled: bool = False) -> SetInfo:
    info = find(db, actor.space, name)
    role = actor.role_in(db, info) if info else None
    if info is None or role is None:
        hint = did_you_mean(name, (one.code for one, _ in held_by(db, actor)))
        raise NotFound(f"There is no {KIND} {quoted(name)}{', or you have no role in it' * bool(actor.member)}.", hint)
    if ROLES.index(role) < ROLES.index(least):
        raise Forbidden(f"This needs the role {least} in the {info.title}.")
    if not even_disabled:
        info.require_enabled()
    return info


def _require_free(db: Connection, space: SpaceInfo, name: str, own: int | None = None) -> None:
    if (other := find(db, space, name)) and other.id != own:
        raise Conflict(f"{quoted(name)} already stands for the {other.title}.")


def create(db: Connection, actor: Actor, wanted: ReviewDefinition, code: str | None = None) -> SetInfo:
    space, definition = actor.space, layout.completed(wanted, None, 0)
    if actor.member and not actor.member.is_at_least("designer"):
        raise Forbidden(f"Creating a {KIND} needs the role designer in the space {quoted(space.path)}.")
    _require_free(db, space, definition.name)
    if code is None:
        taken = {loosely(name): None for one in every(db, space) for name in (one.code, one.definition.name)}
        code = unique_names([*taken, layout.code_from(definition.name, "set").lower()])[-1]
    _require_free(db, space, code := layout.checked_code(code).lower())
    names_given = {"name": definition.name, "first_name": definition.name, "code": code}
    state = {"revision": 1, "disabled": False, "rows_made": 0, "counts": [], "last_change": 0}
    layout_made = {"definition": definition.model_dump(), "columns_made": len(definition.columns)}
    db.execute(insert(tables.sets), {"space_id": space.id, **names_given, **state, **layout_made})
    info = find(db, space, code)
    assert info
    storage.create(db, info)
    if actor.member:
        db.execute(insert(tables.members), {"set_id": info.id, "user_id": actor.member.user.id, "role": "admin"})
    info.log(db, "created")
    return info


def configure(db: Connection, info: SetInfo, wanted: ReviewDefinition) -> SetInfo:
    """All the changes, or none."""
    before, after = info.definition, layout.completed(wanted, info.definition, info.columns_made)
    _require_free(db, info.space, after.name, info.id)
    now = after.by_id
    retyped = [column for column in before.columns if column.id in now and now[column.id].type != column.type]
    for column in retyped if info.counts else ():
        if column in before.key_columns or not layout.widens(column.type, now[column.id].type):
            problem = f"The type of {quoted(column.name)} can change in this way only while the set is empty."
            raise WorkflowError(problem, "Outside the key, a column can always become string, and an integer decimal.")
    if [one.id for one in before.key_columns] != [one.id for one in after.key_columns] and _has_keys(db, info):
        raise WorkflowError(f"The key cannot change, since rows, corrections or issues of the {info.title} go by it.")
    changed = replace(info, definition=after, revision=info.revision + 1, columns_made=max(info.columns_made, *now))
    if info.counts:
        storage.reshape(db, changed, before)
    else:
        storage.drop(db, info)
        storage.create(db, changed)
    if gone := before.by_id.keys() - now.keys():
        _forget_columns(db, info, gone)
    stored = {"name": after.name, "definition": after.model_dump(), "columns_made": changed.columns_made}
    db.execute(update(tables.sets).where(tables.sets.c.id == info.id), {**stored, "revision": changed.revision})
    changed.log(db, "configured", removed=[before.by_id[id].code for id in sorted(gone)])
    return changed


def _forget_columns(db: Connection, info: SetInfo, gone: set[int]) -> None:
    for table in (tables.history, tables.corrections):
        db.execute(delete(table).where(table.c.set_id == info.id, table.c.column.in_(gone)))
    known = tables.corrections
    twins = select(known.c.id, known.c.twin).where(known.c.set_id == info.id, known.c.twin.is_not(None))
    for id, twin in db.execute(twins).all():
        columns, cells, copy = json.loads(twin)
        kept = {column: text for column, text in zip(columns, cells, strict=True) if column not in gone}
        stored = json.dumps([[*kept], [*kept.values()], copy], ensure_ascii=False)
        db.execute(update(known).where(known.c.id == id), {"twin": stored})


def _has_keys(db: Connection, info: SetInfo) -> bool:
    keyed = tables.corrections, tables.exceptions, tables.issues, tables.purged
    return bool(info.counts) or any(db.scalar(select(one.c.id).filter_by(set_id=info.id).limit(1)) for one in keyed)


def set_disabled(db: Connection, info: SetInfo, disabled: bool) -> None:
    db.execute(update(tables.sets).where(tables.sets.c.id == info.id), {"disabled": disabled})
    info.log(db, "disabled" if disabled else "enabled")


def remove(db: Connection, info: SetInfo) -> None:
    storage.drop(db, info)
    db.execute(delete(tables.sets).where(tables.sets.c.id == info.id))
    info.log(db, "deleted")


def members(db: Connection, info: SetInfo) -> dict[Holder, SetRole]:
    held = roles.by_holder(db, tables.members, tables.members.c.set_id == info.id)
    return {holder: row.role for holder, row in held.items()}


def candidates(db: Connection, space: SpaceInfo) -> list[Holder]:
    """The users and groups that can enter the space."""
    held = roles.of_space(db, space)
    groups = [holder.id for holder in held if holder.kind == "group"]
    indirect = {
        *db.scalars(select(group_members.c.user_id).where(group_members.c.group_id.in_(groups))),
        *db.scalars(select(users.c.id).where(users.c.administrator)),
    }
    return [one for one in roles.every_holder(db) if one in held or (one.kind == "user" and one.id in indirect)]


def assign(db: Connection, actor: Actor, info: SetInfo, wanted: Mapping[Holder, SetRole]) -> None:
    """These roles replace all that there were."""
    before = members(db, info)
    if actor.member and _is_admin(actor.member, before) and not _is_admin(actor.member, wanted):
        raise Forbidden("You cannot remove yourself as an admin.", "Another admin can.")
    db.execute(delete(tables.members).where(tables.members.c.set_id == info.id))
    for holder, role in wanted.items():
        db.execute(insert(tables.members), {"set_id": info.id, f"{holder.kind}_id": holder.id, "role": role})
    for holder in {**before, **wanted}:
        if before.get(holder) != wanted.get(holder):
            info.log(db, "role_changed", holder=holder.name, role=wanted.get(holder))


def _is_admin(member: Member, held: Mapping[Holder, SetRole]) -> bool:
    own = {("user", member.user.id), *(("group", id) for id in member.user.group_ids)}
    return any(role == "admin" and (holder.kind, holder.id) in own for holder, role in held.items())
