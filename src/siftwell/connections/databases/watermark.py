"""Tells the rows that are new from those that were read before.

A row can be committed after one with a higher value. So reading starts some rows before the highest value that has
been read, and leaves out those that it knows by their digests.
"""

from __future__ import annotations

import hashlib
import itertools
from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa

from siftwell.connections.databases.model import Age, Bound, Column, Marking, Selection, tagged, untagged
from siftwell.connections.databases.session import Chunk
from siftwell.connections.databases.spool import plainly
from siftwell.errors import DataError, quoted
from siftwell.sql.expr import Scalar

OVERLAP_ROWS = 5000
_AGE, _RANK = -2, -1  # the columns that a marked selection adds
_DIGEST_BYTES = 8


@dataclass
class Watermark:
    column: Column
    key: Sequence[str]  # with the column, it tells a row from others even if the rest of it changes
    value: Scalar = None  # the highest that has been read
    start: Scalar = None  # where the overlap begins, unless that is at the first row
    seen: Sequence[str] = ()  # for each row from there on: the digest of its key, and that of all its values
    digested: Sequence[Sequence[str]] = ((), ())  # the columns that these two are of
    _names: list[str] = field(default_factory=list, init=False)

    @classmethod
    def of(cls, column: Column, key: Sequence[str], saved: Mapping[str, Any] | None) -> Watermark:
        if not saved or saved["column"] != column.name:
            return cls(column, key)
        return cls(column, key, untagged(saved["value"]), untagged(saved["start"]), saved["seen"], saved["digested"])

    def saved(self) -> dict[str, Any] | None:
        ends = {"column": self.column.name, "value": tagged(self.value), "start": tagged(self.start)}
        return None if self.value is None else ends | {"seen": self.seen, "digested": self.digested}

    def marked(self, selection: Selection) -> Selection:
        start, end = (None if value is None else Bound(value, self.column) for value in (self.start, self.value))
        limit = selection.limit and selection.limit + len(self.seen)
        return replace(selection, marking=Marking(self.column, start, end), limit=limit)

    def new_among(self, chunks: Iterable[Chunk], selection: Selection) -> Generator[Chunk]:
        """The chunks are in the order of the column. Only the rows of the old and the new overlap are looked at."""
        self._names = [column.name for column in selection.columns]
        old: list[Chunk] = []
        last, rows = deque[Chunk](), 0
        for chunk in filter(len, chunks):
            if _has_missing(chunk, self._names.index(self.column.name)):
                hint = "Fill it in, or read a `query` that leaves such rows out."
                raise DataError(f"A row has no value in the watermark column {quoted(self.column.name)}.", hint)
            first_new = _first_with(chunk, _AGE, Age.NEW)
            old += [chunk[:first_new]] if first_new else []
            if first_new < len(chunk):
                yield from self._unseen(old)
                old = []
                yield self._picked(chunk[first_new:], self._names)
            last.append(chunk)
            rows += len(chunk)
            # A chunk may go once the overlap begins after it, and at another value than its last.
            while rows - len(last[0]) >= OVERLAP_ROWS and _at(last[0], -1, _RANK) < _overlap_rank(last):
                rows -= len(last.popleft())
        yield from self._unseen(old)
        if last:
            self._move(last, rows >= OVERLAP_ROWS)

    def _unseen(self, chunks: Sequence[Chunk]) -> Iterator[Chunk]:
        """A row that changed but kept its value is not new, unless that is the highest, such as today's date."""
        digests = [self._digests(chunk, self.digested) for chunk in chunks]
        known = Counter(self.seen)
        further = Counter(map(_of_key, itertools.chain(*digests))) - Counter(map(_of_key, self.seen))
        is_identity = list(self.key) == [self.column.name]
        for chunk, some in zip(chunks, digests, strict=True):
            first_highest, fresh = len(chunk) if is_identity else _first_with(chunk, _AGE, Age.HIGHEST), []
            for place, digest in enumerate(some):
                known[digest] -= 1
                if known[digest] < 0 and (place >= first_highest or further[_of_key(digest)] > 0):
                    further[_of_key(digest)] -= 1
                    fresh.append(place)
            rows = self._picked(chunk, self._names)
            yield (
                rows.take(pa.array(fresh, pa.int64())) if isinstance(rows, pa.RecordBatch) else [rows[n] for n in fresh]
            )

    def _move(self, last: Sequence[Chunk], is_full: bool) -> None:
        index = self._names.index(self.column.name)
        if _at(last[-1], -1, _AGE) == Age.NEW:
            self.value = _at(last[-1], -1, index)
        if is_full:
            rank = _overlap_rank(last)
            last = list(filter(len, (chunk[_first_with(chunk, _RANK, rank) :] for chunk in last)))
            self.start = _at(last[0], 0, index)
        digested = [list(dict.fromkeys([self.column.name, *self.key])), self._names]
        seen = [digest for chunk in last for digest in self._digests(chunk, digested)]
        if not is_full and digested == self.digested:  # a row that is gone may be back, as when a table is reloaded
            keys = set(map(_of_key, seen))
            seen += [digest for digest in self.seen if _of_key(digest) not in keys][:OVERLAP_ROWS]
        self.seen, self.digested = sorted(seen), digested

    def _picked(self, chunk: Chunk, names: Sequence[str]) -> Chunk:
        """A column that has been added or dropped since does not make a row new."""
        places = [self._names.index(name) for name in names if name in self._names]
        if isinstance(chunk, pa.RecordBatch):
            return chunk.select(places)
        return [[row[place] for place in places] for row in chunk]

    def _digests(self, chunk: Chunk, digested: Sequence[Sequence[str]]) -> list[str]:
        keys, rows = (_digests(self._picked(chunk, names)) for names in digested)
        return list(map(str.__add__, keys, rows))


def _of_key(digest: str) -> str:
    return digest[: 2 * _DIGEST_BYTES]


def _digests(chunk: Chunk) -> Iterator[str]:
    is_arrow = isinstance(chunk, pa.RecordBatch)
    for row in zip(*(array.to_pylist() for array in chunk.columns), strict=True) if is_arrow else chunk:  # type: ignore[union-attr]
        text = repr([None if value is None else plainly(value) for value in row])
        yield hashlib.blake2b(text.encode(errors="replace"), digest_size=_DIGEST_BYTES).hexdigest()


def _at(chunk: Chunk, place: int, column: int) -> Any:
    if not isinstance(chunk, pa.RecordBatch):
        return value if isinstance(value := chunk[place][column], Scalar) else plainly(value)
    cell = chunk.columns[column][place]
    return (cell.cast(pa.timestamp("us")) if pa.types.is_timestamp(cell.type) else cell).as_py()


def _has_missing(chunk: Chunk, column: int) -> bool:
    if isinstance(chunk, pa.RecordBatch):
        return bool(chunk.column(column).null_count)
    return any(row[column] is None for row in chunk)


def _first_with(chunk: Chunk, column: int, least: int) -> int:
    return bisect_left(range(len(chunk)), least, key=lambda place: _at(chunk, place, column))


def _overlap_rank(chunks: Sequence[Chunk]) -> int:
    """Of the row at which the overlap begins."""
    rows = 0
    for chunk in reversed(chunks):
        if (rows := rows + len(chunk)) >= OVERLAP_ROWS:
            break
    return int(_at(chunk, rows - OVERLAP_ROWS, _RANK))
