"""MySQL and MariaDB."""

from __future__ import annotations

import ctypes
import re
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl

import sqlalchemy as sa
from sqlalchemy.dialects import mysql

from siftwell.connections.databases import quoting
from siftwell.connections.databases.alchemy import AlchemySession
from siftwell.connections.databases.model import Bound, Column, Selection, Statement, Table, TableName
from siftwell.connections.databases.server import Server
from siftwell.connections.databases.session import Change, Chunk, Session
from siftwell.connections.databases.sql_session import PLACE, STAGE
from siftwell.connections.system import Port, installed
from siftwell.errors import ExternalError
from siftwell.sql import types
from siftwell.sql.types import Type

# By their numbers in the server's and the client's error reference.
_PASSING = {1040, 1053, 1203, 1205, 1213, 1927, 2003, 2006, 2013, 2055, 4031}
_TIMED_OUT = {1969, 3024}
_REFUSING = {1265, 1292, 1364, 1366, 1367, 1369, 1644, 3140, 3819, 4025}  # beyond what the driver takes for such
_WITHIN_TRANSACTION = {"insert", "update", "delete", "replace", "select", "with", "do", "set"}
_SYSTEM_SCHEMAS = {"information_schema", "mysql", "performance_schema", "sys"}
_BITS = {mysql.TINYINT: 8, mysql.SMALLINT: 16, mysql.MEDIUMINT: 24, mysql.INTEGER: 32, mysql.BIGINT: 64}
_TEXT_BYTES = {mysql.TINYTEXT: 2**8 - 1, mysql.TEXT: 2**16 - 1, mysql.MEDIUMTEXT: 2**24 - 1}
_ANY_TEXT = "(?s:.*)"
_ORDER_ALONE = r"\border by\b(?!.*\b(limit|fetch|offset)\b)"
_NOT_FINITE = "-?(nan|inf)"
_NAMES = {"text": "LONGTEXT", "datetime": "DATETIME(6)", "time": "TIME(6)"}


class MySQL(Server):
    """A MySQL or MariaDB database. For a checked certificate, give the option `ssl_ca=FILE`."""

    title = "MySQL or MariaDB"
    quotes = quoting.MYSQL

    port: Port = 3306
    """The server's port."""

    @property
    def address(self) -> str:
        return f"MySQL {self.host}:{self.port}/{self.database}"

    def new_column(self, name: str, type: Type) -> Column | None:
        return Column(name, type, "DOUBLE", lacks=_NOT_FINITE) if type == types.FLOAT else None

    def connect(self, *, writing: bool) -> Session:
        options = dict(parse_qsl(self.options)) | {"charset": "utf8mb4"}
        url = sa.URL.create("mysql+pymysql", self.user, None, self.host, self.port, self.database, options)
        arguments: dict[str, Any] = dict.fromkeys(["connect_timeout", "read_timeout", "write_timeout"], self.timeout)
        arguments["password"] = self.credentials().get("password", "").encode()  # or it would be taken for Latin-1
        with installed("mysql"):
            engine = sa.create_engine(url, poolclass=sa.NullPool, connect_args=arguments, paramstyle="format")
        try:
            return _Session(self, engine, writing)
        except (TypeError, ValueError, OSError) as error:  # a wrong option
            raise self.failure(error, retry=False) from None


