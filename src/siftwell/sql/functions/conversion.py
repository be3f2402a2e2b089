"""Conversion. Nothing is rounded or cut. The `try_` forms give missing for a bad value."""

from functools import partial

from siftwell.errors import WorkflowError
from siftwell.sql.coerce import as_family, as_type, parse_constant, widened
from siftwell.sql.expr import Constant, cast, op, present, when
from siftwell.sql.functions.catalogue import Anything, FixedText, function
from siftwell.sql.functions.logic import first_that_holds
from siftwell.sql.relation import Value
from siftwell.sql.scope import Scope
from siftwell.sql.text.spellings import PLAIN_NUMBER, Conventions, format_pattern, padded, plain_pattern
from siftwell.sql.types import BOOLEAN, DATE, DATETIME, FLOAT, INTEGER, TEXT, TIME, Family

_LIKE_A_DATE = r" *(?:[0-9]+[-/. ]|[A-Za-z]{3,9} [0-9]).*"


def _moment(scope: Scope, value: Value, format: str | None) -> Value:
    if format is None:
        return as_family(scope, value, "date")
    format_pattern(format)
    text = value if value.type == TEXT else as_type(scope, value, TEXT)
    return _as_spelled(scope, text, "date", Conventions(date_format=format, only_date_format=True))


def _as_spelled(scope: Scope, value: Value, family: Family, conventions: Conventions) -> Value:
    if not (value.respelled and value.type == TEXT):
        return as_family(scope, value, family, conventions)
    value = scope.once(value)
    is_plain = op("fits", value, padded(PLAIN_NUMBER if family == "number" else plain_pattern("datetime")))
    plainly = (lambda: is_plain, partial(as_family, scope, value, family, Conventions(decimal_comma=False)))
    return first_that_holds(scope, [plainly], partial(as_family, scope, value, family, conventions))


def _converts(scope: Scope, value: Value, converted: Value) -> Value:
    return Value(when(present(value), present(converted)), BOOLEAN)


@function
def text(scope: Scope, value: Anything) -> Value:
    """The value as text, which then also sorts and compares as text. Lists and records become JSON."""
    return as_type(scope, value, TEXT)


@function
def number(scope: Scope, value: Anything, decimal_mark: FixedText | None = None) -> Value:
    """The value as an integer, decimal or float, as its column needs. The mark is `'.'` or `','`."""
    if decimal_mark not in (None, ".", ","):
        raise WorkflowError("The decimal mark is '.' or ','.")
    if decimal_mark is None:
        return as_family(scope, value, "number")
    return _as_spelled(scope, value, "number", Conventions(decimal_mark == ","))


@function
def integer(scope: Scope, value: Anything) -> Value:
    """The value as an integer. 2.0 converts; 2.6 is a bad value. True is 1 and false 0."""
    return as_type(scope, value, INTEGER)


@function
def float_(scope: Scope, value: Anything) -> Value:
    """The value as a floating-point number."""
    return as_type(scope, value, FLOAT)


@function
def boolean(scope: Scope, value: Anything) -> Value:
    """True for true, t, yes, y or 1; false for false, f, no, n or 0; in any letter case."""
    return as_family(scope, as_type(scope, value, TEXT) if value.type == INTEGER else value, "boolean")


@function
def date(scope: Scope, value: Anything, format: FixedText | None = None) -> Value:
    """The date of a value, without any time of day. The format is strftime's."""
    return Value(cast(_moment(scope, value, format), DATE), DATE)


@function
def datetime(scope: Scope, value: Anything, format: FixedText | None = None) -> Value:
    """The value as a datetime in UTC; a date gives its midnight."""
    return widened(_moment(scope, value, format), DATETIME)


@function
def time(scope: Scope, value: Anything) -> Value:
    """The value as a time of day, or the time of a datetime; a date gives midnight."""
    if value.type.family == "date":
        return Value(cast(cast(value, DATETIME), TIME), TIME)
    if value.type != TEXT:
        return as_family(scope, value, "time")
    if isinstance(value.expr, Constant):
        is_date = parse_constant(str(value.expr.value), "date") is not None
        return time(scope, as_family(scope, value, "date" if is_date else "time"))
    # Row by row, so that the meaning does not depend on what the rest of the column holds.
    value = scope.once(value)
    dated = op("fits", value, _LIKE_A_DATE)
    of_date = (lambda: dated, lambda: time(scope, as_family(scope, value, "date")))
    return first_that_holds(scope, [of_date], partial(as_family, scope, value, "time"))


@function
def try_number(scope: Scope, value: Anything, decimal_mark: FixedText | None = None) -> Value:
    """As `number`, or missing."""
    return scope.leniently(partial(number, scope, value, decimal_mark))[0]


@function
def try_integer(scope: Scope, value: Anything) -> Value:
    """As `integer`, or missing."""
    return scope.leniently(partial(integer, scope, value))[0]


@function
def try_boolean(scope: Scope, value: Anything) -> Value:
    """As `boolean`, or missing."""
    return scope.leniently(partial(boolean, scope, value))[0]


@function
def try_date(scope: Scope, value: Anything, format: FixedText | None = None) -> Value:
    """As `date`, or missing."""
    return scope.leniently(partial(date, scope, value, format))[0]


@function
def try_datetime(scope: Scope, value: Anything, format: FixedText | None = None) -> Value:
    """As `datetime`, or missing."""
    return scope.leniently(partial(datetime, scope, value, format))[0]


@function
def try_time(scope: Scope, value: Anything) -> Value:
    """As `time`, or missing."""
    return scope.leniently(partial(time, scope, value))[0]


@function
def is_number(scope: Scope, value: Anything) -> Value:
    """Whether `number` would take the value."""
    return _converts(scope, value, try_number(scope, value))


@function
def is_date(scope: Scope, value: Anything, format: FixedText | None = None) -> Value:
    """Whether `date` would take the value."""
    return _converts(scope, value, try_date(scope, value, format))
