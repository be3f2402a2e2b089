"""How a column of text reads as numbers, dates, times or booleans, judged from its values."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias

from siftwell.sql.text import spellings
from siftwell.sql.text.spellings import Conventions, compiled, format_pattern, number_pattern, plain_pattern
from siftwell.sql.types import (
    BOOLEAN,
    DATE,
    DATETIME,
    FAST_DIGITS,
    FLOAT,
    INTEGER,
    MAX_DIGITS,
    TIME,
    Family,
    Type,
    decimal,
)

Counts: TypeAlias = Mapping[str, int]  # a value without outer spaces -> the cells that it stands for

PLACEHOLDERS = ("", "-", "--", "?", "#n/a", "n/a", "na", "nan", "nil", "none", "null", "missing", "tbd", "unknown")

# Numbers that a float would round although they are written out in full, or could not hold at all.
BEYOND_FLOAT = r" *[-+]?(?:\d{16,}|[1-9][\d.,]{18,}|0?[.,]0*[1-9]\d{17,}|.*[eE][-+]?(?:30[89]|3[1-9]\d|[4-9]\d\d)) *"
SIGN_OR_FRACTION = rf" *[-+({spellings.MINUS}][\d.,].*|[\d ]*[.,][\d., ]+-? *"
_IP_ADDRESS = r"\d{1,3}(?:\.(?:1\d\d|2[0-4]\d|25[0-5])){3}"
_DAYS, _MORE_LIKE_DAYS = 30, 5  # the most by which days vary; and how much more than the starts ends may vary
_THREE_PAIRS = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d\d")
_WITHOUT_GROUPS = str.maketrans("", "", spellings.GROUP_MARKS + ",.")
_SHAPE = str.maketrans("012345678", "9" * 9)


@dataclass(frozen=True)
class Reading:
    """One way to read a column, and how well it fits."""

    type: Type
    fitting: int = 0
    strays: int = 0
    words: int = 0  # the strays that speak for a column of text: no placeholders, and a lone word once
    example: str = ""
    codes: bool = False  # some values convert but are not numbers or dates by nature, such as 04101
    amounts: bool = False  # in spite of that, signs or fractions show that they are in order by size: +5, 09.50
    spelled: bool = False  # some values are not plainly spelled
    plain: bool = True  # ISO dates are accepted
    decimal_comma: bool = False
    odd_signs: bool = False  # some negatives are not spelled with a leading hyphen
    formats: tuple[str, ...] = ()
    ambiguous: str | None = None  # a value that has two readings
    doubtful: bool = False  # these values could be read otherwise, if a later one says so
    open_mark: bool = False  # no value has shown what a comma would mean

    @property
    def proven(self) -> bool:
        return self.fitting > 0 and not (self.strays or self.codes or self.ambiguous)

    @property
    def prevails(self) -> bool:
        """Whether this is a column of such values, though there may be strays among them."""
        return self.fitting > 0 and self.fitting >= self.words and not self.codes


def read(family: Family, values: Counts, conventions: Conventions) -> Reading:
    readers = {"number": _numbers, "date": _dates, "time": _times, "boolean": _booleans}
    reading, fitting = readers[family](values, conventions)
    count = _count(values, fitting)
    known = set(fitting)
    words = [value for value in values if value not in known and value.lower() not in PLACEHOLDERS]
    return replace(
        reading,
        amounts=reading.amounts and not (words and _matching(r"0\d.*", fitting)),  # as in 003.1 and V45.1
        fitting=count,
        strays=sum(values.values()) - count,
        words=_count(values, words) if len(words) > 1 else len(words),
        example=next(iter(fitting), ""),
    )


def _matching(pattern: str, values: Counts | list[str]) -> list[str]:
    return list(filter(compiled(pattern).fullmatch, values))


def _count(values: Counts, some: list[str]) -> int:
    return sum(values[value] for value in some)


def _booleans(values: Counts, conventions: Conventions) -> tuple[Reading, list[str]]:
    return Reading(BOOLEAN), _matching(spellings.BOOLEAN_PROOF, values)


def _numbers(values: Counts, conventions: Conventions) -> tuple[Reading, list[str]]:
    numbers = _matching(number_pattern(comma=False), values)
    comma, ambiguous, doubtful, open_mark = conventions.decimal_comma, None, False, False
    marked = any("," in value or "." in value for value in values)
    with_comma = _matching(number_pattern(comma=True), values) if marked else numbers
    if comma is None:
        only_point, only_comma = set(numbers) - set(with_comma), set(with_comma) - set(numbers)
        comma = _count(values, list(only_comma)) > _count(values, list(only_point))
        if not (only_point or only_comma):
            # 1,234 has two readings. So has 1.234, but that is also how a number is plainly spelled.
            twofold = [value for value in numbers if "," in value or "." in value]
            doubtful, open_mark = bool(twofold), True
            ambiguous = next((value for value in twofold if "," in value or conventions.doubt_points), None)
    if comma:
        numbers = with_comma
    signed = list(map(spellings.plainly_signed, numbers))
    type, too_long = _number_type(signed, "," if comma else ".")
    spelled = comma or len(_matching(spellings.PLAIN_NUMBER, numbers)) < len(numbers)
    never_numbers = too_long or _look_like_identifiers(numbers) or (conventions.holds_lists and spelled)
    codes = never_numbers or any(map(compiled(r"\+|-?0\d").match, signed))
    amounts = codes and not (never_numbers or conventions.holds_codes) and _look_like_amounts(signed)
    reading = Reading(type, codes=codes, spelled=spelled, decimal_comma=comma, ambiguous=ambiguous, doubtful=doubtful)
    return replace(reading, amounts=amounts, open_mark=open_mark, odd_signs=signed != numbers), numbers


def _number_type(numbers: list[str], mark: str) -> tuple[Type, bool]:
    """The narrowest type for these numbers, and whether some are too long to be meant as numbers."""
    if any("e" in number or "E" in number for number in numbers):
        return FLOAT, bool(_matching(BEYOND_FLOAT, numbers))
    parts = [number.partition(mark) for number in numbers]
    wholes = [whole.translate(_WITHOUT_GROUPS) for whole, _, _ in parts]
    digits = max((len(whole.lstrip("+-0")) for whole in wholes), default=0)
    scale = max((len(fraction) for _, _, fraction in parts), default=0)
    if digits + scale > MAX_DIGITS:
        return FLOAT, True
    if scale:
        return decimal(scale, FAST_DIGITS if digits + scale <= FAST_DIGITS else MAX_DIGITS), False
    if digits > FAST_DIGITS and not all(-(2**63) <= int(whole[-60:]) < 2**63 for whole in wholes):
        return decimal(0), True
    return INTEGER, False


def _look_like_identifiers(numbers: list[str]) -> bool:
    """Phone numbers such as 612 345 678 all have one shape, and no part of an IP address is above 255."""
    if numbers and all(map(compiled(_IP_ADDRESS).fullmatch, numbers)):
        return True
    if not numbers or not re.fullmatch(r"\d{3}(?:[ .]\d{3}){2,}", numbers[0]):
        return False
    return len({number.translate(_SHAPE) for number in numbers}) == 1


def _look_like_amounts(numbers: list[str]) -> bool:
    """Whether signs or fractions put them in another order than their text. A phone number's plus does not."""
    if any(number[0] in "+-" for number in numbers):
        return any(number[0] == "-" for number in numbers) or not _matching(r"\+(?:\d ?){7,}", numbers)
    widths = {len(re.split("[.,]", number)[0]) for number in numbers}
    return len(widths) > 1 and bool(_matching(SIGN_OR_FRACTION, numbers))


