"""The world's numbering plans, from `phonenumbers`, compiled so that one match classifies a number.

The answers are that library's. It also parses whatever could be read in more than one way.
"""

from __future__ import annotations

import re
from functools import cache, cached_property
from typing import TypeAlias

import phonenumbers
from phonenumbers import PhoneMetadata, PhoneNumberDesc

# Where the ranges of two types overlap, the earlier one counts.
_SPECIAL_TYPES = ("premium_rate", "toll_free", "shared_cost", "voip", "personal_number", "pager", "uan", "voicemail")
_NEVER = "(?!)"
_NATIONAL_LENGTHS = range(2, 18)

# A number's country, its type if it is valid, whether it is valid at home, and whether it is possible.
Kind: TypeAlias = tuple[str | None, str | None, bool, bool]
NOT_A_NUMBER: Kind = (None, None, False, False)


class Plan:
    """How the numbers of one region are dialled and shared out."""

    def __init__(self, metadata: PhoneMetadata) -> None:
        general = metadata.general_desc
        assert general is not None
        self.metadata = metadata
        self.whole = general
        self.country = metadata.id if metadata.id.isalpha() else None  # some codes, like +800, have none
        self.code = str(metadata.country_code)
        self.lengths = {*general.possible_length, *general.possible_length_local_only}
        self.leading_digits = re.compile(metadata.leading_digits) if metadata.leading_digits else None
        self.general = re.compile(_pattern(general))
        self.exit_code = re.compile(metadata.international_prefix or _NEVER)
        self.trunk_prefix = re.compile(metadata.national_prefix_for_parsing or _NEVER)

    @cached_property
    def ranges(self) -> dict[str, list[PhoneNumberDesc]]:
        """For each type in turn, the ranges that a number of it lies in, besides the `whole`."""
        metadata = self.metadata
        fixed, mobile = metadata.fixed_line, metadata.mobile
        types = {name: [getattr(metadata, name)] for name in _SPECIAL_TYPES}
        if metadata.same_mobile_and_fixed_line_pattern:
            types |= {"fixed_line_or_mobile": [fixed]}
        else:
            types |= {"fixed_line_or_mobile": [fixed, mobile], "fixed_line": [fixed], "mobile": [mobile]}
        return {name: all_ for name, all_ in types.items() if all(one and one.national_number_pattern for one in all_)}

    @cached_property
    def types(self) -> re.Pattern[str]:
        """Matches a valid number, in a group named after its type."""
        tests = {name: "".join(f"(?={_pattern(one)})" for one in ranges) for name, ranges in self.ranges.items()}
        groups = "|".join(f"(?P<{name}>{test})" for name, test in tests.items())
        return re.compile(f"(?={self.general.pattern})(?:{groups})")

    @cached_property
    def sharing(self) -> tuple[Plan, ...]:
        """The plans with this calling code, the main one first."""
        return _plans_with_code(self.code)

    def national(self, digits: str) -> str | None:
        """The digits without a trunk prefix, or None if that takes judgement."""
        prefix = self.trunk_prefix.match(digits)
        if prefix is None:
            return digits if len(digits) in _NATIONAL_LENGTHS else None
        rest = digits[prefix.end() :]
        return rest if prefix.lastindex is None and self.general.match(rest) else None


def _pattern(numbers: PhoneNumberDesc) -> str:
    lengths = "|".join(f"(?<=^.{{{length}}})" for length in numbers.possible_length)
    return f"(?:{numbers.national_number_pattern})$(?:{lengths})"


@cache
def plan_of(country: str | None) -> Plan | None:
    metadata = PhoneMetadata.metadata_for_region(country) if country else None
    return Plan(metadata) if metadata else None


@cache
def _plans_with_code(code: str) -> tuple[Plan, ...]:
    if code.startswith("0"):
        return ()
    if worldwide := PhoneMetadata.metadata_for_nongeo_region(int(code)):
        return (Plan(worldwide),)
    return tuple(filter(None, map(plan_of, phonenumbers.region_codes_for_country_code(int(code)))))


def read_plain(dialled: str, home: Plan | None) -> tuple[Plan, str] | None:
    """The plan and national number of three or more digits, perhaps after a plus; None if in any doubt."""
    if dialled[0] == "+":
        return _international(dialled[1:])
    if home is None:
        return None
    if exit_code := home.exit_code.match(dialled):
        return _international(dialled[exit_code.end() :])
    if dialled.startswith(home.code) and not home.general.match(dialled):
        rest = dialled[len(home.code) :]
        plain = home.general.match(rest) and not home.trunk_prefix.match(rest)
        return _international(dialled) if plain else None
    national = home.national(dialled)
    return (home, national) if national else None


def _international(digits: str) -> tuple[Plan, str] | None:
    for length in (1, 2, 3) if digits else ():
        if plans := _plans_with_code(digits[:length]):
            national = plans[0].national(digits[length:])
            return (plans[0], national) if national else None
    return None


def read_any(text: str, home: Plan | None) -> tuple[Plan, str] | None:
    """The plan and national number of any text; None if it is no number."""
    try:
        number = phonenumbers.parse(text, home.country if home else None)
    except phonenumbers.NumberParseException:
        return None
    return _plans_with_code(str(number.country_code))[0], phonenumbers.national_significant_number(number)


def classify(plan: Plan, national: str, home: Plan | None) -> Kind:
    plans = plan.sharing
    owner = valid = None
    for other in plans:
        if other.leading_digits is None or other.leading_digits.match(national) or len(plans) == 1:
            valid = other.types.match(national)
            if valid or other.leading_digits or len(plans) == 1:
                owner = other
                break
    at_home = valid if owner is home else home in plans and home and home.types.match(national)
    return (
        owner.country if owner else None,
        valid.lastgroup if valid else None,
        bool(at_home),
        len(national) in plans[0].lengths,
    )
