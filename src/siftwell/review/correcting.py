"""Works out what the remembered corrections make of the rows that a source sends."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from siftwell.review.layout import ReviewDefinition, key_text
from siftwell.review.memory import Correction
from siftwell.review.storage import Cells, Row
from siftwell.review.values import Likeness


class Arrival(NamedTuple):
    position: int
    key: str
    cells: Cells


class Outdated(NamedTuple):
    arrival: Arrival
    correction: Correction


class Waiting(NamedTuple):
    """An approved row that this run delivers from the set."""

    row: Row
    compared: Sequence[int]


@dataclass
class Patch:
    cells: dict[int, Cells] = field(default_factory=dict)  # by position
    deleted: set[int] = field(default_factory=set)
    approved: set[int] = field(default_factory=set)
    outdated: list[Outdated] = field(default_factory=list)


def patch(
    arrivals: Iterable[Arrival],
    corrections: Iterable[Correction],
    approved: Iterable[Waiting],
    definition: ReviewDefinition,
) -> Patch:
    """The arrivals are in their order, and are all the rows with the key of a correction or of an approved row."""
    rows, known, result = defaultdict(list), defaultdict(list), Patch()
    like, key_ids = Likeness(definition), [column.id for column in definition.key_columns]
    for arrival in arrivals:
        rows[arrival.key].append(arrival)
    for correction in corrections:
        known[correction.key].append(correction)

    def corrected(row: Arrival, theirs: Sequence[Correction]) -> Cells | None:
        """None if it is deleted. With a corrected key, it may have been reviewed again under that."""
        if any(one.column is None for one in theirs):
            return None
        cells = row.cells | _corrected(row.cells, theirs, like)
        if (key := key_text(definition.key_columns, (cells[id] for id in key_ids))) == row.key:
            return cells
        renamed = max((one.id for one in theirs if one.column in key_ids), default=0)
        row = Arrival(row.position, key, cells)
        return corrected(row, *_meant_for([row], [one for one in known.get(key, ()) if one.id > renamed], like))

    for key, own in rows.items():
        for arrival, theirs in zip(own, _meant_for(own, known[key], like), strict=True):
            if (cells := corrected(arrival, theirs)) is None:
                result.deleted.add(arrival.position)
            elif changed := {id: text for id, text in cells.items() if text != arrival.cells[id]}:
                result.cells[arrival.position] = changed
        outdated = _outdated(own, known[key], like)
        result.outdated += [
            one for one in outdated if one.correction.column not in result.cells.get(one.arrival.position, ())
        ]
    for row, compared in approved:
        for key, cells in ((row.key, row.as_sent), (row.key_now(definition.key_columns), row.cells)):
            free = (
                one
                for one in rows.get(key, ())
                if one.position not in result.approved and one.position not in result.deleted
            )
            if same := next((one for one in free if _is_alike(one, cells, compared, like)), None):
                result.approved.add(same.position)
                break
    result.outdated.sort(key=lambda one: one.arrival.position)
    return result


def _is_alike(arrival: Arrival, cells: Cells, compared: Iterable[int], like: Likeness) -> bool:
    return all(like(id, arrival.cells[id]) == like(id, cells.get(id)) for id in compared if id in arrival.cells)


def _meant_for(rows: Sequence[Arrival], corrections: Sequence[Correction], like: Likeness) -> list[list[Correction]]:
    """For each row, the corrections that hold for its key, and those for it alone, in the order of their approval."""
    found: list[list[Correction]] = [[] for _ in rows]
    general: dict[int, list[Correction]] = defaultdict(list)
    particular: dict[tuple[int, ...], dict[object, list[Correction]]] = defaultdict(dict)
    for one in corrections:
        if one.twin:
            shared = {id: text for id, text in zip(*one.twin[:2], strict=True) if id in rows[0].cells}
            particular[tuple(shared)].setdefault((like.of(shared, shared), one.twin.copy), []).append(one)
        else:
            general[one.row].append(one)
    for together in general.values():
        # Rows that passed may share the key. They are spared if another has all the wrong values.
        wrong = {one.column: one.wrong for one in together if one.column in rows[0].cells}
        fitting = [
            own for row, own in zip(rows, found, strict=True) if like.of(row.cells, wrong) == like.of(wrong, wrong)
        ]
        for own in fitting or found:
            own += together
    for columns, by_cells in particular.items():
        copies: Counter[object] = Counter()
        for row, own in zip(rows, found, strict=True):
            cells = like.of(row.cells, columns)
            own += by_cells.get((cells, copies[cells]), ())
            copies[cells] += 1
    return [sorted(own, key=lambda one: one.id) for own in found]


def _corrected(cells: Cells, corrections: Sequence[Correction], like: Likeness) -> Cells:
    """The latest correction of a value counts, and then any later one of what that gave."""
    changed: Cells = {}
    for one in corrections:
        if (id := one.column) in cells:
            now = like(id, cells[id]), like(id, changed.get(id, cells[id]))
            if like(id, one.wrong) in now:
                changed[id] = one.right
    return changed


def _outdated(rows: Sequence[Arrival], corrections: Sequence[Correction], like: Likeness) -> list[Outdated]:
    """Those for which the source now sends neither a value that is known to be wrong nor the right one."""
    by_column: Mapping[int, list[Correction]] = defaultdict(list)
    for one in corrections:
        if one.twin is None and one.column in rows[0].cells:
            by_column[one.column].append(one)
    return [
        Outdated(row, known[-1])
        for id, known in by_column.items()
        if {like(id, row.cells[id]) for row in rows}.isdisjoint(
            like(id, text) for text in (known[-1].right, *(one.wrong for one in known))
        )
        for row in rows
    ]
