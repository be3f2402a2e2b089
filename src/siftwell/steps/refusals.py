"""The rows that a run's exports have set aside, for the steps that would take them for delivered."""

from __future__ import annotations

from typing import NamedTuple

from siftwell.sql.nodes import Join, Node
from siftwell.sql.relation import Relation
from siftwell.steps.context import Context


class Refusal(NamedTuple):
    offered: Relation
    refused: Relation


def refusals(context: Context) -> dict[str, Refusal]:
    """By step. They are complete only once all the steps are built."""
    return context.shared(Refusal, dict[str, Refusal])


def refused_among(context: Context, rows: Relation) -> dict[str, Relation]:
    """By step, what was refused of rows that come from the same place as these."""
    own = _sources(rows.node)
    return {step: one.refused for step, one in refusals(context).items() if own & _sources(one.offered.node)}


def _sources(node: Node) -> set[Node]:
    """Without the tables that are only joined to the rows."""
    seen, waiting = set[Node](), [node]
    while waiting:
        if (node := waiting.pop()) not in seen:
            seen.add(node)
            waiting += node.inputs[:1] if isinstance(node, Join) else node.inputs
    return {node for node in seen if not node.inputs}
