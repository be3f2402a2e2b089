"""The place where values are computed from the rows of one relation."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from siftwell.errors import SiftwellError
from siftwell.sql.expr import (
    TRUE,
    Constant,
    Expr,
    Operand,
    Ref,
    all_of,
    any_of,
    case,
    joined,
    sql,
    when,
)
from siftwell.sql.knowledge import Knowledge
from siftwell.sql.nodes import Filter, Node, Numbered, Project, Scan, Window, beneath
from siftwell.sql.relation import Relation, SortKey, Value, clauses


class Fault(NamedTuple):
    """The rows on which a value could not be computed, and what to say about one of them."""

    condition: Expr
    shown: Operand
    describe: Callable[[str], SiftwellError]


class Scope:
    """Collects definitions over a relation.

    No expression fails by itself. One that meets a bad value gives NULL and records a `Fault`, and
    whoever asked for it decides what that means: `strictly` stops the run, a rule fails the row.
    This keeps the outcome independent of the order in which an engine evaluates things.
    """

    def __init__(self, relation: Relation, knowledge: Knowledge) -> None:
        self.input = relation
        self.knowledge = knowledge
        self.population: Expr = TRUE  # the rows that functions such as is_unique compare
        self._node = relation.node
        self._pending: dict[Ref, Expr] = {}
        self._known: dict[Expr, Ref] = {}
        self._conditions: list[Expr] = []
        self._faults: list[Fault] = []
        self._strict = False
        self._number: Ref | None = None

    @property
    def node(self) -> Node:
        """The input with everything defined so far."""
        if self._pending:
            self._node, self._pending = Project(self._node, self._pending), {}
        return self._node

    @property
    def stops_on_any_fault(self) -> bool:
        """Whether a fault recorded now would stop the run, whichever row it is on."""
        return self._strict and all(condition == TRUE for condition in self._conditions)

    def relation(self, columns: Mapping[str, Value], order: Sequence[SortKey] | None = None) -> Relation:
        stored = {name: value.at(self.let(value)) for name, value in columns.items()}
        if self._pending:
            types = {value.ref: value.type for value in stored.values() if value.ref in self._pending}
            self._node, self._pending = Project(self._node, self._pending, types), {}
        return Relation(self.node, stored, self.input.order if order is None else tuple(order))

    def expose(self, columns: Mapping[str, Value]) -> None:
        """Let the formulas that follow see these columns instead of the input's."""
        self.input = replace(self.input, columns=columns)

    def let(self, expr: Expr) -> Ref:
        """Compute an expression once, however often it is used."""
        expr = expr.bare
        if isinstance(expr, Ref):
            return expr
        if expr not in self._known:
            self._known[expr] = Ref()
            self._pending[self._known[expr]] = expr
        return self._known[expr]

    def first_at_hand(self, refs: Sequence[Ref]) -> Ref | None:
        """The first of these that is defined here, or by a step from which only projections and filters lead here."""
        node, defined = self._node, list[Mapping[Ref, Expr]]([self._pending])
        while refs and isinstance(node, Project | Filter):
            if isinstance(node, Project):
                defined.append(node.definitions)
            node = node.input
        return next((ref for ref in refs if any(ref in some for some in defined)), None)

    def once(self, value: Value) -> Value:
        """A value that is cheap to repeat."""
        return value if isinstance(value.bare, Constant) else value.at(self.let(value))

    def window(self, function: Expr, partition: Iterable[Expr], order: Iterable[SortKey] = (), frame: str = "") -> Ref:
        keys, ordering = [self.let(key) for key in partition], clauses(order)
        over = [
            *([joined(", ", keys, "PARTITION BY {}")] if keys else []),
            *([joined(", ", ordering, "ORDER BY {}")] if ordering else []),
            *([sql(frame)] if frame else []),
        ]
        expr = sql("{0} OVER {1}", function, joined(" ", over))
        if expr not in self._known:
            self._known[expr] = Ref()
            self._node = Window(self.node, {self._known[expr]: expr})
        return self._known[expr]

    def rank(self, partition: Iterable[Expr], order: Sequence[SortKey]) -> Ref:
        """Number the rows of each partition from 1."""
        return self.window(sql("row_number()"), partition, order or [SortKey(self.let(TRUE))])

    def row_number(self) -> Ref:
        """Each row's place in the input's order: 1, 2, 3, ..."""
        if self._number is None:
            if self.input.in_stored_order and isinstance(beneath(self.input.node, Project), Scan):
                return self.input.order[0].ref
            rows = replace(self.input, node=self.node, order=self.input.order or (SortKey(self.let(TRUE)),))
            self._node = Numbered(self.node, clauses(rows.order), rows.arrives_in_order)
            self._number = self._node.number
        return self._number

    def position(self) -> Ref:
        """A whole number that ascends in the input's order, perhaps with gaps."""
        return self.input.order[0].ref if self.input.in_stored_order else self.row_number()

    def fault(self, condition: Expr, shown: Operand, describe: Callable[[str], SiftwellError]) -> None:
        conditions = [other for other in self._conditions if other != TRUE]
        self._faults.append(Fault(all_of([condition, *conditions]), shown, describe))

    @contextmanager
    def only_where(self, condition: Expr) -> Iterator[None]:
        """Faults recorded inside count only on rows that meet the condition."""
        self._conditions.append(condition)
        try:
            yield
        finally:
            self._conditions.pop()

    @contextmanager
    def everywhere(self) -> Iterator[None]:
        """Faults recorded inside count on every row of the population, since other rows read the values."""
        outer, self._conditions = self._conditions, [self.population]
        try:
            yield
        finally:
            self._conditions = outer

    @contextmanager
    def catching(self) -> Iterator[list[Fault]]:
        """Take over the faults recorded inside."""
        outer, self._faults, self._strict = (self._faults, self._strict), [], False
        try:
            yield self._faults
        finally:
            self._faults, self._strict = outer

    def strictly(self, compute: Callable[[], Value]) -> Value:
        """The value; the run stops at a row on which it cannot be computed."""
        with self.catching() as faults:
            self._strict = True
            value = compute()
        stops = [(fault.condition, self.knowledge.fault(fault.shown, fault.describe, self.input)) for fault in faults]
        return value.at(self.let(case(stops, value)))

    def leniently(self, compute: Callable[[], Value], instead: Operand = None) -> tuple[Value, Expr]:
        """The value, with `instead` on rows where it cannot be computed, and a test for those rows."""
        with self.catching() as faults:
            value = compute()
        faulty = any_of(fault.condition for fault in faults)
        return (value.at(when(faulty, instead, value)) if faults else value), faulty
