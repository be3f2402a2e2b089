"""Finds the dialect of delimited text, and the line at which its table starts."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, takewhile
from typing import NamedTuple

from siftwell.errors import DataError, Place
from siftwell.formats.delimited.records import NO_DELIMITER, Dialect, Record, records
from siftwell.formats.reader import ReadOptions
from siftwell.formats.titles import table_start
from siftwell.sql.text.spellings import ANY_NUMBER, compiled

_DELIMITERS = ",;\t|"
_RARE_DELIMITERS = "~^\x01"
_RECORDS = 60


class Start(NamedTuple):
    dialect: Dialect
    skipped: int  # lines above the table


class _Trial(NamedTuple):
    start: Start
    width: int
    agreement: float  # the share of rows as wide as the first
    stray_quotes: int

    @property
    def merit(self) -> tuple[float, int, bool, float]:
        # Commas also turn up inside values, so they must split into clearly more fields to win.
        weight = 0.6 if self.start.dialect.delimiter == "," else 1
        fits_whole = self.agreement == 1 and not self.start.skipped
        return round(self.agreement, 1), -self.stray_quotes, fits_whole, self.width * weight


def detect(lines: Sequence[str], options: ReadOptions, file: str) -> Start:
    skipped, delimiter = options.skip_rows or 0, options.delimiter
    if options.skip_rows is None and (declared := re.fullmatch(r'"?sep=(.)"?[\r\n]*', lines[0], re.IGNORECASE)):
        skipped, delimiter = 1, delimiter or declared[1]
    quote = '"' if options.quote is None else options.quote
    given = Dialect(quote=quote, escape=options.escape or "", line_breaks=options.line_breaks)
    dialects = [replace(given, delimiter=one) for one in delimiter or _DELIMITERS if one != quote]
    trials = [_try(lines, skipped, _refined(lines[skipped:], dialect, options), options) for dialect in dialects]
    tables = [trial for trial in trials if trial.width > 1 or delimiter]
    if not tables:  # a rare delimiter counts only if it splits every row alike, from the first on
        rare = (replace(given, delimiter=one) for one in _RARE_DELIMITERS if one in lines[skipped])
        tried = (_try(lines, skipped, dialect, options) for dialect in rare)
        tables = [trial for trial in tried if trial.width > 1 and trial.agreement == 1]
    if tables:
        start = max(tables, key=lambda trial: trial.merit).start
        return _below_prose(lines, start, file) if options.skip_rows is None and options.header else start
    return _one_column(lines, trials[0].start, file)


def _first_records(lines: Sequence[str], dialect: Dialect, first_line: int = 1) -> list[Record]:
    return list(islice(records(iter(lines), dialect, first_line), _RECORDS))


def _refined(lines: Sequence[str], dialect: Dialect, options: ReadOptions) -> Dialect:
    """The dialect with a less usual quote, escape or spacing, if the text clearly has one."""
    text, mark = "".join(lines[:_RECORDS]), re.escape(dialect.delimiter)
    if dialect.delimiter not in text:
        return dialect
    if options.quote is None and not re.search(rf'(?:^|{mark}) ?"', text, re.MULTILINE):
        single = replace(dialect, quote="'")
        all_quoted = re.match(rf"'[^'\n]*'(?:{mark} ?'[^'\n]*')+\r?$", text, re.MULTILINE)
        if "'" in text and (all_quoted or _misfits(lines, single) == 0 < _misfits(lines, dialect)):
            dialect = single
    if options.escape is None and dialect.quote and "\\" + dialect.quote in text:
        escaped = replace(dialect, escape="\\")
        if _misfits(lines, escaped) == 0 < _misfits(lines, dialect):
            dialect = escaped
    if dialect.delimiter != " " and dialect.delimiter + " " in text:
        spaced = replace(dialect, spaced=True)
        rows = [record.text for record in _first_records(lines, spaced) if len(record.cells) > 1]
        # Below the header, a quote may follow at once, since many programs would not see it after a space.
        unquoted = [re.sub(r'"[^"]*"', " x" if index else "x", row) for index, row in enumerate(rows)]
        if rows and not re.search(rf"{mark}(?![ \r\n]|$)", "".join(unquoted)):
            dialect = spaced
    return dialect


def _misfits(lines: Sequence[str], dialect: Dialect) -> int:
    found = [record for record in _first_records(lines, dialect) if not record.is_empty_line]
    widths = Counter(len(record.cells) for record in found if not record.problem)
    return len(found) - max(widths.values(), default=0) - (widths[1] if len(widths) > 1 else 0)


def _try(lines: Sequence[str], skipped: int, dialect: Dialect, options: ReadOptions) -> _Trial:
    found = _first_records(lines[skipped:], dialect, skipped + 1)
    rows = [record.cells if not record.problem else _leniently(record, dialect) for record in found]
    start = table_start(rows, titles=options.skip_rows is None and options.header)
    table = [row for row, record in zip(rows[start:], found[start:], strict=True) if not record.is_empty_line]
    if not table:
        return _Trial(Start(dialect, skipped), 0, 0, 0)
    agreement = sum(len(row) == len(table[0]) for row in table) / len(table)
    stray_quotes = sum(bool(record.problem) for record in found) + sum(cell.endswith('"') for cell in table[0])
    return _Trial(Start(dialect, found[start].line - 1), len(table[0]), agreement, stray_quotes)


def _leniently(record: Record, dialect: Dialect) -> list[str]:
    try:
        return next(dialect.reader([record.text], strict=False), [])
    except csv.Error:
        return [record.text]


def _below_prose(lines: Sequence[str], start: Start, file: str) -> Start:
    """A title such as `Sales, March` can have just as many fields as the table under it."""
    found = _first_records(lines[start.skipped :], start.dialect, start.skipped + 1)
    filled = [record for record in found if not record.is_empty_line]
    prose = list(takewhile(lambda record: all(cell.startswith(" ") for cell in record.cells[1:]), filled))
    if start.dialect.delimiter != "," or not 0 < len(prose) < len(filled) or len(filled[0].cells) < 2:
        return start
    header, *rows = (record.cells for record in filled[len(prose) :])
    numbers = compiled(ANY_NUMBER + r"|\d+[-/.].+")
    columns = zip(*(row for row in rows if len(row) == len(header)), strict=True)
    heads_values = any(all(map(numbers.fullmatch, filter(None, column))) and any(column) for column in columns)
    if not heads_values or not all(header) or any(map(numbers.fullmatch, header)):
        return start
    above = filled[len(prose)].line - 1
    if above > prose[-1].line or all(record.text.startswith("#") for record in prose):
        return Start(start.dialect, above)
    raise DataError(
        "It is not clear whether this line is a title, or the header.",
        f"Set `skip_rows: {above}` for a title, or `skip_rows: {start.skipped}` for the header.",
        data=Place(file, prose[-1].line),
    )


def _one_column(lines: Sequence[str], start: Start, file: str) -> Start:
    """The first line has no delimiter. Any that follow are parts of values, or else in doubt."""
    dialect = replace(start.dialect, spaced=False)
    found = _first_records(lines[start.skipped :], dialect, start.skipped + 1)
    values = [record for record in found[1:] if not record.is_empty_line]
    _require_no_wrapped_rows([record.cells[0] for record in found if record.cells], Place(file, start.skipped + 1))
    for delimiter in _DELIMITERS:
        split = [
            record
            for record in _first_records(lines[start.skipped :], replace(dialect, delimiter=delimiter))
            if len(record.cells) > 1
        ]
        texts = [record.text.strip() for record in split]
        if delimiter == "," and texts and all(map(_reads_as_one_value, texts)):
            dialect = replace(dialect, delimiter=NO_DELIMITER)
        elif len(split) == len(values) > 0:
            raise DataError(
                "It is not clear whether this line is a title, or the heading of the only column.",
                f"Set `skip_rows: {start.skipped + 1}` for a title, or `delimiter: none` for one column.",
                data=Place(file, start.skipped + 1),
            )
    return Start(dialect, start.skipped)


def _require_no_wrapped_rows(cells: Sequence[str], place: Place) -> None:
    """A spreadsheet that did not know the delimiter saves each line as one cell, in quotes."""
    for delimiter in _DELIMITERS:
        if len(cells) > 1 and all(delimiter in cell for cell in cells) and delimiter + " " not in cells[0]:
            raise DataError(
                "Each line is one cell in quotes, which seems to hold a whole row.",
                "Save the file again with its columns apart, or set `delimiter: none` for one column.",
                data=place,
            )


def _reads_as_one_value(text: str) -> bool:
    """As 1,50 and `Smith, John` do."""
    return not re.search(",(?! )", text) or bool(re.fullmatch(ANY_NUMBER, text))
