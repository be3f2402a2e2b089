"""Reads a table or a query into a file: all of it, or what is new by a watermark."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from siftwell.connections.databases.model import Bound, Column, Selection, Statement, Table, tagged, untagged
from siftwell.connections.databases.session import Chunk, Session
from siftwell.connections.databases.spool import Spooled, plainly, spool
from siftwell.errors import DataError, WorkflowError, quoted
from siftwell.sql.expr import Scalar

_READING = ("select", "with", "values", "table")


def columns_of(session: Session, origin: Table | Statement) -> dict[str, Column]:
    if isinstance(origin, Table):
        return dict(origin.columns)
    if origin.verb not in _READING:
        raise WorkflowError("A `query` starts with SELECT or WITH.")
    columns = session.columns_of(origin)
    if repeated := [name for name, count in Counter(column.name for column in columns).items() if count > 1]:
        raise WorkflowError(f"The query has two columns named {quoted(repeated[0])}.", "Rename one with AS.")
    return {column.name: column for column in columns}


@dataclass
class Watermark:
    """The highest value that has been read, with a digest of each row that had it.

    A further row can arrive with that very value, such as today's date. So reading starts at it, not after it.
    """

    column: Column
    value: Scalar = None
    seen: Counter[str] = field(default_factory=Counter)
    digested: list[str] = field(default_factory=list)  # the columns that the digests are of

    @classmethod
    def of(cls, column: Column, saved: Mapping[str, Any] | None) -> Watermark:
        if not saved or saved["column"] != column.name:
            return cls(column)
        return cls(column, untagged(saved["value"]), Counter(saved["seen"]), saved["digested"])

    def saved(self) -> dict[str, Any] | None:
        saved = {"column": self.column.name, "value": tagged(self.value), "seen": sorted(self.seen.elements())}
        return None if self.value is None else saved | {"digested": self.digested}

    @property
    def since(self) -> Bound | None:
        return None if self.value is None else Bound(self.value, self.column)

    def new_among(self, chunks: Iterable[Chunk], selection: Selection) -> Iterator[Chunk]:
        """The chunks are in the order of the column. Only rows at its first and last value are looked at."""
        names = [column.name for column in selection.columns]
        index, start, known = names.index(self.column.name), self.value, Counter(self.seen)
        # A column that has been added since does not make a row new.
        digested = [names.index(name) for name in self.digested if name in names]
        first: Scalar = None
        end: Scalar = None
        last: list[Chunk] = []
        for chunk in filter(len, chunks):
            marks = _Marks(chunk, index)
            if marks.has_missing:
                hint = "Fill it in, or read a `query` that leaves such rows out."
                raise DataError(f"A row has no value in the watermark column {quoted(self.column.name)}.", hint)
            self.value = marks.at(len(chunk) - 1)
            if selection.ranked:
                marks, chunk = _Marks(chunk, len(names)), _picked(chunk, range(len(names)))
            first = marks.at(0) if first is None else first
            before, end = end, marks.at(len(chunk) - 1)
            last = [*(last if end == before else ()), chunk[len(chunk) - marks.count(end) :]]
            fresh = []
            old = marks.count(first) if known and marks.at(0) == first else 0
            for place, digest in enumerate(_digests(_picked(chunk[:old], digested))):
                known[digest] -= 1
                if known[digest] < 0:
                    fresh.append(place)
            yield (
                chunk.take(pa.array(fresh, pa.int64()))
                if isinstance(chunk, pa.RecordBatch)
                else [chunk[n] for n in fresh]
            )
            yield chunk[old:]
        if last:
            still = self.seen if self.value == start and self.digested == names else Counter()
            self.seen, self.digested = still | Counter(one for chunk in last for one in _digests(chunk)), names


def _picked(chunk: Chunk, places: Sequence[int]) -> Chunk:
    if isinstance(chunk, pa.RecordBatch):
        return chunk.select(list(places))
    return [[row[place] for place in places] for row in chunk]


class _Marks:
    def __init__(self, chunk: Chunk, index: int) -> None:
        if isinstance(chunk, pa.RecordBatch):
            array = chunk.column(index)
            array = array.storage if isinstance(array, pa.ExtensionArray) else array
            self._values = array.cast(pa.timestamp("us")) if pa.types.is_timestamp(array.type) else array
            self.has_missing = array.null_count > 0
        else:
            self._values = [row[index] if isinstance(row[index], Scalar) else plainly(row[index]) for row in chunk]
            self.has_missing = None in self._values

    def at(self, place: int) -> Scalar:
        value = self._values[place]
        scalar: Scalar = value.as_py() if isinstance(value, pa.Scalar) else value
        return scalar

    def count(self, value: Scalar) -> int:
        if isinstance(self._values, list):
            return self._values.count(value)
        import pyarrow.compute as pc

        return int(pc.equal(self._values, pa.scalar(value, self._values.type)).true_count)


def _digests(chunk: Chunk) -> list[str]:
    rows = (
        zip(*(array.to_pylist() for array in chunk.columns), strict=True)
        if isinstance(chunk, pa.RecordBatch)
        else chunk
    )
    texts = (repr([None if value is None else plainly(value) for value in row]) for row in rows)
    return [hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest() for text in texts]


def read(session: Session, selection: Selection, watermark: Watermark | None, path: Path) -> tuple[list[Spooled], int]:
    selection = replace(selection, ranked=watermark is not None and session.may_confuse(watermark.column))
    chunks = session.read(selection)
    try:
        fresh = watermark.new_among(chunks, selection) if watermark else chunks
        return spool(fresh, selection.columns, path)
    finally:
        chunks.close()
