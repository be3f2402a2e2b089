"""Dates. Datetimes are in UTC. Text is converted strictly; text that is no date is a bad value."""

import datetime as dt
from collections.abc import Callable

from siftwell.errors import DataError, SiftwellError, WorkflowError, quoted, unknown
from siftwell.sql import arithmetic
from siftwell.sql.coerce import as_family, as_text, checked, constant, widened
from siftwell.sql.expr import Expr, call, cast, equal, lost, negate, op, sql, when
from siftwell.sql.functions.catalogue import Anything, Date, FixedText, Integer, Number, function
from siftwell.sql.functions.conversion import time
from siftwell.sql.functions.numbers import round_
from siftwell.sql.relation import Value
from siftwell.sql.scope import Scope
from siftwell.sql.text.spellings import format_pattern
from siftwell.sql.types import DATE, DATETIME, INTEGER, TEXT

_EPOCH = dt.datetime(1970, 1, 1)
_CALENDAR = [(end - _EPOCH) // dt.timedelta.resolution for end in (dt.datetime.min, dt.datetime.max)]
_MICROSECONDS = {"second": 1_000_000, "millisecond": 1000, "microsecond": 1}
_PERIODS = {
    **dict.fromkeys(["year", "quarter", "month", "week", "day"], DATE),
    **dict.fromkeys(["hour", "minute", "second"], DATETIME),
}


def _integer(number: Expr) -> Value:
    return Value(cast(number, INTEGER), INTEGER)


def _moment(scope: Scope, date: Value) -> Expr:
    return scope.let(cast(date, DATETIME))


def _unit(given: str, known: list[str]) -> str:
    if (unit := given.lower().removesuffix("s")) not in known:
        raise unknown("unit", given, known)
    return unit


@function
def year(scope: Scope, date: Date) -> Value:
    """The year."""
    return _integer(call("year", date))


@function
def quarter(scope: Scope, date: Date) -> Value:
    """The quarter, from 1 to 4."""
    return _integer(call("quarter", date))


@function
def month(scope: Scope, date: Date) -> Value:
    """The month, from 1 to 12."""
    return _integer(call("month", date))


@function
def week(scope: Scope, date: Date) -> Value:
    """The ISO week, from 1 to 53. Week 1 has the year's first Thursday."""
    return _integer(call("weekofyear", date))


@function
def day(scope: Scope, date: Date) -> Value:
    """The day of the month."""
    return _integer(call("day", date))


@function
def weekday(scope: Scope, date: Date) -> Value:
    """The day of the week, from 1 for Monday to 7 for Sunday."""
    return _integer(op("weekday", date))


@function
def day_of_year(scope: Scope, date: Date) -> Value:
    """The day of the year, from 1 to 366."""
    return _integer(call("dayofyear", date))


@function
def hour(scope: Scope, moment: Anything) -> Value:
    """The hour of a datetime or time, from 0 to 23; 0 for a date."""
    return _integer(call("hour", time(scope, moment)))


@function
def minute(scope: Scope, moment: Anything) -> Value:
    """The minute of a datetime or time."""
    return _integer(call("minute", time(scope, moment)))


@function
def second(scope: Scope, moment: Anything) -> Value:
    """The second of a datetime or time, without its fraction."""
    return _integer(call("second", time(scope, moment)))


@function
def extract(scope: Scope, part: FixedText, date: Anything) -> Value:
    """A part by the name of its function, from `year` to `second`, or `epoch`. Also `extract(year from date)`."""
    of_date: dict[str, Callable[[Scope, Value], Value]] = {
        body.__name__: body for body in (year, quarter, month, week, day, weekday, day_of_year, epoch)
    } | {"isodow": weekday, "doy": day_of_year}
    of_time = {"hour": hour, "minute": minute, "second": second}
    unit = _unit(part, [*of_date, *of_time])
    return of_time[unit](scope, date) if unit in of_time else of_date[unit](scope, as_family(scope, date, "date"))


@function
def now(scope: Scope) -> Value:
    """The datetime at which the run started, the same for every row."""
    return constant(scope.knowledge.now)


@function
def today(scope: Scope) -> Value:
    """The date, in UTC, on which the run started."""
    return constant(scope.knowledge.now.date())


@function
def make_date(scope: Scope, year: Integer, month: Integer, day: Integer) -> Value:
    """The date with these parts. One that is not in the calendar of the years 1 to 9999 is a bad value."""
    parts = [scope.let(part) for part in (year, month, day)]
    date = scope.let(op("make_date", scope.let(when(sql("({0} BETWEEN 1 AND 9999)", parts[0]), parts[0])), *parts[1:]))
    scope.fault(
        lost(date, *parts),
        call("concat_ws", "-", *(cast(part, TEXT) for part in parts)),
        lambda text: DataError(f"There is no date {text}, from {year.label}, {month.label} and {day.label}."),
    )
    return Value(date, DATE)


@function
def date_trunc(scope: Scope, unit: FixedText, date: Date) -> Value:
    """The start of its year, quarter, month, week (Monday) or day, as a date; or of its hour, minute or second."""
    unit = _unit(unit, [*_PERIODS])
    return Value(cast(call("date_trunc", unit, _moment(scope, date)), _PERIODS[unit]), _PERIODS[unit])


@function
def last_day(scope: Scope, date: Date) -> Value:
    """The last date of the month."""
    return Value(call("last_day", cast(date, DATE)), DATE)


@function
def add_months(scope: Scope, date: Date, months: Integer) -> Value:
    """The date so many months later, or the end of that month if it is too short. The same as adding an interval."""
    return arithmetic.shift(scope, date, months, "month")


@function
def days_between(scope: Scope, start: Anything, end: Anything) -> Value:
    """The calendar days from start to end, whatever the time of day. The same as `end - start`."""
    return arithmetic.days_between(scope, start, end)


def _whole(scope: Scope, unit: str, start: Value, end: Value) -> Value:
    return Value(op("whole_units", unit, _moment(scope, start), _moment(scope, end)), INTEGER)


@function
def seconds_between(scope: Scope, start: Date, end: Date) -> Value:
    """The whole seconds from start to end; negative if the end is earlier."""
    return _whole(scope, "second", start, end)


@function
def months_between(scope: Scope, start: Date, end: Date) -> Value:
    """The whole months from start to end. From 31 January to the end of February is one."""
    return _whole(scope, "month", start, end)


@function
def years_between(scope: Scope, start: Date, end: Date) -> Value:
    """The whole years from start to end. `years_between(born, today())` is an age."""
    return _whole(scope, "year", start, end)


@function
def epoch(scope: Scope, date: Date) -> Value:
    """The whole seconds since the start of 1970."""
    return seconds_between(scope, constant(_EPOCH), date_trunc(scope, "second", date))


@function
def from_epoch(scope: Scope, number: Number, unit: FixedText = "seconds") -> Value:
    """The datetime so many seconds, milliseconds or microseconds after the start of 1970, to the microsecond."""
    number = scope.once(number)
    size = _MICROSECONDS[_unit(unit, [*_MICROSECONDS])]
    with scope.catching():
        count = arithmetic.multiply(scope, number, constant(size))
        count = scope.once(count if count.type == INTEGER else round_(scope, count))
    moment = scope.let(
        op("from_epoch_micros", scope.let(when(sql("({0} BETWEEN {1} AND {2})", count, *_CALENDAR), count)))
    )
    hint = "If it counts milliseconds, write from_epoch(x, 'milliseconds')." if size > 1000 else None
    scope.fault(
        lost(moment, number),
        as_text(scope, number),
        lambda text: DataError(f"{quoted(text)} in {number.label} is outside the years 1 to 9999.", hint),
    )
    return Value(moment, DATETIME)


def _shifted(scope: Scope, operation: str, date: Value, zone: str) -> Value:
    try:
        scope.knowledge.evaluate(op(operation, _EPOCH, zone))
        known = "/" in zone or zone == "UTC"  # the engine also takes BST, and means Bangladesh by it
    except SiftwellError:
        known = False
    if not known:
        raise WorkflowError(f"There is no time zone {quoted(zone)}.", "Write it like Europe/London.")
    moment = scope.let(op(operation, _moment(scope, date), zone))
    return checked(scope, when(arithmetic.in_calendar(moment), moment), DATETIME, scope.once(date))


@function
def to_local(scope: Scope, date: Date, zone: FixedText) -> Value:
    """What the clocks of a time zone showed at a datetime in UTC."""
    return _shifted(scope, "to_local", date, zone)


@function
def to_utc(scope: Scope, date: Date, zone: FixedText) -> Value:
    """The datetime in UTC for one read from a zone's clocks.

    A time that the clocks skipped is a bad value. Of one that they showed twice, the later is taken.
    """
    date = scope.once(widened(date, DATETIME))
    moment = _shifted(scope, "from_local", date, zone)
    scope.fault(
        negate(equal(op("to_local", moment, zone), date)),
        as_text(scope, date),
        lambda text: DataError(f"The clocks of {zone} skipped {quoted(text)}, in {date.label}."),
    )
    return moment


@function
def format_date(scope: Scope, date: Date, format: FixedText) -> Value:
    """The date as text in a strftime format, with English names."""
    format_pattern(format)
    return Value(op("format_time", _moment(scope, date), format), TEXT)
