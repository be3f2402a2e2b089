"""From a sheet's cells to columns. A column of one kind keeps its type; a mixed one is text."""

from __future__ import annotations

import datetime as dt
from collections.abc import Sequence
from contextlib import suppress
from types import NoneType
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CellError

from siftwell.formats.floats import duration_text, number_column, number_texts, without_noise
from siftwell.formats.memory import Column, without_empty
from siftwell.sql.relation import Role

_MOMENT = pa.timestamp("us")
_TYPES = {str: pa.string(), bool: pa.bool_(), dt.date: pa.date32(), dt.datetime: _MOMENT, dt.time: pa.time64("us")}


def cell_text(cell: Any) -> str:
    match cell:
        case None:
            return ""
        case bool():
            return str(cell).lower()
        case float():
            return format(cell, ".15g")
        case CellError():
            return cell.value
        case dt.timedelta():
            return duration_text(cell)
        case dt.datetime() | dt.time() if cell.microsecond:
            return str(cell).rstrip("0")
    return str(cell)


def packed(cells: Sequence[Any]) -> pa.Array | Sequence[Any]:
    """Some cells of a column: as an array if they are of one kind, and otherwise as they are."""
    if type(cells[0]) is str:
        with suppress(pa.ArrowTypeError):  # trying is quicker than looking at each cell first
            return pa.array(cells, pa.string())
    kinds: set[type] = set(map(type, cells)) - {NoneType}
    if not kinds:
        return pa.nulls(len(cells))
    if kinds <= {float, int}:
        return pa.array(cells if int not in kinds else [cell and float(cell) for cell in cells], pa.float64())
    if kinds == {dt.date, dt.datetime}:  # the library gives midnight as a date
        cells = [dt.datetime.combine(cell, dt.time()) if type(cell) is dt.date else cell for cell in cells]
        kinds = {dt.datetime}
    arrow_type = _TYPES.get(kinds.pop())
    return pa.array(cells, arrow_type) if arrow_type and not kinds else cells


def _unpacked(block: pa.Array | Sequence[Any]) -> Sequence[Any]:
    if not isinstance(block, pa.Array):
        return block
    cells: list[Any] = block.to_pylist()
    if block.type != _MOMENT:
        return cells
    return [cell.date() if cell and cell.time() == dt.time() else cell for cell in cells]


def sheet_column(heading: str, blocks: Sequence[pa.Array | Sequence[Any]]) -> tuple[Column, int]:
    """The column of these packed cells, and the number of them that hold an error."""
    types = {getattr(block, "type", None) for block in blocks} - {pa.null()} or {pa.string()}
    if (len(types) == 1 and None not in types) or types == {pa.date32(), _MOMENT}:
        common = _MOMENT if _MOMENT in types else types.pop()
        arrays = [pc.cast(block, common) for block in blocks]
        if common == pa.string():
            return Column(heading, pa.chunked_array(map(without_empty, arrays), common), Role.LOADED), 0
        values = pa.concat_arrays(arrays)
        return number_column(heading, without_noise(values)) if common == pa.float64() else Column(heading, values), 0
    cells = [cell for block in blocks for cell in _unpacked(block)]
    floats = pa.array([float(cell) if type(cell) in (float, int) else None for cell in cells], pa.float64())
    numbers = number_texts(without_noise(floats)).to_pylist()
    texts = [number or cell_text(cell) or None for number, cell in zip(numbers, cells, strict=True)]
    role = Role.PLAIN if any(number and "." in number for number in numbers) else Role.LOADED
    return Column(heading, pa.array(texts, pa.string()), role), list(map(type, cells)).count(CellError)
