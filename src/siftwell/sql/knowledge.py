"""What a run assumes about its data, and what it has learned where an assumption failed.

A pass of its own to prove types would cost half a run. So a plan is made from a sample, and its
queries raise an alarm on the first value that disproves it. The run then learns the truth, keeps
it here and plans again. The result is the one that full knowledge would have given at the start.
"""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeAlias, TypeVar

from siftwell.errors import Place, SiftwellError
from siftwell.sql.expr import Expr, Operand, Ref, call, cast, op, sql
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation
from siftwell.sql.types import TEXT

Rows: TypeAlias = list[tuple[Any, ...]]
Ask: TypeAlias = Callable[[list[Relation]], list[Rows]]
T = TypeVar("T")

_ALARM = re.compile(r"⟦siftwell (\d+)⟧(.*)⟦end⟧", re.DOTALL)
_APART = "⟦:⟧"
_SHOWN_CHARACTERS = 1000


@dataclass(frozen=True)
class Check:
    """A question asked beside the real work. `holds` learns from the answer if it says no."""

    query: Query
    holds: Callable[[Rows], bool]


@dataclass(frozen=True)
class RowPlaces:
    """Where the rows of a source stand. `line` is None until `keep_lines` is called, since lines cost time."""

    file: Operand
    line: Expr | None
    keep_lines: Callable[[], None]


@dataclass
class Knowledge:
    now: dt.datetime
    evaluate: Callable[[Expr], Any]  # of a constant expression, on the local engine
    place: Place | None = None  # the part of the workflow that is being planned
    setting: tuple[str | int, ...] = ()  # and its path there, which tells apart the parts on one line
    checks: dict[Hashable, Check] = field(default_factory=dict)  # of the current plan
    foreseen: list[SiftwellError] = field(default_factory=list)  # what the sample shows will stop a run, for `check`
    row_places: dict[Ref, RowPlaces] = field(default_factory=dict)  # by the key that gives a source's order
    shortcuts_allowed: bool = True
    shortcuts_taken: bool = False
    _facts: dict[Hashable, Callable[[], Any]] = field(default_factory=dict)
    _handlers: list[Callable[[str, Ask], None]] = field(default_factory=list)

    def remember(self, key: Hashable, first: Callable[[], T]) -> T:
        """What the current step keeps under this key from one plan to the next."""
        if (self.place and self.place.step, key) not in self._facts:
            fact = first()  # if this ends the plan, the next plan brings its own `first`
            self.remembering(key, lambda: fact)
        return self.remembering(key, first)()

    def remembering(self, key: Hashable, first: Callable[[], T]) -> Callable[[], T]:
        """As `remember`, for something that may never be needed, or only by a later step."""
        key = (self.place and self.place.step, key)
        return self._facts.setdefault(key, cache(first))

    def take_shortcut(self) -> bool:
        """Ask to plan in a way that may stop on a value which the plain plan would never look at.

        If the run does stop, it is planned again without shortcuts before anything is reported.
        """
        self.shortcuts_taken |= self.shortcuts_allowed
        return self.shortcuts_allowed

    def alarm(self, shown: Operand, handler: Callable[[str, Ask], None]) -> Expr:
        """An expression that ends the query. `handler` gets the text of `shown`, and learns or raises."""
        self._handlers.append(handler)
        text = call("coalesce", call("substr", shown, 1, _SHOWN_CHARACTERS), "")
        return op("stop", sql("({0} || {1} || {2})", f"⟦siftwell {len(self._handlers) - 1}⟧", text, "⟦end⟧"))

    def fault(self, shown: Operand, describe: Callable[[str], SiftwellError], rows: Relation | None = None) -> Expr:
        """An expression that stops the run with an error about the text of `shown`, in one of these rows."""
        place = self.place
        found = next(
            (self.row_places[key.ref] for key in (rows.order if rows else ()) if key.ref in self.row_places), None
        )

        def stop(value: str, ask: Ask) -> None:
            if found and not found.line:
                found.keep_lines()
            if self.shortcuts_taken or (found and not found.line):
                self.shortcuts_allowed = self.shortcuts_taken = False
                return
            *spot, value = value.split(_APART, 2 if found else 0)
            error = describe(value)
            error.place = place
            error.data = Place(spot[0], int(spot[1])) if spot else error.data
            raise error

        if found and found.line:
            shown = call("concat_ws", _APART, found.file, cast(found.line, TEXT), call("coalesce", shown, ""))
        return self.alarm(shown, stop)

    def answer_alarm(self, message: str, ask: Ask) -> bool:
        """Learn from the alarm in an engine's error message, or raise its error. False if it has none."""
        if alarm := _ALARM.search(message):
            self._handlers[int(alarm[1])](alarm[2].partition("⟦end⟧")[0], ask)
        return alarm is not None
