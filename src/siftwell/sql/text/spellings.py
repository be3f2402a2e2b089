"""The ways in which numbers, dates and times are spelled.

Each pattern is read alike by Python, RE2 and Java, so the sample (in Python) and the whole column
(in the engine) are judged by the same ones.
"""

from __future__ import annotations

import datetime as dt
import re
from dataclasses import dataclass, field, replace
from functools import cache

from siftwell.errors import WorkflowError, quoted
from siftwell.sql import defaults

_BIRTH = r"birth|geburt|geboorte|naissance|nacimiento|nascita|nascimento|(?<![a-z])(?:d.?o.?b|born)(?![a-z])"
_AHEAD = r"expir|expect|estimat|next|due|renew|until|valid|prévue|prevista|voraus"
_DAY = r"(?<![a-z])(?:dat[eau]|day|dt|fecha)"
_CODE = rf"^(?!.*{_DAY}).*(?:code|version|(?<![a-z])(?:id|sku|ref|reference|no|nr|number))[^a-z]*$"
_LIST = r"(?:codes|(?<![a-z])(?:ids|skus|refs))[^a-z]*$"


@dataclass(frozen=True)
class Conventions:
    """What a workflow says about spellings. None leaves a choice to the values."""

    decimal_comma: bool | None = None
    date_order: str | None = None  # "dmy", "mdy" or "ymd"
    date_format: str | None = None
    only_date_format: bool = False  # also in a column where no value has that format
    doubt_points: bool = False  # in this file, 1.234 may well be a thousand and more
    # The earliest year that two digits can mean or, below 100, how long before the run that is.
    watershed: int = field(default_factory=defaults.watershed.get)
    watershed_is_given: bool = field(default=False, compare=False)
    past: bool = field(default=False, compare=False)  # no year of two digits is after the run's
    holds_codes: bool = field(default=False, compare=False)  # 20-10-15 is no date
    holds_lists: bool = field(default=False, compare=False)  # 101,102,103 is no number

    def of_column(self, heading: str) -> Conventions:
        """With what the heading tells: nobody was born next year, and a sort code is no date."""
        words = re.sub("(?<=[a-z])(?=[A-Z])", " ", heading).lower()
        is_birth = re.search(_BIRTH, words) and not re.search(_AHEAD, words) and not self.watershed_is_given
        codes, lists = (re.search(pattern, words) is not None for pattern in (_CODE, _LIST))
        return replace(self, past=self.past or bool(is_birth), holds_codes=codes, holds_lists=lists)

    def last_year(self, this_year: int) -> int:
        """The latest year that two digits can mean."""
        last = (this_year - self.watershed if self.watershed < 100 else self.watershed) + 99
        return min(last, this_year) if self.past else last


def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def padded(pattern: str) -> str:
    return f" *(?:{pattern}) *"


# Numbers

GROUP_MARKS = " \u00a0\u202f'\u2019"
MINUS = "\u2212"
EXPONENT = r"[eE][-+]?\d{1,3}"
PLAIN_NUMBER = rf"[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:{EXPONENT})?"


def number_pattern(*, comma: bool, scale: int | None = None, codes: bool = True, signs: bool = True) -> str:
    """Numbers with at most `scale` decimals; with None, any number, exponents included.

    `codes` admits a leading zero or plus, which can be converted but prove no type.
    `signs` admits the other ways to spell a negative: a true minus sign, (3.75) and 3.75-.
    """
    mark, group = (",", r"\.") if comma else (r"\.", ",")
    wholes = [
        r"\d+" if codes else r"0|[1-9]\d*",
        rf"[1-9]\d{{0,2}}(?:(?:{group}\d{{3}})+|(?:[{GROUP_MARKS}]\d{{3}})+)",
        *([] if comma else [r"[1-9]\d?(?:,\d\d)+,\d{3}"]),  # lakhs and crores
    ]
    number = f"(?:{'|'.join(wholes)})"
    amounts = [rf"[1-9]\d{{0,2}}(?:{group}\d{{3}})+"]  # without any mark, (1) is more likely a footnote
    if scale != 0:
        fraction = mark + (r"\d+" if scale is None else rf"\d{{1,{scale}}}")
        number = f"(?:{number}(?:{fraction})?|{fraction})"
        amounts.append(rf"(?:0|[1-9]\d*|[1-9]\d{{0,2}}(?:[{group}{GROUP_MARKS}]\d{{3}})+){fraction}")
    sign = f"[-{'+' * codes}{MINUS * signs}]?"
    usual = sign + number + (f"(?:{EXPONENT})?" if scale is None else "")
    return rf"{usual}|\((?:{'|'.join(amounts)})\)|(?:{'|'.join(amounts)})-" if signs else usual


