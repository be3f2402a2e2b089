"""Tables that have types of their own: Parquet files, and data frames given from Python."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from siftwell.errors import Place, WorkflowError, quoted
from siftwell.formats.reader import Lines, Reader, ReadOptions, Scanned, Tools, require_width
from siftwell.formats.writer import WriteOptions, Writing, in_proven_types
from siftwell.sql.expr import Ref
from siftwell.sql.nodes import Scan
from siftwell.sql.relation import Role, Value
from siftwell.sql.scope import Scope
from siftwell.sql.tables import ArrowInput, ParquetFile

_BYTES_PER_CELL = 4  # roughly, once compressed


class TypedReader(Reader):
    def __init__(self, file: str, table: ParquetFile | ArrowInput, tools: Tools) -> None:
        self.file = file
        self._table = table
        columns = tools.describe(table)
        require_width(len(columns), Place(file))
        self.headings = table.table.column_names if isinstance(table, ArrowInput) else [name for name, _ in columns]
        self._types = [type for _, type in columns]

    def scan(self) -> Scanned:
        table = self._table
        if isinstance(table, ArrowInput):
            rows = table.table.num_rows
        else:
            rows = table.path.stat().st_size / _BYTES_PER_CELL / len(self._types)
        scan = Scan(table, {Ref(): type for type in self._types}, rows)
        cells = [Value(ref, type, Role.DECLARED) for ref, type in scan.columns.items()]
        return Scanned(scan, cells, Lines(scan.position))


def open_parquet(path: Path, options: ReadOptions, tools: Tools) -> Reader:
    return TypedReader(str(path), ParquetFile(path), tools)


def open_frame(name: str, frame: Any, tools: Tools) -> Reader:
    """A pandas, Polars or Arrow table."""
    from siftwell.formats.frames import arrow_table

    return TypedReader(f"table {quoted(name)}", ArrowInput(arrow_table(name, frame)), tools)


def write_parquet(scope: Scope, options: WriteOptions) -> Writing:
    seen: dict[str, str] = {}
    for name in scope.input.columns:
        if (other := seen.setdefault(name.lower(), name)) != name:
            problem = f"The columns {quoted(other)} and {quoted(name)} differ only in case"
            raise WorkflowError(f"{problem}, which a Parquet file cannot keep.", "Rename one of them.")
    return Writing(scope.relation(in_proven_types(scope)), ParquetFile)
