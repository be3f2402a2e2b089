"""Countries of ISO 3166-1, found by their two-letter code, three-letter code or English name."""

import re
import unicodedata
from functools import cache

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
    "NL": ["Holland"],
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
    return _codes().get(_key(text))


def _key(text: str) -> str:
    letters = "".join(part for part in unicodedata.normalize("NFKD", text) if not unicodedata.combining(part))
    # A slash stays, so that N/A is not Namibia.
    words = re.findall(r"[\w/]+", letters.casefold().replace("&", " and "))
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
