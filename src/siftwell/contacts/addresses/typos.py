"""Tells a typing error from another word."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from rapidfuzz.distance import OSA

from siftwell.contacts.addresses.words import DIRECTIONS, STATES, TYPES, Country, has_digit, key, spellings

_TYPES_AND_DIRECTIONS = TYPES | DIRECTIONS
_KEYWORDS = ("UNIT", "FLAT", "SUITE", "APARTMENT", "FLOOR", "LEVEL", "HIGHWAY", "ROUTE", "AVENUE", "STREET", "ROAD")
_BESIDE_A_LABEL = re.compile(r"\b[A-Z]{3,}(?= (?:[A-Z]?[0-9]|[A-Z]\b))|(?:(?<=ST )|(?<=[NR]D ))[A-Z]{4,6}\b")
_LAST_WORD = re.compile(r"\b[A-Z]{4,}(?=(?:\W+\w{0,3}[0-9]\w*)*\W*$)")


@lru_cache(maxsize=2**17)
def is_typo(word: str, wanted: str) -> bool:
    """Of two keys. One slip of a finger, or two in a long word. LAKE for LANE, or ELK for ELM, is another word."""
    if has_digit(word):
        return wanted[-2:] in ("ST", "ND", "RD", "TH") and word.rstrip("STNDRH") == wanted[:-2]
    if len(word) < 2 or (word in _TYPES_AND_DIRECTIONS and wanted in _TYPES_AND_DIRECTIONS):
        return False
    if wanted in DIRECTIONS and any(OSA.distance(word, other) <= 1 for other in DIRECTIONS - {wanted}):
        return False  # WAST is as near to EAST as to WEST
    return any(_is_slip(word, spelling) for spelling in spellings(wanted) if not has_digit(spelling))


def _is_slip(word: str, wanted: str) -> bool:
    if len(wanted) < 3 or (len(wanted) == len(word) == 3 and sorted(word) != sorted(wanted)):
        return False
    return OSA.distance(word, wanted) <= (2 if min(len(word), len(wanted)) > 9 else 1)


def with_keywords_mended(text: str, country: Country) -> str:
    """Another reading of an address, without errors in the words that steer the parser: `UNTI 4` is `UNIT 4`."""
    text = _BESIDE_A_LABEL.sub(lambda word: _mended(word[0], _KEYWORDS), text.upper())
    return _LAST_WORD.sub(lambda word: _mended_state(word[0], country), text)


@lru_cache(maxsize=2**16)
def _mended_state(word: str, country: Country) -> str:
    return _mended(word, (name for name in STATES[country] if len(name) > 4 and " " not in name))


def _mended(word: str, keywords: Iterable[str]) -> str:
    if key(word) != word or word in TYPES:
        return word
    return next((keyword for keyword in keywords if _is_slip(word, keyword)), word)
