"""Brings a store's clusters up to date, to just what matching all its records with its model would give.

A record is *stirred* if its links may have changed. Those are found anew from its blocks, the others are kept,
and only the clusters that such links can reach are made again.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from siftwell.matching.arrays import (
    Array,
    components,
    firsts,
    flags,
    in_parallel,
    numbered,
    packed,
    places_in,
    run_lengths,
    slices,
    unpacked,
)
from siftwell.matching.blocking import LARGEST_BLOCK
from siftwell.matching.clustering import Links
from siftwell.matching.fitting import records_for
from siftwell.matching.linking import linked
from siftwell.matching.model import Key
from siftwell.matching.records import Records
from siftwell.matching.resolving import NONE, resolved
from siftwell.matching.scoring import Scorer
from siftwell.matching.store.contents import GONE, Contents, Segment, compared_columns
from siftwell.matching.store.decisions import Decided

NEW = -1  # the cluster of a row that has just arrived
_SIEVE_BITS = 20
_IN_CACHE = 1 << 16  # rows at once; whole columns would each need fresh memory


@dataclass(frozen=True)
class Revision:
    contents: Contents
    before: Contents  # with the same rows
    touched: Array  # the rows whose clusters were made again
    changes: pa.Table
    # For explaining: the rows that were looked at, and the links among the touched ones.
    rows: Array
    scorer: Scorer
    links: Links


def appended(contents: Contents, segment: Segment, replaced: Array) -> Contents:
    """`replaced` has, for each new row, the row that it follows or -1. It starts out in that row's cluster."""
    updated = replaced >= 0
    clusters, levels = np.full(len(replaced), NEW), np.full(len(replaced), NONE, np.int8)
    clusters[updated], levels[updated] = contents.clusters[replaced[updated]], contents.levels[replaced[updated]]
    longer = replace(
        contents,
        segments=[*contents.segments, segment],
        clusters=np.append(contents.clusters, clusters),
        levels=np.append(contents.levels, levels),
        reach=np.append(contents.reach, np.zeros(len(replaced), np.uint64)),
    )
    return without(longer, replaced[updated])


def without(contents: Contents, rows: Array) -> Contents:
    clusters = contents.clusters.copy()
    clusters[rows] = GONE
    return replace(contents, clusters=clusters)


def having(hashes: Array, wanted: Array) -> Array:
    """The rows whose hash is one of these. A sieve of bits spares the search for most."""
    wanted, mask = wanted[wanted != 0], (1 << _SIEVE_BITS) - 1
    sieve = np.zeros(mask + 1, bool)
    sieve[wanted & mask] = True
    passes = np.empty(len(hashes), bool)
    for part in slices(len(hashes), _IN_CACHE):
        sieve.take(hashes[part] & mask, out=passes[part], mode="wrap")
    rows = np.flatnonzero(passes)
    return rows.compress(flags(pc.is_in(pa.array(hashes[rows]), pa.array(wanted))))


def _key_hashes(contents: Contents, key: Key) -> Array:
    """Zero where a part is missing."""
    hashes, start = np.zeros(len(contents.clusters), np.uint32), 0
    for piece in contents.parts(key).to_batches(_IN_CACHE):
        total, whole = hashes[start : (start := start + len(piece))], np.ones(len(piece), bool)
        for part in (column.to_numpy() for column in piece.columns):
            total += part
            whole &= part != 0
        total *= whole
    return hashes


def records_of(contents: Contents, rows: Array, decided: Decided) -> Records:
    """A row with a decision is a record of its own, even among identical rows."""
    keys, model = contents.keys[rows], contents.model
    sources = contents.identities(rows).source_hashes() if model.across_sources else np.zeros(len(rows), np.uint64)
    apart = keys * (places_in(decided.keys, keys) >= 0)
    return records_for(model, contents.values(rows, compared_columns(model)), sources, contents.frequencies, apart)


def revised(contents: Contents, changed: Array) -> Revision:
    """`changed` are the rows that have come, gone or been decided on."""
    decided, alive = Decided.of(contents.decisions), contents.alive
    stirred, near = _stirred(contents, changed)
    near[having(contents.keys, decided.keys)] = True
    near[having(contents.reach, contents.reach[near])] = True
    rows = np.flatnonzero(near & alive)
    return _rematched(contents, rows, records_of(contents, rows, decided), stirred, decided)


def matched_anew(contents: Contents, records: Records) -> Revision:
    """`records` are those of all the rows, which are all alive."""
    rows = np.arange(len(contents.clusters))
    return _rematched(contents, rows, records, np.ones(len(rows), bool), Decided.of(contents.decisions))


def _stirred(contents: Contents, changed: Array) -> tuple[Array, Array]:
    """The stirred rows, and those together with all that share a block with one.

    In an oversized block one more member changes who is compared with whom, so it stirs all the others.
    """
    model = contents.model
    keys = in_parallel(partial(_key_hashes, contents), (*model.blocking, *model.always_same))
    stirred, counted = np.zeros(len(contents.clusters), bool), contents.alive
    stirred[changed] = counted[changed] = True
    near = stirred.copy()

    def stir(hashes: Array) -> None:
        mates = having(hashes, hashes[changed])
        mates = mates[counted[mates]]
        blocks = numbered(hashes[mates].astype(np.uint64) << 32)[0]
        near[mates] = stirred[mates[np.bincount(blocks)[blocks] > LARGEST_BLOCK]] = True

    in_parallel(stir, keys)
    content = contents.hashes("content")
    copies = having(content, content[stirred])
    stirred[copies[counted[copies]]] = True
    further = np.setdiff1d(np.flatnonzero(stirred), changed)
    for mates in [further, *in_parallel(lambda one: having(one, one[further]), keys)]:
        near[mates] = True
    return stirred, near & counted


