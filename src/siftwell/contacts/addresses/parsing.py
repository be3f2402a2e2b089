"""Splits the text of an address into its parts. Only punctuation and the country's name are left out.

The ends of an address are the most regular, so postcode and state are taken first, then boxes and
units wherever they are, and last the street.
"""

from __future__ import annotations

import re
from functools import lru_cache

from siftwell.contacts.addresses.parts import SEPARATOR, Address
from siftwell.contacts.addresses.streets import BREAK, find_street
from siftwell.contacts.addresses.words import (
    COUNTRY_NAMES,
    DIRECTIONS,
    STATES,
    SURE_TYPES,
    TYPES,
    UNITS,
    Country,
    has_digit,
    key,
)

LONGEST = 500  # characters; anything longer is no address, and is kept whole as a name

# O and 0 are often typed for each other.
GB_POSTCODE = r"\b(?:[A-Z]{1,2}[0-9][0-9A-Z]?|[A-Z]0[0-9]{2}) ?[0-9O][A-Z]{2}\b"
_GB_POSTCODE = re.compile(GB_POSTCODE + r"(?! FL)")
_POSTCODES = {"US": re.compile(r"[0-9]{5}(?:-?[0-9]{4})?"), "AU": re.compile(r"[0-9]{4}")}
_ZERO_STATES = {"US": {"AE", "CT", "MA", "ME", "NH", "NJ", "PR", "RI", "VI", "VT"}, "AU": {"NT"}}
_LAST_WORDS = {name.split()[-1] for names in (*STATES.values(), *COUNTRY_NAMES.values()) for name in names}
_ALSO_CITIES = {"NEW YORK", "WASHINGTON"}

_INITIALS = re.compile(r"(?<![\w'])(?:[A-Z]\.){1,3}[A-Z]\b")
_RANGE = re.compile(r"(?<=[0-9])([A-Z]?) ?[-–] ?(?=[0-9])")
_WORD = re.compile(r"[,#]|(?:[^\s,.#]|(?<=[0-9])\.(?=[0-9]))+")
_MARKS = str.maketrans({"’": "'", "`": "'", **dict.fromkeys(";|\r\n", ",")})
_BOX = re.compile(
    r"\b(?:(?P<route>(?:R ?R|RURAL|RFD|HC ?R?|(?:HIGHWAY|HWY) CONTRACT|STAR)(?: ROUTE| RTE| RT)?"
    r"(?: #)? [0-9]\w*) (?:, )?)?"
    r"(?P<kind>(?:P ?O|POST OFFICE|POST) ?BOX|POB|GPO BOX|LOCK ?BOX|(?:LOCKED|PRIVATE) BAG|BOX)"
    r"(?: #| NO)? (?P<number>[A-Z]?[0-9][\w-]*)"
)
_FLOOR_NAMES = re.compile(r"[0-9]+(?:ST|ND|RD|TH)|GROUND|TOP")
_UNIT_AND_NUMBER = re.compile(r"(\w+)/([0-9][\w-]*)")
_AU_UNIT = re.compile(r"([UL])([0-9]+[A-Z]?)")


@lru_cache(maxsize=2**16)
def parse(packed: str, country: Country) -> Address:
    """Of `Fields.packed`, or of an address in one text."""
    lines, unit, city, state, postcode = [*packed.upper().split(SEPARATOR), "", "", "", ""][:5]
    if len(packed) > LONGEST:
        return Address(name=" ".join(packed.upper().split()))
    words = _words(lines)
    unit, city, state, postcode = map(_text, (unit, city, state, postcode))
    state = STATES[country].get(state, state)
    postcode = _standard_postcode(postcode, state, country)
    state, postcode = _take_end(words, country, city, state, postcode)
    box = _take_box(words, country)
    units = [unit] if unit else []
    units += _take_units(words, country)
    _trim(words)
    address = find_street(words, country, has_city=bool(city), has_box=bool(box))
    places = [place for place in address.places if place != city]
    city = city or (places.pop() if places else "")
    unit = " ".join(dict.fromkeys([*units, *address.units]))
    return Address(address.name, unit, address.number, address.street, box, ", ".join(places), city, state, postcode)


