"""Writes a workbook of one sheet. A cell is a typed value or a string, and never a formula."""

from __future__ import annotations

import datetime as dt
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from siftwell.errors import DataError, WorkflowError, counted, quoted
from siftwell.formats.floats import SURE_DIGITS
from siftwell.formats.writer import WriteOptions, Writing, in_proven_types
from siftwell.sql.coerce import as_text
from siftwell.sql.scope import Scope
from siftwell.sql.tables import ParquetFile

MAX_CELL = 32_767  # UTF-16 units
_MOST_DECIMALS = 30
_DAY = 86_400_000_000.0
_DAYS_TO_1970 = 25_569
_FIRST_DAY = (dt.date(1900, 1, 1) - dt.date(1970, 1, 1)).days
_MARCH_1900 = 61  # Excel counts a 29 February before it
_LAST_DAY = (dt.date.max - dt.date(1970, 1, 1)).days
_SHEET_NAME = re.compile(r"(?!')[^\[\]:*?/\\\x00-\x1f]{1,31}(?<!')")
_WIDTH_ROWS = 200
_WIDEST = 50


class _Column(NamedTuple):
    name: str
    values: pa.ChunkedArray  # texts, booleans or floats
    format: str = "General"
    instead: pa.ChunkedArray | None = None  # texts, for the numbers that Excel would change

    def cells(self) -> list[object]:
        cells: list[object] = self.values.to_pylist()
        if self.instead is None:
            return cells
        return [cell if text is None else text for cell, text in zip(cells, self.instead.to_pylist(), strict=True)]

    @property
    def width(self) -> int:
        """In characters. A date or number without enough room is shown as ####."""
        cells = [str(cell) for cell in self.values[:_WIDTH_ROWS].to_pylist() if cell is not None]
        shown = [self.format] if ":" in self.format or "-" in self.format else cells
        return min(_WIDEST, 2 + max(8, len(self.format), *map(len, [self.name, *shown])))


class _Kind(NamedTuple):
    ending: str
    rows: int
    columns: int
    save: Callable[[Path, Sequence[_Column], WriteOptions], None]


def write_xlsx(scope: Scope, options: WriteOptions) -> Writing:
    if not options.header:
        raise WorkflowError("A .xlsx file cannot be written without its header.")
    return _writing(scope, options, _Kind(".xlsx", 1_048_576, 16_384, _save_xlsx))


def write_xls(scope: Scope, options: WriteOptions) -> Writing:
    return _writing(scope, options, _Kind(".xls", 65_536, 256, _save_xls))


def _writing(scope: Scope, options: WriteOptions, kind: _Kind) -> Writing:
    """The engine writes Parquet, which `finish` replaces with the workbook."""
    if not _SHEET_NAME.fullmatch(options.sheet) or options.sheet.lower() == "history":
        hint = r"A name has 1 to 31 characters, none of [ ] : * ? / \, and no ' at either end. Excel reserves History."
        raise WorkflowError(f"A sheet cannot be named {quoted(options.sheet)}.", hint)
    columns = in_proven_types(scope)
    instead = "Write .xlsx, CSV or Parquet instead." if kind.ending == ".xls" else "Write CSV or Parquet instead."
    if len(columns) > kind.columns:
        problem = f"The table has {len(columns):,} columns, but a {kind.ending} sheet holds {kind.columns:,}."
        raise DataError(problem, instead)

    remarks: list[str] = []

    def finish(path: Path, rows: int) -> None:
        if rows + options.header > kind.rows:
            room = f"{kind.rows - options.header:,}" + " below its header" * options.header
            raise DataError(f"The table has {rows:,} rows, but a {kind.ending} sheet holds {room}.", instead)
        with path.open("rb") as file:
            table = pyarrow.parquet.ParquetFile(file).read()
        cells = list(map(_for_excel, columns, table.columns))
        kind.save(path, cells, options)
        for column in cells:
            if column.instead is not None:
                many = counted(rows - column.instead.null_count, "number")
                remarks.append(
                    f"Written as text, which Excel leaves out of sums: {many} of {quoted(column.name)} with more "
                    f"than {SURE_DIGITS} digits. Round the column first to avoid that."
                )

    flat = [as_text(scope, value) if value.type.family in ("list", "record") else value for value in columns.values()]
    relation = scope.relation({f"c{index}": value for index, value in enumerate(flat)})
    return Writing(relation, partial(ParquetFile, zstd_level=0), finish, remarks=remarks)


def _for_excel(name: str, values: pa.ChunkedArray) -> _Column:
    """If Excel would change any value of a column, all of it is written as text, unless it holds fractions."""
    if len(name.encode("utf-16-le")) > 2 * MAX_CELL:
        raise DataError(f"The heading {quoted(name)} is longer than the {MAX_CELL:,} characters that a cell holds.")
    if pa.types.is_boolean(values.type):
        return _Column(name, values)
    if pa.types.is_string(values.type):
        _require_room(name, values)
        return _Column(name, values)
    typed = _moments(name, values) if pa.types.is_temporal(values.type) else _numbers(name, values)
    return typed or _Column(name, _plain_texts(values))


