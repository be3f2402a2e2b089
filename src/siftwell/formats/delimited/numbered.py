"""The careful way to read: a regular copy with three more columns, for each row's line, text and problem.

A line that is plainly one whole row is recognised and copied in bulk. Python's csv module judges the rest.
"""

from __future__ import annotations

import csv
import io
import secrets
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import TextIO

import numpy
import pyarrow
import pyarrow.compute

from siftwell.formats.delimited.records import MAX_LINE, Dialect, Record, data_rows, records, too_long

_BLOCK = 1 << 20  # characters
_MOST_REPEATS = 1000  # in one part of an RE2 pattern


@dataclass(frozen=True)
class Copy:
    path: Path
    dialect: Dialect
    longest_line: int  # in bytes, at most
    break_mark: str  # see `CsvText`


class Numbering:
    """One pass over a table's text. As an iterator it gives the lines that the csv module asks for."""

    def __init__(self, text: TextIO, file: str, first_line: int, dialect: Dialect, width: int, keeps_text: bool):
        self._text, self._file, self._dialect, self._width, self._keeps_text = text, file, dialect, width, keeps_text
        self._pattern = _whole_row(dialect, width)
        self._copied = Dialect(dialect.delimiter, dialect.quote or '"') if self._pattern else Dialect()
        self._lines: list[str] = []  # the current block
        self._first, self._next = first_line, 0  # the number of its first line, and the index of the next
        self._others: list[int] = []  # the indexes of its lines that are not plainly rows, and then its length
        self._longest, self._break_mark = 0, ""

    def write(self, path: Path, has_header: bool, empty_lines: list[int], misfit: Callable[[Record], None]) -> Copy:
        if has_header:
            next(records(self, self._dialect, self._first))
        blank = [""] * self._width
        with path.open("wb") as copy:
            copy.write(self._copied.delimiter.join("x" * (self._width + 3)).encode() + b"\r\n")
            encoding = SimpleNamespace(write=lambda row: copy.write(self._on_one_line(row).encode()))
            write = csv.writer(encoding, delimiter=self._copied.delimiter, quotechar=self._copied.quote).writerow
            for row in data_rows(self._records(), self._width, empty_lines):
                if row.copied is not None:
                    copy.write(row.copied)
                    continue
                if row.problem:
                    misfit(row)
                text = row.text.rstrip("\r\n") if self._keeps_text else ""
                size = write([*(blank if row.problem else row.cells), row.line, text, row.problem])
                self._longest = max(self._longest, size)
        return Copy(path, self._copied, self._longest, self._break_mark)

    def _on_one_line(self, row: str) -> str:
        """The engine's threads guess where rows start, and a line break in a cell can mislead them."""
        cells = row.removesuffix("\r\n")
        if "\r" not in cells and "\n" not in cells:
            return row
        mark = self._break_mark = self._break_mark or f"\x01{secrets.token_urlsafe(6)}"
        return cells.replace("\r", f"{mark}r").replace("\n", f"{mark}n") + "\r\n"

    def __iter__(self) -> Numbering:
        return self

    def __next__(self) -> str:
        if not self._has_more():
            raise StopIteration
        self._next += 1
        return self._lines[self._next - 1]

    def _records(self) -> Iterator[Record]:
        """One record stands for each stretch of plain rows."""
        cells = ["x"] * self._width
        while self._has_more():
            start, end = self._next, self._end_of_stretch()
            if start < end:
                self._next = end
                yield Record(
                    self._first + start, cells, "x", copied=self._rows[self._offsets[start] : self._offsets[end]]
                )
                continue
            for record in records(self, self._dialect, self._first + start):
                yield record
                # After a broken quote, lines that were read ahead are still to be judged.
                if record.line + record.lines == self._first + self._next and self._next < self._end_of_stretch():
                    break

    def _end_of_stretch(self) -> int:
        return self._others[bisect_left(self._others, self._next)]

    def _has_more(self) -> bool:
        if self._next == len(self._lines):
            block = self._text.read(_BLOCK) + self._text.readline(MAX_LINE + 1)
            self._first, self._next = self._first + self._next, 0
            self._lines = io.StringIO(block, newline="").readlines()
            if self._lines and len(self._lines[-1]) > MAX_LINE:
                raise too_long(self._file, self._first + len(self._lines) - 1)
            self._others = list(range(len(self._lines) + 1))
            if self._pattern and self._lines:
                self._copy_in_bulk()
        return bool(self._lines)

    def _copy_in_bulk(self) -> None:
        compute, quote = pyarrow.compute, self._copied.quote
        lines = compute.ascii_rtrim(pyarrow.array(self._lines, pyarrow.string()), "\r\n")
        plain = compute.match_substring_regex(lines, self._pattern)
        self._others = [*compute.indices_nonzero(compute.invert(plain)).to_pylist(), len(lines)]
        numbers = pyarrow.array(numpy.arange(self._first, self._first + len(lines))).cast(pyarrow.string())
        text = ""
        if self._keeps_text:  # without quotes, a line's text follows from its cells
            inner = compute.replace_substring(lines, quote, 2 * quote)
            has_quotes = compute.not_equal(compute.binary_length(inner), compute.binary_length(lines))
            text = compute.if_else(has_quotes, compute.binary_join_element_wise(quote, inner, quote, ""), "")
        rows = compute.binary_join_element_wise(lines, numbers, text, "\r\n", self._copied.delimiter)
        _, offsets, content = rows.buffers()
        self._offsets, self._rows = memoryview(offsets).cast("i"), memoryview(content)
        self._longest = max(self._longest, compute.max(compute.binary_length(rows)).as_py())


def _whole_row(dialect: Dialect, width: int) -> str | None:
    """The lines that every reader takes for one row of the same cells, if the engine can read the dialect."""
    marks = [dialect.delimiter, dialect.quote or '"', dialect.escape or dialect.delimiter]
    if (
        dialect.spaced
        or marks[0] in (marks[1], " ")
        or not all(mark.isascii() and not mark.isalnum() for mark in marks)
    ):
        return None
    delimiter, quote, escape = (f"\\x{ord(mark):02x}" for mark in marks)
    cell = f"[^{delimiter}{quote}{escape}]*"
    if width == 1:  # a blank line is judged by what follows it
        cell = rf"[ \t]*[^ \t\x00\x1a{delimiter}{quote}{escape}]{cell}"
    if dialect.quote:
        cell += f"|{quote}(?:[^{quote}{escape if dialect.escape else ''}]|{quote}{quote})*{quote}"
    repeats = [min(_MOST_REPEATS, width - done) for done in range(1, width, _MOST_REPEATS)]
    return f"^(?:{cell})" + "".join(f"(?:{delimiter}(?:{cell})){{{count}}}" for count in repeats) + "$"
