"""Opens a workbook, chooses a sheet and reads its cells."""

from __future__ import annotations

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from siftwell.errors import DataError, Place, SiftwellError, quoted, unknown
from siftwell.formats.excel import stored
from siftwell.formats.reader import require_width
from siftwell.formats.registry import is_markup
from siftwell.sql.relation import loosely


@dataclass
class Sheet:
    """`rows` is the smallest rectangle around the filled cells, whose first row has the number `top`."""

    name: str
    rows: list[list[Any]]
    top: int
    notes: list[str]
    uncalculated: list[int]  # the numbers of rows with a formula but no value


def read_sheet(path: Path, wanted: str | None) -> Sheet:
    place = Place(str(path))
    with path.open("rb") as file, _explaining(place), ThreadPoolExecutor(1) as beside:
        start = file.read(64)
        if is_markup(start):
            hint = "Open it in a spreadsheet program and save it as .xlsx."
            raise DataError("This is HTML or XML with a workbook's ending.", hint, data=place)
        if is_zip := start.startswith(b"PK"):
            stored.require_modest_expansion(path)
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)  # from a path, it would go by the ending
        names = _candidates(book, wanted)
        for index, name in enumerate(names):
            searching = beside.submit(stored.xlsx_oddities, path, name) if is_zip else None
            if (cells := _cells(book, name)).start:
                notes = _about_others(book, cells, names[index + 1 :], place)
                require_width(cells.width, place)
                rows: list[list[Any]] = cells.to_python(preserve_errors=True, empty_as_none=True)
                oddities = searching.result() if searching else stored.xls_oddities(path, name, rows)
                _correct(rows, *cells.start, oddities)
                return Sheet(name, rows, cells.start[0] + 1, notes, [row + 1 for row, _ in oddities.uncalculated])
    raise DataError(f"The sheet {quoted(names[0])} is empty." if wanted else "The workbook has no data.", data=place)


@contextmanager
def _explaining(place: Place) -> Iterator[None]:
    try:
        yield
    except (SiftwellError, KeyboardInterrupt, MemoryError):
        raise
    except BaseException as error:  # a panic in the library is no Exception
        if limit := re.search(r"Cell limit exceeded \((\d+) cells requested, max (\d+)", str(error)):
            problem = f"The sheet spans {int(limit[1]):,} cells; the limit is {int(limit[2]):,}."
            raise DataError(problem, "Look for a stray value far below or beside the table.", data=place) from None
        reason = str(error).partition("\n")[0].rstrip(".")
        raise DataError(f"This is no workbook, or it is damaged or cut off: {reason}.", data=place) from None


def _candidates(book: CalamineWorkbook, wanted: str | None) -> list[str]:
    """The sheet of this name, or else the visible ones."""
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted is None:
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible] or names
    if similar := [wanted] if wanted in names else [name for name in names if loosely(name) == loosely(wanted)]:
        return similar[:1]
    raise unknown("sheet", wanted, names)


def _cells(book: CalamineWorkbook, name: str) -> CalamineSheet:
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _extent(book: CalamineWorkbook, name: str) -> int:
    """The sheet's shorter side. One that cannot be read has something in it, but stands in no other's way."""
    try:
        cells = _cells(book, name)
    except Exception:
        return 1
    return min(cells.height, cells.width)


def _about_others(book: CalamineWorkbook, first: CalamineSheet, others: list[str], place: Place) -> list[str]:
    """A single row or column in front of a table may well be a cover page."""
    extents = {quoted(name): extent for name in others if (extent := _extent(book, name))}
    if min(first.height, first.width) == 1 < max(extents.values(), default=0):
        hint = f"Set `sheet` to {' or '.join([quoted(first.name), *extents])}."
        raise DataError("It is not clear which sheet holds the table.", hint, data=place)
    return [f"Read the sheet {quoted(first.name)}. Set `sheet` to read {' or '.join(extents)}."] if extents else []


def _correct(rows: list[list[Any]], top: int, left: int, oddities: stored.Oddities) -> None:
    width = len(rows[0])
    for (row, column), format in oddities.codes.items():
        inside = 0 <= row - top < len(rows) and 0 <= column - left < width
        if inside and type(number := rows[row - top][column - left]) in (int, float):
            rows[row - top][column - left] = stored.as_code(number, format) or number
    for (row, column), value in oddities.below_zero.items():
        rows[row - top][column - left] = value
    for row, column in oddities.uncalculated:  # marked, so that such a row is not taken for a blank one
        if row >= top:
            rows += ([None] * width for _ in range(len(rows), row - top + 1))
            if rows[row - top][nearest := min(max(0, column - left), width - 1)] is None:
                rows[row - top][nearest] = "="
