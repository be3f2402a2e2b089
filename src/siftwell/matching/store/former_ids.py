"""The cluster ids that records had when a decision moved them, so that withdrawing it can give those back."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from siftwell.matching.arrays import Array, places_in
from siftwell.matching.store.decisions import Decision, keys_of

_KEYS = ("left", "right", "record")  # of the decision's pair, and of one record that it merged or split
_SCHEMA = pa.schema({**dict.fromkeys(_KEYS, pa.uint64()), "cluster": pa.int64()})


@dataclass(frozen=True)
class FormerIds:
    table: pa.Table = field(default_factory=_SCHEMA.empty_table)

    def of(self, keys: Array, decisions: Collection[Decision]) -> Array:
        """The id that each record had before these decisions, or -1."""
        found = self.table.filter(self._about(decisions)).sort_by("record")
        ids: Array = np.append(found["cluster"].to_numpy(), -1)[places_in(found["record"].to_numpy(), keys)]
        return ids

    def noting(self, decisions: Collection[Decision], keys: Array, ids: Array) -> FormerIds:
        tables = [self.table]
        for decision in decisions:
            left, right = (np.full(len(keys), key) for key in keys_of(decision[:2]))
            tables.append(pa.table([left, right, keys, ids], schema=_SCHEMA))
        return FormerIds(pa.concat_tables(tables).combine_chunks())

    def without(self, decisions: Collection[Decision]) -> FormerIds:
        return FormerIds(self.table.filter(~self._about(decisions)))

    def among(self, keys: Array) -> FormerIds:
        """With no trace of any other record."""
        known = [np.isin(self.table[name].to_numpy(), keys) for name in _KEYS]
        return FormerIds(self.table.filter(np.logical_and.reduce(known)))

    def _about(self, decisions: Collection[Decision]) -> Array:
        about = np.zeros(len(self.table), bool)
        for decision in decisions:
            left, right = keys_of(decision[:2])
            about |= (self.table["left"].to_numpy() == left) & (self.table["right"].to_numpy() == right)
        return about
