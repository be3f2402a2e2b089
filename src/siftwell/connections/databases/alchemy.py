"""Any database that SQLAlchemy has a driver for."""

from __future__ import annotations

import warnings
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from siftwell.connections.databases.model import (
    MICROSECONDS,
    Bound,
    Column,
    Selection,
    Statement,
    Table,
    TableName,
    as_bytes,
)
from siftwell.connections.databases.session import Change, Chunk, TableSystem
from siftwell.connections.databases.sql_session import PLACE, STAGE, SqlSession, numbered
from siftwell.errors import ExternalError
from siftwell.sql import types
from siftwell.sql.types import Type

if TYPE_CHECKING:
    import pyarrow

_CHUNK_ROWS = 20_000
_KEY_CHARACTERS = 255
BINARY = "binary"
_OURS: list[tuple[type[Any], Type]] = [
    (sa.Boolean, types.BOOLEAN),
    (sa.Integer, types.INTEGER),
    (sa.Float, types.FLOAT),
    (sa.Numeric, types.ANY_DECIMAL),
    (sa.DateTime, types.DATETIME),
    (sa.Date, types.DATE),
    (sa.Time, types.TIME),
]
_THEIRS: dict[str, Any] = {
    "integer": sa.BigInteger(),
    "float": sa.Double(),
    "boolean": sa.Boolean(),
    "date": sa.Date(),
    "datetime": sa.DateTime(),
    "time": sa.Time(),
}


