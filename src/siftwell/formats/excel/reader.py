"""Finds the table in a sheet, by the same rules as in delimited text."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from siftwell.errors import DataError, Place, counted, quoted
from siftwell.formats.excel.cells import cell_text, sheet_column
from siftwell.formats.excel.workbook import Sheet, read_sheets
from siftwell.formats.memory import SAMPLE_ROWS, MemoryReader, Misfits, without_collection
from siftwell.formats.patterns import is_pattern
from siftwell.formats.reader import Reader, ReadOptions, Remarks, Tools
from siftwell.formats.titles import (
    FOOTER_ROWS,
    is_totals_row,
    require_no_notes_below,
    require_one_header_row,
    table_start,
)

_HEAD_ROWS = 100
_UNCALCULATED = "The row has a formula that was never calculated. A spreadsheet program does that when it saves."


def open_workbook(path: Path, options: ReadOptions, tools: Tools) -> Reader | list[Reader]:
    """If `sheet` is a pattern, each sheet has a reader."""
    with without_collection():
        if not is_pattern(options.sheet or ""):
            return _open_sheet(next(read_sheets(path, options.sheet)), str(path), options, tools)
        sheets = read_sheets(path, options.sheet)
        return [_open_sheet(sheet, f"{path}/{sheet.name}", options, tools) for sheet in sheets]


def _open_sheet(sheet: Sheet, file: str, options: ReadOptions, tools: Tools) -> Reader:
    """A row's line is its number in the sheet."""
    remarks = Remarks({"sheet": sheet.name}, notes=sheet.notes)
    start = _start(sheet, options, remarks, file)
    first = start + options.header
    end = _end(sheet, first, options, remarks, file)
    headings = _texts(sheet.rows[start]) if options.header else [""] * len(sheet.rows[start])
    cells = list(zip(*sheet.rows[first:end], strict=True)) or [()] * len(headings)
    columns, errors = zip(*map(sheet_column, headings, cells), strict=True)
    sheet.rows.clear()
    if sum(errors):
        example = "such as #N/A or #DIV/0!"
        remarks.notes.append(f"Read {counted(sum(errors), 'cell')} with an error, {example}, as text.")
    # A title or a note may stand further out than the table.
    used = [n for n, column in enumerate(columns) if column.heading or column.values.null_count < end - first]
    table = columns[used[0] : used[-1] + 1] if used else columns
    numbers = range(sheet.top + first, sheet.top + end)
    misfits = None
    if uncalculated := set(sheet.uncalculated):
        problems = pa.array([_UNCALCULATED if number in uncalculated else None for number in numbers], pa.string())
        misfits = Misfits(problems, pa.array([",".join(_texts(row)) for row in zip(*cells, strict=True)], pa.string()))
    reader = MemoryReader(file, table, pa.arange(numbers.start, numbers.stop), options, tools, remarks, misfits)
    reader.sheet = sheet.name
    return reader


def _texts(row: Sequence[Any]) -> list[str]:
    return list(map(cell_text, row))


def _is_blank(row: Sequence[Any]) -> bool:
    return row.count(None) == len(row) or not "".join(_texts(row)).strip()


def _start(sheet: Sheet, options: ReadOptions, remarks: Remarks, file: str) -> int:
    """The index of the header, or of the first row if there is none."""
    skipped = max(0, (options.skip_rows or 0) - sheet.top + 1)
    first = next((n for n in range(skipped, len(sheet.rows)) if not _is_blank(sheet.rows[n])), None)
    if first is None:
        after = f" after row {options.skip_rows}" if options.skip_rows else ""
        raise DataError(f"The sheet {quoted(sheet.name)} has no table{after}.", data=Place(file))
    head = list(map(_texts, sheet.rows[first : first + _HEAD_ROWS]))
    start = first + table_start(head, titles=options.skip_rows is None and options.header)
    above = sheet.top - 1 + start
    remarks.detected["skip_rows"] = above
    if options.skip_rows is None and options.header:
        require_one_header_row(head[start - first :], Place(file, above + 1))
    if start > first:
        title = quoted(next(cell for cell in head[0] if cell.strip()), 40)
        remarks.notes.append(f"Passed over {counted(above, 'row')} above the header, starting {title}.")
    return start


def _end(sheet: Sheet, first: int, options: ReadOptions, remarks: Remarks, file: str) -> int:
    """The index after the table's last row."""
    rows, end = sheet.rows, len(sheet.rows) + 1
    for _ in range(1 + (options.footer_rows or 0)):
        end = max(first, end - 1)
        while end > first and _is_blank(rows[end - 1]):
            end -= 1
            remarks.empty_lines += 1
        if end == first:
            return end
    if options.footer_rows is None and is_totals_row(last := _texts(rows[end - 1])):
        others = rows[first : min(end - 1, first + SAMPLE_ROWS)]
        if not any(is_totals_row(_texts(row)) for row in others):
            raise DataError(
                f"The last row looks like totals, which would be counted as data: {quoted(','.join(last))}.",
                "Set `footer_rows: 1` to leave it out, or `footer_rows: 0` to keep it.",
                data=Place(file, sheet.top + end - 1),
            )
    if options.footer_rows is None:
        sample, tail = rows[first : min(end, first + _HEAD_ROWS)], rows[max(first, end - FOOTER_ROWS) : end]
        require_no_notes_below(list(map(_texts, sample)), list(map(_texts, tail)), Place(file, sheet.top + end - 1))
    return end
