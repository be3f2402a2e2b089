"""What can be told from the format of a value alone.

A column has far fewer formats than values, so whatever a format can answer is asked of it.
"""

from typing import NamedTuple

from siftwell.sql.functions.text import WHITE_SPACE
from siftwell.sql.text.spellings import GROUP_MARKS


class Known(NamedTuple):
    """A kind of text that has rules of its own."""

    noun: str
    format: str
    value: str


_EMAIL = r"[^@ ,;]+@[^@ ,;]+\.[^@ ,;.]{2,}"
KNOWN = {
    "email": Known("an e-mail address", _EMAIL, _EMAIL),
    "url": Known("a web address", "[Aa]{3,5}://[^ ]+", "[A-Za-z]{3,5}://[^ ]+"),
    "uuid": Known("a UUID", "[Aa9]{8}(?:-[Aa9]{4}){4}[Aa9]{8}", "(?i)[0-9a-f]{8}(-[0-9a-f]{4}){4}[0-9a-f]{8}"),
    "ip": Known("an IP address", r"9{1,3}(?:\.9{1,3}){3}", r"\d{1,3}(\.\d{1,3}){3}"),
    "postcode": Known("a UK postcode", "AA?9[A9]? 9AA", r"[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}"),
}

_SPACE = f"[{WHITE_SPACE}]"
_SPELLED_DATE = r"9{4}[-/.]99?[-/.]9|99?[-/.]99?[-/.]99|99?[-/. ]+[Aa]{3,9}[-/., ]+99|[Aa]{3,9} 99?,? 9{4}"
TRAITS = {
    "blank": f"{_SPACE}*",
    "padded": f"(?s:{_SPACE}.*|.*{_SPACE})",
    "digits": r" *[-+]?9+(?:\.9+)? *",
    "iso_date": " *9999-99-99(?:[A ]99:99(?::99)?)? *",
    # These may be in a local spelling. Reading the values settles it.
    "number": f" *[-+]?[9.,{GROUP_MARKS}]*9(?:[Aa][-+]?9+)? *",
    "date": f" *(?:{_SPELLED_DATE}).*",
    "time": " *99?:99[9:.]* ?(?:[Aa]{2})? *",
    **{name: known.format for name, known in KNOWN.items()},
}
