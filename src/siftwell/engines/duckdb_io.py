"""How DuckDB is told to read and write files, and what its types are in ours."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from siftwell.errors import quoted
from siftwell.sql import types
from siftwell.sql.dialects import DUCKDB
from siftwell.sql.planner import Query
from siftwell.sql.tables import CsvInput, CsvOutput, Input, JsonOutput, ParquetFile
from siftwell.sql.types import Type

_BUFFER_BYTES = 4 << 20  # always two pieces, or the seams would not be where the reader has looked
_TYPES = {
    **dict.fromkeys(["tinyint", "smallint", "integer", "bigint", "utinyint", "usmallint", "uinteger"], types.INTEGER),
    **dict.fromkeys(["timestamp", "timestamp_s", "timestamp_ms", "timestamp_ns"], types.DATETIME),
    **dict.fromkeys(["time", "time_ns", "time with time zone"], types.TIME),
    **dict.fromkeys(["hugeint", "uhugeint"], types.decimal(0)),
    **dict.fromkeys(["float", "double"], types.FLOAT),
    **dict.fromkeys(["timestamp with time zone", "timestamptz_ns"], types.DATETIME),
    "ubigint": types.decimal(0, 20),
    "boolean": types.BOOLEAN,
    "date": types.DATE,
}
_NANOSECONDS = ("timestamp_ns", "timestamptz_ns", "time_ns")
string = DUCKDB.string


def path_text(path: Path) -> str:
    """The path in UTF-8, whatever the host's locale made of it."""
    return os.fsencode(path.absolute()).decode()


def _without_globs(path: Path) -> str:
    return string(re.sub(r"[\[*?]", r"[\g<0>]", path_text(path)))


def parquet_reader(paths: Iterable[Path]) -> str:
    return f"read_parquet([{', '.join(map(_without_globs, paths))}], hive_partitioning = false)"


def reader(table: CsvInput | ParquetFile) -> str:
    if isinstance(table, ParquetFile):
        return parquet_reader([table.path])
    text = table.text()
    columns = ", ".join(f"f{index}: 'VARCHAR'" for index in range(table.width))
    # No cell can equal this `nullstr`. With the usual '', empty cells past the last column would pass unnoticed.
    cells = (
        f"read_csv({_without_globs(text.path)}, columns = {{{columns}}}, auto_detect = false, "
        f"delim = {string(text.delimiter)}, quote = {string(text.quote)}, escape = {string(text.escape)}, "
        f"header = {text.header}, strict_mode = true, nullstr = '\n', allow_quoted_nulls = false, comment = '', "
        f"compression = 'none', hive_partitioning = false, max_line_size = {text.max_line_bytes}, "
        f"buffer_size = {max(_BUFFER_BYTES, 2 * text.max_line_bytes)})"
    )
    if not text.break_mark:
        return cells
    returns, feeds = (string(text.break_mark + letter) for letter in "rn")
    return f"(SELECT replace(replace(COLUMNS(*), {returns}, chr(13)), {feeds}, chr(10)) FROM {cells})"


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


def cell(number: int, name: str, stored: Any, table: Input | None = None) -> str:
    """A stored column in our type for it."""
    return in_our_type(
        f"#{number}", label_of(name, path_text(table.path) if isinstance(table, ParquetFile) else ""), stored
    )


def label_of(column: str, file: str) -> str:
    return f"Column {quoted(column)}" + (file and f" of {file}")


def in_our_type(value: str, label: str, stored: Any) -> str:
    return f"CAST({_castable(value, label, stored, 0)} AS {DUCKDB.type(our_type(stored))})"


def _castable(value: str, label: str, stored: Any, depth: int) -> str:
    """The value, with each part that a plain cast would change or refuse made ready for one."""
    if stored.id == "float":  # through its text, or 0.1 would become 0.10000000149
        return f"CAST({value} AS VARCHAR)"
    if stored.id in _NANOSECONDS:
        problem = string(f"{label} is more precise than a microsecond, which would be lost: ")
        return f"CASE WHEN epoch_ns({value}) % 1000 <> 0 THEN error({problem} || {value}) ELSE {value} END"
    item = f"item{depth}"
    if stored.id in ("list", "array"):
        inner = _castable(item, label, stored.children[0][1], depth + 1)
        return value if inner == item else f"list_transform({value}, lambda {item}: {inner})"
    if stored.id == "map":
        return (
            f"list_transform(map_entries({value}), lambda {item}: {_castable_record(item, label, stored, depth + 1)})"
        )
    return _castable_record(value, label, stored, depth) if stored.id == "struct" else value


