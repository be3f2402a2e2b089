"""Finds and scores the candidate pairs."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from siftwell.matching.arrays import Array, distinct, in_parallel, places_in, slices, unpacked
from siftwell.matching.blocking import Blocks, Keys, candidates
from siftwell.matching.clustering import Links
from siftwell.matching.model import Key
from siftwell.matching.scoring import AT_ONCE, Scorer, bits, compared

_DOUBT = 6  # bits below the threshold: a weaker pair is no reason even to compare two clusters
_COPIES = 8  # identical rows are separate records only if they come from different sources or have a decision


def linked(scorer: Scorer, involving: Array | None = None) -> Links:
    """The candidate pairs that may match. `involving` marks the records of which a pair must have one."""
    model, records = scorer.model, scorer.records
    keys = Keys(model, records)

    def wanted(pairs: Array) -> Array:
        left, right = unpacked(pairs)
        chosen = np.ones(len(pairs), bool) if involving is None else involving[left] | involving[right]
        if model.across_sources:
            chosen &= records.sources[left] != records.sources[right]
        result: Array = pairs[chosen]
        return result

    def of_key(key: Key) -> Array:
        return wanted(np.concatenate(list(candidates(model, records, key, keys(key)))))

    ruled = _merged(in_parallel(of_key, model.always_same))
    pairs = _merged([ruled, *in_parallel(of_key, model.blocking), wanted(Blocks.of(records.contents).pairs(_COPIES))])

    def scored(part: slice) -> Links:
        left, right = unpacked(pairs[part])
        outcomes = compared(model, records, left, right)
        odds = scorer.judged(left, right, outcomes)
        odds[places_in(ruled, pairs[part]) >= 0] = np.inf
        return Links(pairs[part], odds, outcomes).only(odds >= bits(model.threshold) - _DOUBT)

    return Links.joined(in_parallel(scored, slices(len(pairs), AT_ONCE)))


def _merged(pairs: Sequence[Array]) -> Array:
    return distinct(np.concatenate([np.zeros(0, np.int64), *pairs]))
