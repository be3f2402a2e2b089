"""The inputs of a join."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from siftwell.sql.expr import Expr, Ref, sql
from siftwell.sql.nodes import Filter, Project
from siftwell.sql.relation import Value
from siftwell.sql.scope import Scope


class Side:
    """One input under new refs, so that a table can be joined to itself.

    After the join, `marker` is missing on the rows that have nothing from this side.
    """

    def __init__(
        self, scope: Scope, keys: Sequence[Value], columns: Mapping[str, Value], kept: Expr | None = None
    ) -> None:
        fresh: dict[Ref, Ref] = {}

        def renewed(value: Value) -> Value:
            return value.at(fresh.setdefault(scope.let(value), Ref()))

        self.keys = [renewed(key) for key in keys]
        self.columns = {name: renewed(value) for name, value in columns.items()}
        self.order = [key._replace(ref=fresh.setdefault(key.ref, Ref())) for key in scope.input.order]
        self.marker = fresh.setdefault(scope.let(sql("true")), Ref())
        self.refs = frozenset(fresh.values())
        rows = Filter(scope.node, kept) if kept else scope.node
        self.node = Project(rows, {new: old for old, new in fresh.items()})


def key_pairs(left: Sequence[Value], right: Sequence[Value]) -> tuple[tuple[Ref, Ref], ...]:
    return tuple((one.ref, other.ref) for one, other in zip(left, right, strict=True))