class _Session(AlchemySession):
    for_update = " FOR UPDATE"
    table_options = " ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin"

    def __init__(self, system: MySQL, engine: sa.Engine, writing: bool) -> None:
        super().__init__(system, engine, writing)
        # The driver has one limit for the greeting and for every answer, and no public way to change it.
        driver: Any = self.db.connection.driver_connection
        driver._read_timeout = system.query_timeout + system.timeout
        seconds = system.query_timeout
        settings = [
            "time_zone = '+00:00'",
            # Otherwise the server cuts what does not fit, and takes an id of 0 for the next free one.
            "sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES', 'NO_AUTO_VALUE_ON_ZERO')",
            f"innodb_lock_wait_timeout = {system.timeout}, lock_wait_timeout = {system.timeout}",
            f"max_statement_time = {seconds}" if self.product == "MariaDB" else f"max_execution_time = {seconds}000",
        ]
        self.run(f"SET SESSION {', '.join(settings)}")
        self.commit()
        if not writing:
            self.run("SET SESSION TRANSACTION READ ONLY")

    @property
    def product(self) -> str:
        return "MariaDB" if getattr(self.db.dialect, "is_mariadb", False) else "MySQL"

    def failure(self, error: sa.exc.DBAPIError) -> ExternalError:
        number, reason = [*getattr(error.orig, "args", ()), "", ""][:2]
        reason = reason or "The connection is lost"
        if self.writing and (number in _REFUSING or isinstance(error, sa.exc.IntegrityError | sa.exc.DataError)):
            return self.system.refusal(reason)
        if number in _TIMED_OUT:
            return self.system.failure(reason, retry=True, hint="`query_timeout` sets the limit.")
        return self.system.failure(reason, retry=number in _PASSING or error.connection_invalidated)

    def commits_on(self, verb: str) -> bool:
        return verb not in _WITHIN_TRANSACTION

    def schemas(self) -> list[str]:
        return [name for name in super().schemas() if name not in _SYSTEM_SCHEMAS]

    def describe(self, name: TableName) -> Table | None:
        if (table := super().describe(name)) is None:
            return None
        engines = "SELECT transactions FROM information_schema.tables JOIN information_schema.engines USING (engine)"
        schema = Bound(name.schema) if name.schema else "database()"
        found = self.rows(
            Statement.of(engines, " WHERE table_schema = ", schema, " AND table_name = ", Bound(name.name))
        )
        return replace(table, transactional=("NO",) not in found)

    def followers(self, table: Table) -> list[tuple[Any, ...]]:
        schema = Bound(table.name.schema) if table.name.schema else "database()"
        keys = Statement.of(
            f"SELECT {'k.table_schema' if table.name.schema else 'nullif(k.table_schema, database())'}, ",
            """k.table_name, column_name FROM information_schema.referential_constraints r
                JOIN information_schema.key_column_usage k USING (constraint_schema, constraint_name, table_name)
            WHERE delete_rule IN ('CASCADE', 'SET NULL') AND ordinal_position = 1 AND referenced_table_schema = """,
        )
        return self.rows(Statement.of(keys, schema, " AND k.referenced_table_name = ", Bound(table.name.name)))

    def column(self, found: Any) -> Column:
        column, theirs = super().column(found), found["type"]
        if bits := _BITS.get(type(theirs)):
            if theirs.unsigned and bits == 64:
                return replace(column, type=types.decimal(0, 20))
            return replace(
                column, bounds=(0, 2**bits - 1) if theirs.unsigned else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
            )
        if isinstance(theirs, mysql.YEAR):  # it would make 2024 of 24
            return replace(column, type=types.INTEGER, bounds=(1901, 2155))
        if isinstance(theirs, mysql.BIT):
            return replace(column, type=types.INTEGER, native="bit")
        if isinstance(theirs, mysql.ENUM):  # it would take 2 for its second member, and `A ` for `a`
            return replace(column, length=None, alters=_ANY_TEXT, keeps="|".join(map(re.escape, theirs.enums)))
        if isinstance(theirs, mysql.SET):  # it would also put the members in its own order
            members = list(map(re.escape, theirs.values))
            lists = [one + "".join(f"(,{later})?" for later in members[n + 1 :]) for n, one in enumerate(members)]
            return replace(column, length=None, alters=_ANY_TEXT, keeps="|".join(["", *lists]))
        if isinstance(theirs, sa.CHAR | sa.NCHAR):  # it would drop spaces at the end
            return replace(column, alters=f"{_ANY_TEXT} ")
        if isinstance(theirs, sa.BINARY):  # it would fill up with zeros
            size = theirs.length or 1
            return replace(column, alters=_ANY_TEXT, keeps=rf"\\x[0-9a-fA-F]{{{2 * size}}}|[[:ascii:]]{{{size}}}")
        if type(theirs) in _TEXT_BYTES:  # it would cut spaces at the end, where it refuses anything else
            return replace(column, length=_TEXT_BYTES[type(theirs)], trims_beyond=_TEXT_BYTES[type(theirs)])
        if column.type in (types.DATETIME, types.TIME):
            return replace(column, second_digits=theirs.fsp or 0)
        if column.type == types.FLOAT:
            bits = 32 if isinstance(theirs, mysql.FLOAT) else 64
            return replace(column, float_bits=bits, scale=theirs.scale, lacks=_NOT_FINITE)
        return column

    def result_column(self, name: str, described: Sequence[Any]) -> Column:
        from pymysql.constants import FIELD_TYPE

        if described[1] == FIELD_TYPE.FLOAT:
            return Column(name, types.FLOAT, float_bits=32)
        return Column(name, types.INTEGER, native="bit") if described[1] == FIELD_TYPE.BIT else Column(name, None)

    def compared(self, value: Bound) -> Bound:
        is_narrow = value.like and value.like.float_bits == 32
        return value._replace(value=ctypes.c_float(float(str(value.value))).value) if is_narrow else value

    def aliased(self, origin: Table | Statement) -> Statement:
        """Inside another query, an ORDER BY counts only if it has a LIMIT."""
        if isinstance(origin, Statement) and re.search(_ORDER_ALONE, origin.outermost(quoting.MYSQL)):
            origin = Statement.of(origin, f"\nLIMIT {2**64 - 1}")
        return super().aliased(origin)

    def await_writers(self, selection: Selection) -> None:
        """Their rows show in a count of what is not yet committed. That needs no right, and locks nothing."""
        assert selection.marking
        marking, source = selection.marking, self.aliased(selection.origin)
        column = self.sorted_by(marking.column)
        since = Statement.of(f"{column} >= ", self.compared(marking.start)) if marking.start else "true"

        def ask(cell: str, level: str, *condition: str | Bound) -> Any:
            self.commit()
            self.run(f"SET TRANSACTION ISOLATION LEVEL READ {level}")
            return self.rows(Statement.of(f"SELECT {cell} FROM ", source, " WHERE ", since, *condition))[0][0]

        def watch() -> Callable[[], bool]:
            below = f" AND {column} < ", Bound(ask(f"max({column})", "COMMITTED"))
            return lambda: bool(ask("count(*)", "UNCOMMITTED", *below) > ask("count(*)", "COMMITTED", *below))

        self.await_ends(watch)
        self.commit()

    def read(self, selection: Selection) -> Generator[Chunk]:
        driver: Any = self.db.connection.driver_connection
        narrow = [place for place, column in enumerate(selection.columns) if column.float_bits == 32]
        try:
            for chunk in super().read(selection):
                yield _shortest(chunk, narrow) if narrow else chunk
        except BaseException:
            if driver._result:  # or the driver would read on to the end, even of a lost connection
                driver._result.unbuffered_active = False
            self.db.invalidate()
            raise

    def cell(self, column: Column) -> str:
        """The server would send only six digits of a FLOAT."""
        return super().cell(column) + (" + 0" if column.native == "bit" else " + 0e0" * (column.float_bits == 32))

    def type_name(self, type: Type, *, key: bool) -> str:
        usual = super().type_name(type, key=key)
        return usual if key and type == types.TEXT else _NAMES.get(type.kind, usual)

    def staging(self, change: Change) -> list[str]:
        """The outer join lifts NOT NULL, which is for the table itself to enforce."""
        like = f"FROM (SELECT 1) one LEFT JOIN {self.named(change.table.name)} t ON false LIMIT 0"
        columns = f"{self.listed(change.columns, 't.')}, 2147483648 AS {PLACE}"
        return [f"DROP TEMPORARY TABLE IF EXISTS {STAGE}", f"CREATE TEMPORARY TABLE {STAGE} AS SELECT {columns} {like}"]

    def _joined(self, change: Change) -> str:
        return f"{self.named(change.table.name)} t JOIN {STAGE} s ON {self.matching(change)}"

    def updating(self, change: Change) -> str:
        return f"UPDATE {self._joined(change)} SET {self.assigning(change, 't.')}"

    def deleting(self, change: Change) -> str:
        return f"DELETE t FROM {self._joined(change)}"


def _shortest(rows: Chunk, places: list[int]) -> Chunk:
    """A FLOAT that came as 0.10000000149 is 0.1."""
    import pyarrow

    columns: list[Any] = list(zip(*rows, strict=True))
    for place in places:
        columns[place] = pyarrow.array(columns[place], "float32").cast("string").cast("float64").to_pylist()
    return list(zip(*columns, strict=True))
