"""The evidence in a pair of records, and the odds that it gives."""

from __future__ import annotations

import itertools
import math
from functools import partial

import numpy as np

from siftwell.matching.arrays import Array, in_parallel, numbered, packed, slices, unpacked
from siftwell.matching.comparisons import COMPARISONS, Sides
from siftwell.matching.counts import FREQUENCY_STEPS
from siftwell.matching.model import DIFFERENT, EXACT, LEVELS, MATCHES, MISSING, SIMILAR, VAGUE, Model
from siftwell.matching.records import Records

# An outcome is a level of agreement and how common the value is, in one byte.
OUTCOMES = (len(LEVELS) + 1) * FREQUENCY_STEPS
_PAIRS_AT_ONCE, _VALUES_AT_ONCE = 1_000_000, 30_000
_DOUBT = 6  # bits below the threshold: a weaker pair is no reason even to compare two clusters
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
    result = np.empty((len(model.elements), len(left)), np.uint8)
    outcomes = dict(zip(model.elements, result, strict=True))

    def compare(task: tuple[str, slice]) -> None:
        name, part = task
        outcomes[name][part] = _outcomes(model, records, name, name, left[part], right[part])

    def swap(part: slice) -> None:
        for names in model.swaps:
            _try_swapped(model, records, {name: outcomes[name][part] for name in names}, left[part], right[part])

    longest_first = sorted(model.elements, key=lambda name: -records.elements[name].text.nbytes)
    in_parallel(compare, itertools.product(longest_first, slices(len(left), _PAIRS_AT_ONCE)))
    in_parallel(swap, slices(len(left), _PAIRS_AT_ONCE))
    return result


def _try_swapped(model: Model, records: Records, outcomes: dict[str, Array], left: Array, right: Array) -> None:
    """Change the outcomes of two elements where each one's value is in the other's place."""
    one, other = outcomes
    first, second = records.elements[one], records.elements[other]
    unlike = [level_of(row) - np.uint8(EXACT) >= SIMILAR for row in outcomes.values()]  # missing wraps round
    at = np.flatnonzero(unlike[0] & unlike[1])
    crossed = np.zeros(len(at), bool)
    for ours, theirs in ((first, second), (second, first)):
        hashes = ours.taken(left[at]).row_hashes
        crossed |= (hashes == theirs.taken(right[at]).row_hashes) & (hashes != 0)
    at = at[crossed]
    ways = [_outcomes(model, records, *names, left[at], right[at]) for names in ((one, other), (other, one))]
    # Which is which is unknown. The better agreement is taken for the second, which relatives share.
    better = level_of(ways[0]) - np.uint8(1) < level_of(ways[1]) - np.uint8(1)
    outcomes[one][at], outcomes[other][at] = np.where(better, ways[::-1], ways)


def _closed_up(pairs: Array, codes: int) -> Array:
    """With the unused bits of both halves moved to the low end, where sorting has a use for them."""
    left, right = unpacked(pairs.view(np.uint64))
    spare = 32 - codes.bit_length()
    result: Array = (left << 32 | right << spare) << spare
    return result


def _outcomes(model: Model, records: Records, one: str, other: str, left: Array, right: Array) -> Array:
    ours, theirs = records.elements[one], records.elements[other]
    first, second = ours.codes.take(left), theirs.codes.take(right)
    equal = first == second if one == other else ours.hashes[first] == theirs.hashes[second]
    present = (first != 0) & (second != 0)
    levels = present * np.uint8(EXACT)
    if len(at := np.flatnonzero(present & ~equal)):
        # Each two values are compared once, however many records have them.
        codes = first.take(at), second.take(at)
        values = packed(*codes) if one == other else codes[0].astype(np.int64) << 32 | codes[1]
        # In the order of one side, whose text is then read from front to back.
        numbers, examples = numbered(_closed_up(values, max(len(ours.hashes), len(theirs.hashes))))
        element, rarity = model.elements[one], partial(records.frequencies.rarity, one)
        found = np.empty(len(examples), np.uint8)
        for part in slices(len(examples), _VALUES_AT_ONCE):
            here, there = unpacked(values.take(examples[part]))
            sides = Sides(ours.text.take(here), theirs.text.take(there), rarity, element.role)
            found[part] = COMPARISONS[element.comparison](sides)
        levels[at] = found.take(numbers)
    steps = np.maximum(records.steps(one).take(first), records.steps(other).take(second))
    result: Array = levels * np.uint8(FREQUENCY_STEPS) + steps * (present & (levels != DIFFERENT))
    return result


class Scorer:
    """Odds are in bits. They set the kinds of pair that match against strangers and all the kinds that do not."""

    def __init__(self, model: Model, records: Records) -> None:
        self.model, self.records = model, records
        self.kinds = list(model.priors)
        self._matching = np.array([kind in MATCHES for kind in self.kinds])
        self._priors = np.array(list(model.priors.values()), np.float32)
        self.doubtful = bits(model.threshold) - _DOUBT
        self.tables = []
        for element in model.elements.values():
            levels = [[element.weight(kind, level) for kind in self.kinds] for level in LEVELS]
            weights = np.array([[0] * len(self.kinds), *levels], float)
            self.tables.append(outcome_weights(weights, element.usual_frequency).astype(np.float32))

    def outcomes(self, left: Array, right: Array) -> Array:
        return compared(self.model, self.records, left, right)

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
        # However small the list, a town is no reason to take two records for one.
        telling = [element.role not in VAGUE for element in self.model.elements.values()]
        vague = (level_of(outcomes[telling]) == MISSING).all(axis=0)
        odds[vague] = np.minimum(self.odds(self.evidence(outcomes[:, vague])), self.doubtful - 1)
        return odds
