"""Comparisons. Text that spells numbers or dates is compared as what it spells."""

from __future__ import annotations

import re
from collections.abc import Sequence
from decimal import Decimal

from siftwell.sql.coerce import as_family, as_text, parse_constant, to_one_type, widened
from siftwell.sql.expr import (
    Constant,
    Expr,
    Ref,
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
from siftwell.sql.types import INTEGER, TEXT, decimal

_PLAIN_DECIMAL = r" *-?(?:0|[1-9][0-9]{0,19})(?:\.[0-9]{1,18})? *"
_FEW = 8  # beyond this, one automaton is faster than a comparison with each text


def equals(scope: Scope, left: Value, right: Value) -> Expr:
    for cell, other in ((left, right), (right, left)):
        if cell.origin and _is_text_constant(other):
            return any_of(equal(spelling, other) for spelling in _spellings(scope, cell, [other]))
    sides = [left, right]
    if not all(value.origin and value.type == TEXT and value.role is not Role.DECLARED for value in sides):
        return equal(*to_one_type(scope, sides))
    # Two loaded columns: 10.5 equals 10.50 whatever else they hold, and a word or a code like 007 only itself.
    with scope.catching():
        read = [views.ordered(scope, value, settle=False) for value in sides]
        # Text that `ordered` hands back is watched for values that would make it read otherwise.
        watched = [seen if seen.type == TEXT else value for seen, value in zip(read, sides, strict=True)]
        texts = [scope.let(as_text(scope, value)) for value in watched]
        as_written = when(equal(*texts), True, same_number(*texts))
        if not read[0].type.family == read[1].type.family != "text":
            return as_written
        return call("coalesce", equal(*to_one_type(scope, read)), as_written)


def _is_text_constant(value: Value) -> bool:
    return value.type == TEXT and isinstance(value.expr, Constant)


def _number_pattern(value: Value) -> str | None:
    """The plain spellings of a constant number."""
    if not (isinstance(value.expr, Constant) and value.type.family == "number"):
        return None
    whole, _, fraction = format(Decimal(str(value.expr.value)), "f").partition(".")
    return whole + (rf"\.{fraction.rstrip('0')}0*" if fraction.strip("0") else r"(?:\.0+)?")


def _spellings(scope: Scope, cell: Value, constants: Sequence[Value]) -> list[Ref]:
    """A loaded cell as it was written and, if that may differ, plainly spelled. A constant can give either."""
    texts = [str(constant.expr.value) for constant in constants if isinstance(constant.expr, Constant)]
    if not any(re.search("[0-9]", text) for text in texts):  # only numbers, dates and times are respelled
        return [scope.let(cell)]
    return list(dict.fromkeys(map(scope.let, (views.for_matching(scope, cell), cell))))


def same_number(left: Expr, right: Expr) -> Expr:
    """Whether two texts spell one number plainly. A code such as 007 spells none."""
    plain = all_of(op("fits", text, _PLAIN_DECIMAL) for text in (left, right))
    exact = [try_cast(text, decimal(18)) for text in (left, right)]
    return case([(plain, equal(*exact)), (all_of([present(left), present(right)]), False)])


def is_among(scope: Scope, value: Value, choices: Sequence[Value]) -> Expr:
    if any(choice.refs for choice in choices):
        value = scope.once(value)
        return any_of(equals(scope, value, choice) for choice in choices)
    numbers = [pattern for choice in choices if (pattern := _number_pattern(choice))]
    if value.type == TEXT and numbers and any(map(_is_text_constant, choices)):
        # A list of codes, such as 04101 and 90210. No cell has to be a number, and 4101 is not among them.
        value = scope.once(value)
        others = [choice for choice in choices if not _number_pattern(choice)]
        plain = views.for_matching(scope, value)
        return any_of([is_among(scope, value, others), op("fits", plain, f" *(?:{'|'.join(numbers)}) *")])
    if value.origin and all(map(_is_text_constant, choices)):
        words = [str(choice.expr.value) for choice in choices if isinstance(choice.expr, Constant)]
        return any_of(text_among(spelling, words) for spelling in _spellings(scope, value, choices))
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
        return _against_limits(scope, values) or to_one_type(scope, values)
    if any(value.role is Role.DECLARED for value in values):
        return [as_text(scope, value) for value in values]
    words = [str(value.expr.value) for value in values if isinstance(value.expr, Constant) and value.type == TEXT]
    wordy = any(all(parse_constant(word, kind) is None for kind in ("number", "date", "time")) for word in words)
    # Against a word, computed text is simply text. A loaded column of numbers makes the word a mistake.
    ordered = [views.by_size(scope, value) if value.refs and (value.origin or not wordy) else value for value in values]
    return to_one_type(scope, ordered)


def _against_limits(scope: Scope, values: Sequence[Value]) -> list[Value] | None:
    """A number and whole constants. They take its type if they fit, since the widest decimal is slow to compare."""
    value, *others = values
    limits = [one.expr.value for one in others if isinstance(one.expr, Constant) and one.type == INTEGER]
    if len(limits) < len(others) or value.type.family not in ("text", "number"):
        return None
    number = as_family(scope, value, "number")
    room = 10 ** (number.type.precision - number.type.scale) if number.type.kind == "decimal" else 0
    if all(isinstance(limit, int) and abs(limit) < room for limit in limits):
        return [number, *(widened(one, number.type) for one in others)]
    return to_one_type(scope, [number, *others])
