from __future__ import annotations

from collections.abc import Mapping

from siftwell.sql.relation import Relation
from siftwell.steps.base import MAIN_PORT
from siftwell.steps.context import Context, scope_of
from siftwell.steps.shape._conditions import Tested


class Filter(Tested):
    """Keeps the rows that pass a test. A row for which the test is unknown does not pass."""

    def summary(self) -> str:
        return f"Keep rows where {self.described()}"

    def build(self, context: Context) -> Mapping[str, Relation]:
        scope = scope_of(context, self.input)
        passes = self.passes(scope, context)
        return {MAIN_PORT: scope.relation(scope.input.columns).where(passes)}
