"""One run of matching over all the rows of a table."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from siftwell.errors import counted
from siftwell.matching import explaining
from siftwell.matching.arrays import Array, side_by_side
from siftwell.matching.clustering import Constraints, Links
from siftwell.matching.fitting import Fitted
from siftwell.matching.identities import Identities
from siftwell.matching.resolving import NONE, in_order_of, resolved
from siftwell.matching.scoring import Scorer


@dataclass(frozen=True)
class Matched:
    """`added` has the columns that each row gains; `ports` has further tables."""

    added: Mapping[str, pa.Array]
    ports: Mapping[str, pa.Table] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


def matched(fitted: Fitted, scorer: Scorer, links: Links, rows: Identities, *, with_pairs: bool) -> Matched:
    resolution, order = side_by_side(lambda: resolved(scorer, links, Constraints()), rows.order)
    clusters = in_order_of(resolution.clusters, order)
    ports = {"choices": explaining.choices_table(fitted.model, fitted.reasons)}
    if with_pairs:
        ports["pairs"] = explaining.pairs_table(scorer, resolution.links, rows, clusters, order)
    added = {"cluster_id": pa.array(clusters), "match_level": explaining.level_names(resolution.levels)}
    return Matched(added, ports, (_compared(fitted), _found(clusters, resolution.levels)))


def nothing_matched(rows: Identities) -> Matched:
    """Without rows there is nothing to learn from, and the pairs have no elements."""
    none = np.zeros(0, np.int64)
    ports = {"choices": explaining.no_choices(), "pairs": explaining.no_pairs(rows)}
    return Matched({"cluster_id": pa.array(none), "match_level": explaining.level_names(none)}, ports)


def _compared(fitted: Fitted) -> str:
    used = {column for element in fitted.model.elements.values() for column in element.columns}
    left_out = [column for column in fitted.model.roles if column not in used]
    return f"Matched {fitted.model.entity} by {', '.join(fitted.model.elements)}." + (
        f" Left out {', '.join(left_out)}." if left_out else ""
    )


def _found(clusters: Array, levels: Array) -> str:
    sizes = np.bincount(clusters[levels != NONE])
    if not sizes.any():
        return "No row has a duplicate."
    found = counted(int(np.count_nonzero(sizes)), "cluster")
    return f"{sizes.sum():,} rows are in {found} of duplicates; the largest has {sizes.max():,}."
