"""Splits text into records, and judges each one."""

from __future__ import annotations

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TextIO

from siftwell.errors import DataError, Place, counted

MAX_LINE = 16 << 20  # characters
BLANKS = " \t\r\n\0\x1a"  # with the padding and the end mark that old programs leave
NO_DELIMITER = "\x1f"  # for a file of one column, whose values may hold any of the usual ones

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))


@dataclass(frozen=True)
class Dialect:
    delimiter: str = ","
    quote: str = '"'
    escape: str = ""  # before a quote inside quotes; without one, the quote is doubled
    spaced: bool = False  # a space follows each delimiter
    line_breaks: bool = True  # inside quotes; if not, the end of a line also ends its last cell

    def reader(self, lines: Iterable[str], *, strict: bool = True) -> Iterator[list[str]]:
        quoting: dict[str, Any] = {"quotechar": self.quote} if self.quote else {"quoting": csv.QUOTE_NONE}
        escape = self.escape if self.escape not in ("", self.quote) else None
        return csv.reader(
            lines, delimiter=self.delimiter, escapechar=escape, skipinitialspace=self.spaced, strict=strict, **quoting
        )


class Record(NamedTuple):
    line: int
    cells: list[str]
    text: str
    problem: str | None = None
    lines: int = 1
    copied: memoryview | None = None  # for a stretch of plain rows that are not looked at one by one

    @property
    def is_empty_line(self) -> bool:
        return len(self.cells) <= 1 and not self.text.strip(BLANKS)


def physical_lines(file: TextIO, name: str, first_line: int = 1) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), first_line):
        if len(line) > MAX_LINE:
            raise too_long(name, number)
        yield line


def too_long(file: str, line: int) -> DataError:
    return DataError(f"The line is longer than the limit of {MAX_LINE:,} characters.", data=Place(file, line))


def records(lines: Iterator[str], dialect: Dialect, first_line: int = 1) -> Iterator[Record]:
    """After a broken quote, only its own line is given up: reading goes on with the next."""
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := (again.popleft() if again else next(lines, "")):
            taken.append(line)
            if dialect.line_breaks:
                yield line
            else:
                yield line.rstrip("\r\n")
                if taken:  # the reader asks for more, so a quote is open
                    yield dialect.quote

    number = first_line
    while True:
        try:
            for cells in dialect.reader(feed()):
                yield Record(number, cells, "".join(taken), None, len(taken))
                number += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            closes_early = "expected after" in str(error) and len(taken) == 1
            problem = "Text follows a closing quote." if closes_early else "A quote is opened and not closed."
            yield Record(number, [], taken[0], problem)
            number += 1
            again.extendleft(reversed(taken[1:]))
            taken.clear()


def data_rows(found: Iterable[Record], width: int, empty_lines: list[int]) -> Iterator[Record]:
    """The rows of a table, each with its problem if it has one. Empty lines are noted and dropped."""
    waiting: list[Record] = []  # in a file of one column, those between two values are missing values
    started = False
    for record in found:
        if len(record.cells) == width > 1:
            yield record
        elif record.is_empty_line:
            if width == 1 and started:
                waiting.append(record._replace(cells=[""]))
            else:
                empty_lines.append(record.line)
        else:
            yield from waiting
            waiting.clear()
            if record.problem is None and len(record.cells) != width:
                problem = f"The line has {counted(len(record.cells), 'field')}, but the table has {width}."
                record = record._replace(problem=problem)
            started = True
            yield record
    empty_lines.extend(record.line for record in waiting)
