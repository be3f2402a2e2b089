"""How alike two unequal values are. A comparison takes two aligned arrays and gives a level for each place."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import OSA, Indel, JaroWinkler
from rapidfuzz.process import cpdist

from siftwell.matching.arrays import (
    Array,
    Text,
    as_text,
    distinct,
    firsts,
    flags,
    hashed,
    mixed,
    only_digits,
    places_in,
)
from siftwell.matching.counts import words_of
from siftwell.matching.model import DIFFERENT, PARTIAL, SIMILAR, TYPO, VARIANT, Comparison
from siftwell.matching.vocabulary import OFFICE_MAILBOXES


class Sides:
    """The values on the two sides of some pairs. `rarity` tells what each word is worth."""

    def __init__(self, left: Text, right: Text, rarity: Callable[[Array], Array], role: str = "") -> None:
        self.left, self.right, self.rarity, self.role = left, right, rarity, role

    def only(self, where: Array) -> Sides:
        if where.all():
            return self
        at = pa.array(np.flatnonzero(where))
        return Sides(self.left.take(at), self.right.take(at), self.rarity)

    def changed(self, change: Callable[[Text], Text]) -> Sides:
        return Sides(as_text(change(self.left)), as_text(change(self.right)), self.rarity)

    @cached_property
    def _lists(self) -> list[list[str | bytes]]:
        """Python makes bytes in half the time, and in ASCII they are the letters."""
        sides = self.left, self.right
        plain = not any(pc.string_is_ascii(text).false_count for text in sides)
        return [(text.view(pa.large_binary()) if plain else text).to_pylist() for text in sides]

    def _measure(self, scorer: Any, type: Any, **options: Any) -> Array:
        return cpdist(*self._lists, scorer=scorer, dtype=type, **options) if len(self.left) else np.zeros(0, type)

    def edits(self, most: int) -> Array:
        """Letters added, dropped, changed or swapped, counted no further than `most` + 1."""
        near = self.lengths[1] - self.lengths[0] <= most
        counts = np.full(len(near), most + 1)
        counts[near] = self.only(near)._measure(OSA.distance, np.int32, score_cutoff=most)
        return counts

    def likeness(self) -> Array:
        """The share of their letters that the two have in the same order."""
        return self._measure(Indel.normalized_similarity, np.float32)

    def jaro_winkler(self) -> Array:
        return self._measure(JaroWinkler.similarity, np.float32)

    @cached_property
    def lengths(self) -> tuple[Array, Array]:
        """Of the shorter and the longer."""
        left, right = pc.utf8_length(self.left).to_numpy(), pc.utf8_length(self.right).to_numpy()
        return np.minimum(left, right), np.maximum(left, right)

    def equal(self) -> Array:
        return flags(pc.equal(self.left, self.right))

    def differ_in_place(self) -> Array:
        """Unequal, though nothing is left out of either."""
        result: Array = ~self.equal() & (self.lengths[0] == self.lengths[1])
        return result

    def either(self, test: Callable[[Text], Any]) -> Array:
        result: Array = flags(test(self.left)) | flags(test(self.right))
        return result

    def among(self, where: Array, test: Callable[[Sides], Array]) -> Array:
        """A dear test, made only where it could matter."""
        result = np.zeros(len(where), bool)
        if where.any():
            result[where] = test(self.only(where))
        return result

    def shared_words(self) -> tuple[Array, Array]:
        """The worth of the words in common: as a share of the lesser side, and as a cosine."""
        count, sides = len(self.left), []
        for text in (self.left, self.right):
            words, owners = words_of(text)
            keys = owners.astype(np.uint64) << 40 | words >> 24
            order = np.argsort(keys)
            keys = keys[order]
            keys += ~firsts(keys)  # a word that is said twice is two words
            sides.append((keys, owners[order], self.rarity(words[order]) ** 2))
        (keys, owners, worth), (other_keys, other_owners, other_worth) = sides
        common = np.bincount(owners, worth * (places_in(other_keys, keys) >= 0), count)
        left, right = np.bincount(owners, worth, count), np.bincount(other_owners, other_worth, count)
        return common / np.minimum(left, right), common / np.sqrt(left * right)


def _levels(typo: Any = False, variant: Any = False, similar: Any = False, partial: Any = False) -> Array:
    conditions = np.broadcast_arrays(typo, variant, similar, partial)
    return np.select(conditions, [TYPO, VARIANT, SIMILAR, PARTIAL], DIFFERENT)


def _exact(sides: Sides) -> Array:
    return np.full(len(sides.left), DIFFERENT)


@cache
def known_names() -> tuple[Array, Array]:
    """The hashes of English given names, and of each pair of a name and its nickname."""
    from nicknames import name_triplets

    pairs = [(one.name1, one.name2) for one in name_triplets()]
    names, nicknames = (hashed(as_text(list(side))) for side in zip(*pairs, strict=True))
    return distinct(np.concatenate([names, nicknames])), distinct(mixed(names) + mixed(nicknames))


def _one_holds_the_other(sides: Sides) -> Array:
    return sides.shared_words()[0] > 0.999


def _name(sides: Sides) -> Array:
    edits, likeness, (shorter, longer) = sides.edits(2), sides.jaro_winkler(), sides.lengths
    nickname = places_in(known_names()[1], mixed(hashed(sides.left)) + mixed(hashed(sides.right))) >= 0
    two_names = sides.among((edits == 1) & ~nickname & (sides.role == "given_name"), _are_two_names)
    initial = sides.among(shorter == 1, lambda some: some.changed(lambda t: pc.utf8_slice_codeunits(t, 0, 1)).equal())
    several = sides.either(lambda text: pc.match_substring(text, " "))
    evenly = Sides(sides.left, sides.right, lambda words: np.ones(len(words)))
    levels = _levels(
        typo=(edits == 1) & (longer > 2),
        variant=nickname | initial | evenly.among(several & (likeness > 0.4), _one_holds_the_other),
        similar=((edits == 2) & (longer > 4)) | (likeness >= 0.88),
        partial=likeness >= 0.76,
    )
    return np.where(two_names, DIFFERENT, levels)


def _are_two_names(sides: Sides) -> Array:
    """Tim and Tom, or a man's and a woman's form such as Mario and Maria, are not one name with a slip."""
    left, right = (places_in(known_names()[0], hashed(text)) >= 0 for text in (sides.left, sides.right))
    shorter, longer = sides.lengths
    one_stem = sides.changed(lambda text: pc.replace_substring_regex(text, "[aoао]$|(is|el|tin)e$", r"\1")).equal()
    left_is_longer = pc.utf8_length(sides.left).to_numpy() > shorter
    is_cut_short = (shorter < longer) & (left != right) & (left == left_is_longer)  # as Barbar is of a known name
    result: Array = np.where(one_stem, ~is_cut_short, left & right & (shorter == longer) & (longer < 5))
    return result


def _date(sides: Sides) -> Array:
    left, right = (text.cast("int64").to_numpy() for text in (sides.left, sides.right))
    ours, theirs = (np.stack([date // 10_000, date // 100 % 100, date % 100]) for date in (left, right))
    agree, unknown = ours == theirs, (ours == 0) | (theirs == 0)
    turned = agree[0] & (ours[1] == theirs[2]) & (ours[2] == theirs[1])
    edits = sides.edits(2)
    return _levels(
        typo=(edits == 1) | turned,
        variant=(agree | unknown).all(axis=0),
        similar=agree.sum(axis=0) == 2,
        partial=(edits == 2) | agree[0],
    )


def _code(sides: Sides) -> Array:
    edits, (shorter, longer) = sides.edits(2), sides.lengths

    def same_end(some: Sides) -> Array:
        return some.changed(lambda text: pc.utf8_slice_codeunits(text, -7)).equal()

    return _levels(
        typo=(edits == 1) & (longer > 2),
        variant=sides.among((shorter >= 7) & (shorter < longer), same_end),  # as without its area code
        similar=(edits == 2) & (longer > 4),
    )


def _email(sides: Sides) -> Array:
    edits, mailboxes = sides.edits(3), sides.changed(_mailbox)
    same_mailbox = mailboxes.equal()
    personal = mailboxes.among(same_mailbox, lambda some: ~flags(pc.is_in(some.left, as_text(OFFICE_MAILBOXES))))
    # Namesakes tell their mailboxes apart by a number, or by a letter or two of a short one.
    renumbered = mailboxes.among(edits <= 3, lambda some: some.changed(_without_digits).equal()) & ~same_mailbox
    slips = ~renumbered & np.where(same_mailbox, personal | (edits == 1), mailboxes.lengths[1] >= 3 * edits)
    return _levels(
        typo=slips & (edits == 1),
        variant=personal,
        similar=slips & (edits == 2),
        partial=(slips & (edits == 3)) | (edits == 1),
    )


def _mailbox(text: Text) -> Text:
    parts = pc.split_pattern(text, "@", max_splits=1)
    return parts.flatten().take(parts.offsets[:-1])


def _without_digits(text: Text) -> Text:
    return pc.replace_substring_regex(text, r"\d+", "")


def _street(sides: Sides) -> Array:
    likeness = sides.likeness()
    levels = np.full(len(likeness), DIFFERENT)
    levels[likeness >= 0.4] = _like_street(sides.only(likeness >= 0.4), likeness[likeness >= 0.4])
    return levels


def _like_street(sides: Sides, likeness: Array) -> Array:
    """Another number in the same street is another address, however few letters differ."""
    numbers = sides.changed(_first_number)
    same_number, slip = numbers.equal(), sides.edits(1) == 1
    same_number &= ~sides.among(same_number, lambda some: some.changed(only_digits).differ_in_place())  # another flat
    no_other_number = same_number | numbers.either(lambda text: pc.equal(text, ""))
    held = np.zeros(len(likeness))
    unclear = (likeness < 0.85) & no_other_number
    held[unclear] = sides.only(unclear).shared_words()[0]
    return _levels(
        typo=same_number & (slip | (likeness >= 0.9)),
        variant=same_number & ((likeness >= 0.8) | (held >= 0.8)),
        similar=slip | (no_other_number & ((likeness >= 0.7) | (held >= 0.6))),
        partial=likeness >= 0.75,
    )


def _first_number(text: Text) -> Text:
    return _without_spaces(pc.struct_field(pc.extract_regex(text, r"(?P<n>\d+(?: ?[a-d]\b)?)"), "n"))


def _words(sides: Sides) -> Array:
    likeness, (held, cosine) = sides.likeness(), sides.shared_words()
    slip, named = (sides.edits(1) == 1) & (sides.lengths[1] > 4), sides.role == "organisation"
    renumbered = sides.among(named & (slip | (likeness >= 0.85)), _have_other_numbers)
    initials = sides.among(named & (sides.lengths[0] <= 6) & (sides.lengths[0] > 1), _one_abbreviates_the_other)
    apart = named & (held < 0.75) & (likeness < 0.8)  # each has a telling word of its own, as Bank and Insurance are
    respaced = sides.among(likeness > 0.7, lambda some: some.changed(_without_spaces).equal())
    return _levels(
        typo=~renumbered & (slip | respaced | (likeness >= 0.93) | (named & (cosine > 0.999))),
        variant=((held > 0.95) & (cosine >= 0.4)) | initials,
        similar=((cosine >= 0.6) & ~apart) | (likeness >= 0.85) | (held > 0.95),
        partial=(cosine >= 0.3) | (likeness >= 0.7),
    )


def _without_spaces(text: Text) -> Text:
    return pc.replace_substring(text, " ", "")


def _have_other_numbers(sides: Sides) -> Array:
    """As Studio 54 and Studio 55 do, or Fund I and Fund II. ABC and ABD are as far apart as numbers."""
    pattern = r"(?:^| )(?P<n>\d+|i{1,3}|iv|vi{0,3}|i?x)(?: |$)"
    numbers = sides.changed(lambda text: pc.struct_field(pc.extract_regex(text, pattern), "n"))
    letters = sides.changed(lambda text: pc.struct_field(pc.extract_regex(text, r"^(?P<n>\S{1,3}) "), "n"))
    result: Array = ~numbers.equal() & (numbers.lengths[0] > 0) | letters.differ_in_place()
    return result


def _one_abbreviates_the_other(sides: Sides) -> Array:
    initials = sides.changed(lambda text: pc.replace_substring_regex(text, r"of |(\S)\S* ?", r"\1"))
    return flags(pc.or_(pc.equal(sides.left, initials.right), pc.equal(initials.left, sides.right)))


COMPARISONS: dict[Comparison, Callable[[Sides], Array]] = {
    "exact": _exact,
    "name": _name,
    "date": _date,
    "code": _code,
    "email": _email,
    "street": _street,
    "words": _words,
}
