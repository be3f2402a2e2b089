"""The rows that a window function sees from each row."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from siftwell.errors import WorkflowError
from siftwell.sql.expr import TRUE, Expr, Ref, call, equal, op, sql, when
from siftwell.sql.functions.aggregates import Group
from siftwell.sql.functions.catalogue import Pending
from siftwell.sql.relation import SortKey, Value
from siftwell.sql.scope import Scope

ROWS_SO_FAR = "ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW"


@dataclass
class Over:
    """An OVER clause. To an aggregate it is a grouping that keeps every row."""

    scope: Scope
    partition: tuple[Ref, ...] = ()
    order: tuple[SortKey, ...] = ()
    frame: str = ""
    skip_non_numeric: bool = False
    skipped: dict[str, Ref] = field(default_factory=dict)

    @property
    def position(self) -> Ref:
        return self.row_by_row(sql("row_number()"))

    def row_by_row(self, function: Expr, frame: str = "") -> Ref:
        """Over rows among which nothing ties, since the input's own order has the last word."""
        order = dict.fromkeys([*self.order, *self.scope.input.order]) or [SortKey(self.scope.let(TRUE))]
        return self.scope.window(function, self.partition, order, frame)

    def among_ties(self, function: Expr) -> Ref:
        if not self.order:
            raise WorkflowError("A rank needs an order.", "Write it like rank() over (order by amount desc).")
        return self.scope.window(function, self.partition, self.order)

    def latest(self, value: Expr) -> Ref:
        return self.row_by_row(op("last_present", value), ROWS_SO_FAR)

    def backwards(self) -> Over:
        return replace(self, order=(SortKey(self.position, descending=True),))

    def framed(self, frame: str) -> Over:
        return replace(self, frame=frame)

    def group(self, included: Expr = TRUE) -> Group:
        return _WindowGroup(self, self.partition, included)

    def measure(self, expr: Expr, merge: str | None = None) -> Ref:
        if self.frame.startswith("ROWS"):
            return self.row_by_row(expr, self.frame)
        return self.scope.window(expr, self.partition, self.order, self.frame if self.order else "")

    def count(self, condition: Expr) -> Ref:
        return self.count_values(when(condition, True))

    def count_values(self, value: Expr) -> Ref:
        return self.measure(call("count", self.scope.let(value)))


class _WindowGroup(Group):
    def settled(self, compute: Pending) -> Value:
        """The rows stay, so a fault stays with its row: in a rule it fails that row."""
        return compute()

    def count_distinct(self, value: Value) -> Ref:
        # Spark counts no distinct values over a window.
        is_first = equal(self.scope.rank([*self.keys, value], []), 1)
        return self.count(when(is_first, value))
