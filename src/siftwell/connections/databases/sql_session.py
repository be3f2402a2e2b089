"""The statements that all SQL databases share. Names in them are quoted, and values are bound."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, ClassVar

from siftwell.connections.databases.model import Column, Selection, Statement, Table, TableName, double_quoted
from siftwell.connections.databases.session import Change, Session, TableSystem
from siftwell.errors import DataError, ExternalError, quoted
from siftwell.sql.types import Type

if TYPE_CHECKING:
    import pyarrow

STAGE = "siftwell_rows"
PLACE = "siftwell_place"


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

    def select(self, selection: Selection) -> Statement:
        origin, since = selection.origin, selection.since
        source = self.named(origin.name) if isinstance(origin, Table) else Statement.of("(", origin, "\n)")
        cells = list(map(self.cell, selection.columns))
        if selection.ranked:
            cells.append(f"dense_rank() OVER (ORDER BY {self.sorted_by(selection.order[0])}) AS {PLACE}")
        statement = Statement.of(f"SELECT {', '.join(cells)} FROM ", source, " q")
        if since and since.like:
            column = self.sorted_by(since.like)
            or_missing = "" if since.like.required else f" OR {column} IS NULL"
            statement = Statement.of(statement, f" WHERE {column} >= ", since, or_missing)
        order = ", ".join(map(self.sorted_by, selection.order))
        return Statement.of(statement, f" ORDER BY {order}" if order else "")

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
        if change.mode == "insert":
            self.insert(change, batches)
            return []
        self.stage(change, batches)
        self._require_distinct(change)
        target, unmatched = self.named(change.table.name), []
        absent = f"FROM {STAGE} s WHERE NOT EXISTS (SELECT 1 FROM {target} t WHERE {self.matching(change)})"
        if change.mode in ("update", "delete"):
            unmatched = [place for (place,) in self.rows(Statement.of(f"SELECT {PLACE} {absent} ORDER BY 1"))]
        if change.mode == "delete":
            self.run(self.deleting(change))
        elif change.mode == "update":
            self.run(self.updating(change))
        else:
            self.upsert(change, f"{self.inserting(change)} {absent} ORDER BY {PLACE}")
        return unmatched

    def upsert(self, change: Change, inserting: str) -> None:
        if change.others:
            self.run(self.updating(change))
        self.run(inserting)

    def matching(self, change: Change) -> str:
        return " AND ".join(f"t.{self.quote(key)} = {self.staged(change.table.columns[key])}" for key in change.keys)

    def assigning(self, change: Change, prefix: str = "") -> str:
        columns = change.table.columns
        return ", ".join(f"{prefix}{self.quote(name)} = {self.staged(columns[name])}" for name in change.others)

    def inserting(self, change: Change) -> str:
        values = ", ".join(self.staged(change.table.columns[name]) for name in change.columns)
        return f"INSERT INTO {self.named(change.table.name)} ({self.listed(change.columns)}) SELECT {values}"

    def updating(self, change: Change) -> str:
        target = self.named(change.table.name)
        return f"UPDATE {target} AS t SET {self.assigning(change)} FROM {STAGE} s WHERE {self.matching(change)}"

    def deleting(self, change: Change) -> str:
        keys = ", ".join(self.staged(change.table.columns[key]) for key in change.keys)
        target = self.named(change.table.name)
        return f"DELETE FROM {target} WHERE ({self.listed(change.keys)}) IN (SELECT {keys} FROM {STAGE} s)"

    def repeats(self, change: Change) -> str:
        keys = ", ".join(self.staged(change.table.columns[key]) for key in change.keys)
        return f"SELECT {keys} FROM {STAGE} s GROUP BY {keys} HAVING count(*) > 1 LIMIT 1"

    def _require_distinct(self, change: Change) -> None:
        doubtful = any(self.may_confuse(change.table.columns[key]) for key in change.keys)
        if doubtful and (found := self.rows(Statement.of(self.repeats(change)))):
            key = ", ".join(quoted(str(value)) for value in found[0])
            hint = "It may not tell capitals, accents or trailing spaces apart."
            raise DataError(f"Several rows have what the database takes for the one key {key}.", hint)


def numbered(batches: Iterable[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
    import pyarrow

    start = 0
    for batch in batches:
        yield batch.append_column(PLACE, pyarrow.arange(start, start := start + batch.num_rows))
