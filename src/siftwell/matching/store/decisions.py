"""What people have said about pairs of records. It is kept by id, so it outlasts any change to the records."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from siftwell.errors import WorkflowError, quoted
from siftwell.matching.arrays import Array, as_text, components, distinct, numbered, packed, places_in
from siftwell.matching.clustering import Constraints
from siftwell.matching.identities import Identities


class RecordId(NamedTuple):
    source: str  # empty in a store without sources
    id: str

    def __str__(self) -> str:
        return quoted(self.id) + (f" of {quoted(self.source)}" if self.source else "")


class Decision(NamedTuple):
    left: RecordId
    right: RecordId
    same: bool


def keys_of(records: Sequence[RecordId]) -> Array:
    sources, ids = as_text([one.source for one in records]), as_text([one.id for one in records])
    return Identities(ids, sources, len(records)).hashes()


@dataclass(frozen=True)
class Decided:
    """The records that have a decision. Those that are the same, also through others, are in one group."""

    keys: Array  # in order
    groups: Array  # for each key
    apart: Array  # two rows, with the groups of each "not the same"

    @classmethod
    def of(cls, decisions: Sequence[Decision]) -> Decided:
        keys = keys_of([record for decision in decisions for record in decision[:2]])
        points, places = numbered(keys)
        ends, same = points.reshape(-1, 2).T, np.array([decision.same for decision in decisions], bool)
        groups = components(len(places), *ends[:, same])
        apart = groups[ends[:, ~same]]
        for at in np.flatnonzero(~same)[apart[0] == apart[1]]:
            left, right, _ = decisions[at]
            problem = f"{left} and {right} would be both the same, through other records, and not the same."
            raise WorkflowError(problem, "Undo one of the decisions first.")
        return cls(keys[places], groups, apart)

    def constraints(self, keys: Array, records: Array) -> Constraints:
        """For the rows with these keys, which are these records."""
        at = places_in(self.keys, keys)
        groups, records = self.groups[at[at >= 0]], records[at >= 0]
        first = np.full(len(self.keys), np.iinfo(np.int32).max)
        np.minimum.at(first, groups, records)
        present = np.isin(self.apart, groups).all(axis=0)
        same = packed(first[groups], records)[first[groups] != records]
        return Constraints(distinct(same), distinct(packed(*first[self.apart[:, present]])))
