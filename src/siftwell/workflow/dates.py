"""Date parameters, such as `${yyyy-MM-dd-1}`: the time that a run is for, moved and then spelled."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from contextvars import ContextVar

from siftwell.errors import WorkflowError, did_you_mean, quoted
from siftwell.sql import defaults
from siftwell.sql.formula import PARAMETER

_FIELD = re.compile("yyyy|YYYY|yy|MM|dd|DD|HH|mm|ss")
_OFFSET = re.compile(r" ?([-+]) ?([0-9]{1,6}) ?([A-Za-z]*)")
_DATE = re.compile(rf"((?:{_FIELD.pattern})(?:[-/_:. T]?(?:{_FIELD.pattern}))*)((?:{_OFFSET.pattern})*)")
_UNITS = {"y": "years", "M": "months", "w": "weeks", "d": "days", "h": "hours", "H": "hours", "min": "minutes"}

_scheduled: ContextVar[dt.datetime | None] = ContextVar("scheduled", default=None)


def scheduled_for(time: dt.datetime | None) -> AbstractContextManager[None]:
    """The dates inside are those of this time, in its zone. Without a zone it is in UTC; without a time, now."""
    time = time or dt.datetime.now(dt.UTC)
    return defaults.setting(_scheduled, time.replace(tzinfo=time.tzinfo or dt.UTC))


def zone_named(name: str) -> dt.tzinfo:
    from zoneinfo import ZoneInfo, available_timezones

    try:
        return ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        zones = sorted(available_timezones())
        near = [zone for zone in zones if zone.casefold().endswith(f"/{name.casefold().replace(' ', '_')}")]
        hint = did_you_mean(near[0] if near else name, zones)
        raise WorkflowError(f"There is no time zone {quoted(name)}.", hint) from None


def time_in(zone: str, given: str | dt.date) -> dt.datetime:
    """A time as that zone's clocks show it, unless it has an offset of its own."""
    try:
        time = dt.datetime.fromisoformat(given.strip() if isinstance(given, str) else given.isoformat())
        return time.astimezone(zone_named(zone)) if time.tzinfo else time.replace(tzinfo=zone_named(zone))
    except (ValueError, OverflowError):
        raise WorkflowError(f"{quoted(str(given))} is no time.", "Write it like 2026-03-01 06:00.") from None


def is_date(name: str) -> bool:
    return len(name) < 100 and bool(_DATE.fullmatch(name))


def named_in(text: str) -> Iterator[str]:
    return (name for escaped, name in PARAMETER.findall(text) if not escaped and is_date(name))


def fill(text: str) -> str:
    """Puts in the dates, and leaves all else as it is."""

    def replacement(found: re.Match[str]) -> str:
        return found[0] if not is_date(found[2]) else found[0][1:] if found[1] else value(found[2])

    return PARAMETER.sub(replacement, text)


def value(name: str) -> str:
    found = _DATE.fullmatch(name)
    assert found
    fields = _FIELD.findall(found[1])
    if "mm" in fields and "HH" not in fields:
        raise WorkflowError(f"In ${{{name}}}, `mm` would be minutes.", "The month is `MM`.")
    time = _scheduled.get() or dt.datetime.now(dt.UTC)
    try:
        for sign, count, unit in _OFFSET.findall(found[2]):
            time = _moved(time, int(sign + count), _unit(name, unit, fields))
    except (ValueError, OverflowError):
        raise WorkflowError(f"${{{name}}} is outside the years 1 to 9999.") from None
    parts = {"yy": time.year % 100, "MM": time.month, "dd": time.day, "DD": time.day}
    parts |= {"HH": time.hour, "mm": time.minute, "ss": time.second}
    return _FIELD.sub(lambda field: f"{parts.get(field[0], time.year):0{len(field[0])}}", found[1])


def _unit(name: str, written: str, fields: list[str]) -> str:
    if not written and "HH" not in fields:
        return "days" if {"dd", "DD"} & set(fields) else "months" if "MM" in fields else "years"
    if (unit := _UNITS.get(written, written.lower().removesuffix("s") + "s")) not in _UNITS.values():
        raise WorkflowError(f"The offset in ${{{name}}} needs a unit.", "The units are y, M, w, d, h and min.")
    return unit


def _moved(time: dt.datetime, count: int, unit: str) -> dt.datetime:
    """Hours and minutes are those that pass; longer units follow the calendar, also across a clock change."""
    from dateutil.relativedelta import relativedelta

    if unit in ("hours", "minutes"):
        return (time.astimezone(dt.UTC) + dt.timedelta(**{unit: count})).astimezone(time.tzinfo)
    moved: dt.datetime = time + relativedelta(None, None, **{unit: count})
    return moved
