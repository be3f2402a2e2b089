"""When something is due: a phrase such as `every weekday at 6:30`, a cron expression, or one time."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from cronsim import CronSim, CronSimError

from siftwell.errors import WorkflowError, quoted
from siftwell.workflow.dates import time_in, zone_named

Kind = Literal["once", "periodic", "real time"]

_WEEKDAYS = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")
_DAYS = {"day": "*", "weekday": "1-5", "weekend": "6,0"} | {
    name[:length]: str(number) for number, name in enumerate(_WEEKDAYS) for length in (3, 4, None)
}
_ORDINALS = {"first": "#1", "second": "#2", "third": "#3", "fourth": "#4", "last": "L"}
_OTHER_WORDS = {  # in this order
    r"\.$| o'clock": "",
    r"(?<=[0-9 ][ap])\.m\.?": "m",
    r"\b(every|each|on|the|of) ": "",
    r"\bhalf hour\b": "30 minutes",
    r"\bmins?\b": "minutes",
    r"\bhourly\b": "hour",
    r"\bdaily\b": "day",
    r"\b(week|month|quarter|year)ly\b": r"\1",
    r"\bweek(?= at |$)": "monday",
    r"\bnoon\b": "12:00",
    r"\bmidnight\b": "0:00",
    r"^at (.*[0-9m]) ((?!and |am|pm)[a-z].*)": r"\2 at \1",
    r"^([a-z, -]+?)(?: at)? (?=[0-9]+:[0-9]{2}( ?[ap]m)?$)": r"\1 at ",
}
_MONTHS = {"month": "*", "quarter": "1,4,7,10", "year": "1"}
_CLOCK = "[0-9:.]+(?: ?[ap]m)?"
_EXAMPLES = (
    "Write it like `every 15 minutes`, `every weekday at 6:30`, `every month on the last day at 18:00`, "
    "`2026-03-01 06:00` or `real time`, or as cron's five fields."
)


@dataclass(frozen=True)
class Timing:
    """Its times are in UTC without a zone, as the catalog's are."""

    zone: str
    cron: str | None = None
    once: dt.datetime | None = None

    @classmethod
    def of(cls, when: str, zone: str) -> Timing:
        zone_named(zone)
        text = " ".join(when.lower().split())
        if re.fullmatch("(in )?real[ -]?time", text):
            return cls(zone)
        if once := re.fullmatch("(?:once )?(?:at |on )?([0-9]{4}-.*)", text):
            return cls(zone, once=utc(time_in(zone, once[1].replace(" at ", " ").upper())))
        cron = text if re.fullmatch(r"[0-9*]\S*( \S+){4}", text) else _cron(text)
        try:
            CronSim(cron or "", dt.datetime.now())
        except CronSimError as error:
            reason = f" {error}." if cron else ""
            raise WorkflowError(f"{quoted(when)} is not a schedule.{reason}", _EXAMPLES) from None
        return cls(zone, cron)

    @property
    def kind(self) -> Kind:
        return "periodic" if self.cron else "once" if self.once else "real time"

    def __str__(self) -> str:
        if self.cron:
            return f"{CronSim(self.cron, dt.datetime.now()).explain()} ({self.zone})"
        return (
            f"Once, at {local(self.once, self.zone):%Y-%m-%d %H:%M} ({self.zone})"
            if self.once
            else "For each new batch"
        )

    def after(self, time: dt.datetime) -> Iterator[dt.datetime]:
        """As in Debian's cron, a time of day that a clock change skips or repeats still comes once."""
        times = map(utc, CronSim(self.cron, local(time, self.zone))) if self.cron else filter(None, [self.once])
        return (one for one in times if one > time)  # in a repeated hour, it may offer the first one's time again

    def next(self, time: dt.datetime) -> dt.datetime | None:
        return next(self.after(time), None)

    def upcoming(self, time: dt.datetime) -> list[dt.datetime]:
        return [local(one, self.zone) for one in islice(self.after(time), 5)]


def utc(time: dt.datetime) -> dt.datetime:
    return time.astimezone(dt.UTC).replace(tzinfo=None)


def local(time: dt.datetime, zone: str) -> dt.datetime:
    return time.replace(tzinfo=dt.UTC).astimezone(zone_named(zone))