def _dates(values: Counts, conventions: Conventions) -> tuple[Reading, list[str]]:
    if format := conventions.date_format:
        dates = _matching(format_pattern(format), values)
        if dates or conventions.only_date_format:
            type = DATETIME if spellings.has_clock(format) else DATE
            return Reading(type, spelled=True, plain=False, formats=(format,)), dates
    plain = _matching(plain_pattern("datetime"), values)
    known = set(plain)
    others = {value: spellings.date_formats(value) for value in values if value not in known}
    order, ambiguous = _date_order(others, conventions)
    starts, ends = _spans(others) if order == "dmy" and not conventions.date_order else (_DAYS, 0)
    if ends - starts > _MORE_LIKE_DAYS:
        order, ambiguous = None, next(value for value, forms in others.items() if "mdy" not in forms and forms)
    spelled = {
        value: form for value, forms in others.items() if (form := forms.get("any") or forms.get(order or "dmy"))
    }
    if ambiguous:  # either reading will do to count the values
        spelled |= {value: "" for value, forms in others.items() if forms and value not in spelled}
    formats = tuple(sorted(set(spelled.values()) - {""}))
    timed = any(len(value) > len("2000-01-01") for value in plain) or any(map(spellings.has_clock, formats))
    reading = Reading(
        DATETIME if timed else DATE,
        codes=_past_microseconds(plain) or (conventions.holds_codes and any(map(_THREE_PAIRS.fullmatch, spelled))),
        spelled=bool(spelled),
        formats=formats,
        ambiguous=ambiguous,
        doubtful=_DAYS - starts > _MORE_LIKE_DAYS
        or (order is None and any("any" not in forms for forms in others.values() if forms)),
    )
    return reading, [*plain, *spelled]


def _date_order(dates: dict[str, dict[str, str]], conventions: Conventions) -> tuple[str | None, str | None]:
    """Whether day or month comes first if that is known, or else a value for which it matters."""
    if conventions.date_order:
        return conventions.date_order, None
    day_first = [value for value, forms in dates.items() if "dmy" in forms and "mdy" not in forms]
    month_first = [value for value, forms in dates.items() if "mdy" in forms and "dmy" not in forms]
    if bool(day_first) != bool(month_first):
        return ("dmy" if day_first else "mdy"), None
    twofold = [
        value
        for value, forms in dates.items()
        if "dmy" in forms and "mdy" in forms and len({int(n) for n in re.findall(r"\d+", value)[:2]}) == 2
    ]
    return None, next(iter(twofold + month_first), None)


def _spans(dates: dict[str, dict[str, str]]) -> tuple[int, int]:
    """By how much the starts and the ends vary of dates that could all have their year first, as 24-01-15."""
    if not all(forms.get("ymd", "").startswith("%y-%m-%d") for forms in dates.values() if forms):
        return _DAYS, 0
    parts = [re.findall(r"\d+", value) for value, forms in dates.items() if forms]
    starts, ends = ([int(numbers[place]) for numbers in parts] for place in (0, 2))
    return max(starts) - min(starts), max(ends) - min(ends)


def _times(values: Counts, conventions: Conventions) -> tuple[Reading, list[str]]:
    times = _matching(spellings.ANY_TIME, [value for value in values if ":" in value])
    plain = _matching(plain_pattern("time"), times)
    formats = tuple(sorted({spellings.clock_format(value) for value in set(times) - set(plain)}))
    return Reading(TIME, codes=_past_microseconds(plain), spelled=bool(formats), formats=formats), times


def _past_microseconds(values: list[str]) -> bool:
    return any(map(compiled(r"\.\d{6}0*[1-9]").search, values))
