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
    replace: bool = False
    """Keep only this run's rows. The dataset is made single-batch; one that keeps its batches stops the run."""

    def summary(self) -> str:
        return f"{'Replace' if self.replace else 'Add a batch to'} the dataset {self.dataset}"

    def build(self, context: Context) -> Mapping[str, Relation]:
        rows = without_blocked(context, context.input(self.input))
        self.store(context, rows, self.target(context, single_batch=self.replace))
        return {}
