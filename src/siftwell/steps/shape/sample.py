from __future__ import annotations

import hashlib
from collections.abc import Mapping
from decimal import Decimal
from typing import Annotated, Self

from pydantic import model_validator

from siftwell.errors import WorkflowError, counted
from siftwell.sql.expr import Expr, Ref, all_of, sql
from siftwell.sql.knowledge import Check, Knowledge, Rows
from siftwell.sql.nodes import Project, Scan, beneath
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, SortKey
from siftwell.sql.scope import Scope
from siftwell.steps.base import MAIN_PORT, Step
from siftwell.steps.context import Context, scope_of
from siftwell.steps.settings import Input, within

# Cubing permutes the numbers below this prime, and every product fits 64 bits, in which engines agree.
_PRIME = 2_147_483_579
_ROUNDS = 3
_SPARE = 3  # a file's length is only estimated
_MOST_ROWS = 10**18
_HEAP_ROWS = 1_000_000  # beyond this, the first rows are found by a sort that can spill

Count = Annotated[int, within(1, _MOST_ROWS)]


class Sample(Step):
    """Takes some of the rows: a run of them, every Nth, or a random choice. They keep their order.

    `start` and `every` pick the candidates; `percent` and then `limit` choose among them. A random
    choice hashes the seed and each row's position, so it is the same in every run and on every engine.
    """

    input: Input
    """The rows to take from."""
    start: Count = 1
    """The first row to consider; rows count from 1."""
    every: Count = 1
    """Consider only every Nth row, beginning with `start`."""
    limit: Annotated[int, within(0, _MOST_ROWS)] | None = None
    """The most rows to take."""
    random: bool = False
    """Take `limit` rows at random, instead of the first ones."""
    percent: Annotated[Decimal, within(0, 100)] | None = None
    """Take each row with this chance. The number of rows is then only about that share."""
    seed: str = "0"
    """Any number or text. Another seed gives another random choice."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.random and self.limit is None and self.percent is None:
            raise ValueError(WorkflowError("A random sample needs `limit` or `percent`."))
        if "seed" in self.model_fields_set and not self.random and self.percent is None:
            raise ValueError(WorkflowError("Only a random sample has a `seed`.", "Set `random: true`."))
        return self

    def summary(self) -> str:
        size = "the rows" if self.limit is None else counted(self.limit, "random row" if self.random else "row")
        parts = [f"Take {size}" if self.percent is None else f"Take {self.percent}% of the rows"]
        parts += [f"from row {self.start:,}"] * (self.start > 1) + [f"one in {self.every:,}"] * (self.every > 1)
        return ", ".join(parts)

    def build(self, context: Context) -> Mapping[str, Relation]:
        scope = scope_of(context, self.input)
        number = scope.row_number()
        tests = [sql("({0} >= {1} AND ({0} - {1}) % {2} = 0)", number, self.start, self.every)]
        if not self.random and self.percent is None:
            if self.limit is not None:
                tests.append(sql("({0} < {1})", number, min(self.start + self.limit * self.every, _MOST_ROWS)))
            return {MAIN_PORT: scope.relation(scope.input.columns).where(all_of(tests))}

        lot = _lot(scope, number, self.seed)
        if self.percent is not None:
            tests.append(sql("({0} < {1})", lot, int(self.percent * _PRIME / 100)))
        rows = scope.relation(scope.input.columns).where(all_of(tests))
        if self.limit is None:
            return {MAIN_PORT: rows}
        if self.random:
            rows = _shortlisted(context.knowledge, rows, lot, self.limit, self._candidates(scope.input))
        order = [SortKey(lot), SortKey(number)] if self.random else [SortKey(number)]
        return {MAIN_PORT: _first(Scope(rows, context.knowledge), self.limit, order)}

    def _candidates(self, relation: Relation) -> float:
        """About how many rows there are to choose from, or 0 if there is no telling."""
        scan = beneath(relation.node, Project)
        return (scan.rows - self.start) / self.every if isinstance(scan, Scan) else 0


def _shortlisted(knowledge: Knowledge, rows: Relation, lot: Ref, limit: int, candidates: float) -> Relation:
    """Only the rows with low lots need sorting, if it turns out that there are enough of them."""
    too_few = knowledge.remember("too few", list[bool])
    length = _SPARE * limit + 100
    if too_few or length >= candidates or not knowledge.take_shortcut():
        return rows

    def enough(counts: Rows) -> bool:
        if counts[0][0] < limit:
            too_few.append(True)
        return not too_few

    shortlist = rows.where(sql("({0} < {1})", lot, int(_PRIME * length / candidates)))
    knowledge.checks[id(too_few)] = Check(Query(shortlist.totals(rows=sql("count(*)"))), enough)
    return shortlist


def _lot(scope: Scope, number: Ref, seed: str) -> Ref:
    """A number below the prime that looks random, and differs for each row."""
    digest = hashlib.sha256(seed.encode()).digest()
    lot: Expr = sql("(CAST({0} AS BIGINT) % {1})", number, _PRIME)
    for turn in range(_ROUNDS):
        key = int.from_bytes(digest[4 * turn : 4 * turn + 4]) >> 3
        shifted = scope.let(sql("({0} + {1})", lot, key))
        lot = sql("({0} * {0} % {1} * {0} % {1})", shifted, _PRIME)
    return scope.let(lot)


def _first(scope: Scope, count: int, order: list[SortKey]) -> Relation:
    if count <= _HEAP_ROWS:
        return scope.input.first(count, order)
    rank = scope.rank([], order)
    return scope.relation(scope.input.columns).where(sql("({0} <= {1})", rank, count))
