"""Aggregates the larger side of an inner join before joining, so that far fewer rows are joined."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from siftwell.sql.expr import Expr, Ref, all_of, present, sql, when
from siftwell.sql.knowledge import Check, Knowledge
from siftwell.sql.nodes import Aggregate, Join, Measure, Node, Project, beneath, estimated_rows
from siftwell.sql.planner import Query, used
from siftwell.sql.relation import Relation

_WORTHWHILE = 1.5  # times the rows of the other side


class Groups(NamedTuple):
    node: Node
    telling: set[Ref]  # the keys that suffice to tell the groups apart


def aggregate_early(node: Aggregate, knowledge: Knowledge) -> Groups:
    """An equivalent plan, if every measure reads the larger side alone and can be merged."""
    plain = Groups(node, set(node.keys))
    join = beneath(node.input, Project)
    if not (isinstance(join, Join) and join.kind == "INNER" and node.keys and not join.missing_keys_match):
        return plain
    left_rows, right_rows = estimated_rows(join.left), estimated_rows(join.right)
    on_right = right_rows > left_rows
    if max(left_rows, right_rows) < _WORTHWHILE * min(left_rows, right_rows):
        return plain

    definitions = _definitions(node.input)
    for_measures, measured = used(definitions, {ref for one in node.measures.values() for ref in one.expr.refs})
    for_keys, keyed = used(definitions, set(node.keys))
    larger = {ref for ref in measured | keyed if (ref in join.right_refs) == on_right}
    mergeable = all(measure.merge for measure in node.measures.values())
    # It is a shortcut because a bad value in a row that joins nothing would now be met.
    if not (mergeable and measured <= larger and knowledge.take_shortcut()):
        return plain

    keys = keyed & larger | {pair[on_right] for pair in join.keys}
    grouped = {ref: ref for ref in node.keys} | {
        pair[on_right]: ref for pair in join.keys for ref in pair if ref in node.keys
    }
    # If the other side has each key once, every joined row is a whole group already.
    final = keys <= grouped.keys() and _assume_unique(join, not on_right, knowledge)
    partials = {ref: ref if final else Ref() for ref in node.measures}
    early = Aggregate(
        Project(join.inputs[on_right], for_measures),
        tuple(keys),
        {partials[ref]: measure for ref, measure in node.measures.items()},
    )
    if on_right:
        join = replace(join, right=early, right_refs=join.right_refs | set(partials.values()))
    else:
        join = replace(join, left=early)
    if final:
        return Groups(Project(join, for_keys), {grouped[key] for key in keys})
    merged = {ref: Measure(sql(one.merge or "", partials[ref])) for ref, one in node.measures.items()}
    return plain._replace(node=Aggregate(Project(join, for_keys), node.keys, merged))


def _assume_unique(join: Join, on_right: bool, knowledge: Knowledge) -> bool:
    """Whether to assume that one side has no key twice. That is then checked in the same pass."""
    disproved = knowledge.remember(("repeated keys", knowledge.setting), list[bool])
    if not disproved:
        keys, count = tuple(dict.fromkeys(pair[on_right] for pair in join.keys)), Ref()
        groups = Relation(Aggregate(join.inputs[on_right], keys, {count: Measure(sql("count(*)"))}), {})
        repeated = all_of([sql("({0} > 1)", count), *map(present, keys)])
        alarm = knowledge.alarm("", lambda value, ask: disproved.append(True))
        checked = groups.where(when(repeated, alarm, False)).totals(rows=sql("count(*)"))
        knowledge.checks[checked] = Check(Query(checked), lambda rows: True)
    return not disproved


def _definitions(node: Node) -> dict[Ref, Expr]:
    definitions: dict[Ref, Expr] = {}
    while isinstance(node, Project):
        definitions = {**node.definitions, **definitions}
        node = node.input
    return definitions
