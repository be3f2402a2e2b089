"""What outlasts a row: approved corrections and deletions, accepted exceptions, and that it was reviewed."""

from __future__ import annotations

import datetime as dt
import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, delete, insert, select

from siftwell.access.refusals import NotFound
from siftwell.catalog import database, names
from siftwell.errors import WorkflowError
from siftwell.review import checking, storage, tables
from siftwell.review.layout import Model, Time, is_missing
from siftwell.review.sets import SetInfo
from siftwell.review.storage import Cells, Row
from siftwell.review.values import Likeness

Kept = Literal["correction", "exception"]


class ReviewCorrection(Model):
    id: int
    key: list[str | None]
    column: str | None
    """Null if the row is deleted."""
    wrong: str | None
    right: str | None
    by: str
    time: Time


class ReviewException(Model):
    id: int
    key: list[str | None]
    rule: str
    reason: str
    until: Time
    by: str
    time: Time


class Twin(NamedTuple):
    """All the cells of a row, and how many rows with the same cells come before it."""

    columns: tuple[int, ...]
    cells: tuple[str | None, ...]
    copy: int


@dataclass(frozen=True, slots=True)
class Correction:
    id: int  # rises in the order of approval
    row: int
    key: str
    column: int | None
    wrong: str | None
    right: str | None
    twin: Twin | None


def remember(db: Connection, info: SetInfo, rows: Sequence[Row], by: str) -> None:
    """A deletion, and a correction of a row whose key others share, hold only for a row with the very same cells."""
    books, found = checking.rulebooks(db, (row.rulebook for row in rows)), list[dict[str, Any]]()
    signed = {"set_id": info.id, "by": by, "time": database.now()}
    for row in sorted(rows, key=lambda row: row.id):
        twin = None
        if row.deleted or row.copy is not None:
            sent = row.as_sent
            columns = [id for id in books[row.rulebook].compared if id in sent]
            twin = json.dumps([columns, [sent[id] for id in columns], row.copy or 0], ensure_ascii=False)
        changes = [(None, None, None)] if row.deleted else [(id, old, row.cells[id]) for id, old in row.sent.items()]
        own = {**signed, "row": row.id, "key": row.key, "twin": twin}
        found += [{**own, "column": column, "wrong": wrong, "right": right} for column, wrong, right in changes]
    withdraw(db, info, (row.id for row in rows if not row.deleted))
    if found:
        db.execute(insert(tables.corrections), found)


def withdraw(db: Connection, info: SetInfo, rows: Iterable[int]) -> None:
    known = tables.corrections
    for some in storage.chunks(rows):
        db.execute(delete(known).where(known.c.set_id == info.id, known.c.row.in_(some)))


def corrections(db: Connection, info: SetInfo) -> list[Correction]:
    """In the order in which they were approved."""
    known = tables.corrections.c
    query = select(*known["id", "row", "key", "column", "wrong", "right", "twin"]).filter_by(set_id=info.id)
    found = db.execute(query.order_by(known.id))
    return [Correction(**{**one._mapping, "twin": twin_of(one.twin)}) for one in found]


def twin_of(stored: str | None) -> Twin | None:
    if stored is None:
        return None
    columns, cells, copy = json.loads(stored)
    return Twin(tuple(columns), tuple(cells), copy)


def listed_corrections(db: Connection, info: SetInfo, offset: int, limit: int) -> list[ReviewCorrection]:
    """Newest first."""
    known, definition = tables.corrections.c, info.definition
    codes = {column.id: column.code for column in definition.shown}
    query = select(*known["id", "key", "column", "wrong", "right", "by", "time"]).filter_by(set_id=info.id)
    query = query.where(known.column.is_(None) | known.column.in_(codes)).order_by(known.id.desc())
    return [
        ReviewCorrection(**{**one._mapping, "key": definition.shown_key(one.key), "column": codes.get(one.column)})
        for one in db.execute(query.offset(offset).limit(limit))
    ]


def forget(db: Connection, info: SetInfo, by: str, kind: Kept, id: int) -> None:
    table = {"correction": tables.corrections, "exception": tables.exceptions}[kind]
    if not 0 < id < 2**31 or not db.execute(delete(table).filter_by(set_id=info.id, id=id)).rowcount:
        raise NotFound(f"The {info.title} has no {kind} {id}.")
    storage.begin_change(db, info, by, f"forget_{kind}")
    info.log(db, f"{kind}_forgotten", id=id)


