"""Users, and the rights that they hold themselves or through their groups."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, get_args

from sqlalchemy import Connection, Row, delete, insert, select, update

from siftwell.access.refusals import Conflict, Forbidden, NotFound
from siftwell.access.tables import group_members, groups, tokens, users
from siftwell.catalog import events, names

Right = Literal["scripts", "keys"]
RIGHTS: tuple[Right, ...] = get_args(Right)
_PURPOSES: dict[Right, str] = {"scripts": "Writing or changing a script", "keys": "Managing encryption keys"}


@dataclass(frozen=True)
class User:
    id: int
    name: str
    full_name: str
    administrator: bool  # of the server, and so of every space
    disabled: bool
    own_rights: tuple[Right, ...]
    rights: tuple[Right, ...]  # with those of their groups. An administrator has all.
    group_ids: tuple[int, ...]

    def require(self, right: Right) -> None:
        if right not in self.rights:
            raise lacks(right)


def lacks(right: Right) -> Forbidden:
    return Forbidden(f"{_PURPOSES[right]} needs the right `{right}`.", "An administrator can grant it.")


def in_order(rights: Iterable[Right]) -> tuple[Right, ...]:
    return tuple(sorted(set(rights), key=RIGHTS.index))


def _user(db: Connection, row: Row[Any]) -> User:
    theirs = db.execute(select(groups).join_from(group_members, groups).where(group_members.c.user_id == row.id)).all()
    held = RIGHTS if row.administrator else [right for holder in (row, *theirs) for right in holder.rights]
    ids = tuple(sorted(group.id for group in theirs))
    return User(
        row.id, row.name, row.full_name, row.administrator, row.disabled, in_order(row.rights), in_order(held), ids
    )


def get(db: Connection, user_id: int) -> User:
    if (row := db.execute(select(users).where(users.c.id == user_id)).one_or_none()) is None:
        raise NotFound("There is no such user.")
    return _user(db, row)


def named(db: Connection, name: str) -> User:
    return _user(db, names.get(db, users, "user", name))


def every(db: Connection) -> list[User]:
    return sorted((_user(db, row) for row in db.execute(select(users)).all()), key=lambda user: user.name.casefold())


def has_administrator(db: Connection) -> bool:
    return db.scalar(select(users.c.id).where(users.c.administrator, ~users.c.disabled).limit(1)) is not None


def create(
    db: Connection,
    name: str,
    password_hash: str,
    *,
    full_name: str = "",
    administrator: bool = False,
    rights: Iterable[Right] = (),
) -> User:
    name = names.unused(db, users, "user", name)
    powers = {"administrator": administrator, "rights": in_order(rights)}
    values = {"name": name, "full_name": names.storable(full_name), "password_hash": password_hash, "disabled": False}
    db.execute(insert(users), {**values, **powers})
    events.record(db, None, "user.created", name, **powers)
    return named(db, name)


def change(
    db: Connection,
    user: User,
    *,
    full_name: str | None = None,
    administrator: bool | None = None,
    disabled: bool | None = None,
    rights: Iterable[Right] | None = None,
) -> User:
    """What is None stays as it is."""
    given = {
        "full_name": full_name and names.storable(full_name),
        "administrator": administrator,
        "disabled": disabled,
        "rights": None if rights is None else in_order(rights),
    }
    if values := {name: value for name, value in given.items() if value is not None}:
        db.execute(update(users).where(users.c.id == user.id), values)
        _keep_an_administrator(db, user)
        events.record(db, None, "user.changed", user.name, **values)
    if disabled:
        _sign_out(db, user)
    return get(db, user.id)


def set_password(db: Connection, user: User, password_hash: str) -> None:
    """Whoever knew the old one is signed out."""
    db.execute(update(users).where(users.c.id == user.id), {"password_hash": password_hash})
    _sign_out(db, user)
    events.record(db, None, "user.password_changed", user.name)


def remove(db: Connection, user: User) -> None:
    db.execute(delete(users).where(users.c.id == user.id))
    _keep_an_administrator(db, user)
    events.record(db, None, "user.deleted", user.name)


def _sign_out(db: Connection, user: User) -> None:
    db.execute(delete(tokens).where(tokens.c.user_id == user.id, tokens.c.name.is_(None)))


def _keep_an_administrator(db: Connection, changed: User) -> None:
    if changed.administrator and not changed.disabled and not has_administrator(db):
        raise Conflict("This is the last administrator.", "Make another one first.")
