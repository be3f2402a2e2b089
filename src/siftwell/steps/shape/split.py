from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

from siftwell.sql.expr import negate
from siftwell.sql.relation import Relation
from siftwell.steps.context import Context, scope_of
from siftwell.steps.shape._conditions import Tested


class Split(Tested):
    """Sends every row one of two ways, by a test."""

    ports: ClassVar = {
        "passing": "The rows for which the test is true.",
        "failing": "The rows for which it is false or unknown.",
    }
    partitions: ClassVar = (("passing", "failing"),)

    def summary(self) -> str:
        return f"Split by {self.described()}"

    def build(self, context: Context) -> Mapping[str, Relation]:
        scope = scope_of(context, self.input)
        passes = self.passes(scope, context)
        rows = scope.relation(scope.input.columns)
        return {"passing": rows.where(passes), "failing": rows.where(negate(passes))}
