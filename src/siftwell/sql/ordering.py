"""The keys that put values in their natural order.

They are kept short where the data allows it: DuckDB sorts a fifth faster, and spills less, if all fit in 24 bytes.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from siftwell.sql.expr import Expr, Ref, cast, lost, sql, try_cast, when
from siftwell.sql.relation import SortKey, Value
from siftwell.sql.scope import Scope
from siftwell.sql.text import views
from siftwell.sql.types import FAST_DIGITS, INTEGER, TEXT, decimal

_MOST_DECIMALS = 6  # with more, too many columns would not fit a short decimal


def strict_key(scope: Scope, value: Value, descending: bool) -> SortKey:
    """A stray word among numbers or dates stops the run."""
    for key in scope.input.order:
        if key.written == value.bare:
            return key._replace(descending=descending)
    return SortKey(_short(scope, scope.strictly(partial(views.by_size, scope, value))), descending)


def lenient_keys(scope: Scope, value: Value, descending: bool) -> list[SortKey]:
    """Stray words come last, and a column with two readings sorts as text."""
    with scope.catching():
        natural = views.by_size(scope, value, settle=False)
    ranks = [natural, value] if natural.type != value.type else [natural]
    return [SortKey(scope.let(rank), descending) for rank in ranks]


def key_order(scope: Scope, keys: Sequence[Value]) -> tuple[SortKey, ...]:
    """The order of groups. A key need not be a number, and 1 and 01 are two groups."""
    order: list[SortKey] = []
    for key in keys:
        ranks = lenient_keys(scope, key, False) if key.refs else [SortKey(scope.let(key))]
        reading = views.likeliest(scope, key) if len(ranks) > 1 else None
        if reading and reading.type == INTEGER and reading.proven and not reading.spelled:
            number, text = (rank.ref for rank in ranks)
            respelled = sql("({0} IS DISTINCT FROM {1})", cast(number, TEXT), text)
            if only := _assuming_never(scope, ("one spelling", key.label), respelled, number):
                ranks = [SortKey(only, written=text)]
        order += ranks
    return tuple(order)


def _short(scope: Scope, value: Value) -> Ref:
    ref, type = scope.let(value), value.type
    if type.kind != "decimal" or type.precision <= FAST_DIGITS or type.scale > _MOST_DECIMALS:
        return ref
    short = scope.let(try_cast(ref, decimal(type.scale, FAST_DIGITS)))
    return _assuming_never(scope, ("short decimals", value.label), lost(short, ref), short) or ref


def _assuming_never(scope: Scope, assumption: tuple[str, str], exception: Expr, value: Ref) -> Ref | None:
    """The value, with an alarm for the exception. None once that has gone off."""
    disproved = scope.knowledge.remember((*assumption, scope.knowledge.setting), list[bool])
    if disproved:
        return None
    return scope.let(when(exception, scope.knowledge.alarm("", lambda *_: disproved.append(True)), value))
