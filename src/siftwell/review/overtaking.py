"""A later run lets a row pass that is still in the set. It must not be delivered twice."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from sqlalchemy import Connection, select

from siftwell.review import lifecycle, storage
from siftwell.review.layout import is_missing
from siftwell.review.sets import SetInfo
from siftwell.review.storage import Cells, Row, flag
from siftwell.review.values import Likeness

# By a key of which the run saw no row fail, the rows that passed. They matter only if the set's row is approved.
Passing = Mapping[str, Sequence[Cells]]


def changed_columns(row: Row, cells: Cells, compared: Iterable[int], like: Likeness) -> list[int]:
    """The columns in which the source now sends neither what it sent before nor what people made of that."""
    return [
        id
        for id in compared
        if cells[id] != row.cells[id]
        and like(id, cells[id]) not in (like(id, row.cells[id]), like(id, row.sent.get(id, row.cells[id])))
    ]


def log_unapproval(db: Connection, info: SetInfo, ids: Sequence[int]) -> None:
    if ids:
        unapproval = storage.begin_change(db, info, "The source's change", "unapprove")
        storage.log(db, info, unapproval, [(id, None, None, None) for id in ids])


def supersede(db: Connection, info: SetInfo, change: int, passing: Passing, keys: set[str]) -> int:
    """A row that has since passed would be delivered a second time, perhaps over newer values."""
    like, key = Likeness(info.definition), info.definition.key_columns

    keys = {text for text in keys if not is_missing(text)}

    def is_superseded(row: Row) -> bool:
        if row.is_open:
            return row.key in keys and flag("passes") not in row.problems
        if row.status == "committed" or row.deleted or row.copy is not None:
            return False
        passed = [cells for text in {row.key, row.key_now(key)} & keys for cells in passing[text]]
        return bool(passed) and all(changed_columns(row, cells, cells, like) for cells in passed)

    rows = list(filter(is_superseded, storage.fetch_by_key(db, info, keys)))
    reopened = [row.id for row in rows if not row.is_open]
    for row in rows:
        row.problems, row.version = list(dict.fromkeys([*row.problems, flag("passes")])), change
        if not row.is_open:
            row.status, row.approver, row.reason = "edited", None, None
    storage.save(db, info, rows)
    storage.log(db, info, change, [(row.id, None, None, None) for row in rows])
    log_unapproval(db, info, reopened)  # their corrections stay, since those may be why they passed
    return len(rows)


def commit_passed(db: Connection, info: SetInfo, by: str, passing: Passing, keys: set[str]) -> int:
    """The approved rows that the run has delivered, just as they were approved. Each row that passed stands for one."""
    like, key = Likeness(info.definition), info.definition.key_columns
    unclaimed, versions = {text: list(passing[text]) for text in keys}, {}
    for row in storage.fetch_by_key(db, info, keys):
        if row.status == "approved" and not row.deleted:
            passed = unclaimed.get(row.key_now(key), [])
            same = (
                one for one in passed if one.keys() >= row.sent.keys() and like.of(one, one) == like.of(row.cells, one)
            )
            if (cells := next(same, None)) is not None:
                passed.remove(cells)
                versions[row.id] = row.version
    lifecycle.commit(db, info, by, versions, skip_changed=False)
    return len(versions)


def open_keys(db: Connection, info: SetInfo) -> list[str]:
    rows = storage.table_of(info).c
    keys = db.scalars(select(rows.key).where(rows.status.in_(["new", "edited"])))
    return [key for key in set(keys) if not is_missing(key)]


def approved_keys(db: Connection, info: SetInfo) -> list[str]:
    rows = storage.table_of(info).c
    found = db.execute(select(rows.key, rows.new_key).where(rows.status == "approved"))
    return list({key for keys in found for key in keys if key is not None})
