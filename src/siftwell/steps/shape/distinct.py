from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar, Literal

from pydantic import Field

from siftwell.sql.expr import Ref, call, equal, missing, sql
from siftwell.sql.keys import as_key
from siftwell.sql.nodes import Aggregate, Filter, Join, JoinKind, Measure, Node
from siftwell.sql.relation import Relation
from siftwell.steps.base import MAIN_PORT, Step
from siftwell.steps.context import Context, scope_of
from siftwell.steps.settings import Columns, Input
from siftwell.steps.shape._columns import chosen


class Distinct(Step):
    """Keeps one of each set of equal rows, in the order that the rows had.

    Values are equal as they are written, so `1.1` and `1.10` differ. Two missing values are equal.
    """

    ports: ClassVar = {MAIN_PORT: "The rows that are kept.", "duplicates": "All the other rows."}
    partitions: ClassVar = ((MAIN_PORT, "duplicates"),)

    input: Input
    """The rows to thin out."""
    by: Columns = Field(default_factory=list)
    """The columns that must be equal; all of them if not set."""
    keep: Literal["first", "last", "none"] = "first"
    """Which of the equal rows to keep. `none` keeps only the rows that have no equal."""

    def summary(self) -> str:
        return f"Keep one row for each {', '.join(self.by)}" if self.by else "Remove repeated rows"

    def build(self, context: Context) -> Mapping[str, Relation]:
        scope = scope_of(context, self.input)
        names = chosen(context, scope.input, "by", self.by) or scope.input.columns
        keys = tuple(dict.fromkeys(scope.let(as_key(scope, scope.input.column(name))) for name in names))
        position = scope.position()
        rows = scope.relation(scope.input.columns)
        # Only keys and positions are grouped. A window would sort whole rows by their keys.
        winner, size = Ref(), Ref()
        end = "max" if self.keep == "last" else "min"
        winners: Node = Aggregate(
            rows.node, keys, {winner: Measure(call(end, position)), size: Measure(sql("count(*)"))}
        )
        if self.keep == "none":
            winners = Filter(winners, equal(size, 1))

        def beside_winners(kind: JoinKind) -> Relation:
            return replace(rows, node=Join(rows.node, winners, kind, ((position, winner),), frozenset([winner])))

        return {MAIN_PORT: beside_winners("INNER"), "duplicates": beside_winners("LEFT").where(missing(winner))}
