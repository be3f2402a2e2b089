"""The standard spelling of an address's parts, and of the lines that are made of them.

US addresses take the Postal Service's abbreviations. British and Australian ones have their words in full.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, TypeAlias, get_args

from siftwell.contacts.addresses.parsing import parse
from siftwell.contacts.addresses.parts import SEPARATOR, Address, Fields, Street, split_street
from siftwell.contacts.addresses.words import UNITS, US_SHORT, Country, key
from siftwell.sql.expr import Expr, op
from siftwell.sql.routines import listed, routine
from siftwell.sql.scope import Scope
from siftwell.sql.types import TEXT, Type

if TYPE_CHECKING:
    import pyarrow

Part: TypeAlias = Literal[
    "name", "unit", "number", "street", "street_name", "street_type", "box", "locality", "city", "state", "postcode",
    "line", "full",
]  # fmt: skip
LetterCase: TypeAlias = Literal["upper", "title"]
PARTS: tuple[Part, ...] = get_args(Part)

_CAPITALS = {"NE", "NW", "SE", "SW", "PO", "GPO", "RR", "HC", "US", "FM"}


def standard_parts(scope: Scope, fields: Fields, country: Country, case: LetterCase = "upper") -> dict[Part, Expr]:
    """Each part of an address in its standard spelling, or missing."""
    record = scope.let(_standardise(fields.packed, country, case))
    return {part: op("field", record, part) for part in PARTS}


@routine(TEXT, TEXT, TEXT, gives=Type("record", fields=tuple((part, TEXT) for part in PARTS)))
def _standardise(texts: pyarrow.Array, countries: pyarrow.Array, cases: pyarrow.Array) -> pyarrow.Array:
    import pyarrow

    rows = zip(listed(texts), listed(countries), listed(cases), strict=True)
    spelled = [spell(parse(text, country), country, case) for text, country, case in rows]
    return pyarrow.StructArray.from_arrays(unpack(spelled), list(PARTS))


def spell(address: Address, country: Country, case: LetterCase) -> str:
    """All the `PARTS` in one text, which takes a fraction of their memory."""
    street = _street(address.street, country)
    whole_street = _join(" ", *street)
    name, unit, number, box = address.name, _unit(address.unit, country), address.number, address.box
    house = _join(" ", number, whole_street)
    if country == "US":
        line = _join(", ", name, _join(" ", house, unit), box)
    else:
        line = _join(", ", *((unit, name) if country == "GB" else (name, unit)), house, box)
    texts = [name, unit, number, whole_street, street.name, street.type, box, address.locality, address.city, line]
    if case == "title":
        texts = list(map(_title, texts))
    *parts, locality, city, line = texts
    state, postcode = _title(address.state) if case == "title" and country == "GB" else address.state, address.postcode
    if country == "GB":
        end = _join(", ", city, state, postcode)
    else:
        end = _join(", " if country == "US" else " ", city, _join(" ", state, postcode))
    return SEPARATOR.join([*parts, locality, city, state, postcode, line, _join(", ", line, locality, end)])


def unpack(spelled: list[str]) -> list[pyarrow.Array]:
    """An array for each of the `PARTS`."""
    import pyarrow
    import pyarrow.compute as pc

    lists = pc.split_pattern(pyarrow.array(spelled, pyarrow.string()), SEPARATOR)
    parts = [pc.list_element(lists, at) for at in range(len(PARTS))]
    return [pc.if_else(pc.equal(part, ""), None, part) for part in parts]


def _join(separator: str, *texts: str) -> str:
    return separator.join(filter(None, texts))


def _word(word: str, country: Country) -> str:
    full = key(word)
    return US_SHORT.get(full, full) if country == "US" else word if full in ("CENTER", "HARBOR") else full


@lru_cache(maxsize=2**16)
def _street(text: str, country: Country) -> Street:
    before, name, type, after = split_street(text)
    if type == "SAINT":
        return Street(_word(before, country), f"{name} {type}", "", _word(after, country))
    return Street(_word(before, country), name, _word(type, country), _word(after, country))


def _unit(text: str, country: Country) -> str:
    if not text:
        return ""
    words = text.split()
    if country == "AU" and len(words) > 1:
        words = [{"U": "UNIT", "L": "LEVEL"}.get(word, word) for word in words[:-1]] + words[-1:]
    if any(key(word) in UNITS for word in words):
        return " ".join(_word(word, country) if key(word) in UNITS else word for word in words if word != "#")
    label = " ".join(word for word in words if word != "#")
    return label and {"US": f"# {label}", "AU": f"UNIT {label}", "GB": label}[country]


def _title(text: str) -> str:
    def word(found: re.Match[str]) -> str:
        letters = found[0]
        if re.fullmatch("[0-9]+(?:ST|ND|RD|TH)", letters):
            return letters.lower()
        if letters in _CAPITALS or not letters.replace("'", "").isalpha():
            return letters
        lead = 2 if letters.startswith(("MC", "O'", "D'")) else 0
        return letters[:lead].capitalize() + letters[lead:].capitalize()

    return re.sub(r"[\w']+", word, text)
