"""The stored tables that an engine reads and writes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    import pyarrow

    from siftwell.sql.relation import Relation

BATCH_ROWS = 1 << 17


@dataclass(frozen=True)
class Remote:
    """An object on S3-compatible storage, or the start of the keys of several, with all it takes to reach it."""

    bucket: str
    key: str
    region: str = "us-east-1"
    endpoint: str | None = None
    access_key_id: str | None = field(default=None, repr=False)  # without one, it is read anonymously
    secret_access_key: str | None = field(default=None, repr=False)
    session_token: str | None = field(default=None, repr=False)
    version: str | None = None  # the tag that it must still have when it is read

    def __str__(self) -> str:
        return f"s3://{self.bucket}/{self.key}"


@dataclass(frozen=True)
class CsvText:
    """Regular delimited text in UTF-8. It is read strictly, as text, passing over empty lines."""

    path: Path
    delimiter: str
    quote: str
    escape: str
    header: bool
    max_line_bytes: int
    mended: bool = False  # it is the regular copy of an irregular file
    break_mark: str = ""  # with `r` or `n` after it, this stands for a line break in a cell
    # Of a file that only Spark's executors read whole. `examine` gives the empty lines and all the lines of a
    # piece of it, or None if that must not be read as it is. `examined` is told their sums.
    remote: Remote | None = None
    examine: Callable[[Path, bool], tuple[int, int] | None] | None = None  # the flag: it starts with the header
    examined: Callable[[int, int], None] | None = None


@dataclass(frozen=True)
class CsvInput:
    """`text` is called only when the rows are needed, since it may have to write a regular copy.

    `refused` is called if the engine will not read the text; the run is then planned again.
    """

    text: Callable[[], CsvText]
    width: int
    refused: Callable[[str], None]


@dataclass(frozen=True)
class ParquetFile:
    path: Path
    zstd_level: int | None = None  # for writing; 0 is no compression, None the engine's usual kind
    group_rows: int | None = None  # for writing; a few rows are read sooner from small groups
    remote: Remote | None = None  # where Spark's executors read or write it, in place of `path`
    kept: bool = field(default=False, compare=False)  # only the engine reads it again, so it need not be at `path`


@dataclass(frozen=True, eq=False)
class ArrowInput:
    table: pyarrow.Table

    @classmethod
    def of(cls, columns: Sequence[pyarrow.Array | pyarrow.ChunkedArray]) -> ArrowInput:
        """In short batches, since an engine gives each to one thread."""
        import pyarrow

        table = pyarrow.Table.from_arrays(columns, [f"f{index}" for index in range(len(columns))])
        return cls(pyarrow.Table.from_batches(table.to_batches(BATCH_ROWS), table.schema))


@dataclass(frozen=True, eq=False)
class Applied:
    """What a Python function makes of some rows. See `Relation.applied`."""

    rows: Relation
    function: Callable[[pyarrow.Table], pyarrow.Table]
    by: tuple[str, ...]


@dataclass(frozen=True)
class CsvOutput:
    path: Path
    delimiter: str
    header: str  # the first line as it is to be written, or nothing
    remote: Remote | None = None  # as that of a Parquet file


@dataclass(frozen=True)
class JsonOutput:
    path: Path
    lines: bool
    remote: Remote | None = None


Input: TypeAlias = CsvInput | ParquetFile | ArrowInput | Applied
Output: TypeAlias = CsvOutput | JsonOutput | ParquetFile


def same_rows(first: Path, second: Path) -> bool:
    """Of two Parquet files."""
    from itertools import zip_longest

    from pyarrow import parquet

    with parquet.ParquetFile(first) as one, parquet.ParquetFile(second) as other:
        pairs = zip_longest(one.iter_batches(), other.iter_batches())
        return one.schema_arrow == other.schema_arrow and all(ours == theirs for ours, theirs in pairs)
