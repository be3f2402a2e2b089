"""Asks many checks of the same rows in one query. A wide table has a check for each column."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import partial
from itertools import islice

from siftwell.sql.knowledge import Check, Rows
from siftwell.sql.nodes import Aggregate, Node, Project, Union
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation


def merged(checks: Iterable[Check]) -> list[Check]:
    """Equivalent checks, in which those that total the same rows are one."""
    alone, alike = [], defaultdict[Hashable, list[tuple[Check, Aggregate]]](list)
    for check in checks:
        node = check.query.relation.node
        if isinstance(node, Aggregate) and not node.keys and check.query.limit is None:
            alike[_rows_of(node.input)].append((check, node))
        else:
            alone.append(check)
    return alone + [_one(group) if len(group) > 1 else group[0][0] for group in alike.values()]


def _base(node: Node) -> Node:
    return node.input if isinstance(node, Project) else node


def _rows_of(node: Node) -> Hashable:
    """The same for nodes that differ only in the columns that they add."""
    base = _base(node)
    return tuple(map(_base, base.parts)) if isinstance(base, Union) else base


def _one(group: Sequence[tuple[Check, Aggregate]]) -> Check:
    checks, totals = [check for check, _ in group], [node for _, node in group]
    bases = list(dict.fromkeys(_base(node.input) for node in totals))
    rows = bases[0]
    if len(bases) > 1:
        unions = [base for base in bases if isinstance(base, Union)]
        parts = (_with_all(_base(own[0]), own) for own in zip(*(union.parts for union in unions), strict=True))
        rows = Union(tuple(parts), {ref: cells for union in unions for ref, cells in union.columns.items()})
    measures = {ref: measure for node in totals for ref, measure in node.measures.items()}
    node = Aggregate(_with_all(rows, [node.input for node in totals]), (), measures)
    values = [value for check in checks for value in check.query.relation.columns.values()]
    return Check(
        Query(Relation(node, {str(index): value for index, value in enumerate(values)})), partial(_hold, checks)
    )


def _with_all(base: Node, nodes: Iterable[Node]) -> Node:
    projects = [node for node in nodes if isinstance(node, Project)]
    return Project(base, {ref: expr for project in projects for ref, expr in project.definitions.items()})


def _hold(checks: Sequence[Check], rows: Rows) -> bool:
    cells = iter(rows[0])
    # Every check is to learn from its answer, also after one has failed.
    outcomes = [check.holds([tuple(islice(cells, len(check.query.relation.columns)))]) for check in checks]
    return all(outcomes)
