"""Aggregates the larger side of an inner join before joining, so that far fewer rows are joined."""

from __future__ import annotations

from dataclasses import replace

from siftwell.sql.expr import Expr, Ref, sql
from siftwell.sql.knowledge import Knowledge
from siftwell.sql.nodes import Aggregate, Join, Measure, Node, Project, beneath, estimated_rows
from siftwell.sql.planner import used

_WORTHWHILE = 1.5  # times the rows of the other side


def aggregate_early(node: Aggregate, knowledge: Knowledge) -> Aggregate:
    """An equivalent plan, if every measure reads the larger side alone and can be merged."""
    join = beneath(node.input, Project)
    if not (isinstance(join, Join) and join.kind == "INNER" and node.keys):
        return node
    left_rows, right_rows = estimated_rows(join.left), estimated_rows(join.right)
    on_right = right_rows > left_rows
    if max(left_rows, right_rows) < _WORTHWHILE * min(left_rows, right_rows):
        return node

    definitions = _definitions(node.input)
    for_measures, measured = used(definitions, {ref for one in node.measures.values() for ref in one.expr.refs})
    for_keys, keyed = used(definitions, set(node.keys))
    larger = {ref for ref in measured | keyed if (ref in join.right_refs) == on_right}
    mergeable = all(measure.merge for measure in node.measures.values())
    # It is a shortcut because a bad value in a row that joins nothing would now be met.
    if not (mergeable and measured <= larger and knowledge.take_shortcut()):
        return node

    keys = keyed & larger | {pair[on_right] for pair in join.keys}
    partials = {ref: Ref() for ref in node.measures}
    early = Aggregate(
        Project(join.inputs[on_right], for_measures),
        tuple(keys),
        {partials[ref]: measure for ref, measure in node.measures.items()},
    )
    if on_right:
        join = replace(join, right=early, right_refs=join.right_refs | set(partials.values()))
    else:
        join = replace(join, left=early)
    merged = {ref: Measure(sql(one.merge or "", partials[ref])) for ref, one in node.measures.items()}
    return Aggregate(Project(join, for_keys), node.keys, merged)


def _definitions(node: Node) -> dict[Ref, Expr]:
    definitions: dict[Ref, Expr] = {}
    while isinstance(node, Project):
        definitions = {**node.definitions, **definitions}
        node = node.input
    return definitions
