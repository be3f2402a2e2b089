"""Finds, in the engine, the few rows of a large reference that an address could be.

Patterns take four keys from each row: postcode, house number, the street's first word and the town's
last. An address offers every key that it might have. The number and one other key must be equal.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

import pyarrow

from siftwell.contacts.addresses.comparing import postcode_key, words_of
from siftwell.contacts.addresses.parsing import GB_POSTCODE, LONGEST
from siftwell.contacts.addresses.parts import Address, Fields
from siftwell.contacts.addresses.typos import is_typo
from siftwell.contacts.addresses.words import COUNTRY_NAMES, DIRECTIONS, STATES, UNITS, Country, keys, spellings
from siftwell.sql.expr import Expr, all_of, any_of, call, equal, negate, op, sql, when
from siftwell.sql.nodes import Aggregate, Join, Node
from siftwell.sql.relation import Relation, Value
from siftwell.sql.scope import Scope
from siftwell.sql.types import INTEGER, TEXT


def _any_spelling(words: Iterable[str]) -> str:
    return "|".join(sorted({spelling for word in words for spelling in spellings(word)}))


_NUMBER = r"\b[A-Z]?[0-9]+[A-Z]?\b"
_NUMBERS = rf"{_NUMBER}(?:[ ,/&-]+{_NUMBER})*"
_UNIT = rf"(?:^|,) *(?:#|(?:{_any_spelling(UNITS)})\b)[ #]*[A-Z]?[0-9][0-9A-Z]*"
_DIRECTION = rf"^[^0-9A-Z]*(?:(?:{_any_spelling(DIRECTIONS)}) )*"
_IS_NUMBER = re.compile(_NUMBERS)
_POSTCODES = {"US": r"\b[0-9]{3,5}(?:[- ]?[0-9]{4})?[^0-9]*$", "AU": r"\b[0-9]{3,4}[^0-9]*$"}
_AT_THE_END = r"[ ,][0-9]{4,5}(?:-[0-9]{4})?[ ,A-Z]{0,3}$"
_MOST_NUMBERS = 4


class Probe(NamedTuple):
    """What one address, by its text, may have as keys."""

    address: str
    postcode: str
    number: str
    word: str
    town: str


def probes(text: str, address: Address, country: Country, *, loosely: bool) -> Iterator[Probe]:
    postcode = postcode_key(address.postcode, country)
    words = (*keys(address.box)[-1:], *words_of(address))
    numbered = [at for at, word in enumerate(words) if not word.isalpha() and _IS_NUMBER.fullmatch(word)]
    starts = [(re.findall("[0-9]+", words[at])[-1], at + 1) for at in numbered[:_MOST_NUMBERS]]
    towns = spellings((keys(address.city) or ("",))[-1]) if loosely else [""]
    for number, start in [*starts, ("", 0)] if loosely or not starts else starts:
        while start in numbered:
            start += 1
        following = [word for word in words[start:] if word not in DIRECTIONS]
        misspelt_direction = loosely and following and _is_like_direction(following[0])
        for word in following[: 2 if misspelt_direction else 1] or [""]:
            for spelling, town in product(_spellings(word), towns):
                yield Probe(text, postcode, number, re.split("[^0-9A-Z]", spelling)[0], town)


@lru_cache(maxsize=2**16)
def _is_like_direction(word: str) -> bool:
    return any(is_typo(word, direction) for direction in DIRECTIONS)


def _spellings(word: str) -> list[str]:
    return [word + ending for ending in ("", "ST", "ND", "RD", "TH")] if word.isdigit() else spellings(word)


class Reference:
    """Each search takes rows of probes. It gives `address`, then the `row` number, `text` and extra columns of a row
    that it could be."""

    def __init__(self, scope: Scope, fields: Fields, extras: Mapping[str, Value], country: Country) -> None:
        self.country, self.extras = country, extras
        lines = scope.let(op("remove", call("upper", call("substr", fields.lines, 1, LONGEST)), "['’.]"))
        self._postcode = scope.let(_postcode(call("coalesce", call("upper", fields.postcode), lines), country))
        lines = scope.let(op("remove", lines, GB_POSTCODE if country == "GB" else _AT_THE_END))
        street = scope.let(op("remove", lines, _UNIT))
        ending = "|".join(sorted({*STATES[country], *COUNTRY_NAMES[country]}))
        town = call("coalesce", call("upper", fields.city), op("remove", lines, rf"(?:[ ,]+(?:{ending}))*[ ,]*$"))
        self._town = scope.let(op("first_match", town, "[A-Z]+$"))
        numbers = scope.let(op("first_match", street, _NUMBERS))
        self._number = scope.let(op("remove", op("first_match", numbers, "[0-9]+[A-Z]?$"), "[A-Z]"))
        after = call("substr", street, sql("instr({0}, {1}) + length({1})", street, numbers))
        after = when(equal(numbers, ""), street, after)
        self._word = scope.let(op("first_match", op("remove", after, _DIRECTION), "[0-9A-Z]+"))
        self._rows = scope.relation(
            {"row": Value(scope.position(), INTEGER), "text": Value(fields.packed, TEXT), **extras}, ()
        )

    def same_keys(self, offered: Relation) -> Relation:
        return self._rows_with(offered, "postcode", "number", "word")

    def similar_keys(self, offered: Relation) -> list[Relation]:
        """Rows in spite of a misspelt street, a wrong postcode or both, and of a misspelt town."""
        word, town = offered.columns["word"], offered.columns["town"]
        if self.country == "GB":  # where a postcode has few addresses, many of them without a number
            in_postcode = self._rows_with(_distinct(offered, "postcode"), "postcode")
        else:
            alike = any_of([_alike(word, self._word), equal(self._word, ""), equal(word, "")])
            in_postcode = self._rows_with(_distinct(offered, "postcode", "number", "word"), "postcode", "number")
            in_postcode = in_postcode.where(alike)
        with_town = offered.where(sql("({0} <> '' AND {1} <> '')", word, town))
        misspelt = all_of([_alike(town, self._town), negate(equal(town, self._town))])
        return [
            in_postcode,
            self._rows_with(with_town, "town", "number").where(_alike(word, self._word)),
            self._rows_with(with_town, "number", "word").where(misspelt),
        ]

    def known_streets(self, offered: Relation) -> Relation:
        """The `address`, and as `text` each of its words that starts some street of the postcode."""
        table = _distinct(offered, "postcode", "word")
        numbered = self._rows.where(sql("{0} <> ''", self._number)).node
        node = self._join(Aggregate(numbered, (self._postcode, self._word), {}), table, "postcode", "word")
        return Relation(node, {"address": table.columns["address"], "text": table.columns["word"]})

    def _rows_with(self, table: Relation, *same: str) -> Relation:
        node = self._join(self._rows.node, table, *same)
        return Relation(node, {"address": table.columns["address"], **self._rows.columns})

    def _join(self, rows: Node, table: Relation, *same: str) -> Node:
        own = {"town": self._town, "postcode": self._postcode, "number": self._number, "word": self._word}
        pairs = tuple((own[name], table.columns[name].ref) for name in same)
        return Join(rows, table.node, "INNER", pairs, frozenset(value.ref for value in table.columns.values()))


def _alike(first: Expr, second: Expr) -> Expr:
    """Whether two words differ by a typing error, or one has run into its next word."""

    def same(end: str, letters: int) -> Expr:
        return equal(call(end, first, letters), call(end, second, letters))

    # One error leaves the first two letters, the last two, or the first and last. That is quick to test.
    possible = any_of([same("left", 2), same("right", 2), all_of([same("left", 1), same("right", 1)])])
    run_on = [op("starts_with", first, second), op("starts_with", second, first)]
    return when(possible, any_of([*run_on, sql("levenshtein({0}, {1}) <= 2", first, second)]), False)


def _postcode(text: Expr, country: Country) -> Expr:
    if country == "GB":
        found = call("replace", call("replace", op("first_match", text, GB_POSTCODE), " ", ""), "O", "0")
        return call("nullif", found, "")
    digits = call("nullif", op("first_match", op("first_match", text, _POSTCODES[country]), "[0-9]{3,5}"), "")
    return call("lpad", digits, 5 if country == "US" else 4, "0")


def _distinct(offered: Relation, *names: str) -> Relation:
    columns = {name: offered.columns[name] for name in ("address", *names)}
    return Relation(Aggregate(offered.node, tuple(value.ref for value in columns.values()), {}), columns)


def as_table(offered: Iterable[Probe]) -> pyarrow.Table:
    schema = pyarrow.schema({name: pyarrow.string() for name in Probe._fields})
    remaining = iter(offered)
    chunks = iter(lambda: list(dict.fromkeys(islice(remaining, 50_000))), [])
    batches = [pyarrow.record_batch(list(zip(*chunk, strict=True)), schema=schema) for chunk in chunks]
    return pyarrow.Table.from_batches(batches, schema)
