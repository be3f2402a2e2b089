"""Numbers. Text is converted strictly; text that is no number is a bad value."""

from siftwell.errors import WorkflowError
from siftwell.sql.arithmetic import negative
from siftwell.sql.coerce import checked, one_of, to_one_type
from siftwell.sql.expr import call, op, sql, try_cast, when
from siftwell.sql.functions.catalogue import FixedInteger, Number, function
from siftwell.sql.relation import Value
from siftwell.sql.scope import Scope
from siftwell.sql.types import FLOAT, INTEGER, decimal

_MAX_PLACES = 18


@function
def abs_(scope: Scope, number: Number) -> Value:
    """The number without its sign."""
    number = scope.once(number)
    choices = to_one_type(scope, [negative(scope, number), number])
    return one_of(choices, when(sql("({0} < 0)", number), *choices))


@function
def round_(scope: Scope, number: Number, places: FixedInteger = 0) -> Value:
    """The number with so many decimals, halves away from zero: a decimal, or an integer if there are none.

    A float is first taken to 15 significant digits, so `round(2.01 / 2e0, 2)` is 1.01.
    """
    if abs(places) > _MAX_PLACES:
        raise WorkflowError(f"A number can be rounded to at most {_MAX_PLACES} places.")
    number = scope.once(number)
    if number.type == FLOAT:
        exact = try_cast(op("float_digits", scope.let(number)), decimal(places if places >= 0 else _MAX_PLACES))
    else:
        exact = try_cast(number, decimal(number.type.scale))
    type = decimal(places) if places > 0 else INTEGER
    return checked(scope, try_cast(call("round", exact, places), type), type, number)


def _whole(scope: Scope, direction: str, number: Value) -> Value:
    if number.type == INTEGER:
        return number
    number = scope.once(number)
    whole = when(sql("(abs({0}) < {1})", number, 9e18), try_cast(call(direction, number), INTEGER))
    return checked(scope, whole, INTEGER, number)


@function
def floor(scope: Scope, number: Number) -> Value:
    """The greatest integer that is not above the number."""
    return _whole(scope, "floor", number)


@function
def ceil(scope: Scope, number: Number) -> Value:
    """The least integer that is not below the number."""
    return _whole(scope, "ceil", number)
