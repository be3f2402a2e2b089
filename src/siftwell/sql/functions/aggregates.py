"""Aggregates, for the `group` step and, with `over`, for [windows](windows.md).

They leave out missing values, except `first` and `last`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Protocol

from siftwell.errors import DataError, WorkflowError
from siftwell.sql.coerce import as_family, as_text, parse_constant, widened
from siftwell.sql.expr import TRUE, Expr, Ref, call, cast, joined, lost, op, present, sql, try_cast, when
from siftwell.sql.functions.catalogue import FixedText, Later, Pending, aggregate
from siftwell.sql.relation import SortKey, Value
from siftwell.sql.scope import Scope
from siftwell.sql.text import views
from siftwell.sql.types import FLOAT, INTEGER, TEXT, Type, decimal, list_of


class Measuring(Protocol):
    """What an aggregate asks of the grouping that it is part of."""

    scope: Scope
    skip_non_numeric: bool
    skipped: dict[str, Ref]

    @property
    def position(self) -> Ref: ...
    def measure(self, expr: Expr, merge: str | None = None) -> Ref: ...
    def count(self, condition: Expr) -> Ref: ...
    def count_values(self, value: Expr) -> Ref: ...


@dataclass(frozen=True)
class Group:
    """The rows of each group that one aggregate covers, after its FILTER."""

    grouping: Measuring
    keys: tuple[Ref, ...]
    included: Expr

    @property
    def scope(self) -> Scope:
        return self.grouping.scope

    def covered(self, value: Value) -> Value:
        return value.at(self.scope.let(value if self.included == TRUE else when(self.included, value)))

    def values(self, pending: Pending, view: Callable[[Scope, Value], Value] | None = None) -> Value:
        def compute() -> Value:
            value = pending()
            if view:
                return view(self.scope, value)
            return as_text(self.scope, value) if value.type == TEXT else value

        return self.covered(self.settled(compute))

    def settled(self, compute: Pending) -> Value:
        """The value, with its faults dealt with."""
        return self.scope.strictly(compute)

    def numbers(self, pending: Pending) -> Value:
        if not self.grouping.skip_non_numeric:
            return self.values(pending, lambda scope, value: as_family(scope, value, "number"))
        value, skipped = self.scope.leniently(lambda: as_family(self.scope, pending(), "number"))
        self.grouping.skipped.setdefault(value.label, self.grouping.count(skipped))
        return self.covered(value)

    def numeric_result(self, expr: Expr, type: Type) -> Value:
        return Value(call("coalesce", expr, cast(0, type)) if self.grouping.skip_non_numeric else expr, type)

    def count(self, value: Expr) -> Ref:
        return self.grouping.count_values(value)

    def count_distinct(self, value: Value) -> Ref:
        return self.grouping.measure(sql("count(DISTINCT {0})", value))

    def total(self, number: Value) -> Expr:
        total = op("sum_integers", number) if number.type == INTEGER else call("sum", number)
        measured = self.grouping.measure(total, "sum({0})")
        if number.type != FLOAT:
            return measured
        return when(sql("(abs({0}) = {1})", measured, math.inf), self.too_large(number, FLOAT), measured)

    def too_large(self, number: Value, type: Type) -> Expr:
        error = DataError(f"The sum of {number.label} is too large for type {type}.")
        return self.scope.knowledge.fault("", lambda _: error)


@aggregate
def count(group: Group, value: Later) -> Value:
    """The number of values; `count(*)` is the number of rows."""
    return Value(group.count(group.values(value, lambda scope, value: value)), INTEGER)


@aggregate
def count_distinct(group: Group, value: Later) -> Value:
    """The number of different values. Also written `count(distinct value)`."""
    return Value(group.count_distinct(group.values(value)), INTEGER)


@aggregate
def sum_(group: Group, number: Later) -> Value:
    """The total, exact for integers and decimals. Missing if there are no values."""
    numbers = group.numbers(number)
    type = decimal(numbers.type.scale) if numbers.type.kind == "decimal" else numbers.type
    total = group.total(widened(numbers, type))
    result = try_cast(total, type)
    return group.numeric_result(when(lost(result, total), group.too_large(numbers, type), result), type)


@aggregate
def mean(group: Group, number: Later) -> Value:
    """The average, as a float."""
    numbers = group.numbers(number)
    total = cast(group.total(numbers), FLOAT)
    return group.numeric_result(sql("({0} / nullif({1}, 0))", total, group.count(numbers)), FLOAT)


@aggregate
def avg(group: Group, number: Later) -> Value:
    """The same as `mean`."""
    return mean(group, number)


@aggregate
def median(group: Group, number: Later) -> Value:
    """The middle value, or the mean of the middle two: a decimal with one more place, or a float."""
    numbers, scope = group.numbers(number), group.scope
    # By windows, which spill to disk. The engines' own median holds every value in memory.
    rank = scope.rank(group.keys, [SortKey(scope.let(numbers))])
    size = scope.window(call("count", numbers), group.keys)
    middle = scope.let(when(sql("({0} * 2 - {1} BETWEEN 0 AND 2)", rank, size), numbers))
    low, high = (group.grouping.measure(call(end, middle)) for end in ("min", "max"))
    if numbers.type == FLOAT:
        return group.numeric_result(sql("({0} / 2 + {1} / 2)", low, high), FLOAT)
    exact, type = decimal(numbers.type.scale), decimal(numbers.type.scale + 1)
    halved = sql("(({0} + {1}) * CAST(0.5 AS DECIMAL(2,1)))", cast(low, exact), cast(high, exact))
    return group.numeric_result(cast(halved, type), type)


@aggregate
def percentile(group: Group, number: Later, share: FixedText) -> Value:
    """The value below which a share (0 to 1) of the numbers lie, as a float, interpolated between two of them."""
    fraction = parse_constant(share, "number")
    if not isinstance(fraction, int | float | Decimal) or not 0 <= fraction <= 1:
        raise WorkflowError("A percentile's share is from 0 to 1, such as 0.95.")
    numbers, scope = group.numbers(number), group.scope
    rank = scope.rank(group.keys, [SortKey(scope.let(numbers))])
    size = scope.window(call("count", numbers), group.keys)
    weight = scope.let(sql("(1 - abs(({0} - 1) * {1} + 1 - {2}))", size, float(fraction), rank))
    part = scope.let(when(sql("({0} > 0)", weight), sql("({0} * {1})", weight, widened(numbers, FLOAT))))
    return group.numeric_result(group.grouping.measure(call("sum", part)), FLOAT)


@aggregate
def mode(group: Group, value: Later) -> Value:
    """The most common value; of equally common ones, the one that comes first."""
    values, scope = group.values(value), group.scope
    position = group.grouping.position
    frequency = scope.window(call("count", values), [*group.keys, values])
    rank = scope.rank(group.keys, [SortKey(frequency, descending=True), SortKey(position)])
    return values.at(group.grouping.measure(op("value_at_least", values, rank)))


def _extreme(group: Group, value: Pending, end: str) -> Value:
    def pick(values: Value) -> Expr:
        return group.grouping.measure(call(end, values), end + "({0})")

    if group.grouping.skip_non_numeric:
        with group.scope.catching():
            given = value()
        if given.type.family == "number" or views.holds_numbers(group.scope, given):
            numbers = group.numbers(value)
            return group.numeric_result(pick(numbers), numbers.type)
    values = group.values(value, views.by_size)
    with group.scope.catching():
        given = value()
    if values.type != given.type and views.origin_of(group.scope, given).likeliest.codes:  # +5 keeps its plus
        written = group.values(value)
        operation = {"min": "value_at_least", "max": "value_at_most"}[end]
        rank = group.scope.let(when(present(values), op("record", joined(", ", [values, written], "{}"))))
        return written.at(group.grouping.measure(op(operation, written, rank)))
    return values.at(pick(values))


@aggregate
def min_(group: Group, value: Later) -> Value:
    """The least value, in the order that `sort` uses."""
    return _extreme(group, value, "min")


@aggregate
def max_(group: Group, value: Later) -> Value:
    """The greatest value, in the order that `sort` uses."""
    return _extreme(group, value, "max")


def _at_end(group: Group, value: Pending, operation: str) -> Value:
    values = group.values(value)
    position = group.covered(Value(group.grouping.position, INTEGER))
    return values.at(group.grouping.measure(op(operation, values, position)))


@aggregate
def first(group: Group, value: Later) -> Value:
    """The value in the group's first row, even if it is missing."""
    return _at_end(group, value, "value_at_least")


