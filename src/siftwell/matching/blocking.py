"""Which pairs are compared at all: those that agree in every part of some key."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from siftwell.matching.arrays import Array, Text, counting, firsts, hashed, mixed, packed, run_lengths, with_order
from siftwell.matching.counts import words_of
from siftwell.matching.model import Key, Model
from siftwell.matching.records import Records

LARGEST_BLOCK = 50
FORMS = ("start", "end", "word")
_START_BYTES = {"street": 7, "email": 6, "date": 6, "words": 5}
_NEIGHBOURS = 4
_SPLITS = 3
_ALL = slice(None)


def split_part(part: str, model: Model) -> tuple[str, str]:
    """The element, and the form in which it is used."""
    element, _, form = part.rpartition(":")
    return (element, form) if part not in model.elements and form in FORMS else (part, "")


class Keys:
    """Computes the keys of some of the records, or of all. A key is zero where a part of it is missing."""

    def __init__(self, model: Model, records: Records, chosen: Array | None = None) -> None:
        self._model, self._records, self._chosen = model, records, chosen
        self._parts: dict[str, Array] = {}

    def __call__(self, key: Key, some: slice = _ALL) -> Array:
        """A key without parts is the whole record."""
        if not key:
            return self._records.contents[_ALL if self._chosen is None else self._chosen][some]
        total, whole = self.part(key[0], some), None
        for part in key[1:]:
            hashes = self.part(part, some)
            whole = (total != 0 if whole is None else whole) & (hashes != 0)
            total = total + hashes  # a sum, so that swapped names have one key
        return total if whole is None else np.multiply(total, whole, out=total)

    def part(self, part: str, some: slice = _ALL) -> Array:
        name, form = split_part(part, self._model)
        values = self._records.elements[name]
        if self._chosen is None:
            if part not in self._parts:
                self._parts[part] = self._formed(name, form, values.text) if form else values.hashes
            return self._parts[part].take(values.codes[some])
        if part not in self._parts:
            codes = values.codes[self._chosen]
            self._parts[part] = self._formed(name, form, values.text.take(codes)) if form else values.hashes[codes]
        return self._parts[part][some]

    def _formed(self, name: str, form: str, text: Text) -> Array:
        if form != "word":
            comparison = self._model.elements[name].comparison
            text = pc.replace_substring(text, " ", "") if comparison == "words" else text
            return (
                hashed(text, _START_BYTES.get(comparison, 3)) if form == "start" else hashed(pc.utf8_reverse(text), 4)
            )
        words, owners = words_of(text)
        tally = self._records.frequencies.words.get(name)
        counts = tally.look_up(words) if tally else np.zeros(len(words))
        ranked = np.minimum(counts, 0xFFFF).astype(np.uint64) << 48 | words >> 16  # the rarest word is the least
        return mixed(np.minimum.reduceat(ranked, np.flatnonzero(firsts(owners))) * (hashed(text, 1) != 0))


@dataclass(frozen=True)
class Blocks:
    """The records that share their key with another, block after block, and in order within each."""

    members: Array
    sizes: Array

    @classmethod
    def of(cls, keys: Array) -> Blocks:
        ordered, order = with_order(keys)
        missing = np.searchsorted(ordered, np.uint64(0), side="right")
        starts = firsts(ordered[missing:])
        shared = np.flatnonzero(~(starts & np.append(starts[1:], True)))
        return cls(order[missing:].take(shared), run_lengths(starts.take(shared)))

    def only(self, chosen: Array) -> Blocks:
        if chosen.all():
            return self
        return Blocks(self.members[np.repeat(chosen, self.sizes)], self.sizes[chosen])

    @property
    def later(self) -> Array:
        """How many members of its block come after each one."""
        result: Array = np.repeat(np.cumsum(self.sizes), self.sizes) - np.arange(len(self.members)) - 1
        return result

    def pairs(self, within: int) -> Array:
        at, step = counting(np.minimum(self.later, within))
        return packed(self.members.take(at), self.members.take(at + step + 1))


def pair_count(keys: Array) -> int:
    ordered = np.sort(keys)[len(keys) - np.count_nonzero(keys) :]
    further = run_lengths(firsts(ordered[1:].compress(ordered[1:] == ordered[:-1])))  # than the first of each block
    return int(further @ (further + 1)) // 2


def candidates(model: Model, records: Records, key: Key, blocks: Blocks) -> Iterator[Array]:
    """Every pair in a block. An oversized one is split by other elements, and only neighbours are paired."""
    yield blocks.only(blocks.sizes <= LARGEST_BLOCK).pairs(LARGEST_BLOCK)
    large = blocks.only(blocks.sizes > LARGEST_BLOCK)
    if len(large.sizes):
        block = np.repeat(np.arange(len(large.sizes)), large.sizes)
        others = _most_telling(model, key)
        for turn in range(min(_SPLITS, len(others))):
            columns = [records.elements[name] for name in (others[turn:] + others[:turn])[:_SPLITS]]
            by = [values.hashes[values.codes[large.members]] for values in reversed(columns)]
            yield Blocks(large.members[np.lexsort([*by, block])], large.sizes).pairs(_NEIGHBOURS)


def _most_telling(model: Model, key: Key) -> list[str]:
    """The elements outside a key. Those come first in which a match seldom differs."""
    others = [name for name in model.elements if name not in key] or list(model.elements)
    return sorted(others, key=lambda name: model.elements[name].weight("same", "different"))