def accept(
    db: Connection,
    info: SetInfo,
    by: str,
    failures: Collection[tuple[str, str]],
    reason: str | None,
    until: dt.datetime,
) -> None:
    """Each failure is a key and a rule. A new exception replaces the old one."""
    known, now = tables.exceptions, database.now()
    until = until.astimezone(dt.UTC).replace(tzinfo=None) if until.tzinfo else until
    if not (reason := names.storable(reason or "").strip()):
        raise WorkflowError("An exception needs a reason.")
    if until <= now:
        raise WorkflowError("The expiry of an exception must be in the future.")
    if any(is_missing(key) for key, _ in failures):
        raise WorkflowError("A row without a key cannot have an exception, since later runs would not know it.")
    before = _exceptions_of(db, info, {key for key, _ in failures})
    for some in storage.chunks(one.id for one in before if (one.key, one.rule) in failures):
        db.execute(delete(known).where(known.c.id.in_(some)))
    if failures:
        signed = {"set_id": info.id, "reason": reason, "until": until, "by": by, "time": now}
        db.execute(insert(known), [{**signed, "key": key, "rule": rule} for key, rule in sorted(failures)])
        storage.begin_change(db, info, by, "accept")
        info.log(db, "exceptions_accepted", count=len(failures))


def accept_rows(
    db: Connection, info: SetInfo, by: str, rows: Sequence[Row], reason: str | None, until: dt.datetime
) -> None:
    """Under their corrected keys, which are the ones that `validate` will see."""
    key = info.definition.key_columns
    failures = {(row.key_now(key), rule) for row in rows for rule in row.problems if storage.is_rule(rule)}
    if failures:
        accept(db, info, by, failures, reason, until)


def _exceptions_of(db: Connection, info: SetInfo, keys: Iterable[str]) -> list[Any]:
    query = select(tables.exceptions).filter_by(set_id=info.id)
    return [one for some in storage.chunks(keys) for one in db.execute(query.where(tables.exceptions.c.key.in_(some)))]


def accepted(db: Connection, info: SetInfo, now: dt.datetime, keys: Iterable[str] | None = None) -> dict[str, set[str]]:
    """By key, the rules that it may fail."""
    every = select(tables.exceptions).filter_by(set_id=info.id).where(tables.exceptions.c.until > now)
    rules = defaultdict(set)
    for one in db.execute(every) if keys is None else _exceptions_of(db, info, keys):
        if one.until > now:
            rules[one.key].add(one.rule)
    return dict(rules)


def accepted_in(db: Connection, info: SetInfo, rows: Sequence[Row], now: dt.datetime) -> dict[int, set[str]]:
    columns = info.definition.key_columns
    keys = {row.id: row.key_now(columns) for row in rows}
    rules = accepted(db, info, now, set(keys.values()))
    return {id: rules[key] for id, key in keys.items() if key in rules}


def listed_exceptions(db: Connection, info: SetInfo, offset: int, limit: int) -> list[ReviewException]:
    """Newest first, with those that have expired."""
    known = tables.exceptions.c
    query = select(*known["id", "key", "rule", "reason", "until", "by", "time"]).filter_by(set_id=info.id)
    return [
        ReviewException(**{**one._mapping, "key": info.definition.shown_key(one.key)})
        for one in db.execute(query.order_by(known.id.desc()).offset(offset).limit(limit))
    ]


def digest(cells: Cells, columns: Sequence[int], like: Likeness) -> str:
    """It begins with a bit for each column that it is about."""
    filled = [(id, like(id, cells[id])) for id in columns if cells.get(id) is not None]
    hashed = hashlib.blake2b(json.dumps(filled).encode(), digest_size=16).hexdigest()
    return f"{sum(1 << id for id in columns):x} {hashed}"


def columns_in(digest: str) -> tuple[int, ...]:
    return _bits(digest.partition(" ")[0])


@lru_cache(100)
def _bits(number: str) -> tuple[int, ...]:
    return tuple(place for place, bit in enumerate(reversed(f"{int(number, 16):b}")) if bit == "1")


def remember_purged(db: Connection, info: SetInfo, rows: Sequence[Row]) -> None:
    books = checking.rulebooks(db, (row.rulebook for row in rows))
    compared, key = {id: book.compared for id, book in books.items()}, info.definition.key_columns
    like = Likeness(info.definition)
    traces: dict[str, list[Any]] = {
        "set_id": [info.id] * len(rows),
        "key": [row.key for row in rows],
        "new_key": [now if (now := row.key_now(key)) != row.key else None for row in rows],
        "sent": [digest(row.as_sent, compared[row.rulebook], like) for row in rows],
        "approved": [digest(row.cells, compared[row.rulebook], like) for row in rows],
    }
    storage.insert_many(db, tables.purged, traces)
