"""Rows, batches and history as people see them. Nothing of an always hidden column gets out through here."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

from pydantic import Field
from sqlalchemy import ColumnElement, Connection, func, select

from siftwell.catalog import database
from siftwell.review import checking, memory, selecting, storage, tables
from siftwell.review.layout import Model, Number, Time, column_among
from siftwell.review.selecting import ReviewFilter
from siftwell.review.sets import SetInfo
from siftwell.review.storage import Row, Status

BatchStatus = Literal["new", "in_progress", "approved", "committed"]


class ReviewProblem(Model):
    rule: str | None
    """Null for what the set has found itself, such as a value of the wrong type."""
    message: str
    columns: list[str]
    accepted: bool
    """Whether an exception is in force."""


class ReviewRow(Model):
    id: int
    version: int
    status: Status
    deleted: bool
    cells: dict[str, str | None]
    """By technical name, as text."""
    sent: dict[str, str | None]
    """What the source sent, for the cells that have been changed."""
    problems: list[ReviewProblem]
    editors: list[str]
    approver: str | None
    reason: str | None


class ReviewQuery(Model):
    where: ReviewFilter = ReviewFilter()
    sort: str | None = None
    descending: bool = False
    offset: Number = 0
    limit: Annotated[int, Field(ge=0, le=10_000)] = 100


class ReviewPage(Model):
    rows: list[ReviewRow]
    total: int | None
    """Null if that would take a count of its own."""
    as_of: int


class ReviewCounts(Model):
    new: int = 0
    edited: int = 0
    approved: int = 0
    committed: int = 0
    deleted: int = 0
    """These are also among the others."""


class ReviewBatch(Model):
    name: str
    status: BatchStatus
    counts: ReviewCounts


class ReviewEvent(Model):
    change: int
    time: Time
    by: str
    action: str
    column: str | None = None
    old: str | None = None
    new: str | None = None
    reason: str | None = None


def shown(db: Connection, info: SetInfo, rows: Sequence[Row]) -> list[ReviewRow]:
    definition = info.definition
    codes = {column.id: column.code for column in definition.shown}
    books = checking.rulebooks(db, (row.rulebook for row in rows))
    accepted = memory.accepted_in(db, info, [row for row in rows if row.problems], database.now())

    def problem(row: Row, name: str) -> ReviewProblem:
        message, columns = checking.described(name, books[row.rulebook], definition)
        rule, on = name if storage.is_rule(name) else None, [codes[id] for id in columns if id in codes]
        return ReviewProblem(rule=rule, message=message, columns=on, accepted=name in accepted.get(row.id, ()))

    return [
        ReviewRow(
            id=row.id,
            version=row.version,
            status=row.status,
            deleted=row.deleted,
            cells={code: row.cells[id] for id, code in codes.items()},
            sent={codes[id]: text for id, text in row.sent.items() if id in codes},
            problems=[problem(row, name) for name in row.problems],
            editors=row.editors,
            approver=row.approver,
            reason=row.reason,
        )
        for row in rows
    ]


def page(db: Connection, info: SetInfo, query: ReviewQuery) -> ReviewPage:
    """Missing values and those of the wrong type come last in either direction."""
    table = storage.table_of(info)
    total = selecting.count(db, info, query.where) if query.where.is_counted else None
    matching = select(table.c.id).where(*selecting.matching(db, info, query.where))
    offset, limit = query.offset, query.limit
    if total is not None:
        limit = max(min(limit, total - offset), 0)  # so that the last match ends the scan
    from_end = total is not None and not query.sort and 2 * offset > total
    if query.sort:
        rank = storage.rank_of(table, column_among(info.definition.shown, query.sort))
        matching = matching.order_by((rank.desc() if query.descending else rank.asc()).nulls_last(), table.c.id)
    else:
        matching = matching.order_by(table.c.id.desc() if query.descending != from_end else table.c.id)
    skipped = max(total - offset - limit, 0) if total is not None and from_end else offset
    ids = db.scalars(matching.offset(skipped).limit(limit)).all()[:: -1 if from_end else 1]
    if total is None and len(ids) < query.limit and (ids or not query.offset):
        total = query.offset + len(ids)
    rows = {row.id: row for row in storage.fetch_among(db, info, "id", ids)}
    return ReviewPage(rows=shown(db, info, [rows[id] for id in ids]), total=total, as_of=info.last_change)


def counts_of(rows: Mapping[storage.Kind, int]) -> ReviewCounts:
    counts: Counter[str] = Counter()
    for (status, deleted, _), count in rows.items():
        counts.update({status: count, "deleted": count * deleted})
    return ReviewCounts(**counts)


def batches(db: Connection, info: SetInfo) -> list[ReviewBatch]:
    table, column = storage.table_of(info), selecting.batch_column(info)
    name, kinds = storage.text_of(table, column), {status for status, _, _ in info.counts}
    tests: dict[str, ColumnElement[bool]] = {status: table.c.status == status for status in sorted(kinds)}
    tests["deleted"] = table.c.deleted
    counted = select(name, *(func.count().filter(test) for test in tests.values())).group_by(name)
    found = {text or "": dict(zip(tests, counts, strict=True)) for text, *counts in db.execute(counted)}

    def batch(name: str) -> ReviewBatch:
        first, *others = (status for status in storage.STATUSES if found[name].get(status))
        status: BatchStatus = "in_progress" if others or first == "edited" else first
        return ReviewBatch(name=name, status=status, counts=ReviewCounts(**found[name]))

    return list(map(batch, sorted(found, key=lambda name: (len(name) * (column.type == "integer"), name))))


def batch_count(db: Connection, info: SetInfo) -> int | None:
    if info.disabled or not info.definition.batch_by:
        return None
    name = storage.text_of(storage.table_of(info), selecting.batch_column(info))
    # From one name to the next in the index, which neither database would think of.
    names = select(func.min(name).label("name")).cte(recursive=True)
    following = select(func.min(name)).where(name > names.c.name).scalar_subquery()
    names = names.union_all(select(following).where(names.c.name.is_not(None)))
    named, unnamed = db.execute(select(func.count(names.c.name), select(name).where(name.is_(None)).exists())).one()
    return int(named + unnamed)


def rules(db: Connection, info: SetInfo) -> list[str]:
    ids = db.scalars(select(tables.rulebooks.c.id).filter_by(set_id=info.id))
    return sorted({check.name for book in checking.rulebooks(db, ids).values() for check in book.checks})


def history(db: Connection, info: SetInfo, row: int) -> list[ReviewEvent]:
    """Oldest first."""
    rows, entries, changes = storage.table_of(info).c, tables.history.c, tables.changes.c
    if (load := db.scalar(select(rows.load).where(rows.id == row))) is None:
        raise selecting.no_such_row(info, row)
    signed = changes.id.label("change"), changes.time, changes.by, changes.action
    query = select(*signed, entries.column, entries.old, entries.new, entries.reason).order_by(entries.id)
    later = db.execute(query.where(entries.change == changes.id, entries.set_id == info.id, entries.row == row))
    codes: dict[int | None, str | None] = {column.id: column.code for column in info.definition.shown}
    codes[None] = None
    return [
        ReviewEvent(**db.execute(select(*signed).where(changes.id == load)).one()._mapping),
        *(ReviewEvent(**{**one._mapping, "column": codes[one.column]}) for one in later if one.column in codes),
    ]
