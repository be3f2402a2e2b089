"""When two cells differ."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Annotated, Self

from pydantic import model_validator

from siftwell.errors import WorkflowError
from siftwell.sql import arithmetic
from siftwell.sql.coerce import as_family, constant, to_one_type
from siftwell.sql.compare import same_number
from siftwell.sql.expr import Expr, all_of, any_of, cast, equal, is_true, negate, op, sql, when
from siftwell.sql.keys import comparable_texts
from siftwell.sql.relation import Role, Value
from siftwell.sql.scope import Scope
from siftwell.sql.types import DATETIME, MISSING, TEXT
from siftwell.steps.base import Settings
from siftwell.steps.settings import within

Margin = Annotated[Decimal, within(0, 10**12)]

_CODE = r" *(?:\+|-?0\d).*"  # converts to a number, but says more than the number does


class Tolerance(Settings):
    """How far apart two values may be and still count as the same. A word among them must be the same word."""

    absolute: Margin | None = None
    """For numbers: the greatest difference."""
    relative: Margin | None = None
    """For numbers: the greatest difference as a share of the left value, such as 0.01. Either margin will do."""
    seconds: Margin | None = None
    """For dates and datetimes: the greatest difference."""

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if (self.seconds is None) == (self.absolute is None and self.relative is None):
            raise ValueError(WorkflowError("Give `absolute`, `relative` or both for numbers, or `seconds` for dates."))
        return self

    def allows(self, scope: Scope, left: Value, right: Value) -> Expr:
        with scope.catching():  # what does not convert is missing, and so within no margin
            if self.seconds is not None:
                moments = [scope.let(cast(as_family(scope, value, "date"), DATETIME)) for value in (left, right)]
                ends = [op("epoch_micros", moment) for moment in moments]
                return sql("(abs({0} - {1}) <= {2})", *ends, int(self.seconds * 10**6))
            left, right = (as_family(scope, value, "number") for value in (left, right))
            gap = arithmetic.subtract(scope, left, right)
            margins = [] if self.absolute is None else [constant(self.absolute)]
            if self.relative is not None:
                margins.append(arithmetic.multiply(scope, left, constant(self.relative)))
            return any_of(sql("(abs({0}) <= abs({1}))", *to_one_type(scope, [gap, margin])) for margin in margins)


def comparable(scopes: tuple[Scope, Scope], values: tuple[Value, Value]) -> list[Value]:
    """Each cell as it is to be compared, in its own table's scope."""
    if values[0].type == values[1].type != TEXT:
        return list(values)
    return comparable_texts(scopes, values)


def differs(scope: Scope, cells: Sequence[Value], values: Sequence[Value], tolerance: Tolerance | None) -> Expr:
    """`cells` are what `comparable` made of the `values`. Two missing values are the same."""
    values = [
        replace(value, label=f"{side} {value.label}") for side, value in zip(("left", "right"), values, strict=True)
    ]
    same = [sql("({0} IS NOT DISTINCT FROM {1})", *cells)]
    families = {value.type.family for value in values if value.type not in (TEXT, MISSING)}
    if values[0].type != values[1].type and len(families) == 1 and not families & {"list", "record"}:
        # A type does not keep a spelling, so it can only be compared by value.
        with scope.catching():
            plain = [
                negate(op("fits", value, _CODE)) for value in values if value.type == TEXT and "number" in families
            ]
            same.append(all_of([equal(*to_one_type(scope, values)), *plain]))
    if all(value.type == TEXT and value.role in (Role.LOADED, Role.PLAIN) for value in values):
        same = [when(same[0], True, same_number(*cells))]
    if tolerance:
        same.append(tolerance.allows(scope, *values))
    return scope.let(negate(is_true(any_of(same))))
