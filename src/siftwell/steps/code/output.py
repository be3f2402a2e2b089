from __future__ import annotations

from collections.abc import Mapping

from siftwell.sql.relation import Relation
from siftwell.steps.base import MAIN_PORT, Step
from siftwell.steps.context import Context
from siftwell.steps.settings import Input


class Output(Step):
    """Marks rows as a result of this workflow, for a [`workflow`](workflow.md) step that uses it.

    The step's name becomes a port of that step. By itself it writes nothing.
    """

    input: Input
    """The rows to hand out."""

    def summary(self) -> str:
        return "Hand the rows out"

    def build(self, context: Context) -> Mapping[str, Relation]:
        return {MAIN_PORT: context.input(self.input)}
