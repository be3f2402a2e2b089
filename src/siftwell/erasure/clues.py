"""Recognises the erased people: in a column by their keys, and in free text by whatever is theirs alone."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from siftwell.datasets.blocking import comparable, leaves
from siftwell.errors import WorkflowError
from siftwell.matching.arrays import Array, flags

ERASED = "[erased]"
MOST_KEYS = 100_000
_TELLING_KEY = 6  # characters. A shorter key, such as 42, could be anything in a text.
_TELLING_VALUE = 4
_QUOTED = 60  # characters, which a message shows of any value
_TELLING_NUMBER = 9  # digits. A shorter number could be an amount.
_ALONE = r"(?<!\w)(?<!\w[.+'-])", r"(?!\w|[.@-]\w)"
_BETWEEN_WORDS = r'[,;|<>:=/&?()\[\]"“”‘’«»]'
_WORD = re.compile(r"[^\W_]+")
_LETTER = re.compile(r"[^\W\d_]")


def keys_of(given: Iterable[object]) -> pa.Array:
    texts = [given] if isinstance(given, str | int) else given
    try:
        keys = pc.unique(comparable(pa.array([str(key) for key in texts if key is not None], pa.string())))
    except UnicodeError:
        raise WorkflowError("A key holds a character that is no text.") from None
    keys = keys.filter(pc.not_equal(keys, ""))
    if not 1 <= len(keys) <= MOST_KEYS:
        raise WorkflowError(f"An erasure takes from 1 to {MOST_KEYS:,} keys, not {len(keys):,}.")
    return keys


def holding(cells: pa.Array, keys: pa.Array) -> Array:
    """For each row, whether its cell is one of the keys."""
    found = np.zeros(len(cells), bool)
    for rows, texts in leaves(cells):
        found[rows[flags(pc.is_in(comparable(texts), keys))]] = True
    return found


def is_telling(value: str) -> bool:
    """Whether a value that nobody else has is unlikely to mean something else in a text."""
    return len(value) >= (_TELLING_VALUE if _LETTER.search(value) else _TELLING_KEY + 1)


def is_unmistakable(key: str) -> bool:
    return len(key) >= (_TELLING_KEY if _LETTER.search(key) else _TELLING_NUMBER)


def mentioning(cells: pa.Array, keys: pa.Array) -> Array:
    """For each row, whether one of the keys is a word of its text, as in `Ann <ann@example.org>`."""
    found = np.zeros(len(cells), bool)
    for rows, texts in leaves(cells):
        if (marked := pc.match_substring_regex(texts, _BETWEEN_WORDS).fill_null(False)).true_count:
            spaced = pc.replace_substring_regex(texts.filter(marked), _BETWEEN_WORDS, " ")
            texts = pc.replace_with_mask(texts, marked, spaced)
        for at, words in leaves(pc.ascii_split_whitespace(texts)):
            found[rows[at[holding(pc.ascii_trim(words, "'.!"), keys)]]] = True
    return found


class Phrases:
    """Finds any of many phrases as whole words, whatever their letter case.

    With `alone`, not as part of a longer address or number, as ann@example.org is of mary.ann@example.org.
    """

    def __init__(self, phrases: Iterable[str], *, alone: bool = False) -> None:
        self._before, self._after = _ALONE if alone else (r"(?<![^\W_])", r"(?![^\W_])")
        self._by_word: dict[str, list[str]] = defaultdict(list)
        for phrase in phrases:
            if words := _WORD.findall(phrase.lower()):
                whole = words[:-1] if len(phrase) > _QUOTED and words[1:] else words
                first = [word for word in whole if word in phrase[:_QUOTED].lower()] or whole
                self._by_word[max(first, key=len)].append(phrase)

    def _pattern(self, text: str) -> re.Pattern[str] | None:
        """Of only the phrases that the text could hold, since one of them all would be slow."""
        words = self._by_word.keys() & _WORD.findall(text.lower()) if self._by_word else ()
        likely = sorted((phrase for word in words for phrase in self._by_word[word]), key=len, reverse=True)
        forms = [
            re.escape(form[:_QUOTED]) + ("[^'\"]*" if len(form) > _QUOTED else self._after)
            for phrase in likely
            for form in dict.fromkeys([phrase, repr(phrase)[1:-1], phrase.replace("'", "''")])
        ]
        return re.compile(f"{self._before}(?:{'|'.join(forms)})", re.IGNORECASE) if forms else None

    def occur_in(self, text: str) -> bool:
        return bool((pattern := self._pattern(text)) and pattern.search(text))

    def removed_from(self, text: str) -> str:
        return pattern.sub(ERASED, text) if (pattern := self._pattern(text)) else text


class Clues:
    """`values` are those that only the people's own rows have, such as their names."""

    def __init__(self, keys: Iterable[str] = (), values: Collection[str] = ()) -> None:
        self._keys = set(keys)
        long, short = ([key for key in self._keys if (len(key) >= _TELLING_KEY) == wanted] for wanted in (True, False))
        self.long_keys, self.values = Phrases(long), Phrases(values)
        self.any_keys, self.whole_keys = Phrases(self._keys), Phrases(self._keys, alone=True)
        self.sure_keys = Phrases(filter(is_unmistakable, self._keys), alone=True)
        self.other_values = Phrases(set(values) - self._keys, alone=True)
        self._quoted = Phrases(f"'{key}'" for key in short)

    def in_text(self, text: str) -> bool:
        return self.without(text) != text

    def without(self, text: str) -> str:
        if text.strip() in self._keys:
            return ERASED
        return self._quoted.removed_from(self.values.removed_from(self.long_keys.removed_from(text)))

    def in_json(self, value: Any) -> bool:
        if isinstance(value, dict | list):
            return any(map(self.in_json, value.values() if isinstance(value, dict) else value))
        return isinstance(value, str) and self.in_text(value)
