"""Cuts a plan into stages. Spark computes a node once for each path that leads to it, and plans long ones slowly."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from siftwell.engines.spark.pieces import Pieces
from siftwell.sql.dialects import DUCKDB
from siftwell.sql.expr import Call, Expr, Ref, sql
from siftwell.sql.nodes import (
    Aggregate,
    Expand,
    Filter,
    Join,
    Measure,
    Node,
    Numbered,
    Project,
    Scan,
    Unary,
    Union,
    ancestry,
    beneath,
    estimated_rows,
)
from siftwell.sql.planner import Query, needs_of, select_of, used
from siftwell.sql.relation import Relation
from siftwell.sql.routines import called_in
from siftwell.sql.tables import Applied
from siftwell.sql.types import MISSING

_ROW_WISE = (Project, Filter, Expand)
_COUNT = re.compile(r"count\((?!DISTINCT)[^()]*\)")
LONGEST = 120  # nodes in a stage, each counted as often as it is read


@dataclass(frozen=True, eq=False)
class Held:
    """Stands in a scan for a part of the plan: one that is computed, or row-wise work on a large table."""

    content: Pieces | Node


def row_wise_base(node: Node) -> Node:
    return beneath(node, *_ROW_WISE)


def counted_scan(node: Node) -> Scan | None:
    """The stored table whose rows this node only counts, after any row-wise work."""
    if not isinstance(node, Aggregate) or node.keys or not node.measures:
        return None
    exprs, base = [measure.expr.bare for measure in node.measures.values()], row_wise_base(node.input)
    counts = all(isinstance(expr, Call) and _COUNT.fullmatch(expr.template) for expr in exprs)
    return base if counts and isinstance(base, Scan) and not _is_applied(base) else None


def _scan_of(content: Pieces | Node, refs: Sequence[Ref], rows: float) -> Scan:
    table: Any = Held(content)
    return Scan(table, dict.fromkeys(refs, MISSING), rows)  # the types are whatever the engines make them


def _with_inputs(node: Node, inputs: Sequence[Node]) -> Node:
    if tuple(inputs) == node.inputs:
        return node
    if isinstance(node, Join):
        return replace(node, left=inputs[0], right=inputs[1])
    if isinstance(node, Union):
        return replace(node, parts=tuple(inputs))
    assert isinstance(node, Unary)
    return replace(node, input=inputs[0])


def _on(query: Query, node: Node) -> Query:
    return replace(query, relation=replace(query.relation, node=node))


@dataclass(frozen=True)
class Cutter:
    is_large: Callable[[Scan], bool]
    keep: Callable[[Node, Sequence[Ref], Sequence[Expr]], Pieces]  # computes some columns, in an order
    shares: bool  # whether the rows are so many that computing them twice is dearer than keeping them

    def cut(self, queries: Sequence[Query]) -> list[Query]:
        """Compute what is to be kept, and give the queries that read it instead."""
        needs = needs_of(queries)
        nodes = ancestry(query.relation.node for query in queries)
        readers = Counter(query.relation.node for query in queries)
        readers.update(input for node in nodes for input in node.inputs)
        new: dict[Node, Node] = {}
        lengths: dict[Node, int] = {}
        for node in nodes:
            twin = _with_inputs(node, [new[input] for input in node.inputs])
            length = 1 + sum(lengths[input] for input in node.inputs)
            if self.shares and isinstance(twin, Numbered) and twin.number in needs[node] and self._reads_large(twin):
                # Spark would take all the rows to one executor. Sorted pieces are numbered by their sizes.
                refs = sorted(needs[node] - {twin.number})
                twin, length = replace(self._kept(twin.input, refs, twin.order), position=twin.number), 1
            elif length > LONGEST or (self.shares and readers[node] > 1 and self._is_dear(twin, needs[node])):
                twin, length = self._kept(twin, sorted(needs[node]), ()), 1
            new[node], lengths[node] = twin, length
        return [_on(query, new[query.relation.node]) for query in queries]

    def _kept(self, node: Node, refs: Sequence[Ref], order: Sequence[Expr]) -> Scan:
        pieces = self.keep(node, refs, order)
        return _scan_of(pieces, refs, sum(piece.rows for piece in pieces.pieces))

    def _reads_large(self, root: Node) -> bool:
        return any(isinstance(node, Scan) and self.is_large(node) for node in ancestry([root]))

    def _is_dear(self, node: Node, refs: set[Ref]) -> bool:
        """Reading a table again is as quick as reading a copy of it, unless Python works on its values."""
        if not isinstance(base := row_wise_base(node), Scan):
            return self._reads_large(node) or any(map(_is_applied, ancestry([node])))
        calls_python = self.is_large(base) and called_in([select_of(node, refs, DUCKDB, lambda scan, wanted: "")])
        return bool(calls_python) or _is_applied(base)


def left_for_spark(query: Query, is_large: Callable[[Scan], bool]) -> Query:
    """What is left for Spark's SQL, once the row-wise work on large tables is held as scans."""
    new: dict[Node, Node] = {}

    def left_of(node: Node) -> Node:
        if isinstance(base := row_wise_base(node), Scan) and is_large(base):
            return _scan_of(node, (), estimated_rows(node))
        return new[node]

    for node in ancestry([query.relation.node]):
        if (scan := counted_scan(node)) and is_large(scan):  # each piece is counted where it is read
            assert isinstance(node, Aggregate)
            parts = {ref: Ref() for ref in node.measures}
            counts = replace(node, measures={parts[ref]: measure for ref, measure in node.measures.items()})
            sums = {ref: Measure(sql("coalesce(sum({0}), 0)", part)) for ref, part in parts.items()}
            new[node] = Aggregate(_scan_of(counts, (), 1), (), sums)
        else:
            new[node] = _with_inputs(node, [left_of(input) for input in node.inputs])
    return _on(query, left_of(query.relation.node))


def _is_applied(node: Node) -> bool:
    return isinstance(node, Scan) and isinstance(node.table, Applied)


def split_off_ending(relation: Relation) -> tuple[Node, list[Ref], Node]:
    """A node and its columns that are to be sorted, and the projection of them that only dresses the result."""
    node: Node = relation.node
    keys = {key.ref for key in relation.order}
    definitions: Mapping[Ref, Expr] = {}
    while isinstance(node, Project) and not keys & node.definitions.keys():
        definitions = {**node.definitions, **definitions}
        node = node.input
    late, needed = used(definitions, {ref for value in relation.columns.values() for ref in value.refs})
    refs = sorted(needed)
    return node, refs, Project(_scan_of(node, refs, 0), late)
