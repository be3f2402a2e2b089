"""External systems in the catalog, as the models of their kinds."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection

from siftwell.access import systems
from siftwell.access.systems import SystemInfo
from siftwell.catalog import database, spaces
from siftwell.connections.kinds import defined, kind_named
from siftwell.connections.system import System
from siftwell.errors import WorkflowError

_HARMLESS = {"timeout", "query_timeout"}


def opened(db: Connection, system: SystemInfo) -> System:
    return defined(system.kind, system.settings | systems.credentials(db, system))


def revealed(space: str | None, name: str) -> System:
    """For a run. Whether its user may use the system there is for `permits` to say."""
    with database.reading() as db:
        return opened(db, systems.named(db, spaces.get(db, space), name))


def changed(db: Connection, system: SystemInfo, settings: Mapping[str, Any]) -> System:
    """With these settings in place of its own. None takes one away.

    Credentials are kept only while they go to the same place, or pointing the system elsewhere would show them.
    """
    kept = [name for name in system.credentials if name not in settings]
    merged = system.settings | (systems.credentials(db, system) if kept else {}) | dict(settings)
    new = defined(system.kind, {name: value for name, value in merged.items() if value is not None})
    fields = kind_named(system.kind).model_fields
    moved = [name for name, now in new.settings().items() if now != system.settings.get(name, fields[name].default)]
    if kept and (moved := [name for name in moved if name not in _HARMLESS]):
        raise WorkflowError(f"To change `{moved[0]}`, give the `{kept[0]}` again.")
    return new
