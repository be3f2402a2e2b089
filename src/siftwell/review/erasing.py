"""Takes all that review holds about certain people out of the catalog, disabled sets included."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, Table, delete, select

from siftwell.catalog.spaces import SpaceInfo
from siftwell.review import memory, sets, storage, tables
from siftwell.review.layout import KEY_JOINT, ReviewColumn, is_missing, shortest
from siftwell.review.sets import SetInfo

_BY_KEY = {"exceptions": tables.exceptions, "issues": tables.issues, "purged": tables.purged}


class Erased(NamedTuple):
    review_set: str
    rows: int
    history: int
    corrections: int
    exceptions: int
    issues: int
    purged: int  # the keys that are kept of purged rows


def erase(db: Connection, space: SpaceInfo, column: str, values: Collection[str], *, dry_run: bool) -> list[Erased]:
    """In each set with this column: the rows in which it has or had one of these values, and all under their keys.

    The values are compared as text, exactly. Sets that hold none of them are left out of the result.
    """
    found = [
        _erase(db, info, known, set(values), dry_run)
        for info in sets.every(db, space)
        if (known := info.definition.find(column))
    ]
    return [one for one in found if any(one[1:])]


def _erase(db: Connection, info: SetInfo, column: ReviewColumn, values: set[str], dry_run: bool) -> Erased:
    history, key = tables.history.c, info.definition.key_columns
    place = key.index(column) if column in key else None
    in_keys = {shortest(column.type, value) for value in values}

    def names_one(text: str | None) -> bool:
        return place is not None and text is not None and not in_keys.isdisjoint(text.split(KEY_JOINT)[place:][:1])

    edits = select(history.row, history.old, history.new).filter_by(set_id=info.id, column=column.id)
    earlier = {row for row, old, new in db.execute(edits) if old in values or new in values}
    rows = [*storage.fetch_among(db, info, f"c{column.id}", values), *storage.fetch_among(db, info, "id", earlier)]
    ids, keys = {row.id for row in rows}, {text for row in rows for text in (row.key, row.key_now(key))}
    remembered = db.execute(select(tables.corrections).filter_by(set_id=info.id)).all()
    for one in remembered:
        twin = memory.twin_of(one.twin)
        cells = {one.wrong, one.right} if one.column == column.id else set()
        cells |= {text for id, text in zip(*twin[:2], strict=True) if id == column.id} if twin else set()
        if cells & values or names_one(one.key):
            keys.add(one.key)
            ids.add(one.row)
    keys = {text for text in keys if not is_missing(text)}

    def theirs(table: Table) -> list[int]:
        texts = [table.c[name] for name in ("key", "new_key") if name in table.c]
        found = db.execute(select(table.c.id, *texts).where(table.c.set_id == info.id))
        return [id for id, *own in found if any(text in keys or names_one(text) for text in own)]

    doomed = {name: theirs(table) for name, table in _BY_KEY.items()}
    doomed["corrections"] = [one.id for one in remembered if one.row in ids or one.key in keys]
    entries = select(history.id).filter_by(set_id=info.id)
    logged = sum(len(db.scalars(entries.where(history.row.in_(some))).all()) for some in storage.chunks(ids))
    present = len(storage.fetch_among(db, info, "id", ids))
    erased = Erased(info.code, present, logged, **{name: len(found) for name, found in doomed.items()})
    if not dry_run and any(erased[1:]):
        storage.remove(db, info, ids)
        for name, table in {**_BY_KEY, "corrections": tables.corrections}.items():
            for some in storage.chunks(doomed[name]):
                db.execute(delete(table).where(table.c.id.in_(some)))
        storage.begin_change(db, info, "", "erase")
        info.log(db, "erased", rows=present)
    return erased
