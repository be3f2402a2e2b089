"""PostgreSQL's types in ours. One that has no equal here, such as uuid, json or an array, travels as its text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from siftwell.connections.databases.model import MICROSECONDS, Bound, Column
from siftwell.sql import types
from siftwell.sql.coerce import constant

if TYPE_CHECKING:
    import pyarrow

_BUILT_IN = "pg_catalog."
TEXT, BIGINT = f"{_BUILT_IN}text", f"{_BUILT_IN}int8"
NAMES = {
    "integer": "bigint",
    "decimal": "numeric",
    "float": "double precision",
    "boolean": "boolean",
    "date": "date",
    "datetime": "timestamp",
    "time": "time",
    **dict.fromkeys(["text", "list", "record", "missing"], "text"),
}
_OURS = {
    **dict.fromkeys(["int2", "int4", "int8"], types.INTEGER),
    **dict.fromkeys(["float4", "float8"], types.FLOAT),
    **dict.fromkeys(["text", "varchar", "bpchar"], types.TEXT),
    **dict.fromkeys(["timestamp", "timestamptz"], types.DATETIME),
    "numeric": types.ANY_DECIMAL,
    "bool": types.BOOLEAN,
    "date": types.DATE,
    "time": types.TIME,
}
_NARROW = {"int2": "int16", "int4": "int32", "float4": "float32"}
_SHORT = {"name": 63, "char": 1}
_WITH_SECONDS = ("timestamp", "timestamptz", "time", "timetz", "interval")
EXACT_KEYS = {_BUILT_IN + name for name in _OURS if name not in ("bpchar", "numeric")}
_HEADER = 4  # which a modifier adds to a length or a precision


def _built_in(native: str) -> str:
    return native.removeprefix(_BUILT_IN) if native.startswith(_BUILT_IN) else ""


def column(
    name: str,
    declared: str,
    native: str,
    modifier: int,
    required: bool = False,
    generated: bool = False,
    has_default: bool = False,
) -> Column:
    base = _built_in(native)
    type, limits = _OURS.get(base, types.TEXT), dict[str, Any]()
    if base == "money":
        type = types.decimal(2, 19)
    elif type == types.INTEGER:
        half = 2 ** (8 * int(base[-1]) - 1)
        limits["bounds"] = (-half, half - 1)
    elif type == types.FLOAT:
        limits["float_bits"] = 8 * int(base[-1])
    elif modifier >= 0 and base in ("varchar", "bpchar"):
        limits["length"] = modifier - _HEADER
    elif base in _SHORT:
        limits["length"] = _SHORT[base]
    elif modifier >= 0 and base.lstrip("_") in _WITH_SECONDS:  # an array's name starts with _
        limits["second_digits"] = min(modifier & 0xFFFF, MICROSECONDS)
    elif modifier >= 0 and base == "_numeric":
        limits["alters"] = rf".*(\.[0-9]{{{min((modifier - _HEADER) & 0x7FF, 1000)}}}0*[1-9]|[eE]-).*"
    elif modifier >= 0 and base == "numeric":
        precision, scale = (modifier - _HEADER) >> 16, (((modifier - _HEADER) & 0x7FF) ^ 0x400) - 0x400
        if 0 <= scale <= precision <= types.MAX_DIGITS:
            type = types.decimal(scale, precision)
        else:
            limits["scale"] = scale
    return Column(name, type, declared, required, generated=generated, has_default=has_default, native=native, **limits)


def is_sent_as_it_is(column: Column) -> bool:
    """A numeric without a precision is sent as text, since each of its values has a scale of its own."""
    return _built_in(column.native) in _OURS and column.type != types.ANY_DECIMAL


def for_reading(column: Column) -> str:
    """The cast that a column is selected with. Through its text, a real 0.1 does not become 0.10000000149.

    The server spells a numeric in half the time that the driver takes.
    """
    special = {"money": "::numeric::text", "numeric": "::text", "float4": "::text::float8"}
    return special.get(_built_in(column.native), "" if _built_in(column.native) in _OURS else "::text")


def for_sending(batch: pyarrow.RecordBatch, columns: Sequence[Column]) -> pyarrow.RecordBatch:
    """Binary COPY takes each value in the very width of its column."""
    import pyarrow

    arrays = []
    for array, column in zip(batch.columns, columns, strict=True):
        wanted = "string" if column.native == TEXT else _NARROW.get(_built_in(column.native))
        arrays.append(array.cast(wanted) if wanted and array.type != wanted else array)
    return pyarrow.record_batch(arrays, [column.name for column in columns])


def of_bound(bound: Bound) -> str:
    return bound.like.native if bound.like else NAMES[constant(bound.value).type.kind]
