from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from siftwell.errors import WorkflowError
from siftwell.sql import nodes
from siftwell.sql.expr import Expr, any_of, call, equal, missing, present, sql
from siftwell.sql.keys import Match
from siftwell.sql.meeting import Meeting
from siftwell.sql.relation import Relation, Role, SortKey, Value, named
from siftwell.sql.scope import Scope
from siftwell.sql.sides import Side, key_pairs
from siftwell.sql.types import TEXT
from siftwell.steps.base import MAIN_PORT, Step
from siftwell.steps.combine._keys import Keys, described, match_keys
from siftwell.steps.context import Context, Matches, scope_of
from siftwell.steps.settings import Input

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


class Join(Step):
    """Puts side by side the rows of two tables whose keys match. A missing key matches nothing.

    Rows follow the order of the left input, then of the right. An exact key with one name on both
    sides gives one column; any other right column whose name is taken gets the suffix `_right`.
    """

    input_settings: ClassVar = ("left", "right")
    loss: ClassVar = "merged"

    left: Input
    """The left table."""
    right: Input
    """The right table."""
    keys: Keys = Field(default_factory=list)
    """Names that both sides have, or pairs like `{left: id, right: customer_id}`."""
    how: How = Field(default="inner", title="Rows to give")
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
        return f"{self.how.replace('_', ' ').capitalize()} join" + (f" on {described(self.keys)}" if self.keys else "")

    def build(self, context: Context) -> Mapping[str, Relation]:
        scopes = scope_of(context, self.left), scope_of(context, self.right)
        left_keys, right_keys = match_keys(context, scopes, self.keys, self.match)
        columns = [dict(scope.input.columns) for scope in scopes]
        shared: dict[str, tuple[str, Meeting | None]] = {}  # left name -> right name, and how the two become one
        for key, *values in zip(self.keys, left_keys, right_keys, strict=True):
            # Keys that match only loosely may be spelled differently, so both are kept.
            if key.left == key.right and self.match == "exact" and self.how not in ("left_only", "right_only"):
                names = [scope.input.name_of(key.left) for scope in scopes]
                if values[0].type == TEXT:  # one column serves as both, unless the key is spelled otherwise
                    given = [scope.input.column(key.left) for scope in scopes]
                    values = [one if _is_column(one) else other for one, other in zip(values, given, strict=True)]
                meeting = None if self.how in ("inner", "left") else Meeting(list(zip(scopes, values, strict=True)))
                shared[names[0]] = names[1], meeting
                for index, (name, value) in enumerate(zip(names, values, strict=True)):
                    columns[index][name] = value.at(meeting.cells[index]) if meeting else value

        left = Side(scopes[0], left_keys, columns[0], _kept(scopes[0], left_keys, self.left_keep))
        right = Side(scopes[1], right_keys, columns[1], _kept(scopes[1], right_keys, self.right_keep))
        node = nodes.Join(left.node, right.node, _KINDS[self.how], key_pairs(left.keys, right.keys), right.refs)
        # Right rows without a partner come last, where the marker is missing.
        marker = [SortKey(left.marker)] if node.kind in ("RIGHT", "FULL") else []
        order = right.order if self.how == "right_only" else [*marker, *left.order, *right.order]
        rows = Relation(node, {}, tuple(left.order if self.how == "left_only" else order))
        if self.how in _UNMATCHED_ONLY:
            rows = rows.where(any_of([missing(left.marker), missing(right.marker)]))
        context.account(Matches(_used(rows, left), _used(rows, right), rows.where(present(left.marker))))
        return {MAIN_PORT: Scope(rows, context.knowledge).relation(self._columns(left, right, shared))}

    def _columns(self, left: Side, right: Side, shared: Mapping[str, tuple[str, Meeting | None]]) -> dict[str, Value]:
        if self.how in ("left_only", "right_only"):
            side, prefix = (left, self.left_prefix) if self.how == "left_only" else (right, self.right_prefix)
            return {prefix + name: value for name, value in side.columns.items()}
        columns = {name if name in shared else self.left_prefix + name: value for name, value in left.columns.items()}
        for name, (right_name, meeting) in shared.items():
            if meeting:
                columns[name] = meeting.value(call("coalesce", left.columns[name], right.columns[right_name]))
        merged = {right_name for right_name, _ in shared.values()}
        added = [(self.right_prefix + name, value) for name, value in right.columns.items() if name not in merged]
        return named([*columns.items(), *((f"{n}_right" if n in columns else n, value) for n, value in added)])


def _is_column(key: Value) -> bool:
    return key.role is Role.PLAIN and key.origin is not None


def _used(rows: Relation, side: Side) -> Relation:
    """One row for each row of this side that is in the result. Its place in the order tells it from the others."""
    keys = tuple(dict.fromkeys([side.marker, *(key.ref for key in side.order)]))
    return Relation(nodes.Aggregate(rows.where(present(side.marker)).node, keys, {}), {})


def _kept(scope: Scope, keys: Sequence[Value], keep: Keep) -> Expr | None:
    if keep == "singletons":
        return any_of([equal(scope.rank(keys, scope.input.order), 1), *map(missing, keys)])
    if keep == "duplicates":
        complete = sql("count(CASE WHEN NOT {0} THEN 1 END)", any_of(map(missing, keys)))
        return sql("({0} > 1)", scope.window(complete, keys))
    return None
