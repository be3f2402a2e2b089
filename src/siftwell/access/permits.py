"""Scripts, erasures, stored keys and external systems in a workflow's steps.

Only a user with the right, or the grant, can put one there. Once they have saved it, it works for whoever runs it.
Steps are judged as they are written, before any parameter is put in.
"""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from sqlalchemy import Connection, Table, insert, select

from siftwell.access import confinement, keys, roles, systems, users
from siftwell.access.keys import Key
from siftwell.access.refusals import Forbidden
from siftwell.access.systems import SystemInfo
from siftwell.access.tables import approved_scripts, key_pins, system_pins
from siftwell.access.users import User
from siftwell.catalog import database, events, names, spaces
from siftwell.catalog.spaces import SpaceInfo
from siftwell.errors import quoted

KEY_SETTINGS = ("password", "key", "recipients")
_PINNED_TO = ("type", "file", "dataset", "source")
_SCRIPT = ("code", "file", "parameters")
_HASHING = "keyed_hash"

Written = Mapping[str, Any]


def admit(step: Written, space_path: str, user: User | None) -> None:
    """Before a step is built. Without a user, only what has been saved counts."""
    is_script = step.get("type") == "script"
    if is_script and step.get("file") is not None:
        confinement.refuse("run a script from a file", "Put its text in `code`.")
    if not (is_script or step.get("type") == "erase" or stored_keys(step) or _system_of(step)):
        return
    with database.reading() as db:
        space = spaces.get(db, space_path)
        if is_script:
            _require_script(db, space, step, user)
        if step.get("type") == "erase":
            _require_erasing(db, space, step, user)
        for name in stored_keys(step):
            _require_key(db, space, keys.named(db, space, name), _digest(step, _PINNED_TO), user)
        if name := _system_of(step):
            _require_system(db, space, systems.named(db, space, name), _whole(step), user)


def approve_step(db: Connection, space: SpaceInfo, name: str, step: Written) -> None:
    """When it is saved. Without a confinement, the caller holds the catalog itself."""
    confined = confinement.current()
    if step.get("type") == "script":
        if confined:
            _require_script(db, space, step, confined.user)
        if _add(db, approved_scripts, space_id=space.id, digest=_digest(step, _SCRIPT)):
            events.record(db, space.id, "script.approved", name)
    if step.get("type") == "erase":
        if confined:
            _require_erasing(db, space, step, confined.user)
        if _add(db, approved_scripts, space_id=space.id, digest=_whole(step)):
            events.record(db, space.id, "erasure.approved", name)
    for key_name in stored_keys(step):
        label = " ".join(str(step[part]) for part in _PINNED_TO if step.get(part))
        _pin(db, space, key_name, _digest(step, _PINNED_TO), names.storable(label))
    if _system_of(step) and (system := systems.find(db, space, _system_of(step))):
        user = confined.user if confined else None
        if system not in systems.usable(db, space, user):
            _require_system(db, space, system, _whole(step), None)
        elif _add(db, system_pins, system_id=system.id, space_id=space.id, user_id=user and user.id, use=_whole(step)):
            events.record(db, space.id, "system.pinned", system.name)


def approve_formulas(db: Connection, space: SpaceInfo, text: str) -> None:
    """Pins the keys that this text may give to `keyed_hash`."""
    for name in set(re.findall(r"'(\w+)'\s*\)", text.lower().partition(_HASHING)[2])):
        _pin(db, space, name, _HASHING, _HASHING)


def approve_source(db: Connection, space_id: int, settings: Written, before: Written) -> None:
    """A key or a system in the settings of a dataset's source is pinned by being there."""
    if confined := confinement.current():
        space = next(space for space in spaces.every(db) if space.id == space_id)
        for name in set(stored_keys(settings)) - set(stored_keys(before)):
            _require_key(db, space, keys.named(db, space, name), "", confined.user)
        if (name := _system_of(settings)) and settings != before:
            _require_system(db, space, systems.named(db, space, name), "", confined.user)


