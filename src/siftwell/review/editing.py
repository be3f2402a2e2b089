"""Changing cells. The rules are checked while nothing is locked; the rows' versions then show that this still holds."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from sqlalchemy import Connection, select

from siftwell.access.refusals import Conflict, Forbidden, NotFound
from siftwell.catalog import database
from siftwell.errors import WorkflowError, quoted
from siftwell.review import checking, lookups, selecting, sets, showing, storage, tables, values
from siftwell.review.checking import Judge, Touched
from siftwell.review.layout import Model, Number, Prose, ReviewColumn, ReviewDefinition, column_among
from siftwell.review.selecting import ReviewSelection
from siftwell.review.sets import Actor, SetInfo
from siftwell.review.showing import ReviewRow
from siftwell.review.storage import Cells, Row, flag

MOST_ROWS = 100_000
_UNDOABLE = ("edit", "replace", "undo")


class ReviewEdit(Model):
    row: Number
    version: Number | None
    """The one that was seen. Null edits the row whatever has happened to it."""
    cells: dict[str, Any]


class ReviewReplacement(Model):
    column: str
    find: Prose
    """An empty text finds the empty cells."""
    replace: Prose
    whole_cell: bool = False
    match_case: bool = False


class ReviewEdited(Model):
    change: int | None
    """By which it can be undone. Null if nothing has changed."""
    count: int
    rows: list[ReviewRow]
    """The first of them, as they now are."""
    before: list[dict[str, str | None]]
    """What the changed cells of each held."""


def edit(actor: Actor, name: str, edits: Sequence[ReviewEdit], judge: Judge, *, preview: bool = False) -> ReviewEdited:
    """All of them, or none."""
    _require_few(len(edits))
    with database.reading() as db:
        info = sets.opened(db, actor, name, "editor")
        rows = {row.id: row for row in storage.fetch_among(db, info, "id", {one.row for one in edits})}
        for one in edits:
            if one.row not in rows:
                raise selecting.no_such_row(info, one.row)
            if one.version not in (None, rows[one.row].version):
                raise _conflict(db, rows[one.row])
    named = {name: _editable(info, name) for name in {name for one in edits for name in one.cells}}
    given: dict[ReviewColumn, dict[int, object]] = defaultdict(dict)
    for one in edits:
        for column, value in one.cells.items():
            given[named[column]][one.row] = value
    return _change(actor, info, rows, _admitted(info, given, judge), judge, "edit", preview, shown=len(edits))


def replace(
    actor: Actor, name: str, selection: ReviewSelection, how: ReviewReplacement, judge: Judge, *, preview: bool = False
) -> ReviewEdited:
    """Among the selected rows, in those that can be edited."""
    with database.reading() as db:
        info = sets.opened(db, actor, name, "editor")
        table, column = storage.table_of(info), _editable(info, how.column)
        text = storage.text_of(table, column)
        found = selecting.containing(db, text, how.find) if how.find else text.is_(None)
        changeable = table.c.status.in_(["new", "edited"]), ~table.c.deleted
        rows = storage.fetch(
            db, info, *selecting.selected(db, info, actor.name, selection), *changeable, found, limit=MOST_ROWS + 1
        )
    _require_few(len(rows))
    pattern = re.escape(how.find).join((r"\A", r"\Z") if how.whole_cell else ("", ""))
    substitute = partial(re.compile(pattern, 0 if how.match_case else re.IGNORECASE).sub, lambda _: how.replace)
    before = {row.id: row.cells[column.id] or "" for row in sorted(rows, key=lambda row: row.id)}
    given: dict[int, object] = {id: new for id, old in before.items() if (new := substitute(old)) != old}
    wanted = _admitted(info, {column: given}, judge)
    return _change(actor, info, {row.id: row for row in rows}, wanted, judge, "replace", preview, shown=20)


def undo(actor: Actor, name: str, change: int, judge: Judge) -> ReviewEdited:
    """Put back what an edit or a replacement changed, unless one of those cells has been changed again."""
    entries = tables.history.c
    with database.reading() as db:
        info = sets.opened(db, actor, name, "editor")
        if db.scalar(select(tables.changes.c.action).filter_by(id=change, set_id=info.id)) not in _UNDOABLE:
            raise NotFound(f"The {info.title} has no edit {change}.")
        done = db.execute(select(entries.row, entries.column, entries.old, entries.new).filter_by(change=change)).all()
        rows = {row.id: row for row in storage.fetch_among(db, info, "id", {one.row for one in done})}
        newer = _replaced_by_source(db, info, change, rows)
    for id in {one.column for one in done}:
        _editable(info, info.definition.by_id[id].code)
    if later := sorted({one.row for one in done if rows[one.row].cells[one.column] != one.new}):
        raise selecting.refusal(len(later), later[0], "changed again after that", "")
    wanted: dict[int, Cells] = defaultdict(dict)
    for one in done:
        wanted[one.row][one.column] = newer.get((one.row, one.column, one.old), one.old)
    return _change(actor, info, rows, wanted, judge, "undo", preview=False, shown=20)


def recheck_lookups(actor: Actor, info: SetInfo, before: ReviewDefinition, judge: Judge) -> None:
    """Open rows are marked by the lookups that their columns now have."""
    table = storage.table_of(info)
    is_open, known = table.c.status.in_(["new", "edited"]), before.by_id
    for column in info.definition.columns:
        if column.id not in known or known[column.id].lookup == column.lookup:
            continue
        text, problem, outside = storage.text_of(table, column), flag("lookup", column.id), set[str]()
        if column.lookup:
            with database.reading() as db:
                texts = values.texts_of(db.scalars(select(text).where(is_open).distinct()).all())
            marks = judge.call(partial(lookups.outside, info.space.path, column, texts))
            outside = set(texts.filter(marks).to_pylist())
        with database.writing() as db:
            now = sets.opened(db, actor, info.code, "admin", even_disabled=True)
            if now.revision != info.revision:
                raise Conflict(f"The layout of the {info.title} has changed again before its lookups were checked.")
            tests = [storage.has_item(table.c.problems, problem), *(text.in_(some) for some in storage.chunks(outside))]
            for test in tests:
                rows = storage.fetch(db, info, is_open, test)
                for row in rows:
                    others = [one for one in row.problems if one != problem]
                    row.problems = [*others, problem] if row.cells[column.id] in outside else others
                storage.save(db, now, rows)


def _replaced_by_source(
    db: Connection, info: SetInfo, since: int, rows: Mapping[int, Row]
) -> dict[tuple[int, int, str | None], str | None]:
    """By row, column and a value that the source had sent, what it sends now."""
    entries, changes = tables.history.c, tables.changes.c
    later = select(changes.id).filter_by(set_id=info.id, action="source").where(changes.id > since)
    query = select(entries.row, entries.column, entries.old).where(entries.change.in_(later), entries.column > 0)
    return {(id, column, old): rows[id].as_sent[column] for id, column, old in db.execute(query) if id in rows}


def _require_few(rows: int) -> None:
    if rows > MOST_ROWS:
        raise WorkflowError(f"At most {MOST_ROWS:,} rows can be edited at once.", "Narrow it with a filter.")


def _editable(info: SetInfo, name: str) -> ReviewColumn:
    if not (column := column_among(info.definition.shown, name)).editable:
        raise Forbidden(f"The column {quoted(column.name)} cannot be edited.")
    return column


def _conflict(db: Connection, row: Row) -> Conflict:
    by = db.scalar(select(tables.changes.c.by).filter_by(id=row.version))
    return Conflict(f"{by} has changed row {row.id} since you saw it.", "Nothing was saved. Look at the row again.")


def _admitted(info: SetInfo, given: Mapping[ReviewColumn, Mapping[int, object]], judge: Judge) -> dict[int, Cells]:
    """By row, the cells as they are to be kept."""
    wanted: dict[int, Cells] = defaultdict(dict)
    for column, cells in given.items():
        texts = values.typed_in(column, list(cells.values()))
        if column.lookup and any(texts):
            outside = judge.call(partial(lookups.outside, info.space.path, column, values.texts_of(texts)))
            for index in values.places(outside):
                value, dataset = quoted(str(texts[index])), quoted(column.lookup.dataset)
                raise WorkflowError(f"{value} in column {quoted(column.name)} is not in the lookup {dataset}.")
        for row, text in zip(cells, texts, strict=True):
            wanted[row][column.id] = text
    return wanted


def _put(row: Row, cells: Cells, by: str) -> Touched:
    before = {id: row.cells[id] for id, text in cells.items() if row.cells[id] != text}
    for id in before:
        if row.sent.setdefault(id, row.cells[id]) == cells[id]:
            del row.sent[id]
        row.cells[id] = cells[id]
    settled = {flag(kind, id) for id in before for kind in ("type", "lookup", "source")}
    row.problems = [problem for problem in row.problems if problem not in settled]
    row.editors = list(dict.fromkeys([*row.editors, by])) if row.sent else []
    return Touched(row, before)


def _flag_restored(info: SetInfo, touched: Sequence[Touched], judge: Judge) -> None:
    """What an undo puts back may be a value that nobody could type."""
    for id in {id for one in touched for id in one.before}:
        column, rows = info.definition.by_id[id], [one.row for one in touched if id in one.before]
        texts = values.texts_of([row.cells[id] for row in rows])
        found = {flag("type", id): values.misfits(column.type, texts)}
        if column.lookup:
            found[flag("lookup", id)] = judge.call(partial(lookups.outside, info.space.path, column, texts))
        for problem, marks in found.items():
            for index in values.places(marks):
                rows[index].problems.append(problem)


def _change(
    actor: Actor,
    info: SetInfo,
    rows: Mapping[int, Row],
    wanted: Mapping[int, Cells],
    judge: Judge,
    action: str,
    preview: bool,
    shown: int,
) -> ReviewEdited:
    if locked := [id for id in wanted if not rows[id].is_open or rows[id].deleted]:
        hint = "A row can be edited while it is new or edited, and not deleted."
        raise selecting.refusal(len(locked), locked[0], "cannot be edited", hint)
    changing = {id: cells for id, cells in wanted.items() if rows[id].cells | cells != rows[id].cells}
    touched = [_put(rows[id], cells, actor.name) for id, cells in changing.items()]
    if action == "undo":
        _flag_restored(info, touched, judge)
    verdicts = checking.recheck(info, touched[:shown] if preview else touched, judge)
    for one in touched:
        checking.apply(one.row, verdicts)
    saving = bool(touched) and not preview
    with database.writing() if saving else database.reading() as db:
        change = _save(db, actor, info, touched, verdicts, action) if saving else None
        codes = {column.id: column.code for column in info.definition.columns}
        before = [{codes[id]: text for id, text in one.before.items()} for one in touched[:shown]]
        first = showing.shown(db, info, [one.row for one in touched[:shown]])
    return ReviewEdited(change=change, count=len(touched), rows=first, before=before)


def _save(
    db: Connection, actor: Actor, info: SetInfo, touched: Sequence[Touched], verdicts: checking.Verdicts, action: str
) -> int:
    now = sets.opened(db, actor, info.code, "editor")
    if (now.id, now.revision) != (info.id, info.revision):
        raise Conflict(f"The layout of the {info.title} has just changed.", "Nothing was saved. Try again.")
    rows = {one.row.id: one.row for one in touched}
    if now.last_change != info.last_change:
        _require_unchanged(db, info, rows, verdicts)
    change = storage.begin_change(db, info, actor.name, action)
    for row in rows.values():
        row.version = change
    storage.save(db, info, rows.values(), {id for one in touched for id in one.before})
    entries = [(one.row.id, id, old, one.row.cells[id]) for one in touched for id, old in one.before.items()]
    storage.log(db, info, change, entries)
    checking.apply_to_others(db, info, verdicts, rows.values())
    return change


def _require_unchanged(db: Connection, info: SetInfo, rows: Mapping[int, Row], verdicts: checking.Verdicts) -> None:
    stored = {row.id: row for row in storage.fetch_among(db, info, "id", rows)}
    for id, row in rows.items():
        if id not in stored:
            raise selecting.no_such_row(info, id)
        if stored[id].version != row.version:
            raise _conflict(db, stored[id])
        # Its problems can change without a new version, when another row stops repeating it.
        rules = [problem for problem in stored[id].problems if storage.is_rule(problem)]
        row.problems = [*rules, *(problem for problem in row.problems if not storage.is_rule(problem))]
        row.counted_as = stored[id].counted_as
        checking.apply(row, verdicts)
