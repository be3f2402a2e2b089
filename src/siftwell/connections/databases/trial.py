"""Finds the rows that a database refuses, in a transaction that is never committed."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import pyarrow as pa

from siftwell.connections.databases.delivery import Load, begin, write_whole
from siftwell.connections.databases.hierarchy import parents_first
from siftwell.connections.databases.model import Refused
from siftwell.connections.databases.session import Session, TableSystem

_TRIAL_ROWS = 1 << 12
_PIECES = 8
_NO_SUCH_KEY = "The table has no row with this key."


def rehearse(system: TableSystem, earlier: Sequence[Load], load: Load) -> dict[int, str]:
    """The reason for each row of the load, by its place, that the database refuses.

    The run's earlier loads are written first, since these rows may refer to theirs.
    """
    with system.session(writing=True) as session:
        for other in earlier:
            write_whole(session, other)
        return _Trial(session, load).reasons()


class _Trial:
    def __init__(self, session: Session, load: Load) -> None:
        self._session, self._load = session, load
        self._change = begin(session, load)
        self._refused: dict[int, str] = {}
        self._absent: list[int] = []

    def reasons(self) -> dict[int, str]:
        load, start = self._load, 0
        self._session.settle()
        if self._change.table.self_references and load.rows and not load.commit_every:
            self._try_related(pa.concat_batches(list(load.batches())))
        else:
            for batch in load.batches(size=_TRIAL_ROWS):
                self._try(batch, range(start, start := start + len(batch)), range(len(batch) + 1))
        return self._refused | dict.fromkeys(() if load.skip_unmatched else self._absent, _NO_SUCH_KEY)

    def _try_related(self, rows: pa.RecordBatch) -> None:
        """Whether the table takes one of these may depend on another, which comes later."""
        groups = parents_first(self._change, rows)
        while groups:
            places, self._refused = [place for group in groups for place in group], {}
            self._try(rows.take(places), places, [0, *itertools.accumulate(map(len, groups))])
            if self._session.checks_each_row or len(self._refused) == len(places) == len(groups):
                return
            groups = [[place] for place in reversed(self._refused)]

    def _try(self, rows: pa.RecordBatch, places: Sequence[int], edges: Sequence[int]) -> None:
        """The rows from the first edge to the last. If they are refused, they are parted at other edges."""
        start, end = edges[0], edges[-1]
        try:
            with self._session.savepoint():
                absent = self._session.write(self._change, [rows[start:end]])
                self._session.settle()
            self._absent += [places[start + place] for place in absent]
        except Refused as error:
            if (parts := len(edges) - 1) == 1:
                self._refused.update(dict.fromkeys(places[start:end], error.reason))
                return
            size = -(-parts // _PIECES)
            for first in range(0, parts, size):
                self._try(rows, places, edges[first : first + size + 1])
