"""Says how well an address fits one row of a reference.

The reference's row is trusted to parse. The address is not, since a typing error can move every
boundary in it, so its words are only aligned with the row's parts. Numbers must always be equal.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from siftwell.contacts.addresses.parts import Address, split_street
from siftwell.contacts.addresses.typos import is_typo
from siftwell.contacts.addresses.words import DIRECTIONS, SURE_TYPES, UNITS, Country, has_digit, key, keys, spellings

_FILLERS = {"THE", "AND", "LIMITED", "OF"}
_FLOOR = re.compile(r"\b(?:([0-9]+)(?:ST|ND|RD|TH) FLOOR|(GROUND|TOP) FLOOR|(?:FLOOR|LEVEL|L(?= [0-9])) (\w+))")


class Fit(NamedTuple):
    """The smaller, the better."""

    doubtful: bool  # something contradicts the row
    distance: int  # what had to be corrected or added to reach the building
    inside: int  # 0: the row's unit and name fit; 1: the row is the whole building; 2: it is another part of it
    differences: int  # in the name, town and state
    exact: bool  # there are none, except a name where the row has none
    misspelt: bool  # the street or the building's only name


class _Aligned(NamedTuple):
    start: int
    end: int
    typos: int
    omitted: int


def words_of(address: Address) -> tuple[str, ...]:
    return _head(address) + keys(address.locality) + keys(address.city)


def _head(address: Address) -> tuple[str, ...]:
    return keys(address.name) + keys(address.number) + keys(address.street)


def postcode_key(postcode: str, country: Country) -> str:
    """As `candidates` computes it in the engine. Empty for what is no postcode."""
    if not has_digit(postcode):
        return ""
    if country == "GB":
        return postcode.replace(" ", "").replace("O", "0")
    return postcode.partition("-")[0].zfill(5 if country == "US" else 4)


def compare(given: Address, known: Address, country: Country) -> Fit | None:
    """None if they are different addresses."""
    words = words_of(given)
    found = _find_premise(given, words, known)
    if found is None:
        return None
    rest = words[found.end :]
    places = keys(known.locality) + keys(known.city)
    strays, mistyped = _unexplained(rest, places + keys(known.name) + (keys(known.state) if country == "GB" else ()))
    lacking, lacking_places = (_unexplained(theirs, rest)[0] for theirs in (keys(known.city), places))
    # A word too many in the street makes it another street: OAK HILL RD is not OAK RD.
    in_street = words[found.end : len(_head(given))] if known.number or known.street else ()
    doubtful = any(word in in_street or has_digit(word) for word in strays)
    doubtful |= bool(found.omitted and rest) and rest.count(rest[0]) > places.count(rest[0])
    # Where a row has a second street, that must not be another one either.
    doubtful |= not SURE_TYPES.isdisjoint(strays) and not SURE_TYPES.isdisjoint(set(places) - set(rest))
    if country != "GB" and given.state and known.state:  # British counties have many names
        doubtful |= given.state != known.state and len(given.state) <= 3
    distance = found.typos + found.omitted

    ours, theirs = postcode_key(given.postcode, country), postcode_key(known.postcode, country)
    if ours != theirs or not ours:
        # The town must stand in for the postcode. In Britain, a village may be added to it or left out.
        other_town = (strays and lacking) if country == "GB" else (strays or lacking)
        if other_town or not known.city or not rest:
            return None
        distance += 1
        doubtful |= bool(strays)
        if ours and theirs and not (country == "GB" and ours == theirs[:-3]):
            doubtful |= OSA.distance(ours, theirs) > 1 or not (known.number or known.name)
        elif country == "GB":  # each of a town's villages has a High Street
            doubtful |= bool(lacking_places)

    inside, renamed = _inside(given, words[: found.start], known)
    if not known.number and not known.box:
        doubtful |= bool(inside) and not known.name
        doubtful |= found.start > 0
    changes = mistyped + len(strays) + len(lacking_places)
    changes += country != "GB" and bool(known.state) and given.state != known.state
    exact = not (distance or changes or (renamed and known.name))
    return Fit(doubtful, distance, inside, changes + renamed, exact, found.typos > 0)


def _find_premise(given: Address, words: tuple[str, ...], known: Address) -> _Aligned | None:
    """Where the words name the row's building: by number and street, by box, or by name and street."""
    if known.box and not known.street:
        end = len(keys(given.name))
        return _Aligned(end, end, 0, 0) if given.box == known.box and not given.street else None
    street = _street_pattern(known.street)
    if number := keys(known.number):
        for start in range(len(words)):
            # With a further number before it, it is one of several: `12 & 14`.
            whole = not start or words[start - 1] != "AND" or given.number == known.number
            end = start + len(number)
            if whole and words[start:end] == number and (found := _align(street, words, end)):
                return found._replace(start=start)
        if given.number or not known.name:
            return None
    pattern = [(word, word in _FILLERS) for word in keys(known.name)] + list(street)
    for start in range(len(words) if known.name and street else 1):
        if pattern and (found := _align(pattern, words, start)):
            first = 0 if set(words[:start]) <= _FILLERS else start
            return (
                _Aligned(first, found.end, found.typos, found.omitted + bool(number))
                if not (number and first)
                else None
            )
    return None


