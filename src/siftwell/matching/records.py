"""From columns with roles to the standardised elements of distinct records."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pyarrow.compute as pc

from siftwell.matching import standardise
from siftwell.matching.arrays import Array, Text, Values, as_text, in_parallel, numbered, prints_of, side_by_side
from siftwell.matching.cells import Cells
from siftwell.matching.counts import Census, Frequencies, Spread, Tally, word_counts
from siftwell.matching.model import Comparison, Element, Entity, Model, Role

_DATE_PARTS = ("birth_year", "birth_month", "birth_day")
_PERSONAL = ("given_name", "middle_name", "generation", "birth_date", "gender", "identifier")
_TREATMENT: dict[str, tuple[Comparison, Callable[[Text], Text]]] = {
    "given_name": ("name", standardise.given_name),
    "middle_name": ("name", standardise.name),
    "family_name": ("name", standardise.family_name),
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
    "other": ("words", standardise.other),
}


def elements_of(roles: Mapping[str, Role], entity: Entity) -> dict[str, Element]:
    """An element is named after its role or, if it is not the only one of that role, after its column."""
    found: list[tuple[str, dict[str, Role]]] = []
    for column, role in roles.items():
        if role == "full_name":
            parts = ["given_name", "middle_name", "family_name", "generation", "gender"]
            found += [(part, {column: role}) for part in parts if part not in roles.values()]
        elif role in _TREATMENT:
            found.append((role, {column: role}))
            if role == "family_name" and "full_name" not in roles.values():
                found.append(("generation", {column: role}))
    if date_parts := {column: role for column, role in roles.items() if role in _DATE_PARTS}:
        found.append(("birth_date", date_parts))
    elements: dict[str, Element] = {}
    for kind, columns in found:
        if entity == "households" and kind in _PERSONAL:
            continue
        column = next(iter(columns))
        alone = kind != "other" and [other for other, _ in found].count(kind) == 1
        name = kind if alone else column if columns[column] == kind or kind == "birth_date" else f"{column} {kind}"
        while name in elements:
            name += "_"
        elements[name] = Element(kind, _TREATMENT[kind][0], columns)
    return elements


def standardised(element: Element, columns: Mapping[str, Cells]) -> Values:
    by_role = {role: columns[column] for column, role in element.columns.items()}
    role, values = next(iter(by_role.items()))
    if role == "full_name" and element.role == "gender":
        return values.mapped(standardise.gender_of_name)
    if role == "full_name" or element.role == "generation":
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


def all_standardised(elements: Mapping[str, Element], columns: Mapping[str, Cells]) -> dict[str, Values]:
    return dict(zip(elements, in_parallel(lambda one: standardised(one, columns), elements.values()), strict=True))


def contents_of(elements: Mapping[str, Values]) -> Array:
    """A hash that is equal for the rows that agree in every element."""
    return prints_of([elements[name] for name in sorted(elements)])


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
        names = list(rows)
        elements = dict(zip(names, in_parallel(lambda name: rows.pop(name).taken(examples), names), strict=True))
        return cls(elements, prints.take(examples), contents.take(examples), sources.take(examples), of_row)

    def __len__(self) -> int:
        return len(self.fingerprints)

    @property
    def copies(self) -> Array:
        return np.bincount(self.of_row, minlength=len(self))

    def leading(self, share: float) -> slice:
        """A random sample: the records whose fingerprints are in the lowest part of their range."""
        return slice(int(np.searchsorted(self.fingerprints, np.uint64(last_print(share)), side="right")))

    def census(self, model: Model) -> Census:
        def count(name: str) -> tuple[Tally, Spread]:
            counts = self.elements[name].counts
            return Tally.of(self.elements[name].hashes, counts), Spread.of(counts)

        words, counted = side_by_side(
            lambda: {name: Tally.of(*word_counts(self.elements[name])) for name in model.wordy},
            lambda: list(map(count, self.elements)),
        )
        tallies, spreads = (dict(zip(self.elements, found, strict=True)) for found in zip(*counted, strict=True))
        return Census(Frequencies(len(self), tallies, words), spreads, int(np.count_nonzero(self.copies > 1)))

    def with_frequencies(self, frequencies: Frequencies) -> Records:
        return replace(self, _frequencies=frequencies, _steps={})

    @property
    def frequencies(self) -> Frequencies:
        assert self._frequencies
        return self._frequencies

    def steps(self, element: str) -> Array:
        """The frequency step of each of an element's codes."""
        if element not in self._steps:
            self._steps[element] = self.frequencies.steps(element, self.elements[element].hashes)
        return self._steps[element]


def last_print(share: float) -> int:
    """The highest fingerprint in a sample of this share of the records."""
    return min(int(share * 2**64), 2**64 - 1)
