"""Dates. Datetimes are in UTC. Text is converted strictly; text that is no date is a bad value."""

from siftwell.sql import arithmetic
from siftwell.sql.coerce import constant
from siftwell.sql.expr import call, cast, op
from siftwell.sql.functions.catalogue import Anything, Date, FixedText, function
from siftwell.sql.relation import Value
from siftwell.sql.scope import Scope
from siftwell.sql.text.spellings import format_pattern
from siftwell.sql.types import DATETIME, INTEGER, TEXT


def _part(name: str, date: Value) -> Value:
    return Value(cast(call(name, cast(date, DATETIME)), INTEGER), INTEGER)


@function
def year(scope: Scope, date: Date) -> Value:
    """The year."""
    return _part("year", date)


@function
def month(scope: Scope, date: Date) -> Value:
    """The month, from 1 to 12."""
    return _part("month", date)


@function
def day(scope: Scope, date: Date) -> Value:
    """The day of the month."""
    return _part("day", date)


@function
def hour(scope: Scope, date: Date) -> Value:
    """The hour of a datetime, from 0 to 23; 0 for a date."""
    return _part("hour", date)


@function
def now(scope: Scope) -> Value:
    """The datetime at which the run started, the same for every row."""
    return constant(scope.knowledge.now)


@function
def today(scope: Scope) -> Value:
    """The date, in UTC, on which the run started."""
    return constant(scope.knowledge.now.date())


@function
def days_between(scope: Scope, start: Anything, end: Anything) -> Value:
    """The calendar days from start to end, whatever the time of day. The same as `end - start`."""
    return arithmetic.days_between(scope, start, end)


@function
def format_date(scope: Scope, date: Date, format: FixedText) -> Value:
    """The date as text in a strftime format, with English names."""
    format_pattern(format)
    return Value(op("format_time", scope.let(cast(date, DATETIME)), format), TEXT)
