"""The order in which a table that refers to itself can take rows."""

from __future__ import annotations

from collections.abc import Iterable
from graphlib import TopologicalSorter

import pyarrow as pa

from siftwell.connections.databases.session import Change


def parents_first(change: Change, rows: pa.RecordBatch) -> list[list[int]]:
    """The places of the rows, each after those that it refers to. Rows that refer to each other are one group."""

    def values(names: Iterable[str]) -> Iterable[tuple[object, ...]]:
        return zip(*(rows.column(change.columns.index(name)).to_pylist() for name in names), strict=True)

    links = []
    for referring, referred in change.table.self_references:
        if {*referring, *referred} <= {*change.columns}:
            places = {key: place for place, key in enumerate(values(referred)) if None not in key}
            links += [(place, places[key]) for place, key in enumerate(values(referring)) if key in places]
    if all(parent <= child for child, parent in links):
        return [[place] for place in range(len(rows))]

    from scipy.sparse import coo_array, csgraph

    graph = coo_array(([True] * len(links), tuple(zip(*links, strict=True))), shape=(len(rows), len(rows)))
    group_of = csgraph.connected_components(graph, connection="strong")[1].tolist()
    groups: dict[int, list[int]] = {}
    for place, group in enumerate(group_of):
        groups.setdefault(group, []).append(place)
    order = TopologicalSorter[int](dict.fromkeys(groups, ()))
    for child, parent in links:
        if group_of[child] != group_of[parent]:
            order.add(group_of[child], group_of[parent])
    return [groups[group] for group in order.static_order()]


def in_order(change: Change, batches: Iterable[pa.RecordBatch]) -> list[pa.RecordBatch]:
    if not (filled := [batch for batch in batches if len(batch)]):
        return []
    rows = pa.concat_batches(filled)
    return [rows.take([place for group in parents_first(change, rows) for place in group])]
