"""The test that `filter` and `split` apply: a formula, or a list of conditions."""

from __future__ import annotations

from functools import cached_property, partial
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from siftwell.errors import WorkflowError
from siftwell.sql.binder import Binder, connect
from siftwell.sql.expr import Expr, Ref, is_true
from siftwell.sql.formula import Formula
from siftwell.sql.relation import Value
from siftwell.sql.scope import Scope
from siftwell.sql.types import BOOLEAN
from siftwell.steps.base import Settings, Step
from siftwell.steps.context import Context, for_each
from siftwell.steps.settings import Column, Constant, Expression, Input, one_or_more

Operator = Literal[
    "=", "==", "<>", "!=", "<", "<=", ">", ">=",
    "is_null", "not_null", "contains", "starts_with", "ends_with", "in", "in_range", "matches",
]  # fmt: skip

_FORMULAS = {
    "is_null": "x is null",
    "not_null": "x is not null",
    "in_range": "x between ${0} and ${1}",
    **{name: name + "(x, ${0})" for name in ("contains", "starts_with", "ends_with", "matches")},
}


class Condition(Settings):
    """A test of one column."""

    column: Column
    """The column to test."""
    operator: Operator
    """The test. `in_range` includes both ends; `matches` looks for a regular expression."""
    value: Annotated[list[Constant], one_or_more(Constant)] = Field(default_factory=list)
    """What to test against: a list for `in`, `[low, high]` for `in_range`, nothing for the null tests.
    If a list for `in` has a text, such as `04101`, the cells need not be numbers."""

    @model_validator(mode="after")
    def _has_its_values(self) -> Self:
        wanted = self._template.count("${")
        if len(self.value) != wanted:
            values = ("no `value`", "one `value`", "a `value` like [low, high]")[wanted]
            raise ValueError(WorkflowError(f"The operator {self.operator} takes {values}."))
        return self

    @property
    def _template(self) -> str:
        if self.operator == "in":
            return f"x in ({', '.join(f'${{{index}}}' for index in range(len(self.value) or 1))})"
        return _FORMULAS.get(self.operator, f"x {self.operator} ${{0}}")

    @cached_property
    def formula(self) -> Formula:
        return Formula(self._template, {str(index): value for index, value in enumerate(self.value)})

    def bind(self, scope: Scope) -> Expr:
        return Binder(scope, self.formula, {"x": scope.input.column(self.column)}).condition()


class Tested(Step):
    input: Input
    """The rows to test."""
    where: Expression | None = Field(default=None, title="Formula")
    """A formula that is true for the rows that pass."""
    conditions: list[Condition] = Field(default_factory=list)
    """Instead of a formula: tests of single columns."""
    combine: Literal["and", "or"] = Field(default="and", title="Combine the conditions with")
    """Whether a row must meet all the conditions, or one."""

    @model_validator(mode="after")
    def _has_one_test(self) -> Self:
        if (self.where is None) == (not self.conditions):
            raise ValueError(WorkflowError("Give either `where` or `conditions`."))
        return self

    def described(self) -> str:
        if self.where:
            return self.where.text
        parts = (" ".join([one.column, one.operator, *map(str, one.value)]) for one in self.conditions)
        return f" {self.combine} ".join(parts)

    def passes(self, scope: Scope, context: Context) -> Ref:
        """True or false; unknown counts as false."""
        if self.where:
            with context.at("where"):
                return scope.let(is_true(scope.strictly(Binder(scope, self.where).condition)))
        # Each is first bound by itself, on a scope that is thrown away, to report it at its own line.
        trial = Scope(scope.input, scope.knowledge)
        for_each(context, "conditions", enumerate(self.conditions), lambda _, condition: condition.bind(trial))
        tests = [partial(condition.bind, scope) for condition in self.conditions]
        with context.at("conditions"):
            chained = scope.strictly(lambda: Value(connect(scope, tests, every=self.combine == "and"), BOOLEAN))
        return scope.let(is_true(chained))
