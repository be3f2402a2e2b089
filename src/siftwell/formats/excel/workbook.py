"""Opens a workbook, chooses a sheet and reads its cells."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeAlias

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from siftwell.errors import DataError, Place, SiftwellError, quoted, unknown
from siftwell.formats.excel import stored
from siftwell.formats.patterns import fits
from siftwell.formats.reader import require_width
from siftwell.formats.registry import is_markup
from siftwell.sql.relation import loosely

Row: TypeAlias = list[Any]

BLOCK_ROWS = 1024  # so few that their objects stay in the processor's cache


@dataclass
class Sheet:
    """`rows` is the smallest rectangle around the filled cells, whose first row has the number `top`."""

    name: str
    rows: Iterator[Row]
    top: int
    notes: list[str]
    uncalculated: list[int]  # the numbers of rows with a formula but no value


def read_sheets(path: Path, wanted: str | None) -> Iterator[Sheet]:
    """The only visible sheet with data, or the one of this name, or those that fit this pattern."""
    place, found = Place(str(path)), False
    with _explaining(place), ThreadPoolExecutor(1) as beside:
        book, is_zip = _opened(path)
        names, hidden = _candidates(book, wanted)
        notes = [f"Passed over the hidden sheet {quoted(name)}." for name in hidden if _has_data(book, name)]
        for index, name in enumerate(names):
            searching = beside.submit(stored.xlsx_oddities, path, name) if is_zip else None
            if not (cells := _cells(book, name)).start:
                continue
            if wanted is None and (others := [other for other in names[index + 1 :] if _has_data(book, other)]):
                raise _several([name, *others], place)
            require_width(cells.width, place)
            oddities = searching.result() if searching else None
            rows = _rows(path, cells, cells.start, oddities)
            uncalculated = [row + 1 for row, _ in oddities.uncalculated] if oddities else []
            sheet, found = Sheet(name, rows, cells.start[0] + 1, [] if found else notes, uncalculated), True
            yield sheet
    if not found:
        raise DataError(
            f"The sheet {quoted(names[0])} is empty." if wanted else "The workbook has no data.", data=place
        )


def _rows(path: Path, cells: CalamineSheet, start: tuple[int, int], oddities: stored.Oddities | None) -> Iterator[Row]:
    """A few at a time, unless some must be corrected. The oddities of .xls are sought only at a sign of any."""
    done, is_xls = 0, oddities is None
    with _explaining(Place(str(path))):
        if not stored.xls_may_have_codes(path) if is_xls else oddities == stored.Oddities():
            source = islice(cells.iter_rows(preserve_errors=True, empty_as_none=True), start[0], None)
            while block := list(islice(source, BLOCK_ROWS)):
                if is_xls and dt.time in set(map(type, chain.from_iterable(block))):  # perhaps a date below zero
                    break
                yield from block
                done += len(block)
            else:
                return
        rows: list[Row] = cells.to_python(preserve_errors=True, empty_as_none=True)
        _correct(rows, *start, oddities or stored.xls_oddities(path, cells.name))
    yield from islice(rows, done, None)


def filled_sheets(path: Path) -> list[str]:
    """The visible sheets that have something in them."""
    with _explaining(Place(str(path))):
        book, _ = _opened(path)
        names, _ = _candidates(book, None)
        return names if len(names) == 1 else [name for name in names if _has_data(book, name)]


def _opened(path: Path) -> tuple[CalamineWorkbook, bool]:
    """The workbook, and whether it is of the newer kind."""
    with path.open("rb") as file:
        start = file.read(64)
        if is_markup(start):
            hint = "Open it in a spreadsheet program and save it as .xlsx."
            raise DataError("This is HTML or XML with a workbook's ending.", hint, data=Place(str(path)))
        if is_zip := start.startswith(b"PK"):
            stored.require_modest_expansion(path)
        file.seek(0)
        return CalamineWorkbook.from_filelike(file), is_zip  # from a path, it would go by the ending


@contextmanager
def _explaining(place: Place) -> Iterator[None]:
    try:
        yield
    except (SiftwellError, KeyboardInterrupt, MemoryError, GeneratorExit):
        raise
    except BaseException as error:  # a panic in the library is no Exception
        if limit := re.search(r"Cell limit exceeded \((\d+) cells requested, max (\d+)", str(error)):
            problem = f"The sheet spans {int(limit[1]):,} cells; the limit is {int(limit[2]):,}."
            raise DataError(problem, "Look for a stray value far below or beside the table.", data=place) from None
        reason = str(error).partition("\n")[0].rstrip(".")
        raise DataError(f"This is no workbook, or it is damaged or cut off: {reason}.", data=place) from None


def _candidates(book: CalamineWorkbook, wanted: str | None) -> tuple[list[str], list[str]]:
    """The sheets that may be meant, and those that are left out only because they are hidden."""
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted in names:
        return [str(wanted)], []
    fitting = [sheet for sheet in sheets if wanted is None or fits(loosely(sheet.name), loosely(wanted))]
    if wanted is not None and not fitting:
        raise unknown("sheet", wanted, names)
    visible = [sheet.name for sheet in fitting if sheet.visible == SheetVisibleEnum.Visible]
    hidden = [sheet.name for sheet in fitting if sheet.name not in visible]
    return (visible, hidden) if visible else (hidden, [])


def _cells(book: CalamineWorkbook, name: str) -> CalamineSheet:
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _has_data(book: CalamineWorkbook, name: str) -> bool:
    try:
        return _cells(book, name).start is not None
    except Exception:  # one that cannot be read has something in it
        return True


def _several(names: list[str], place: Place) -> DataError:
    shown = ", ".join(map(quoted, names[:10])) + (", …" if len(names) > 10 else "")
    hint = "Set `sheet` to one of them, or to '*' to read all as one table."
    return DataError(f"The workbook has {len(names)} sheets with data: {shown}.", hint, data=place)


def _correct(rows: list[Row], top: int, left: int, oddities: stored.Oddities) -> None:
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
