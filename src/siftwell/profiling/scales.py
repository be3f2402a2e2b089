"""Sizes (numbers, or seconds for dates and times) as text, and round edges for a histogram of them."""

from __future__ import annotations

import datetime as dt
import math
from decimal import Decimal
from typing import NamedTuple

DAY = 86_400
YEAR = 365.25 * DAY
_EPOCH = dt.datetime(1970, 1, 1)
_CLOCK_STEPS = (1, 5, 15, 30, 60, 300, 900, 1800, 3600, 7200, 21_600, 43_200, DAY, 2 * DAY, 7 * DAY)


def seconds(moment: dt.datetime) -> float:
    return (moment - _EPOCH).total_seconds()


def moment(size: float) -> dt.datetime:
    within = min(max(size, seconds(dt.datetime.min)), seconds(dt.datetime.max.replace(microsecond=0)))
    return _EPOCH + dt.timedelta(seconds=within)


def size_text(size: float, kind: str) -> str:
    if kind == "date":
        return moment(size).date().isoformat()
    if kind == "datetime":
        return moment(size).isoformat(" ")
    if kind == "time":
        return "24:00:00" if size >= DAY else moment(size).time().isoformat()
    text = f"{size:.15g}"
    return format(Decimal(text), "f") if 1e-9 < abs(size) < 1e21 else text


class Scale(NamedTuple):
    """The engine counts by cells of width `grid` from the first edge. Each bin is made of whole cells."""

    edges: list[float]
    grid: float

    @property
    def noise(self) -> float:
        """By how much of a cell a value on an edge may seem to lie below it: as floats, 0.3 / 0.1 is less than 3."""
        reach = max(abs(self.edges[0]), abs(self.edges[-1]))
        return 0.0 if self.grid >= 1 and reach < 2**53 else min(reach / self.grid * 1e-15, 1e-6)


def scale(low: float, high: float, kind: str, bins: int = 20) -> Scale:
    """Up to about so many bins, which cover both ends."""
    rough = high / bins - low / bins
    if kind not in ("date", "datetime", "time"):
        whole = max(1, abs(high) * 1e-14)  # an edge is written with 15 digits
        finest = whole if kind == "integer" else abs(high) * 1e-9 if rough else abs(high) / 10 or 1
        return _even(low, high, _round_up(max(rough, finest, 1e-300)))
    if rough <= _CLOCK_STEPS[-1]:
        return _even(low, high, next(step for step in _CLOCK_STEPS if step >= max(rough, DAY * (kind == "date"))))
    months = next(
        (step for step in (1, 3, 6) if step * YEAR / 12 >= rough), 12 * round(_round_up(max(rough / YEAR, 1)))
    )
    first, last = ((end.year * 12 + end.month - 1) // months for end in (moment(low), moment(high)))
    return Scale([_month_start(index * months) for index in range(first, last + 2)], DAY)


def _round_up(step: float) -> float:
    power = math.floor(math.log10(step))
    return next(round_step for digit in (1, 2, 5, 10) if (round_step := float(f"{digit}e{power}")) >= step)


def _even(low: float, high: float, step: float) -> Scale:
    exact = Decimal(repr(step))
    first, last = (math.floor(Decimal(repr(end)) / exact) for end in (low, high))
    limit = Decimal("1.79e308")
    return Scale([float(max(min(index * exact, limit), -limit)) for index in range(first, last + 2)], step)


def _month_start(months: int) -> float:
    year, month = divmod(months, 12)
    if year > dt.MAXYEAR:
        return seconds(dt.datetime(dt.MAXYEAR, 12, 31)) + DAY
    return seconds(dt.datetime(year, month + 1, 1) if year else dt.datetime.min)
