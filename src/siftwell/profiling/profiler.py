"""Profiles a relation: as written, then any columns in a local spelling as they read, then the keys."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from siftwell.errors import DataError
from siftwell.profiling import census, spread
from siftwell.profiling.census import Census, Count, Family
from siftwell.profiling.columns import Column
from siftwell.profiling.keys import find_keys
from siftwell.profiling.model import Profile
from siftwell.profiling.queries import Means, Slot
from siftwell.profiling.suggestions import EVIDENCE, suggest
from siftwell.sql import types
from siftwell.sql.coerce import as_text
from siftwell.sql.expr import call, cast, joined, present, sql, when
from siftwell.sql.grouping import Grouping
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Value
from siftwell.sql.scope import Scope
from siftwell.sql.text import views
from siftwell.sql.types import INTEGER, TEXT

MAX_PROFILES = 50_000  # parts times columns


class _Part(NamedTuple):
    rows: int
    by: dict[str, str | None]


@dataclass(frozen=True)
class Profiler:
    means: Means
    relation: Relation
    names: Sequence[str]
    by: Sequence[str]
    top: int
    as_text: bool

    def profiles(self, step: str, input: str) -> list[Profile]:
        """One for each combination of the `by` columns, in their order."""
        scope = self.means.scope(self.relation)
        part = self._part(scope)
        texts = scope.relation({name: self._written(scope, name) for name in self.names}, ())
        parts = self._parts() if self.by else {}
        riders = [] if self.by else [Query(texts.totals(rows=sql("count(*)")))]
        top = max(self.top, EVIDENCE)
        written = census.count(self.means, "written", texts, list(texts.columns.values()), part, top, riders)
        parts = parts if self.by else {(): _Part(written.riders[0].rows()[0][0], {})}

        columns: dict[Slot, Column] = {}
        for key, (rows, _) in parts.items():
            for index, name in enumerate(self.names):
                counted = written.censuses.get((index, *key)) or Census()
                stored = self.relation.columns[name].type
                columns[(index, *key)] = Column(name, stored, rows, counted, counted, self.as_text)
        if not self.as_text:
            self._read_spellings(columns)
        self._spread("written", written, {slot: one for slot, one in columns.items() if one.read is one.written})

        profiles = {}
        own = {key: [columns[(index, *key)] for index in range(len(self.names))] for key in parts}
        for key, (rows, by) in parts.items():
            profiles[key] = Profile(step, input, by, rows, [column.figures(self.top) for column in own[key]])
        find_keys(self.means, texts, part, profiles)
        if not self.by:
            profiles[()].suggestions = suggest(profiles[()], own[()], self.means.knowledge.now)
        return list(profiles.values())

    def _written(self, scope: Scope, name: str) -> Value:
        value = self.relation.column(name)
        return Value((value if value.type == TEXT else as_text(scope, value)).bare, TEXT)

    def _part(self, scope: Scope) -> Value | None:
        """One text that tells the parts apart, and is never missing."""
        texts = [scope.let(as_text(scope, scope.input.column(name))) for name in self.by]
        sized = (joined(" || ", [cast(call("length", text), TEXT), ":", text]) for text in texts)
        pieces = [call("coalesce", piece, "-") for piece in sized]
        return Value(scope.let(joined(" || ", pieces)), TEXT) if pieces else None

    def _parts(self) -> dict[Slot, _Part]:
        grouping = Grouping(self.relation, self.by, self.means.knowledge)
        rows = grouping.measure(sql("count(*)"))
        groups = grouping.finish()
        found = [
            self._part(groups),
            Value(rows, INTEGER),
            *(as_text(groups, groups.input.column(name)) for name in self.by),
        ]
        table = groups.relation({str(index): value for index, value in enumerate(found) if value})
        most = MAX_PROFILES // len(self.names)
        [answer] = self.means.ask("parts", Query(table, limit=most + 1))
        parts: dict[Slot, _Part] = {
            (key,): _Part(count, dict(zip(self.by, by, strict=True))) for key, count, *by in answer.rows()
        }
        if len(parts) > most:
            problem = f"`by` gives more than {most:,} parts, which is the limit for this many columns."
            raise DataError(problem, "Break down by a column with fewer values, or choose fewer `columns`.")
        return parts

    def _read_spellings(self, columns: Mapping[Slot, Column]) -> None:
        """Count again, in plain spelling, the columns that hold values such as 1.234,5 or 31/12/2020."""
        scope = self.means.scope(self.relation)
        slots: dict[int, list[Slot]] = {}
        for slot in columns:
            slots.setdefault(slot[0], []).append(slot)
        plain: dict[int, Value] = {}
        for index, name in enumerate(self.names):
            value, own = self.relation.column(name), [columns[slot] for slot in slots.get(index, [])]
            family = _spelled_family(value, own) if value.type == TEXT else None
            if family is None:
                continue
            try:
                typed = scope.leniently(partial(views.converted, scope, value, family))[0]
            except DataError as two_readings:
                for column in own:
                    column.remark = f"{two_readings.message} {two_readings.hint}"
                continue
            if not views.origin_of(scope, value).reading(family).codes:
                text = call("coalesce", as_text(scope, scope.once(typed)), when(present(value), "text"))
                plain[index] = Value(scope.let(text), TEXT)
        if not plain:
            return
        part = self._part(scope)
        read = census.count(self.means, "read", scope.relation({}, ()), list(plain.values()), part, 1)
        respelled = {}
        for number, index in enumerate(plain):
            for slot in slots[index]:
                if counted := read.censuses.get((number, *slot[1:])):
                    columns[slot].read = counted
                    respelled[(number, *slot[1:])] = columns[slot]
        self._spread("read", read, respelled)

    def _spread(self, name: str, count: Count, columns: Mapping[Slot, Column]) -> None:
        for column in columns.values():
            if (family := column.family) >= Family.NUMBER and column.read.rows(family):
                column.spread = spread.Spread.of(column.read, family, column.kind)
        spreads = {slot: column.spread for slot, column in columns.items() if column.spread}
        spread.measure(self.means, name, count.sizes, spreads, max(self.top, EVIDENCE))


def _spelled_family(value: Value, parts: Sequence[Column]) -> types.Family | None:
    """The family of a column in which plain reading may miss or mistake some values."""
    origin = value.origin
    if origin and origin.conventions.date_format and origin.reading("date").formats:
        return "date"
    points_in_doubt = origin and (origin.conventions.decimal_comma or origin.conventions.doubt_points)
    meant = sum(column.meant_rows for column in parts)
    families: dict[types.Family, tuple[Family, str]] = {
        "date": (Family.DATE, "iso_date"),
        "time": (Family.TIME, ""),
        "number": (Family.NUMBER, "digits"),
    }
    for name, (family, plain_looking) in families.items():
        plain = sum(column.written.rows(family) for column in parts)
        others = sum(column.written.traits[name] - column.written.traits[plain_looking] for column in parts)
        formats = (one.format or "" for column in parts for one in column.written.strata if one.family == family)
        doubted = name == "number" and points_in_doubt and any("." in format for format in formats)
        if (others or doubted) and (plain + others) * 2 > meant:
            return name
    return None
