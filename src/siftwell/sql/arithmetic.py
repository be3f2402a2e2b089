"""Arithmetic. Integers and decimals stay exact; overflow and division by zero are faults."""

from __future__ import annotations

import datetime as dt
import sys
from decimal import Decimal, Inexact, localcontext
from functools import partial

from siftwell.errors import DataError, WorkflowError, quoted
from siftwell.sql.coerce import as_family, as_text, as_type, checked, constant, to_one_type, too_large, widened
from siftwell.sql.expr import Constant, Expr, all_of, cast, equal, negate, op, present, sql, when
from siftwell.sql.relation import Value
from siftwell.sql.scope import Scope
from siftwell.sql.text import views
from siftwell.sql.types import DATE, DATETIME, FLOAT, INTEGER, decimal

_MAX_PRODUCT_SCALE = 20  # more decimals than this leave too few digits before the point
_MAX_EXACT_QUOTIENT_DIGITS = 6
_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
_MONTHS = {"month": 1, "year": 12}
UNITS = [*_SECONDS, *_MONTHS]


def _is_date(scope: Scope, value: Value) -> bool:
    reading = views.likeliest(scope, value) if value.refs else None
    return (reading.type if reading else value.type).family == "date"


def _numbers(scope: Scope, left: Value, right: Value) -> list[Value]:
    return [scope.once(as_family(scope, value, "number")) for value in (left, right)]


def _exactly(scope: Scope, operation: str, left: Value, right: Value) -> Value:
    left, right = to_one_type(scope, [left, right])
    type = decimal(left.type.scale) if left.type.kind == "decimal" else left.type
    operands = [scope.let(cast(value, type)) for value in (left, right)]
    if type == FLOAT:
        return _unless_overflowed(scope, op(operation, *operands), left, right)
    return checked(scope, op(operation, *operands), type, left, right)


def is_finite(number: Expr) -> Expr:
    return sql("(abs({0}) <= {1})", number, sys.float_info.max)


def _unless_overflowed(scope: Scope, result: Expr, *inputs: Value) -> Value:
    """Floats overflow into infinity without a word. An input that is not finite is merely passed on."""
    ref = scope.let(result)
    overflowed = all_of([negate(is_finite(ref)), *(is_finite(widened(value, FLOAT)) for value in inputs)])
    scope.fault(overflowed, as_text(scope, inputs[0]), partial(too_large, FLOAT, inputs))
    return Value(ref, FLOAT)


def add(scope: Scope, left: Value, right: Value) -> Value:
    for date, days in ((left, right), (right, left)):
        if _is_date(scope, date):
            return shift(scope, date, days, "day")
    return _exactly(scope, "add", *_numbers(scope, left, right))


def subtract(scope: Scope, left: Value, right: Value) -> Value:
    if _is_date(scope, right):
        return days_between(scope, right, left)
    if _is_date(scope, left):
        return shift(scope, left, negative(scope, right), "day")
    return _exactly(scope, "subtract", *_numbers(scope, left, right))


def negative(scope: Scope, value: Value) -> Value:
    value = as_family(scope, value, "number")
    if isinstance(value.expr, Constant) and isinstance(number := value.expr.value, int | float | Decimal):
        return constant(number.copy_negate() if isinstance(number, Decimal) else -number)
    return subtract(scope, constant(0), value)


def multiply(scope: Scope, left: Value, right: Value) -> Value:
    left, right = _numbers(scope, left, right)
    scale = left.type.scale + right.type.scale
    if scale > _MAX_PRODUCT_SCALE:
        left = widened(left, FLOAT)
    if FLOAT in (left.type, right.type) or left.type == right.type == INTEGER:
        return _exactly(scope, "multiply", left, right)
    operands = [scope.let(cast(value, decimal(value.type.scale))) for value in (left, right)]
    return checked(scope, op("multiply", *operands), decimal(scale), left, right)


def divide(scope: Scope, left: Value, right: Value) -> Value:
    left, right = _numbers(scope, left, right)
    if left.type != FLOAT and (factor := _exact_reciprocal(right)) is not None:
        return multiply(scope, left, constant(factor))
    _refuse_zero(scope, left, right)
    quotient = sql("({0} / nullif({1}, 0))", widened(left, FLOAT), widened(right, FLOAT))
    if FLOAT in (left.type, right.type):
        return _unless_overflowed(scope, quotient, left, right)
    return Value(quotient, FLOAT)


def _exact_reciprocal(divisor: Value) -> Decimal | None:
    """Dividing by a constant such as 100 or 4 loses nothing, so money can stay decimal."""
    number = divisor.expr.value if isinstance(divisor.expr, Constant) else None
    if not isinstance(number, int | Decimal) or not number:
        return None
    with localcontext(prec=_MAX_EXACT_QUOTIENT_DIGITS) as context:
        context.clear_flags()
        reciprocal = 1 / Decimal(number)
        return None if context.flags[Inexact] else reciprocal


def remainder(scope: Scope, left: Value, right: Value) -> Value:
    left, right = _numbers(scope, left, right)
    _refuse_zero(scope, left, right)
    return _exactly(scope, "remainder", left, right)


def _refuse_zero(scope: Scope, left: Value, right: Value) -> None:
    def describe(text: str) -> DataError:
        message = f"{quoted(text)} is divided by zero, from {right.label}."
        return DataError(message, "Divide by nullif(x, 0) to get a missing value instead.")

    scope.fault(all_of([equal(right, 0), present(left)]), as_text(scope, left), describe)


def shift(scope: Scope, date: Value, amount: Value, unit: str) -> Value:
    """A date moved by a whole number of units. The 31st moves to the end of a shorter month."""
    if unit not in UNITS:
        raise WorkflowError(f"There is no interval of {quoted(unit)}.", f"Use {', '.join(UNITS)}.")
    date = scope.once(as_family(scope, date, "date"))
    amount = scope.once(as_type(scope, amount, INTEGER))
    operation, size = ("add_months", _MONTHS[unit]) if unit in _MONTHS else ("add_seconds", _SECONDS[unit])
    steps = scope.let(op("multiply", cast(amount, INTEGER), size))
    moved = scope.let(op(operation, scope.let(cast(date, DATETIME)), steps))
    type = DATETIME if unit in ("second", "minute", "hour") else date.type
    return checked(scope, when(in_calendar(moved), cast(moved, type)), type, date, amount)


def in_calendar(moment: Expr) -> Expr:
    return sql("({0} BETWEEN {1} AND {2})", moment, dt.datetime.min, dt.datetime.max)


def days_between(scope: Scope, start: Value, end: Value) -> Value:
    days = [cast(as_family(scope, value, "date"), DATE) for value in (start, end)]
    return Value(cast(op("days_between", *days), INTEGER), INTEGER)
