"""How DuckDB is told to read and write files, and what its types are in ours."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any

from siftwell.errors import quoted
from siftwell.sql import types
from siftwell.sql.dialects import DUCKDB
from siftwell.sql.planner import Query
from siftwell.sql.tables import CsvInput, CsvOutput, JsonOutput, ParquetFile
from siftwell.sql.types import Type

_BUFFER_BYTES = 8 << 20
_TYPES = {
    **dict.fromkeys(["tinyint", "smallint", "integer", "bigint", "utinyint", "usmallint", "uinteger"], types.INTEGER),
    **dict.fromkeys(["timestamp", "timestamp_s", "timestamp_ms", "timestamp_ns"], types.DATETIME),
    **dict.fromkeys(["time", "time_ns", "time with time zone"], types.TIME),
    **dict.fromkeys(["hugeint", "uhugeint"], types.decimal(0)),
    **dict.fromkeys(["float", "double"], types.FLOAT),
    "timestamp with time zone": types.DATETIME,
    "ubigint": types.decimal(0, 20),
    "boolean": types.BOOLEAN,
    "date": types.DATE,
}
string = DUCKDB.string


def path_text(path: Path) -> str:
    """The path in UTF-8, whatever the host's locale made of it."""
    return os.fsencode(path.absolute()).decode()


def _without_globs(path: Path) -> str:
    return string(re.sub(r"[\[*?]", r"[\g<0>]", path_text(path)))


def reader(table: CsvInput | ParquetFile) -> str:
    if isinstance(table, ParquetFile):
        return f"read_parquet({_without_globs(table.path)}, hive_partitioning = false)"
    text = table.text()
    columns = ", ".join(f"f{index}: 'VARCHAR'" for index in range(table.width))
    # No cell can equal this `nullstr`. With the usual '', empty cells past the last column would pass unnoticed.
    return (
        f"read_csv({_without_globs(text.path)}, columns = {{{columns}}}, auto_detect = false, "
        f"delim = {string(text.delimiter)}, quote = {string(text.quote)}, escape = {string(text.escape)}, "
        f"header = {text.header}, strict_mode = true, nullstr = '\n', allow_quoted_nulls = false, comment = '', "
        f"compression = 'none', hive_partitioning = false, max_line_size = {text.max_line_bytes}, "
        f"buffer_size = {max(_BUFFER_BYTES, 2 * text.max_line_bytes)})"
    )


def refuses_csv(message: str) -> bool:
    return re.match(r"[\w ]+ Error: [^\n⟦]*CSV", message) is not None


def our_type(stored: Any) -> Type:
    """Whatever has no type of its own here, such as a UUID, is its text."""
    if stored.id == "decimal":
        sizes = dict(stored.children)
        return types.decimal(sizes["scale"], sizes["precision"])
    if stored.id in ("list", "array"):
        return types.list_of(our_type(stored.children[0][1]))
    if stored.id in ("struct", "map"):
        record = Type("record", fields=tuple((name, our_type(child)) for name, child in stored.children))
        return types.list_of(record) if stored.id == "map" else record
    return _TYPES.get(stored.id, types.TEXT)


def cell(number: int, name: str, stored: Any) -> str:
    """A stored column in our type for it."""
    column = f"#{number}"
    if stored.id == "map":
        column = f"map_entries({column})"
    elif stored.id == "float":  # through its text, or 0.1 would become 0.10000000149
        column = f"CAST({column} AS VARCHAR)"
    elif stored.id == "timestamp_ns":
        problem = string(f"Column {quoted(name)} is more precise than a microsecond, which would be lost: ")
        column = f"CASE WHEN epoch_ns({column}) % 1000 <> 0 THEN error({problem} || {column}) ELSE {column} END"
    return f"CAST({column} AS {DUCKDB.type(our_type(stored))})"


def copy(query: Query, select: str) -> str:
    output, columns = query.output, query.relation.columns
    if isinstance(output, CsvOutput):
        # The header is a prefix because DuckDB would rename headings that differ only in case.
        options = f"FORMAT csv, HEADER false, DELIMITER {string(output.delimiter)}, COMPRESSION none"
        if output.header:
            options += f", PREFIX {string(output.header)}, SUFFIX '\n'"
    elif isinstance(output, JsonOutput):
        select = f"SELECT {_json_object([(name, value.type) for name, value in columns.items()])} FROM ({select})"
        options = "FORMAT csv, HEADER false, QUOTE '', ESCAPE '', DELIMITER '\x01', COMPRESSION none"
        if not output.lines:
            options += ", PREFIX '[\n', NEW_LINE ',\n', SUFFIX '\n]\n'"
    elif isinstance(output, ParquetFile):
        items = ", ".join(f"v{index} AS {DUCKDB.name(name)}" for index, name in enumerate(columns))
        select, options = f"SELECT {items} FROM ({select})", "FORMAT parquet"
    else:
        raise TypeError(output)
    return f"COPY ({select}) TO {string(path_text(output.path))} ({options}, USE_TMP_FILE false)"


def _json_object(columns: list[tuple[str, Type]]) -> str:
    """Put together by hand, since DuckDB's own writer takes a decimal through a float."""
    import json

    parts = []
    for index, (name, type) in enumerate(columns):
        value = f"to_json(v{index})"
        if type.kind == "decimal":
            value = f"CAST(v{index} AS {DUCKDB.type(types.decimal(type.scale))})"
        elif type.kind == "datetime":
            value = f"replace(CAST({value} AS VARCHAR), ' ', 'T')"
        key = ("," if index else "{") + json.dumps(name, ensure_ascii=False) + ":"
        parts += [string(key), f"coalesce(CAST({value} AS VARCHAR), 'null')"]
    return f"concat({', '.join(parts)}, '}}')"