def _require_room(name: str, texts: pa.ChunkedArray) -> None:
    if (pc.max(pc.binary_length(texts)).as_py() or 0) <= MAX_CELL:
        return
    for row in pc.indices_nonzero(pc.greater(pc.binary_length(texts), MAX_CELL)).to_pylist():
        if (length := len(texts[row].as_py().encode("utf-16-le")) // 2) > MAX_CELL:
            problem = f"Row {row + 1:,} has {length:,} characters in column {quoted(name)}"
            raise DataError(f"{problem}, but a cell holds {MAX_CELL:,}.", "Shorten it, or write CSV or Parquet.")


def _plain_texts(values: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_decimal(values.type):  # Arrow would give small ones an exponent
        return pa.chunked_array([[None if v is None else format(v, "f") for v in values.to_pylist()]], pa.string())
    texts = pc.cast(values, pa.string())
    return pc.replace_substring_regex(texts, r"\.0+$", "") if pa.types.is_temporal(values.type) else texts


def _numbers(name: str, values: pa.ChunkedArray) -> _Column | None:
    if pa.types.is_floating(values.type):
        return None if pc.all(pc.is_finite(values)).as_py() is False else _Column(name, values)
    texts = pc.cast(values, pa.string())
    scale = min(getattr(values.type, "scale", 0), _MOST_DECIMALS)
    column = _Column(name, pc.cast(texts, pa.float64()), ("0." + "0" * scale).rstrip("."))
    if (pc.max(pc.binary_length(texts)).as_py() or 0) <= SURE_DIGITS:
        return column
    digits = pc.ascii_trim(pc.replace_substring_regex(texts, r"[-.]|E.*", ""), "0")
    if not pc.any(too_long := pc.greater(pc.binary_length(digits), SURE_DIGITS)).as_py():
        return column
    if not scale:  # these are ids, which should all be of one kind
        return None
    return _Column(name, column.values, instead=_plain_texts(pc.if_else(too_long, values, None)))


def _moments(name: str, values: pa.ChunkedArray) -> _Column | None:
    """Excel counts days, and keeps milliseconds."""
    is_time, is_date = pa.types.is_time(values.type), pa.types.is_date(values.type)
    ticks = pc.cast(values if is_time else pc.cast(values, pa.timestamp("us"), safe=False), pa.int64())
    known = ticks.drop_null().to_numpy()
    outside = (known < _FIRST_DAY * _DAY) | (known >= (_LAST_DAY + 1) * _DAY)
    if outside.any() or (known % 1000).any():
        return None
    clock = "hh:mm:ss.000" if (known % 1_000_000).any() else "hh:mm:ss"
    days = pc.divide(pc.cast(ticks, pa.float64(), safe=False), _DAY)
    if is_time:
        return _Column(name, days, clock)
    days = pc.add(days, _DAYS_TO_1970)
    days = pc.if_else(pc.less(days, _MARCH_1900), pc.subtract(days, 1), days)
    return _Column(name, days, "yyyy-mm-dd" if is_date else f"yyyy-mm-dd {clock}")


@contextmanager
def _system_errors() -> Iterator[None]:
    """The library panics if its temporary file cannot be written."""
    try:
        yield
    except BaseException as error:
        if found := re.search(r"Os \{ code: (\d+)", str(error)):
            raise OSError(int(found[1]), os.strerror(int(found[1]))) from None
        raise


def _save_xlsx(path: Path, columns: Sequence[_Column], options: WriteOptions) -> None:
    from rustpy_xlsxwriter import Format, write_worksheet

    names = [column.name for column in columns]
    rows = pa.Table.from_arrays([column.values for column in columns], names)
    if any(column.instead is not None for column in columns):  # Arrow has one type for a column
        rows = (dict(zip(names, row, strict=True)) for row in zip(*map(_Column.cells, columns), strict=True))
    with _system_errors(), path.open("wb") as file:
        write_worksheet(
            rows,
            file,
            sheet_name=options.sheet,
            freeze_row=1,
            bold_headers=True,
            column_widths=[column.width for column in columns],
            column_formats={c.name: Format().set_num_format(c.format) for c in columns if c.format != "General"},
        )


def _save_xls(path: Path, columns: Sequence[_Column], options: WriteOptions) -> None:
    import xlwt

    book = xlwt.Workbook()
    sheet = book.add_sheet(options.sheet)
    rows = [sheet.row(number) for number in range(options.header + len(columns[0].values))]
    bold = xlwt.easyxf("font: bold on")
    for index, column in enumerate(columns):
        sheet.col(index).width = 256 * column.width
        if options.header:
            rows[0].set_cell_text(index, column.name, bold)
        style = xlwt.easyxf(num_format_str=column.format)
        for row, value in zip(rows[options.header :], column.cells(), strict=True):
            if value is not None:
                row.write(index, value, style)
    book.save(str(path))
