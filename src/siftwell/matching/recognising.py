"""Tells from its heading and values what one column holds. The values may be as dirty as those of duplicates are."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
import pyarrow.compute as pc

from siftwell.matching import standardise, vocabulary
from siftwell.matching.arrays import Array, Text, as_text, hashed, in_parallel, places_in, prints_of
from siftwell.matching.cells import Cells
from siftwell.matching.comparisons import known_names
from siftwell.matching.counts import Spread
from siftwell.matching.model import Role
from siftwell.matching.standardise import any_word, fits

BY_VALUES = "its values"
RANGES: dict[Role, tuple[int, int]] = {"birth_year": (1850, 2100), "birth_month": (1, 12), "birth_day": (1, 31)}
SAMPLED = 3_000  # rows, and distinct values
_ENOUGH_VALUES = 20
_UNSPACED = re.compile(r"[\u3040-\ud7af]{2}")  # Chinese, Japanese and Korean headings run their words together

_DATES = [
    r"\d{4}[-/.年] ?\d\d?[-/.月] ?\d\d?[.日]?",
    r"\d\d?(?:st|nd|rd|th|er| de)?[-/. ]+(?:\d\d?|\pL{3,10})(?: de)?[-/., ]+(?:\d\d|\d{4})",
    r"\d\d?[a-z]{3}\d{4}",
    r"\pL{3,9}\.? \d\d?(?:st|nd|rd|th)?,? \d{4}",
    r"(?:1[89]|20)\d\d[01]\d[0-3]\d",
]
_DATE = rf"^{any_word(_DATES)}(?:[t ]00:00.*)?$"
_TIME_OF_DAY = r"\d\d?:\d\d"
_AMOUNT = r"^[-+(]?(?:[$£€¥] ?[\d,. ]+|[\d,. ]*\d[.,]\d\d? ?[$£€]?)\)?$"
_PHONE = r"^(?:\+|\(\d|0\d|\d{3}[-. ]\d{3}[-. ])[\d ().-]{4,18}(?:(?:x|ext)[. ]*\d+)?$"
_POSTCODE = r"^(?:[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|\d{5}-\d{3,4}|[a-z]\d[a-z] ?\d[a-z]\d|\d{4} ?[a-z]{2}|\d\d-\d{3})$"
_STREET_WORD = any_word(vocabulary.STREET_WORDS)
_NUMBERED = r"^\d+[a-z]?,? +\S.*\pL\pL|^[\pL .'-]{5,},? \d{1,4}[a-z]?\b"
_STREET = rf"{_NUMBERED}|\b{_STREET_WORD}\b.*\pL|\pL {_STREET_WORD}\b"
_CODE = r"^\S*\d\S*$|^[\d -]+$"
_NAME = r"^[^@\d]*\pL[^@\d]*\d?\D*$"
_KEY_HEADING = r"\b(?:id|key|ref|no|nr|num|number|code|index)$"
_SHARED_KEY_HEADING = r"\b(?:household|family|account|policy|order|group|branch|store|location|address)\b"
# What most values must look like for a heading to be believed: `email_opt_in` holds no e-mail addresses.
_PLAUSIBLE = {
    "email": "@",
    "phone": r"(?:\d\D*){5}",
    "birth_date": rf"{_DATE}|^\d{{4,8}}(?:\.0)?$|^\d{{4}}-",
    "postcode": r"\d",
    "house_number": r"\d",
    "identifier": r"(?:\d\D*){3}",
    "gender": "",
    "street": r"^[^@]*\pL[^@]*$",
}
_TAGS: dict[str, Role] = {
    "first_name": "given_name", "middle_name": "middle_name", "last_name": "family_name", "full_name": "full_name",
    "name": "full_name", "company": "organisation", "birth_date": "birth_date", "email": "email", "phone": "phone",
    "mobile_phone": "phone", "address": "street", "street": "street", "house_number": "house_number", "city": "city",
    "region": "region", "country": "region", "postcode": "postcode", "tax_id": "identifier", "iban": "identifier",
    "title": "gender", "timestamp": "ignore",
}  # fmt: skip


@dataclass
class Choice:
    role: Role
    reason: str
    settled: bool = False  # whatever the other columns are


@dataclass(eq=False)
class Column:
    name: str
    cells: Text  # of the sampled rows
    values: Text  # the distinct ones, or those of them that have the lowest hashes
    spread: Spread

    @cached_property
    def heading(self) -> str:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", self.name)
        return " ".join(re.findall(r"[^\W_]+", standardise.folded(as_text([spaced]))[0].as_py()))

    @cached_property
    def words(self) -> Text:
        return standardise.plain(self.cells)

    @cached_property
    def sample(self) -> Text:
        """Without gaps. A sparse column is judged by its distinct values."""
        cells = self.cells if pc.not_equal(self.cells, "").true_count > 30 else self.values
        return standardise.folded(cells.filter(pc.not_equal(standardise.plain(cells), "")))

    def share(self, pattern: str) -> float:
        return float(fits(self.sample, pattern).true_count / max(len(self.sample), 1))

    @property
    def mostly_filled(self) -> bool:
        return bool(pc.not_equal(self.words, "").true_count >= len(self.cells) / 2)

    @property
    def variety(self) -> float:
        return self.spread.distinct / max(self.spread.filled, 1)

    @cached_property
    def known_given_names(self) -> float:
        first_words = standardise.replaced(standardise.name(self.sample), " .*", "")
        return float(np.mean(places_in(known_names()[0], hashed(first_words)) >= 0))

    @property
    def holds_titles(self) -> bool:
        title = any_word(vocabulary.TITLES)
        return self.share(rf"^(?:{title}|m)\.?$") > 0.7 and self.share(rf"^{title}\.?$") > 0.2

    def within(self, least: int, most: int) -> bool:
        """Whether nearly all values are whole numbers in this range."""
        whole = self.sample.filter(fits(self.sample, r"^\d{1,9}(?:\.0+)?$")).cast("float64").to_numpy()
        return bool(np.count_nonzero((whole >= least) & (whole <= most)) > 0.9 * len(self.sample))


def surveyed(columns: Mapping[str, Cells]) -> list[Column]:
    if not columns:
        return []
    spreads = dict(zip(columns, in_parallel(lambda values: Spread.of(values.counts), columns.values()), strict=True))
    prints = prints_of([columns[name] for name in sampled_by(spreads, len(next(iter(columns.values())).codes))])
    rows = lowest(prints)
    samples = in_parallel(lambda cells: cells.at(rows, cells.examples[:SAMPLED]), columns.values())
    return [Column(name, cells, values, spreads[name]) for name, (cells, values) in zip(columns, samples, strict=True)]


def lowest(hashes: Array) -> Array:
    """The places of a sample's worth of them."""
    return np.argpartition(hashes, SAMPLED)[:SAMPLED] if len(hashes) > SAMPLED else np.arange(len(hashes))


