"""Which rows of a set are meant: by filter, by search or by id."""

from __future__ import annotations

import operator
from typing import Annotated, Any, Literal

from pydantic import Field
from sqlalchemy import ColumnElement, Connection, Table, and_, false, func, or_, select

from siftwell.access.refusals import Conflict, NotFound
from siftwell.errors import WorkflowError, counted, quoted
from siftwell.review import storage, tables, values
from siftwell.review.layout import Model, Number, Prose, ReviewColumn, column_among
from siftwell.review.sets import SetInfo
from siftwell.review.storage import Status

MOST_IDS = 10_000
Test = Literal["contains", "equals", "differs", "less", "at_most", "more", "at_least", "empty", "filled", "misfit"]
_COMPARISONS = {"less": operator.lt, "at_most": operator.le, "more": operator.gt, "at_least": operator.ge}
_FEW = 20_000
_DAY = 86_400_000_000


class ReviewCondition(Model):
    column: str
    test: Test = "equals"
    value: Prose = ""


class ReviewFilter(Model):
    """Rows that meet all of this."""

    ids: Annotated[tuple[Number, ...], Field(max_length=MOST_IDS)] | None = None
    statuses: tuple[Status, ...] | None = None
    deleted: bool | None = None
    problems: bool | None = None
    changed: bool | None = None
    rule: Prose | None = None
    """A rule that the row fails."""
    batch: Prose | None = None
    """An empty text stands for the rows that have no batch."""
    search: Annotated[Prose, Field(max_length=1000)] = ""
    conditions: Annotated[tuple[ReviewCondition, ...], Field(max_length=50)] = ()

    @property
    def is_counted(self) -> bool:
        """Whether the set's own counts tell how many rows match."""
        return self.but(statuses=None, deleted=None, problems=None).model_dump() == ReviewFilter().model_dump()


class ReviewSelection(Model):
    """Either `rows` or `where`. If someone else has changed one of the rows since it was seen, nothing is done."""

    rows: Annotated[tuple[Number, ...], Field(max_length=MOST_IDS)] | None = None
    where: ReviewFilter | None = None
    as_of: Number | None = None
    """That of the page on which the rows were seen."""


class SeenSelection(ReviewSelection):
    versions: dict[int, int]
    """Of rows that may have been seen at different times."""


def matching(db: Connection, info: SetInfo, filter: ReviewFilter) -> list[ColumnElement[bool]]:
    table, shown = storage.table_of(info), info.definition.shown
    rows, tests = table.c, list[ColumnElement[bool]]()
    if filter.statuses is not None:
        # The index of statuses is for a few rows. SQLite would take it for many too, and then have to sort them.
        if count(db, info, ReviewFilter(statuses=filter.statuses)) <= _FEW:
            tests.append(rows.status.in_(filter.statuses))
        elif others := {status for status, _, _ in info.counts} - set(filter.statuses):
            tests.append(rows.status.not_in(sorted(others)))
    if filter.ids is not None:
        tests.append(rows.id.in_(filter.ids))
    if filter.deleted is not None:
        tests.append(rows.deleted if filter.deleted else ~rows.deleted)
    for wanted, column in ((filter.problems, rows.problems), (filter.changed, rows.sent)):
        if wanted is not None:
            tests.append(column.is_not(None) if wanted else column.is_(None))
    if filter.rule:
        tests.append(storage.has_item(rows.problems, filter.rule))
    if filter.batch is not None:
        tests.append(storage.text_of(table, batch_column(info)) == (filter.batch or None))
    if search := filter.search.strip():
        tests.append(or_(false(), *(containing(db, storage.text_of(table, column), search) for column in shown)))
    return [*tests, *(_meeting(db, table, column_among(shown, one.column), one) for one in filter.conditions)]


def batch_column(info: SetInfo) -> ReviewColumn:
    if not info.definition.batch_by:
        raise WorkflowError(f"The {info.title} has no batches.", "Choose a column to batch by in its settings.")
    return info.definition.column(info.definition.batch_by)


