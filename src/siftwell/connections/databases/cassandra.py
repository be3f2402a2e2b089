"""Cassandra. It has no transactions, so each row is a statement of its own, and many are under way at once."""

from __future__ import annotations

import itertools
import ssl
import uuid
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Literal

from pydantic import SecretStr

from siftwell.connections.databases.model import (
    Bound,
    Column,
    Selection,
    Statement,
    Table,
    TableName,
    as_bytes,
    double_quoted,
)
from siftwell.connections.databases.server import Host
from siftwell.connections.databases.session import Change, Chunk, Session, TableSystem
from siftwell.connections.system import Port, Text, installed
from siftwell.errors import DataError, quoted
from siftwell.sql import types
from siftwell.sql.types import Type

if TYPE_CHECKING:
    import pyarrow

_PAGE_ROWS = 5000
_AT_ONCE = 64
_BITS = {"tinyint": 8, "smallint": 16, "int": 32, "bigint": 64}
_COLUMNS = {
    **{
        name: Column("", types.INTEGER, bounds=(-(2 ** (bits - 1)), 2 ** (bits - 1) - 1))
        for name, bits in _BITS.items()
    },
    **dict.fromkeys(["text", "varchar", "ascii", "uuid", "timeuuid", "inet", "blob"], Column("", types.TEXT)),
    "counter": Column("", types.INTEGER, generated=True),
    "varint": Column("", types.ANY_DECIMAL, scale=0),
    "decimal": Column("", types.ANY_DECIMAL),
    "float": Column("", types.FLOAT, float_bits=32),
    "double": Column("", types.FLOAT, float_bits=64),
    "boolean": Column("", types.BOOLEAN),
    "date": Column("", types.DATE),
    "timestamp": Column("", types.DATETIME, second_digits=3),
    "time": Column("", types.TIME),
}
_NAMES = {"integer": "bigint", "float": "double", "datetime": "timestamp"}
_FOR_DRIVER: dict[str, Callable[[Any], Any]] = {
    "uuid": uuid.UUID,
    "timeuuid": uuid.UUID,
    "blob": as_bytes,
    "varint": lambda text: int(Decimal(text)),
    "decimal": Decimal,
}


class Cassandra(TableSystem):
    """A keyspace of Apache Cassandra."""

    title = "Cassandra"
    transactional = False

    host: Host
    """One node's name or address, or several with commas between them."""
    port: Port = 9042
    """The port for CQL."""
    keyspace: Text
    """The keyspace of the tables that are named without one."""
    user: Text | None = None
    """The role to sign in with."""
    password: SecretStr | None = None
    """The role's password."""
    tls: bool = False
    """Encrypt the connection, and check the nodes' certificates."""
    ca_file: Text | None = None
    """The certificate of the authority to trust, if the computer does not know it."""
    consistency: Literal["LOCAL_QUORUM", "QUORUM", "ALL", "LOCAL_ONE"] = "LOCAL_QUORUM"
    """How many replicas must answer."""

    @property
    def address(self) -> str:
        return f"Cassandra {self.host}:{self.port}/{self.keyspace}"

    def new_column(self, name: str, type: Type) -> Column | None:
        return _column(name, "timestamp") if type == types.DATETIME else None

    def connect(self, *, writing: bool) -> Session:
        return _Session(self)


def _column(name: str, declared: str) -> Column:
    """A collection, a tuple or a type of the user's is JSON text."""
    return replace(_COLUMNS.get(declared, Column("", types.TEXT)), name=name, declared=declared)


