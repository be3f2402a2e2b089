"""Numbers. Text is converted strictly; text that is no number is a bad value."""

from decimal import Decimal

from siftwell.errors import DataError, WorkflowError
from siftwell.sql.arithmetic import is_finite, negative, remainder
from siftwell.sql.coerce import as_text, checked, one_of, to_one_type, widened
from siftwell.sql.expr import Expr, call, case, cast, lost, op, present, sql, try_cast, when
from siftwell.sql.functions.catalogue import FixedInteger, Number, function
from siftwell.sql.relation import Value
from siftwell.sql.scope import Scope
from siftwell.sql.types import FLOAT, INTEGER, decimal

_MAX_PLACES = 18
_QUICK_PLACES = 10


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
    _check_places(places)
    number = scope.once(number)
    if number.type == FLOAT:
        exact = try_cast(op("float_digits", scope.let(number)), decimal(places if places >= 0 else _MAX_PLACES))
    else:
        exact = try_cast(number, decimal(number.type.scale))
    type = decimal(places) if places > 0 else INTEGER
    rounded = try_cast(call("round", exact, places), type)
    if number.type == FLOAT and 0 <= places <= _QUICK_PLACES:
        # Going through the digits is many times slower, and matters only close to a half.
        scaled = scope.let(sql("({0} * {1})", number, 10.0**places))
        clear = sql("(abs({0}) < {1} AND abs({0} - round({0})) < {2})", scaled, 1e11, 0.499)
        units = try_cast(try_cast(call("round", scaled), INTEGER), decimal(0, 12))
        quick = sql("({0} * {1})", units, cast(Decimal(1).scaleb(-places), decimal(places, places + 1)))
        rounded = when(clear, cast(quick, type), rounded)
    return checked(scope, rounded, type, number)


def _check_places(places: int) -> None:
    if abs(places) > _MAX_PLACES:
        raise WorkflowError(f"A number can be rounded to at most {_MAX_PLACES} places.")


@function
def truncate(scope: Scope, number: Number, places: FixedInteger = 0) -> Value:
    """As `round`, but the further decimals are cut off."""
    _check_places(places)
    number = scope.once(number)
    scale = max(_MAX_PLACES if number.type == FLOAT else number.type.scale, places)
    exact = scope.let(
        try_cast(op("float_digits", scope.let(number)) if number.type == FLOAT else number, decimal(scale))
    )
    rest = scope.let(op("remainder", exact, cast(Decimal(1).scaleb(-places), decimal(scale))))
    type = decimal(places) if places > 0 else INTEGER
    return checked(scope, try_cast(op("subtract", exact, rest), type), type, number)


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


@function
def sign(scope: Scope, number: Number) -> Value:
    """-1, 0 or 1."""
    ref = scope.let(number)
    return Value(
        cast(case([(sql("({0} < 0)", ref), -1), (sql("({0} > 0)", ref), 1), (present(ref), 0)]), INTEGER), INTEGER
    )


@function
def mod(scope: Scope, number: Number, divisor: Number) -> Value:
    """The remainder, with the sign of the number. The same as `number % divisor`."""
    return remainder(scope, number, divisor)


def _float(scope: Scope, number: Value) -> Value:
    return scope.once(widened(number, FLOAT))


def _real(scope: Scope, name: str, result: Expr, *inputs: Value) -> Value:
    """A result that is missing or not finite, though its inputs are there, is a fault."""
    ref = scope.let(result)
    ref = scope.let(when(is_finite(ref), ref))
    scope.fault(
        lost(ref, *inputs),
        as_text(scope, inputs[0]),
        lambda text: DataError(f"{name}() has no result for {text}, from {inputs[0].label}."),
    )
    return Value(ref, FLOAT)


def _above_zero(scope: Scope, name: str, number: Value, comparison: str = ">") -> Value:
    number = _float(scope, number)
    return _real(scope, name, call(name, when(sql(f"({{0}} {comparison} 0)", number), number)), number)


@function
def power(scope: Scope, number: Number, exponent: Number) -> Value:
    """The number raised to a power, as a float. It is a bad value if that is not real, or too large."""
    inputs = _float(scope, number), _float(scope, exponent)
    return _real(scope, "power", op("power", *inputs), *inputs)


@function
def sqrt(scope: Scope, number: Number) -> Value:
    """The square root, as a float. A negative number is a bad value."""
    return _above_zero(scope, "sqrt", number, ">=")


@function
def exp(scope: Scope, number: Number) -> Value:
    """e raised to a power, as a float."""
    number = _float(scope, number)
    return _real(scope, "exp", call("exp", number), number)


@function
def ln(scope: Scope, number: Number) -> Value:
    """The natural logarithm, as a float. Zero or less is a bad value."""
    return _above_zero(scope, "ln", number)


@function
def log10(scope: Scope, number: Number) -> Value:
    """The logarithm to base 10, as a float. Zero or less is a bad value."""
    return _above_zero(scope, "log10", number)
