"""Whether a number has the right form and check digits. That does not show that it was ever issued.

Spaces, hyphens and points between its parts are allowed. Any other text is false, never a bad value.
"""

from __future__ import annotations

import importlib
import re
from functools import cache
from typing import TYPE_CHECKING, Any

from siftwell.errors import unknown
from siftwell.sql.expr import Expr, Ref, call, op, present, sql, when
from siftwell.sql.functions.catalogue import FixedText, Text, function
from siftwell.sql.functions.countries import alpha_2
from siftwell.sql.relation import Value
from siftwell.sql.routines import Routine, routine, value_routine
from siftwell.sql.scope import Scope
from siftwell.sql.types import BOOLEAN, TEXT

if TYPE_CHECKING:
    import pyarrow

_WIDTH = 34  # of the longest IBAN. Leading zeros change none of the sums.
_LONGEST = 100
_IBAN_CLASSES = {"n": "[0-9]", "a": "[A-Z]", "c": "[0-9A-Z]"}


def _compact(scope: Scope, text: Value) -> Ref:
    return scope.let(op("remove", text, "[- .\t\u00a0\u202f\u2010-\u2013]"))


def _checked(scope: Scope, number: Ref, form: str, check: Routine, arranged: Expr | None = None) -> Value:
    """The check sees only numbers of the right form, and so a table of ASCII characters."""
    formed = scope.let(op("fits", number, form))
    holds = check(call("lpad", when(formed, arranged or number, ""), _WIDTH, "0"))
    return Value(when(present(number), sql("({0} AND {1})", formed, holds)), BOOLEAN)


def _places(numbers: pyarrow.Array) -> Any:
    """A row for each place, from the last, with its value in each number: A is 10."""
    import numpy
    import pyarrow

    fixed = numbers.cast(pyarrow.binary(_WIDTH))
    codes = numpy.frombuffer(fixed.buffers()[1], numpy.uint8, len(fixed) * _WIDTH, fixed.offset * _WIDTH)
    values = codes - numpy.uint8(ord("0")) - (codes >= ord("A")) * numpy.uint8(7)
    return values.reshape(-1, _WIDTH).T[::-1].astype(numpy.int16, order="C")


@routine(TEXT, gives=BOOLEAN, distinct=False)
def _luhn(numbers: pyarrow.Array) -> pyarrow.Array:
    import pyarrow

    digits = _places(numbers)
    doubled = digits[1::2] * 2 - (digits[1::2] > 4) * digits.dtype.type(9)
    return pyarrow.array((digits[::2].sum(0) + doubled.sum(0)) % 10 == 0)


@routine(TEXT, gives=BOOLEAN, distinct=False)
def _gs1(numbers: pyarrow.Array) -> pyarrow.Array:
    import pyarrow

    digits = _places(numbers)
    return pyarrow.array((digits[::2].sum(0) + 3 * digits[1::2].sum(0)) % 10 == 0)


@routine(TEXT, gives=BOOLEAN, distinct=False)
def _mod_97(numbers: pyarrow.Array) -> pyarrow.Array:
    import numpy
    import pyarrow

    rest = numpy.zeros(len(numbers), numpy.int16)
    for values in _places(numbers)[::-1]:
        rest = (numpy.where(values > 9, rest * 100, rest * 10) + values) % 97
    return pyarrow.array(rest == 1)


@cache
def _iban_form() -> str:
    from stdnum import numdb

    def layout(registered: str) -> str:  # such as 4!a6!n8!n
        return re.sub(r"(\d+)!([nac])", lambda part: f"{_IBAN_CLASSES[part[2]]}{{{part[1]}}}", registered)

    check = "(?:0[2-9]|[1-8][0-9]|9[0-8])"
    return "|".join(country + check + layout(facts["bban"]) for _, country, _, facts, _ in numdb.get("iban").prefixes)


@function
def is_iban(scope: Scope, text: Text) -> Value:
    """Whether it is an IBAN, with its country's length and layout, in any letter case."""
    number = scope.let(op("upper", _compact(scope, text)))
    return _checked(scope, number, _iban_form(), _mod_97, sql("(substr({0}, 5) || substr({0}, 1, 4))", number))


@function
def is_card(scope: Scope, text: Text) -> Value:
    """Whether it is a payment card's number: 12 to 19 digits, the first not 0, that pass the Luhn check."""
    return _checked(scope, _compact(scope, text), "[1-9][0-9]{11,18}", _luhn)


@function
def is_gtin(scope: Scope, text: Text) -> Value:
    """Whether it is a product's bar code number (EAN, UPC or GTIN) of 8, 12, 13 or 14 digits."""
    return _checked(scope, _compact(scope, text), "[0-9]{8}|[0-9]{12,14}", _gs1)


@cache
def _validator(kind: str) -> Any:
    return importlib.import_module(f"stdnum.{kind}").is_valid


def _is_valid(text: str, kind: str) -> bool:
    try:
        return len(text) <= _LONGEST and bool(_validator(kind)(text))
    except (ValueError, LookupError, ArithmeticError):  # some validators trip over text far from their form
        return False


_identifier = value_routine(TEXT, TEXT, gives=BOOLEAN)(_is_valid)


@value_routine(TEXT, TEXT, gives=BOOLEAN)
def _vat(text: str, country: str) -> bool:
    code = alpha_2(country) or country.strip().upper().replace("EL", "GR").replace("XI", "GB")
    prefix = text.strip()[:2].upper()
    prefixed = {"EL": "GR", "XI": "GB"}.get(prefix, prefix) == code
    return len(code) == 2 and _is_valid(text if prefixed else code + text, "vatin")


@function
def is_vat(scope: Scope, text: Text, country: Text | None = None) -> Value:
    """Whether it is a VAT number, which starts with its country's two letters.

    With a country (a code or name), it has to be of that country, and may lack the letters.
    """
    return Value(_vat(text, country) if country else _identifier(text, "vatin"), BOOLEAN)


@function
def is_identifier(scope: Scope, text: Text, kind: FixedText) -> Value:
    """Whether it is a number of a kind such as `'isbn'`, `'isin'`, `'lei'`, `'bic'`, `'gb.nhs'` or `'us.ssn'`.

    The kinds are the [formats of python-stdnum](https://arthurdejong.org/python-stdnum/formats).
    """
    name = kind.lower()
    try:
        # Python's words get an underscore in the library: in_.pan
        name = re.sub(r"^(in|is)\.", r"\1_.", name) if re.fullmatch(r"[a-z]\w*(\.[a-z]\w*)?", name) else "?"
        _validator(name)
    except (ImportError, AttributeError):
        from stdnum.util import get_number_modules

        known = [vars(module)["__name__"].removeprefix("stdnum.") for module in get_number_modules()]
        raise unknown("kind of identifier", kind, known) from None
    return Value(_identifier(text, name), BOOLEAN)