class _Session(Session):
    def __init__(self, system: Cassandra) -> None:
        with installed("cassandra"):
            from cassandra import ConsistencyLevel, auth, cluster, query
        self._system = system
        profile = cluster.ExecutionProfile(
            consistency_level=ConsistencyLevel.name_to_value[system.consistency],
            request_timeout=system.timeout,
            row_factory=query.tuple_factory,
        )
        with self._translating():
            self._cluster = cluster.Cluster(
                [host.strip() for host in system.host.split(",")],
                system.port,
                auth_provider=system.user
                and auth.PlainTextAuthProvider(system.user, system.credentials().get("password", "")),
                ssl_context=ssl.create_default_context(cafile=system.ca_file) if system.tls else None,
                protocol_version=4,
                execution_profiles={cluster.EXEC_PROFILE_DEFAULT: profile},
                connect_timeout=system.timeout,
                control_connection_timeout=system.timeout,
                schema_metadata_enabled=False,
                token_metadata_enabled=False,
            )
            self._driver = self._cluster.connect()
        self._driver.default_fetch_size = _PAGE_ROWS
        try:
            self.execute(Statement.of(f"USE {double_quoted(system.keyspace)}"))
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._cluster.shutdown()

    @contextmanager
    def _translating(self) -> Iterator[None]:
        import cassandra
        from cassandra.cluster import NoHostAvailable
        from cassandra.connection import ConnectionException
        from cassandra.protocol import ErrorMessage

        lasting = cassandra.AuthenticationFailed, cassandra.RequestValidationException, ssl.SSLError, FileNotFoundError
        try:
            yield
        except (
            cassandra.DriverException,
            *lasting,
            NoHostAvailable,
            ConnectionException,
            ErrorMessage,
            OSError,
        ) as error:
            cause = next(iter(error.errors.values()), error) if isinstance(error, NoHostAvailable) else error
            wrong = isinstance(cause, lasting) or type(cause).__name__ == "SyntaxException"
            raise self._system.failure(cause, retry=not wrong) from None

    def _run(self, statement: Statement) -> Any:
        values = [part.value for part in statement.parts if isinstance(part, Bound)]
        with self._translating():
            if not values:
                return self._driver.execute(_text(statement))
            prepared = self._driver.prepare(_text(statement))
            try:
                bound = prepared.bind(values)
            except TypeError as error:
                raise self._system.failure(error, retry=False) from None
            return self._driver.execute(bound)

    def _rows(self, *parts: str | Bound) -> list[Any]:
        with self._translating():
            return list(self._run(Statement.of(*parts)))

    def execute(self, statement: Statement) -> int:
        self._run(statement)
        return 0

    def commit(self) -> None:
        pass

    def savepoint(self) -> AbstractContextManager[None]:
        raise NotImplementedError

    def version(self) -> str:
        return f"Cassandra {self._rows('SELECT release_version FROM system.local')[0][0]}"

    def schemas(self) -> list[str]:
        names = self._rows("SELECT keyspace_name FROM system_schema.keyspaces")
        return [name for (name,) in names if name != "system" and not name.startswith("system_")]

    def tables(self, schema: str | None) -> dict[str, bool]:
        listing = "SELECT table_name FROM system_schema.tables WHERE keyspace_name = "
        return {name: False for (name,) in self._rows(listing, Bound(schema or self._system.keyspace))}

    def describe(self, name: TableName) -> Table | None:
        name = name._replace(schema=name.schema or self._system.keyspace)
        listing = "SELECT column_name, type, kind, position FROM system_schema.columns WHERE keyspace_name = "
        found = self._rows(listing, Bound(name.schema), " AND table_name = ", Bound(name.name))
        places = {"partition_key": 0, "clustering": 1}
        found.sort(key=lambda row: (places.get(row[2], len(places)), row[3], row[0]))
        columns = {column: _column(column, declared) for column, declared, *_ in found}
        return Table(name, columns, [row[0] for row in found if row[2] in places]) if found else None

    def columns_of(self, query: Statement) -> list[Column]:
        with self._translating():
            described = self._driver.prepare(_text(query)).result_metadata
        return [_column(name, type.typename) for *_, name, type in described]

    def read(self, selection: Selection) -> Generator[Chunk]:
        """In the order of the partitions' tokens, which is the only one that Cassandra has."""
        origin, columns = selection.origin, selection.columns
        if isinstance(origin, Table):
            statement = Statement.of(f"SELECT {_listed(one.name for one in columns)} FROM {_named(origin.name)}")
            places = list(range(len(columns)))
        else:
            statement, places = origin, [selection.every.index(column) for column in columns]
        with self._translating():
            rows = (row for row in self._run(statement))  # its own iterator starts the page anew at each `iter`
            while page := list(itertools.islice(rows, _PAGE_ROWS)):
                yield [[_plain(row[n], one.declared) for n, one in zip(places, columns, strict=True)] for row in page]

    def create(
        self, name: TableName, types: dict[str, Type], keys: Sequence[str], partition_key: Sequence[str] = ()
    ) -> None:
        partition = partition_key or keys[:1]
        key = [f"({_listed(partition)})", *(double_quoted(column) for column in keys if column not in partition)]
        columns = ", ".join(f"{double_quoted(one)} {_NAMES.get(type.kind, type.kind)}" for one, type in types.items())
        self._rows(f"CREATE TABLE {_named(name)} ({columns}, PRIMARY KEY ({', '.join(key)}))")

    def empty(self, table: Table) -> None:
        self._rows(f"TRUNCATE {_named(table.name)}")

    def write(self, change: Change, batches: Iterable[pyarrow.RecordBatch]) -> list[int]:
        """Left to itself, Cassandra would overwrite on an insert, and insert on an update."""
        from cassandra.concurrent import execute_concurrent_with_args

        columns, target = change.table.columns, _named(change.table.name)
        marks = {name: "?" if columns[name].declared in _COLUMNS else "fromJson(?)" for name in change.columns}
        settings, where = ([f"{double_quoted(n)} = {marks[n]}" for n in some] for some in (change.others, change.keys))
        names = [*change.others, *change.keys]
        text = {
            "update": f"UPDATE {target} SET {', '.join(settings)} WHERE {' AND '.join(where)} IF EXISTS",
            "delete": f"DELETE FROM {target} WHERE {' AND '.join(where)} IF EXISTS",
        }.get(
            change.mode, f"INSERT INTO {target} ({_listed(names)}) VALUES ({', '.join(map(marks.__getitem__, names))})"
        )
        text += " IF NOT EXISTS" if change.mode == "insert" else ""
        unapplied, start = list[int](), 0
        with self._translating():
            prepared = self._driver.prepare(text)
            for batch in batches:
                values = [_for_driver(columns[name], batch.column(change.columns.index(name))) for name in names]
                try:
                    results = execute_concurrent_with_args(self._driver, prepared, zip(*values, strict=True), _AT_ONCE)
                except (TypeError, ValueError) as error:  # from the driver's encoding of a value
                    raise self._system.refusal(error) from None
                if text.endswith("EXISTS"):
                    unapplied += [start + n for n, (_, result) in enumerate(results) if not result.one()[0]]
                start += batch.num_rows
        return unapplied


