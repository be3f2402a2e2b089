"""How often values occur."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from siftwell.matching.arrays import Array, Text, Values, distinct, hashed, numbered, places_in

FREQUENCY_STEPS = 24
RARE = 2  # a value that is in no more records is not kept in a tally


def _steps(counts: Array) -> Array:
    bits = np.log2(counts - 1, dtype=np.float32)
    steps: Array = np.minimum(np.rint(bits), FREQUENCY_STEPS - 1).astype(np.uint8)
    return steps


@dataclass(frozen=True)
class Spread:
    """Of a column: `times[i]` of its values are each in `counts[i]` rows."""

    counts: Array
    times: Array

    @classmethod
    def of(cls, counts: Array) -> Spread:
        occurring, times = np.unique(counts[counts > RARE], return_counts=True)
        rare = range(1, RARE + 1)
        return cls(np.append(rare, occurring), np.append([np.count_nonzero(counts == one) for one in rare], times))

    @property
    def distinct(self) -> int:
        return int(self.times.sum())

    @property
    def filled(self) -> int:
        return int(self.counts @ self.times)

    @property
    def commonest(self) -> int:
        return int(self.counts[self.times > 0].max(initial=0))

    @property
    def usual_frequency(self) -> float:
        """Matches agree on a value in proportion to its count, and strangers in proportion to its square."""
        counts, rows = self.counts[self.counts > 1], (self.counts * self.times)[self.counts > 1]
        others = np.left_shift(1, _steps(counts).astype(np.int64))
        return round(float(np.log2(others @ rows / rows.sum())), 2) if rows.any() else 0.0


@dataclass(frozen=True)
class Tally:
    """How often each value occurs that is not rare."""

    hashes: Array
    counts: Array

    @classmethod
    def of(cls, hashes: Array, counts: Array) -> Tally:
        return cls(hashes.compress(counts > RARE), counts.compress(counts > RARE).astype(np.int32))

    def without(self, gone: Array, staying: Array) -> Tally:
        kept = (places_in(distinct(gone), self.hashes) < 0) | (places_in(distinct(staying), self.hashes) >= 0)
        return Tally(self.hashes[kept], self.counts[kept])

    def look_up(self, hashes: Array) -> Array:
        if not len(self.counts):
            return np.full(len(hashes), RARE, np.int32)
        places = places_in(self.hashes, hashes)
        return np.where(places < 0, RARE, self.counts.take(places))


@dataclass(frozen=True)
class Frequencies:
    """How common values and their words are. A store keeps those of its first load, so that scores stay put."""

    records: int
    values: Mapping[str, Tally]
    words: Mapping[str, Tally]

    def steps(self, element: str, hashes: Array) -> Array:
        """For each value, how many other records have it, as a power of two."""
        return _steps(self.values[element].look_up(hashes))

    def without(self, gone: Mapping[str, Values], staying: Mapping[str, Values]) -> Frequencies:
        """Without what only the records that are gone have: a hash could be reversed by trying values."""
        both = gone, staying
        values = {name: tally.without(*(one[name].hashes for one in both)) for name, tally in self.values.items()}
        words = {
            name: tally.without(*(words_of(one[name].text)[0] for one in both)) for name, tally in self.words.items()
        }
        return Frequencies(self.records, values, words)

    def rarity(self, element: str, words: Array) -> Array:
        result: Array = np.log1p(max(self.records, 100) / self.words[element].look_up(words))
        return result


@dataclass(frozen=True)
class Census:
    """All that learning needs to know of the records that are not in its sample."""

    frequencies: Frequencies
    spreads: Mapping[str, Spread]  # by element
    copied: int  # the records that stand for several identical rows

    @property
    def records(self) -> int:
        return self.frequencies.records


def words_of(text: Text) -> tuple[Array, Array]:
    """The hash of every word, and the number of the text that it is in."""
    lists = pc.split_pattern(text, " ")
    return hashed(lists.flatten()), pc.list_parent_indices(lists).to_numpy()


def word_counts(values: Values) -> tuple[Array, Array]:
    """The hashes of the distinct words, in order, and how often the rows have each."""
    words, owners = words_of(values.text)
    codes, places = numbered(words)
    return words.take(places), np.bincount(codes, values.counts.take(owners)).astype(np.int64)
