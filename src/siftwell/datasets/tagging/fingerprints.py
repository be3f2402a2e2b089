"""What the values of an example column look like, in a form that holds none of them."""

from __future__ import annotations

import math
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TypeAlias

Fingerprint: TypeAlias = dict[str, dict[str, float]]  # aspect -> feature -> its share

LEAST_EXAMPLES = 10
_LONGEST = 100  # characters of a value that count
_BUCKETS = 512  # pairs of letters are hashed into so many, from which no word can be read back
_TRIAL_VALUES = 25
_LOWEST_THRESHOLD = 0.5
_MARGIN = 0.1


def fingerprint(values: Iterable[str]) -> Fingerprint:
    shapes, lengths, pairs = Counter[str](), Counter[str](), Counter[str]()
    for value in values:
        text = re.sub(r"\d", "9", value.strip()[:_LONGEST])
        shapes[re.sub("9+", "9", re.sub(r"[^\W\d_]+", "a", text))] += 1
        lengths[str(round(4 * math.log2(len(text) + 1)))] += 1
        pairs.update(str(zlib.crc32((a + b).encode()) % _BUCKETS) for a, b in pairwise(f"^{text.casefold()}$"))
    aspects = {"shapes": shapes, "lengths": lengths, "pairs": pairs}
    return {aspect: _shares(counts) for aspect, counts in aspects.items()}


def _shares(counts: Counter[str]) -> dict[str, float]:
    total = counts.total()
    return {feature: round(count / total, 6) for feature, count in counts.most_common(_BUCKETS)}


def similarity(first: Fingerprint, second: Fingerprint) -> float:
    """From 0 to 1: the geometric mean of how far the two overlap in each aspect."""
    overlaps = [
        sum(math.sqrt(share * second[aspect].get(feature, 0)) for feature, share in shares.items())
        for aspect, shares in first.items()
    ]
    return min(1.0, math.pow(math.prod(overlaps), 1 / len(overlaps)))


def suggested_threshold(examples: Sequence[str], others: Iterable[Sequence[str]]) -> float:
    """Low enough for a few examples that the training has not seen, and if possible above all other columns."""
    trained, unseen = fingerprint(examples[::2]), examples[1::2]
    count = max(1, len(unseen) // _TRIAL_VALUES)
    own = min(similarity(trained, fingerprint(unseen[start::count])) for start in range(count))
    whole = fingerprint(examples)
    rivals = [similarity(whole, fingerprint(values)) for values in others if values]
    nearest = max((rival for rival in rivals if rival < own), default=0)
    return math.floor(100 * max(_LOWEST_THRESHOLD, own - _MARGIN, (own + nearest) / 2)) / 100
