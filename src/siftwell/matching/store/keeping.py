"""Stores in the catalog. A version's files are in place before the catalog names them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, Select, and_, delete, insert, select, update

from siftwell.catalog import database, events, names, spaces
from siftwell.errors import Overtaken, SiftwellError, quoted
from siftwell.home import kept_folder
from siftwell.matching import tables
from siftwell.matching.store.contents import Contents, MissingFile, files_of, opened, written
from siftwell.matching.store.decisions import Decision, RecordId
from siftwell.matching.store.revising import Revision
from siftwell.storage import kept

KIND = "duplicate store"
PUBLISHER = f"{__name__}:publish"


@dataclass(frozen=True)
class Seen:
    """A store as it was read. One that does not exist yet has no contents."""

    space: str
    name: str
    folder: str | None = None
    version: int = 0
    contents: Contents | None = None


def _folder(name: str) -> Path:
    return kept_folder() / "duplicates" / name


def row_of(db: Connection, space: str | None, name: str) -> Row[Any]:
    return names.get(db, tables.stores, KIND, name, tables.stores.c.space_id == spaces.get(db, space).id)


def look_at(db: Connection, space: str | None, name: str) -> Seen:
    found = spaces.get(db, space)
    row = names.find(db, tables.stores, name, tables.stores.c.space_id == found.id)
    if row is None:
        return Seen(found.path, names.valid(KIND, name))
    query = select(tables.decisions).where(tables.decisions.c.store_id == row.id).order_by(tables.decisions.c.id)
    decisions = [
        Decision(RecordId(one.left_source, one.left_id), RecordId(one.right_source, one.right_id), one.same)
        for one in db.execute(query)
    ]
    kept().fetch(_folder(row.folder) / name for name in files_of(row.manifest))
    return Seen(found.path, row.name, row.folder, row.version, opened(row.manifest, _folder(row.folder), decisions))


def current(space: str | None, name: str, *, needed: bool) -> Seen:
    def read(db: Connection) -> Seen:
        return look_at(db, space, row_of(db, space, name).name if needed else name)

    with suppress(MissingFile), database.reading() as db:
        return read(db)
    with database.writing() as db:  # a change has swept away the version that was read, and now none can
        return read(db)


def changes_after(store_id: int, version: int) -> Select[Any]:
    """Oldest first."""
    changes, revisions = tables.changes.c, tables.revisions.c
    columns = [changes.version, revisions.time, *changes["change", "old_cluster_id", "new_cluster_id", "records"]]
    same_version = and_(revisions.store_id == changes.store_id, revisions.version == changes.version)
    return (
        select(*columns)
        .where(same_version, changes.store_id == store_id, changes.version > version)
        .order_by(changes.id)
    )


def prepared(seen: Seen, revision: Revision, aside: Path, event: str, *, erase: bool = False) -> dict[str, Any]:
    """Write the next version's new files into `aside`, and give the entry that `commit` takes."""
    return {
        "catalog": database.address(),
        "space": seen.space,
        "name": seen.name,
        "follows": [seen.folder, seen.version],
        "aside": str(aside),
        "manifest": written(revision.contents.tidied(erase=erase), aside),
        "changes": revision.changes.to_pylist(),
        "event": event,
    }


@contextmanager
def publish(run: str, entries: Sequence[Mapping[str, Any]], resumed: bool) -> Iterator[list[str | None]]:
    database.require_address(entries[0]["catalog"])
    with database.writing() as db:
        done = db.scalar(select(tables.revisions.c.id).where(tables.revisions.c.key == run))
        yield [None if done else commit(db, entry, run) for entry in entries]


def commit(db: Connection, entry: Mapping[str, Any], key: str) -> str:
    space, manifest = spaces.get(db, entry["space"]), entry["manifest"]
    row = names.find(db, tables.stores, entry["name"], tables.stores.c.space_id == space.id)
    if ([row.folder, row.version] if row else [None, 0]) != entry["follows"]:
        raise Overtaken(f"The {KIND} {quoted(entry['name'])} has changed meanwhile.", "Run this again.")
    folder, version = row.folder if row else os.urandom(8).hex(), entry["follows"][1] + 1
    database.afterwards(partial(_sweep, folder))
    for file in Path(entry["aside"]).iterdir():
        if not kept().exists(target := _folder(folder) / file.name):
            kept().put(file, target)
    if row:
        db.execute(
            update(tables.stores).where(tables.stores.c.id == row.id), {"version": version, "manifest": manifest}
        )
    else:
        values = {"space_id": space.id, "name": entry["name"], "folder": folder, "version": 1, "manifest": manifest}
        db.execute(insert(tables.stores), values)
    own = {"store_id": row_of(db, space.path, entry["name"]).id, "version": version}
    db.execute(insert(tables.revisions), own | {"key": key, "time": database.now()})
    if entry["changes"]:
        db.execute(insert(tables.changes), [own | change for change in entry["changes"]])
    events.record(db, space.id, f"duplicates.{entry['event']}", entry["name"], records=manifest["records"])
    return f"to the {KIND} {quoted(entry['name'])}"


def rename_in_decisions(db: Connection, store_id: int, names: Mapping[RecordId, RecordId]) -> None:
    own = tables.decisions.c.store_id == store_id
    for one in db.execute(select(tables.decisions).where(own)).all():
        ends = RecordId(one.left_source, one.left_id), RecordId(one.right_source, one.right_id)
        if names.keys() & ends:
            renamed = decision_columns(*sorted(names.get(end, end) for end in ends))
            db.execute(update(tables.decisions).where(tables.decisions.c.id == one.id), renamed)


def decision_columns(left: RecordId, right: RecordId) -> dict[str, str]:
    return {"left_source": left.source, "left_id": left.id, "right_source": right.source, "right_id": right.id}


def remove(db: Connection, row: Row[Any]) -> None:
    db.execute(delete(tables.stores).where(tables.stores.c.id == row.id))
    events.record(db, row.space_id, "duplicates.dropped", row.name)
    database.afterwards(partial(_sweep, row.folder))


def _sweep(folder: str) -> None:
    """Remove the files that the catalog does not name. Under its lock, none is about to be named."""
    with suppress(OSError, SiftwellError), database.writing() as db:  # they are then left for the next change
        manifest = db.scalar(select(tables.stores.c.manifest).where(tables.stores.c.folder == folder))
        if manifest is None:
            kept().remove(_folder(folder))
        else:
            for file in kept().files(_folder(folder)).keys() - {_folder(folder) / name for name in files_of(manifest)}:
                kept().remove(file)
