"""Comparisons. Text that spells numbers or dates is compared as what it spells."""

from __future__ import annotations

import re
from collections.abc import Sequence

from siftwell.sql.coerce import as_text, parse_constant, to_one_type
from siftwell.sql.expr import (
    Constant,
    Expr,
    all_of,
    any_of,
    call,
    case,
    equal,
    joined,
    op,
    present,
    sql,
    try_cast,
    when,
)
from siftwell.sql.relation import Role, Value
from siftwell.sql.scope import Scope
from siftwell.sql.text import views
from siftwell.sql.types import TEXT, decimal

_PLAIN_DECIMAL = r" *-?(?:0|[1-9][0-9]{0,19})(?:\.[0-9]{1,18})? *"
_FEW = 8  # beyond this, one automaton is faster than a comparison with each text


def equals(scope: Scope, left: Value, right: Value) -> Expr:
    sides = to_one_type(scope, [left, right])
    if not all(value.origin and value.type == TEXT and value.role is not Role.DECLARED for value in (left, right)):
        return equal(*sides)
    # Two loaded columns: 10.5 equals 10.50 whatever else they hold, and a word or a code like 007 only itself.
    texts = [scope.let(side) for side in sides]
    as_written = when(equal(*texts), True, _same_number(*texts))
    with scope.catching():
        read = [views.ordered(scope, value, settle=False) for value in (left, right)]
        if not read[0].type.family == read[1].type.family != "text":
            return as_written
        return call("coalesce", equal(*to_one_type(scope, read)), as_written)


def _same_number(left: Expr, right: Expr) -> Expr:
    plain = all_of(op("fits", text, _PLAIN_DECIMAL) for text in (left, right))
    exact = [try_cast(text, decimal(18)) for text in (left, right)]
    return case([(plain, equal(*exact)), (all_of([present(left), present(right)]), False)])


def is_among(scope: Scope, value: Value, choices: Sequence[Value]) -> Expr:
    if any(choice.refs for choice in choices):
        value = scope.once(value)
        return any_of(equals(scope, value, choice) for choice in choices)
    value, *choices = to_one_type(scope, [value, *choices])
    texts = [choice.expr.value for choice in choices if isinstance(choice.expr, Constant)]
    if value.type == TEXT and len(texts) == len(choices):
        return text_among(value, [str(text) for text in texts])
    return sql("({0} IN {1})", value, joined(", ", choices))


def text_among(text: Expr, choices: Sequence[str]) -> Expr:
    if len(choices) <= _FEW or sum(map(len, choices)) > 100_000:
        return sql("({0} IN {1})", text, joined(", ", choices))
    return op("fits", text, "|".join(map(literal_pattern, sorted(choices))))


def literal_pattern(text: str) -> str:
    return re.sub(r"[^0-9A-Za-z\x80-\U0010ffff]", lambda found: f"\\x{ord(found[0]):02x}", text)


def in_one_order(scope: Scope, values: Sequence[Value]) -> list[Value]:
    """These values in one type, for `<` and its kin."""
    if any(value.type.family not in ("text", "missing") for value in values):
        return to_one_type(scope, values)
    if any(value.role is Role.DECLARED for value in values):
        return [as_text(scope, value) for value in values]
    words = [str(value.expr.value) for value in values if isinstance(value.expr, Constant) and value.type == TEXT]
    wordy = any(all(parse_constant(word, kind) is None for kind in ("number", "date", "time")) for word in words)
    # Against a word, computed text is simply text. A loaded column of numbers makes the word a mistake.
    ordered = [views.ordered(scope, value) if value.refs and (value.origin or not wordy) else value for value in values]
    return to_one_type(scope, ordered)
