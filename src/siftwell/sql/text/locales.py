"""How a locale spells numbers and dates, from the Unicode CLDR. The host's own is never consulted."""

import re
from functools import cache

from siftwell.errors import WorkflowError, quoted
from siftwell.sql.text.spellings import Conventions


@cache
def locale_conventions(name: str) -> Conventions:
    from babel import Locale, UnknownLocaleError
    from babel.numbers import get_decimal_symbol

    try:
        locale = Locale.parse(name.replace("-", "_"))
    except (UnknownLocaleError, ValueError):
        raise WorkflowError(f"There is no locale {quoted(name)}.", "Write it like en-GB, en-US or de-DE.") from None
    fields = re.findall("[dMy]", re.sub("'[^']*'", "", locale.date_formats["short"].pattern))
    order = "".join(dict.fromkeys(fields)).lower()
    return Conventions(decimal_comma=get_decimal_symbol(locale) == ",", date_order=order)
