"""The pairs that most need a person's eye, and the clusters around them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from siftwell.matching import explaining
from siftwell.matching.arrays import Array, distinct, firsts, packed, places_in, unpacked
from siftwell.matching.clustering import Links
from siftwell.matching.resolving import MATCH_LEVELS
from siftwell.matching.scoring import Scorer, bits
from siftwell.matching.store.contents import Contents
from siftwell.matching.store.decisions import Decided, RecordId
from siftwell.matching.store.loading import rows_of
from siftwell.matching.store.revising import having, records_of

_MOST_SHOWN = 9  # records side by side


@dataclass(frozen=True)
class StoredRecord:
    source: str
    id: str
    cluster_id: int
    match_level: str
    values: list[str | None]  # for each of the store's columns


@dataclass(frozen=True)
class Evidence:
    element: str
    columns: list[str]
    level: str
    bits: float


@dataclass(frozen=True)
class Case:
    """`records` begins with the pair, and goes on with others of their clusters, but for `more_records`."""

    records: list[StoredRecord]
    more_records: int
    probability: float
    looks_like: str
    evidence: list[Evidence]


def in_doubt(contents: Contents) -> Array:
    """Two rows of row numbers: the links on which clusters hang, the most doubtful first.

    A weak link is not in doubt if better ones join its records too, and of the links between two clusters the
    best speaks for all. One that the clusters go against, as when a record fits two people, comes first.
    """
    decided, order = Decided.of(contents.decisions), np.argsort(-contents.odds, kind="stable")
    ends, odds = contents.links[:, order].astype(np.int64), contents.odds[order]
    clusters = contents.clusters[ends]
    together = clusters[0] == clusters[1]

    rows = having(contents.keys, decided.keys)
    rows = rows[contents.alive[rows]]
    groups = decided.groups[places_in(decided.keys, contents.keys[rows])]
    points, cluster_of = np.arange(len(contents.clusters)), np.zeros(len(decided.keys), np.int64)
    points[rows], cluster_of[groups] = len(points) + groups, contents.clusters[rows]

    within = np.flatnonzero(together)
    holding = within[_spanning(packed(*points[ends[:, within]]))]
    between = np.flatnonzero(~together & ~np.isin(packed(*clusters), packed(*cluster_of[decided.apart])))
    open = np.append(holding, between[_first_of_each(packed(*clusters[:, between]))])
    open = open[np.isfinite(odds[open])]
    lead = (odds[open] - bits(contents.model.threshold)) * np.where(together[open], 1, -1)
    result: Array = ends[:, open[np.lexsort([open, np.abs(lead), lead >= 0])]]
    return result


def _first_of_each(pairs: Array) -> Array:
    order = np.argsort(pairs, kind="stable")
    places: Array = order[firsts(pairs[order])]
    return places


def _spanning(pairs: Array) -> Array:
    """The places of the pairs that join what earlier ones have not."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import minimum_spanning_tree

    places = _first_of_each(pairs)
    left, right = (side.astype(np.int32) for side in unpacked(pairs[places]))
    graph = coo_array((places + 1.0, (left, right)), shape=(right.max(initial=0) + 1,) * 2)
    tree: Array = minimum_spanning_tree(graph).data.astype(np.int64) - 1
    return tree


def _in_order(contents: Contents, ends: Array) -> Array:
    rows = distinct(ends.ravel())
    rank = np.argsort(contents.identities(rows).order())[places_in(rows, ends)]
    return np.where(rank[0] < rank[1], ends, ends[::-1])


def pairs_table(contents: Contents, ends: Array) -> pa.Table:
    return _explained(contents, _in_order(contents, ends))


def _explained(contents: Contents, ends: Array) -> pa.Table:
    rows = distinct(ends.ravel())
    scorer = Scorer(contents.model, records_of(contents, rows, Decided.of(contents.decisions)))
    ends = places_in(rows, ends)
    left, right = scorer.records.of_row[ends]
    outcomes = scorer.outcomes(left, right)
    links = Links(packed(left, right), scorer.judged(left, right, outcomes), outcomes)
    return explaining.explained(scorer, links, contents.identities(rows), contents.clusters[rows], ends)


def doubtful_cases(contents: Contents, limit: int) -> list[Case]:
    """No cluster is in two of them, so that deciding one leaves the others as they are."""
    ends, seen, chosen = in_doubt(contents), set[int](), list[int]()
    for at, clusters in enumerate(contents.clusters[ends].T):
        if len(chosen) == limit:
            break
        if seen.isdisjoint(clusters):
            seen.update(clusters)
            chosen.append(at)
    return _cases(contents, _in_order(contents, ends[:, chosen]))


def case_of(contents: Contents, pair: Sequence[RecordId]) -> Case:
    return _cases(contents, rows_of(contents, pair)[:, None])[0]


def cluster_records(contents: Contents, cluster_id: int, limit: int) -> list[StoredRecord]:
    rows = np.flatnonzero((contents.clusters == cluster_id) & contents.alive)
    return stored_records(contents, rows[contents.identities(rows).order()[:limit]])


def _cases(contents: Contents, ends: Array) -> list[Case]:
    table, elements = _explained(contents, ends), contents.model.elements
    agreements = [column.to_pylist() for column in table.columns[-len(elements) :]]
    around = np.flatnonzero(np.isin(contents.clusters, contents.clusters[ends]))
    members = [
        [*pair, *around[np.isin(contents.clusters[around], contents.clusters[pair]) & ~np.isin(around, pair)]]
        for pair in ends.T
    ]
    shown = [row for rows in members for row in rows[:_MOST_SHOWN]]
    stored = dict(zip(shown, stored_records(contents, shown), strict=True))

    def case(at: int) -> Case:
        evidence = [
            Evidence(name, list(element.columns), level, float(weight or 0))
            for (name, element), texts in zip(elements.items(), agreements, strict=True)
            for level, _, weight in [texts[at].partition(" ")]
        ]
        records, more = [stored[row] for row in members[at][:_MOST_SHOWN]], len(members[at][_MOST_SHOWN:])
        return Case(records, more, table["probability"][at].as_py(), table["looks_like"][at].as_py(), evidence)

    return list(map(case, range(ends.shape[1])))


def stored_records(contents: Contents, chosen: Sequence[int] | Array) -> list[StoredRecord]:
    rows = np.array(chosen, np.int64)
    ids = contents.identities(rows).columns(np.arange(len(rows)))
    cells = [column.to_pylist() for column in contents.cells(rows, contents.columns).values()]
    return [
        StoredRecord(
            ids["source"][at].as_py() if contents.has_sources else "",
            ids["id"][at].as_py(),
            int(contents.clusters[row]),
            MATCH_LEVELS[contents.levels[row]],
            [column[at] for column in cells],
        )
        for at, row in enumerate(rows)
    ]
