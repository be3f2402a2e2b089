"""An address in parts, and the form in which one travels through the engine."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from siftwell.contacts.addresses.words import DIRECTIONS, TYPES, key
from siftwell.sql.expr import Expr, call

SEPARATOR = "\x1f"


class Fields(NamedTuple):
    """What a table holds of an address. `lines` may hold all of it."""

    lines: Expr
    unit: Expr
    city: Expr
    state: Expr
    postcode: Expr

    @property
    def packed(self) -> Expr:
        """As one text, which `parse` reads."""
        texts = [call("coalesce", call("replace", field, SEPARATOR, " "), "") for field in self]
        return call("concat_ws", SEPARATOR, *texts)


class Address(NamedTuple):
    """In upper case. A part that is absent is empty."""

    name: str = ""  # of a building, business or person
    unit: str = ""
    number: str = ""
    street: str = ""
    box: str = ""
    locality: str = ""
    city: str = ""
    state: str = ""  # or county
    postcode: str = ""


class Street(NamedTuple):
    before: str
    name: str
    type: str
    after: str


@lru_cache(maxsize=2**16)
def split_street(street: str) -> Street:
    """Directions and the type are split off only while a name is left: `NORTH ST`, `AVENUE E`, `E ST NW`."""
    words = street.split()
    before = type = after = ""
    if len(words) > 2 and key(words[-1]) in DIRECTIONS:
        after = words.pop()
    if len(words) > 1 and key(words[-1]) in TYPES and words[-2] != "THE":
        type = words.pop()
    elif len(words) == 2 and key(words[1]) in DIRECTIONS and key(words[0]) != "AVENUE" and not after:
        after = words.pop()
    if len(words) > 1 and key(words[0]) in DIRECTIONS:
        before = words.pop(0)
    return Street(before, " ".join(words), type, after)
