from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from siftwell.errors import WorkflowError
from siftwell.sql import nodes
from siftwell.sql.coerce import one_of
from siftwell.sql.expr import Ref, any_of, call, equal, missing, sql
from siftwell.sql.keys import Match, matching_keys
from siftwell.sql.relation import Relation, SortKey, Value, named
from siftwell.sql.scope import Scope
from siftwell.steps.base import MAIN_PORT, Settings, Step
from siftwell.steps.context import Context, for_each, scope_of
from siftwell.steps.settings import Column, Input, one_or_more

How = Literal["inner", "left", "right", "full", "left_only", "right_only", "full_without_intersection", "cross"]
Keep = Literal["all", "singletons", "duplicates"]

_KINDS: dict[How, nodes.JoinKind] = {
    "inner": "INNER",
    "left": "LEFT",
    "right": "RIGHT",
    "full": "FULL",
    "left_only": "LEFT",
    "right_only": "RIGHT",
    "full_without_intersection": "FULL",
    "cross": "CROSS",
}
_UNMATCHED_ONLY = ("left_only", "right_only", "full_without_intersection")


class Key(Settings):
    """Two columns that must match."""

    left: Column
    """The column of the left input."""
    right: Column
    """The column of the right input."""


def _key(value: Any) -> Any:
    return value if isinstance(value, dict | Key) else {"left": value, "right": value}


AnyKey = Annotated[Key, BeforeValidator(_key, json_schema_input_type=Key | Column)]


class Join(Step):
    """Puts side by side the rows of two tables whose keys match. A missing key matches nothing.

    Rows follow the order of the left input, then of the right. An exact key with one name on both
    sides gives one column; any other right column whose name is taken gets the suffix `_right`.
    """

    input_settings: ClassVar = ("left", "right")

    left: Input
    """The left table."""
    right: Input
    """The right table."""
    keys: Annotated[list[AnyKey], one_or_more(AnyKey)] = Field(default_factory=list)
    """Names that both sides have, or pairs like `{left: id, right: customer_id}`."""
    how: How = "inner"
    """Which rows to give. `left_only` and `right_only` give one side's unmatched rows, with its columns alone."""
    match: Match = "exact"
    """`ignore_datatype` lets `1`, `01` and `1.0` match; `case_insensitive` lets `ABC` match `abc`."""
    left_prefix: str = ""
    """Put before the names of the left columns, except a shared key."""
    right_prefix: str = ""
    """Put before the names of the right columns, except a shared key."""
    left_keep: Keep = "all"
    """Which left rows take part: all, only the first of each key, or only those whose key is repeated."""
    right_keep: Keep = "all"
    """The same for the right rows."""

    @model_validator(mode="after")
    def _has_keys(self) -> Self:
        if self.how != "cross" and not self.keys:
            raise ValueError(WorkflowError("The setting `keys` is missing.", "Only `how: cross` needs none."))
        if self.how == "cross" and (self.keys or {self.left_keep, self.right_keep} != {"all"}):
            raise ValueError(WorkflowError("A cross join has no keys, and keeps all rows."))
        return self

    def summary(self) -> str:
        keys = ", ".join(key.left if key.left == key.right else f"{key.left} = {key.right}" for key in self.keys)
        return f"{self.how.replace('_', ' ').capitalize()} join" + (f" on {keys}" if keys else "")

    def build(self, context: Context) -> Mapping[str, Relation]:
        sides = scope_of(context, self.left), scope_of(context, self.right)

        def match(_: int, key: Key) -> list[Value]:
            return matching_keys(sides, (sides[0].input.column(key.left), sides[1].input.column(key.right)), self.match)

        keys = for_each(context, "keys", enumerate(self.keys), match)
        left = _Side(sides[0], [key[0] for key in keys], self.left_keep)
        right = _Side(sides[1], [key[1] for key in keys], self.right_keep)
        pairs = tuple((a.ref, b.ref) for a, b in zip(left.keys, right.keys, strict=True))
        node = nodes.Join(left.node, right.node, _KINDS[self.how], pairs, right.refs)
        # Right rows without a partner come last, where the marker is missing.
        marker = [SortKey(left.marker)] if node.kind in ("RIGHT", "FULL") else []
        order = right.order if self.how == "right_only" else [*marker, *left.order, *right.order]
        rows = Relation(node, {}, tuple(left.order if self.how == "left_only" else order))
        if self.how in _UNMATCHED_ONLY:
            rows = rows.where(any_of([missing(left.marker), missing(right.marker)]))
        scope = Scope(rows, context.knowledge)
        return {MAIN_PORT: scope.relation(self._columns(left, right))}

    def _columns(self, left: _Side, right: _Side) -> dict[str, Value]:
        if self.how in ("left_only", "right_only"):
            side, prefix = (left, self.left_prefix) if self.how == "left_only" else (right, self.right_prefix)
            return {prefix + name: value for name, value in side.columns.items()}
        shared: dict[str, Value] = {}
        merged = set()
        for key, left_key, right_key in zip(self.keys, left.keys, right.keys, strict=True):
            # Keys that match only loosely may be spelled differently, so both are kept.
            if key.left == key.right and self.match == "exact":
                both = one_of([left_key, right_key], call("coalesce", left_key, right_key))
                shared[left.input.name_of(key.left)] = left_key if self.how in ("inner", "left") else both
                merged.add(right.input.name_of(key.right))
        columns = {
            name if name in shared else self.left_prefix + name: shared.get(name, value)
            for name, value in left.columns.items()
        }
        added = [(self.right_prefix + name, value) for name, value in right.columns.items() if name not in merged]
        return named([*columns.items(), *((f"{n}_right" if n in columns else n, value) for n, value in added)])


class _Side:
    """One input under new refs, so that a table can be joined to itself."""

    def __init__(self, scope: Scope, keys: Sequence[Value], keep: Keep) -> None:
        self.input = scope.input
        kept = None
        if keep == "singletons":
            kept = any_of([equal(scope.rank(keys, scope.input.order), 1), *map(missing, keys)])
        elif keep == "duplicates":
            complete = sql("count(CASE WHEN NOT {0} THEN 1 END)", any_of(map(missing, keys)))
            kept = sql("({0} > 1)", scope.window(complete, keys))
        fresh: dict[Ref, Ref] = {}

        def renewed(value: Value) -> Value:
            return value.at(fresh.setdefault(scope.let(value), Ref()))

        self.keys = [renewed(key) for key in keys]
        self.columns = {name: renewed(value) for name, value in scope.input.columns.items()}
        self.order = [key._replace(ref=fresh.setdefault(key.ref, Ref())) for key in scope.input.order]
        self.marker = fresh.setdefault(scope.let(sql("true")), Ref())
        self.refs = frozenset(fresh.values())
        rows = nodes.Filter(scope.node, kept) if kept else scope.node
        self.node = nodes.Project(rows, {new: old for old, new in fresh.items()})
