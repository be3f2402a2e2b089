"""The rows of an export, as batches that can be gone through more than once."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pyarrow


@dataclass(frozen=True)
class StoredBatches:
    """They are read from a Parquet file each time."""

    file: str
    columns: Sequence[int]
    start: int
    size: int

    def __iter__(self) -> Iterator[pyarrow.RecordBatch]:
        from pyarrow.parquet import ParquetFile

        start = self.start
        with ParquetFile(self.file, pre_buffer=False) as file:
            names = file.schema_arrow.names
            for batch in file.iter_batches(self.size, columns=[names[n] for n in self.columns], use_threads=False):
                if start < batch.num_rows:
                    yield batch.slice(start)
                start = max(start - batch.num_rows, 0)


def with_only(batches: Iterable[pyarrow.RecordBatch], columns: Sequence[int]) -> Iterable[pyarrow.RecordBatch]:
    if isinstance(batches, StoredBatches):
        return replace(batches, columns=[batches.columns[n] for n in columns])
    return [batch.select(columns) for batch in batches]


def where(batches: Iterable[pyarrow.RecordBatch], wanted: pyarrow.Array) -> Iterator[pyarrow.RecordBatch]:
    start = 0
    for batch in batches:
        yield batch.filter(wanted[start : (start := start + len(batch))])
