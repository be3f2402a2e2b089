"""The statements that all SQL databases share. Names in them are quoted, and values are bound."""

from __future__ import annotations

import time
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, ClassVar

from siftwell.connections.databases.model import (
    Age,
    Bound,
    Column,
    Selection,
    Statement,
    Table,
    TableName,
    double_quoted,
)
from siftwell.connections.databases.session import Change, Session, TableSystem
from siftwell.errors import DataError, ExternalError, quoted
from siftwell.sql.types import Type

if TYPE_CHECKING:
    import pyarrow

STAGE = "siftwell_rows"
PLACE = "siftwell_place"
_LOOK_SECONDS, _BRIEF_SECONDS = 0.05, 0.5


class SqlSession(Session):
    """To update and delete, it loads the rows into a temporary table, and joins that to the target."""

    system: TableSystem
    for_update: ClassVar[str] = ""  # makes a SELECT see what was committed since the transaction began
    table_options: ClassVar[str] = ""

    @abstractmethod
    def rows(self, statement: Statement) -> list[tuple[Any, ...]]: ...

    @abstractmethod
    def type_name(self, type: Type, *, key: bool) -> str: ...

    @abstractmethod
    def insert(self, change: Change, batches: Iterable[pyarrow.RecordBatch]) -> None: ...

    @abstractmethod
    def stage(self, change: Change, batches: Iterable[pyarrow.RecordBatch]) -> None:
        """Fill a new temporary table STAGE with the change's columns, and then PLACE."""

    @abstractmethod
    def followers(self, table: Table) -> list[tuple[Any, ...]]:
        """The schema, table and column of each foreign key that acts when a row of this table is deleted."""

    def quote(self, name: str) -> str:
        return double_quoted(name)

    def named(self, name: TableName) -> str:
        return ".".join(self.quote(part) for part in name if part)

    def listed(self, names: Iterable[str], prefix: str = "") -> str:
        return ", ".join(prefix + self.quote(name) for name in names)

    def run(self, sql: str) -> int:
        return self.execute(Statement.of(sql))

    def cell(self, column: Column) -> str:
        """How a column is selected."""
        return self.quote(column.name)

    def staged(self, column: Column) -> str:
        """How a column of STAGE, as `s`, goes into the table."""
        return f"s.{self.quote(column.name)}"

    def sorted_by(self, column: Column) -> str:
        """How a column of `q` is compared."""
        return f"q.{self.quote(column.name)}"

    def compared(self, value: Bound) -> Bound:
        """A value that was read, as it equals `sorted_by` of its column."""
        return value

    def aliased(self, origin: Table | Statement) -> Statement:
        return Statement.of(
            self.named(origin.name) if isinstance(origin, Table) else Statement.of("(", origin, "\n)"), " q"
        )

    def select(self, selection: Selection) -> Statement:
        cells, where = Statement.of(", ".join(map(self.cell, selection.columns))), Statement.of()
        if marking := selection.marking:
            column, age = self.sorted_by(marking.column), Statement.of(f"{Age.NEW:d}")
            if marking.highest:
                highest = self.compared(marking.highest)
                older = f"CASE WHEN {column} < ", highest, f" THEN {Age.OLD:d} WHEN {column} = ", highest
                age = Statement.of(*older, f" THEN {Age.HIGHEST:d} ELSE {Age.NEW:d} END")
            rank = f"dense_rank() OVER (ORDER BY {column}) AS {PLACE}"
            cells = Statement.of(cells, ", ", age, f" AS siftwell_age, {rank}")
            if marking.start:
                or_missing = "" if marking.column.required else f" OR {column} IS NULL"
                where = Statement.of(f" WHERE {column} >= ", self.compared(marking.start), or_missing)
        order = ", ".join(map(self.sorted_by, selection.order))
        source = self.aliased(selection.origin)
        return Statement.of("SELECT ", cells, " FROM ", source, where, f" ORDER BY {order}" if order else "")

    def await_ends(self, watch: Callable[[], Callable[[], bool]]) -> None:
        """`watch` notes the transactions that are writing now, and gives a way to ask whether one is still open.

        Those that begin during a long wait are waited for in turn. A brief one is left to the watermark's overlap.
        """
        deadline = time.monotonic() + self.system.timeout
        while True:
            is_open, looks = watch(), 0
            while is_open():
                if time.monotonic() > deadline:
                    problem = "Another transaction is still writing to the table, and the watermark could miss its rows"
                    raise self.system.failure(problem, retry=True, hint="`timeout` sets the wait.")
                time.sleep(_LOOK_SECONDS)
                looks += 1
            if looks * _LOOK_SECONDS < _BRIEF_SECONDS:
                return

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        self.run("SAVEPOINT siftwell")
        try:
            yield
        except ExternalError as error:
            if not error.retry:
                self.run("ROLLBACK TO SAVEPOINT siftwell")
                self.run("RELEASE SAVEPOINT siftwell")
            raise
        self.run("RELEASE SAVEPOINT siftwell")

    def create(
        self, name: TableName, types: dict[str, Type], keys: Sequence[str], partition_key: Sequence[str] = ()
    ) -> None:
        parts = [
            f"{self.quote(column)} {self.type_name(type, key=column in keys)}{' NOT NULL' if column in keys else ''}"
            for column, type in types.items()
        ]
        parts += [f"PRIMARY KEY ({self.listed(keys)})"] if keys else []
        self.run(f"CREATE TABLE {self.named(name)} ({', '.join(parts)}){self.table_options}")

    def empty(self, table: Table) -> None:
        for schema, name, column in self.followers(table):
            other = TableName(schema, name)
            linked = f"SELECT count({self.quote(column)}) FROM {self.named(other)}"
            if other != table.name and self.rows(Statement.of(linked))[0][0]:
                problem = (
                    f"Emptying {quoted(str(table.name))} would also delete or change rows of {quoted(str(other))}."
                )
                raise DataError(problem, "Use the mode insert_or_update, or delete those rows in `before`.")
        self.run(f"DELETE FROM {self.named(table.name)}")

    def write(self, change: Change, batches: Iterable[pyarrow.RecordBatch]) -> list[int]:
        batches = self.in_order(change, batches)
        if change.mode == "insert":
            self.insert(change, batches)
            return []
        self.stage(change, batches)
        self.require_distinct(change)
        if change.upserts:
            self.upsert(change)
            return []
        unmatched = self.rows(Statement.of(f"SELECT {PLACE} FROM {STAGE} s WHERE {self.absent(change)} ORDER BY 1"))
        self.run(self.deleting(change) if change.mode == "delete" else self.updating(change))
        return [place for (place,) in unmatched]

    def in_order(self, change: Change, batches: Iterable[pyarrow.RecordBatch]) -> Iterable[pyarrow.RecordBatch]:
        if not (self.checks_each_row and change.table.self_references) or change.mode in ("update", "delete"):
            return batches
        from siftwell.connections.databases import hierarchy

        return hierarchy.in_order(change, batches)

    def upsert(self, change: Change) -> None:
        """An update may free a unique value for a new row. But it may also refer to one, which then goes first."""
        if change.others and change.table.self_references:
            self.run(f"UPDATE {STAGE} AS s SET {PLACE} = -1 - {PLACE} WHERE {self.absent(change)}")
            self.run(f"{self.inserting(change)} FROM {STAGE} s WHERE {PLACE} < 0 ORDER BY {PLACE} DESC")
            self.run(f"DELETE FROM {STAGE} WHERE {PLACE} < 0")
            self.run(self.updating(change))
            return
        if change.others:
            self.run(self.updating(change))
        self.run(self.inserting_absent(change))

    def absent(self, change: Change) -> str:
        return f"NOT EXISTS (SELECT 1 FROM {self.named(change.table.name)} t WHERE {self.matching(change)})"

    def inserting_absent(self, change: Change, condition: str = "") -> str:
        return f"{self.inserting(change)} FROM {STAGE} s WHERE {self.absent(change)}{condition} ORDER BY {PLACE}"

    def verb(self, word: str, table: Table) -> str:
        """How an INSERT or an UPDATE begins."""
        return word

    def matching(self, change: Change) -> str:
        return " AND ".join(f"t.{self.quote(key)} = {self.staged(change.table.columns[key])}" for key in change.keys)

    def assigning(self, change: Change, prefix: str = "") -> str:
        columns = change.table.columns
        return ", ".join(f"{prefix}{self.quote(name)} = {self.staged(columns[name])}" for name in change.others)

    def inserting(self, change: Change) -> str:
        values = ", ".join(self.staged(change.table.columns[name]) for name in change.columns)
        target = f"{self.named(change.table.name)} ({self.listed(change.columns)})"
        return f"{self.verb('INSERT', change.table)} INTO {target} SELECT {values}"

    def updating(self, change: Change) -> str:
        start = f"{self.verb('UPDATE', change.table)} {self.named(change.table.name)}"
        return f"{start} AS t SET {self.assigning(change)} FROM {STAGE} s WHERE {self.matching(change)}"

    def deleting(self, change: Change) -> str:
        keys = ", ".join(self.staged(change.table.columns[key]) for key in change.keys)
        target = self.named(change.table.name)
        return f"DELETE FROM {target} WHERE ({self.listed(change.keys)}) IN (SELECT {keys} FROM {STAGE} s)"

    def repeats(self, change: Change) -> str:
        keys = ", ".join(self.staged(change.table.columns[key]) for key in change.keys)
        return f"SELECT {keys} FROM {STAGE} s GROUP BY {keys} HAVING count(*) > 1 LIMIT 1"

    def require_distinct(self, change: Change) -> None:
        doubtful = any(self.may_confuse(change.table.columns[key]) for key in change.keys)
        if doubtful and (found := self.rows(Statement.of(self.repeats(change)))):
            key = ", ".join(quoted(str(value)) for value in found[0])
            hint = "It may not tell capitals, accents or trailing spaces apart."
            raise DataError(f"Several rows have what the database takes for the one key {key}.", hint)


class Counted:
    """Batches, and how many rows of them have been taken."""

    def __init__(self, batches: Iterable[pyarrow.RecordBatch]) -> None:
        self._batches, self.rows = batches, 0

    def __iter__(self) -> Iterator[pyarrow.RecordBatch]:
        for batch in self._batches:
            self.rows += len(batch)
            yield batch


def numbered(batches: Iterable[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
    import pyarrow

    start = 0
    for batch in batches:
        yield batch.append_column(PLACE, pyarrow.arange(start, start := start + batch.num_rows))
