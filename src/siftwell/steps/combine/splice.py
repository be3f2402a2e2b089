from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

from siftwell.sql.nodes import Zip
from siftwell.sql.relation import Relation, SortKey, Value, named
from siftwell.sql.sides import Side, key_pairs
from siftwell.sql.types import INTEGER
from siftwell.steps.base import MAIN_PORT, Step
from siftwell.steps.context import Context, scope_of
from siftwell.steps.settings import Input


class Splice(Step):
    """Puts two tables side by side: the first row beside the first, the second beside the second.

    Past the end of the shorter table, its columns are missing. A right column whose name is taken
    gets a number, as in `name_2`.
    """

    input_settings: ClassVar = ("left", "right")
    loss: ClassVar = "merged"

    left: Input
    """The table whose columns come first."""
    right: Input
    """The table to put beside it."""

    def summary(self) -> str:
        return f"Put {self.right} beside {self.left}"

    def build(self, context: Context) -> Mapping[str, Relation]:
        scopes = scope_of(context, self.left), scope_of(context, self.right)
        left, right = (Side(scope, [Value(scope.row_number(), INTEGER)], scope.input.columns) for scope in scopes)
        in_order = all(scope.input.arrives_in_order for scope in scopes)
        node = Zip(
            left.node, right.node, "FULL", key_pairs(left.keys, right.keys), right.refs, arrives_in_order=in_order
        )
        columns = named([*left.columns.items(), *right.columns.items()])
        return {MAIN_PORT: Relation(node, columns, (SortKey(node.number),))}
