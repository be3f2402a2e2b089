"""Copies a catalog's rows into another of the same revision, whichever database either is on."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy import Connection, Table

from siftwell.catalog.tables import metadata
from siftwell.review import sets, storage

_ROWS_AT_ONCE = 5000


def tables() -> list[Table]:
    """Each after those that it refers to."""
    for file in Path(__file__).parents[1].glob("*/tables.py"):
        import_module(f"siftwell.{file.parent.name}.tables")
    return metadata.sorted_tables


def copy(source: Connection, target: Connection) -> None:
    """In place of the few rows that a new catalog has."""
    for table in reversed(tables()):
        target.execute(sa.delete(table))
    for table in tables():
        _copy_rows(source, target, table)
        _set_last_id(target, table, _last_id(source, table))
    for info in sets.everywhere(source):
        storage.create(target, info)
        _copy_rows(source, target, storage.table_of(info))


def _copy_rows(source: Connection, target: Connection, table: Table) -> None:
    """JSON goes as text, which keeps its numbers and tells a JSON null from a missing value."""
    is_json = {column.name: isinstance(column.type, sa.JSON) for column in table.c}
    read = [sa.cast(column, sa.Text).label(column.name) if is_json[column.name] else column for column in table.c]
    written = sa.table(table.name, *(sa.column(one.name, None if is_json[one.name] else one.type) for one in table.c))
    rows = source.execute(sa.select(*read).order_by(table.c.id).execution_options(yield_per=_ROWS_AT_ONCE))
    for some in rows.mappings().partitions():
        target.execute(sa.insert(written), list(map(dict, some)))


def _last_id(db: Connection, table: Table) -> int:
    """Also of a row that was deleted, since an id is never used twice."""
    if db.dialect.name == "sqlite":
        query = "SELECT seq FROM sqlite_sequence WHERE name = :name"
    else:
        query = "SELECT pg_sequence_last_value(pg_get_serial_sequence(:name, 'id')::regclass)"
    return max(db.scalar(sa.text(query), {"name": table.name}) or 0, db.scalar(sa.func.max(table.c.id)) or 0)


def _set_last_id(db: Connection, table: Table, id: int) -> None:
    values = {"name": table.name, "id": id}
    if db.dialect.name == "sqlite":
        db.execute(sa.text("DELETE FROM sqlite_sequence WHERE name = :name"), values)
        db.execute(sa.text("INSERT INTO sqlite_sequence VALUES (:name, :id)"), values)
    else:
        db.execute(sa.text("SELECT setval(pg_get_serial_sequence(:name, 'id'), :id + 1, false)"), values)
