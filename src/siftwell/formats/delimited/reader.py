"""Reads a delimited file, doing no more in Python than the file's irregularities demand."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from siftwell.engines import PlanAgain
from siftwell.errors import DataError, Place, counted, quoted
from siftwell.formats.delimited import body, seams
from siftwell.formats.delimited.head import Head, misfit_error, read_head
from siftwell.formats.delimited.records import NO_DELIMITER, Record, data_rows, physical_lines, records
from siftwell.formats.headers import REPEATS_HEADER
from siftwell.formats.reader import Lines, Reader, ReadOptions, Remarks, Scanned, Tools, as_line
from siftwell.formats.titles import FOOTER_ROWS, is_totals_row, require_no_notes_below
from siftwell.sql.expr import Expr, Ref, all_of, any_of, call, cast, equal, when
from siftwell.sql.nodes import Scan
from siftwell.sql.relation import Role, Value
from siftwell.sql.tables import CsvInput, CsvText
from siftwell.sql.types import INTEGER, TEXT

_QUICK_ENCODING_BLOCKS = 16
_MARK = "\ufeff"


@dataclass(frozen=True)
class _Body:
    """The table in UTF-8, without titles or footer: the file itself if it is just that."""

    path: Path
    has_header: bool
    first_line: int
    dropped_empty_lines: int


class DelimitedReader(Reader):
    """The engine reads the file directly if it can. Once it refuses, or lines must be numbered, the
    file is read *carefully*: Python writes a regular copy, and judges whatever is not plainly a row."""

    def __init__(self, path: Path, options: ReadOptions, tools: Tools) -> None:
        self.file = str(path)
        self._path, self._options, self._tools = path, options, tools
        self._open(_QUICK_ENCODING_BLOCKS)
        self._careful = self._head.irregular
        self._empty_lines: list[int] = []
        self._counting: Future[body.Survey] | None = None

    def _open(self, encoding_blocks: int | None) -> None:
        encoding = self._options.encoding or body.detect_encoding(self._path, encoding_blocks, self.file)
        self._head: Head = read_head(self._path, encoding, self._options, self.file)
        self.headings, self.sample = self._head.headings, self._head.sample

    @property
    def head(self) -> Head:
        return self._head

    def scan(self) -> Scanned:
        width = len(self.headings)
        refs = [Ref() for _ in range(width + 3 * self._careful)]
        rows = self._path.stat().st_size / self._head.row_length
        table = CsvInput((lambda: self._copy) if self._careful else (lambda: self._direct), len(refs), self._refused)
        scan = Scan(table, dict.fromkeys(refs, TEXT), rows)
        lines = None
        if self._careful:
            number, text, problem = refs[width:]
            rejoined = as_line(refs[:width], self._head.dialect.delimiter)
            reason: Expr = problem
            if self._head.header_line:
                reason = call("coalesce", problem, when(self._repeats_header(refs[:width]), REPEATS_HEADER))
            lines = Lines(cast(number, INTEGER), call("coalesce", text, rejoined), reason)
        return Scanned(scan, [Value(ref, TEXT, Role.LOADED) for ref in refs[:width]], lines)

    def keep_lines(self) -> None:
        self._careful = True

    def first_line(self, rows: int) -> int | None:
        table = self._body
        if self._counting and self._quotes == "none":  # so no cell holds a line break
            unbroken = not self._counting.result().empty_lines
        else:
            unbroken = body.count_lines(table.path) == rows + table.has_header
        return table.first_line + table.has_header if unbroken else None

    def locate(self, column: int, value: str) -> Place:
        with self._rows([]) as rows:
            fitting = (row for row in rows if not row.problem)
            line = next((row.line for row in fitting if row.cells[column][:1000].strip() == value.strip()), None)
        return Place(self.file, line)

    def remarks(self) -> Remarks:
        head = self._head
        counted_aside = len(self._empty_lines)
        if self._counting and not self._careful:
            counted_aside, may_repeat_header = self._counting.result()
            if may_repeat_header:
                self._refuse_repeated_header()
        delimiter = head.dialect.delimiter.replace(NO_DELIMITER, "none")
        detected = {"encoding": head.encoding, "delimiter": delimiter, "quote": head.dialect.quote}
        remarks = Remarks({**detected, "skip_rows": head.skipped}, counted_aside + self._body.dropped_empty_lines)
        if head.title and self._options.skip_rows is None:
            lines = counted(head.skipped, "line")
            remarks.notes.append(f"Passed over {lines} above the header, starting {quoted(head.title, 40)}.")
        if head.encoding == "cp1252" and self._options.encoding is None:
            remarks.notes.append("Read as Windows-1252. If accents look wrong, set `encoding`.")
        return remarks

    def _refuse_repeated_header(self) -> None:
        with self._rows([]) as rows:
            for row in rows:
                if [row.cells[0].lstrip(_MARK), *row.cells[1:]] == self.headings:
                    hint = "Take it out, or connect the source's `rejected` port."
                    raise DataError(REPEATS_HEADER, hint, data=Place(self.file, row.line))

    def _repeats_header(self, cells: list[Ref]) -> Expr:
        """Files that were joined also repeat their byte order mark."""
        first, *others = self.headings
        same = [any_of([equal(cells[0], first), equal(cells[0], _MARK + first)])]
        return all_of([*same, *(equal(cell, name) for cell, name in zip(cells[1:], others, strict=True) if name)])

    def _refused(self, reason: str) -> None:
        if self._careful:
            raise DataError(f"The file cannot be read: {reason}", data=Place(self.file))
        encoding = self._head.encoding
        self._open(encoding_blocks=None)
        if self._head.encoding == encoding:
            self._careful = True
        else:
            del self._body, self._quotes, self._direct

    @cached_property
    def _body(self) -> _Body:
        head, path = self._head, self._path
        has_header, first_line = self._options.header, 1
        if head.encoding != "utf-8" or head.skipped or not head.header_is_regular:
            path, has_header, first_line = self._tools.scratch_file(), False, head.first_data_line
            body.copy_as_utf8(self._path, head.encoding, first_line - 1, path, self.file)

        size = end = path.stat().st_size
        empty_lines = 0
        for _ in range(self._options.footer_rows or 0):
            end, _, empty = body.last_line(path, end, head.dialect)
            empty_lines += empty
        start, line, empty = body.last_line(path, end, head.dialect)
        self._refuse_totals(line)
        if self._options.footer_rows is None:
            tail = body.last_lines(path, start + len(line), FOOTER_ROWS)
            rows = [record.cells for record in records(iter(tail), head.dialect)]
            if all(len(row) == len(head.headings) for row in rows if any(row)):  # or else they do not fit anyway
                require_no_notes_below(head.sample.rows, rows, Place(self.file))
        if (end := start + len(line)) < size:
            if path == self._path:
                path = self._tools.scratch_file()
                shutil.copyfile(self._path, path)
            os.truncate(path, end)
        return _Body(path, has_header, first_line, empty_lines + empty)

    def _refuse_totals(self, line: bytes) -> None:
        last = next(records(iter([line.decode(errors="replace")]), self._head.dialect), None)
        if last and self._options.footer_rows is None and is_totals_row(last.cells) and not self._head.has_totals:
            raise DataError(
                f"The last line looks like totals, which would be counted as data: {quoted(last.text.strip())}.",
                "Set `footer_rows: 1` to leave it out, or `footer_rows: 0` to keep it.",
                data=Place(self.file),
            )

    @cached_property
    def _quotes(self) -> str:
        return body.quotes_in(self._body.path, self._head.dialect)

    @cached_property
    def _direct(self) -> CsvText:
        table, dialect = self._body, self._head.dialect
        has_gap = len(self.headings) == 1 and body.has_blank_line(table.path)  # a missing value
        piece = seams.safe_piece_bytes(table.path, dialect, len(self.headings))
        if has_gap or not piece or self._quotes == "spaced":  # the engine would lose some
            self.keep_lines()
            raise PlanAgain
        if len(self.headings) > 1:  # the engine does not say how many it passed over; it leaves Python free meanwhile
            pool = ThreadPoolExecutor(1)
            header = self._head.header_line.encode()
            self._counting = pool.submit(body.survey, table.path, dialect, header, table.has_header)
            pool.shutdown(wait=False)
            if self._options.keeps_rejects and self._counting.result().may_repeat_header:
                self.keep_lines()
                raise PlanAgain
        escape = dialect.escape or dialect.quote
        return CsvText(table.path, dialect.delimiter, dialect.quote, escape, table.has_header, piece)

    @contextmanager
    def _rows(self, empty_lines: list[int]) -> Iterator[Iterator[Record]]:
        table = self._body
        with body.open_text(table.path, "utf-8", self.file) as file:
            lines = physical_lines(file, self.file, table.first_line)
            found = islice(records(lines, self._head.dialect, table.first_line), table.has_header, None)
            yield data_rows(found, len(self.headings), empty_lines)

    @cached_property
    def _copy(self) -> CsvText:
        from siftwell.formats.delimited.numbered import Numbering

        table, keeps_rejects = self._body, self._options.keeps_rejects

        def misfit(row: Record) -> None:
            if not keeps_rejects:
                raise misfit_error(row, self.file)

        with body.open_text(table.path, "utf-8", self.file) as text:
            numbering = Numbering(
                text, self.file, table.first_line, self._head.dialect, len(self.headings), keeps_rejects
            )
            copy = numbering.write(self._tools.scratch_file(), table.has_header, self._empty_lines, misfit)
        delimiter, quote = copy.dialect.delimiter, copy.dialect.quote
        return CsvText(
            copy.path,
            delimiter,
            quote,
            quote,
            True,
            seams.piece_bytes_of_copy(copy.path, copy.longest_line),
            mended=True,
            break_mark=copy.break_mark,
        )
