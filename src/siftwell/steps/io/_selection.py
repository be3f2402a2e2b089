"""Which of a dataset's batches a source reads."""

from __future__ import annotations

import calendar
import datetime as dt
import re
from collections.abc import Callable, Collection, Hashable, Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PositiveInt

from siftwell.errors import WorkflowError, quoted
from siftwell.steps.base import Settings
from siftwell.steps.settings import accepted_by, checked, one_or_more

_WORDS: dict[str, dict[str, Any]] = {"all": {}, "latest": {"last": 1}, "unprocessed": {"unprocessed": True}}
_MINUTES = {"minute": 1, "hour": 60, "day": 24 * 60, "week": 7 * 24 * 60}
_PERIODS: dict[str, Callable[[dt.datetime], Hashable]] = {
    "hour": lambda time: (time.date(), time.hour),
    "day": lambda time: time.date(),
    "week": lambda time: time.isocalendar()[:2],
    "month": lambda time: (time.year, time.month),
    "quarter": lambda time: (time.year, (time.month - 1) // 3),
    "year": lambda time: time.year,
}


def _span(text: str) -> tuple[int, str]:
    found = re.fullmatch(r" *([1-9][0-9]{0,4}) *(minute|hour|day|week|month|year)s? *", text.lower())
    if not found:
        raise WorkflowError(f"{quoted(text)} is not a length of time.", "Write it like 12 hours, 7 days or 3 months.")
    return int(found[1]), found[2]


def _before(now: dt.datetime, span: str) -> dt.datetime:
    count, unit = _span(span)
    if unit in _MINUTES:
        return now - dt.timedelta(minutes=count * _MINUTES[unit])
    year, month = divmod(now.year * 12 + now.month - 1 - count * (12 if unit == "year" else 1), 12)
    if year < dt.MINYEAR:
        return dt.datetime.min
    return now.replace(year, month + 1, min(now.day, calendar.monthrange(year, month + 1)[1]))


class Batches(Settings):
    """Which batches of a dataset to read. Each setting chooses among what those before it have left."""

    ids: Annotated[list[PositiveInt], one_or_more(int)] = Field(default_factory=list)
    """Only these. One that does not exist stops the run."""
    unprocessed: bool = False
    """Those that no successful run of this workflow has taken as unprocessed."""
    within: Annotated[str, accepted_by(_span)] | None = None
    """Those loaded in this time before the run, such as `12 hours`, `7 days` or `3 months`."""
    one_per: Literal["hour", "day", "week", "month", "quarter", "year"] | None = None
    """The last batch of each such period of the calendar, in UTC."""
    last: PositiveInt | None = None
    """The last so many."""

    def among(self, times: Mapping[int, dt.datetime], processed: Collection[int], now: dt.datetime) -> list[int]:
        if absent := [id for id in self.ids if id not in times]:
            raise WorkflowError(f"The dataset has no batch {absent[0]}.")
        ids = [id for id in times if (not self.ids or id in self.ids) and not (self.unprocessed and id in processed)]
        if self.within:
            start = _before(now, self.within)
            ids = [id for id in ids if times[id] >= start]
        if self.one_per:
            ids = sorted({_PERIODS[self.one_per](times[id]): id for id in sorted(ids, key=times.__getitem__)}.values())
        return ids[-self.last :] if self.last else ids


def _spelled_out(value: Any) -> Any:
    if isinstance(value, dict | Batches):
        return value
    if not isinstance(value, str) or value not in _WORDS:
        raise WorkflowError("`batches` is all, latest, unprocessed, or settings such as `{last: 3}`.")
    return _WORDS[value]


Selection = Annotated[
    Batches,
    BeforeValidator(checked(_spelled_out), json_schema_input_type=Batches | Literal["all", "latest", "unprocessed"]),
]
