"""The evidence in a pair of records, and the odds that it gives."""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from siftwell.matching.arrays import Array, in_parallel, slices
from siftwell.matching.comparisons import COMPARISONS, Sides
from siftwell.matching.model import DIFFERENT, EXACT, LEVELS, MATCHES, MISSING, SIMILAR, Model
from siftwell.matching.records import FREQUENCY_STEPS, Records

# An outcome is a level of agreement and how common the value is, in one byte.
OUTCOMES = (len(LEVELS) + 1) * FREQUENCY_STEPS
AT_ONCE = 50_000
_NEARLY_ALL = 0.75  # of what a record could say
# How far each level is a matter of the value's frequency: two Smyths are less remarkable than two Quaifes.
_BY_FREQUENCY = np.array([0, 1, 1, 0.5, 0.5, 0, 0])


def level_of(outcomes: Array) -> Array:
    return outcomes // FREQUENCY_STEPS


def bits(probability: float) -> float:
    return math.log2(probability / (1 - probability))


def probability(odds: Array) -> Array:
    result: Array = 1 / (1 + np.exp2(-np.clip(odds.astype(np.float64), -200, 200)))
    return result


def outcome_weights(weights: Array, usual_frequency: float) -> Array:
    """From weights by level and kind to weights by outcome and kind.

    Only the agreement that goes beyond chance counts for more if the value is rare.
    """
    rarity = np.exp2(_BY_FREQUENCY[:, None] * (usual_frequency - np.arange(FREQUENCY_STEPS)))[:, :, None]
    ratio = np.exp2(weights)[:, None, :]
    result: Array = np.log2(np.minimum(ratio, 1) + np.maximum(ratio - 1, 0) * rarity).reshape(OUTCOMES, -1)
    return result


def compared(model: Model, records: Records, left: Array, right: Array) -> Array:
    """The outcomes of these pairs, with a row for each element."""
    left, right = np.minimum(left, right), np.maximum(left, right)
    outcomes = {name: _outcomes(model, records, name, name, left, right) for name in model.elements}
    for one, other in model.swaps:
        first, second = records.elements[one], records.elements[other]
        unlike = [~np.isin(level_of(outcomes[name]), range(EXACT, SIMILAR + 1)) for name in (one, other)]
        at = np.flatnonzero(unlike[0] & unlike[1])
        crossed = np.zeros(len(at), bool)
        for ours, theirs in ((first, second), (second, first)):
            hashes = ours.hashes[ours.codes[left[at]]]
            crossed |= (hashes == theirs.hashes[theirs.codes[right[at]]]) & (hashes != 0)
        at = at[crossed]
        ways = [_outcomes(model, records, *names, left[at], right[at]) for names in ((one, other), (other, one))]
        # Which is which is unknown. The better agreement is taken for the second, which relatives share.
        better = level_of(ways[0]) - np.uint8(1) < level_of(ways[1]) - np.uint8(1)
        outcomes[one][at], outcomes[other][at] = np.where(better, ways[::-1], ways)
    return np.stack(list(outcomes.values()))


def compared_in_parallel(model: Model, records: Records, left: Array, right: Array) -> Array:
    parts = in_parallel(lambda part: compared(model, records, left[part], right[part]), slices(len(left), AT_ONCE))
    return np.concatenate(parts, axis=1)


def _outcomes(model: Model, records: Records, one: str, other: str, left: Array, right: Array) -> Array:
    ours, theirs = records.elements[one], records.elements[other]
    first, second = ours.codes[left], theirs.codes[right]
    equal = first == second if one == other else ours.hashes[first] == theirs.hashes[second]
    present = (first != 0) & (second != 0)
    levels = np.where(present, np.uint8(EXACT), np.uint8(MISSING))
    if len(at := np.flatnonzero(present & ~equal)):
        sides = Sides(ours.text.take(first[at]), theirs.text.take(second[at]), partial(records.frequencies.rarity, one))
        levels[at] = COMPARISONS[model.elements[one].comparison](sides)
    steps = np.maximum(records.steps(one)[first], records.steps(other)[second])
    result: Array = levels * np.uint8(FREQUENCY_STEPS) + steps * (present & (levels != DIFFERENT))
    return result


class Scorer:
    """Odds are in bits. They set the kinds of pair that match against strangers and all the kinds that do not."""

    def __init__(self, model: Model, records: Records) -> None:
        self.model, self.records = model, records
        self.kinds = list(model.priors)
        self._matching = np.array([kind in MATCHES for kind in self.kinds])
        self._priors = np.array(list(model.priors.values()), np.float32)
        self.tables = []
        for element in model.elements.values():
            levels = [[element.weight(kind, level) for kind in self.kinds] for level in LEVELS]
            weights = np.array([[0] * len(self.kinds), *levels], float)
            self.tables.append(outcome_weights(weights, element.usual_frequency).astype(np.float32))

    def outcomes(self, left: Array, right: Array) -> Array:
        return compared_in_parallel(self.model, self.records, left, right)

    def evidence(self, outcomes: Array) -> Array:
        """For each pair, the sum of the weights for each kind."""
        total = np.zeros((outcomes.shape[1], len(self.kinds)), np.float32)
        for table, row in zip(self.tables, outcomes, strict=True):
            total += table.take(row, axis=0)
        return total

    def odds(self, evidence: Array) -> Array:
        chances = np.exp2(np.clip(evidence + self._priors, -900, 900).T.astype(np.float64))
        odds = np.log2(chances[self._matching].sum(axis=0) / (1 + chances[~self._matching].sum(axis=0)))
        result: Array = np.round(odds, 3).astype(np.float32)  # so that the last bit of a logarithm breaks no tie
        return result

    def rivals(self, evidence: Array) -> Array:
        """For each pair, the number in `kinds` of its likeliest kind; one past the last is strangers."""
        result: Array = np.pad(evidence + self._priors, ((0, 0), (0, 1))).argmax(axis=1)
        return result

    def judged(self, left: Array, right: Array, outcomes: Array) -> Array:
        """The odds of pairs of records. Identical ones are certain, unless they say too little to tell."""
        odds = self.odds(self.evidence(outcomes))
        identical = np.flatnonzero(self.records.contents[left] == self.records.contents[right])
        worth = np.array([max(element.weight("same", "exact"), 0.01) for element in self.model.elements.values()])
        filled = (worth[:, None] * (level_of(outcomes[:, identical]) != MISSING)).sum(axis=0) / worth.sum()
        odds[identical[(odds[identical] >= bits(self.model.threshold)) | (filled >= _NEARLY_ALL)]] = np.inf
        return odds
