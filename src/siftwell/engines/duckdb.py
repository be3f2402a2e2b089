"""The embedded engine. A whole workflow is one statement, which streams each input once."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from siftwell.engines import Answer, PlanAgain, QueryFailed, duckdb_io
from siftwell.errors import DataError, DiskFull, Place
from siftwell.sql.dialects import DUCKDB
from siftwell.sql.expr import Expr, Ref
from siftwell.sql.nodes import Scan, ancestry
from siftwell.sql.planner import Query, beside_joins, plan
from siftwell.sql.routines import Routine, called_in
from siftwell.sql.tables import BATCH_ROWS, Applied, ArrowInput, CsvInput, Input, ParquetFile
from siftwell.sql.types import Type

if TYPE_CHECKING:
    import pyarrow

# What the engine does not count: the allocator's slack, and Python with its libraries.
_SLACK, _OWN_BYTES = 0.15, 100_000_000
_ROW_BYTES = 100  # of a usual row, while the engine holds it
_CONFIG = {
    "autoinstall_known_extensions": "false",
    "autoload_known_extensions": "false",
    "enable_external_file_cache": "false",
    "max_expression_depth": "100000",
}
_UNWANTED_OPTIMIZERS = [
    # A filter that moves changes which bad values are met, and can make planning exponential.
    "filter_pushdown", "filter_pullup", "cte_filter_pusher",
    # The planner knows the sizes of files, which the engine does not.
    "join_order", "build_side_probe_side",
    # It turns IN into a join, which loses the order of rows.
    "in_clause",
]  # fmt: skip
_SESSION = """
    SET python_enable_replacements = false; SET TimeZone = 'UTC'; SET Calendar = 'gregorian';
    SET enable_progress_bar = true; SET enable_progress_bar_print = false; SET progress_bar_time = 0