def sampled_by(spreads: Mapping[str, Spread], rows: int) -> list[str]:
    """Rows are sampled by what these columns hold, so that neither their order nor their keys have an effect."""
    return [name for name, spread in spreads.items() if 0 < spread.distinct < rows] or list(spreads)


def tagged(tags: Iterable[str]) -> Choice | None:
    """A column is tagged as a name by its heading, also if the names are those of companies."""
    tag = next((tag for tag in tags if tag in _TAGS), None)
    return Choice(_TAGS[tag], f"its tag {tag}", settled=tag not in ("name", "full_name", "title")) if tag else None


def day_comes_first(dates: Column) -> bool:
    day_first, month_first = (
        fits(dates.values, pattern).true_count
        for pattern in (r"^\s*(?:1[3-9]|[23]\d)[-/. ]\d\d?[-/. ]", r"^\s*\d\d?[-/. ](?:1[3-9]|[23]\d)[-/. ]")
    )
    return bool(day_first >= month_first)


def _named(column: Column) -> list[str]:
    """The roles that its heading suggests, the likeliest first."""
    if column.heading in vocabulary.WHOLE_HEADINGS:
        return [vocabulary.WHOLE_HEADINGS[column.heading]]
    heading = unicodedata.normalize("NFC", column.heading)  # as the vocabulary has it
    spaced, compact = f" {heading} ", re.sub(r"[\d ]", "", heading)
    return [
        role
        for role, phrases in vocabulary.HEADINGS_BY_ROLE.items()
        if any(f" {phrase} " in spaced or phrase.replace(" ", "") == compact for phrase in phrases)
        or any(phrase in compact for phrase in phrases if _UNSPACED.match(phrase))
    ]


