"""Columns that only ride through many steps travel in lists, one for each type.

DuckDB plans every column of every SELECT and sets memory aside for it, as it would for every field of a record.
For 1,000 columns and 200 steps that takes most of a minute.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from siftwell.sql.expr import Expr, Ref, call, cast, sql
from siftwell.sql.nodes import Filter, Node, Project, Scan, estimated_rows
from siftwell.sql.types import MISSING, Type

LEAST_COLUMNS = 64
LEAST_NODES = 12
ROWS_PER_NODE = 3000  # packing so many cells takes as long as planning one column of one node


class Bundle(NamedTuple):
    packed_at: Node
    lists: dict[Ref, Expr]
    riders: dict[Ref, Expr]  # each as it is taken out again


def stated_types(nodes: list[Node]) -> dict[Ref, Type]:
    stated = [
        node.columns if isinstance(node, Scan) else node.types for node in nodes if isinstance(node, Scan | Project)
    ]
    return {ref: type for types in stated for ref, type in types.items() if type != MISSING}


def best_bundle(node: Node, wanted: set[Ref], types: Mapping[Ref, Type]) -> Bundle | None:
    """The one that saves the most on the way up to this node, if any is worth it."""
    riders, height, most, best = wanted & types.keys(), 0, 0, None
    while len(riders) >= LEAST_COLUMNS:
        if height >= LEAST_NODES and height * len(riders) > most:
            most, best = height * len(riders), (node, riders)
        if not isinstance(node, Project | Filter):
            break
        if isinstance(node, Project):
            riders = riders.difference(node.definitions)
        node, height = node.input, height + 1
    if best is None or estimated_rows(best[0]) * len(best[1]) > most * ROWS_PER_NODE:
        return None
    return _packed(*best, types)


def _packed(node: Node, riders: set[Ref], types: Mapping[Ref, Type]) -> Bundle:
    alike: dict[Type, list[Ref]] = defaultdict(list)
    for ref in sorted(riders):
        alike[types[ref]].append(ref)
    bundle = Bundle(node, {}, {})
    for type, refs in alike.items():
        bundle.lists[packed := Ref()] = call("list_value", *(cast(ref, type) for ref in refs))
        bundle.riders.update({ref: sql("{0}[{1}]", packed, place) for place, ref in enumerate(refs, 1)})
    return bundle
