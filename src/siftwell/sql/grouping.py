"""One row for each combination of keys, with aggregates over the rows that share it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial

from siftwell.sql.early_aggregation import aggregate_early
from siftwell.sql.expr import TRUE, Expr, Ref, call, when
from siftwell.sql.formula import Formula
from siftwell.sql.functions import FUNCTIONS
from siftwell.sql.functions.aggregates import Group
from siftwell.sql.keys import as_key
from siftwell.sql.knowledge import Knowledge
from siftwell.sql.nodes import Aggregate, Measure
from siftwell.sql.ordering import key_order
from siftwell.sql.relation import Relation, SortKey, Value
from siftwell.sql.scope import Scope


class Grouping:
    """Measure first, then `finish`: aggregates read the input's rows, their formulas the groups."""

    def __init__(self, relation: Relation, keys: Sequence[str], knowledge: Knowledge) -> None:
        self.scope = Scope(relation, knowledge)
        self.keys = {relation.name_of(key): as_key(self.scope, relation.column(key)) for key in keys}
        self.skip_non_numeric = False
        self.skipped: dict[str, Ref] = {}  # what was not a number -> the measure that counts it
        self._refs = tuple(dict.fromkeys(self.scope.let(key) for key in self.keys.values()))
        self._measures: dict[Measure, Ref] = {}

    def measure(self, expr: Expr, merge: str | None = None) -> Ref:
        return self._measures.setdefault(Measure(expr, merge), Ref())

    def count(self, condition: Expr) -> Ref:
        """The number of rows on which a condition is true."""
        return self.count_values(when(condition, True))

    def count_values(self, value: Expr) -> Ref:
        return self.measure(call("count", self.scope.let(value)), "CAST(coalesce(sum({0}), 0) AS BIGINT)")

    @cached_property
    def position(self) -> Ref:
        """A number that puts each group's rows in the input's order."""
        relation = self.scope.input
        return self.scope.position() if relation.arrives_in_order else self.scope.rank(self._refs, relation.order)

    def bind(self, formula: Formula, names: Mapping[str, Value] | None = None) -> Callable[[Scope], Value]:
        """Measure a formula's aggregates. The result computes the rest of it, over the groups."""
        from siftwell.sql.group_formulas import bind  # with the parser, which is slow to import

        return bind(self, formula, names)

    def aggregate(self, name: str, *values: Value, included: Expr = TRUE) -> Value:
        """Measure one of the catalogue's aggregates, over the rows where `included` holds."""
        return self.apply(name, [partial(Value.at, value, value) for value in values], included)

    def finish(self, order: Sequence[SortKey] | None = None) -> Scope:
        """A scope over the groups, which are in the order of their keys unless another is given."""
        measures = {ref: measure for measure, ref in self._measures.items()}
        node, telling = aggregate_early(Aggregate(self.scope.node, self._refs, measures), self.scope.knowledge)
        groups = Scope(Relation(node, self.keys), self.scope.knowledge)
        if order is None:
            keys = list(self.keys.values())
            needed = max((index + 1 for index, key in enumerate(keys) if key.refs & telling), default=0)
            order = key_order(groups, keys[:needed])
        return Scope(groups.relation(self.keys, order), self.scope.knowledge)

    def apply(self, name: str, values: Sequence[Callable[[], Value]], included: Expr) -> Value:
        """As `aggregate`, for arguments that are yet to be computed: bad values count only on the included rows."""
        with self.scope.only_where(included):
            return FUNCTIONS[name].apply(self.scope, Group(self, self._refs, included), values)