"""


def connect(spill: Path | None, memory_bytes: int | None, **config: Any) -> duckdb.DuckDBPyConnection:
    config = {**_CONFIG, "temp_directory": duckdb_io.path_text(spill) if spill else "", **config}
    if memory_bytes:
        config["memory_limit"] = f"{int(memory_bytes * (1 - _SLACK) - _OWN_BYTES)}B"
    return duckdb.connect(config=config).execute(_SESSION)


def empty_table(columns: Mapping[str, Type]) -> pyarrow.Table:
    with connect(None, None) as db:
        nulls = ", ".join(f"CAST(NULL AS {DUCKDB.type(type)})" for type in columns.values())
        return db.sql(f"SELECT {nulls} LIMIT 0").to_arrow_table().rename_columns([*columns])


class DuckDBEngine:
    def __init__(self, spill: Path | None = None, memory_bytes: int | None = None) -> None:
        config = {"disabled_optimizers": ",".join(_UNWANTED_OPTIMIZERS)}
        if threads := os.environ.get("SIFTWELL_THREADS"):
            config["threads"] = threads
        # Opening and closing leave Python free, so both go on beside the rest of the run.
        self._aside = ThreadPoolExecutor(1)
        self._opening = self._aside.submit(connect, spill, memory_bytes, **config)
        self._serials = itertools.count()
        self._declared: set[Routine] = set()
        self._registered: dict[ArrowInput, str] = {}
        self._applied: dict[Applied, ArrowInput] = {}

    @property
    def _db(self) -> duckdb.DuckDBPyConnection:
        return self._opening.result()

    def close(self) -> None:
        self._aside.submit(lambda: self._db.close())
        self._aside.shutdown(wait=False)

    def progress(self) -> float | None:
        percent = self._db.query_progress()
        return percent / 100 if percent >= 0 else None

    def evaluate(self, expr: Expr) -> Any:
        with self._translating([]):
            return self._db.execute(f"SELECT {DUCKDB.spell(expr)}").fetchall()[0][0]

    def describe(self, table: ParquetFile | ArrowInput) -> list[tuple[str, Type]]:
        """The columns of a table that has types of its own."""
        try:
            stored = self._db.sql(f"FROM {self._reader(table)}")
            if isinstance(table, ParquetFile) and "DOUBLE" in str(stored.types):
                self._db.execute(duckdb_io.refuse_wide_decimals(table)).fetchall()
        except duckdb.Error as error:
            place = Place(str(table.path)) if isinstance(table, ParquetFile) else None
            raise DataError(f"The table cannot be read: {reason_of(error)}", data=place) from None
        return [(name, duckdb_io.our_type(type)) for name, type in zip(stored.columns, stored.types, strict=True)]

    def compute(self, queries: Sequence[Query]) -> list[Answer]:
        if not queries:
            return []
        if queries[0].as_arrow and queries[1:]:  # sharing would hold the rows three times over
            return [*self.compute(queries[:1]), *self.compute(queries[1:])]
        if apart := beside_joins(queries, self._would_crowd_memory):
            rest = [query for query in queries if query not in apart]
            answers = dict(zip([*apart, *rest], [*self.compute(apart), *self.compute(rest)], strict=True))
            return [answers[query] for query in queries]
        scans = [node for node in ancestry(query.relation.node for query in queries) if isinstance(node, Scan)]
        with self._translating([scan.table for scan in scans]):
            planned = plan(queries, DUCKDB, self._scan, keeps_stored_order=True)
            self._declare(called_in([*planned.shared.values(), *planned.selects]))
            parts = [f"{name} AS MATERIALIZED ({select})" for name, select in planned.shared.items()]
            if queries[0].as_arrow:
                return [self._as_arrow(queries[0], parts, planned.selects[0])]
            tables = [f"answer{next(self._serials)}" for _ in queries]
            counts = []
            for query, select, table in zip(queries, planned.selects, tables, strict=True):
                if query.output:
                    parts.append(f"{table} AS MATERIALIZED ({duckdb_io.copy(query, select)})")
                    counts.append(f"(FROM {table})")
                else:
                    types = [DUCKDB.type(value.type) for value in query.relation.columns.values()]
                    columns = ", ".join(f"v{index} {type}" for index, type in enumerate(types))
                    self._db.execute(f"CREATE TEMP TABLE {table} ({columns})")
                    parts.append(f"fill_{table} AS MATERIALIZED (INSERT INTO {table} {select})")
                    counts.append("0")
            written = self._db.execute(f"WITH {', '.join(parts)} SELECT {', '.join(counts)}").fetchall()[0]
        return [self._answer(*answer) for answer in zip(queries, tables, written, strict=True)]

    def _would_crowd_memory(self, rows: float) -> bool:
        [(limit,)] = self._db.execute("SELECT parse_formatted_bytes(current_setting('memory_limit'))").fetchall()
        return bool(rows * _ROW_BYTES > limit / 4)

    def _as_arrow(self, query: Query, shared: Sequence[str], select: str) -> Answer:
        statement = f"WITH {', '.join(shared)} {select}" if shared else select
        table = self._db.sql(statement).to_arrow_table(BATCH_ROWS).rename_columns([*query.relation.columns])
        return Answer(0, rows=list, arrow=lambda: table)

    def _declare(self, routines: set[Routine]) -> None:
        for routine in routines - self._declared:
            types: list[Any] = [self._db.sqltype(DUCKDB.type(type)) for type in (*routine.takes, routine.gives)]
            options: dict[str, Any] = {"type": "arrow", "null_handling": "special"}
            self._db.create_function(routine.name, routine.batchwise(), types[:-1], types[-1], **options)
            self._declared.add(routine)

    def _answer(self, query: Query, table: str, count: int) -> Answer:
        return Answer(
            count,
            rows=lambda: self._db.execute(f"FROM {table}").fetchall(),
            arrow=lambda: self._db.sql(f"FROM {table}").to_arrow_table().rename_columns([*query.relation.columns]),
        )

    def _reader(self, table: CsvInput | ParquetFile | ArrowInput) -> str:
        if not isinstance(table, ArrowInput):
            return duckdb_io.reader(table)
        if table not in self._registered:
            self._registered[table] = f"given{next(self._serials)}"
            self._db.register(self._registered[table], table.table)
        return self._registered[table]

    def _apply(self, table: Applied, gives: Mapping[Ref, Type]) -> ArrowInput:
        if table not in self._applied:
            rows = self.compute([Query(table.rows)])[0].arrow()
            nothing = {str(ref): type for ref, type in gives.items()}
            self._applied[table] = ArrowInput.of((table.function(rows) if len(rows) else empty_table(nothing)).columns)
        return self._applied[table]

    def _scan(self, scan: Scan, wanted: frozenset[Ref]) -> str:
        reader = self._reader(self._apply(scan.table, scan.columns) if isinstance(scan.table, Applied) else scan.table)
        position = "row_number() OVER ()"
        if isinstance(scan.table, CsvInput):
            cells = [f"nullif(#{index + 1}, '')" for index in range(len(scan.columns))]
        else:
            stored = self._db.sql(f"FROM {reader}")
            cell = partial(duckdb_io.cell, table=scan.table)
            cells = list(map(cell, itertools.count(1), stored.columns, stored.types))
            if isinstance(scan.table, ParquetFile) and "file_row_number" not in map(str.lower, stored.columns):
                position = "file_row_number + 1"  # which, unlike counting, leaves the scan parallel
        items = {**dict(zip(scan.columns, cells, strict=True)), scan.position: position}
        selected = [f"{item} AS {DUCKDB.spell(ref)}" for ref, item in items.items() if ref in wanted]
        return f"SELECT {', '.join(selected) or '1'} FROM {reader}"

    @staticmethod
    @contextmanager
    def _translating(tables: Sequence[Input]) -> Iterator[None]:
        try:
            yield
        except duckdb.InterruptException:
            raise KeyboardInterrupt from None
        except RuntimeError as error:  # how the client passes on an interruption while a query runs
            raise KeyboardInterrupt if str(error) == "Query interrupted" else error from None
        except duckdb.OutOfMemoryException as error:
            hint = "Allow more with --memory-limit, or set SIFTWELL_THREADS lower."
            raise QueryFailed(f"The run needs more memory or disk than it may use: {reason_of(error)}", hint) from None
        except (duckdb.Error, UnicodeDecodeError) as error:
            # A message that quotes a badly encoded line cannot itself be decoded.
            detail = error.object.decode(errors="replace") if isinstance(error, UnicodeDecodeError) else str(error)
            reasons = (one for one in map(os.strerror, DiskFull.CODES) if f'": {one}' in detail)
            if isinstance(error, duckdb.IOException) and (reason := next(reasons, None)):
                raise DiskFull(reason) from None
            texts = [table for table in tables if isinstance(table, CsvInput)]
            if texts and duckdb_io.refuses_csv(detail):
                named = [table for table in texts if duckdb_io.path_text(table.text().path) in detail]
                for table in named or texts:
                    table.refused(reason_of(detail))
                raise PlanAgain from None
            raise QueryFailed(reason_of(detail), detail=detail) from None


def reason_of(error: object) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return (first_line.partition("Error: ")[2] or first_line).rstrip(".") + "."