def _text(statement: Statement) -> str:
    return "".join(part if isinstance(part, str) else "?" for part in statement.parts)


def _named(name: TableName) -> str:
    return ".".join(double_quoted(part) for part in name if part)


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(double_quoted, names))


def _for_driver(column: Column, array: pyarrow.Array) -> list[Any]:
    convert, values = _FOR_DRIVER.get(column.declared), array.to_pylist()
    for place, value in enumerate(values if convert else ()):
        try:
            values[place] = convert(value) if convert and value is not None else None
        except ValueError:
            raise DataError(f"{quoted(value)} in column {quoted(column.name)} is no {column.declared}.") from None
    return list(values)


def _plain(value: Any, declared: str = "") -> Any:
    """A value of the driver's own classes, as one of Python's."""
    if value is None or (declared in _COLUMNS and declared not in ("float", "time")):
        return value
    if declared == "float":  # the shortest number that is this one in 32 bits
        import numpy

        return float(str(numpy.float32(value)))
    if declared == "time":
        return str(value).removesuffix("000")
    if isinstance(value, Mapping) or hasattr(value, "_asdict"):
        pairs = value.items() if isinstance(value, Mapping) else value._asdict().items()
        return {str(key): _plain(item) for key, item in pairs}
    return (
        [_plain(item) for item in value]
        if isinstance(value, Iterable) and not isinstance(value, str | bytes)
        else value
    )
