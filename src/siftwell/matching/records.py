"""From columns with roles to the standardised elements of distinct records."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pyarrow.compute as pc

from siftwell.matching import standardise
from siftwell.matching.arrays import (
    Array,
    Text,
    Values,
    as_text,
    distinct,
    hashed,
    in_parallel,
    mixed,
    numbered,
    places_in,
)
from siftwell.matching.model import Comparison, Element, Entity, Role

_DATE_PARTS = ("birth_year", "birth_month", "birth_day")
_PERSONAL = ("given_name", "middle_name", "generation", "birth_date", "gender", "identifier")
_TREATMENT: dict[str, tuple[Comparison, Callable[[Text], Text]]] = {
    "given_name": ("name", standardise.given_name),
    "middle_name": ("name", standardise.name),
    "family_name": ("name", standardise.name),
    "generation": ("exact", standardise.plain),
    "organisation": ("words", standardise.organisation),
    "birth_date": ("date", standardise.plain),
    "gender": ("exact", standardise.gender),
    "identifier": ("code", standardise.code),
    "email": ("email", standardise.email),
    "phone": ("code", standardise.phone),
    "street": ("street", standardise.street),
    "house_number": ("exact", standardise.code),
    "postcode": ("code", standardise.postcode),
    "city": ("name", standardise.place),
    "region": ("name", standardise.region),
    "other": ("words", standardise.plain),
}
FREQUENCY_STEPS = 24


def elements_of(roles: Mapping[str, Role], entity: Entity) -> dict[str, Element]:
    """An element is named after its role or, if it is not the only one of that role, after its column."""
    found: list[tuple[str, dict[str, Role]]] = []
    for column, role in roles.items():
        if role == "full_name":
            parts = ["given_name", "middle_name", "family_name", "generation"]
            found += [(part, {column: role}) for part in parts if part not in roles.values()]
        elif role in _TREATMENT:
            found.append((role, {column: role}))
    if date_parts := {column: role for column, role in roles.items() if role in _DATE_PARTS}:
        found.append(("birth_date", date_parts))
    elements: dict[str, Element] = {}
    for kind, columns in found:
        if entity == "households" and kind in _PERSONAL:
            continue
        column = next(iter(columns))
        alone = kind != "other" and [other for other, _ in found].count(kind) == 1
        name = kind if alone else f"{column} {kind}" if columns[column] == "full_name" else column
        while name in elements:
            name += "_"
        elements[name] = Element(kind, _TREATMENT[kind][0], columns)
    return elements


def standardised(element: Element, columns: Mapping[str, Values]) -> Values:
    by_role = {role: columns[column] for column, role in element.columns.items()}
    role, values = next(iter(by_role.items()))
    if role == "full_name":
        return values.mapped(partial(standardise.name_part, part=element.role.removesuffix("_name")))
    if role == "birth_date":
        return values.mapped(partial(standardise.date, day_first=element.day_first))
    if role in _DATE_PARTS:
        unknown = as_text([""]).take(np.zeros_like(values.codes))
        cleaners = zip(_DATE_PARTS, (_year, standardise.month, standardise.code), strict=True)
        parts = [by_role[part].mapped(clean).row_text if part in by_role else unknown for part, clean in cleaners]
        return Values.of(standardise.date_of_parts(*parts))
    return values.mapped(_TREATMENT[role][1])


def _year(text: Text) -> Text:
    return as_text(pc.struct_field(pc.extract_regex(text, r"^\s*(?P<year>\d{4}|\d\d)(?:\.0+)?\s*$"), "year"))


def contents_of(elements: Mapping[str, Values]) -> Array:
    """A hash that is equal for the rows that agree in every element."""
    result = np.zeros(len(next(iter(elements.values())).codes), np.uint64)
    for name in sorted(elements):
        result = mixed(result + elements[name].row_hashes + np.uint64(1))
    return result


@dataclass(frozen=True)
class Tally:
    """How often each value occurs that occurs more than twice."""

    hashes: Array
    counts: Array

    @classmethod
    def of(cls, hashes: Array, counts: Array) -> Tally:
        return cls(hashes[counts > 2], counts[counts > 2].astype(np.int32))

    def without(self, gone: Array, staying: Array) -> Tally:
        kept = (places_in(distinct(gone), self.hashes) < 0) | (places_in(distinct(staying), self.hashes) >= 0)
        return Tally(self.hashes[kept], self.counts[kept])

    def look_up(self, hashes: Array) -> Array:
        result: Array = np.append(self.counts, np.int32(2))[places_in(self.hashes, hashes)]
        return result


@dataclass(frozen=True)
class Frequencies:
    """How common values and their words are. A store keeps those of its first load, so that scores stay put."""

    records: int
    values: Mapping[str, Tally]
    words: Mapping[str, Tally]

    def steps(self, element: str, hashes: Array) -> Array:
        """For each value, how many other records have it, as a power of two."""
        bits = np.log2(self.values[element].look_up(hashes) - 1, dtype=np.float32)
        steps: Array = np.minimum(np.rint(bits), FREQUENCY_STEPS - 1).astype(np.uint8)
        return steps

    def without(self, gone: Records, staying: Records) -> Frequencies:
        """Without what only the records that are gone have: a hash could be reversed by trying values."""
        both = gone.elements, staying.elements
        values = {name: tally.without(*(one[name].hashes for one in both)) for name, tally in self.values.items()}
        words = {
            name: tally.without(*(words_of(one[name].text)[0] for one in both)) for name, tally in self.words.items()
        }
        return Frequencies(self.records, values, words)

    def rarity(self, element: str, words: Array) -> Array:
        result: Array = np.log1p(max(self.records, 100) / self.words[element].look_up(words))
        return result


def words_of(text: Text) -> tuple[Array, Array]:
    """The hash of every word, and the number of the text that it is in."""
    lists = pc.split_pattern(text, " ")
    return hashed(lists.flatten()), pc.list_parent_indices(lists).to_numpy()


@dataclass
class Records:
    """The distinct records, in the order of their fingerprints, so that the order of the rows has no effect."""

    elements: Mapping[str, Values]
    fingerprints: Array
    contents: Array
    sources: Array
    of_row: Array  # the record of each row
    _frequencies: Frequencies | None = None
    _steps: dict[str, Array] = field(default_factory=dict)

    @classmethod
    def of(cls, rows: dict[str, Values], sources: Array, apart: Array | None = None) -> Records:
        """Identical rows are one record if they have the same hash in `sources` and in `apart`.

        It empties `rows`, to hold no element twice.
        """
        contents = contents_of(rows)
        prints = contents + sources + (np.uint64(0) if apart is None else apart)
        of_row, examples = numbered(prints)
        elements = {name: rows.pop(name).taken(examples) for name in list(rows)}
        return cls(elements, prints[examples], contents[examples], sources[examples], of_row)

    def __len__(self) -> int:
        return len(self.fingerprints)

    @property
    def copies(self) -> Array:
        return np.bincount(self.of_row, minlength=len(self))

    def count_values(self, elements: Mapping[str, Element], known: Frequencies | None = None) -> None:
        self._frequencies = known
        if known is None:
            wordy = [name for name, element in elements.items() if element.comparison in ("words", "street")]
            tallies = {name: Tally.of(values.hashes, values.counts) for name, values in self.elements.items()}
            word_tallies = dict(zip(wordy, in_parallel(self._word_tally, wordy), strict=True))
            self._frequencies = Frequencies(len(self), tallies, word_tallies)
        self._steps = {name: self.frequencies.steps(name, values.hashes) for name, values in self.elements.items()}

    def _word_tally(self, name: str) -> Tally:
        words, owners = words_of(self.elements[name].text)
        codes, places = numbered(words)
        return Tally.of(words[places], np.bincount(codes, self.elements[name].counts[owners]))

    @property
    def frequencies(self) -> Frequencies:
        assert self._frequencies
        return self._frequencies

    def steps(self, element: str) -> Array:
        """The frequency step of each of an element's codes."""
        return self._steps[element]
