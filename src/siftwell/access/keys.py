"""The encryption keys of an environment. They are stored encrypted, and no part but the public one is ever shown."""

from __future__ import annotations

import datetime as dt
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from sqlalchemy import Connection, Row, delete, insert, select, update

from siftwell.access import roles, sealing
from siftwell.access.refusals import NotFound
from siftwell.access.roles import Holder
from siftwell.access.tables import encryption_keys, key_grants, key_pins
from siftwell.access.users import User
from siftwell.catalog import database, events, names, spaces
from siftwell.catalog.spaces import SpaceInfo
from siftwell.errors import WorkflowError, quoted

Kind = Literal["password", "key_pair", "public_key"]


@dataclass(frozen=True)
class Material:
    password: str = field(default="", repr=False)  # or the passphrase of `private_key`
    private_key: str = field(default="", repr=False)  # OpenPGP, armored
    public_key: str = ""

    @property
    def kind(self) -> Kind:
        return "key_pair" if self.private_key else "public_key" if self.public_key else "password"


@dataclass(frozen=True)
class Key:
    id: int
    name: str
    description: str
    kind: Kind
    changed_at: dt.datetime


def _key(row: Row[Any]) -> Key:
    return Key(row.id, row.name, row.description, row.kind, row.changed_at)


def find(db: Connection, space: SpaceInfo, name: str) -> Key | None:
    row = names.find(db, encryption_keys, name, encryption_keys.c.environment_id == space.environment_id)
    return _key(row) if row else None


def usable(db: Connection, space: SpaceInfo, user: User) -> list[Key]:
    """Those that are granted to the user. An administrator of the server can use all."""
    query = select(encryption_keys).where(encryption_keys.c.environment_id == space.environment_id)
    if not user.administrator:
        granted = select(key_grants.c.key_id).where(roles.granted_to(key_grants, user))
        query = query.where(encryption_keys.c.id.in_(granted))
    return sorted(map(_key, db.execute(query)), key=lambda key: key.name.casefold())


def granted(db: Connection, space: SpaceInfo, user: User, key_id: int) -> Key:
    if (key := next((key for key in usable(db, space, user) if key.id == key_id), None)) is None:
        raise NotFound("There is no such key, or it is not granted to you.")
    return key


def material(db: Connection, key: Key) -> Material:
    sealed = db.execute(select(encryption_keys.c.sealed).where(encryption_keys.c.id == key.id)).scalar_one()
    return Material(**json.loads(sealing.unseal(sealed)))


def named(db: Connection, space: SpaceInfo, name: str) -> Key:
    if (key := find(db, space, name)) is None:
        raise WorkflowError(f"There is no stored key {quoted(name)}.")
    return key


def revealed(space: str | None, name: str) -> Material:
    """For a run. Whether its user may use the key there is for `permits` to say."""
    with database.reading() as db:
        return material(db, named(db, spaces.get(db, space), name))


def _stored(db: Connection, given: Material) -> dict[str, Any]:
    if not (given.password or given.public_key):
        raise WorkflowError("A key needs a password, a private key or a public key.")
    return {"kind": given.kind, "sealed": sealed(db, json.dumps(asdict(given)).encode()), "changed_at": database.now()}


def sealed(db: Connection, plain: bytes) -> bytes:
    """For a column named `sealed`. All of those are under one master key."""
    columns = [table.c.sealed for table in encryption_keys.metadata.tables.values() if "sealed" in table.c]
    another = next(filter(None, (db.scalar(select(one).where(one.is_not(None)).limit(1)) for one in columns)), None)
    if another is not None:
        sealing.unseal(another)
    return sealing.seal(plain, first=another is None)


def create(db: Connection, space: SpaceInfo, creator: User, name: str, description: str, given: Material) -> Key:
    name = names.unused(db, encryption_keys, "key", name, encryption_keys.c.environment_id == space.environment_id)
    about = {"environment_id": space.environment_id, "name": name, "description": names.storable(description)}
    id = db.execute(insert(encryption_keys).returning(encryption_keys.c.id), about | _stored(db, given)).scalar_one()
    db.execute(insert(key_grants), {"key_id": id, "user_id": creator.id})
    events.record(db, space.id, "key.created", name)
    return granted(db, space, creator, id)


def change(db: Connection, space: SpaceInfo, key: Key, description: str | None, given: Material | None) -> None:
    """New material takes effect wherever the key is pinned."""
    values = {"description": names.storable(key.description if description is None else description)}
    db.execute(
        update(encryption_keys).where(encryption_keys.c.id == key.id), values | (_stored(db, given) if given else {})
    )
    events.record(db, space.id, "key.replaced" if given else "key.changed", key.name)


def remove(db: Connection, space: SpaceInfo, key: Key) -> None:
    db.execute(delete(encryption_keys).where(encryption_keys.c.id == key.id))
    events.record(db, space.id, "key.deleted", key.name)


def holders(db: Connection, key: Key) -> list[Holder]:
    return list(roles.by_holder(db, key_grants, key_grants.c.key_id == key.id))


def grant(db: Connection, space: SpaceInfo, key: Key, to: Iterable[Holder]) -> None:
    """To just these."""
    chosen = roles.grant_only(db, key_grants, to, key_id=key.id)
    events.record(db, space.id, "key.granted", key.name, to=chosen)


def pins(db: Connection, space: SpaceInfo, key: Key) -> dict[int, str]:
    """The id and the label of each place in the space's workflows and views where it works for anyone."""
    here = select(key_pins).filter_by(key_id=key.id, space_id=space.id).order_by(key_pins.c.id)
    return {row.id: row.label for row in db.execute(here)}


def unpin(db: Connection, space: SpaceInfo, key: Key, pin_id: int) -> None:
    if (label := pins(db, space, key).get(pin_id)) is None:
        raise NotFound("The key has no such pin.")
    db.execute(delete(key_pins).where(key_pins.c.id == pin_id))
    events.record(db, space.id, "key.unpinned", key.name, to=label)


def exported(db: Connection, key: Key) -> bytes:
    """To be locked with a passphrase."""
    return json.dumps({"name": key.name, "description": key.description, **asdict(material(db, key))}).encode()
