"""Pairs the rows of two tables one to one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from siftwell.errors import DataError, quoted
from siftwell.sql.expr import Ref, call, present, sql, when
from siftwell.sql.nodes import Aggregate, Join, Measure, Node, estimated_rows
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Value
from siftwell.sql.scope import Scope
from siftwell.sql.sides import Side, key_pairs
from siftwell.sql.types import INTEGER, TEXT
from siftwell.steps.combine._keys import shown
from siftwell.steps.context import Context


class Table(NamedTuple):
    name: str
    scope: Scope
    keys: Sequence[Value]
    carried: Sequence[Value]  # what is needed after the pairing, besides the columns


class Paired(NamedTuple):
    """Every row of both tables. `carried` has the left and the right of each carried value."""

    node: Node
    left: Side
    right: Side
    carried: list[tuple[Value, Value]]


def paired(context: Context, left: Table, right: Table, *, in_order: bool) -> Paired:
    """A repeated key stops the run, unless its rows are to be paired `in_order`."""
    tables = [_with_turns(table) if in_order else table for table in (left, right)]
    sides = [Side(table.scope, [*table.keys, *table.carried], _labelled(table.scope.input)) for table in tables]
    nodes: list[Node] = [side.node for side in sides]
    if not in_order:
        smaller = int(estimated_rows(nodes[1]) <= estimated_rows(nodes[0]))
        # The join waits for one check, since a key that both tables repeat would multiply their rows.
        nodes[1 - smaller] = Join(nodes[1 - smaller], _checked(context, tables[smaller]).node, "CROSS", (), frozenset())
        context.observe(Query(_checked(context, tables[1 - smaller])), lambda rows, findings: None)
    width = len(tables[0].keys)
    on = key_pairs(*(side.keys[:width] for side in sides))
    node = Join(nodes[0], nodes[1], "FULL", on, sides[1].refs, missing_keys_match=True)
    return Paired(node, sides[0], sides[1], list(zip(sides[0].keys[width:], sides[1].keys[width:], strict=True)))


def _labelled(relation: Relation) -> dict[str, Value]:
    return {name: relation.column(name) for name in relation.columns}


def _with_turns(table: Table) -> Table:
    turn = table.scope.rank(table.keys, table.scope.input.order)
    return table._replace(keys=[*table.keys, Value(turn, INTEGER)])


def _checked(context: Context, table: Table) -> Relation:
    """One row, which stops the run if a key is repeated."""

    def describe(key: str) -> DataError:
        problem = f"The key {quoted(key)} is on several rows of {quoted(table.name)}."
        return DataError(problem, "Add to `keys` what tells them apart, or set `repeated_keys: in_order`.")

    count, least = Ref(), Ref()
    keys = [Value(table.scope.let(key), key.type) for key in table.keys]
    refs = tuple(dict.fromkeys(key.ref for key in keys))
    groups = Relation(Aggregate(table.scope.node, refs, {count: Measure(sql("count(*)"))}), {})
    repeated = Scope(groups.where(sql("({0} > 1)", count)), context.knowledge)
    first = {least: Measure(call("min", shown(repeated, keys)))}
    with context.at("keys"):
        stop = context.knowledge.fault(least, describe)
    one_row = Relation(Aggregate(repeated.node, (), first), {"key": Value(least, TEXT)})
    return one_row.where(when(present(least), stop, True))
