from __future__ import annotations

from collections.abc import Mapping

from siftwell.sql.relation import Relation
from siftwell.steps.blocked import without_blocked
from siftwell.steps.context import Context
from siftwell.steps.io._storing import Storing
from siftwell.steps.settings import Input


class Snapshot(Storing):
    """Adds its input to a dataset, as a batch.

    If the columns differ from those of the [dataset](../datasets.md), the run stops and publishes
    nothing until somebody has decided what becomes of them.
    """

    input: Input
    """The rows to keep."""

    def summary(self) -> str:
        return f"Add a batch to the dataset {self.dataset}"

    def build(self, context: Context) -> Mapping[str, Relation]:
        self.store(context, without_blocked(context, context.input(self.input)), self.target(context))
        return {}
