"""Rules that a profile suggests.

A rule is suggested if the column nearly keeps it and there is a reason to think that the rest are
faults. What merely happens to be true of today's rows, such as their greatest amount, makes no rule.
"""

from __future__ import annotations

import datetime as dt
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from siftwell.errors import counted, quoted
from siftwell.profiling import habits, masks
from siftwell.profiling.census import Family
from siftwell.profiling.columns import Column
from siftwell.profiling.model import ColumnProfile, Frequency, Profile, Suggestion, share_text
from siftwell.profiling.placeholders import MAY_BE_MEANT
from siftwell.profiling.scales import DAY, seconds, size_text
from siftwell.profiling.spread import Spread
from siftwell.profiling.writing import GROUPS, literal, name_text, rule_name
from siftwell.sql.relation import unique_names
from siftwell.sql.types import TEXT

EVIDENCE = 60  # the values, formats and outliers of each column that suggestions look at
_ENOUGH = 20  # values from which to tell a habit
_STRAYS = 0.05  # the most that may break a habit of format or value
_SLIPS = 0.001  # the most that may be missing or negative, which are often meant
_MOSTLY = 0.8
_LEAP = 10  # an absurd value is so many times as far from the median as the next one
_LONGEST_VALUE = 60
_NAMED_VALUES = 12  # in the description of a rule that lists them
_TYPE_NOUNS = {
    "integer": "a whole number",
    "number": "a number",
    "date": "a date",
    "time": "a time of day",
    "boolean": "true or false",
}
_COMPACT_DATE = re.compile(r"(1[89]|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
_NAMES_A_KEY = re.compile(r"(^|[\W_])(?i:id|key|uuid|guid|ref)$|[a-z](Id|ID)$")
_NAMES_A_CODE = re.compile(r"(?i)zip|post.?code|postal|phone|fax|ssn|soc.?sec|isbn|\bean|barcode")
_NAMES_A_SIGNED = re.compile(r"(?i)balance|change|delta|diff|profit|net|margin|temp|lat|lon|lng|offset|growth|^[xyz]$")
_NAMES_THE_PAST = re.compile(r"(?i)birth|born|dob|(ed|up)([\W_]?(at|on|date|time))$|^(created|updated|modified)")
_NAMES_THE_FUTURE = re.compile(
    r"(?i)due|expir|end|until|valid|next|plan|schedul|renew|deadline|matur|deliver|expect|estimat"
)


def suggest(profile: Profile, columns: Sequence[Column], now: dt.datetime) -> list[Suggestion]:
    """In the order of the groups, and within them of the columns."""
    found: list[Suggestion] = []
    for index, (figures, column) in enumerate(zip(profile.columns, columns, strict=True)):
        if figures.present:
            found += _Adviser(figures, column, index == 0, now).rules()
    for key in profile.keys[:1]:
        if (
            len(key) > 1
            and profile.rows >= _ENOUGH
            and all(profile[name].distinct < _MOSTLY * profile.rows for name in key)
        ):
            check = f"is_unique({', '.join(map(name_text, key))})"
            name, description = rule_name(" ".join(key), "unique"), f"{' and '.join(key)} are unique together."
            found.append(Suggestion(name, "uniqueness", key[0], check, description, "No pair repeats."))
    found.sort(key=lambda one: list(GROUPS).index(one.group))
    return [replace(one, name=name) for one, name in zip(found, unique_names(one.name for one in found), strict=True)]


@dataclass
class _Adviser:
    figures: ColumnProfile
    column: Column
    leftmost: bool
    now: dt.datetime

    @cached_property
    def name(self) -> str:
        return name_text(self.figures.name)

    @property
    def meant(self) -> int:
        return self.figures.present - self.figures.blank - sum(one.rows for one in self.stand_ins[0])

    @cached_property
    def stand_ins(self) -> tuple[list[Frequency], list[Frequency]]:
        """The placeholders that are words, and those that are numbers or dates."""
        words, sizes = list[Frequency](), list[Frequency]()
        texts = {one for one, _, size in self.column.written.suspects if size is None}
        for one in self.figures.placeholders:
            if one.value.strip().lower() not in MAY_BE_MEANT or one.rows <= _STRAYS * self.figures.present:
                (words if one in texts or not self.column.spread else sizes).append(one)
        return words, sizes

    def rule(self, group: str, ending: str, check: str, requirement: str, evidence: str) -> Suggestion:
        """`requirement` goes on from the column's name."""
        column = self.figures.name
        return Suggestion(rule_name(column, ending), group, column, check, f"{column} {requirement}.", evidence)

    def rules(self) -> Iterator[Suggestion]:
        figures, spread = self.figures, self.column.spread
        if figures.missing <= _SLIPS * figures.rows:
            filled = f"{share_text(figures.present, figures.rows)} of the rows have a value."
            yield self.rule("completeness", "present", f"{self.name} is not null", "has a value", filled)
        if figures.type in ("list", "record"):
            return
        yield from self._uniqueness()
        if figures.type == "text":
            yield from self._text()
        elif compact := self._compact_dates():
            yield compact
        elif not figures.remark:
            yield from self._type()
            if self.column.family is Family.NUMBER and _NAMES_A_CODE.search(figures.name):
                yield from self._pattern()
            elif spread and not _NAMES_A_KEY.search(figures.name):
                yield from self._range(spread)
        yield from self._placeholders()

    def _uniqueness(self) -> Iterator[Suggestion]:
        figures = self.figures
        named = bool(_NAMES_A_KEY.search(figures.name))
        repeats = figures.present - figures.distinct
        if figures.type == "integer":  # amounts are often all different by chance
            spread = self.column.spread
            key_like = self.leftmost or bool(spread and spread.high - spread.low < 2 * figures.distinct)
        else:
            formats = self.column.written.formats
            key_like = figures.type == "text" and not any(" " in one.format for one in formats)
            key_like &= self.leftmost or any(mark in formats[0].format for mark in "9@")
        if figures.type in ("integer", "text") and figures.present > 1:
            slips = named and self.leftmost and repeats <= _STRAYS * figures.present
            if slips or (
                not repeats and ((named and self.leftmost) or (figures.present >= _ENOUGH and (named or key_like)))
            ):
                found = (
                    f"An earlier value is repeated in {counted(repeats, 'row')}." if repeats else "No value repeats."
                )
                yield self.rule("uniqueness", "unique", f"is_unique({self.name})", "is unique", found)

    def _compact_dates(self) -> Suggestion | None:
        """Integers such as 20240131."""
        figures, values = self.figures, self.column.written.values
        if figures.type == "integer" and self.meant >= _ENOUGH and len(values) > 1:
            dates = sum(bool(_COMPACT_DATE.fullmatch(one.value)) for one in values)
            if dates >= _MOSTLY * len(values) and re.match(r"(1[89]|20)\d{6}", figures.median or ""):
                check = f"is_date({self.name}, '%Y%m%d')"
                found = "The values look like dates such as 20240131."
                return self.rule("types", "is_date", check, "is a date written like 20240131", found)
        return None

    def _type(self) -> Iterator[Suggestion]:
        column, kinds = self.column, self.figures.types
        fitting = column.read.rows(column.family)
        if column.stored != TEXT or fitting < _MOSTLY * self.meant:
            return
        ending = column.family.name.lower()
        check = f"is_{ending}({self.name})"
        if column.family is Family.NUMBER and kinds.get("integer", 0) >= (1 - _SLIPS) * fitting:
            ending, fitting = "integer", kinds["integer"]
        if ending not in ("number", "date"):
            check = f"{self.name} is null or try_{ending}({self.name}) is not null"
        found = f"{share_text(fitting, self.figures.present)} of the values are of this type."
        yield self.rule("types", f"is_{ending}", check, f"is {_TYPE_NOUNS[ending]}", found)

    def _text(self) -> Iterator[Suggestion]:
        figures, traits = self.figures, self.column.written.traits
        known = max(masks.KNOWN, key=lambda name: traits[name])
        if traits[known] and traits[known] >= _MOSTLY * self.meant:
            noun, _, pattern = masks.KNOWN[known]
            found = f"{share_text(traits[known], figures.present)} of the values look like {noun}."
            yield self._matching(pattern, f"is {noun}", found)
            return
        habit = [*self._listed()] or [*self._pattern()]
        yield from habit
        untidy = figures.padded + figures.blank
        if not habit and 0 < untidy <= 10 * _SLIPS * figures.present:
            found = f"White space pads {counted(untidy, 'value')}."
            check = f"{self.name} = trim({self.name}) and {self.name} <> ''"
            yield self.rule("formats", "trimmed", check, "is not blank, and has no white space at either end", found)

    def _matching(self, pattern: str, requirement: str, evidence: str) -> Suggestion:
        return self.rule("formats", "format", f"matches({self.name}, {literal(f'^{pattern}$')})", requirement, evidence)

    def _listed(self) -> Iterator[Suggestion]:
        """If values that occur once are rare, the next rows are unlikely to bring a new one."""
        census = self.column.written
        if census.distinct > EVIDENCE or self.meant < _ENOUGH or self.figures.remark or self.column.read is not census:
            return
        values = [one for one in census.values if one not in self.stand_ins[0] and one.value.strip()]
        wrong = habits.misspellings(values)
        right = [one for one in values if one not in wrong]
        rows, singles = sum(one.rows for one in right), sum(one.rows == 1 for one in right)
        short = all(len(one.value) <= _LONGEST_VALUE for one in right)
        if right and short and rows >= 10 * len(right) and singles <= 10 * _SLIPS * rows:
            check = f"{self.name} in ({', '.join(sorted(literal(one.value) for one in right))})"
            left_out = f" Left out as other spellings: {_some(wrong)}." if wrong else ""
            found = f"{share_text(rows, self.figures.present)} of the values are among these.{left_out}"
            yield self.rule("values", "known", check, f"is {_one_of([one.value for one in right])}", found)

    def _pattern(self) -> Iterator[Suggestion]:
        if self.meant < _ENOUGH or self.column.read is not self.column.written:
            return
        stand_ins = {one.value for one in self.stand_ins[0]}
        formats = [one for one in self.column.written.formats if "9" in one.format or one.example not in stand_ins]
        if (usual := habits.usual_pattern(formats, self.meant)) and usual[2] >= (1 - _STRAYS) * self.meant:
            pattern, shown, rows = usual
            forms = " or ".join(shown)
            found = f"{share_text(rows, self.figures.present)} of the values look like {forms}."
            yield self._matching(pattern, f"has a form like {forms}", found)

    def _typed(self, spread: Spread) -> str:
        """A value that does not convert is left to the rule about its type."""
        function = {"date": "date", "datetime": "datetime", "time": "time"}.get(spread.kind, "number")
        return f"try_{function}({self.name})" if self.column.stored == TEXT else self.name

    def _range(self, spread: Spread) -> Iterator[Suggestion]:
        name, typed = self.figures.name, self._typed(spread)
        strata = [one for one in self.column.read.strata if one.family == spread.family]
        if self.stand_ins[1]:
            strata = [one for one in strata if not one.suspect]
        if spread.family is Family.NUMBER and spread.rows >= _ENOUGH and not _NAMES_A_SIGNED.search(name):
            negative = sum(one.rows for one in strata if (one.low or 0) < 0)
            if {one.value for one in self.column.read.values} == {"0", "1"}:
                yield self.rule("values", "known", f"{typed} in (0, 1)", "is 0 or 1", "Every value is 0 or 1.")
            elif negative <= 2 * _SLIPS * spread.rows:
                found = f"Negative: {counted(negative, 'value')}." if negative else "No value is negative."
                yield self.rule("ranges", "not_negative", f"{typed} >= 0", "is not negative", found)
        if spread.family is Family.DATE and not _NAMES_THE_FUTURE.search(name):
            past = max((one.high or 0 for one in strata), default=0) <= seconds(self.now)
            if (_NAMES_THE_PAST.search(name) and spread.quartiles[2] <= seconds(self.now)) or (
                past and spread.rows >= _ENOUGH
            ):
                limit = "today()" if spread.kind == "date" else "now()"
                found = "No value lies in the future." if past else "The name and most values speak of the past."
                yield self.rule("ranges", "not_in_future", f"{typed} <= {limit}", "is not in the future", found)
        for side, sign, ending in ((-1, ">=", "not_too_low"), (1, "<=", "not_too_high")):
            if absurd := self._absurd(spread, side):
                bound, values = absurd
                text = size_text(bound, spread.kind)
                check = f"{typed} {sign} {text if spread.family is Family.NUMBER else literal(text)}"
                beyond = ("below", "above") if spread.family is Family.NUMBER else ("before", "after")
                found = f"Far from all other values: {_some(values)}."
                yield self.rule("ranges", ending, check, f"is not {beyond[side > 0]} {text}", found)

    def _absurd(self, spread: Spread, side: int) -> tuple[float, list[Frequency]] | None:
        """A limit inside the leap from the other values to a few far-off ones, and those."""
        outliers = [(one, size) for one, size in spread.outliers[side] if one not in self.stand_ins[1]]
        median, leap = spread.quartiles[1], _LEAP if spread.family is Family.NUMBER else _LEAP / 2
        fence = [spread.fences[side > 0]] if len(spread.outliers[side]) < EVIDENCE else []
        distances = [abs(size - median) for size in [*(size for _, size in outliers), *fence]]
        for count in range(len(distances) - 1, 0, -1):
            values, inner = [one for one, _ in outliers[:count]], distances[count]
            few = sum(one.rows for one in values) <= max(10 * _SLIPS * spread.rows, spread.rows >= _ENOUGH)
            if few and distances[count - 1] > leap * inner > 0 and spread.family is not Family.TIME:
                limit = median + side * 3 * inner
                unit = DAY if spread.family is Family.DATE else 10 ** math.floor(math.log10(inner))
                return round(limit / unit) * unit, values
        return None

    def _placeholders(self) -> Iterator[Suggestion]:
        (words, sizes), spread, checks = self.stand_ins, self.column.spread, []
        if words:
            text = self.name if self.column.stored == TEXT else f"text({self.name})"
            checks.append(f"trim({text}) not in ({', '.join(sorted({literal(one.value.strip()) for one in words}))})")
        if sizes and spread and not self.figures.remark:
            spelled = {
                one.value.strip() if spread.family is Family.NUMBER else literal(one.value.strip()) for one in sizes
            }
            checks.append(f"{self._typed(spread)} not in ({', '.join(sorted(spelled))})")
        if checks:
            found = f"Probably not real: {_some([*words, *sizes])}."
            requirement = f"is not a placeholder such as {quoted([*words, *sizes][0].value.strip(), 40)}"
            yield self.rule("placeholders", "not_placeholder", " and ".join(checks), requirement, found)


def _one_of(values: Sequence[str]) -> str:
    """Of a long list, the first ones."""
    named, others = sorted(values[:_NAMED_VALUES]), len(values) - _NAMED_VALUES
    listed = ", ".join(quoted(one) if "," in one or one != one.strip() else one for one in named)
    rest = f" or {counted(others, 'other value')}" if others > 0 else ""
    return f"one of {listed}{rest}" if len(values) > 1 else listed


def _some(values: Sequence[Frequency]) -> str:
    shown = [f"{quoted(one.value, 40)} ({counted(one.rows, 'row')})" for one in values[:5]]
    return ", ".join(shown) + (f" and {len(values) - 5} more" if len(values) > 5 else "")
