"""Brings large stored tables within the executors' reach, in pieces."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import pyarrow
from pyarrow import parquet

from siftwell.engines import PlanAgain
from siftwell.engines.duckdb import DuckDBEngine
from siftwell.engines.spark import files, tasks
from siftwell.engines.spark.files import Location
from siftwell.engines.spark.pieces import PARQUET, Piece, Pieces, Survey, survey
from siftwell.engines.spark.session import Session
from siftwell.errors import SiftwellError
from siftwell.sql.nodes import Scan
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, SortKey, Value
from siftwell.sql.tables import Applied, ArrowInput, CsvInput, CsvText, ParquetFile, Remote

SMALL_BYTES = 1 << 20  # a table up to this size is read here, and sent with the query
_FEWEST_PIECES = 4
_MOST_TEXT_BYTES = 64 << 20
_MOST_ROWS = 1 << 20
_GROUP_ROWS = 1 << 17


class Inputs:
    """`shared` is the run's folder for what this process and the executors hand each other."""

    def __init__(self, session: Session, local: DuckDBEngine, scratch_file: Callable[[], Path], shared: Location):
        self._session, self._local, self._scratch_file = session, local, scratch_file
        self.shared = shared
        self.kept: dict[Path, Pieces] = {}  # what was computed to be read again, by the path that it does not have
        self._opened: dict[Hashable, Pieces] = {}

    def require_reach(self) -> None:
        """That the executors have our code, and can read and write the shared folder."""
        asked, answered = (files.within(self.shared, files.new_name()) for _ in range(2))
        with files.writing(asked) as path:
            path.write_bytes(b"?")
        try:
            with self._session.translating():
                [version] = self._session.each(tasks.greet, [(asked, 1, answered)])
        except SiftwellError as error:
            if str(asked) in str(error) or str(answered) in str(error):
                error.message = f"The executors cannot use the run's storage. {error.message}"
            raise
        if version != (own := tasks.version()):
            problem = f"The executors have Siftwell {version}, and this is {own}."
            raise SiftwellError(problem, "Install the same version on all.")
        files.size_of(answered)

    def is_small(self, scan: Scan) -> bool:
        match table := scan.table:
            case ArrowInput():
                return bool(table.table.nbytes <= SMALL_BYTES)
            case CsvInput():
                return not (text := table.text()).remote and text.path.stat().st_size <= SMALL_BYTES
            case ParquetFile() if not table.remote and table.path not in self.kept:
                return table.path.stat().st_size <= SMALL_BYTES / 4 and scan.rows * len(scan.columns) <= SMALL_BYTES
        return False

    def pieces(self, scan: Scan) -> Pieces:
        """Whatever it takes is done once in a run."""
        table = scan.table
        assert not isinstance(table, Applied)
        if isinstance(table, ParquetFile) and table.path in self.kept:
            return self.kept[table.path]
        key: Hashable = table.text() if isinstance(table, CsvInput) else table
        if isinstance(table, ParquetFile) and not table.remote:  # a step may write its file again
            key = table, table.path.stat().st_mtime_ns
        if key not in self._opened:
            if isinstance(table, CsvInput):
                self._opened[key] = self._of_text(scan, table)
            elif isinstance(table, ParquetFile):
                self._opened[key] = self._of_parquet(table.remote or self._in_reach(table.path), table)
            else:
                self._opened[key] = self._as_parquet(scan)
        return self._opened[key]

    def of_parts(self, parts: Iterable[tasks.Part], schema: pyarrow.Schema) -> Pieces:
        return Pieces([Piece(files.within(self.shared, one.name), one.size, 0, 1, one.rows) for one in parts], schema)

    def _in_reach(self, path: Path) -> Location:
        if isinstance(self.shared, Path):
            return path.absolute()
        remote = files.within(self.shared, files.new_name())
        assert isinstance(remote, Remote)
        files.upload(path, remote)
        return remote

    def _as_parquet(self, scan: Scan) -> Pieces:
        columns = {f"f{index}": Value(ref, type) for index, (ref, type) in enumerate(scan.columns.items())}
        copy = ParquetFile(self._scratch_file(), group_rows=_GROUP_ROWS)
        self._local.compute([Query(Relation(scan, columns, (SortKey(scan.position),)), copy)])
        return self._of_parquet(self._in_reach(copy.path), copy)

    def _of_parquet(self, file: Location, table: ParquetFile) -> Pieces:
        size = files.size_of(file)
        with files.opened(file, size) as opened:
            stored = parquet.ParquetFile(opened, **PARQUET)
        groups = [stored.metadata.row_group(number).num_rows for number in range(stored.num_row_groups)]
        most = min(sum(groups) / _FEWEST_PIECES, _MOST_ROWS * min(1, 10 / len(stored.schema_arrow)))
        pieces: list[Piece] = []
        for number, rows in enumerate(groups):
            if pieces and pieces[-1].rows + rows <= most:
                pieces[-1] = pieces[-1]._replace(end=number + 1, rows=pieces[-1].rows + rows)
            else:
                pieces.append(Piece(file, size, number, number + 1, rows))
        return Pieces(pieces, stored.schema_arrow, label=str(table.remote or table.path))

    def _of_text(self, scan: Scan, table: CsvInput) -> Pieces:
        text = table.text()
        if not text.mended:
            file = text.remote or self._in_reach(text.path)
            size = files.size_of(file)
            for_executors = replace(text, examined=None)
            if surveys := self._surveyed(for_executors, table.width, file, size):
                if text.examined:
                    text.examined(sum(one.empty_lines for one in surveys), sum(one.lines for one in surveys))
                pieces = [Piece(file, size, one.start, one.end, one.rows) for one in surveys if one.rows]
                schema = pyarrow.schema([(f"f{index}", pyarrow.string()) for index in range(table.width)])
                return Pieces(pieces, schema, for_executors)
        if text.remote:
            table.refused("It cannot be read in pieces.")
            raise PlanAgain
        return self._as_parquet(scan)

    def _surveyed(self, text: CsvText, width: int, file: Location, size: int) -> list[Survey] | None:
        """A piece that starts with a row and is read strictly also ends with one, so then the next starts with one.

        If they are not all read, the count of quotes tells which began inside a cell, and they are tried once more.
        """
        count = max(_FEWEST_PIECES, -(-size // _MOST_TEXT_BYTES))
        starts: Sequence[int | None] = [size * number // count for number in range(count)]
        for _ in range(2):
            bounds = itertools.pairwise(sorted({0, *filter(None, starts), size}))
            found = self._session.each(partial(survey, text, width), [Piece(file, size, *pair) for pair in bounds])
            if not all(found):
                break
            surveys = [Survey(*one) for one in found]
            if all(one.rows is not None for one in surveys):
                return surveys
            before = list(itertools.accumulate((one.quotes for one in surveys[:-1]), initial=0))
            if not any(quotes % 2 for quotes in before):
                break
            starts = [one.start_if_quoted if n % 2 else one.start for one, n in zip(surveys, before, strict=True)]
        return None
