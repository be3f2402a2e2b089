"""Stored tables in pieces, each of which one task reads with the local engine, and so by the same rules."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import duckdb

from siftwell.engines import duckdb_io
from siftwell.engines.duckdb import DuckDBEngine
from siftwell.engines.spark import files
from siftwell.engines.spark.files import Location
from siftwell.sql.routines import Routine
from siftwell.sql.tables import CsvInput, CsvText

if TYPE_CHECKING:
    import pyarrow

VIEW = "piece"  # the rows in hand, with the columns f0, f1, ...
POSITION = "row_number() OVER () + getvariable('before')"


class PieceEngine(DuckDBEngine):
    """It has one thread, since Spark runs a task for each core."""

    @classmethod
    @contextmanager
    def ready(cls, routines: Collection[Routine] = ()) -> Iterator[duckdb.DuckDBPyConnection]:
        with closing(cls()) as engine, engine._translating([]):
            engine._declare(set(routines))
            yield engine._db.execute("SET threads = 1; SET VARIABLE before = 0")

    @staticmethod
    def translating() -> AbstractContextManager[None]:
        return DuckDBEngine._translating([])


class Piece(NamedTuple):
    file: Location
    size: int  # of the file
    start: int  # a byte of text, or a group of Parquet's rows
    end: int
    rows: int = 0


@dataclass(frozen=True, eq=False)
class Pieces:
    pieces: Sequence[Piece]
    schema: pyarrow.Schema
    text: CsvText | None = None  # or else they are Parquet
    label: str = ""  # the file, for messages


def show_nothing(db: duckdb.DuckDBPyConnection, schema: pyarrow.Schema) -> None:
    db.register(VIEW, numbered(schema.empty_table()))


def numbered(table: pyarrow.Table, indexes: Sequence[int] | None = None) -> pyarrow.Table:
    return table.rename_columns([f"f{index}" for index in indexes or range(table.num_columns)])


@contextmanager
def showing(db: duckdb.DuckDBPyConnection, table: Pieces, number: int, columns: Sequence[int]) -> Iterator[None]:
    """Make a piece the `VIEW`, with these columns at least."""
    from pyarrow import parquet

    piece = table.pieces[number]
    db.execute(f"SET VARIABLE before = {sum(earlier.rows for earlier in table.pieces[:number])}")
    with files.opened(piece.file, piece.size) as file, files.temporary_folder() as folder:
        if table.text:
            _show_text(db, table.text, len(table.schema), file, piece.start, piece.end, folder)
        else:
            stored, indexes = parquet.ParquetFile(file, pre_buffer=True, **PARQUET), list(columns) or [0]
            names, groups = table.schema.names, range(piece.start, piece.end)
            if len(set(names)) == len(names):
                wanted = [names[index] for index in indexes]
                rows = stored.read_row_groups(groups, wanted, use_threads=False).select(wanted)
            else:
                rows = stored.read_row_groups(groups, use_threads=False).select(indexes)
            db.register(VIEW, numbered(rows, indexes))
        yield


PARQUET = {"coerce_int96_timestamp_unit": "us"}  # as the local engine reads them


def _show_text(
    db: duckdb.DuckDBPyConnection, text: CsvText, width: int, file: IO[bytes], start: int, end: int, folder: Path
) -> tuple[bytes, CsvText]:
    file.seek(max(0, start - 2))
    before, content = file.read(min(2, start)), file.read(end - start)
    # With so long a line the engine does not cut the piece further, where it could lose rows.
    longest = max(text.max_line_bytes, len(content) + 2 * width + 16)
    copy = replace(text, path=folder / "piece", header=text.header or start > 0, max_line_bytes=longest)
    with copy.path.open("wb") as target:
        if start:  # the engine takes the first line break, even one in quotes, for the end of all lines
            target.write(text.delimiter.join(["x"] * width).encode() + (b"\r\n" if before == b"\r\n" else b"\n"))
        target.write(content)
    reader = duckdb_io.reader(CsvInput(lambda: copy, width, lambda reason: None))
    db.execute(f"CREATE OR REPLACE TEMP VIEW {VIEW} AS FROM {reader}")
    return content, copy


class Survey(NamedTuple):
    """Of the whole lines between two places in a text."""

    start: int
    end: int
    rows: int | None  # None if the engine refuses them, as it does when they end inside quotes
    empty_lines: int
    lines: int
    quotes: int
    start_if_quoted: int | None  # of the first row, if the lines begin inside quotes


def survey(text: CsvText, width: int, piece: Piece) -> Survey | None:
    """None if no line ends anywhere near."""
    with files.opened(piece.file, piece.size) as file, files.temporary_folder() as folder, PieceEngine.ready() as db:
        start, end = (_line_start(file, place, piece.size, text.max_line_bytes) for place in (piece.start, piece.end))
        if start is None or end is None:
            return None
        content, copy = _show_text(db, text, width, file, start, end, folder)
        try:
            counts: Any = db.execute(f"SELECT count(*), count(COLUMNS(*)) FROM {VIEW}").fetchone()
        except (duckdb.Error, UnicodeDecodeError):
            counts = [None]
        examined = (
            text.examine(copy.path, text.header and not start) if text.examine and counts[0] is not None else (0, 0)
        )
    empty_lines, lines = examined or (0, 0)
    found = Survey(start, end, examined and counts[0], empty_lines, lines - (start > 0), 0, None)
    if not (quote := text.quote.encode()):
        return found
    rest = re.match(rb'[^"]*+"(?:[^"\n]++|"[^"]*+")*+\n'.replace(b'"', re.escape(quote)), content)
    return found._replace(quotes=content.count(quote), start_if_quoted=start + rest.end() if rest else None)


def _line_start(file: IO[bytes], place: int, size: int, longest: int) -> int | None:
    """The first at this place or after it."""
    if place in (0, size):
        return place
    file.seek(place - 1)
    line = file.readline(longest)
    end = place - 1 + len(line)
    return end if line.endswith(b"\n") or end == size else None