def _castable_record(value: str, label: str, stored: Any, depth: int) -> str:
    fields = [(key, f"struct_extract({value}, {string(key)})", type) for key, type in stored.children]
    ready = {key: _castable(field, label, type, depth) for key, field, type in fields}
    if all(ready[key] == field for key, field, _ in fields):
        return value
    packed = ", ".join(f"{DUCKDB.name(key)} := {field}" for key, field in ready.items())
    return f"CASE WHEN {value} IS NOT NULL THEN struct_pack({packed}) END"


def refuse_wide_decimals(table: ParquetFile) -> str:
    """A statement that fails for a column which DuckDB would round to floats without a word."""
    problem = string(f"Column '%s' has decimals of %d digits; the limit is {types.MAX_DIGITS}")
    schema = f"parquet_schema({_without_globs(table.path)})"
    return f"SELECT error(printf({problem}, name, precision)) FROM {schema} WHERE precision > {types.MAX_DIGITS}"


def copy(query: Query, select: str) -> str:
    output, columns = query.output, query.relation.columns
    if isinstance(output, CsvOutput):
        # The header is a prefix because DuckDB would rename headings that differ only in case.
        options = f"FORMAT csv, HEADER false, DELIMITER {string(output.delimiter)}, COMPRESSION none"
        if output.header:
            options += f", PREFIX {string(output.header)}, SUFFIX '\n'"
    elif isinstance(output, JsonOutput):
        members = [(name, f"v{index}", value.type) for index, (name, value) in enumerate(columns.items())]
        select = f"SELECT {_json_object(members)} FROM ({select})"
        options = "FORMAT csv, HEADER false, QUOTE '', ESCAPE '', DELIMITER '\x01', COMPRESSION none"
        if not output.lines:
            options += ", PREFIX '[\n', NEW_LINE ',\n', SUFFIX '\n]\n'"
    elif isinstance(output, ParquetFile):
        items = ", ".join(f"v{index} AS {DUCKDB.name(name)}" for index, name in enumerate(columns))
        select, options = f"SELECT {items} FROM ({select})", "FORMAT parquet, WRITE_BLOOM_FILTER false"
        if output.zstd_level is None:  # larger dictionaries cost a fifth of the time and save a twentieth of the size
            options += ", DICTIONARY_SIZE_LIMIT 8192"
        else:
            codec = f"zstd, COMPRESSION_LEVEL {output.zstd_level}" if output.zstd_level else "uncompressed"
            words = output.group_rows // 64 if output.group_rows else 4096
            options += f", COMPRESSION {codec}, PARQUET_VERSION V2, DICTIONARY_SIZE_LIMIT {words}"
        if output.group_rows:
            options += f", ROW_GROUP_SIZE {output.group_rows}"
    else:
        raise TypeError(output)
    return f"COPY ({select}) TO {string(path_text(output.path))} ({options}, USE_TMP_FILE false)"


def _json_object(members: list[tuple[str, str, Type]], depth: int = 0) -> str:
    """Of keys, values and types. It is put together by hand, since DuckDB takes a decimal through a float."""
    import json

    parts = []
    for index, (name, value, type) in enumerate(members):
        key = ("," if index else "{") + json.dumps(name, ensure_ascii=False) + ":"
        parts += [string(key), _json_value(name, value, type, depth)]
    return f"concat({', '.join(parts)}, '}}')"


def _json_value(name: str, value: str, type: Type, depth: int) -> str:
    if type.item:
        item = f"item{depth}"
        items = f"list_transform({value}, lambda {item}: {_json_value(name, item, type.item, depth + 1)})"
        text = f"CASE WHEN {value} IS NOT NULL THEN concat('[', array_to_string({items}, ','), ']') END"
    elif type.kind == "record":
        members = [(key, f"struct_extract({value}, {string(key)})", field) for key, field in type.fields]
        text = f"CASE WHEN {value} IS NOT NULL THEN {_json_object(members, depth + 1)} END"
    elif type.kind == "float" and depth:  # the writer sees to those at the top
        problem = f"'JSON has no way to write ' || {value} || {string(f', which is in {quoted(name)}.')}"
        text = f"CASE WHEN NOT isfinite({value}) THEN error({problem}) ELSE CAST(to_json({value}) AS VARCHAR) END"
    elif type.kind == "decimal":  # with room for a zero before the point
        wide = types.decimal(type.scale, type.precision if type.precision > type.scale else types.MAX_DIGITS)
        text = f"CAST(CAST({value} AS {DUCKDB.type(wide)}) AS VARCHAR)"
    elif type.kind in ("integer", "boolean"):
        text = f"CAST({value} AS VARCHAR)"
    elif type.kind == "datetime":
        text = f"""'"' || replace(CAST({value} AS VARCHAR), ' ', 'T') || '"' """
    else:
        text = f"CAST(to_json({value}) AS VARCHAR)"
    return f"coalesce({text}, 'null')"
