from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

from siftwell.sql.relation import Relation
from siftwell.steps.base import Step
from siftwell.steps.context import Context
from siftwell.steps.settings import Input


class Branch(Step):
    """Sends every row both ways.

    Any output can feed many steps, so this only marks the place where a workflow forks. The rows
    are computed once.
    """

    ports: ClassVar = {"first": "All the rows.", "second": "The same rows."}
    partitions: ClassVar = (("first",), ("second",))

    input: Input
    """The rows to send on."""

    def summary(self) -> str:
        return "Send the rows both ways"

    def build(self, context: Context) -> Mapping[str, Relation]:
        return dict.fromkeys(self.ports, context.input(self.input))
