"""The CSV file that says where the columns of fixed-width text are."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from siftwell.errors import DataError, Place, did_you_mean, quoted
from siftwell.formats.delimited.body import detect_encoding, open_text
from siftwell.formats.delimited.head import misfit_error, read_head
from siftwell.formats.delimited.records import MAX_LINE, data_rows, physical_lines, records
from siftwell.formats.reader import ReadOptions, require_file, require_width
from siftwell.sql.types import Family

_POSITIONS = ("START_POSITION", "END_POSITION", "LENGTH")
_REQUIRED = ("COLUMN", *_POSITIONS, "TYPE")
_FAMILIES: dict[str, Family | None] = {"ALPHANUMERIC": None, "NUMERIC": "number", "DATE": "date"}


@dataclass(frozen=True)
class Field:
    name: str
    start: int  # from 1
    length: int
    family: Family | None
    summary: str
    tags: tuple[str, ...]

    @property
    def end(self) -> int:
        return self.start + self.length - 1


def read_layout(path: Path) -> list[Field]:
    require_file(path)
    file = str(path)
    head = read_head(path, detect_encoding(path, None), ReadOptions())
    headings = [re.sub(r"[ -]+", "_", heading.strip()).upper() for heading in head.headings]
    if lacking := [name for name in _REQUIRED if name not in headings]:
        hint = f"A layout has the columns {', '.join(_REQUIRED)}, and may have SUMMARY and TAGS."
        raise DataError(f"The layout has no column {lacking[0]}.", hint, data=Place(file, head.skipped + 1))
    fields = []
    with open_text(path, head.encoding) as text:
        lines = physical_lines(text, file)
        for _ in range(head.first_data_line - 1):
            next(lines)
        for row in data_rows(records(lines, head.dialect, head.first_data_line), len(headings), []):
            if row.problem:
                raise misfit_error(row, file)
            if any(cells := [cell.strip() for cell in row.cells]):
                fields.append(_field(dict(zip(headings, cells, strict=True)), Place(file, row.line)))
                require_width(len(fields), Place(file, row.line))
    if not fields:
        raise DataError("The layout lists no columns.", data=Place(file))
    return fields


def _field(row: dict[str, str], place: Place) -> Field:
    name = quoted(row["COLUMN"])
    for heading in _POSITIONS:
        row[heading] = row[heading].removesuffix(".0")  # as a data frame writes whole numbers
        if not re.fullmatch(r"0{0,9}[1-9][0-9]{0,8}", row[heading]) or int(row[heading]) > MAX_LINE:
            problem = f"The {heading} of {name} is {quoted(row[heading])}."
            raise DataError(problem, f"It must be a whole number from 1 to {MAX_LINE:,}.", data=place)
    start, end, length = (int(row[heading]) for heading in _POSITIONS)
    if end - start + 1 != length:
        problem = f"The column {name} runs from {start} to {end}, both included, but its LENGTH is {length}."
        raise DataError(problem, data=place)
    if (type := row["TYPE"].upper()) not in _FAMILIES:
        raise DataError(f"The TYPE of {name} is {quoted(row['TYPE'])}.", did_you_mean(type, _FAMILIES), data=place)
    tags = tuple(filter(None, map(str.strip, row.get("TAGS", "").split(","))))
    return Field(row["COLUMN"], start, length, _FAMILIES[type], row.get("SUMMARY", ""), tags)
