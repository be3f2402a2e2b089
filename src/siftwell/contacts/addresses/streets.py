"""Finds the house number and the street among words, and so what stands before and after them."""

from __future__ import annotations

import re
from itertools import dropwhile, takewhile
from typing import NamedTuple

from siftwell.contacts.addresses.words import DIRECTIONS, SURE_TYPES, TYPES, Country, has_digit, key

BREAK = ","
_NUMBER = re.compile(r"[A-Z]?[0-9]+(?:\.[0-9]+)?[A-Z]?(?:[-/][0-9]+[A-Z]?|[-/][A-Z])*")
_NUMBERED_ROADS = {"HIGHWAY", "ROUTE", "US", "FM", "SR", "PR", "INTERSTATE", "CRESCENT"}  # the last is CR
_ROAD_OWNERS = {"COUNTY", "STATE", "CO", "FARM", "RANCH", "TOWNSHIP"}
_STREET_STARTS = DIRECTIONS | {"STREET", "UPPER", "LOWER", "OLD", "NEW", "GREAT"}
_BUILDINGS = {
    "CENTER",
    "CLUB",
    "COTTAGE",
    "ESTATE",
    "HALL",
    "HOME",
    "HOSPITAL",
    "HOTEL",
    "HOUSE",
    "INN",
    "PARK",
    "SCHOOL",
}
_LONGEST_STREET = 6


class Found(NamedTuple):
    name: str
    number: str
    street: str
    units: list[str]  # that have no word such as FLAT
    places: list[str]


def find_street(words: list[str], country: Country, *, has_city: bool, has_box: bool) -> Found:
    if not has_box:  # where a box stood still tells a name before it from a town after it
        words = list(dropwhile(BREAK.__eq__, words))
    keys = [word if word == BREAK else key(word) for word in words]
    units: list[str] = []
    span = _number(words, keys, country)
    if span and not (has_box and words[span[1] - 1] == BREAK):  # `MAIL CODE 5021, PO BOX 7, DALLAS`
        first, start = span
        numbers = [word for word in words[first:start] if word != BREAK]
        if country != "US" and len(numbers) == 2 and numbers[0].isalnum():
            units.append(numbers.pop(0))
        end = _street_end(words, keys, start, country, has_city)
    else:
        numbers = []
        first, end = _street_without_number(words, keys, has_city, has_box)
        start = first
    rest = _segments(words[end:])
    if rest and end > start and (count := _bare_unit_length(after := rest[0].split(), country)):
        units.append(" ".join(after[:count]))
        rest[0] = " ".join(after[count:])
    name = ", ".join(_segments(words[:first]))
    return Found(name, " ".join(numbers), " ".join(words[start:end]), units, list(filter(None, rest)))


def _bare_unit_length(words: list[str], country: Country) -> int:
    """How many of these words, which follow the street, are a unit such as `4B`."""
    labels = list(takewhile(lambda word: len(word) == 1 or (has_digit(word) and len(word) < 7), words))
    if len(labels) == len(words):
        return len(labels)
    # Before more words, a letter may be a town's direction, and a number the start of another street.
    if country == "GB" or key(words[-1]) in SURE_TYPES:
        return 0
    return len(list(takewhile(lambda word: key(word) not in DIRECTIONS, labels)))


def _segments(words: list[str]) -> list[str]:
    return [segment for part in " ".join(words).split(BREAK) if (segment := part.strip())]


def _segment_end(words: list[str], start: int) -> int:
    return words.index(BREAK, start) if BREAK in words[start:] else len(words)


def _number(words: list[str], keys: list[str], country: Country) -> tuple[int, int] | None:
    """Where the house number starts, and where the street does."""
    spans = []
    at = 0
    while at < len(words):
        first = at
        while at < len(words) and _continues_number(words, keys, first, at, country):
            at += 1
        if first < at < len(words) and not (first and keys[first - 1] in ("HIGHWAY", "ROUTE")):
            spans.append((first, at))
        at += 1
    typed = [span for span in spans if not TYPES.isdisjoint(keys[span[1] : _segment_end(words, span[1])])]
    if country == "US" or not typed:
        return next(iter(typed or spans), None)
    return typed[-1]  # as in `2 ROSE COURT, 14 HIGH STREET`


def _continues_number(words: list[str], keys: list[str], first: int, at: int, country: Country) -> bool:
    word = words[at]
    is_number = not word.isalpha() and bool(_NUMBER.fullmatch(word))
    if at == first:
        return is_number and (country == "US" or word[0].isdigit())
    if word == BREAK:
        return True
    if word == "&":
        return at + 1 < len(words) and has_digit(words[at + 1])
    if country == "US":  # a second number is the street's, except in `12 1/2` and `N165 W2123`
        return is_number and ("/" in word or word[0].isalpha() or words[at - 1] == "&")
    return is_number


