"""Says of each row which cluster it is in, and how well it matches there."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from siftwell.matching.arrays import Array, unpacked
from siftwell.matching.clustering import Constraints, Links, clustered
from siftwell.matching.model import DIFFERENT
from siftwell.matching.scoring import Scorer, bits, level_of

MATCH_LEVELS = ("exact", "close", "probable", "possible", "none")
IDENTICAL, CLOSE, PROBABLE, POSSIBLE, NONE = range(len(MATCH_LEVELS))
_CLOSE, _PROBABLE = bits(0.999), bits(0.95)


@dataclass(frozen=True)
class Resolution:
    clusters: Array  # for each row, a number that only the rows of its cluster have
    levels: Array  # for each row
    links: Links  # with one from each record that has copies to itself


def pair_levels(scorer: Scorer, links: Links) -> Array:
    """What each pair is, if it is in one cluster."""
    left, right = unpacked(links.pairs)
    identical = scorer.records.contents[left] == scorer.records.contents[right]
    telling = [element.role != "other" for element in scorer.model.elements.values()]
    differs = (level_of(links.outcomes[telling]) == DIFFERENT).any(axis=0)
    conditions = [identical, (links.odds >= _CLOSE) & ~differs, links.odds >= _PROBABLE]
    return np.select(conditions, [IDENTICAL, CLOSE, PROBABLE], POSSIBLE).astype(np.int8)


def resolved(scorer: Scorer, links: Links, constraints: Constraints) -> Resolution:
    records = scorer.records
    labels = clustered(scorer, links, constraints)
    levels = np.where(np.bincount(labels, minlength=len(labels))[labels] > 1, POSSIBLE, NONE).astype(np.int8)
    left, right = unpacked(links.pairs)
    within = labels[left] == labels[right]
    of_pairs = pair_levels(scorer, links)[within]
    for side in (left, right):
        np.minimum.at(levels, side[within], of_pairs)
    for side in unpacked(constraints.same):
        levels[side] = np.minimum(levels[side], PROBABLE)

    copied = np.flatnonzero((records.copies > 1) & (not scorer.model.across_sources))
    outcomes = scorer.outcomes(copied, copied)
    copies = Links(copied << 32 | copied, scorer.judged(copied, copied, outcomes), outcomes)
    levels[copied[np.isinf(copies.odds)]] = IDENTICAL

    rows = np.arange(len(records.of_row))
    levels = levels[records.of_row]
    # Identical rows that say too little, and that nothing else links, stay apart.
    clusters = np.where(levels == NONE, len(labels) + rows, labels[records.of_row])
    return Resolution(clusters, levels, Links.joined([links, copies]))


def in_order_of(clusters: Array, order: Array) -> Array:
    """The clusters numbered from 1, as they turn up among the rows in this order."""
    first = np.full(clusters.max(initial=0) + 1, len(order))
    np.minimum.at(first, clusters[order], np.arange(len(order)))
    opens = np.zeros(len(order) + 1, np.int64)
    opens[first] = 1
    result: Array = np.cumsum(opens)[first[clusters]]
    return result
