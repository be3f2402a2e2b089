"""What runs on the executors."""

from __future__ import annotations

import bisect
import gc
import hashlib
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from siftwell import errors
from siftwell.engines import QueryFailed, duckdb_io
from siftwell.engines.duckdb import connect
from siftwell.engines.spark import files
from siftwell.engines.spark.files import Location
from siftwell.engines.spark.pieces import VIEW, PieceEngine, Pieces, numbered, showing
from siftwell.errors import Place, SiftwellError
from siftwell.sql.expr import Ref
from siftwell.sql.nodes import Series
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Value
from siftwell.sql.routines import Routine
from siftwell.sql.tables import CsvOutput, JsonOutput, Output, ParquetFile, Remote
from siftwell.sql.types import Type

if TYPE_CHECKING:
    import pyarrow
    from duckdb import DuckDBPyConnection

Batches: TypeAlias = "Iterator[pyarrow.RecordBatch]"

_BATCH_ROWS = 1 << 16
_PORTION_ROWS = 100_000
_PART_BYTES = 64 << 20
_REPORTED = re.compile(r"siftwell says ([0-9a-f]+)\.")


@cache
def _settle_in() -> None:
    """Spark collects garbage after each task, which takes longer than a small task unless the libraries are exempt."""
    gc.freeze()


@contextmanager
def _reporting() -> Iterator[None]:
    """Spark hands an error on as text, which it may indent or shorten."""
    _settle_in()
    try:
        yield
    except (SiftwellError, OSError) as caught:
        error = caught if isinstance(caught, SiftwellError) else _unusable(caught)
        said = [type(error).__name__, error.message, error.hint, error.retry, error.data and error.data.file]
        encoded = json.dumps([*said, getattr(error, "detail", "")]).encode().hex()
        raise RuntimeError(f"siftwell says {encoded}.") from None


def _unusable(error: OSError) -> SiftwellError:
    hint = "A cluster needs SIFTWELL_STORAGE, or the same folders on all its machines."
    return errors.DataError(
        f"An executor cannot use this file: {error.strerror or error}.",
        hint if isinstance(error, FileNotFoundError | PermissionError) else None,
        data=Place(str(error.filename)) if error.filename else None,
    )


def reported_in(message: str) -> SiftwellError | None:
    if not (found := _REPORTED.search(message)):
        return None
    kind, text, hint, retry, file, detail = json.loads(bytes.fromhex(found[1]))
    known = {one.__name__: one for one in (errors.DataError, errors.ExternalError, errors.WorkflowError)}
    error = QueryFailed(text, hint, detail=detail) if detail else known.get(kind, errors.DataError)(text, hint)
    error.hint, error.retry, error.data = hint, retry, Place(file) if file else None
    return error


def answering(task: Callable[[Batches], Iterator[object]], batches: Batches) -> Batches:
    import pyarrow

    with _reporting():
        for result in task(batches):
            yield pyarrow.record_batch({"answer": [json.dumps(result)]})


def call_each(function: Callable[[Any], object], items: Sequence[object], batches: Batches) -> Iterator[object]:
    return (function(items[number]) for number in _numbers(batches))


def _numbers(batches: Batches) -> list[int]:
    return [number for batch in batches for number in batch[0].to_pylist()]


def greet(greeting: tuple[Location, int, Location]) -> str:
    """Copies a file, to show that an executor can read and write there."""
    source, size, target = greeting
    with files.opened(source, size) as file, files.writing(target) as path:
        path.write_bytes(file.read(size))
    return version()


def version() -> str:
    return str(sys.modules["siftwell"].__version__)


def evaluate(*arrays: pyarrow.Array) -> pyarrow.Array:
    """The first array repeats an expression in DuckDB's spelling; the others are its a0, a1, ..."""
    import pyarrow

    expression, *args = arrays
    batch = pyarrow.table({"expression": expression, **{f"a{index}": arg for index, arg in enumerate(args)}})
    result = _database().from_arrow(batch).select(expression[0].as_py())
    return result.to_arrow_table().column(0).combine_chunks()


@cache
def _database() -> Any:
    import duckdb

    _settle_in()
    db = duckdb.connect(config={"threads": 1, "enable_external_access": False})
    return db.execute("SET TimeZone = 'UTC'; SET Calendar = 'gregorian'")


@dataclass(frozen=True)
class Work:
    """A SELECT from the `VIEW` that works row by row. Without a `table`, it is for the rows that Spark brings."""

    select: str
    routines: frozenset[Routine]
    table: Pieces | None = None
    columns: Sequence[int] = ()

    def portions(self, batches: Batches) -> Iterator[DuckDBPyConnection]:
        """The batches hold the numbers of pieces, if there is a table."""
        with PieceEngine.ready(self.routines) as db:
            if self.table:
                for number in _numbers(batches):
                    with showing(db, self.table, number, self.columns):
                        yield db
            else:
                for rows in _gathered(batches):
                    yield db.register(VIEW, numbered(rows))


def _gathered(batches: Batches) -> Iterator[pyarrow.Table]:
    import pyarrow

    held, size = [], 0
    for batch in batches:
        held.append(batch)
        if (size := size + batch.nbytes) >= _PART_BYTES:
            yield pyarrow.Table.from_batches(held)
            held, size = [], 0
    if held:
        yield pyarrow.Table.from_batches(held)


