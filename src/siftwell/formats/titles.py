"""Tells a table from the titles above it and the totals below it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, pairwise, takewhile
from typing import TypeAlias

from siftwell.errors import DataError, Place, quoted
from siftwell.sql.text.reading import PLACEHOLDERS

Row: TypeAlias = Sequence[str]

FOOTER_ROWS = 12
_MOST_TITLE_ROWS = 30
_MOST_FACTS = 3
_VALUE = re.compile(r"[-+(]?[$€£]?[\d.,:/ T-]*\d[%)]?")
_YEAR = re.compile(r"(?:19|20)\d\d(?:-[01]\d)?")
_DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{2,4}")
_TOTAL = re.compile(r"(?:grand )?totals?:?", re.IGNORECASE)


def _filled(row: Row) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def _is_value(cell: str) -> bool:
    return _VALUE.fullmatch(cell.strip()) is not None


def _has_values(row: Row) -> bool:
    return any(_is_value(cell) and not _YEAR.fullmatch(cell) for cell in _filled(row))


def table_start(rows: Sequence[Row], *, titles: bool) -> int:
    """The index of the table's first row. In doubt it is the first that is not blank: no row is lost."""
    used = [index for index, row in enumerate(rows) if _filled(row)]
    if not used:
        return 0
    width = max(Counter(len(rows[index]) for index in used).items(), key=lambda item: item[::-1])[0]
    fullest = max(len(_filled(rows[index])) for index in used if len(rows[index]) == width)
    full = (index for index in used if len(rows[index]) == width and len(_filled(rows[index])) > max(1, fullest / 2))
    header = next(full, used[0])
    if width == 2 and _has_values(rows[header]):  # such as `Exported,2024-01-31` above a table of two columns
        later = next((index for index in islice(full, _MOST_FACTS) if not _has_values(rows[index])), None)
        header = later if later and not _filled(rows[later - 1]) else header
    if titles and used[0] < header <= _MOST_TITLE_ROWS and _follows_titles(rows, header):
        return header
    return used[0]


def _follows_titles(rows: Sequence[Row], index: int) -> bool:
    header, above = rows[index], [row for row in rows[:index] if _filled(row)]
    if _has_values(header):  # under a title that stands apart, dates can head columns of numbers
        below = [cell for row in rows[index + 1 :] for cell in _filled(row)]
        values = [cell for cell in _filled(header) if _is_value(cell)]
        apart = not _filled(rows[index - 1]) and all(len(_filled(row)) == 1 for row in above)
        return apart and bool(below) and all(map(_DATE.fullmatch, values)) and not any(map(_DATE.fullmatch, below))
    columns = zip(*(row for row in rows[index:] if len(row) == len(header)), strict=True)
    heads_values = any(_heads_values(column) for column in columns)
    set_apart = not _filled(rows[index - 1])
    comments = [row[0].startswith("#") for row in above]
    if not all(comment or len(_filled(row)) == 1 for comment, row in zip(comments, above, strict=True)):
        # Lines such as `Exported,2024-01-31`, or a row of names for groups of columns.
        groups = not _has_values(above[-1]) and len(_filled(header)) == len(header)
        return (set_apart or groups) and heads_values
    if set_apart or heads_values or all(comments):
        return True
    # Text under text. Lines such as `Smith, John` are the values of one column, under its heading.
    prose = all(cell.startswith(" ") for cell in header[1:])
    titled = all(row[0].strip() for row in above) and (len(header) > 2 or " " in above[0][0].strip())
    return titled and not prose


def _heads_values(column: Row) -> bool:
    below = _filled(column[1:])
    return (
        column[0].strip().lower() not in PLACEHOLDERS
        and not _is_value(column[0])
        and 2 * sum(map(_is_value, below)) > len(below)
    )


def is_totals_row(row: Row) -> bool:
    """The word Total, and otherwise nothing but numbers."""
    cells = _filled(row)
    return len(cells) > 1 and _TOTAL.fullmatch(cells[0]) is not None and all(map(_is_value, cells[1:]))


def require_one_header_row(rows: Sequence[Row], place: Place) -> None:
    """Names for groups of columns leave gaps or repeat themselves, and the columns' own names stand under them."""
    if len(rows) < 3 or len(rows[0]) != len(rows[1]):
        return
    upper, lower = ([cell.strip() for cell in row] for row in rows[:2])
    names = [cell.lower() not in PLACEHOLDERS for cell in lower]
    pairs = zip(pairwise(upper), names[1:], strict=True)
    spanned = [named and cell in ("", left) and any(upper[:n]) for n, ((left, cell), named) in enumerate(pairs, 1)]
    if not any(spanned) or _has_values(lower):
        return
    columns = list(zip(*(row for row in rows[1:] if len(row) == len(lower)), strict=True))
    over_values = any(named and _heads_values(column) for named, column in zip(names, columns, strict=True))
    unlike_data = all(names) and not any(column[0] in column[1:] for column in columns)
    if over_values or (sum(spanned) > 1 and len(_filled(upper)) > 1 and unlike_data):
        line = place.line or 1
        raise DataError(
            f"The header seems to have two rows, of which the second is {quoted(','.join(lower))}.",
            f"Set `skip_rows: {line}` to take the second for the header, or `skip_rows: {line - 1}` if it is data.",
            data=place,
        )


def require_no_notes_below(sample: Sequence[Row], tail: Sequence[Row], place: Place) -> None:
    """Under a blank row may stand totals, and remarks such as `Source: the census`. `tail` is the last rows."""

    def is_note(row: Row) -> bool:
        cells = _filled(row)
        return is_totals_row(row) or (len(cells) == 1 and bool(row[0].strip()) and " " in cells[0])

    footer = list(takewhile(lambda row: not _filled(row) or is_note(row), reversed(tail)))[::-1]
    notes = [row for row in footer if _filled(row)]
    if not notes or len(footer) == len(tail) or (_filled(footer[0]) and not is_totals_row(footer[0])):
        return
    if not any(is_note(row) for row in sample if row not in notes) and len(_filled(tail[-len(footer) - 1])) > 1:
        raise DataError(
            f"What stands below the table would be counted as data. It starts {quoted(','.join(_filled(notes[0])))}.",
            f"Set `footer_rows: {len(notes)}` to leave it out, or `footer_rows: 0` to keep it.",
            data=place,
        )