def _rematched(contents: Contents, rows: Array, records: Records, stirred: Array, decided: Decided) -> Revision:
    scorer, of_row = Scorer(contents.model, records), records.of_row
    record_of = np.full(len(stirred), -1)
    record_of[rows] = of_row
    involving = np.zeros(len(records), bool)
    involving[of_row[stirred[rows]]] = True
    fresh = linked(scorer, involving)
    kept = ~stirred[contents.links].any(axis=0)
    at_hand = np.flatnonzero(kept & (record_of[contents.links] >= 0).all(axis=0))
    old = packed(*record_of[contents.links[:, at_hand]])

    constraints = decided.constraints(contents.keys[rows], of_row)
    reach = components(len(records), *unpacked(np.concatenate([fresh.pairs, old, constraints.same])))
    shaken = stirred.copy()
    shaken[having(contents.reach, contents.reach[stirred])] = True
    again = np.zeros(len(records), bool)
    again[reach[of_row[shaken[rows]]]] = True
    needed = again[reach[unpacked(old)[0]]]
    links = Links.joined(
        [fresh, Links(old[needed], contents.odds[at_hand[needed]], scorer.outcomes(*unpacked(old[needed])))]
    )
    resolution = resolved(scorer, links.only(np.argsort(links.pairs)), constraints)

    chosen = again[reach[of_row]]
    touched = rows[chosen]
    renumbered, changes = _renumbered(contents, touched, resolution.clusters[chosen])
    row_of = np.zeros(len(records), np.int64)
    row_of[of_row] = rows
    # A key that one of them has names each set of linked rows, and no other set can come by it.
    names = np.zeros(len(records), np.uint64)
    np.maximum.at(names, reach[of_row], contents.keys[rows])
    after = replace(
        renumbered,
        levels=_with(contents.levels, touched, resolution.levels[chosen]),
        reach=_with(contents.reach, touched, names[reach[of_row[chosen]]]),
        links=np.hstack([contents.links[:, kept], row_of[np.stack(unpacked(fresh.pairs))]]),
        odds=np.append(contents.odds[kept], fresh.odds),
    )
    shown = resolution.links.only(again[reach[unpacked(resolution.links.pairs)[0]]])
    return Revision(after, contents, touched, changes, rows, scorer, shown)


def _with(array: Array, at: Array, values: Array) -> Array:
    array = array.copy()
    array[at] = values
    return array


def _renumbered(contents: Contents, rows: Array, clusters: Array) -> tuple[Contents, pa.Table]:
    """With ids for the new clusters of these rows, and the merges and splits that this makes."""
    order = contents.identities(rows).order()
    first = np.full(clusters.max(initial=0) + 1, len(rows))
    np.minimum.at(first, clusters[order], np.arange(len(rows)))
    clusters, before = numbered(first[clusters])[0], contents.clusters[rows]  # now in the order of their records' ids

    old, new, counts = _moves(before, clusters)
    parts = run_lengths(firsts(old))
    kinds = {"split": np.repeat(parts, parts) > 1, "merge": np.bincount(new)[new] > 1}
    claims, former_ids = np.full(len(rows), NEW), contents.former_ids
    if contents.decisions != contents.followed:
        followed, decisions = set(contents.followed), set(contents.decisions)
        regrouped = np.isin(clusters, new[kinds["split"] | kinds["merge"]])
        keys, withdrawn = contents.keys[rows[regrouped]], followed - decisions
        claims[regrouped] = former_ids.of(keys, withdrawn)
        claims[np.isin(claims, np.delete(contents.clusters, rows[regrouped]))] = NEW  # another cluster has that id
        former_ids = former_ids.without(withdrawn).noting(decisions - followed, keys, before[regrouped])
    ids = _cluster_ids(clusters, before, claims, contents.next_cluster)

    found = [np.flatnonzero((ids[new] != old) & where) for where in kinds.values()]
    at = np.concatenate(found)
    changes = {
        "change": pa.array(list(kinds)).take(np.repeat([0, 1], list(map(len, found)))),
        "old_cluster_id": old[at],
        "new_cluster_id": ids[new[at]],
        "records": counts[at],
    }
    after = replace(
        contents,
        clusters=_with(contents.clusters, rows, ids[clusters]),
        next_cluster=max(contents.next_cluster, int(ids.max(initial=0)) + 1),
        followed=contents.decisions,
        former_ids=former_ids,
    )
    return after, pa.table(changes)


def _moves(ids: Array, clusters: Array) -> tuple[Array, Array, Array]:
    """In order: each id and cluster that some rows have together, and how many do."""
    moves = np.sort(ids[ids != NEW] << 32 | clusters[ids != NEW])
    return *unpacked(moves[firsts(moves)]), run_lengths(firsts(moves))


def _cluster_ids(clusters: Array, before: Array, claims: Array, unused: int) -> Array:
    """An id goes where most of its records go. A cluster that gets several keeps the oldest.

    A row that claims its former id counts for that one instead, and goes before rows that have come by it since.
    """
    old, new, counts = _moves(np.where(claims == NEW, before, claims), clusters)
    is_claimed = np.isin(old << 32 | new, (claims << 32 | clusters)[claims != NEW])
    heirs = np.lexsort([new, -counts, ~is_claimed, old])
    heirs = heirs[firsts(old[heirs])]
    ids = np.full(clusters.max(initial=-1) + 1, unused)
    np.minimum.at(ids, new[heirs], old[heirs])
    unnamed = np.flatnonzero(ids == unused)
    ids[unnamed] += np.arange(len(unnamed))
    return ids
