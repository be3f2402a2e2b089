"""Encryption keys. Using one needs its grant; managing it needs the right `keys` as well."""

from typing import Annotated

from fastapi import APIRouter, Depends
from pydantic import Field, ValidationError
from sqlalchemy import Connection

from siftwell.access import keys, roles, sealing
from siftwell.access.keys import Material
from siftwell.access.permits import stored_keys
from siftwell.access.roles import HolderKind, Member
from siftwell.automation import pool
from siftwell.catalog import database, events
from siftwell.datasets import sources, store
from siftwell.errors import WorkflowError
from siftwell.formats.packing.material import completed, generated
from siftwell.server.dependencies import AsDesigner, Id
from siftwell.server.models import IdField, Line, Model, Time
from siftwell.server.routers.spaces import Holder
from siftwell.sql.relation import loosely

router = APIRouter(prefix="/spaces/{space_id}/keys", tags=["keys"])

_Armored = Annotated[str, Field(max_length=1 << 20)]


class Key(Model):
    id: int
    name: str
    description: str
    kind: keys.Kind
    changed_at: Time


class StepPin(Model):
    id: int
    label: str


class SourcePin(Model):
    dataset: str
    source: str


class KeyDetails(Key):
    public_key: str
    granted_to: list[Holder]
    steps: list[StepPin]
    """Where it is pinned in this space's workflows and views."""
    sources: list[SourcePin]
    """Where it is pinned in this space's datasets."""


class KeyMaterial(Model):
    """A password; or an OpenPGP private key, with its passphrase as `password`; or someone's public key."""

    password: Line = ""
    private_key: _Armored = ""
    public_key: _Armored = ""


class NewKey(KeyMaterial):
    name: Line
    description: Line = ""
    generate: bool = False
    """Make a new OpenPGP key pair instead."""


class KeyChange(Model):
    description: Line | None = None
    material: KeyMaterial | None = None
    """It replaces the old one wherever the key is pinned."""


class Grantee(Model):
    kind: HolderKind
    id: IdField


class Passphrase(Model):
    passphrase: Line


class KeyFile(Model):
    content: str


class KeyImport(Passphrase, KeyFile):
    name: Line | None = None
    """If not the one that it had."""


def _keeper(member: AsDesigner) -> Member:
    member.user.require("keys")
    return member


AsKeeper = Annotated[Member, Depends(_keeper)]


def _checked(member: Member, given: KeyMaterial) -> Material:
    material = Material(given.password, given.private_key, given.public_key)
    return material if material.kind == "password" else pool.call(member.confinement, completed, material)


def _granted(db: Connection, member: Member, key_id: int) -> keys.Key:
    return keys.granted(db, member.space, member.user, key_id)


@router.get("")
def list_keys(member: AsDesigner) -> list[Key]:
    """Those of the space's environment that are granted to the caller."""
    with database.reading() as db:
        return [Key.model_validate(key) for key in keys.usable(db, member.space, member.user)]


@router.post("", status_code=201)
def create_key(given: NewKey, member: AsKeeper) -> Key:
    """It is granted to the caller."""
    if given.generate and (given.password or given.private_key or given.public_key):
        raise WorkflowError("A generated key takes no password and no other key.")
    material = generated(given.name) if given.generate else _checked(member, given)
    with database.writing() as db:
        return Key.model_validate(keys.create(db, member.space, member.user, given.name, given.description, material))


@router.post("/import", status_code=201)
def import_key(given: KeyImport, member: AsKeeper) -> Key:
    try:
        key = NewKey.model_validate_json(sealing.unlock(given.content, given.passphrase))
    except ValidationError:
        raise WorkflowError("The file holds no key.") from None
    return create_key(key.model_copy(update={"name": given.name or key.name}), member)


@router.get("/{key_id}")
def read_key(key_id: Id, member: AsKeeper) -> KeyDetails:
    with database.reading() as db:
        key = _granted(db, member, key_id)
        return KeyDetails(
            **vars(key),
            public_key=keys.material(db, key).public_key,
            granted_to=[Holder.model_validate(holder) for holder in keys.holders(db, key)],
            steps=[StepPin(id=id, label=label) for id, label in keys.pins(db, member.space, key).items()],
            sources=[
                SourcePin(dataset=dataset.name, source=source.name)
                for dataset in store.every(db, [member.space.id])
                for source in sources.every(db, dataset)
                if loosely(key.name) in map(loosely, stored_keys(source.settings))
            ],
        )


@router.patch("/{key_id}", status_code=204)
def change_key(key_id: Id, given: KeyChange, member: AsKeeper) -> None:
    material = _checked(member, given.material) if given.material else None
    with database.writing() as db:
        keys.change(db, member.space, _granted(db, member, key_id), given.description, material)


@router.delete("/{key_id}", status_code=204)
def delete_key(key_id: Id, member: AsKeeper) -> None:
    with database.writing() as db:
        keys.remove(db, member.space, _granted(db, member, key_id))


@router.put("/{key_id}/grants", status_code=204)
def grant_key(key_id: Id, grantees: list[Grantee], member: AsKeeper) -> None:
    """To just these users and groups. Where it is pinned, it goes on working."""
    with database.writing() as db:
        key = _granted(db, member, key_id)
        keys.grant(db, member.space, key, [roles.holder(db, one.kind, one.id) for one in grantees])


@router.delete("/{key_id}/pins/{pin_id}", status_code=204)
def unpin_key(key_id: Id, pin_id: Id, member: AsKeeper) -> None:
    """That step then works only for those who hold the key, until one of them saves it again."""
    with database.writing() as db:
        keys.unpin(db, member.space, _granted(db, member, key_id), pin_id)


@router.post("/{key_id}/export")
def export_key(key_id: Id, given: Passphrase, member: AsKeeper) -> KeyFile:
    """As the text of a file that only this passphrase opens."""
    with database.reading() as db:
        key = _granted(db, member, key_id)
        plain = keys.exported(db, key)
    content = sealing.lock(plain, given.passphrase)
    with database.writing() as db:
        events.record(db, member.space.id, "key.exported", key.name)
    return KeyFile(content=content)
