"""Finds the table in a sheet, by the same rules as in delimited text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import filterfalse, islice
from typing import Any

import pyarrow as pa

from siftwell.errors import DataError, Place, counted, quoted
from siftwell.formats.excel.cells import cell_text, packed, sheet_column
from siftwell.formats.excel.workbook import BLOCK_ROWS, Row, Sheet
from siftwell.formats.headers import REPEATS_HEADER, is_distinctive, require_plain_header
from siftwell.formats.memory import SAMPLE_ROWS, MemoryReader, Misfits, counting, without_collection
from siftwell.formats.reader import Reader, ReadOptions, Remarks, Tools
from siftwell.formats.titles import (
    FOOTER_ROWS,
    filled,
    is_totals_row,
    require_no_notes_below,
    table_start,
)

_HEAD_ROWS = 100
_UNCALCULATED = "The row has a formula that was never calculated. A spreadsheet program does that when it saves."


@without_collection()
def open_sheet(sheet: Sheet, file: str, options: ReadOptions, tools: Tools) -> Reader:
    """A row's line is its number in the sheet."""
    remarks = Remarks({"sheet": sheet.name}, notes=sheet.notes)
    start, head = _start(sheet, options, remarks, file)
    used_rows = [index for index, row in enumerate(head[:_HEAD_ROWS]) if not _is_blank(row)]
    above = used_rows[: (options.subheader_rows or 0) + 1][-1] + 1 if options.header else 0
    first, headings = start + above, _texts(head[0]) if options.header else [""] * len(head[0])
    header = head[0] if options.header and is_distinctive(filled(headings)) else None
    blocks, count, blanks = [], 0, 0
    problems = dict.fromkeys(sheet.uncalculated, _UNCALCULATED)
    texts: dict[int, str] = {}
    for rows in _body(sheet, head[above:], first, options, remarks, file):
        blocks.append(list(map(packed, zip(*rows, strict=True))))
        blanks += rows.count([None] * len(headings))
        if problems or header in rows:
            problems |= {number: REPEATS_HEADER for number, row in enumerate(rows, first + count) if row == header}
            texts |= {n: ",".join(_texts(row)) for n, row in enumerate(rows, first + count) if n in problems}
        count += len(rows)
    if blanks:
        remarks.notes.append(f"Read {counted(blanks, 'blank row')} inside the table as missing values.")
    cells = list(zip(*blocks, strict=True)) or [()] * len(headings)
    columns, errors = zip(*map(sheet_column, headings, cells), strict=True)
    if sum(errors):
        example = "such as #N/A or #DIV/0!"
        remarks.notes.append(f"Read {counted(sum(errors), 'cell')} with an error, {example}, as text.")
    # A title or a note may stand further out than the table.
    used = [n for n, column in enumerate(columns) if column.heading or column.values.null_count < count]
    table = columns[used[0] : used[-1] + 1] if used else columns
    numbers = range(first, first + count) if problems else ()
    misfits = Misfits(*(pa.array(map(one.get, numbers), pa.string()) for one in (problems, texts))) if numbers else None
    reader = MemoryReader(file, table, counting(first, count), options, tools, remarks, misfits)
    reader.sheet = sheet.name
    return reader


def _texts(row: Sequence[Any]) -> list[str]:
    return list(map(cell_text, row))


def _is_blank(row: Sequence[Any]) -> bool:
    return row.count(None) == len(row) or not "".join(_texts(row)).strip()


def _start(sheet: Sheet, options: ReadOptions, remarks: Remarks, file: str) -> tuple[int, list[Row]]:
    """The number of the header, or of the first row if there is none, and some rows from there on."""
    numbered = enumerate(sheet.rows, sheet.top)
    found = next(((n, row) for n, row in numbered if n > (options.skip_rows or 0) and not _is_blank(row)), None)
    if found is None:
        after = f" after row {options.skip_rows}" if options.skip_rows else ""
        raise DataError(f"The sheet {quoted(sheet.name)} has no table{after}.", data=Place(file))
    rows = [found[1], *islice(sheet.rows, BLOCK_ROWS)]
    head = list(map(_texts, rows[:_HEAD_ROWS]))
    titles = table_start(head, titles=options.skip_rows is None and options.header)
    start = found[0] + titles
    remarks.detected["skip_rows"] = start - 1
    header, *below = head[titles:]
    require_plain_header([header, *below[options.subheader_rows or 0 :]], options, Place(file, start))
    if titles:
        title = quoted(next(cell for cell in head[0] if cell.strip()), 40)
        remarks.notes.append(f"Passed over {counted(start - 1, 'row')} above the header, starting {title}.")
    return start, rows[titles:]


def _body(
    sheet: Sheet, rows: list[Row], first: int, options: ReadOptions, remarks: Remarks, file: str
) -> Iterator[list[Row]]:
    """The table's rows, in blocks. Each is held back until the next shows that it has nothing of the footer."""
    sample, enough = rows[:SAMPLE_ROWS], (options.footer_rows or 0) + FOOTER_ROWS
    while more := list(islice(sheet.rows, BLOCK_ROWS)):
        if next(islice(filterfalse(_is_blank, more), enough, None), None):
            yield rows
            first, rows = first + len(rows), more
        else:
            rows += more
    if end := _end(rows, options.footer_rows or 0, remarks):
        if options.footer_rows is None:
            _require_no_footer(sample, rows[:end], Place(file, first + end - 1))
        yield rows[:end]


def _end(rows: list[Row], footer_rows: int, remarks: Remarks) -> int:
    """The index after the table's last row."""
    end = len(rows) + 1
    for _ in range(min(1 + footer_rows, end)):
        end = max(0, end - 1)
        while end and _is_blank(rows[end - 1]):
            end -= 1
            remarks.empty_lines += 1
    return end


def _require_no_footer(sample: list[Row], rows: list[Row], place: Place) -> None:
    others = [_texts(row) for row in sample if row is not rows[-1]]
    if is_totals_row(last := _texts(rows[-1])) and not any(map(is_totals_row, others)):
        raise DataError(
            f"The last row looks like totals, which would be counted as data: {quoted(','.join(last))}.",
            "Set `footer_rows: 1` to leave it out, or `footer_rows: 0` to keep it.",
            data=place,
        )
    require_no_notes_below(others[:_HEAD_ROWS], list(map(_texts, rows[-FOOTER_ROWS:])), place)
