"""Finds and scores the candidate pairs."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from siftwell.matching.arrays import Array, distinct, in_parallel, places_in, slices, unpacked
from siftwell.matching.blocking import Blocks, Keys, candidates
from siftwell.matching.clustering import Links
from siftwell.matching.model import Key, Model
from siftwell.matching.scoring import Scorer

_COPIES = 8  # identical rows are separate records only if they come from different sources or have a decision
_COMPARED_AT_ONCE, _JUDGED_AT_ONCE = 4_000_000, 50_000
_WHOLE: Key = ()  # the key that only identical records share


def keys_of(model: Model) -> list[Key]:
    """All by which records are paired. The rules come first."""
    return [*model.always_same, *model.blocking, _WHOLE]


def linked(scorer: Scorer, involving: Array | None = None, *, paired_by: Array | None = None) -> Links:
    """The candidate pairs that may match. `involving` marks the records of which a pair must have one.

    `paired_by` says for each of `keys_of` and each record whether its block is to be looked at here.
    """
    model, records = scorer.model, scorer.records
    keys, hashes = keys_of(model), Keys(model, records)

    def pairs_by(number: int) -> Array:
        key = keys[number]
        blocks = Blocks.of(hashes(key) if paired_by is None else hashes(key) * paired_by[number])
        pairs = np.concatenate(list(candidates(model, records, key, blocks))) if key else blocks.pairs(_COPIES)
        if involving is not None:
            pairs = pairs[np.logical_or(*(involving[side] for side in unpacked(pairs)))]
        if model.across_sources:
            pairs = pairs[np.not_equal(*(records.sources[side] for side in unpacked(pairs)))]
        return pairs

    found = in_parallel(pairs_by, range(len(keys)))
    ruled, pairs = _merged(found[: len(model.always_same)]), _merged(found)
    found.clear()
    return Links.joined([_scored(scorer, pairs[part], ruled) for part in slices(len(pairs), _COMPARED_AT_ONCE)])


def _scored(scorer: Scorer, pairs: Array, ruled: Array) -> Links:
    outcomes = scorer.outcomes(*unpacked(pairs))

    def judged(part: slice) -> Links:
        odds = scorer.judged(*unpacked(pairs[part]), outcomes[:, part])
        odds[places_in(ruled, pairs[part]) >= 0] = np.inf
        return Links(pairs[part], odds, outcomes[:, part]).only(odds >= scorer.doubtful)

    return Links.joined(in_parallel(judged, slices(len(pairs), _JUDGED_AT_ONCE)))


def _merged(pairs: Sequence[Array]) -> Array:
    return distinct(np.concatenate([np.zeros(0, np.int64), *pairs]))