def plainly_signed(number: str) -> str:
    return "-" + number.strip(f"(){MINUS}-") if number[0] in ("(", MINUS) or number[-1] == "-" else number


ANY_NUMBER = f"{number_pattern(comma=False)}|{number_pattern(comma=True)}"

# Booleans

TRUE_WORDS, FALSE_WORDS = ("true", "t", "yes", "y", "1"), ("false", "f", "no", "n", "0")
BOOLEAN_PROOF = "(?i:true|false)"

# Dates and times

_MONTH_NAMES = "January February March April May June July August September October November December"
_DAY_NAMES = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"


def _names(names: str, letters: int | None = None) -> str:
    return f"(?i:{'|'.join(name[:letters] for name in names.split())})"


_ZONE_NAME = r"(?:\[[A-Za-z0-9_/+-]+\])?"
_DIRECTIVES = {
    "Y": r"(?:[1-9]\d{3}|0[1-9]\d\d|00[1-9]\d|000[1-9])",
    "y": r"\d\d",
    "m": r"(?:0?[1-9]|1[0-2])",
    "d": r"(?:0?[1-9]|[12]\d|3[01])",
    "j": r"\d{3}",
    "b": _names(_MONTH_NAMES, 3),
    "B": _names(_MONTH_NAMES),
    "a": _names(_DAY_NAMES, 3),
    "A": _names(_DAY_NAMES),
    "H": r"(?:[01]?\d|2[0-3])",
    "I": r"(?:0?[1-9]|1[0-2])",
    "M": r"[0-5]\d",
    "S": r"[0-5]\d",
    "f": r"\d{1,6}",
    "p": "(?i:am|pm)",
    "z": r"[-+](?:0\d|1[0-4])(?::?[0-5]\d)?" + _ZONE_NAME,
    "%": "%",
}
_DIRECTIVE = re.compile(r"%-?(.?)|(.)", re.DOTALL)


@cache
def format_pattern(format: str) -> str:
    """The values that a strftime format describes. The engine's own parser accepts more."""
    if "%" not in format:
        raise WorkflowError(f"The date format {quoted(format)} has no % in it.", "Write it like '%d/%m/%Y'.")
    parts = []
    for piece in _DIRECTIVE.finditer(format):
        letter, literal = piece.groups()
        if literal is not None:
            parts.append(literal if literal.isalnum() or not literal.isascii() else f"\\x{ord(literal):02x}")
        elif letter not in _DIRECTIVES:
            known = " ".join(f"%{name}" for name in _DIRECTIVES)
            raise WorkflowError(f"{quoted(piece[0])} is not part of a date format.", f"Use {known}.")
        else:
            beside_digits = re.search(r"%[YymdHIMS]$", format[: piece.start()]) or re.match(
                r"%[YymdHIMS]", format[piece.end() :]
            )
            pattern = _DIRECTIVES[letter]
            if beside_digits and "-" not in piece[0]:
                pattern = pattern.replace("0?", "0").replace("[01]?", "[01]")
            parts.append(pattern)
    return "".join(parts) + (_ZONE_NAME if format.endswith("Z") else "")


def has_clock(format: str) -> bool:
    return re.search("%-?[HIMS]", format) is not None


def _piece(directive: str) -> str:
    return _DIRECTIVES[directive]


_ISO_DATE = format_pattern("%Y%m%d").replace(")(?:0", ")-(?:0")
_ISO_CLOCK = r"(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.FRACTION)?)?"


def plain_pattern(kind: str, *, codes: bool = True) -> str:
    """ISO spellings. `codes` admits digits past the microsecond, which convert but prove no type."""
    clock = _ISO_CLOCK.replace("FRACTION", r"\d{1,9}" if codes else r"\d{1,6}0{0,3}")
    if kind == "time":
        return rf"{clock}|\d:[0-5]\d"
    with_seconds = clock.removesuffix("?")
    return _ISO_DATE if kind == "date" else f"{_ISO_DATE}(?:[T ](?:{clock}|{with_seconds}Z))?"


