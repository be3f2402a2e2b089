"""Learns the weights without labels.

Every pair of records is taken to be of one kind: strangers, a match, or one of the kinds that share some elements
and no more. Within a kind, elements agree independently. Expectation-maximisation fits this mixture to a sample in
which each pair has the weight of all those that it stands for, so that no choice of blocking key biases the result.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from siftwell.matching import expectations
from siftwell.matching.arrays import Array, counting, in_parallel, mixed, numbered
from siftwell.matching.blocking import Blocks, Keys
from siftwell.matching.counts import FREQUENCY_STEPS, Census
from siftwell.matching.model import LEVELS, PLACE, Element, Entity, Key, Kind, Level, Model
from siftwell.matching.records import Records
from siftwell.matching.scoring import OUTCOMES, Scorer, compared, outcome_weights, probability

_PAIRS_PER_KEY = 5_000
_RANDOM_PAIRS = 40_000
_FEWEST_RECORDS = 60_000
_AMPLE = 3  # times the pairs that are to be drawn, since their number is only an estimate
_LIKELY_MATCHES = 10_000
_ROUNDS = 25
# How many pairs the expectations are worth.
_BELIEF_IN_MATCHES, _BELIEF_IN_STRANGERS = 80, 2_000
_FEWEST_STRANGERS = 100  # pairs: a handful of rows is not taken to be mostly duplicates
# However many pairs there are, a kind keeps this much of its expected shape, or it would drift to explain others.
_LASTING_BELIEF = 0.2
_BROAD: tuple[Kind, ...] = ("neighbours", "lookalikes")  # these may take any shape, and hold most pairs
_FEWEST_MOVED = 0.02  # of the matches: a model that is kept will meet some, even if today nobody has moved
_COARSER = 2  # bits
_LARGEST_SHARE = 0.005  # of a kind, for one sampled pair: a lucky hit must not stand for millions


@dataclass(frozen=True)
class Sample:
    left: Array
    right: Array
    weights: Array  # how many pairs each one stands for
    outcomes: Array


@dataclass(frozen=True)
class Draws:
    """From which share of the records pairs are drawn. A large input has enough of them among its leading ones."""

    random: float
    copied: float
    keyed: Mapping[Key, float]

    @classmethod
    def of(cls, census: Census, costs: Mapping[Key, float]) -> Draws:
        """`costs` has about how many pairs each key gives."""
        least, wanted = min(1, _FEWEST_RECORDS / census.records), _AMPLE * _PAIRS_PER_KEY
        keyed = {key: min(1, max(least, (wanted / max(cost, 1)) ** 0.5)) for key, cost in costs.items()}
        return cls(least, min(1, wanted / max(census.copied, 1)), keyed)


def sampled(model: Model, records: Records, census: Census, draws: Draws) -> Sample:
    """Pairs drawn from all, and from the blocks of each key, and some of the records that have copies."""
    every, keys = Keys(model, records), list(draws.keyed)

    def draw(number: int) -> tuple[Array, Array, float]:
        if number:
            share = draws.keyed[keys[number - 1]]
            blocks = Blocks.of(every(keys[number - 1], records.leading(share)))
        else:
            share, count = draws.random, records.leading(draws.random).stop
            blocks = Blocks(np.arange(count), np.array([count]))
        left, right, rate = _drawn(blocks, _PAIRS_PER_KEY if number else _RANDOM_PAIRS, np.random.default_rng(number))
        return left, right, rate * share**2

    lefts, rights, rates = zip(*in_parallel(draw, range(len(keys) + 1)), strict=True)
    left, right = np.concatenate(lefts), np.concatenate(rights)
    if model.across_sources:
        across = records.sources[left] != records.sources[right]
        left, right = left[across], right[across]
    ours, theirs = Keys(model, records, left), Keys(model, records, right)
    chances = np.full(len(left), rates[0])
    for key, rate in zip(keys, rates[1:], strict=True):
        chances += rate * (((hashes := ours(key)) == theirs(key)) & (hashes != 0))
    copied = (records.copies[records.leading(draws.copied)] > 1) & (not model.across_sources)
    some = np.flatnonzero(copied)[:_PAIRS_PER_KEY]
    weights = np.append(1 / chances, np.full(len(some), census.copied / max(len(some), 1)))
    left, right = np.append(left, some), np.append(right, some)
    return Sample(left, right, weights, compared(model, records, left, right))


def _drawn(blocks: Blocks, most: int, random: np.random.Generator) -> tuple[Array, Array, float]:
    """Pairs within blocks, and the chance of each to be drawn."""
    later = blocks.later
    total = int(later.sum())
    if total <= most:
        at, step = counting(later)
    else:
        ends, numbers = np.cumsum(later), np.sort(random.integers(total, size=most))
        at = np.searchsorted(ends, numbers, side="right")
        step = ends[at] - numbers - 1
    return blocks.members[at], blocks.members[at + step + 1], min(1.0, most / max(total, 1))


def learned(model: Model, census: Census, sample: Sample) -> Model:
    mixture = _Mixture(model, census, sample)
    for _ in range(_ROUNDS):
        mixture.improve()
    return _cautious(mixture.model())


def _cautious(model: Model) -> Model:
    """Without the near misses that the data cannot tell from matches."""
    elements = dict(model.elements)
    for name, element in model.elements.items():
        if model.entity == "households" and element.comparison == "street":  # next door is another household
            elements[name] = _capped(element, element.weight("same", "different"), ("exact", "typo", "variant"))
        elif len(elements) == 1:
            # Nothing else can show that Apple is Apple Bank, or that the next phone number is a slip.
            in_doubt = -model.priors["same"] - element.usual_frequency / 2 - 1  # the rarest values count for that more
            enough = LEVELS[: 2 if element.comparison in ("words", "name", "street") else 1]  # exact, or also a typo
            elements[name] = _capped(element, round(in_doubt, 2), enough)
    return replace(model, elements=elements)


def _capped(element: Element, most: float, but: Collection[Level]) -> Element:
    same = {level: weight if level in but else min(weight, most) for level, weight in element.weights["same"].items()}
    return replace(element, weights={**element.weights, "same": same})


def _alike(sample: Sample) -> tuple[Array, Array]:
    """One of each set of pairs that are the same to learning, and how many it stands for."""
    prints = sample.weights.view(np.uint64)
    for row in sample.outcomes:
        prints = mixed(prints) + row
    numbers, examples = numbered(mixed(prints))
    return examples, np.bincount(numbers)


class _Mixture:
    """`shares` has the share of each level, by element and kind. Strangers are the last kind."""

    def __init__(self, model: Model, census: Census, sample: Sample) -> None:
        from scipy.sparse import csr_array

        examples, times = _alike(sample)
        outcomes, weights = sample.outcomes[:, examples], sample.weights[examples]
        self._model, self._weights, self._times = model, weights, times
        elements = list(model.elements.values())
        self._usual = [census.spreads[name].usual_frequency for name in model.elements]
        shared = _kinds(model, _coarse(census))
        self._kinds = list(shared)
        self._free = np.array([[name in names for names in shared.values()] for name in model.elements])
        count, pairs = outcomes.shape
        places = (outcomes.T + OUTCOMES * np.arange(count, dtype=np.int32)).ravel()
        starts = np.arange(pairs + 1, dtype=np.int32) * count
        self._seen = csr_array((np.ones(count * pairs), places, starts), shape=(pairs, count * OUTCOMES))
        self._counted = csr_array((np.repeat(times, count).astype(float), places, starts), shape=self._seen.shape).T
        self._beliefs = np.array([_beliefs(one, self._kinds, model.entity) for one in elements]).transpose(0, 2, 1)
        self._broad = np.array([kind in _BROAD for kind in self._kinds])
        self._lasting = np.tile(_LASTING_BELIEF * ~np.append(self._broad, True), (len(elements), 1))
        self._lasting[[element.role == "other" for element in elements], 0] = 0  # it has to show its worth
        self._also = np.array([[expectations.also_among(kind, one) for kind in self._kinds] for one in elements])
        self._all_pairs = max(float(sample.weights.sum()), 1)

        self._sizes = np.array([census.records * (0.02 if kind == "moved" else 0.2) for kind in self._kinds])
        self._shares = self._beliefs.copy()
        mostly_strangers = self._all_pairs > _BELIEF_IN_STRANGERS
        self._shares[:, :, -1:] = self._among_strangers(self._tallied(weights[:, None] * mostly_strangers))
        self._tie()

    def _tallied(self, weights: Array) -> Array:
        """The weight of the pairs at each level, by element and kind."""
        tallies = (self._counted @ weights).reshape(len(self._free), len(LEVELS) + 1, FREQUENCY_STEPS, -1)
        result: Array = tallies.sum(axis=2)[:, 1:]
        return result

    def _among_strangers(self, tallies: Array) -> Array:
        beliefs = self._beliefs[:, :, -1:]
        totals = tallies.sum(axis=1, keepdims=True) + _BELIEF_IN_STRANGERS
        # What was never seen may still be as common as one in all that were looked at.
        looked_at = np.minimum(totals, _RANDOM_PAIRS) * np.ones_like(beliefs)
        looked_at[:, 0] = totals[:, 0]
        floor = np.minimum(beliefs, 1 / looked_at)
        result: Array = np.maximum((tallies + _BELIEF_IN_STRANGERS * beliefs) / totals, floor)
        return result

    def _tie(self) -> None:
        shares = self._shares
        if "moved" in self._kinds:
            shares[:, :, 1] = shares[:, :, 0]
        # Seldom seen, a near miss could otherwise come to count for far more than agreement does.
        strangers = shares[:, :, -1:]
        most = 4 * np.maximum(shares[:, :1] / strangers[:, :1], 1)
        shares[:, 1:-1] = np.minimum(shares[:, 1:-1], most * strangers[:, 1:-1])
        # Where nearly all records agree, so few strangers differ that a difference would speak for a match.
        shares[:, -1, :-1] = np.where(self._broad, shares[:, -1, :-1], np.minimum(shares[:, -1, :-1], strangers[:, -1]))
        shares[:, :, :-1] = np.where(self._free[:, None, :], shares[:, :, :-1], shares[:, :, -1:])
        shares[:, :, :-1] += self._also.transpose(0, 2, 1)

    def _level_weights(self) -> Array:
        ratios = np.log2((self._shares[:, :, :-1] + 1e-30) / (self._shares[:, :, -1:] + 1e-30))
        return np.pad(ratios, ((0, 0), (1, 0), (0, 0)))

    def _priors(self) -> Array:
        strangers = max(self._all_pairs - self._sizes.sum(), self._all_pairs / 2, _FEWEST_STRANGERS)
        result: Array = np.log2(self._sizes / strangers)
        return result

    def improve(self) -> None:
        tables = np.concatenate(list(map(outcome_weights, self._level_weights(), self._usual)))
        chances = np.exp2(np.clip(self._seen @ tables + self._priors(), -900, 900).T, order="C")
        scale = self._weights / (1 + chances.sum(axis=0))
        chances *= scale
        largest = np.maximum(_LARGEST_SHARE * self._sizes, 3)
        np.minimum(chances, np.where(self._broad, np.inf, largest)[:, None], out=chances)
        tallies = self._tallied(np.vstack([chances, scale]).T)
        if "moved" in self._kinds:
            tallies[:, :, 0] += tallies[:, :, 1] * self._free[:, 1:2]
        worth = _BELIEF_IN_MATCHES + self._lasting[:, None, :] * tallies.sum(axis=1, keepdims=True)
        believed = tallies + worth * self._beliefs
        self._shares = believed / believed.sum(axis=1, keepdims=True)
        self._shares[:, :, -1:] = self._among_strangers(tallies[:, :, -1:])
        self._tie()
        self._sizes = (chances * self._times).sum(axis=1) + [0.1 if kind == "moved" else 1 for kind in self._kinds]
        if "moved" in self._kinds:
            self._sizes[1] = max(self._sizes[1], _FEWEST_MOVED * self._sizes[0])

    def model(self) -> Model:
        elements = {}
        weights = self._level_weights()[:, 1:].round(2)
        for index, (name, element) in enumerate(self._model.elements.items()):
            possible = [(at, level) for at, level in enumerate(LEVELS) if self._beliefs[index, at, 0]]
            by_kind: dict[Kind, dict[Level, float]] = {
                kind: {level: float(weights[index, at, number]) + 0.0 for at, level in possible}
                for number, kind in enumerate(self._kinds)
                if kind != "moved" and (self._free[index, number] or weights[index, :, number].any())
            }
            elements[name] = replace(element, weights=by_kind, usual_frequency=self._usual[index])
        priors = dict(zip(self._kinds, self._priors().round(2).tolist(), strict=True))
        return replace(self._model, elements=elements, priors=priors)


def _beliefs(element: Element, kinds: list[Kind], entity: Entity) -> list[Array]:
    return [*(expectations.among(kind, element, entity) for kind in kinds), expectations.among_strangers(element)]


def _coarse(census: Census) -> set[str]:
    """The elements whose values are shared by many more records than those of the most distinctive one."""
    filled = {name: spread.filled for name, spread in census.spreads.items()}
    usual = {name: spread.usual_frequency for name, spread in census.spreads.items()}
    finest = min(usual[name] for name in usual if filled[name] >= max(filled.values()) / 2)
    return {name for name in usual if usual[name] > finest + _COARSER}


def _kinds(model: Model, coarse: set[str]) -> dict[Kind, set[str]]:
    """The kinds of pair that these elements can tell apart, and the elements in which each may agree."""

    def having(roles: Collection[str]) -> set[str]:
        return {name for name, element in model.elements.items() if element.role in roles}

    every, place = set(model.elements), having(PLACE)
    kinds: dict[Kind, set[str]] = {"same": every}
    if model.entity == "people" and place and having({"birth_date", "identifier", "email"}):
        kinds["moved"] = every - place
    shared = {kind: having(roles) for kind, roles in expectations.SHARED[model.entity].items()}
    shared["lookalikes"] = coarse & having(expectations.CATEGORIES)
    telling = every - having({"gender", "region", "generation", "middle_name"})
    # One shared element makes no kind, but that a list has relatives in it is likely in itself.
    # Namesakes have similar e-mail addresses, but not the same one.
    apart = {kind: telling - names or (kind == "namesakes" and having({"email"})) for kind, names in shared.items()}
    return kinds | {kind: names for kind, names in shared.items() if len(names) > (kind != "relatives") and apart[kind]}


def likely_matches(scorer: Scorer, sample: Sample) -> tuple[Array, Array]:
    """Some thousand pairs of different records, drawn as the model expects the matches to be."""
    chances = probability(scorer.odds(scorer.evidence(sample.outcomes))) * sample.weights
    chances = np.minimum(chances, max(_LARGEST_SHARE * chances.sum(), 1)) * (sample.left != sample.right)
    if not chances.any():
        return sample.left[:0], sample.right[:0]
    drawn = np.random.default_rng(0).choice(len(chances), _LIKELY_MATCHES, p=chances / chances.sum())
    return sample.left[drawn], sample.right[drawn]
