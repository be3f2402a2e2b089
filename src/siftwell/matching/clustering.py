"""From links between records to clusters.

Two clusters merge when each is the other's best choice, and when the evidence of all their records together says
that they are one. So a record that resembles two strangers joins one of them, and cannot chain them.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from siftwell.matching.arrays import Array, components, counting, distinct, firsts, packed, places_in, slices, unpacked
from siftwell.matching.model import MISSING
from siftwell.matching.scoring import Scorer, bits, level_of

_WITNESSES = 6  # the records that speak for a cluster
_CONFIRMATION = 0.3  # a difference that n pairs of records show counts n to this power times
_CAREFUL_ROUNDS = 12
_CLUSTER_PAIRS_AT_ONCE = 200_000


def _no_pairs() -> Array:
    return np.zeros(0, np.int64)


@dataclass(frozen=True)
class Links:
    """Pairs of records that may match, in order, with their odds and outcomes."""

    pairs: Array
    odds: Array
    outcomes: Array

    def only(self, chosen: Array) -> Links:
        return Links(self.pairs[chosen], self.odds[chosen], self.outcomes[:, chosen])

    @classmethod
    def joined(cls, parts: Sequence[Links]) -> Links:
        pairs, odds = np.concatenate([part.pairs for part in parts]), np.concatenate([part.odds for part in parts])
        return cls(pairs, odds, np.concatenate([part.outcomes for part in parts], axis=1))


@dataclass(frozen=True)
class Constraints:
    """Pairs of records. What people have decided goes before the rules, and those before the odds."""

    same: Array = field(default_factory=_no_pairs)
    not_same: Array = field(default_factory=_no_pairs)


def clustered(scorer: Scorer, links: Links, constraints: Constraints) -> Array:
    """For each record, the first record of its cluster."""
    clusters = _Clusters(scorer, links, constraints)
    for round in itertools.count():
        if not clusters.merge(hurry=round >= _CAREFUL_ROUNDS):
            break
    return clusters.labels


class _Clusters:
    def __init__(self, scorer: Scorer, links: Links, constraints: Constraints) -> None:
        self._scorer, self._links, self._not_same = scorer, links, unpacked(constraints.not_same)
        count = len(scorer.records)
        self._least = bits(scorer.model.threshold)
        self.labels = np.arange(count)
        # For each element of `never_same`, the value that a cluster has.
        self._held = [scorer.records.elements[name].codes.copy() for name in scorer.model.never_same]
        self._pairs, self._odds = links.pairs, links.odds
        self._ruled = links.pairs[np.isinf(links.odds)]
        if len(constraints.same):
            first = components(count, *unpacked(constraints.same))
            moving = np.flatnonzero(first != self.labels)
            self._move(moving, first[moving])

    def merge(self, *, hurry: bool) -> bool:
        left, right = unpacked(self._pairs)
        open = (self._odds >= self._least) & self._allowed(left, right)
        order = np.flatnonzero(open)[np.argsort(-self._odds[open], kind="stable")]
        if not len(order):
            return False
        left, right, rank = left[order], right[order], np.arange(len(order))
        best = np.full(len(self.labels), len(order))
        np.minimum.at(best, left, rank)
        np.minimum.at(best, right, rank)
        mutual = (best[left] == rank) & (best[right] == rank)
        moving, targets = right[mutual], left[mutual]
        if hurry:
            moving, targets = self._with_followers(moving, targets, left, right, best)
        self._move(moving, targets)
        return True

    def _with_followers(
        self, moving: Array, targets: Array, left: Array, right: Array, best: Array
    ) -> tuple[Array, Array]:
        """A cluster that thousands want to join takes all whose best choice it is at once, not one a round."""
        bound = np.zeros(len(best), bool)
        for side in self._not_same:
            bound[self.labels[side]] = True
        home = np.full(len(best), -1)
        home[moving] = home[targets] = targets
        waiting = np.flatnonzero((best < len(left)) & (home < 0) & ~bound)
        wanted = home[left[best[waiting]] + right[best[waiting]] - waiting]
        free = wanted >= 0
        for held in self._held:
            free &= (held[waiting] == 0) | (held[waiting] == held[wanted])
        return np.append(moving, waiting[free]), np.append(targets, wanted[free])

    def _allowed(self, left: Array, right: Array) -> Array:
        apart = distinct(packed(*(self.labels[side] for side in self._not_same)))
        allowed: Array = places_in(apart, self._pairs) < 0
        for held in self._held:
            allowed &= (held[left] == held[right]) | (held[left] == 0) | (held[right] == 0)
        return allowed

    def _move(self, moving: Array, targets: Array) -> None:
        renamed = np.arange(len(self.labels))
        renamed[moving] = targets
        self.labels = renamed[self.labels]
        for held in self._held:
            np.maximum.at(held, targets, held[moving])
        changed = np.zeros(len(renamed), bool)
        changed[targets] = True
        left, right = (renamed[side] for side in unpacked(self._pairs))
        stale = changed[left] | changed[right]
        fresh = distinct(packed(left, right)[stale & (left != right)])
        odds = [self._between(*unpacked(fresh[part])) for part in slices(len(fresh), _CLUSTER_PAIRS_AT_ONCE)]
        pairs = np.append(self._pairs[~stale], fresh)
        order = np.argsort(pairs, kind="stable")
        self._pairs, self._odds = pairs[order], np.concatenate([self._odds[~stale], *odds])[order]
        ruled = places_in(self._pairs, packed(*(self.labels[side] for side in unpacked(self._ruled))))
        self._odds[ruled[ruled >= 0]] = np.inf

    def _between(self, left: Array, right: Array) -> Array:
        """The odds that two clusters are one. Each element counts once, by all the pairs of records that have it."""
        if not len(left):
            return np.zeros(0, np.float32)
        owners, pairs = self._across(left, right)
        known = places_in(self._links.pairs, pairs)
        outcomes = np.empty((len(self._scorer.tables), len(pairs)), np.uint8)
        outcomes[:, known >= 0] = self._links.outcomes[:, known[known >= 0]]
        outcomes[:, known < 0] = self._scorer.outcomes(*unpacked(pairs[known < 0]))
        starts = np.flatnonzero(firsts(owners))
        evidence = np.zeros((len(left), len(self._scorer.kinds)), np.float32)
        for table, row in zip(self._scorer.tables, outcomes, strict=True):
            present = level_of(row) != MISSING
            count = np.add.reduceat(present, starts, dtype=np.float32)[:, None]
            # The mean of square roots: between the best agreement, which may be luck, and the typical one.
            roots = np.add.reduceat(np.exp2(table.take(row, axis=0) / 2) * present[:, None], starts)
            weights = 2 * np.log2(np.where(count > 0, roots / np.maximum(count, 1), 1))
            evidence += np.where(weights < 0, weights * np.maximum(count, 1) ** _CONFIRMATION, weights)
        return self._scorer.odds(evidence)

    def _across(self, left: Array, right: Array) -> tuple[Array, Array]:
        """For each pair of clusters, every pair of their witnesses."""
        wanted = np.zeros(len(self.labels), bool)
        wanted[left] = wanted[right] = True
        members = np.flatnonzero(wanted[self.labels])
        labels, members = unpacked(np.sort(self.labels[members] << 32 | members))
        sizes = np.bincount(labels, minlength=len(wanted))
        starts, sizes = np.cumsum(sizes) - sizes, np.minimum(sizes, _WITNESSES)
        owners, numbers = counting(sizes[left] * sizes[right])
        ours, theirs = np.divmod(numbers, sizes[right][owners])
        return owners, packed(members[starts[left][owners] + ours], members[starts[right][owners] + theirs])
