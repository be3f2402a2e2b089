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
    ids, next_cluster, changes = _cluster_ids(contents, touched, resolution.clusters[chosen])
    row_of = np.zeros(len(records), np.int64)
    row_of[of_row] = rows
    # A key that one of them has names each set of linked rows, and no other set can come by it.
    names = np.zeros(len(records), np.uint64)
    np.maximum.at(names, reach[of_row], contents.keys[rows])
    after = replace(
        contents,
        clusters=_with(contents.clusters, touched, ids),
        levels=_with(contents.levels, touched, resolution.levels[chosen]),
        reach=_with(contents.reach, touched, names[reach[of_row[chosen]]]),
        links=np.hstack([contents.links[:, kept], row_of[np.stack(unpacked(fresh.pairs))]]),
        odds=np.append(contents.odds[kept], fresh.odds),
        next_cluster=next_cluster,
    )
    shown = resolution.links.only(again[reach[unpacked(resolution.links.pairs)[0]]])
    return Revision(after, contents, touched, changes, rows, scorer, shown)


def _with(array: Array, at: Array, values: Array) -> Array:
    array = array.copy()
    array[at] = values
    return array


def _cluster_ids(contents: Contents, rows: Array, clusters: Array) -> tuple[Array, int, pa.Table]:
    """An id goes where most of its records go. A cluster that gets several keeps the oldest. None is used again."""
    order = contents.identities(rows).order()
    first = np.full(clusters.max(initial=0) + 1, len(rows))
    np.minimum.at(first, clusters[order], np.arange(len(rows)))
    clusters, before = numbered(first[clusters])[0], contents.clusters[rows]  # now in the order of their records' ids

    moves = np.sort(before[before != NEW] << 32 | clusters[before != NEW])
    counts, (old, new) = run_lengths(firsts(moves)), unpacked(moves[firsts(moves)])
    heirs = np.lexsort([new, -counts, old])
    heirs = heirs[firsts(old[heirs])]
    ids = np.full(clusters.max(initial=-1) + 1, contents.next_cluster)
    np.minimum.at(ids, new[heirs], old[heirs])
    unnamed = np.flatnonzero(ids == contents.next_cluster)
    ids[unnamed] += np.arange(len(unnamed))

    moved, parts = ids[new] != old, run_lengths(firsts(old))
    kinds = {"split": np.repeat(parts, parts) > 1, "merge": np.bincount(new, minlength=len(ids))[new] > 1}
    found = [np.flatnonzero(moved & where) for where in kinds.values()]
    at = np.concatenate(found)
    changes = {
        "change": pa.array(list(kinds)).take(np.repeat([0, 1], list(map(len, found)))),
        "old_cluster_id": old[at],
        "new_cluster_id": ids[new[at]],
        "records": counts[at],
    }
    return ids[clusters], contents.next_cluster + len(unnamed), pa.table(changes)