class AlchemySession(SqlSession):
    def __init__(self, system: TableSystem, engine: sa.Engine, writing: bool) -> None:
        self.system, self.writing, self._dialect = system, writing, engine.dialect
        with self.translating():
            self.db = engine.connect()

    def close(self) -> None:
        with suppress(sa.exc.SQLAlchemyError):  # the connection may be lost
            self.db.close()

    def commit(self) -> None:
        with self.translating():
            self.db.commit()

    @contextmanager
    def translating(self) -> Iterator[None]:
        """SQLAlchemy's own message would show the statement and its values."""
        try:
            with warnings.catch_warnings(action="ignore", category=sa.exc.SAWarning):
                yield
        except sa.exc.DBAPIError as error:
            raise self.failure(error) from None
        except (sa.exc.SQLAlchemyError, UnicodeError, OverflowError) as error:
            raise self.system.failure(getattr(error, "orig", None) or error, retry=False) from None

    def failure(self, error: sa.exc.DBAPIError) -> ExternalError:
        if self.writing and isinstance(error, sa.exc.IntegrityError | sa.exc.DataError):
            return self.system.refusal(error.orig)
        connecting = error.statement is None and isinstance(error, sa.exc.OperationalError)
        return self.system.failure(error.orig, retry=error.connection_invalidated or connecting)

    def quote(self, name: str) -> str:
        """`text` doubles each % again, for the drivers that need that."""
        spelled = self._dialect.identifier_preparer.quote(sa.quoted_name(name, None if self._folds else True))
        return spelled.replace("%%", "%") if spelled.count("%") > name.count("%") else spelled

    @property
    def _folds(self) -> bool:
        """Whether SQLAlchemy shows names in another case than the database keeps them in."""
        return self._dialect.requires_name_normalize

    def plain(self, value: Any) -> Any:
        """As the driver takes it."""
        return value

    def _text(self, statement: Statement) -> tuple[sa.TextClause, dict[str, Any]]:
        parts = list(enumerate(statement.parts))
        text = "".join(f" :v{n} " if isinstance(part, Bound) else part.replace(":", r"\:") for n, part in parts)
        return sa.text(text), {f"v{n}": self.plain(part.value) for n, part in parts if isinstance(part, Bound)}

    def execute(self, statement: Statement) -> int:
        with self.translating(), self.db.execute(*self._text(statement)) as result:
            return result.rowcount

    def rows(self, statement: Statement) -> list[tuple[Any, ...]]:
        with self.translating():
            return [tuple(row) for row in self.db.execute(*self._text(statement))]

    def read(self, selection: Selection) -> Generator[Chunk]:
        origin = selection.origin
        # Inside another query, one may lose its ORDER BY.
        as_it_is = isinstance(origin, Statement) and not selection.order and not self.needs_casts(selection)
        statement = origin if isinstance(origin, Statement) and as_it_is else self.select(selection)
        places = [selection.every.index(column) for column in selection.columns]
        with self.translating():
            result = self.db.execute(*self._text(statement), execution_options={"stream_results": True})
            yield from (result.columns(*places) if as_it_is else result).partitions(_CHUNK_ROWS)

    def needs_casts(self, selection: Selection) -> bool:
        return any(self.cell(column) != self.quote(column.name) for column in selection.columns)

    def columns_of(self, query: Statement) -> list[Column]:
        nothing = Statement.of("SELECT * FROM (", query, "\n) q WHERE 1 = 0")
        with self.translating(), self.db.execute(*self._text(nothing)) as result:
            return [self.result_column(*pair) for pair in zip(result.keys(), result.cursor.description, strict=True)]

    def result_column(self, name: str, described: Sequence[Any]) -> Column:
        """From the driver's description of it."""
        return Column(name, None)

    def version(self) -> str:
        numbers = [str(part) for part in self._dialect.server_version_info or () if isinstance(part, int)]
        return f"{self.product} {'.'.join(numbers[:3])}".strip()

    @property
    def product(self) -> str:
        return self._dialect.name

    def schemas(self) -> list[str]:
        with self.translating():
            return sa.inspect(self.db).get_schema_names()

    def tables(self, schema: str | None) -> dict[str, bool]:
        with self.translating():
            inspector = sa.inspect(self.db)
            views = dict.fromkeys(inspector.get_view_names(schema), True)
            return dict.fromkeys(inspector.get_table_names(schema), False) | views

    def describe(self, name: TableName) -> Table | None:
        if name.schema and name.schema not in self.schemas():
            return None
        if (is_view := self.tables(name.schema).get(name.name)) is None:
            return None
        with self.translating():
            inspector = sa.inspect(self.db)
            columns = [self.column(found) for found in inspector.get_columns(name.name, name.schema)]
            key = inspector.get_pk_constraint(name.name, name.schema)["constrained_columns"]
            references = [
                (one["constrained_columns"], one["referred_columns"])
                for one in inspector.get_foreign_keys(name.name, name.schema)
                if one["referred_table"].lower() == name.name.lower() and one["referred_schema"] in (None, name.schema)
            ]
        return Table(name, {one.name: one for one in columns}, key, plain=not is_view, self_references=references)

    def followers(self, table: Table) -> list[tuple[Any, ...]]:
        with self.translating():
            found = sa.inspect(self.db).get_multi_foreign_keys(table.name.schema)
        return [
            (*other, key["constrained_columns"][0])
            for other, keys in found.items()
            for key in keys
            if key["referred_table"] == table.name.name
            and key.get("options", {}).get("ondelete", "").upper().startswith(("CASCADE", "SET"))
        ]

    def column(self, found: Any) -> Column:
        theirs = found["type"]
        ours = next((type for kind, type in _OURS if isinstance(theirs, kind)), types.TEXT)
        untyped = isinstance(theirs, sa.types.NullType)
        column = Column(
            found["name"],
            None if untyped else ours,
            "" if untyped else theirs.compile(self._dialect).partition(" CHARACTER SET")[0].partition(" COLLATE")[0],
            required=not found["nullable"],
            generated="computed" in found,
            has_default=found.get("default") is not None or found.get("autoincrement") is True or "identity" in found,
        )
        if isinstance(theirs, sa.types._Binary):
            return replace(column, native=BINARY)
        if isinstance(theirs, sa.String) and not isinstance(theirs, sa.Enum):
            return replace(column, length=theirs.length)
        if ours == types.ANY_DECIMAL and theirs.precision:
            if 0 <= (scale := theirs.scale or 0) <= theirs.precision <= types.MAX_DIGITS:
                return replace(column, type=types.decimal(scale, theirs.precision))
            return replace(column, scale=scale)
        if ours in (types.DATETIME, types.TIME) and (digits := getattr(theirs, "precision", None)) is not None:
            return replace(column, second_digits=min(digits, MICROSECONDS))
        return replace(column, float_bits=64) if ours == types.FLOAT else column

    def type_name(self, type: Type, *, key: bool) -> str:
        text = sa.Unicode(_KEY_CHARACTERS) if key else sa.UnicodeText()
        theirs = sa.Numeric(type.precision, type.scale) if type.kind == "decimal" else _THEIRS.get(type.kind, text)
        return str(theirs.compile(self._dialect))

    def values(self, change: Change, batch: pyarrow.RecordBatch) -> Iterator[tuple[Any, ...]]:
        import pyarrow

        columns = []
        for name, array in zip([*change.columns, PLACE], batch.columns, strict=False):
            values = array.to_pylist()
            if name != PLACE and change.table.columns[name].native == BINARY:
                values = [None if value is None else as_bytes(value) for value in values]
            elif pyarrow.types.is_temporal(array.type) or pyarrow.types.is_decimal(array.type):
                values = list(map(self.plain, values))
            columns.append(values)
        return zip(*columns, strict=True)

    def insert(self, change: Change, batches: Iterable[pyarrow.RecordBatch]) -> None:
        self.fill(f"INSERT INTO {self.named(change.table.name)}", change.columns, change, batches)

    def fill(self, start: str, names: Sequence[str], change: Change, batches: Iterable[pyarrow.RecordBatch]) -> int:
        """How many rows it inserted, if the driver can tell."""
        marks = [part for _ in names for part in (", ", Bound(None))][1:]
        text, keys = self._text(Statement.of(f"{start} ({self.listed(names)}) VALUES (", *marks, ")"))
        compiled, count = text.compile(dialect=self._dialect), 0
        for batch in filter(len, batches):
            rows = self.values(change, batch)
            given: Any = list(rows) if compiled.positional else [dict(zip(keys, row, strict=True)) for row in rows]
            with self.translating():
                count += self.db.exec_driver_sql(str(compiled), given).rowcount
        return count

    def stage(self, change: Change, batches: Iterable[pyarrow.RecordBatch]) -> None:
        for statement in self.staging(change):
            self.run(statement)
        self.fill(f"INSERT INTO {STAGE}", [*change.columns, PLACE], change, numbered(batches))

    def staging(self, change: Change) -> list[str]:
        """The statements that make an empty STAGE."""
        raise NotImplementedError
