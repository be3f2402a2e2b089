"""Tells from its heading and values what each column holds."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import cast

import numpy as np
import pyarrow.compute as pc

from siftwell.matching import standardise, vocabulary
from siftwell.matching.arrays import Array, Text, Values, as_text, flags, hashed, mixed, places_in
from siftwell.matching.comparisons import known_names
from siftwell.matching.model import Entity, Role
from siftwell.matching.records import words_of
from siftwell.matching.standardise import any_word, fits

_SAMPLED_ROWS = 3_000
_MOST_OTHERS = 12
_DATE = r"^(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ]+(?:\d\d?|\pL{3,9})[-/. ]+(?:\d\d|\d{4})|\pL{3,9} \d\d?,? \d{4}|(?:1[89]|20)\d\d[01]\d[0-3]\d)(?:[t ]00:00.*)?$"  # noqa: E501
_TIME_OF_DAY = r"\d\d?:\d\d"
_AMOUNT = r"^[-+(]?(?:[$£€¥] ?[\d,. ]+|[\d,. ]*\d[.,]\d\d? ?[$£€]?)\)?$"
_PHONE = r"^(?:\+|\(\d|0\d|\d{3}[-. ]\d{3}[-. ])[\d ().-]{4,18}(?:(?:x|ext)[. ]*\d+)?$"
_POSTCODE = r"^(?:[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|\d{5}-\d{3,4}|[a-z]\d[a-z] ?\d[a-z]\d|\d{4} ?[a-z]{2}|\d\d-\d{3})$"
_STREET = rf"^\d+[a-z]?,? +\S.*\pL{{2}}|\b{any_word(vocabulary.STREET_WORDS)}\b.*\pL|\pL{{3}} {any_word(vocabulary.STREET_WORDS)}\b|^[\pL .'-]{{5,}},? \d{{1,4}}[a-z]?$"  # noqa: E501
_KEY_HEADING = r"\b(?:id|key|ref|no|nr|num|number|code|index)$"
_TAGS: dict[str, Role] = {
    "first_name": "given_name", "middle_name": "middle_name", "last_name": "family_name", "full_name": "full_name",
    "name": "full_name", "company": "organisation", "birth_date": "birth_date", "email": "email", "phone": "phone",
    "mobile_phone": "phone", "address": "street", "street": "street", "house_number": "house_number", "city": "city",
    "region": "region", "country": "region", "postcode": "postcode", "tax_id": "identifier", "iban": "identifier",
    "title": "ignore", "timestamp": "ignore",
}  # fmt: skip
_RANGES: dict[Role, tuple[int, int]] = {"birth_year": (1850, 2100), "birth_month": (1, 12), "birth_day": (1, 31)}


@dataclass
class Choice:
    role: Role
    reason: str


@dataclass
class _Column:
    name: str
    values: Values
    rows: Array = field(repr=False)

    @cached_property
    def heading(self) -> str:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", self.name)
        return " ".join(re.findall(r"[^\W_]+", standardise.folded(as_text([spaced]))[0].as_py()))

    @cached_property
    def cells(self) -> Text:
        """Of the sampled rows."""
        return self.values.text.take(self.values.codes[self.rows])

    @cached_property
    def words(self) -> Text:
        return standardise.plain(self.cells)

    @cached_property
    def sample(self) -> Text:
        """Without gaps. A sparse column is judged by its distinct values."""
        cells = self.cells if np.count_nonzero(self.values.codes[self.rows]) > 30 else self.values.text[:_SAMPLED_ROWS]
        return standardise.folded(cells.filter(pc.not_equal(standardise.plain(cells), "")))

    def share(self, pattern: str) -> float:
        return float(fits(self.sample, pattern).true_count / max(len(self.sample), 1))

    @cached_property
    def filled(self) -> int:
        return int(np.count_nonzero(self.values.codes))

    @property
    def variety(self) -> float:
        return (len(self.values.text) - 1) / max(self.filled, 1)

    @property
    def known_given_names(self) -> float:
        first_words = standardise.replaced(standardise.name(self.sample), " .*", "")
        return float(np.mean(places_in(known_names()[0], hashed(first_words)) >= 0))

    def within(self, least: int, most: int) -> bool:
        """Whether nearly all values are whole numbers in this range."""
        whole = self.sample.filter(fits(self.sample, r"^\d{1,9}(?:\.0+)?$")).cast("float64").to_numpy()
        return bool(np.count_nonzero((whole >= least) & (whole <= most)) > 0.9 * len(self.sample))


def sampled_rows(columns: Mapping[str, Values]) -> Array:
    """Chosen by their content, so that neither their order nor their keys have an effect."""
    count = len(next(iter(columns.values())).codes)
    prints = np.zeros(count, np.uint64)
    for values in columns.values():
        if len(values.text) <= count:
            prints = mixed(prints + values.row_hashes)
    if not prints.any():
        prints = sum((values.row_hashes for values in columns.values()), prints)
    return np.argpartition(prints, _SAMPLED_ROWS)[:_SAMPLED_ROWS] if count > _SAMPLED_ROWS else np.arange(count)


def inferred(columns: Mapping[str, Values], given: Mapping[str, Choice], entity: Entity | None) -> dict[str, Choice]:
    if not columns:
        return {}
    rows = sampled_rows(columns)
    open = {name: _Column(name, values, rows) for name, values in columns.items()}
    choices = {name: given.get(name) or _alone(column) for name, column in open.items()}
    every, open = open, {name: column for name, column in open.items() if name not in given}
    _settle_date_parts(open, choices)
    _settle_names(open, choices, entity)
    _leave_out_repeats(open, every, choices)
    others = [name for name in open if choices[name].role == "other"]
    for name in sorted(others, key=lambda name: -open[name].filled * np.log(len(columns[name].text)))[_MOST_OTHERS:]:
        choices[name] = Choice("ignore", f"{_MOST_OTHERS} other unrecognised columns tell more")
    return choices


def tagged(tags: Iterable[str]) -> Choice | None:
    return next((Choice(_TAGS[tag], f"its tag {tag}") for tag in tags if tag in _TAGS), None)


def entity_of(roles: Mapping[str, Role]) -> Entity:
    personal = {"given_name", "family_name", "full_name", "birth_date", "birth_year"} & set(roles.values())
    return "organisations" if "organisation" in roles.values() and not personal else "people"


def day_comes_first(dates: Values) -> bool:
    day_first, month_first = (
        fits(dates.text, pattern).true_count
        for pattern in (r"^\s*(?:1[3-9]|[23]\d)[-/. ]\d\d?[-/. ]", r"^\s*\d\d?[-/. ](?:1[3-9]|[23]\d)[-/. ]")
    )
    return bool(day_first >= month_first)


def _named(column: _Column) -> list[str]:
    """The roles that its heading suggests, the likeliest first."""
    spaced, compact = f" {column.heading} ", re.sub(r"[\d ]", "", column.heading)
    return [
        role
        for role, phrases in vocabulary.HEADINGS_BY_ROLE.items()
        if any(f" {phrase} " in spaced or phrase.replace(" ", "") == compact for phrase in phrases)
    ]


def _alone(column: _Column) -> Choice:
    """A name that is not plainly a given or a family name is a `full_name` until the other columns are known."""
    if not len(column.sample):
        return Choice("ignore", "it has no values")
    for role in _named(column):
        if _bears_out(role, column):
            if role == "ignore":
                return Choice("ignore", "its heading does not describe a person or an organisation")
            return Choice("full_name" if role == "name" else cast(Role, role), "its heading")
    return _by_values(column)


def _bears_out(role: str, column: _Column) -> bool:
    """Whether the values are what the heading suggests: `email_opt_in` holds no e-mail addresses."""
    if role in _RANGES:
        return column.within(*_RANGES[role]) or (role == "birth_month" and column.share(r"^\pL+$") > 0.9)
    if role == "ignore":
        return column.share(r"\pL{3}.* .*\pL{3}") < 0.5  # a `title` of several words is that of a work or a job
    patterns = {
        "email": "@", "phone": r"\d.*\d.*\d.*\d.*\d", "birth_date": rf"{_DATE}|^\d{{4,8}}$|^\d{{4}}-",
        "postcode": r"\d", "house_number": r"\d", "identifier": r"\d.*\d.*\d", "gender": "",
    }  # fmt: skip
    if role == "identifier" and column.share(rf"{_DATE}|{_AMOUNT}") > 0.5:
        return False
    return (
        column.share(patterns.get(role, r"^[^@]*\pL[^@]*$" if role == "street" else r"^[^@\d]*\pL[^@\d]*\d?\D*$")) > 0.5
    )


def _by_values(column: _Column) -> Choice:
    many = column.filled >= 20
    if column.share(r"^\S+@\S+\.\S+$") > 0.5:
        return Choice("email", "its values")
    if column.share(_DATE) > 0.7:
        years = standardise.date(column.sample, day_first=True)
        years = pc.utf8_slice_codeunits(years.filter(pc.not_equal(years, "")), 0, 4).cast("int64").to_numpy()
        lifetimes = len(years) and np.ptp(np.percentile(years, [10, 90])) >= 20
        return Choice("birth_date", "its dates span a lifetime") if lifetimes else Choice("other", "it holds dates")
    if column.share(_TIME_OF_DAY) > 0.7:
        return Choice("ignore", "it holds times")
    if column.share(_AMOUNT) > 0.5 and column.share(r"\.0$") < 0.9:
        return Choice("ignore", "it holds amounts")
    if column.share(_POSTCODE) > 0.6:
        return Choice("postcode", "its values")
    codes = column.share(r"^\S*\d\S*$|^[\d -]+$") > 0.9
    if column.share(_PHONE) > 0.6 and column.share(r"(?:\d\D*){7}") > 0.6 and column.share(r"^\d+$") < 1:
        return Choice("phone", "its values")
    if codes and column.variety == 1 and (many or re.search(_KEY_HEADING, column.heading)):
        return Choice("ignore", "no value occurs twice, as in a row key")
    if codes and column.share(r"^.{6}") > 0.9 and column.values.counts.max() <= max(30, column.filled / 1000):
        return Choice("identifier", "its codes recur, each in a few rows")
    if column.share(_STREET) > 0.6 and column.variety > 0.05:
        return Choice("street", "its values")
    if column.share(rf"^{any_word([*vocabulary.GENDERS, 'm', 'f'])}$") > 0.9:
        return Choice("gender", "its values")
    if column.share(rf"^{any_word(vocabulary.TITLES)}\.?$") > 0.7:
        return Choice("ignore", "it holds titles")
    if (
        many
        and column.filled > len(column.values.codes) / 2
        and column.share(r"^\D+$") > 0.9
        and column.known_given_names > 0.4
        and len(column.values.text) > 10
    ):
        return Choice("given_name" if column.share(" ") < 0.5 else "full_name", "its values")
    return Choice("other", "not recognised; it counts for what the data shows")


def _settle_date_parts(open: Mapping[str, _Column], choices: dict[str, Choice]) -> None:
    """Three columns side by side whose numbers are years, months and days are one date."""
    names = list(choices)
    if not {"birth_date", *_RANGES} & {choice.role for choice in choices.values()}:
        for start in range(len(names) - 2):
            three = [open[name] for name in names[start : start + 3] if name in open and choices[name].role == "other"]
            three.sort(key=lambda column: (not column.within(*_RANGES["birth_year"]), not column.within(1, 12)))
            if len(three) == 3 and all(map(_Column.within, three, *zip(*_RANGES.values(), strict=True))):
                choices |= {one.name: Choice(role, "its values") for one, role in zip(three, _RANGES, strict=True)}
                return


def _settle_names(open: Mapping[str, _Column], choices: dict[str, Choice], entity: Entity | None) -> None:
    def having(*roles: Role) -> list[str]:
        return [name for name, choice in choices.items() if choice.role in roles]

    for role in ("given_name", "family_name"):  # a further column holds further names, of less worth
        for name in having(role)[1:]:
            if name in open and open[name].filled < 0.5 * len(open[name].values.codes):
                choices[name] = Choice("middle_name", "it holds further names")
    names = list(choices)
    for name in having("given_name")[:1] if not having("family_name") else []:
        at = names.index(name)
        beside = [open[other] for other in names[at + 1 : at + 2] + names[at - 1 : at] if other in open]
        for column in beside:
            if (
                choices[column.name].role == "other"
                and column.share(r"^\D+$") > 0.9
                and column.variety > 0.3 * open.get(name, column).variety
            ):
                choices[column.name] = Choice("family_name", "its values, and its place beside the given name")
                break
    unsure = sorted(
        (name for name in having("full_name") if name in open),
        key=lambda n: (choices[n].reason == "its values", -len(open[n].values.text)),
    )
    for name in unsure:
        column, given, family = open[name], having("given_name"), having("family_name")
        if (
            choices[name].reason == "its values"
            and not (given or family)
            and any(choices[other].reason != "its values" for other in having("full_name", "organisation"))
        ):
            choices[name].role = "other"  # such as a contact person
        elif bool(given) != bool(family) and (
            column.share(" ") < 0.5 or column.heading in ("name", "nom", "nombre", "nome")
        ):
            choices[name].role = "family_name" if given else "given_name"
        elif given and family:
            choices[name].role = "full_name" if name == unsure[0] and column.known_given_names > 0.2 else "other"
        elif name != unsure[0]:
            choices[name].role = "other"
        elif not (having("birth_date", "birth_year", "gender") or _are_people(column, entity)):
            choices[name].role = "other" if having("organisation") else "organisation"
    if not having("full_name", "given_name", "family_name", "organisation"):
        texts = [open[name] for name in having("other") if name in open and open[name].share(r"\pL{2}") > 0.8]
        if texts and (best := max(texts, key=lambda column: len(column.values.text))).share(" ") > 0.5:
            choices[best.name] = Choice("full_name" if _are_people(best, entity) else "organisation", "its values")


def _are_people(column: _Column, entity: Entity | None) -> bool:
    if entity:
        return entity != "organisations"
    if column.share(rf"\b{any_word(vocabulary.ORGANISATION_WORDS)}\b|&") > 0.12:
        return False
    return column.share(r"^\D*\pL[,.]? +\pL\D*$") > 0.8 and column.share(r"(?:\S+ +){5}") < 0.1


def _leave_out_repeats(open: Mapping[str, _Column], every: Mapping[str, _Column], choices: dict[str, Choice]) -> None:
    """A column that only repeats others would have the same evidence counted twice."""
    vague = [name for name in open if choices[name].role in ("other", "full_name", "given_name", "family_name")]
    for name in sorted(vague[::-1], key=lambda name: (choices[name].role != "other", -open[name].share(" "))):
        column = open[name]
        rest = [every[other].words for other in choices if other != name and choices[other].role != "ignore"]
        if choices[name].role in ("given_name", "family_name"):
            rest = [
                every[other].words
                for other in choices
                if other != name and choices[other].role in ("given_name", "family_name")
            ]
        filled = flags(pc.not_equal(column.words, ""))
        if rest and filled.sum() >= 2 and column.share(r"\pL{2}") > 0.5:
            together = standardise.joined(*rest, separator=" ").filter(filled)
            if _repeated_share(column.words.filter(filled), together) > 0.9:
                choices[name] = Choice("ignore", "it repeats other columns")


def _repeated_share(text: Text, others: Text) -> float:
    """Of the rows, those in which every word of the text is among the others."""
    (words, owners), (other_words, other_owners) = words_of(text), words_of(others)
    new = ~np.isin(words + owners.astype(np.uint64), other_words + other_owners.astype(np.uint64))
    return float(np.mean(np.bincount(owners, new, len(text)) == 0))
