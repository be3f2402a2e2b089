"""Countries of ISO 3166-1, found by their two-letter code, three-letter code or English name.

Letter case, accents and punctuation do not matter. Text that names no country gives a missing result.
"""

import re
import unicodedata
from functools import cache

from siftwell.sql.functions.catalogue import Text, function
from siftwell.sql.relation import Value
from siftwell.sql.routines import value_routine
from siftwell.sql.scope import Scope
from siftwell.sql.types import TEXT

# Names in everyday use that the standard does not list. None of them could mean another country.
_ALSO_KNOWN_AS = {
    "AE": ["UAE"],
    "BN": ["Brunei"],
    "CD": ["DR Congo", "DRC", "Congo-Kinshasa"],
    "CG": ["Congo-Brazzaville"],
    "CI": ["Ivory Coast"],
    "CV": ["Cape Verde"],
    "FK": ["Falkland Islands"],
    "FM": ["Micronesia"],
    "GB": ["UK", "Great Britain", "Britain", "England", "Scotland", "Wales", "Northern Ireland"],
    "IE": ["Republic of Ireland"],
    "MM": ["Burma"],
    "MO": ["Macau"],
    "NL": ["Holland", "Netherlands, Kingdom of the"],
    "PS": ["Palestine"],
    "RU": ["Russia"],
    "SH": ["Saint Helena"],
    "SX": ["Sint Maarten"],
    "SZ": ["Swaziland"],
    "TL": ["East Timor"],
    "TR": ["Turkey"],
    "VA": ["Vatican", "Vatican City", "Holy See"],
    "VI": ["US Virgin Islands"],
    "XK": ["XK", "XKX", "Kosovo"],  # not in the standard, but banks and telephone networks use it
}


def alpha_2(text: str) -> str | None:
    """The two-letter code of a country, whatever the letter case, accents, spaces and punctuation."""
    key = _key(text)
    if key == "na" and text.strip().casefold() != key:  # N/A and n.a. are not Namibia
        return None
    return _codes().get(key)


def _key(text: str) -> str:
    letters = "".join(part for part in unicodedata.normalize("NFKD", text) if not unicodedata.combining(part))
    words = re.findall(r"\w+", letters.casefold().replace("&", " and "))
    return "".join({"the": "", "saint": "st"}.get(word, word) for word in words)


@cache
def _codes() -> dict[str, str]:
    import pycountry

    codes = {_key(name): code for code, names in _ALSO_KNOWN_AS.items() for name in names}
    for country in pycountry.countries:
        for field in ("alpha_2", "alpha_3", "name", "official_name", "common_name"):
            if name := dict(country).get(field):
                codes[_key(name)] = country.alpha_2
                if ", " in name:  # "Korea, Republic of"
                    codes[_key(" ".join(reversed(name.split(", ", 1))))] = country.alpha_2
    return codes


@cache
def _described(code: str) -> dict[str, str]:
    import pycountry

    country = pycountry.countries.get(alpha_2=code)
    return dict(country) if country else {"alpha_3": "XKX", "name": "Kosovo"}


@value_routine(TEXT, gives=TEXT)
def _alpha_2(text: str) -> str | None:
    return alpha_2(text)


@value_routine(TEXT, gives=TEXT)
def _alpha_3(text: str) -> str | None:
    return _described(code)["alpha_3"] if (code := alpha_2(text)) else None


@value_routine(TEXT, gives=TEXT)
def _name(text: str) -> str | None:
    return _described(code).get("common_name", _described(code)["name"]) if (code := alpha_2(text)) else None


@function
def country_code(scope: Scope, country: Text) -> Value:
    """The two-letter code."""
    return Value(_alpha_2(country), TEXT)


@function
def country_code3(scope: Scope, country: Text) -> Value:
    """The three-letter code."""
    return Value(_alpha_3(country), TEXT)


@function
def country_name(scope: Scope, country: Text) -> Value:
    """The usual English name."""
    return Value(_name(country), TEXT)
