"""Refuses a header that is not one row of names with the data right under it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from siftwell.errors import DataError, Place, quoted
from siftwell.formats.reader import ReadOptions
from siftwell.formats.titles import DATE, Row, filled, has_values, heads_values, is_value
from siftwell.sql.text.reading import PLACEHOLDERS

REPEATS_HEADER = "The row repeats the header."
RULE = re.compile(r"[-=:+| ]*(?:--|==)[-=:+| ]*")
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
_FRACTION = re.compile(r"-?\d+[.,]\d+")


def is_distinctive(headings: Row) -> bool:
    """Whether no row of data would be the same."""
    return bool(headings[0]) and len(set(filled(headings))) > 1 and not any(map(is_value, headings))


def require_plain_header(rows: Sequence[Row], options: ReadOptions, place: Place) -> None:
    """`rows` starts with the header. Each check is turned off by the setting that it asks for."""
    if not options.header or len(rows) < 3 or len(rows[0]) != len(rows[1]):
        return
    if options.skip_rows is None and options.subheader_rows is None:
        _require_one_row(rows, place)
    rows = [[cell.strip() for cell in row] for row in rows if len(row) == len(rows[0])]
    if options.skip_rows is None and _is_data(rows):
        raise DataError(
            f"The first row looks like data, but would be taken for the header: {quoted(','.join(rows[0]))}.",
            f"Set `header: false` if it is data, or `skip_rows: {(place.line or 1) - 1}` if it is the header.",
            data=place,
        )
    if options.subheader_rows is None and _describes_columns(rows[1:]):
        raise DataError(
            f"The row under the header looks like units or a rule, not data: {quoted(','.join(rows[1]))}.",
            "Set `subheader_rows: 1` to leave it out, or `subheader_rows: 0` to keep it.",
            data=place,
        )


def _require_one_row(rows: Sequence[Row], place: Place) -> None:
    """Names for groups of columns leave gaps or repeat themselves, and the columns' own names stand under them."""
    upper, lower = ([cell.strip() for cell in row] for row in rows[:2])
    names = [cell.lower() not in PLACEHOLDERS for cell in lower]
    pairs = zip(pairwise(upper), names[1:], strict=True)
    spanned = [named and cell in ("", left) and any(upper[:n]) for n, ((left, cell), named) in enumerate(pairs, 1)]
    if not any(spanned) or has_values(lower):
        return
    columns = list(zip(*(row for row in rows[1:] if len(row) == len(lower)), strict=True))
    over_values = any(named and heads_values(column) for named, column in zip(names, columns, strict=True))
    unlike_data = all(names) and not any(column[0] in column[1:] for column in columns)
    if over_values or (sum(spanned) > 1 and len(filled(upper)) > 1 and unlike_data):
        line = place.line or 1
        raise DataError(
            f"The header seems to have two rows, of which the second is {quoted(','.join(lower))}.",
            f"Set `skip_rows: {line}` to take the second for the header, or `skip_rows: {line - 1}` if it is data. "
            "`subheader_rows: 1` leaves it out.",
            data=place,
        )


def _is_data(rows: Sequence[Row]) -> bool:
    """Years and sizes may head numbers. But no date heads dates, no amount amounts, and no number the row numbers."""
    columns = list(zip(*rows, strict=True))
    if any(column[0] and heads_values(column) for column in columns):
        return False
    cells = [filled(column) for column in columns if column[0]]
    if any(len(some) > 2 and all(map(kind.match, some)) for some in cells for kind in (DATE, _EMAIL, _FRACTION)):
        return True
    return len(columns) > 1 and all(map(str.isdecimal, columns[0])) and not is_value(rows[0][1])


def _describes_columns(rows: Sequence[Row]) -> bool:
    """Whether the first is a rule, or has words over columns of numbers: over several, or nothing else."""
    if len(rows[0]) > 1 and all(RULE.fullmatch(cell) or cell == "-" for cell in rows[0]) and set(rows[0]) != {"-"}:
        return rows[0] not in rows[1:]
    if len(rows[0]) < 2 or any(is_value(cell) for cell in rows[0]):
        return False
    worded = [column for column in zip(*rows, strict=True) if column[0].lower() not in PLACEHOLDERS]
    over_numbers = [len(below := filled(column[1:])) > 1 and all(map(is_value, below)) for column in worded]
    return sum(over_numbers) > 1 or over_numbers == [True]
