"""Works out what the remembered corrections make of the rows that a source sends."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from siftwell.review.memory import Correction
from siftwell.review.storage import Cells


class Arrival(NamedTuple):
    position: int
    key: str
    cells: Cells


class Outdated(NamedTuple):
    arrival: Arrival
    correction: Correction


@dataclass
class Patch:
    cells: dict[int, Cells] = field(default_factory=dict)  # by position
    deleted: set[int] = field(default_factory=set)
    outdated: list[Outdated] = field(default_factory=list)


def patch(arrivals: Iterable[Arrival], corrections: Iterable[Correction]) -> Patch:
    """The arrivals are in their order, and are all the rows that have a key with corrections."""
    rows, known, result = defaultdict(list), defaultdict(list), Patch()
    for arrival in arrivals:
        rows[arrival.key].append(arrival)
    for correction in corrections:
        known[correction.key].append(correction)
    for key, own in rows.items():
        for arrival, theirs in zip(own, _meant_for(own, known[key]), strict=True):
            if any(one.column is None for one in theirs):
                result.deleted.add(arrival.position)
            elif cells := _corrected(arrival.cells, theirs):
                result.cells[arrival.position] = cells
        result.outdated += _outdated(own, known[key])
    result.outdated.sort(key=lambda one: one.arrival.position)
    return result


def _meant_for(rows: Sequence[Arrival], corrections: Sequence[Correction]) -> list[list[Correction]]:
    """For each row, the corrections that hold for its key, and those for it alone, in the order of their approval."""
    general = [(order, one) for order, one in enumerate(corrections) if one.twin is None]
    found = [list(general) for _ in rows]
    particular: dict[tuple[int, ...], dict[object, list[tuple[int, Correction]]]] = defaultdict(dict)
    for order, one in enumerate(corrections):
        if one.twin:
            shared = {id: text for id, text in zip(*one.twin[:2], strict=True) if id in rows[0].cells}
            particular[tuple(shared)].setdefault((tuple(shared.values()), one.twin.copy), []).append((order, one))
    for columns, by_cells in particular.items():
        copies: Counter[object] = Counter()
        for row, own in zip(rows, found, strict=True):
            cells = tuple(row.cells[id] for id in columns)
            own += by_cells.get((cells, copies[cells]), ())
            copies[cells] += 1
    return [[one for _, one in sorted(own, key=lambda pair: pair[0])] for own in found]


def _corrected(cells: Cells, corrections: Sequence[Correction]) -> Cells:
    """The latest correction of a value counts, and then any later one of what that gave."""
    changed: Cells = {}
    for one in corrections:
        if one.column in cells and one.wrong in (cells[one.column], changed.get(one.column, cells[one.column])):
            changed[one.column] = one.right
    return {id: text for id, text in changed.items() if text != cells[id]}


def _outdated(rows: Sequence[Arrival], corrections: Sequence[Correction]) -> list[Outdated]:
    """Those for which the source now sends neither a value that is known to be wrong nor the right one."""
    by_column: Mapping[int, list[Correction]] = defaultdict(list)
    for one in corrections:
        if one.twin is None and one.column in rows[0].cells:
            by_column[one.column].append(one)
    return [
        Outdated(row, known[-1])
        for column, known in by_column.items()
        if not {row.cells[column] for row in rows} & {known[-1].right, *(one.wrong for one in known)}
        for row in rows
    ]
