"""From a sheet's cells to columns. A column of one kind keeps its type; a mixed one is text."""

from __future__ import annotations

import datetime as dt
from collections.abc import Sequence
from contextlib import suppress
from types import NoneType
from typing import Any

import pyarrow as pa
from python_calamine import CellError

from siftwell.formats.floats import duration_text, number_column, number_texts, without_noise
from siftwell.formats.memory import Column, without_empty
from siftwell.sql.relation import Role

_TYPES = {bool: pa.bool_(), dt.date: pa.date32(), dt.datetime: pa.timestamp("us"), dt.time: pa.time64("us")}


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


def sheet_column(heading: str, cells: Sequence[Any]) -> tuple[Column, int]:
    """The column, and the number of its cells that hold an error."""
    with suppress(pa.ArrowTypeError):  # trying is quicker than looking at each cell first
        return Column(heading, without_empty(pa.array(cells, pa.string())), Role.LOADED), 0
    kinds: set[type] = set(map(type, cells)) - {NoneType}
    if kinds <= {float, int}:
        return number_column(heading, _floats(cells if int not in kinds else [c and float(c) for c in cells])), 0
    if kinds == {dt.date, dt.datetime}:  # the library gives midnight as a date
        cells = [dt.datetime.combine(cell, dt.time()) if type(cell) is dt.date else cell for cell in cells]
        kinds = {dt.datetime}
    if len(kinds) == 1 and (arrow_type := _TYPES.get(next(iter(kinds)))):
        return Column(heading, pa.array(cells, arrow_type)), 0
    numbers = number_texts(_floats([cell if type(cell) is float else None for cell in cells])).to_pylist()
    texts = [number or cell_text(cell) or None for number, cell in zip(numbers, cells, strict=True)]
    role = Role.PLAIN if any(number and "." in number for number in numbers) else Role.LOADED
    errors = list(map(type, cells)).count(CellError) if CellError in kinds else 0
    return Column(heading, pa.array(texts, pa.string()), role), errors


def _floats(cells: Sequence[float | None]) -> pa.Array:
    return without_noise(pa.array(cells, pa.float64()))
