"""Tells a table from the titles above it and the totals below it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, takewhile
from typing import TypeAlias

from siftwell.errors import DataError, Place, quoted
from siftwell.sql.text.reading import PLACEHOLDERS

Row: TypeAlias = Sequence[str]

FOOTER_ROWS = 12
_MOST_TITLE_ROWS = 30
_MOST_FACTS = 3
_VALUE = re.compile(r"[-+(]?[$€£]?[\d.,:/ T-]*\d[%)]?")
_YEAR = re.compile(r"(?:19|20)\d\d(?:-[01]\d)?")
DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{2,4}")
_TOTAL = re.compile(
    r"(?:(?:grand |sub-?)?total[es]?(?: (?:g[eé]n[eé]rale?|geral))?|(?:eind)?totaal"
    r"|sum|(?:gesamt)?summe|gesamt(?:ergebnis)?)(?: \([^)]*\))? ?:?",
    re.IGNORECASE,
)


def filled(row: Row) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def is_value(cell: str) -> bool:
    return _VALUE.fullmatch(cell.strip()) is not None


def has_values(row: Row) -> bool:
    return any(is_value(cell) and not _YEAR.fullmatch(cell) for cell in filled(row))


def table_start(rows: Sequence[Row], *, titles: bool) -> int:
    """The index of the table's first row. In doubt it is the first that is not blank: no row is lost."""
    used = [index for index, row in enumerate(rows) if filled(row)]
    if not used:
        return 0
    width = max(Counter(len(rows[index]) for index in used).items(), key=lambda item: item[::-1])[0]
    fullest = max(len(filled(rows[index])) for index in used if len(rows[index]) == width)
    full = (index for index in used if len(rows[index]) == width and len(filled(rows[index])) > max(1, fullest / 2))
    header = next(full, used[0])
    if width == 2 and has_values(rows[header]):  # such as `Exported,2024-01-31` above a table of two columns
        later = next((index for index in islice(full, _MOST_FACTS) if not has_values(rows[index])), None)
        header = later if later and not filled(rows[later - 1]) else header
    if titles and used[0] < header <= _MOST_TITLE_ROWS and _follows_titles(rows, header):
        return header
    return used[0]


def _follows_titles(rows: Sequence[Row], index: int) -> bool:
    header, above = rows[index], [row for row in rows[:index] if filled(row)]
    if has_values(header):  # under a title that stands apart, dates can head columns of numbers
        below = [cell for row in rows[index + 1 :] for cell in filled(row)]
        values = [cell for cell in filled(header) if is_value(cell)]
        apart = not filled(rows[index - 1]) and all(len(filled(row)) == 1 for row in above)
        return apart and bool(below) and all(map(DATE.fullmatch, values)) and not any(map(DATE.fullmatch, below))
    columns = zip(*(row for row in rows[index:] if len(row) == len(header)), strict=True)
    over_values = any(heads_values(column) for column in columns)
    set_apart = not filled(rows[index - 1])
    comments = [row[0].startswith("#") for row in above]
    if not all(comment or len(filled(row)) == 1 for comment, row in zip(comments, above, strict=True)):
        # Lines such as `Exported,2024-01-31`, or a row of names for groups of columns.
        groups = not has_values(above[-1]) and len(filled(header)) == len(header)
        return (set_apart or groups) and over_values
    if set_apart or over_values or all(comments):
        return True
    # Text under text. Lines such as `Smith, John` are the values of one column, under its heading.
    prose = all(cell.startswith(" ") for cell in header[1:])
    titled = all(row[0].strip() for row in above) and (len(header) > 2 or " " in above[0][0].strip())
    return titled and not prose


def heads_values(column: Row) -> bool:
    below = filled(column[1:])
    return (
        column[0].strip().lower() not in PLACEHOLDERS
        and not is_value(column[0])
        and 2 * sum(map(is_value, below)) > len(below)
    )


def is_totals_row(row: Row) -> bool:
    """A word for the total, and otherwise nothing but numbers."""
    cells = filled(row)
    return len(cells) > 1 and _TOTAL.fullmatch(cells[0]) is not None and all(map(is_value, cells[1:]))


def require_no_notes_below(sample: Sequence[Row], tail: Sequence[Row], place: Place) -> None:
    """Under a blank row may stand totals, and remarks such as `Source: the census`. `tail` is the last rows."""

    def is_note(row: Row) -> bool:
        cells = filled(row)
        return is_totals_row(row) or (len(cells) == 1 and bool(row[0].strip()) and " " in cells[0])

    footer = list(takewhile(lambda row: not filled(row) or is_note(row), reversed(tail)))[::-1]
    notes = [row for row in footer if filled(row)]
    if not notes or len(footer) == len(tail) or (filled(footer[0]) and not is_totals_row(footer[0])):
        return
    if not any(is_note(row) for row in sample if row not in notes) and len(filled(tail[-len(footer) - 1])) > 1:
        raise DataError(
            f"What stands below the table would be counted as data. It starts {quoted(','.join(filled(notes[0])))}.",
            f"Set `footer_rows: {len(notes)}` to leave it out, or `footer_rows: 0` to keep it.",
            data=place,
        )