def read(work: Work, schema: pyarrow.Schema, batches: Batches) -> Batches:
    with _reporting():
        for db in work.portions(batches):
            yield from _selected(db, work.select).cast(schema).to_batches(_BATCH_ROWS)


def _selected(db: DuckDBPyConnection, select: str) -> pyarrow.Table:
    with PieceEngine.translating():
        return db.sql(select).to_arrow_table()


class Part(NamedTuple):
    name: str
    size: int
    rows: int
    groups: int = 0


def keep(work: Work | None, folder: Location, batches: Batches) -> Iterator[Part]:
    """As Parquet, in the very types that the rows have."""
    from pyarrow import parquet

    for rows in (_selected(db, work.select) for db in work.portions(batches)) if work else _gathered(batches):
        if rows.num_rows:
            with files.writing(files.within(folder, name := files.new_name())) as path:
                parquet.write_table(rows, path, row_group_size=rows.num_rows, write_statistics=False)
                size = path.stat().st_size
            yield Part(name, size, rows.num_rows, 1)


@dataclass(frozen=True)
class Target:
    output: Output
    columns: dict[str, Type]

    def query(self, output: Output) -> Query:
        return Query(Relation(Series(0), {name: Value(Ref(), type) for name, type in self.columns.items()}), output)


def write(work: Work, target: Target, folder: Location, batches: Batches) -> Iterator[Part]:
    """Parts of an output, for `join`."""
    for db in work.portions(batches):
        with files.writing(files.within(folder, name := files.new_name())) as path, PieceEngine.translating():
            part: Output = ParquetFile(path)
            if isinstance(target.output, CsvOutput):
                part = CsvOutput(path, target.output.delimiter, "")
            elif isinstance(target.output, JsonOutput):
                part = JsonOutput(path, lines=True)
            [(rows,)] = db.execute(duckdb_io.copy(target.query(part), work.select)).fetchall()
            size = path.stat().st_size
        if rows:
            yield Part(name, size, rows)


def join(target: Target, parts: Sequence[Location], path: Path, folder: Path) -> None:
    """Write the one file that the local engine would have. There is a part at least. `folder` is for copies."""
    output = target.output
    if isinstance(output, ParquetFile):
        cells = ", ".join(f"#{index + 1} AS v{index}" for index in range(len(target.columns)))
        select = f"SELECT {cells} FROM {duckdb_io.parquet_reader(files.fetched(part, folder) for part in parts)}"
        with connect(folder / "spill", None) as db, PieceEngine.translating():
            db.execute(duckdb_io.copy(target.query(replace(output, path=path, remote=None)), select))
        return
    with path.open("wb") as file:
        if isinstance(output, CsvOutput) or output.lines:
            file.write(output.header.encode() if isinstance(output, CsvOutput) else b"")
            for part in parts:
                files.append(part, file)
            return
        for number, part in enumerate(parts):
            lines = files.fetched(part, folder).read_bytes().removesuffix(b"\n")
            file.write((b",\n" if number else b"[\n") + lines.replace(b"\n", b",\n"))
        file.write(b"\n]\n")


def join_remotely(target: Target, remote: Remote, parts: Sequence[Location]) -> tuple[int, str]:
    with files.temporary_folder() as folder:
        join(target, parts, folder / "whole", folder)
        return sent(folder / "whole", remote)


def sent(path: Path, remote: Remote) -> tuple[int, str]:
    """Uploads the file, and gives its size and its SHA-256."""
    files.upload(path, remote)
    return path.stat().st_size, content_hash(path)


def content_hash(file: Location) -> str:
    digest = hashlib.sha256()
    with files.opened(file, files.size_of(file)) as opened:
        while block := opened.read(_PART_BYTES):
            digest.update(block)
    return digest.hexdigest()


def apply(
    function: Callable[[pyarrow.Table], pyarrow.Table],
    names: Sequence[str],
    by: Sequence[str],
    schema: pyarrow.Schema,
    batches: Batches,
) -> Batches:
    """The batches are sorted by the columns `by`."""
    import pyarrow

    with _reporting():
        for portion in _portions((batch.rename_columns(list(names)) for batch in batches if len(batch)), by):
            result = function(pyarrow.Table.from_batches(portion))
            yield from result.rename_columns(schema.names).cast(schema).to_batches(_BATCH_ROWS)


def _portions(batches: Iterable[pyarrow.RecordBatch], by: Sequence[str]) -> Iterator[list[pyarrow.RecordBatch]]:
    def key(batch: pyarrow.RecordBatch, row: int) -> str:
        return repr([batch[name][row].as_py() for name in by])

    held: list[pyarrow.RecordBatch] = []
    for batch in batches:
        same = len(batch)
        if sum(map(len, held)) >= _PORTION_ROWS:
            last = key(held[-1], -1)
            same = bisect.bisect(range(len(batch)), False, key=lambda row: key(batch, row) != last) if by else 0
        if same < len(batch):
            yield [*held, batch[:same]]
            held, batch = [], batch[same:]
        held.append(batch)
    if held:
        yield held