def _street_end(words: list[str], keys: list[str], start: int, country: Country, has_city: bool) -> int:
    limit = _segment_end(words, start)
    # With a town further on, all up to the comma is likely to be street.
    closed = has_city or any(word != BREAK for word in words[limit:])
    if country == "US" and (end := _numbered_road_end(words, keys, start, limit)):
        return end
    first = start + 1
    if keys[start] in DIRECTIONS and not SURE_TYPES.isdisjoint(keys[first + 1 : limit]):
        first += 1  # `N ST CLAIR ST`
    reach = range(first, min(limit, start + _LONGEST_STREET))
    sure = [at for at in reach if keys[at] in SURE_TYPES and words[at] != "SAINT"]
    other = [at for at in reach if keys[at] in TYPES and words[at] != "SAINT"]
    if sure:
        end = sure[0] + 1
        # `LYNNE GROVE AVENUE` and `7TH STREET ROAD`, but not `BENTON PL ST LOUIS`.
        while end < limit and keys[end] in SURE_TYPES and (end + 1 == limit or words[end] not in ("ST", "SAINT")):
            end += 1
        if closed and keys[limit - 1] in TYPES | DIRECTIONS and limit - end <= (2 if country == "US" else 1):
            return limit
    elif closed or limit - start < 2:
        end = limit
        while end > start + 1 + (country == "US") and has_digit(words[end - 1]):
            end -= 1
        return end
    elif other:
        end = other[0] + 1
        end += end + 1 < limit and keys[end] in TYPES and keys[end] != "STREET"
    else:
        two_words = keys[start] in DIRECTIONS or keys[start] in ("THE", "STREET")
        end = start + 1 + two_words if country == "GB" else max(limit - 1, start + 1 + two_words)
    return end + _has_direction(words, keys, end, limit)


def _has_direction(words: list[str], keys: list[str], end: int, limit: int) -> bool:
    """Whether a direction after the street is the street's, and not the town's as in `NORTH READING`."""
    if end >= limit or keys[end] not in DIRECTIONS:
        return False
    return end + 1 == limit or len(words[end]) <= 2 or len(keys[end]) > len("NORTH") or has_digit(words[end + 1])


def _numbered_road_end(words: list[str], keys: list[str], start: int, limit: int) -> int | None:
    """Of a road such as `US HIGHWAY 50`, `COUNTY ROAD GV` or `AVENUE B`."""
    for at in range(start, min(limit - 1, start + 4)):
        first = at == start or (at == start + 1 and keys[start] in DIRECTIONS)
        numbered = keys[at] in _NUMBERED_ROADS and (first or keys[at] in ("HIGHWAY", "ROUTE"))
        owned = keys[at] == "ROAD" and (first or keys[at - 1] in _ROAD_OWNERS)
        label = words[at + 1]
        lettered = len(label) <= 2 and (owned or (first and keys[at] in ("AVENUE", "HIGHWAY")))
        if lettered or ((numbered or owned) and has_digit(label)):
            end = at + 2 + (words[at + 2 : at + 3] in (["BUSINESS"], ["BYPASS"]))
            return end + _has_direction(words, keys, end, limit)
    return None


def _street_without_number(words: list[str], keys: list[str], has_city: bool, has_box: bool) -> tuple[int, int]:
    """Where the street starts and ends. Without one, both are where the places start."""
    typed = [at for at in range(1, len(words)) if keys[at] in TYPES and words[at - 1] != BREAK and words[at] != "SAINT"]
    # ST before a further word may be a saint, and a COURT a building.
    sure = [at for at in typed if keys[at] in SURE_TYPES]
    plain = [at for at in sure if at + 1 == _segment_end(words, at) or words[at] != "ST"]
    if has_box and not plain:
        return (start := _segment_end(words, 0)), start
    ends = [at for at in plain if keys[at] != "COURT"] or plain or sure or typed
    if not ends:
        last = max((at for at, word in enumerate(words[:-1]) if word == BREAK), default=max(len(words) - 1, 0))
        return (start := len(words) if has_city else last), start
    end = ends[0] + 1
    end += end in plain
    start = max((at + 1 for at in range(end) if words[at] == BREAK), default=0)
    if end - start > 3:  # the name runs on into the street
        longer = keys[end - 2] in TYPES or keys[end - 3] in _STREET_STARTS
        start = next(
            (at + 1 for at in (end - 3, end - 4, end - 5) if at > start and keys[at] in _BUILDINGS), end - 2 - longer
        )
    return start, end + _has_direction(words, keys, end, _segment_end(words, end))
