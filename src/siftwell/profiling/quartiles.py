"""Exact quartiles without sorting, which would cost as much as all the rest of a profile.

Each round splits the range that holds a quartile into many cells, and keeps the cell that holds it.
"""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field

from siftwell.profiling.queries import Means, Slot, by_slot, grouped, least, most, picked, total, with_settings
from siftwell.sql.expr import case, cast, present, sql
from siftwell.sql.knowledge import Rows
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Value
from siftwell.sql.types import FLOAT, INTEGER

_CELLS = 4096  # two rounds are enough for millions of evenly spread values
_ALL_CELLS = 200_000  # that come back in one round
_ENDS = [(f"low{index}", f"high{index}") for index in range(3)]


@dataclass
class Search:
    """For the value that has `position` values before it, and the next if `beyond` says how far towards it."""

    position: int
    beyond: float
    low: float
    high: float
    before: int = 0  # the values below `low`
    found: float | None = field(default=None, init=False)

    def narrow(self, cells: Rows) -> None:
        """`cells` are the least, the greatest and the count of each cell of the range, in order."""
        for index, (low, high, rows) in enumerate(cells):
            self.low, self.high = low, high
            if self.beyond and self.position + 1 == self.before + rows:
                self.found = self.high * (1 - self.beyond) + cells[index + 1][0] * self.beyond
            if self.position < self.before + rows:
                break
            self.before += rows
        if self.found is None and self.low == self.high:
            self.found = self.low


def quartiles(
    means: Means, name: str, sizes: Relation, ranges: Mapping[Slot, tuple[int, int, float, float]]
) -> dict[Slot, list[float]]:
    """`ranges` has the family, the count, the least and the greatest of the sizes of each slot."""
    searches = {
        slot: [Search((rows - 1) * quarter // 4, (rows - 1) * quarter % 4 / 4, low, high) for quarter in (1, 2, 3)]
        for slot, (_, rows, low, high) in ranges.items()
    }
    for round in itertools.count():
        unsettled = {
            slot: left for slot, own in searches.items() if (left := [one for one in own if one.found is None])
        }
        if not unsettled:
            break
        # The ranges of a slot are the same or apart, since they are cells of the same splits.
        rows = [
            (*slot, ranges[slot][0], *(end for one in (own * 3)[:3] for end in (one.low, one.high)))
            for slot, own in unsettled.items()
        ]
        cells = _cells(means, sizes, rows, min(max(_ALL_CELLS // len(rows) // 3, 16), _CELLS))
        counted = by_slot(cells, means.ask((name, "quartiles", round), Query(cells))[0])
        for slot, own in unsettled.items():
            ordered = sorted(row[2:] for row in counted[slot])
            for one in own:
                one.narrow([cell for cell in ordered if one.low <= cell[0] <= one.high])
    return {slot: [one.found or 0.0 for one in own] for slot, own in searches.items()}


def _cells(means: Means, sizes: Relation, ranges: Rows, count: int) -> Relation:
    scope = with_settings(means, sizes, [name for ends in _ENDS for name in ends], ranges)
    own = scope.input.columns
    size = own["size"]
    within = [sql("({0} BETWEEN {1} AND {2})", size, own[low], own[high]) for low, high in _ENDS]
    low, high = (scope.let(case(zip(within, (own[ends[side]] for ends in _ENDS), strict=True))) for side in (0, 1))
    scope = means.scope(scope.relation(own).where(present(low)))
    # Halves cannot overflow. With the greatest value in a cell of its own, every round narrows the range.
    share = sql("coalesce(({0} / 2 - {1} / 2) / nullif({2} / 2 - {1} / 2, 0), 0)", size, low, high)
    cell = case([(sql("({0} = {1})", size, high), -1)], cast(sql("floor({0} * {1})", share, count), INTEGER))
    keys = {**picked(sizes), "range": Value(low, FLOAT), "cell": Value(cell, INTEGER)}
    return grouped(scope, keys, least=least(size), most=most(size), rows=total(own["rows"]))
