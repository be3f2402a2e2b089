"""One id for all the rows that share an identifier, today or in any earlier run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from siftwell.matching.arrays import Text, as_text, components, distinct, firsts


@dataclass(frozen=True)
class LastingIds:
    ids: pa.Array  # for each row
    links: pa.Table  # every identifier ever seen, its id, and the run in which that id was first given
    merges: pa.Table


def lasting_ids(identifiers: Sequence[Text], known: pa.Table | None) -> LastingIds:
    """`identifiers` are columns of hashes, first choice first. A new id is the best identifier of its rows."""
    old, old_ids = (as_text(known[name] if known else []) for name in ("identifier", "one_id"))
    old_runs = known["run"].to_numpy() if known else np.zeros(0, np.int64)
    run, rows = old_runs.max(initial=0) + 1, len(identifiers[0])

    # Every hash is a point, in the order of the text. Point 0 is the missing one, and links nothing.
    cells = pa.concat_arrays([as_text([""]), old, old_ids, *identifiers]).dictionary_encode()
    order = pc.sort_indices(cells.dictionary).to_numpy().astype(np.int64)
    texts, points = cells.dictionary.take(order), np.argsort(order)[cells.indices.to_numpy()]
    old_points, id_points, given = np.split(points[1:], [len(old), 2 * len(old)])
    given = given.reshape(len(identifiers), rows)
    any_of_row = given.max(axis=0, initial=0)
    left, right = np.append(old_points, given), np.append(id_points, np.tile(any_of_row, len(given)))
    group = components(len(texts), left[left > 0], right[left > 0])

    # Each group's id is its oldest one or, if it has none, its identifier of the highest priority.
    candidates = np.append(id_points, given)
    age = np.append(old_runs, run + np.repeat(np.arange(len(given)), rows))
    best = np.lexsort([candidates, age, group[candidates]])
    best = best[firsts(group[candidates[best]])]
    chosen, since = np.zeros(len(texts), np.int64), np.zeros(len(texts), np.int64)
    chosen[group[candidates[best]]], since[group[candidates[best]]] = candidates[best], np.minimum(age[best], run)

    every, replaced = np.arange(1, len(texts)), distinct(id_points[chosen[group[id_points]] != id_points])
    return LastingIds(
        texts.take(pa.array(chosen[group[any_of_row]], mask=any_of_row == 0)),
        pa.table({"identifier": texts[1:], "one_id": texts.take(chosen[group[every]]), "run": since[group[every]]}),
        pa.table({"old_id": texts.take(replaced), "new_id": texts.take(chosen[group[replaced]])}),
    )
