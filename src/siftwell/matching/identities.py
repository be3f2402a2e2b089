"""What tells one row from another: its id, within its source."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from siftwell.errors import DataError, counted, quoted
from siftwell.matching.arrays import Array, Text, firsts, flags, hashed, mixed, numbered


@dataclass(frozen=True)
class Identities:
    ids: Text | None
    sources: Text | None
    count: int
    numbers: Array | None = None  # in the input, if these are only some of its rows

    def source_hashes(self) -> Array:
        return np.zeros(self.count, np.uint64) if self.sources is None else hashed(self.sources)

    def hashes(self) -> Array:
        assert self.ids is not None
        return mixed(hashed(self.ids) + mixed(self.source_hashes()))

    def require_unique(self, column: str) -> None:
        assert self.ids is not None
        if len(gaps := np.flatnonzero(flags(pc.equal(self.ids, "")))):
            others = f", nor in {counted(len(gaps) - 1, 'other row')}" if len(gaps) > 1 else ""
            raise DataError(f"The column {quoted(column)} has no id in row {gaps[0] + 1:,}{others}.")
        hashes = self.hashes()
        if firsts(np.sort(hashes)).all():
            return
        codes = numbered(hashes)[0]
        counts = np.bincount(codes)
        one, other = np.flatnonzero(codes == codes[np.argmax(counts[codes] > 1)])[:2]
        problem = f"The id {quoted(self.ids[int(one)].as_py())} is in rows {one + 1:,} and {other + 1:,}"
        more = f", and so on for {counted(int((counts > 1).sum()) - 1, 'other id')}" if (counts > 1).sum() > 1 else ""
        hint = "Name a column that is unique or, if each system has ids of its own, also the `source` column."
        raise DataError(f"{problem} of column {quoted(column)}{more}.", hint)

    def order(self) -> Array:
        """The rows by source and id, with 9 before 10; without ids, as they come."""
        if self.ids is None:
            return np.arange(self.count)
        keys = {"source": self.sources, "length": pc.utf8_length(self.ids), "id": self.ids}
        table = pa.table({name: key for name, key in keys.items() if key is not None})
        order: Array = pc.sort_indices(table, [(name, "ascending") for name in table.column_names]).to_numpy()
        return order.astype(np.int64)

    def columns(self, rows: Array, prefix: str = "") -> dict[str, pa.Array]:
        """Without ids, rows are known by their numbers."""
        ids = (
            pa.array(rows + 1 if self.numbers is None else self.numbers[rows])
            if self.ids is None
            else self.ids.take(rows)
        )
        return ({} if self.sources is None else {f"{prefix}source": self.sources.take(rows)}) | {f"{prefix}id": ids}