def recognised(column: Column) -> Choice:
    """A name that is not plainly a given or a family name is a `full_name` until the other columns are known."""
    if not len(column.sample):
        return Choice("ignore", "it has no values")
    if column.holds_titles:
        return Choice("gender", "its titles tell Mr from Mrs")
    for role in _named(column):
        if _bears_out(role, column):
            if role == "ignore":
                return Choice("ignore", "its heading does not describe a person or an organisation")
            return Choice("full_name" if role == "name" else cast(Role, role), "its heading")
    return _by_values(column)


def _bears_out(role: str, column: Column) -> bool:
    if role in RANGES:
        return column.within(*RANGES[role]) or (role == "birth_month" and column.share(r"^\pL+$") > 0.9)
    if role == "ignore":
        return column.share(r"\pL{3}.* .*\pL{3}") < 0.5  # a `title` of several words is that of a work or a job
    if role == "identifier" and column.share(rf"{_DATE}|{_AMOUNT}") > 0.5 and column.share(r"^\d+$") < 0.5:
        return False
    return column.share(_PLAUSIBLE.get(role, _NAME)) > 0.5


def _by_values(column: Column) -> Choice:
    if column.share(r"^\S+@\S+\.\S+$") > 0.5:
        return Choice("email", BY_VALUES)
    if column.share(_DATE) > 0.7:
        return _of_dates(column)
    if column.share(_TIME_OF_DAY) > 0.7:
        return Choice("ignore", "it holds times")
    if column.share(_AMOUNT) > 0.5 and column.share(r"\.0$") < 0.9:
        return Choice("ignore", "it holds amounts")
    if column.share(_POSTCODE) > 0.6:
        return Choice("postcode", BY_VALUES)
    if column.share(_PHONE) > 0.6 and column.share(r"(?:\d\D*){7}") > 0.6 and column.share(r"^\d+$") < 1:
        return Choice("phone", BY_VALUES)
    choice = _of_codes(column) if column.share(_CODE) > 0.9 else _of_words(column)
    return choice or Choice("other", "it is not recognised, and counts for what the data shows")


def _of_dates(column: Column) -> Choice:
    dates = standardise.date(column.sample, day_first=True)
    years = dates.filter(pc.not_equal(dates, "")).cast("int64").to_numpy() // 10_000
    if len(years) and np.ptp(np.percentile(years, [10, 90])) >= 20:
        return Choice("birth_date", "its dates span a lifetime")
    return Choice("other", "it holds dates")


def _of_codes(column: Column) -> Choice | None:
    """Under a heading that says nothing, digits may as well be a phone number, which relatives share."""
    is_key = re.search(_KEY_HEADING, column.heading)
    if column.variety == 1 and (is_key or column.spread.filled >= _ENOUGH_VALUES):
        return Choice("ignore", "no value occurs twice, as in a row key")
    is_personal = is_key and not re.search(_SHARED_KEY_HEADING, column.heading)
    if is_personal and column.share(r"^.{5}") > 0.9 and column.spread.commonest <= max(30, column.spread.filled / 1000):
        return Choice("identifier", "its codes recur, each in a few rows")
    return None


def _of_words(column: Column) -> Choice | None:
    if column.share(_STREET) > 0.6 and column.variety > 0.05:
        return Choice("street", BY_VALUES)
    if column.share(rf"^{any_word([*vocabulary.GENDERS, 'm', 'f'])}$") > 0.9:
        return Choice("gender", BY_VALUES)
    varied = column.mostly_filled and column.spread.distinct >= _ENOUGH_VALUES / 2
    if varied and column.share(r"^\D+$") > 0.9 and column.known_given_names > 0.4:
        return Choice("given_name" if column.share(" ") < 0.5 else "full_name", BY_VALUES)
    return None
