"""Phone numbers, as expressions for either engine."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from siftwell.contacts.home_numbers import LONGEST_PLAIN, PUNCTUATION, home_number
from siftwell.sql.expr import Expr, Operand, missing, op, present, sql, when
from siftwell.sql.functions.countries import alpha_2
from siftwell.sql.routines import listed, routine, value_routine
from siftwell.sql.scope import Scope
from siftwell.sql.types import BOOLEAN, TEXT, Type

if TYPE_CHECKING:
    import pyarrow

    from siftwell.contacts.numbering import Kind, Plan

_KIND = (("country", TEXT), ("type", TEXT), ("valid_for_region", BOOLEAN), ("possible", BOOLEAN))
_FIELDS = [*dict(_KIND), "e164"]
_PLAIN = r"^[ (]*\+?(?:[-. ()/]*[0-9]){3}[-. ()/0-9]{0,40}$"


class Phone(NamedTuple):
    """All are missing for a missing text. `e164` is there for whatever reads as a number, valid or not."""

    country: Expr
    type: Expr
    valid_for_region: Expr
    possible: Expr
    e164: Expr
    valid: Expr


def read_phone(scope: Scope, text: Expr, country: Operand) -> Phone:
    """`country`, a code or a name, is where numbers without a calling code belong."""
    text = scope.let(text)
    if not (isinstance(country, str) and (home := home_plan(country))):
        record = scope.let(_read(text, country))
        fields = {name: op("field", record, name) for name in _FIELDS}
    else:
        national, type = home_number(scope, text, home)
        left = scope.let(when(missing(type), text))
        record = scope.let(when(present(left), _read(left, country)))
        settled = (home.country, type, True, True, sql("({0} || {1})", f"+{home.code}", national))
        fields = {
            name: when(present(type), value, op("field", record, name))
            for name, value in zip(_FIELDS, settled, strict=True)
        }
    return Phone(**fields, valid=when(present(fields["possible"]), present(fields["type"])))


@lru_cache(maxsize=4096)
def home_plan(country: str | None) -> Plan | None:
    from siftwell.contacts.numbering import plan_of

    # Two territories, AC and TA, have numbers but no ISO code.
    return plan_of(alpha_2(country) or country.strip().upper()) if country else None


@value_routine(TEXT, gives=BOOLEAN)
def has_numbering_plan(country: str) -> bool:
    return home_plan(country) is not None


@routine(TEXT, TEXT, gives=Type("record", fields=(*_KIND, ("e164", TEXT))))
def _read(texts: pyarrow.Array, countries: pyarrow.Array) -> pyarrow.Array:
    import pyarrow
    import pyarrow.compute as pc

    from siftwell.contacts.numbering import NOT_A_NUMBER, classify, read_any, read_plain

    digits = texts
    for mark in PUNCTUATION:
        digits = pc.replace_substring(digits, mark, "")
    plain = pc.and_(pc.match_substring_regex(texts, _PLAIN), pc.less(pc.binary_length(texts), LONGEST_PLAIN))
    named = countries.dictionary_encode(null_encoding="encode")
    homes = list(map(home_plan, named.dictionary.to_pylist()))

    kinds: dict[Kind | None, int] = {None: 0, NOT_A_NUMBER: 1}
    found: list[int] = []
    e164: list[str | None] = []
    rows = zip(listed(pc.if_else(plain, digits, None)), named.indices.to_numpy().tolist(), strict=True)
    for row, (dialled, country) in enumerate(rows):
        home = homes[country]
        number = read_plain(dialled, home) if dialled else None
        if number is None:
            text = texts[row].as_py() or ""
            if (number := read_any(text, home)) is None:
                found.append(kinds[NOT_A_NUMBER if text.strip() else None])
                e164.append(None)
                continue
        plan, national = number
        found.append(kinds.setdefault(classify(plan, national, home), len(kinds)))
        e164.append(f"+{plan.code}{national}")

    types = [(name, pyarrow.string() if type == TEXT else pyarrow.bool_()) for name, type in _KIND]
    fields = pyarrow.array(list(kinds), pyarrow.struct(types)).take(pyarrow.array(found, pyarrow.int32())).flatten()
    return pyarrow.StructArray.from_arrays([*fields, pyarrow.array(e164, pyarrow.string())], _FIELDS)
