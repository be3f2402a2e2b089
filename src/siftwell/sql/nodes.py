"""The operators that relations are made of. They name only what they add; the planner prunes."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from siftwell.sql.expr import Expr, Ref
from siftwell.sql.tables import Input
from siftwell.sql.types import Type

_serials = itertools.count(1)


@dataclass(frozen=True, eq=False)
class Node:
    # A node is made after its inputs, so serials put any set of nodes in dependency order.
    serial: int = field(default_factory=lambda: next(_serials), init=False)

    @property
    def inputs(self) -> tuple[Node, ...]:
        return ()


@dataclass(frozen=True, eq=False)
class Scan(Node):
    """A stored table. `position` numbers its rows, if anything asks."""

    table: Input
    columns: Mapping[Ref, Type]
    rows: float  # a rough estimate, to choose between plans
    position: Ref = field(default_factory=Ref)


@dataclass(frozen=True, eq=False)
class Series(Node):
    """The numbers from 0 up to `count`."""

    count: int
    number: Ref = field(default_factory=Ref)


@dataclass(frozen=True, eq=False)
class Unary(Node):
    input: Node

    @property
    def inputs(self) -> tuple[Node, ...]:
        return (self.input,)


@dataclass(frozen=True, eq=False)
class Project(Unary):
    """Adds columns computed row by row. A definition may use the ones before it."""

    definitions: Mapping[Ref, Expr]
    types: Mapping[Ref, Type] = field(default_factory=dict)  # of those that are a relation's columns


@dataclass(frozen=True, eq=False)
class Window(Unary):
    """Adds columns computed over other rows, which shuffles the rows."""

    definitions: Mapping[Ref, Expr]


@dataclass(frozen=True, eq=False)
class Filter(Unary):
    condition: Expr


@dataclass(frozen=True, eq=False)
class Numbered(Unary):
    """Adds each row's place, from 1, in the order of these ORDER BY clauses."""

    order: tuple[Expr, ...]
    arrives_in_order: bool
    number: Ref = field(default_factory=Ref)


@dataclass(frozen=True, eq=False)
class Limit(Unary):
    """The first rows in the order of these ORDER BY clauses, found without sorting the others."""

    order: tuple[Expr, ...]
    count: int


@dataclass(frozen=True, eq=False)
class Expand(Unary):
    """Several rows for each row: every new column takes its values in turn. `turn` is the one that counts them."""

    columns: Mapping[Ref, Sequence[Expr]]
    turn: Ref


class Measure(NamedTuple):
    expr: Expr
    merge: str | None = None  # the template that combines partial results, if there is one


@dataclass(frozen=True, eq=False)
class Aggregate(Unary):
    keys: tuple[Ref, ...]
    measures: Mapping[Ref, Measure]


JoinKind = Literal["INNER", "LEFT", "RIGHT", "FULL", "CROSS"]


@dataclass(frozen=True, eq=False)
class Join(Node):
    """Two inputs side by side. Any column outside `right_refs` comes from the left."""

    left: Node
    right: Node
    kind: JoinKind
    keys: tuple[tuple[Ref, Ref], ...]
    right_refs: frozenset[Ref]
    missing_keys_match: bool = False

    @property
    def inputs(self) -> tuple[Node, ...]:
        return (self.left, self.right)


@dataclass(frozen=True, eq=False)
class Zip(Join):
    """A full join whose one key is each side's row number. `number` is that of the result."""

    arrives_in_order: bool = False
    number: Ref = field(default_factory=Ref)


@dataclass(frozen=True, eq=False)
class Union(Node):
    """All the rows of several inputs. `columns` says, for each input in turn, what a column is there."""

    parts: tuple[Node, ...]
    columns: Mapping[Ref, Sequence[Expr]]
    arrival: tuple[Ref, ...] = ()  # the columns by which the rows ascend, if every part arrives in order

    @property
    def inputs(self) -> tuple[Node, ...]:
        return self.parts


def ancestry(roots: Iterable[Node]) -> list[Node]:
    """These nodes and all that they read, inputs first."""
    found: set[Node] = set()
    waiting = list(roots)
    while waiting:
        if (node := waiting.pop()) not in found:
            found.add(node)
            waiting.extend(node.inputs)
    return sorted(found, key=lambda node: node.serial)


def beneath(node: Node, *passed: type[Unary]) -> Node:
    """The first node on the way down from this one that is of none of the `passed` classes."""
    while isinstance(node, passed):
        node = node.input
    return node


def arrival_order(node: Node) -> tuple[Ref, ...]:
    """The columns by which a node's rows ascend on an engine that keeps stored order; none if they are shuffled."""
    turns: list[Ref] = []
    while isinstance(node, Project | Filter | Expand) or (isinstance(node, Numbered) and node.arrives_in_order):
        if isinstance(node, Expand):
            turns.insert(0, node.turn)
        node = node.input
    match node:
        case Scan():
            return (node.position, *turns)
        case Zip(arrives_in_order=True):
            return (node.number, *turns)
        case Union() if node.arrival:
            return (*node.arrival, *turns)
    return ()


def estimated_rows(root: Node) -> float:
    rows: dict[Node, float] = {}
    for node in ancestry([root]):
        match node:
            case Scan():
                rows[node] = node.rows
            case Series():
                rows[node] = node.count
            case Aggregate():
                rows[node] = rows[node.input] / 10 if node.keys else 1
            case Union():
                rows[node] = sum(rows[part] for part in node.parts)
            case Limit():
                rows[node] = min(node.count, rows[node.input])
            case Expand():
                rows[node] = rows[node.input] * len(node.columns[node.turn])
            case _:
                rows[node] = max(rows[input] for input in node.inputs)
    return rows[root]