def _words(text: str) -> list[str]:
    text = text.translate(_MARKS)
    if "." in text:
        text = _INITIALS.sub(lambda initials: initials[0].replace(".", ""), text)
    if "-" in text or "–" in text:
        text = _RANGE.sub(r"\1-", text).replace(" - ", ",")
    words: list[str] = _WORD.findall(text)
    return words


@lru_cache(maxsize=2**16)
def _text(field: str) -> str:
    return " ".join(word for word in _words(field) if word != BREAK)


def _standard_postcode(text: str, state: str, country: Country) -> str:
    if country == "GB":
        joined = text.replace(" ", "")
        return f"{joined[:-3]} {joined[-3:]}" if _GB_POSTCODE.fullmatch(joined) else text
    if country == "US" and (long := re.fullmatch(r"([0-9]{5})[- ]?([0-9]{4})", text)):
        return f"{long[1]}-{long[2]}"
    # Spreadsheets drop leading zeros. Elsewhere a short code has lost some other digit.
    if text.isdigit() and len(text) > 2 and state in _ZERO_STATES[country]:
        return text.zfill(5 if country == "US" else 4)
    return text


def _trim(words: list[str]) -> None:
    while words and words[-1] == BREAK:
        words.pop()


def _ending(words: list[str], names: frozenset[str] | dict[str, str]) -> int:
    """How many of the last words make the longest of these names."""
    _trim(words)
    for count in (4, 3, 2, 1) if words and words[-1] in _LAST_WORDS else ():
        if count <= len(words) and " ".join(words[-count:]) in names:
            return count
    return 0


def _take_end(words: list[str], country: Country, city: str, state: str, postcode: str) -> tuple[str, str]:
    """Removes country, postcode and state, in any order. One that has its own field must be repeated to count."""
    found_state = found_postcode = ""
    if country == "GB":
        found_postcode = _take_gb_postcode(words, postcode)
    while words:
        size = len(words)
        in_state = _ending(words, STATES[country])
        if (count := _ending(words, COUNTRY_NAMES[country])) > in_state and _is_apart(words, count, strictly=True):
            del words[-count:]
        elif in_state and not found_state and (found_postcode or not city or country == "GB"):
            name = " ".join(words[-in_state:])
            if state in ("", STATES[country][name]) and _is_state(words, in_state, country, bool(found_postcode)):
                found_state = STATES[country][name]
                del words[-in_state:]
        elif country != "GB" and not found_postcode:
            found_postcode = _take_postcode(words, country, postcode, state)
        if len(words) == size:
            break
    state = state or found_state
    return state, postcode or _standard_postcode(found_postcode, state, country)


def _is_apart(words: list[str], count: int, *, strictly: bool) -> bool:
    """Whether the last words are no part of the street. `strictly`, a town must come between."""
    before = words[:-count]
    if not before or before[-1] == BREAK:
        return True
    if before[-1] in ("OF", "THE") or (len(before) == 1 and has_digit(before[0])):
        return False
    return not strictly or key(before[-1]) not in SURE_TYPES


def _is_state(words: list[str], count: int, country: Country, has_postcode: bool) -> bool:
    name, before = " ".join(words[-count:]), words[:-count]
    if name in _ALSO_CITIES:
        _trim(before)
        return bool(before) and key(before[-1]) not in SURE_TYPES | DIRECTIONS and not has_digit(before[-1])
    if key(name) in TYPES | DIRECTIONS | UNITS and before[-1:] != [BREAK]:  # CT, NE, FL, WY
        after_street = any(key(word) in SURE_TYPES or word == BREAK for word in before[:-1])
        return (after_street or (has_postcode and len(before) > 3)) and not has_digit(before[-1])
    if country == "AU" and name == "VICTORIA" and before[-1:] in (["MOUNT"], ["MT"], ["PORT"]):
        return False
    return _is_apart(words, count, strictly=False)


def _take_gb_postcode(words: list[str], expected: str) -> str:
    text = " ".join(words)
    for found in reversed(list(_GB_POSTCODE.finditer(text))):
        if expected.replace(" ", "") in ("", found[0].replace(" ", "")):
            words[:] = [*text[: found.start()].split(), BREAK, *text[found.end() :].split()]
            return found[0]
    return ""


