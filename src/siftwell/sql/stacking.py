"""Longer tables: several put under one another, or several columns put under one another."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from siftwell.sql.coerce import constant
from siftwell.sql.expr import Expr, Ref, cast
from siftwell.sql.meeting import Meeting
from siftwell.sql.nodes import Expand, Node, Union
from siftwell.sql.relation import Relation, SortKey, Value
from siftwell.sql.scope import Scope
from siftwell.sql.types import INTEGER


def stacked(scopes: Sequence[Scope]) -> Relation:
    """The rows of each input in turn, with columns matched by their exact names. One that lacks a name is missing."""
    names = dict.fromkeys(name for scope in scopes for name in scope.input.columns)
    meetings = {name: Meeting([(scope, _column(scope, name)) for scope in scopes]) for name in names}
    refs, turn, position = {name: Ref() for name in names}, Ref(), Ref()
    columns: dict[Ref, Sequence[Expr]] = {refs[name]: meeting.cells for name, meeting in meetings.items()}
    columns |= {turn: _turns(len(scopes)), position: [scope.position() for scope in scopes]}
    in_order = all(scope.relation({}).arrives_in_order for scope in scopes)
    node = Union(tuple(scope.node for scope in scopes), columns, (turn, position) if in_order else ())
    return Relation(node, _results(meetings, refs, node), (SortKey(turn), SortKey(position)))


def expanded(scope: Scope, kept: Mapping[str, Value], columns: Mapping[str, Sequence[Value]]) -> Relation:
    """Several rows for each row: the kept columns repeat, and the new ones take their values in turn."""
    meetings = {name: Meeting([(scope, value) for value in values]) for name, values in columns.items()}
    refs, turn = {name: Ref() for name in columns}, Ref()
    cells: dict[Ref, Sequence[Expr]] = {refs[name]: meeting.cells for name, meeting in meetings.items()}
    cells[turn] = _turns(len(next(iter(columns.values()))))
    rows = scope.relation(kept)
    node = Expand(rows.node, cells, turn)
    return Relation(node, {**rows.columns, **_results(meetings, refs, node)}, (*rows.order, SortKey(turn)))


def _column(scope: Scope, name: str) -> Value:
    return scope.input.column(name) if name in scope.input.columns else constant(None)


def _turns(count: int) -> list[Expr]:
    return [cast(turn, INTEGER) for turn in range(count)]


def _results(meetings: Mapping[str, Meeting], refs: Mapping[str, Ref], node: Node) -> dict[str, Value]:
    return {name: meeting.column(refs[name], node, name) for name, meeting in meetings.items()}
