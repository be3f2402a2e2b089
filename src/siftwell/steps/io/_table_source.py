"""The rows of a database's table or query, for `source` and `load`."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from siftwell.connections.databases import reading
from siftwell.connections.databases.model import Column, Selection, Statement, Table, TableName
from siftwell.connections.databases.session import TableSystem
from siftwell.connections.databases.spool import Spool
from siftwell.connections.databases.watermark import Watermark
from siftwell.engines import Answer
from siftwell.errors import DataError, WorkflowError, counted, quoted
from siftwell.formats.reader import Lines, Reader, Remarks, Scanned, Tools
from siftwell.sql.coerce import as_type, constant
from siftwell.sql.expr import Ref, call, cast, sql
from siftwell.sql.knowledge import Check, Rows
from siftwell.sql.nodes import Scan
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Role, SortKey, Value, find_name, loosely
from siftwell.sql.scope import Scope
from siftwell.steps.context import Context, Glimpse, Outbox, for_each
from siftwell.steps.findings import Findings
from siftwell.steps.io._database import statement
from siftwell.steps.io._moving import may_have_become
from siftwell.steps.io._table_keys import repeated_key, shown_key
from siftwell.steps.io._table_settings import FromTable


class _Spooled(Reader):
    def __init__(self, name: str, spool: Spool, shown: int, tools: Tools) -> None:
        self.file, self._table, self._rows = name, spool.table, spool.rows
        self._columns = spool.columns[:shown]
        self._stored = [type for _, type in tools.describe(self._table)]
        self.headings = [one.column.name for one in self._columns]
        self.notes = [one.remark for one in self._columns if one.remark]

    def scan(self) -> Scanned:
        scan = Scan(self._table, {Ref(): type for type in self._stored}, self._rows)
        cells = [
            Value(cast(ref, one.type), one.type, Role.DECLARED) if one.is_text else Value(ref, type, Role.DECLARED)
            for (ref, type), one in zip(scan.columns.items(), self._columns, strict=False)
        ]
        return Scanned(scan, cells, Lines(scan.position))

    def remarks(self) -> Remarks:
        return Remarks(notes=self.notes)


def _origin(context: Context, settings: FromTable, system: TableSystem) -> TableName | Statement:
    if (settings.table is None) == (settings.query is None):
        raise WorkflowError("A database is read with either `table` or `query`.")
    with context.at("table" if settings.table else "query"):
        return TableName.of(settings.table) if settings.table else statement(settings.query or "", system)


def open_table(context: Context, settings: FromTable, system: TableSystem, position: Mapping[str, Any]) -> Reader:
    """All the rows are fetched now, in one statement, so that every step sees the same ones."""
    named, path = _origin(context, settings, system), context.tools.scratch_file()
    if settings.watermark and not system.transactional:
        with context.at("watermark"):
            raise WorkflowError(f"{system.title} cannot sort a table, so it has no `watermark`.", "Use a `query`.")
    place = partial(context.at, "table" if settings.table else "query")
    with context.at("system" if settings.system else "database"), system.session() as session:
        with place():
            origin = session.table(named) if isinstance(named, TableName) else named
            every = reading.columns_of(session, origin)
        selection, shown, mark = _selection(context, settings, origin, every, position)
        first, glimpse = mark is not None and mark.value is None, context.shared(Glimpse, Glimpse)
        spool = Spool(selection.columns, path, context.memory_bytes)
        context.tools.protect_scratch()
        with place():
            if mark and context.will_publish:
                session.await_writers(mark.marked(selection))
            if context.checking:
                spool.fill([])
            else:
                reading.read(session, replace(selection, limit=glimpse.rows), mark, spool)
    if spool.rows == glimpse.rows:
        glimpse.cut.add(context.step)
    name = f"table {quoted(str(named))}" if isinstance(named, TableName) else "a query"
    reader = _Spooled(f"{name} of {settings.system or system.address}", spool, shown, context.tools)
    if mark:
        reader.position = {"watermark": mark.saved()}
        if first and spool.rows:
            reader.notes.append(f"There was no watermark yet, so all {counted(spool.rows, 'row')} were read.")
    return reader


def _selection(
    context: Context,
    settings: FromTable,
    origin: Table | Statement,
    every: Mapping[str, Column],
    position: Mapping[str, Any],
) -> tuple[Selection, int, Watermark | None]:
    """What to read, and how many of those columns are asked for."""

    def columns(setting: str, names: Sequence[str]) -> list[Column]:
        found = for_each(context, setting, enumerate(names), lambda _, name: every[find_name(name, every)])
        return list(dict.fromkeys(found))

    wanted = columns("fields", settings.fields) or list(every.values())
    marking = columns("watermark", [settings.watermark] if settings.watermark else [])
    stored_key = [every[name] for name in origin.primary_key] if isinstance(origin, Table) else []
    declared = [name for name in every if loosely(name) in map(loosely, settings.primary_key)]
    key = [column.name for column in stored_key] or declared
    mark = Watermark.of(marking[0], key, position.get("watermark")) if marking else None
    order = list(dict.fromkeys([*marking, *stored_key]))
    # With the table's key, a watermark tells apart rows that are alike in all the `fields`.
    read = list(dict.fromkeys([*wanted, *(order if mark else ())]))
    return Selection(origin, list(every.values()), read, order), len(wanted), mark


def modelled(context: Context, settings: FromTable, rows: Relation) -> Relation:
    """With the defaults filled in, in the order of the declared keys, which are checked, and scored by the rules."""
    scope, columns = Scope(rows, context.knowledge), dict(rows.columns)

    def fill(name: str, default: Any) -> None:
        if loosely(name) not in map(loosely, rows.columns):
            columns[name] = replace(constant(default), role=Role.DECLARED)
            return
        value = rows.column(name)
        fitted = scope.strictly(lambda: as_type(scope, constant(default), value.type))
        columns[rows.name_of(name)] = replace(value, expr=call("coalesce", value, fitted), origin=None)

    for_each(context, "defaults", settings.defaults.items(), fill)
    rows = scope.relation(columns)
    keys = {
        setting: for_each(context, setting, enumerate(getattr(settings, setting)), lambda _, name: rows.name_of(name))
        for setting in ("partition_key", "primary_key")
    }
    for setting, names in keys.items():
        with context.at(setting):
            _require_key(context, rows, setting, names)
    if names := [*keys["partition_key"], *keys["primary_key"]]:
        rows = replace(rows, order=(*(SortKey(rows.columns[name].ref) for name in names), *rows.order))
    if settings.rules:
        from siftwell.steps.quality._rules import Rule
        from siftwell.steps.quality.validate import Validate

        rules = [Rule(name=name, check=check) for name, check in settings.rules.items()]
        Validate(input="", rules=rules).judge(context, Scope(rows, context.knowledge))
    return rows


def _require_key(context: Context, rows: Relation, setting: str, names: Sequence[str]) -> None:
    place, checks = context.knowledge.place, context.knowledge.checks

    def filled(counts: Rows) -> bool:
        for name, count in zip(names, counts[0], strict=True):
            if count:
                problem = (
                    f"Column {quoted(name)} is part of the `{setting}`, but is missing in {counted(count, 'row')}."
                )
                raise DataError(problem, place=place)
        return True

    def unique(repeats: Rows) -> bool:
        for *key, count in repeats:
            raise DataError(f"{count:,} rows have the primary key {shown_key(names, key)}.", place=place)
        return True

    if names:
        gaps = {f"n{n}": sql("(count(*) - count({0}))", rows.columns[name]) for n, name in enumerate(names)}
        checks[context.step, setting] = Check(Query(rows.totals(**gaps)), filled)
    if names and setting == "primary_key":
        checks[context.step, "unique"] = Check(repeated_key(rows, names), unique)


def watermarked(
    context: Context, settings: FromTable, system: TableSystem, name: str | None, opened: Callable[[Any], Reader]
) -> Reader:
    """For a `source`, whose watermark is kept under this name or else for its workflow and step."""
    from siftwell.connections import watermarks

    def look_up() -> tuple[dict[str, Any], dict[str, Any]]:
        origin = _origin(context, settings, system)
        what = origin.plain() if isinstance(origin, Statement) else loosely(str(origin))
        digest = hashlib.sha256(repr([loosely(settings.system or system.address), what]).encode()).hexdigest()
        where = watermarks.place(context.space, name or f"{context.workflow_key}: {context.step}", digest)
        if not (position := watermarks.position(where)) and not name and context.will_publish:
            with context.at("watermark"):
                _require_not_renamed(context, watermarks.readers(where))
        return where, position

    where, start = context.knowledge.remember("watermark", look_up)
    reader = opened(start)
    if reader.position and reader.position["watermark"] != start.get("watermark"):
        context.deliver(_Moving(watermarks.PUBLISHER, watermarks.entry(where, start, reader.position)))
    return reader


def _require_not_renamed(context: Context, readers: Sequence[str]) -> None:
    """Under another name, a step or its workflow would read every row again."""
    for reader in readers:
        workflow = reader.rpartition(": ")[0]
        if workflow == context.workflow_key or may_have_become(Path(workflow), Path(context.workflow_key)):
            problem = f"This step has no watermark yet, but there is one under the name {reader!r}."
            hint = "To go on from there, set `processed_by` to that name. To read all rows, set it to any new name."
            raise WorkflowError(problem, hint)


@dataclass(frozen=True)
class _Moving:
    publisher: str
    entry: Mapping[str, Any]
    claim = None

    def check(self, check_file: Callable[[Path, bool], None]) -> None:
        pass

    def queries(self, outbox: Outbox) -> Sequence[Query]:
        return []

    def finish(self, step: str, answers: Sequence[Answer], outbox: Outbox, findings: Findings) -> None:
        outbox.send(self.publisher, self.entry, lambda outcome: None)
