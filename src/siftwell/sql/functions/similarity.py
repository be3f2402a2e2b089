"""How alike two texts are, and how a name sounds.

Distances and scores tell capitals from small letters; compare `lower(a)` or `fingerprint(a)` to ignore that.
Sound codes are made for English. They ignore case and accents, and are missing for text without Latin letters.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from siftwell.sql.functions.catalogue import Text, function
from siftwell.sql.functions.cleaning import unaccented
from siftwell.sql.relation import Value
from siftwell.sql.routines import Routine, listed, routine, value_routine
from siftwell.sql.scope import Scope
from siftwell.sql.types import FLOAT, INTEGER, TEXT, Type

if TYPE_CHECKING:
    import pyarrow


def _measure(metric: str, form: str, gives: Type) -> Routine:
    def measure(lefts: pyarrow.Array, rights: pyarrow.Array) -> pyarrow.Array:
        import pyarrow
        from rapidfuzz import distance, process

        absent = [texts.is_null().to_numpy(zero_copy_only=False) for texts in (lefts, rights)]
        sides = [listed(texts.fill_null("")) for texts in (lefts, rights)]
        scorer = getattr(getattr(distance, metric), form)
        results = process.cpdist(*sides, scorer=scorer, dtype="float64" if gives == FLOAT else "int64")
        return pyarrow.array(results, mask=absent[0] | absent[1])

    return routine(TEXT, TEXT, gives=gives, distinct=False)(measure)


def _sound(algorithm: str, between_words: str) -> Routine:
    def code(text: str) -> str | None:
        import jellyfish

        words = re.findall("[A-Z]+", re.sub("['’]", "", unaccented(text).upper()))
        return getattr(jellyfish, algorithm)(between_words.join(words)) or None if words else None

    return value_routine(TEXT, gives=TEXT)(code)


_levenshtein = _measure("Levenshtein", "distance", INTEGER)
_damerau = _measure("DamerauLevenshtein", "distance", INTEGER)
_similarity = _measure("Levenshtein", "normalized_similarity", FLOAT)
_jaro_winkler = _measure("JaroWinkler", "similarity", FLOAT)
_soundex, _metaphone = _sound("soundex", ""), _sound("metaphone", " ")


@function
def levenshtein(scope: Scope, text: Text, other: Text) -> Value:
    """The fewest characters to add, drop or change to turn one text into the other."""
    return Value(_levenshtein(text, other), INTEGER)


@function
def damerau_levenshtein(scope: Scope, text: Text, other: Text) -> Value:
    """As `levenshtein`, but swapping two neighbours counts as one change."""
    return Value(_damerau(text, other), INTEGER)


@function
def similarity(scope: Scope, text: Text, other: Text) -> Value:
    """From 0 to 1 for equal texts: one less `levenshtein` over the length of the longer text."""
    return Value(_similarity(text, other), FLOAT)


@function
def jaro_winkler(scope: Scope, text: Text, other: Text) -> Value:
    """From 0 to 1 for equal texts, with more weight on a common start. It suits names."""
    return Value(_jaro_winkler(text, other), FLOAT)


@function
def soundex(scope: Scope, text: Text) -> Value:
    """The American Soundex code: a letter and three digits."""
    return Value(_soundex(text), TEXT)


@function
def metaphone(scope: Scope, text: Text) -> Value:
    """The Metaphone code of each word, which tells more names apart than Soundex."""
    return Value(_metaphone(text), TEXT)