_MONTH = f"(?:{_piece('B')}|{_piece('b')})"
_YEAR = f"(?:{_piece('Y')}|{_piece('y')})"
_DATE = "|".join([
    rf"{_piece('Y')}[-/.]{_piece('m')}[-/.]{_piece('d')}",
    rf"\d\d?[-/.]\d\d?[-/.]{_piece('Y')}|\d\d?/\d\d?/\d\d|\d\d[-.]\d\d[-.]\d\d",
    rf"{_piece('d')}(?:[-/. ]|\. ){_MONTH}(?:[-/. ]|, ){_YEAR}",
    rf"{_MONTH} {_piece('d')},? {_piece('Y')}",
])  # fmt: skip
_CLOCK = rf"{_piece('H')}:[0-5]\d(?::[0-5]\d(?:\.\d{{1,6}})?)?(?: ?{_piece('p')})?"
_COMPACT_CLOCK = rf"{_piece('H')}[0-5]\d|(?:[01]\d|2[0-3])[0-5]\d[0-5]\d(?:\.\d{{1,6}})?"
_ZONE = rf"Z{_ZONE_NAME}| ?{_piece('z')}| UTC"
_SPELLED_DATE = f"({_DATE})(?:(T| |, )({_CLOCK}|{_COMPACT_CLOCK})({_ZONE})?)?"
_ROUGHLY_A_DATE = re.compile(r"\d+[-/.]\d+[-/.]\d|\d\d?\W+\w{3,9}\W+\d|\w{3,9} \d")  # far quicker to compile

ANY_DATE = f"{plain_pattern('datetime')}|{_SPELLED_DATE}"
ANY_TIME = f"{plain_pattern('time')}|{_CLOCK}"


def clock_format(text: str) -> str:
    if ":" not in text:
        return {3: "%-H%M", 4: "%H%M", 6: "%H%M%S"}.get(len(text), "%H%M%S.%f")
    digits = text.rstrip("AaPpMm ")
    format = ":%M" + (":%S" if digits.count(":") == 2 else "") + (".%f" if "." in digits else "")
    return f"%H{format}" if digits == text else f"%I{format}{' ' if ' ' in text else ''}%p"


def date_formats(text: str) -> dict[str, str]:
    """The strftime formats in which this text is a date, by the order of day, month and year.

    A spelling that shows its own order is under the key "any".
    """
    found = _ROUGHLY_A_DATE.match(text) and compiled(_SPELLED_DATE).fullmatch(text)
    if not found:
        return {}
    date, between, clock, zone = found.groups()
    rest = between + clock_format(clock) if clock else ""
    if zone:
        rest += re.sub(r"\[.*", "", re.sub(r"[-+]\d.*", "%z", zone))
    first, gap, second, other_gap, third = re.split(r"([^0-9A-Za-z]+)", date)
    year = "%Y" if len(third) == 4 else "%y"
    if len(first) == 4 and first.isdigit():
        orders = {"any": ("%Y", "%m", "%d")}
    elif first.isalpha():
        orders = {"any": ("%b" if len(first) == 3 else "%B", "%d", year)}
    elif second.isalpha():
        orders = {"any": ("%d", "%b" if len(second) == 3 else "%B", year)}
    else:
        orders = {"dmy": ("%d", "%m", year), "mdy": ("%m", "%d", year), "ymd": ("%y", "%m", "%d")}
    formats = {order: f"{a}{gap}{b}{other_gap}{c}{rest}" for order, (a, b, c) in orders.items()}
    return {order: form for order, form in formats.items() if compiled(format_pattern(form)).fullmatch(text)}


def parse_plain(text: str, kind: str) -> dt.date | dt.time | None:
    """A date, datetime or time that a workflow spells in ISO form."""
    if not compiled(plain_pattern(kind)).fullmatch(text):
        return None
    try:
        if kind == "time":
            return dt.time.fromisoformat(text.zfill(5))
        moment = dt.datetime.fromisoformat(text.removesuffix("Z"))
    except ValueError:
        return None
    return moment.date() if len(text) == len("2000-01-01") else moment
