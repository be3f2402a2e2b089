"""PostgreSQL, through ADBC, which moves Arrow batches with COPY.

SQLAlchemy is not used here, since importing it takes half as long as reading a million rows.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, quote, urlencode

from siftwell.connections.databases import postgresql_catalog as catalog
from siftwell.connections.databases import postgresql_types as types
from siftwell.connections.databases import quoting
from siftwell.connections.databases.batches import where, with_only
from siftwell.connections.databases.model import Bound, Column, Selection, Statement, Table, TableName
from siftwell.connections.databases.server import Server
from siftwell.connections.databases.session import Change, Chunk, Session
from siftwell.connections.databases.sql_session import PLACE, STAGE, Counted, SqlSession, numbered
from siftwell.connections.system import Port, installed
from siftwell.errors import ExternalError, WorkflowError, quoted
from siftwell.sql.formula import spelled
from siftwell.sql.types import INTEGER, Type

if TYPE_CHECKING:
    import pyarrow

_BATCH_BYTES = 4 << 20
_NAME_BYTES = 63
_MOST_KEYS = 4_000_000  # to compare in memory
_STATISTICS = 5  # times 300 rows are sampled; the usual 100 would read the whole of a million
_JOIN_MEMORY = "128MB"  # with the usual 4MB, a large upsert takes a third longer
# By the start of the SQLSTATE: https://www.postgresql.org/docs/current/errcodes-appendix.html
_REFUSING = ("22", "23", "27", "44", "P0001")
_PASSING = ("08", "40", "53", "55P03", "57P", "58")
# libpq gives no SQLSTATE for a failed sign-in, nor ADBC for a failure in the middle of a result.
_PASSING_WORDS = re.compile(
    r"connection refused|time(d )?out|starting up|shutting down|too many|slots|recovery|terminating connection|"
    r"closed the connection|no connection|connection (was )?(lost|reset)|could not (receive|send|translate)|"
    r"unreachable|no route|SSL SYSCALL",
    re.IGNORECASE,
)
_LIBRARY_WORDS = re.compile(r"^.*?(?:ERROR|FATAL): +|^[A-Z_]+: (?:\[libpq\] )?(?:Failed to connect: )?", re.DOTALL)


class PostgreSQL(Server):
    """A PostgreSQL database. For a checked certificate, give the options `sslmode=verify-full&sslrootcert=FILE`."""

    title = "PostgreSQL"
    quotes = quoting.POSTGRESQL

    port: Port = 5432
    """The server's port."""

    def connect(self, *, writing: bool) -> Session:
        return _Session(self, writing)

    def uri(self) -> str:
        given = {"host": self.host, "port": self.port, "dbname": self.database, "user": self.user, **self.credentials()}
        # The last three notice a connection that is lost without a word.
        limits = {"connect_timeout": self.timeout, "tcp_user_timeout": 1000 * self.timeout}
        limits |= {"keepalives_idle": max(self.timeout // 2, 1), "keepalives_interval": max(self.timeout // 6, 1)}
        options = {"application_name": "siftwell", **limits, **dict(parse_qsl(self.options)), **given}
        return "postgresql://?" + urlencode(options | {"client_encoding": "UTF8"}, quote_via=quote)


class _Session(SqlSession):
    checks_each_row = False

    def __init__(self, system: PostgreSQL, writing: bool) -> None:
        with installed("postgres"):
            import adbc_driver_manager
            import adbc_driver_postgresql
        self.system, self._adbc, self._writing = system, adbc_driver_manager, writing
        self._begun = False
        with self._translating(), ExitStack() as opened:
            database = opened.enter_context(adbc_driver_postgresql.connect(system.uri()))
            self._connection = opened.enter_context(adbc_driver_manager.AdbcConnection(database))
            self._opened = opened.pop_all()

    def close(self) -> None:
        self._opened.close()

    def _begin(self) -> None:
        """The settings last for the transaction only, so that a pooler can pass the connection on."""
        self._begun = True
        settings = {
            "TimeZone": "UTC",
            "DateStyle": "ISO",
            "statement_timeout": f"{self.system.query_timeout}s",
            "lock_timeout": f"{self.system.timeout}s",
            "synchronize_seqscans": "off",  # or a table without a key could start in the middle
            "jit": "off",
        }
        lines = [f"SET LOCAL {name} = '{value}'" for name, value in settings.items()]
        self.run("; ".join(["BEGIN" if self._writing else "BEGIN READ ONLY", *lines]))

    def commit(self) -> None:
        self.run("COMMIT")
        self._begun = False

    def settle(self) -> None:
        self.run("SET CONSTRAINTS ALL IMMEDIATE")

    @contextmanager
    def _translating(self) -> Iterator[None]:
        try:
            yield
        except (self._adbc.Error, OSError) as error:
            if isinstance(error, OSError) and "libpq" not in str(error):
                raise
            raise self._failure(error) from None

    def _failure(self, error: Exception) -> ExternalError:
        details = {name.decode(): text.decode(errors="replace") for name, text in getattr(error, "details", None) or []}
        said = [details[name] for name in ("PG_DIAG_MESSAGE_PRIMARY", "PG_DIAG_MESSAGE_DETAIL") if name in details]
        reason = ". ".join(said) or _LIBRARY_WORDS.sub("", str(error), 1).partition("\n")[0]
        state = getattr(error, "sqlstate", None) or ""
        if self._writing and state.startswith(_REFUSING):
            return self.system.refusal(reason)
        if "statement timeout" in reason:
            return self.system.failure(reason, retry=True, hint="`query_timeout` sets the limit.")
        return self.system.failure(
            reason, retry=state.startswith(_PASSING) if state else bool(_PASSING_WORDS.search(reason))
        )

    @contextmanager
    def _prepared(self, statement: Statement | None = None) -> Iterator[Any]:
        """COPY takes no parameters, so values are bound to settings, which the statement then reads."""
        import pyarrow

        if not self._begun:
            self._begin()
        with self._translating(), self._adbc.AdbcStatement(self._connection) as prepared:
            parts = []
            for number, part in enumerate(statement.parts if statement else ()):
                if isinstance(part, Bound):
                    with self._adbc.AdbcStatement(self._connection) as setting:
                        setting.set_sql_query(f"SELECT set_config('siftwell.value{number}', $1, true)")
                        setting.bind(pyarrow.record_batch({"value": [spelled(part.value)]}))
                        setting.execute_update()
                    part = f"CAST(current_setting('siftwell.value{number}') AS {types.of_bound(part)})"
                parts.append(part)
            if statement:
                prepared.set_sql_query("".join(parts))
            yield prepared

    def _waiting(self, prepared: Any, call: Any) -> Any:
        """So that Ctrl-C cancels the statement, as in the library's own DB-API, which is slow to import."""
        return self._adbc._lib._blocking_call(call, (), {}, prepared.cancel)

    def execute(self, statement: Statement) -> int:
        with self._prepared(statement) as prepared:
            return int(self._waiting(prepared, prepared.execute_update))

    @contextmanager
    def _result(self, statement: Statement) -> Iterator[pyarrow.RecordBatchReader]:
        import pyarrow

        with self._prepared(statement) as prepared:
            prepared.set_options(**{"adbc.postgresql.batch_size_hint_bytes": _BATCH_BYTES})
            stream, _ = self._waiting(prepared, prepared.execute_query)
            with pyarrow.RecordBatchReader.from_stream(stream) as reader:
                yield reader

    def rows(self, statement: Statement) -> list[tuple[Any, ...]]:
        with self._result(statement) as reader:
            return list(zip(*(column.to_pylist() for column in reader.read_all().columns), strict=True))

    def read(self, selection: Selection) -> Generator[Chunk]:
        if not selection.order:
            self.run("SET LOCAL max_parallel_workers_per_gather = 0")  # which would mix the rows
        limit = f" LIMIT {selection.limit:d}" if selection.limit else ""
        with self._result(Statement.of(self.select(selection), limit)) as reader:
            yield from reader

    def await_writers(self, selection: Selection) -> None:
        """Any account can see the locks. Our own show which tables are behind a query or a view."""
        self.rows(Statement.of("SELECT 1 FROM ", self.aliased(selection.origin), " LIMIT 0"))

        def writers() -> set[tuple[Any, ...]]:
            return set(self.rows(Statement.of(catalog.WRITERS)))

        def watch() -> Callable[[], bool]:
            now = writers()
            return lambda: bool(now and now & writers())

        self.await_ends(watch)
        self.commit()  # or a server that is set to repeatable reads would show the table as it was before

    def cell(self, column: Column) -> str:
        return self.quote(column.name) + types.for_reading(column)

    def staged(self, column: Column) -> str:
        return f"s.{self.quote(column.name)}" + ("" if types.is_sent_as_it_is(column) else f"::{column.native}")

    def may_confuse(self, key: Column) -> bool:
        return key.native not in types.EXACT_KEYS

    def repeats(self, change: Change) -> str:
        names = [f"k{index}" for index in range(len(change.keys))]
        return f"SELECT {'::text, '.join(names)}::text FROM ({super().repeats(change)}) r({', '.join(names)})"

    def version(self) -> str:
        return f"PostgreSQL {self.rows(Statement.of('SELECT current_setting(', Bound('server_version'), ')'))[0][0]}"

    def schemas(self) -> list[str]:
        return [name for (name,) in self.rows(Statement.of(catalog.SCHEMAS))]

    def _in(self, schema: str | None) -> Statement:
        visible = f"pg_table_is_visible(c.oid) AND {catalog.OWN_SCHEMAS}"
        return Statement.of(catalog.RELATION, Statement.of("n.nspname = ", Bound(schema)) if schema else visible)

    def tables(self, schema: str | None) -> dict[str, bool]:
        listing = Statement.of("SELECT relname::text, relkind IN ('v', 'm')", self._in(schema))
        return dict(self.rows(listing))

    def describe(self, name: TableName) -> Table | None:
        found = self.rows(Statement.of(catalog.FACTS, self._in(name.schema), " AND relname::text = ", Bound(name.name)))
        if not found:
            return None
        [(oid, schema, plain, has_trigger)] = found
        described = self.rows(Statement.of(catalog.OF_TABLE.format(oid=int(oid))))
        columns = {row[0]: types.column(*row[:-1]) for row in described}
        key = [row[0] for row in sorted((row for row in described if row[-1] is not None), key=lambda row: row[-1])]
        references = self.rows(Statement.of(catalog.SELF_REFERENCES.format(oid=int(oid))))
        return Table(
            TableName(schema, name.name),
            columns,
            key,
            plain=plain,
            self_references=references,
            may_pass_over=has_trigger,
        )

    def columns_of(self, query: Statement) -> list[Column]:
        nothing = Statement.of("(SELECT * FROM (", query, "\n) q LIMIT 0)")
        with self._result(Statement.of("SELECT * FROM ", nothing, " q")) as reader:
            names = reader.read_all().column_names
        aliases = [f"c{index}" for index in range(len(names))]
        oids = ", ".join(f"pg_typeof({alias})::oid" for alias in aliases)
        one_row = f"SELECT ARRAY[{oids}] FROM (SELECT) one LEFT JOIN ", nothing, f" q({', '.join(aliases)}) ON true"
        start, end = catalog.OF_TYPES.split("{oids}")
        described = self.rows(Statement.of(start, *one_row, end))
        return [types.column(name, *row) for name, row in zip(names, described, strict=True)]

    def type_name(self, type: Type, *, key: bool) -> str:
        return types.NAMES[type.kind]

    def create(
        self, name: TableName, types: dict[str, Type], keys: Sequence[str], partition_key: Sequence[str] = ()
    ) -> None:
        for long in (one for one in (name.name, *types) if len(one.encode()) > _NAME_BYTES):
            raise WorkflowError(f"PostgreSQL would cut the name {quoted(long)} to {_NAME_BYTES} bytes.", "Shorten it.")
        super().create(name, types, keys, partition_key)

    def followers(self, table: Table) -> list[tuple[Any, ...]]:
        return self.rows(Statement.of(catalog.FOLLOWERS, Bound(self.named(table.name)), "::regclass"))

    def empty(self, table: Table) -> None:
        """TRUNCATE is part of the transaction. It needs a right of its own, and no foreign key to the table."""
        try:
            with self.savepoint():
                self.run(f"TRUNCATE {self.named(table.name)}")
        except ExternalError as error:
            if error.retry:
                raise
            super().empty(table)

    def write(self, change: Change, batches: Iterable[pyarrow.RecordBatch]) -> list[int]:
        """The keys alone are compared first. New rows can then be copied straight in, in half the time of an INSERT."""
        if not (change.upserts and change.table.plain) or change.table.self_references:
            return super().write(change, batches)
        import pyarrow.compute as pc

        keys = with_only(batches, [change.columns.index(key) for key in change.keys])
        held = self._held(replace(change, columns=change.keys), keys)
        if held.true_count and change.others:
            self.stage(change, where(batches, held))
            if self.run(self.updating(change)) < held.true_count:  # somebody has deleted a row meanwhile
                self.run(self.inserting_absent(change))
        if held.false_count:
            self.insert(change, where(batches, pc.invert(held)))
        return []

    def _held(self, change: Change, keys: Iterable[pyarrow.RecordBatch]) -> pyarrow.BooleanArray:
        """For each of these keys, whether the table has it. A small table's numbers are fetched sooner than sent."""
        import pyarrow
        import pyarrow.compute as pc

        target, rows = self.named(change.table.name), sum(map(len, keys))
        if 0 < rows <= _MOST_KEYS and [change.table.columns[key].type for key in change.keys] == [INTEGER]:
            [(size,)] = self.rows(Statement.of(f"SELECT count(*) FROM (SELECT FROM {target} LIMIT {rows + 1}) t"))
            if size <= rows:
                theirs = self._column(f"SELECT {self.listed(change.keys)}::int8 FROM {target}")
                return pc.is_in(pyarrow.concat_batches(list(keys))[0], theirs)
        self.stage(change, keys)
        self.require_distinct(change)
        places = self._column(f"SELECT {PLACE} FROM {STAGE} s JOIN {target} t ON {self.matching(change)}")
        return pc.inverse_permutation(places, max_index=rows).is_valid()[:rows]

    def _column(self, query: str) -> pyarrow.Array:
        with self._result(Statement.of(query)) as reader:
            return reader.read_all()[0].combine_chunks()

    def insert(self, change: Change, batches: Iterable[pyarrow.RecordBatch]) -> None:
        table, given = change.table, Counted(batches)
        columns = [table.columns[name] for name in change.columns]
        can_copy = table.plain and all(types.is_sent_as_it_is(one) and not one.generated for one in columns)
        if can_copy and not table.may_pass_over:  # the driver does not tell how many rows COPY took
            self._copy(table.name, columns, batches)
            return
        self.stage(replace(change, keys=()), given)
        taken = self.run(f"{self.inserting(change)} FROM {STAGE} s")
        self.diverted += given.rows - taken if table.plain else 0

    def upsert(self, change: Change) -> None:
        """In one statement, at whose end the foreign keys are checked. The count makes the update go first."""
        if change.others and change.table.plain:
            inserting = self.inserting_absent(change, " AND (SELECT count(*) FROM siftwell_updated) >= 0")
            self.run(f"WITH siftwell_updated AS ({self.updating(change)} RETURNING 1) {inserting}")
        else:
            super().upsert(change)

    def stage(self, change: Change, batches: Iterable[pyarrow.RecordBatch]) -> None:
        place = Column(PLACE, None, native=types.BIGINT)
        given = [change.table.columns[name] for name in change.columns]
        columns = [one if types.is_sent_as_it_is(one) else replace(one, native=types.TEXT) for one in [*given, place]]
        parts = ", ".join(f"{self.quote(column.name)} {column.native}" for column in columns)
        self.run(f"DROP TABLE IF EXISTS pg_temp.{STAGE}; CREATE TEMP TABLE {STAGE} ({parts}) ON COMMIT DROP")
        self._copy(TableName("pg_temp", STAGE), columns, numbered(batches))
        if change.keys:
            briefly = ", ".join(f"ALTER {self.quote(key)} SET STATISTICS {_STATISTICS}" for key in change.keys)
            self.run(f"ALTER TABLE {STAGE} {briefly}")
            self.run(f"ANALYZE {STAGE} ({self.listed(change.keys)}); SET LOCAL work_mem = '{_JOIN_MEMORY}'")

    def _copy(self, table: TableName, columns: list[Column], batches: Iterable[pyarrow.RecordBatch]) -> None:
        import pyarrow

        fitted = (types.for_sending(batch, columns) for batch in batches if len(batch))
        if (first := next(fitted, None)) is None:
            return
        with self._prepared() as prepared:
            options = {"target_table": table.name, "target_db_schema": table.schema, "mode": "adbc.ingest.mode.append"}
            prepared.set_options(**{f"adbc.ingest.{name}": value for name, value in options.items()})
            prepared.bind_stream(pyarrow.RecordBatchReader.from_batches(first.schema, itertools.chain([first], fitted)))
            self._waiting(prepared, prepared.execute_update)