def containing(db: Connection, text: ColumnElement[str], part: str) -> ColumnElement[bool]:
    """In any letter case. The databases know only that of ASCII, so other letters are spelled out."""
    sqlite = db.dialect.name == "sqlite"
    escaped = ("_" if not one.isascii() else f"/{one}" if one in "/%_" else one for one in part)
    roughly = (text.like if sqlite else text.ilike)(f"%{''.join(escaped)}%", escape="/")
    if part.isascii():
        return roughly
    cases = [{one, *(other for other in (one.lower(), one.upper()) if len(other) == 1)} for one in part]
    plain = "?" if sqlite else "."  # for signs, which `roughly` has looked for
    pattern = "".join(
        f"[{''.join(sorted(letters))}]" if one.isalnum() or not one.isascii() else plain
        for one, letters in zip(part, cases, strict=True)
    )
    return and_(roughly, text.bool_op("GLOB")(f"*{pattern}*") if sqlite else text.regexp_match(pattern))


def _meeting(db: Connection, table: Table, column: ReviewColumn, condition: ReviewCondition) -> ColumnElement[bool]:
    text, rank, test = storage.text_of(table, column), storage.rank_of(table, column), condition.test
    if test in ("empty", "filled", "misfit"):
        return text.is_(None) if test == "empty" else text.is_not(None) & (test == "filled" or rank.is_(None))
    if test == "contains":
        return containing(db, text, condition.value)
    if not condition.value.strip():
        raise WorkflowError(f"The filter on {quoted(column.name)} needs a value.")
    if test in _COMPARISONS:
        value = values.rank_of(column, condition.value)
        value += _DAY - 1 if _is_day(column, condition.value) and test in ("at_most", "more") else type(value)()
        found: ColumnElement[bool] = _COMPARISONS[test](rank, value)
        return found
    try:
        value = values.rank_of(column, condition.value)
        same = rank.between(value, value + _DAY - 1) if _is_day(column, condition.value) else rank == value
    except WorkflowError:  # a value of the wrong type is just what an editor looks for
        same = text == condition.value
    return same if test == "equals" else ~func.coalesce(same, false())


def _is_day(column: ReviewColumn, text: str) -> bool:
    return column.type == "date" and ":" not in text


def count(db: Connection, info: SetInfo, filter: ReviewFilter) -> int:
    if not filter.is_counted:
        query = select(func.count()).select_from(storage.table_of(info)).where(*matching(db, info, filter))
        return db.scalar(query) or 0
    return sum(
        rows
        for (status, deleted, faulty), rows in info.counts.items()
        if status in (storage.STATUSES if filter.statuses is None else filter.statuses)
        and filter.deleted in (None, deleted)
        and filter.problems in (None, faulty)
    )


def selected(db: Connection, info: SetInfo, by: str, selection: ReviewSelection) -> list[ColumnElement[bool]]:
    rows = storage.table_of(info).c
    if selection.where is not None and selection.rows is None:
        tests = matching(db, info, selection.where)
    elif selection.rows is not None and selection.where is None:
        tests = [rows.id.in_(selection.rows)]
        stored = {row.id: row.version for row in db.execute(select(rows.id, rows.version).where(*tests))}
        for id in sorted(set(selection.rows) - stored.keys()):
            raise no_such_row(info, id)
        seen = selection.versions if isinstance(selection, SeenSelection) else {}
        if changed := [id for id, version in seen.items() if stored[id] != version]:
            raise refusal(len(changed), min(changed), "changed since you looked", "Look again.")
    else:
        raise WorkflowError("Name either some rows or a filter.")
    if selection.as_of is not None and selection.as_of < info.last_change:
        changes = tables.changes.c
        by_others = (changes.by != by) | changes.action.in_(["load", "source"])
        unseen = select(changes.id).where(changes.set_id == info.id, changes.id > selection.as_of, by_others)
        if db.scalar(unseen.limit(1)):
            refuse_any(db, info, [*tests, rows.version.in_(unseen)], "changed since you looked", "Look again.")
    return tests


def no_such_row(info: SetInfo, id: int) -> NotFound:
    return NotFound(f"The {info.title} has no row {id}.")


def refuse_any(db: Connection, info: SetInfo, tests: list[Any], what: str, hint: str) -> None:
    rows = storage.table_of(info).c
    found, first = db.execute(select(func.count(), func.min(rows.id)).where(*tests)).one()
    if found:
        raise refusal(found, first, what, hint)


def refusal(rows: int, first: int, what: str, hint: str) -> Conflict:
    subject = f"Row {first}" if rows == 1 else f"Row {first} and {counted(rows - 1, 'other')}"
    return Conflict(f"{subject} {what}.", f"Nothing was done. {hint}".strip())