def _take_postcode(words: list[str], country: Country, expected: str, state: str) -> str:
    if not words or not words[-1][0].isdigit():
        return ""
    count = 2 if country == "US" and len(words) > 2 and re.fullmatch(r"[0-9]{5} [0-9]{4}", " ".join(words[-2:])) else 1
    text, before = " ".join(words[-count:]), words[:-count]
    apart = before[-1:] == [BREAK]
    _trim(before)
    last = before[-1] if before else ""
    after_state = last in STATES[country] and (key(last) not in TYPES | DIRECTIONS | UNITS or len(text) > 3)
    is_other_number = not apart and not after_state and (key(last) in UNITS or last in ("#", "BOX", "BAG"))
    after_town = apart and BREAK in before and key(last) not in SURE_TYPES and not has_digit(last)
    fits = count == 2 or _POSTCODES[country].fullmatch(text) or ((after_state or after_town) and len(text) > 2)
    if not fits or is_other_number or expected not in ("", _standard_postcode(text, state, country)):
        return ""
    del words[-count:]
    return text


def _take_box(words: list[str], country: Country) -> str:
    text = " ".join(words)
    found = _BOX.search(text) if "BOX" in text or "BAG" in text or "POB" in text else None
    if not found or (country == "GB" and found["kind"] == "BOX"):  # `THE CHOCOLATE BOX 34 HIGH STREET`
        return ""
    words[:] = [*text[: found.start()].split(), BREAK, *text[found.end() :].split()]
    if found["route"]:
        return f"{'RR' if found['route'][0] == 'R' else 'HC'} {found['route'].split()[-1]} BOX {found['number']}"
    return f"{found['kind'] if found['kind'][0] in 'GL' or 'BAG' in found['kind'] else 'PO BOX'} {found['number']}"


def _take_units(words: list[str], country: Country) -> list[str]:
    units: list[str] = []
    if country != "AU" and "#" not in words and UNITS.isdisjoint(map(key, words)):
        return units
    at = 0
    while at < len(words):
        word = words[at]
        if country == "AU" and (both := _UNIT_AND_NUMBER.fullmatch(word)):
            labelled = _AU_UNIT.fullmatch(both[1]) or (at and _is_designator(words[at - 1], country))
            words[at : at + 1] = both.groups() if labelled else ["UNIT", *both.groups()]
            at = max(at - 1, 0)
        elif country == "AU" and (short := _AU_UNIT.fullmatch(word)):
            words[at : at + 1] = short.groups()
        elif count := _is_designator(word, country) and _unit_length(words, at, country):
            units.append(" ".join(words[at : at + count]))
            words[at : at + count] = [BREAK]
        elif key(word) == "FLOOR" and at and _FLOOR_NAMES.fullmatch(key(words[at - 1])):
            count = 2 if words[at + 1 : at + 2] == ["FLAT"] and not _unit_length(words, at + 1, country) else 1
            units.append(" ".join(words[at - 1 : at + count]))
            words[at - 1 : at + count] = [BREAK]
        else:
            at += 1
    return units


def _is_designator(word: str, country: Country) -> bool:
    return key(word) in UNITS or word == "#" or (country == "AU" and word in ("U", "L"))


def _unit_length(words: list[str], at: int, country: Country) -> int:
    """How many words make the unit that starts here, as in `APT # 4`; 0 if none does."""
    if key(words[at]) == "FLOOR" and at and _FLOOR_NAMES.fullmatch(key(words[at - 1])):
        return 0
    end = at + 1
    while end < len(words) and (words[end] in ("#", "NO") or (words[end - 1] == "#" and key(words[end]) in UNITS)):
        end += 1
    label = words[end] if end < len(words) else BREAK
    if country == "AU" and _UNIT_AND_NUMBER.fullmatch(label):  # which is split first
        return 0
    if label == BREAK or not (has_digit(label) or len(label) == 1 or words[end - 1] == "#"):
        return 0
    # In `THE FARM SHOP 12 HIGH STREET`, the number is the house's.
    in_a_name = at and words[at - 1] != BREAK and words[at] in ("SHOP", "STUDIO", "BUILDING", "OFFICE", "KIOSK", "ROOM")
    has_other_number = any(map(has_digit, words[:at] + words[end + 1 :]))
    return 0 if in_a_name and not has_other_number else end + 1 - at
