"""A column as it was given. Its text stays where it is, and is read again for what is needed of it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from siftwell.matching.arrays import Array, Coded, Text, Values, as_text, coded, distinct, hashed, in_parallel, slices

_AT_ONCE = 1 << 16


def _pieces(column: pa.Array | pa.ChunkedArray) -> list[pa.Array | pa.ChunkedArray]:
    return [column[part] for part in slices(len(column), _AT_ONCE)]


@dataclass(frozen=True)
class Cells(Coded):
    read: Callable[[], pa.Array | pa.ChunkedArray]
    examples: Array  # for each code but the first, a row that has it

    @classmethod
    def of(cls, column: pa.Array | pa.ChunkedArray) -> Cells:
        return cls.read_by(lambda: column)

    @classmethod
    def read_by(cls, read: Callable[[], pa.Array | pa.ChunkedArray]) -> Cells:
        codes, hashes, examples = coded(hashed(as_text(piece)) for piece in _pieces(read()))
        return cls(codes, hashes, read, examples.astype(np.int32))

    def at(self, *sets: Array) -> list[Text]:
        """The text in each of some small sets of rows."""
        rows = distinct(np.concatenate(sets))
        found = as_text(self.read().filter(self._marked(rows)))
        return [found.take(np.searchsorted(rows, some)) for some in sets]

    def mapped(self, change: Callable[[Text], Text]) -> Values:
        """The column after a change that is computed once for each distinct value."""
        marks = self._marked(self.examples)
        parts = in_parallel(lambda piece: as_text(change(as_text(piece))), _pieces(self.read().filter(marks)))
        changed = Values.of(pa.concat_arrays(parts))
        becomes = np.zeros(len(self.hashes), np.int32)
        becomes[self.codes.compress(marks)] = changed.codes
        return Values(becomes.take(self.codes), changed.hashes, changed.text)

    def _marked(self, rows: Array) -> Array:
        """Filtering by marks is several times faster than taking rows in any order."""
        marks = np.zeros(len(self.codes), bool)
        marks[rows] = True
        return marks