@aggregate
def last(group: Group, value: Later) -> Value:
    """The value in the group's last row, even if it is missing."""
    return _at_end(group, value, "value_at_most")


def _spread(group: Group, number: Pending, function: str) -> Value:
    numbers = group.numbers(number)
    spread = group.grouping.measure(call(function, widened(numbers, FLOAT)))
    nothing_left = sql("({0} = 0)", group.count(numbers))
    return Value(when(nothing_left, 0.0, spread) if group.grouping.skip_non_numeric else spread, FLOAT)


@aggregate
def stddev(group: Group, number: Later) -> Value:
    """The sample standard deviation. Missing for fewer than two values."""
    return _spread(group, number, "stddev_samp")


@aggregate
def variance(group: Group, number: Later) -> Value:
    """The sample variance. Missing for fewer than two values."""
    return _spread(group, number, "var_samp")


@aggregate
def list_(group: Group, value: Later) -> Value:
    """The values in row order, as a list; it is empty if there are none."""
    values = group.values(value, _list_item)
    items = group.grouping.measure(op("list_in_order", values, group.grouping.position))
    return Value(items, list_of(values.type))


def _list_item(scope: Scope, value: Value) -> Value:
    item = views.proven(scope, value)
    return replace(as_text(scope, item), origin=None) if item.type.family in ("text", "missing") else item


@aggregate
def string_agg(group: Group, value: Later, separator: FixedText = ", ") -> Value:
    """The values in row order, joined into one text."""
    texts = group.values(value, as_text)
    return Value(group.grouping.measure(op("join_in_order", texts, group.grouping.position, separator)), TEXT)
