"""The quick way through records that bring no new key or kind of value. Arrow reads them on every core."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import Any, TypeAlias

import msgspec
import pyarrow as pa
import pyarrow.json

from siftwell.formats.delimited.records import MAX_LINE
from siftwell.formats.json.stretches import Stretch
from siftwell.formats.json.values import Number, as_texts

Kinds: TypeAlias = Mapping[str, frozenset[type]]  # of the values under each key

_TYPES = {
    frozenset[type](): pa.null(),
    frozenset([str]): pa.string(),
    frozenset([int]): pa.int64(),
    frozenset([bool]): pa.bool_(),
    frozenset([Number]): pa.float64(),
    frozenset([Number, int]): pa.float64(),
}


def read_flat(kinds: Kinds, stretch: Stretch) -> dict[str, pa.Array] | None:
    """The values under each key, unless a record is nested, holds something new, repeats a key or is not valid."""
    if not kinds or not all(kind in _TYPES for kind in kinds.values()) or len(data := stretch.data) > MAX_LINE:
        return None
    schema = pa.schema({key: _TYPES[kind] for key, kind in kinds.items()})
    try:
        table = pyarrow.json.read_json(
            pa.BufferReader(data),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1),
            pyarrow.json.ParseOptions(schema, newlines_in_values=True, unexpected_field_behavior="error"),
        )
        if not data.isascii() or b"\\" in data:  # some versions let broken characters through
            table.validate(full=True)
        digits = _as_written([key for key, kind in kinds.items() if Number in kind], data)
    except (pa.ArrowException, ValueError, OverflowError):
        return None
    arrays = {key: column.chunk(0) for key, column in zip(kinds, table.columns, strict=True)}
    return arrays | digits if {len(array) for array in arrays.values()} == {stretch.count} else None


def _as_written(keys: Sequence[str], data: bytes) -> dict[str, pa.Array]:
    """Arrow has only checked these numbers, since it would round them."""
    if not keys:
        return {}
    names = {f"f{index}": key for index, key in enumerate(keys)}
    record = msgspec.defstruct("Record", [(name, Any, None) for name in names], rename=names, gc=False)
    records = msgspec.json.Decoder(record, float_hook=str).decode_lines(data)
    return {key: as_texts(list(map(attrgetter(name), records))) for name, key in names.items()}