@lru_cache(maxsize=2**16)
def _street_pattern(street: str) -> tuple[tuple[str, bool], ...]:
    """Each word, and whether people leave it out."""
    parts = zip(split_street(street), (True, False, True, True), strict=True)
    return tuple((word, optional) for text, optional in parts for word in keys(text))


def _align(pattern: Sequence[tuple[str, bool]], words: tuple[str, ...], start: int) -> _Aligned | None:
    at, index, typos, omitted = start, 0, 0, 0
    while index < len(pattern):
        wanted, optional = pattern[index]
        index += 1
        word = words[at] if at < len(words) else ""
        if word == wanted:
            at += 1
        elif at + 1 < len(words) and _joins(word, words[at + 1], wanted):
            at, typos = at + 2, typos + (wanted not in DIRECTIONS)
        elif index < len(pattern) and _joins(wanted, pattern[index][0], word):
            at, index, typos = at + 1, index + 1, typos + 1
        elif is_typo(word, wanted):
            at, typos = at + 1, typos + 1
        elif optional:
            omitted += 1
        else:
            return None
    return _Aligned(start, at, typos, omitted) if typos <= max(2, len(pattern) // 2) else None


@lru_cache(maxsize=2**16)
def _joins(first: str, second: str, whole: str) -> bool:
    if has_digit(first) and has_digit(second):
        return False
    return any(key(a + b) == whole for a in spellings(first) for b in spellings(second))


def _unexplained(words: Sequence[str], among: Sequence[str]) -> tuple[list[str], int]:
    """The words that are not among the others, and how many of the rest are misspelt."""
    strays = [word for word in words if word not in among and word not in _FILLERS]
    if not strays:
        return strays, 0
    run_together = "".join(words) == "".join(among[: len(words) + 1]) or "".join(words) in among
    left = [] if run_together else [word for word in strays if not any(_alike(word, other) for other in among)]
    return left, len(strays) - len(left)


def _alike(word: str, other: str) -> bool:
    return is_typo(word, other) or is_typo(other, word)


def _inside(given: Address, name: Sequence[str], known: Address) -> tuple[int, int]:
    """`Fit.inside`, and the changes to the name that stands before the number."""
    theirs = keys(known.name) if given.number and known.number else ()
    extra, mistyped = _unexplained(name, theirs)
    lacking = _unexplained(theirs, name)[0]
    changes = len(extra) + len(lacking) + mistyped
    ours_unit, their_unit = unit_key(given.unit), unit_key(known.unit)
    # A number in a name is a unit too: `2 ROSE COURT, 14 HIGH STREET`.
    if any(map(has_digit, lacking)) or (extra and lacking) or (their_unit and ours_unit != their_unit):
        return 2, changes
    return int(ours_unit != their_unit or any(map(has_digit, extra))), changes


@lru_cache(maxsize=2**14)
def unit_key(unit: str) -> tuple[str, ...]:
    """FLAT 2, APT 02 and # 2 are one unit, and FLOOR 2 is another."""
    text = " ".join(keys(unit))
    floors = [found[1] or found[2] or found[3] for found in _FLOOR.finditer(text)]
    labels = [word.lstrip("0") or "0" for word in _FLOOR.sub("", text).split() if word not in UNITS and word != "NO"]
    label = re.sub(r"^U-(?=[0-9])|(?<![0-9])-|-(?![0-9])", "", "-".join(labels))
    return tuple(filter(None, [*(f"FLOOR {floor}" for floor in floors), label]))
