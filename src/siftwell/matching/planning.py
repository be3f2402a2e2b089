"""Chooses blocking keys from the data: first to find pairs to learn from, then to find the matches."""

from __future__ import annotations

import itertools

import numpy as np

from siftwell.matching.arrays import Array
from siftwell.matching.blocking import Keys, pair_count
from siftwell.matching.model import Key, Model
from siftwell.matching.records import Records

_SAMPLED_RECORDS = 30_000
_FEW_ELEMENTS, _MOST_ELEMENTS = 3, 12
_MOST_KEYS = 24
_LEAST_BUDGET, _PAIRS_PER_RECORD = 1_500_000, 4
_TELLING = ("identifier", "email", "phone", "street", "organisation", "birth_date")
_WORTHWHILE = 0.0005  # the share of the matches that a key must add, on a large input


def budget(records: int) -> int:
    return max(_LEAST_BUDGET, _PAIRS_PER_RECORD * records)


class Planner:
    def __init__(self, model: Model, records: Records) -> None:
        """The records are all, or a sample that starts as they do."""
        self._model, self._count = model, records.frequencies.records
        sampled = min(len(records), _SAMPLED_RECORDS)  # records are in the order of a hash
        self._sample = Keys(model, records, np.arange(sampled))
        self._scale = (self._count / max(sampled, 1)) ** 2
        self._costs: dict[Key, float] = {}
        filled = {name: np.count_nonzero(self._sample.part(name)) for name in model.elements}

        def worth(name: str) -> float:
            return filled[name] * float(np.log((filled[name] ** 2 + 2) / (2 * pair_count(self._sample((name,))) + 2)))

        self._elements = sorted(model.elements, key=worth, reverse=True)[:_MOST_ELEMENTS]
        self._has_few = sum(count > sampled / 2 for count in filled.values()) <= _FEW_ELEMENTS
        self._parts = {part: name for name in self._elements for part in (name, *self._forms(name))}
        self._swaps: list[Key] = [tuple(sorted(two)) for two in model.swaps if {*two} <= {*self._elements}]

    def cost(self, key: Key) -> float:
        """About how many pairs a key gives."""
        if key not in self._costs:
            self._costs[key] = pair_count(self._sample(key)) * self._scale
        return self._costs[key]

    def _forms(self, name: str) -> list[str]:
        comparison = self._model.elements[name].comparison
        forms = {"exact": [], "words": ["start", "word"], "street": ["start", "word"]}.get(comparison, ["start"])
        if forms and self._has_few:  # no other may agree where one has a slip at its start
            forms.append("end")
        return [f"{name}:{form}" for form in forms]

    def for_learning(self) -> list[Key]:
        """Every element alone, for what strangers share; and made narrow by others, for what matches share."""
        keys: list[Key] = [(name,) for name in self._model.elements]
        narrow = _PAIRS_PER_RECORD * self._count
        for turn, name in enumerate(self._elements):
            key: Key = (name,)
            for other in self._elements[turn + 1 :] + self._elements[:turn]:
                if self.cost(key) > narrow:
                    key = (*key, other)
            keys.append(tuple(sorted(key)))
        if self._count <= _SAMPLED_RECORDS or self._has_few:
            keys += [(form,) for name in self._elements[:4] for form in self._forms(name)] + self._swaps
        return list(dict.fromkeys(keys))

    def for_matching(self, options: list[Key], left: Keys, right: Keys) -> tuple[Key, ...]:
        """The options that find most of these likely matches for the pairs that they cost."""
        agree = self._agreement(left, right)
        allowed = left_over = float(budget(self._count))
        if not options:
            return (tuple(self._elements),)
        found = np.array([np.packbits(np.logical_and.reduce([agree[part] for part in key])) for key in options])
        for key in {*self._swaps} & {*options}:  # such a key agrees also where neither of its parts does
            swapped = np.packbits((left(key) == right(key)) & (left(key) != 0))
            found[options.index(key), : len(swapped)] |= swapped
        # Sorting the records by a key is work too.
        costs = np.array([self.cost(key) for key in options]) + max(self._count / 4, allowed / 200)
        least = _WORTHWHILE * len(agree[self._elements[0]]) if self._count > _SAMPLED_RECORDS else 0
        chosen: list[Key] = []
        while len(chosen) < _MOST_KEYS:
            gains = np.bitwise_count(found).sum(axis=1)
            values = np.where((costs <= left_over) & (gains > least), gains / costs, 0)
            if not values[best := int(values.argmax())]:
                break
            chosen.append(options[best])
            left_over -= self.cost(options[best])
            found &= ~found[best]
        chosen = chosen or options[:_MOST_KEYS]
        return tuple(chosen + ([] if self._count > _SAMPLED_RECORDS else self._for_later_records(chosen, options)))

    def _for_later_records(self, chosen: list[Key], options: list[Key]) -> list[Key]:
        """A few matches need few keys, but a store or a saved step will meet matches with other errors."""
        names = [name for name in self._elements if self._model.elements[name].role in _TELLING]
        return [(name,) for name in names if (name,) in options and not {(name,), (f"{name}:start",)} & {*chosen}]

    def _agreement(self, ours: Keys, theirs: Keys) -> dict[str, Array]:
        """The matches as they are, and again with their errors dealt out anew, to stand for those not yet seen."""
        random, parts = np.random.default_rng(0), self._parts
        deals = {name: random.permutation(len(ours.part(name))) for name in self._elements}
        agree = {part: (ours.part(part) == theirs.part(part)) & (ours.part(part) != 0) for part in parts}
        return {part: np.concatenate([same, same[deals[parts[part]]]]) for part, same in agree.items()}

    def options(self) -> list[Key]:
        """Keys of up to four parts. Only one that gives many pairs is made longer."""
        parts, dearest = self._parts, budget(self._count) / 3
        options: list[Key] = []
        wide: list[Key] = [()]
        for size in range(1, 5):
            usable = parts if size <= 2 else self._elements
            longer = {
                tuple(sorted((*key, part))): None
                for key, part in itertools.product(wide, usable)
                if parts[part] not in [parts[known] for known in key]
            }
            options += [key for key in longer if self.cost(key) <= dearest]
            wide = [key for key in longer if self.cost(key) > dearest / (10 if size == 1 else 1)][:60]
        return options + [key for key in self._swaps if key not in options and self.cost(key) <= dearest]