def hashing_key(space_path: str, user: User | None, name: str) -> bytes:
    with database.reading() as db:
        space = spaces.get(db, space_path)
        key = keys.named(db, space, name)
        _require_key(db, space, key, _HASHING, user)
        return keys.material(db, key).password.encode(errors="surrogatepass")


def stored_keys(step: Written) -> list[str]:
    return [str(secret["stored"]) for secret in _secrets(step) if secret.get("stored") is not None]


def _secrets(step: Written) -> Iterator[Written]:
    for value in map(step.get, KEY_SETTINGS):
        yield from (one for one in (value if isinstance(value, list) else [value]) if isinstance(one, Mapping))


def _digest(step: Written, settings: tuple[str, ...]) -> str:
    return hashlib.sha256(json.dumps([step.get(name) or None for name in settings], default=str).encode()).hexdigest()


def _system_of(step: Written) -> str:
    return "" if step.get("system") is None else str(step["system"])


def _whole(step: Written) -> str:
    """With a system, any setting can change what is read or written."""
    given = sorted((str(name), value) for name, value in step.items() if value is not None and name != "input")
    return hashlib.sha256(json.dumps(given, default=str).encode()).hexdigest()


def _require_erasing(db: Connection, space: SpaceInfo, step: Written, user: User | None) -> None:
    if db.scalar(select(approved_scripts.c.id).filter_by(space_id=space.id, digest=_whole(step))):
        return
    if not (user and roles.member(db, user, space.id, "consumer").is_at_least("administrator")):
        raise Forbidden("Only an administrator of the space can add or change an `erase` step.")


def _require_system(db: Connection, space: SpaceInfo, system: SystemInfo, use: str, user: User | None) -> None:
    """A saved step works for others as long as the one who saved it holds the grant."""
    savers = db.scalars(select(system_pins.c.user_id).filter_by(system_id=system.id, space_id=space.id, use=use)).all()
    vouchers = [*([user] if user else []), *(None if id is None else users.get(db, id) for id in savers)]
    if not any(system in systems.usable(db, space, one) for one in vouchers if not (one and one.disabled)):
        hint = "Ask an administrator for it, or have someone who holds it save this step."
        raise Forbidden(f"The external system {quoted(system.name)} is not granted to you.", hint)


def _require_script(db: Connection, space: SpaceInfo, step: Written, user: User | None) -> None:
    if not (user and "scripts" in user.rights) and not _has(
        db, approved_scripts, space_id=space.id, digest=_digest(step, _SCRIPT)
    ):
        if user:
            raise users.lacks("scripts")
        raise Forbidden("This script is not saved in the space.", "Someone with the right `scripts` must save it.")


def _require_key(db: Connection, space: SpaceInfo, key: Key, use: str, user: User | None) -> None:
    if not _has(db, key_pins, key_id=key.id, space_id=space.id, use=use) and not (
        user and key in keys.usable(db, space, user)
    ):
        hint = "Ask for it, or have someone who holds it save this step."
        raise Forbidden(f"The key {quoted(key.name)} is neither granted to you nor pinned here.", hint)


def _pin(db: Connection, space: SpaceInfo, name: str, use: str, label: str) -> None:
    """A workflow can be saved before its key exists."""
    if key := keys.find(db, space, name):
        if confined := confinement.current():
            _require_key(db, space, key, use, confined.user)
        if _add(db, key_pins, key_id=key.id, space_id=space.id, use=use, label=label):
            events.record(db, space.id, "key.pinned", key.name, to=label)


def _has(db: Connection, table: Table, **values: object) -> bool:
    return db.scalar(select(table.c.id).filter_by(**values).limit(1)) is not None


def _add(db: Connection, table: Table, **values: object) -> bool:
    """Whether it is new."""
    if new := not _has(db, table, **values):
        db.execute(insert(table), values)
    return new