def _cron(phrase: str) -> str | None:
    for pattern, plainly in _OTHER_WORDS.items():
        phrase = re.sub(pattern, plainly, phrase)
    if interval := re.fullmatch(r"(?:([0-9]{1,4}) )?(minute|hour)s?\b(.*)", phrase):
        return _interval(int(interval[1] or 1), interval[2], interval[3])
    days, _, clock = phrase.strip().partition(" at ")
    times = [_time_of_day(one) for one in _items(clock or "0")]
    if not (calendar := _calendar(days)) or not all(times):
        return None
    hours, minutes = ({str(time[part]) for time in times if time} for part in (0, 1))
    if len(hours) * len(minutes) != len(set(times)):
        raise WorkflowError("The times of one schedule must have the same minutes.", "Make a schedule for each.")
    return f"{','.join(sorted(minutes))} {','.join(sorted(hours))} {calendar}"


def _interval(count: int, unit: str, rest: str) -> str | None:
    """The rest may name the minute, the hours and the days."""
    if unit == "minute" and count and count % 60 == 0:
        count, unit = count // 60, "hour"
    whole, name = (60, "an hour") if unit == "minute" else (24, "a day")
    if not count or whole % count:
        raise WorkflowError(f"Steps of {count} {unit}s do not divide {name} evenly.", "Name the times of day instead.")
    step, minutes, hours = f"/{count}" * (count > 1), "0", "*"
    if unit == "hour" and (minute := re.search(" at (?:minute |:)([0-9]{1,2})", rest)):
        minutes, rest = str(int(minute[1])), rest.replace(minute[0], "")
    if span := re.search(f" (?:from|between) ({_CLOCK}) (?:to|until|and) ({_CLOCK})", rest):
        first, last = map(_time_of_day, span.groups())
        if not (first and last and first < last) or first[1] or last[1]:
            raise WorkflowError("The hours must be whole ones of one day, such as `from 9 to 17`.")
        ends_on_it = unit == "hour" and minutes == "0"
        hours, rest = f"{first[0]}-{last[0] - (not ends_on_it)}", rest.replace(span[0], "")
    clock = f"*{step} {hours}" if unit == "minute" else f"{minutes} {hours}{step}"
    weekdays = _weekdays(rest.strip(" ,") or "day")
    return weekdays and f"{clock} * * {weekdays}"


def _items(text: str) -> list[str]:
    return re.split(",? and |, ?", text)


def _time_of_day(text: str) -> tuple[int, int] | None:
    if not (found := re.fullmatch("([0-9]{1,2})(?:[:.]([0-9]{2}))? ?(am|pm)?", text)):
        return None
    hour, minute = int(found[1]), int(found[2] or 0)
    if found[3] and not 1 <= hour <= 12:
        return None
    return hour % 12 + 12 * (found[3] == "pm") if found[3] else hour, minute


def _weekdays(days: str) -> str | None:
    found = []
    for item in _items(days.removeprefix("week ").removeprefix("from ")):
        ends = [_DAYS.get(day.removesuffix("s")) for day in re.split(" to | through | ?- ?", item, maxsplit=1)]
        if not all(ends):
            return None
        found.append(re.sub("-0$", "-7", "-".join(map(str, ends))))
    return ",".join(found)


def _calendar(days: str) -> str | None:
    """Cron's last three fields."""
    if not (period := next((word for word in days.split() if word in _MONTHS), None)):
        weekdays = _weekdays(days)
        return weekdays and f"* * {weekdays}"
    days = days.replace(period, "").strip()
    if period != "month":  # `the last day of the quarter` is in other months
        return None if days else f"1 {_MONTHS[period]} *"
    ordinal, _, day = (days := days or "1").partition(" ")
    if ordinal in _ORDINALS and day in _WEEKDAYS:
        return f"* * {_DAYS[day]}{_ORDINALS[ordinal]}"
    days = re.sub(r"(?<=[0-9])(st|nd|rd|th)| ?days? ?", "", days.replace("first", "1")).replace("last", "L")
    if rare := {"29", "30", "31"}.intersection(_items(days)):
        hint = "Write `the last day`, or use cron's five fields to leave the shorter months out."
        raise WorkflowError(f"Not every month has {max(rare)} days.", hint)
    return f"{','.join(_items(days))} * *" if all(re.fullmatch("[0-9]{1,2}|L", day) for day in _items(days)) else None
