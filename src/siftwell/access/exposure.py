"""What a space's consumers see: the views, and the reports of the workflows, that are exposed to them."""

from __future__ import annotations

from typing import Literal

from sqlalchemy import Connection, column, delete, insert, select, table

from siftwell.access.refusals import NotFound
from siftwell.access.roles import Member
from siftwell.access.tables import exposures
from siftwell.catalog import events
from siftwell.catalog.spaces import SpaceInfo
from siftwell.errors import quoted
from siftwell.sql.relation import loosely

Kind = Literal["view", "workflow"]

# An exposure hangs on a row, not on a name, so what later takes the name of something deleted is not exposed.
_OWNERS: dict[Kind, tuple[str, ...]] = {"view": ("view", "shared_view"), "workflow": ("workflow",)}


def _candidates(db: Connection, space: SpaceInfo, kind: Kind) -> list[tuple[str, int, str]]:
    """The column of `exposures`, the id and the name of each. A workflow has a row for each version."""
    found = []
    for owner in _OWNERS[kind]:
        rows = table(f"{owner}s", column("id"), column("name"), column("space_id"))
        here = select(rows.c.id, rows.c.name).where(rows.c.space_id == space.id).order_by(rows.c.id)
        found += [(f"{owner}_id", id, name) for id, name in db.execute(here)]
    return found


def exposed(db: Connection, space: SpaceInfo, kind: Kind) -> set[str]:
    rows = db.execute(select(exposures).where(exposures.c.space_id == space.id)).mappings()
    chosen = {pair for row in rows for pair in row.items()}
    return {name for key, id, name in _candidates(db, space, kind) if (key, id) in chosen}


def expose(db: Connection, space: SpaceInfo, kind: Kind, name: str, wanted: bool) -> None:
    found = next((one for one in _candidates(db, space, kind) if loosely(one[2]) == loosely(name)), None)
    if found is None:
        raise _unknown(kind, name)
    key, id, name = found
    db.execute(delete(exposures).where(exposures.c[key] == id))
    if wanted:
        db.execute(insert(exposures), {"space_id": space.id, key: id})
    events.record(db, space.id, f"{kind}.{'exposed' if wanted else 'hidden'}", name)


def require(db: Connection, member: Member, kind: Kind, name: str) -> None:
    """To a consumer, what is not exposed does not exist."""
    if not member.is_at_least("designer") and loosely(name) not in map(loosely, exposed(db, member.space, kind)):
        raise _unknown(kind, name)


def _unknown(kind: Kind, name: str) -> NotFound:
    return NotFound(f"There is no {kind} {quoted(name)}.")
