"""A large file on an object store, which only Spark's executors read whole.

The usual reader is opened on an excerpt. If that is anything but regular, or the executors find the rest not to be,
or lines must be numbered, the file is fetched after all and read like any other.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from siftwell.engines import PlanAgain
from siftwell.engines.spark import files
from siftwell.errors import Place, SiftwellError
from siftwell.formats.delimited import body
from siftwell.formats.delimited.reader import DelimitedReader
from siftwell.formats.delimited.records import Dialect
from siftwell.formats.packing.layers import outer_layer
from siftwell.formats.reader import Reader, ReadOptions, Remarks, Scanned
from siftwell.formats.registry import FORMATS, format_of
from siftwell.sql.nodes import Scan
from siftwell.sql.tables import CsvInput, CsvText, ParquetFile, Remote

LEAST_BYTES = 16 << 20  # a smaller file is simply fetched
HEAD_BYTES = 5 << 20  # more than the reader looks at, to tell the character set
TAIL_BYTES = 1 << 19


@dataclass(frozen=True)
class Distant:
    remote: Remote
    size: int
    content_hash: Callable[[], str]
    fetch: Callable[[Path], None]


def open_distant(
    distant: Distant, path: Path, format_name: str | None, options: ReadOptions, open: Callable[[], list[Reader]]
) -> list[Reader]:
    """`open` reads whatever is at the path."""

    def fetched() -> list[Reader]:
        distant.fetch(path)
        return open()

    try:
        if (
            _write_excerpt(distant, path, format_name, options)
            and (reader := _DistantReader(distant, path, open, fetched)).fits()
        ):
            return [reader]
    except (PlanAgain, SiftwellError):  # if it is a real fault, the whole file shows it again, at its true line
        pass
    return fetched()


def _write_excerpt(distant: Distant, path: Path, format_name: str | None, options: ReadOptions) -> bool:
    """The first and last lines of a text, or the footer of a Parquet file. False for any other kind."""
    with files.opened(distant.remote, distant.size) as file:
        path.write_bytes(head := file.read(HEAD_BYTES))
        if head.startswith(b"\xd0\xcf") or outer_layer(path):
            return False
        format = format_of(path, format_name, options) or FORMATS["csv"]
        if format is FORMATS["parquet"]:
            file.seek(-8, 2)
            file.seek(max(0, distant.size - 8 - int.from_bytes(file.read(4), "little")))
            path.write_bytes(head[:8] + file.read(distant.size))
            return True
        file.seek(-TAIL_BYTES, 2)
        path.write_bytes(head[: head.rfind(b"\n") + 1] + file.read(TAIL_BYTES).partition(b"\n")[2])
        return format.reader == FORMATS["csv"].reader


def _examine(dialect: Dialect, header: str, piece: Path, has_header: bool) -> tuple[int, int] | None:
    found = body.survey(piece, dialect, header.encode(), has_header)
    if found.may_repeat_header or body.quotes_in(piece, dialect) == "spaced":
        return None
    return found.empty_lines, body.count_lines(piece)


class _DistantReader(Reader):
    def __init__(
        self, distant: Distant, path: Path, open: Callable[[], list[Reader]], fetched: Callable[[], list[Reader]]
    ) -> None:
        self._distant, self._path, self._fetched = distant, path, fetched
        self._table: CsvInput | ParquetFile | None = None  # none once the file is fetched
        self._empty_lines = self._lines = 0
        self._become(*open())
        self.file, self.content_hash = self._reader.file, distant.content_hash

    def _become(self, reader: Reader) -> None:
        self._reader, self.content = reader, reader.content
        self.headings, self.sample, self.annotations = reader.headings, reader.sample, reader.annotations

    def fits(self) -> bool:
        scanned = self._reader.scan()
        assert isinstance(scanned.scan, Scan)
        table, remote = scanned.scan.table, self._distant.remote
        if isinstance(table, ParquetFile):
            self._table = replace(table, remote=remote)
            return True
        assert isinstance(table, CsvInput) and isinstance(self._reader, DelimitedReader)
        if scanned.lines or table.width == 1 or not self.sample or self.sample.complete:
            return False
        if (text := table.text()).path != self._path:
            return False
        self._reader.remarks()  # which raises if it has a doubt
        examine = partial(_examine, self._reader.head.dialect, self._reader.head.header_line)
        text = replace(text, remote=remote, examine=examine, examined=self._examined)
        self._text: CsvText = text
        self._table = CsvInput(lambda: text, table.width, lambda reason: self._fetch())
        return True

    def _examined(self, empty_lines: int, lines: int) -> None:
        self._empty_lines, self._lines = empty_lines, lines

    def _fetch(self) -> None:
        if self._table:
            self._table = None
            self._become(*self._fetched())

    def scan(self) -> Scanned:
        scanned = self._reader.scan()
        if self._table is None:
            self._become(self._reader)  # it may have changed its mind
            return scanned
        scan = scanned.scan
        assert isinstance(scan, Scan)
        rows = scan.rows * self._distant.size / self._path.stat().st_size
        return replace(scanned, scan=replace(scan, table=self._table, rows=rows))

    def keep_lines(self) -> None:
        self._fetch()
        self._reader.keep_lines()

    def first_line(self, rows: int) -> int | None:
        if not isinstance(self._table, CsvInput):
            return self._reader.first_line(rows)
        return 1 + self._text.header if self._lines == rows + self._text.header else None

    def locate(self, column: int, value: str) -> Place:
        if isinstance(self._table, CsvInput):
            self._fetch()
        return self._reader.locate(column, value)

    def remarks(self) -> Remarks:
        remarks = self._reader.remarks()
        return replace(remarks, empty_lines=self._empty_lines) if self._table else remarks
