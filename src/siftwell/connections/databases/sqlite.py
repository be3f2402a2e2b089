"""SQLite files."""

from __future__ import annotations

import datetime as dt
import os
import sqlite3
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from siftwell.connections.databases import quoting
from siftwell.connections.databases.alchemy import AlchemySession
from siftwell.connections.databases.model import NUMERAL, Bound, Column, Statement, Table, TableName
from siftwell.connections.databases.session import Change, Session, TableSystem
from siftwell.connections.databases.sql_session import PLACE, STAGE, Counted
from siftwell.connections.system import Text
from siftwell.errors import ExternalError, quoted
from siftwell.sql import types
from siftwell.sql.types import Type

if TYPE_CHECKING:
    import pyarrow

_STEPS_BETWEEN_LOOKS = 1_000_000
_NAN = "-?nan"  # which would be stored as NULL
_KEPT_AS_NUMBER = r"-?(0|[1-9][0-9]{0,17}|(0|[1-9][0-9]{0,8})\.[0-9]{1,6})"
_REFUSING = ("SQLITE_CONSTRAINT", "SQLITE_MISMATCH")
_PASSING = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_FULL", "SQLITE_INTERRUPT")


class SQLite(TableSystem):
    """A SQLite database, which is one file."""

    title = "SQLite"
    quotes = quoting.SQLITE

    file: Text
    """The full path of the file. It must exist; an empty file is an empty database."""

    @property
    def address(self) -> str:
        return f"SQLite {os.path.realpath(self.file)}"

    def new_column(self, name: str, type: Type) -> Column | None:
        return Column(name, type, str(type), float_bits=64, lacks=_NAN) if type.kind in ("decimal", "float") else None

    def connect(self, *, writing: bool) -> Session:
        if not os.path.isfile(self.file):
            raise self.failure("The file does not exist", retry=False, hint="For a new database, make an empty file.")
        uri = f"{Path(self.file).absolute().as_uri()}?mode={'rw' if writing else 'ro'}"

        def opened() -> sqlite3.Connection:
            connection = sqlite3.connect(uri, self.timeout, isolation_level=None, uri=True)
            connection.execute("PRAGMA foreign_keys = ON")
            # ATTACH, and VACUUM INTO with it, would reach any other file.
            connection.set_authorizer(lambda deed, *_: sqlite3.SQLITE_DENY if deed == sqlite3.SQLITE_ATTACH else 0)
            return connection

        def limit(db: sa.Connection, cursor: sqlite3.Cursor, *_: object) -> None:
            end = time.monotonic() + self.query_timeout
            cursor.connection.set_progress_handler(lambda: time.monotonic() > end, _STEPS_BETWEEN_LOOKS)

        engine = sa.create_engine("sqlite://", creator=opened, poolclass=sa.NullPool)
        sa.event.listen(engine, "before_cursor_execute", limit)
        sa.event.listen(engine, "begin", lambda db: db.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN"))
        return _Session(self, engine, writing)


class _Session(AlchemySession):
    checks_each_row = False

    def __init__(self, system: SQLite, engine: sa.Engine, writing: bool) -> None:
        super().__init__(system, engine, writing)
        try:
            self._old_orphans = self._orphans() if writing else Counter()
        except ExternalError:
            self.close()
            raise

    def _orphans(self) -> Counter[tuple[Any, ...]]:
        """The rows that break a deferred foreign key. Others who write to the file need not enforce those."""
        deferring = "SELECT name FROM sqlite_master WHERE type = 'table' AND sql LIKE '%INITIALLY%DEFERRED%'"
        check = "SELECT * FROM pragma_foreign_key_check("
        tables = self.rows(Statement.of(deferring))
        return Counter(row for (name,) in tables for row in self.rows(Statement.of(check, Bound(name), ")")))

    def settle(self) -> None:
        for table, _, parent, _ in self._orphans() - self._old_orphans:
            raise self.system.refusal(f"FOREIGN KEY constraint failed, from {quoted(table)} to {quoted(parent)}")

    @property
    def product(self) -> str:
        return "SQLite"

    def version(self) -> str:
        self.tables(None)  # a file that is no database shows only when it is read
        return super().version()

    def failure(self, error: sa.exc.DBAPIError) -> ExternalError:
        name = getattr(error.orig, "sqlite_errorname", "")
        if name.startswith(_REFUSING):
            return self.system.refusal(error.orig)
        hint = "`query_timeout` sets the limit." if name == "SQLITE_INTERRUPT" else None
        return self.system.failure(error.orig, retry=name.startswith(_PASSING), hint=hint)

    def schemas(self) -> list[str]:
        return []

    def describe(self, name: TableName) -> Table | None:
        if (table := super().describe(name._replace(schema=None) if name.schema == "main" else name)) is None:
            return None
        ruled = "SELECT 1 FROM sqlite_master WHERE type = 'table' AND sql LIKE '%ON%CONFLICT%' AND name = "
        return replace(table, may_pass_over=bool(self.rows(Statement.of(ruled, Bound(name.name)))))

    def verb(self, word: str, table: Table) -> str:
        """Only where it is needed, since it also overrules the statements of the table's triggers."""
        return f"{word} OR ABORT" if table.may_pass_over else word

    def insert(self, change: Change, batches: Iterable[pyarrow.RecordBatch]) -> None:
        table, given = change.table, Counted(batches)
        if table.self_references:  # in one statement, a row may refer to a later one
            self.stage(change, given)
            taken = self.run(f"{self.inserting(change)} FROM {STAGE} s ORDER BY {PLACE}")
        else:
            start = f"{self.verb('INSERT', table)} INTO {self.named(table.name)}"
            taken = self.fill(start, change.columns, change, given)
        self.diverted += given.rows - taken if table.plain else 0

    def column(self, found: Any) -> Column:
        """SQLite enforces no length. It keeps a number with a fraction as a float, and any value in any column."""
        column = replace(super().column(found), length=None, lacks=_NAN)
        if column.declared in ("NUMERIC", "JSON"):  # they would make 7 of the text 007
            column = replace(column, alters=NUMERAL, keeps=_KEPT_AS_NUMBER)
        if column.declared == "NUMERIC":  # which is also what it makes of a type that it does not know
            return replace(column, type=None, float_bits=64)
        return replace(column, float_bits=64) if column.type and column.type.kind == "decimal" else column

    def followers(self, table: Table) -> list[tuple[Any, ...]]:
        keys = """
            SELECT NULL, t.name, k."from" FROM sqlite_master t, pragma_foreign_key_list(t.name) k
            WHERE t.type = 'table' AND on_delete NOT IN ('NO ACTION', 'RESTRICT') AND k."table" COLLATE NOCASE =
        """
        return self.rows(Statement.of(keys, Bound(table.name.name)))

    def may_confuse(self, key: Column) -> bool:
        return key.type == types.DATETIME or super().may_confuse(key)

    def sorted_by(self, column: Column) -> str:
        """A time is text here, with a T or a space in the middle."""
        usual = super().sorted_by(column)
        return f"replace({usual}, 'T', ' ')" if column.type == types.DATETIME else usual

    def compared(self, value: Bound) -> Bound:
        is_time = value.like and value.like.type == types.DATETIME
        return value._replace(value=str(value.value).replace("T", " ")) if is_time else value

    def matching(self, change: Change) -> str:
        keys = (change.table.columns[key] for key in change.keys)
        return " AND ".join(f"t.{self.quote(key.name)} {self._equals(key)}" for key in keys)

    def _equals(self, key: Column) -> str:
        """The ways in which programs write one time. Unlike a function of the column, a list can use its index."""
        ours = self.staged(key)
        if key.type != types.DATETIME:
            return f"= {ours}"
        micros = f"substr({ours} || '.000000', 1, 26)"
        millis = f"CASE WHEN {micros} LIKE '%000' THEN substr({micros}, 1, 23) END"
        spellings = ", ".join(
            f"replace({digits}, ' ', '{middle}') || '{zone}'"
            for digits in (ours, micros, millis)
            for middle in " T"
            for zone in ("", "Z", "+00:00")
        )
        return f"IN ({spellings})"

    def deleting(self, change: Change) -> str:
        target = self.named(change.table.name)
        found = f"SELECT {self.listed(change.keys, 't.')} FROM {STAGE} s JOIN {target} t ON {self.matching(change)}"
        return f"DELETE FROM {target} WHERE ({self.listed(change.keys)}) IN ({found})"

    def plain(self, value: Any) -> Any:
        if isinstance(value, Decimal):
            return int(value) if value == int(value) and abs(value) < 2**63 else float(value)
        return str(value) if isinstance(value, dt.date | dt.time) else value

    def type_name(self, type: Type, *, key: bool) -> str:
        return "TEXT" if type == types.TEXT else super().type_name(type, key=key)

    def repeats(self, change: Change) -> str:
        """STAGE lacks the table's collations. A UNION takes them from its first part."""
        keys, target = self.listed(change.keys), self.named(change.table.name)
        both = f"SELECT {keys} FROM {target} WHERE 0 UNION ALL SELECT {keys} FROM {STAGE}"
        return f"SELECT {keys} FROM ({both}) GROUP BY {keys} HAVING count(*) > 1 LIMIT 1"

    def staging(self, change: Change) -> list[str]:
        columns = f"{self.listed(change.columns)}, 0 AS {PLACE} FROM {self.named(change.table.name)}"
        return [f"DROP TABLE IF EXISTS temp.{STAGE}", f"CREATE TEMP TABLE {STAGE} AS SELECT {columns} LIMIT 0"]
