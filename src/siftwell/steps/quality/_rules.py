"""Rules, and sets of them that are written once and used on many columns."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Annotated, Any, Self

from pydantic import Field, PrivateAttr, model_validator

from siftwell.errors import Place, WorkflowError, quoted, unknown
from siftwell.sql.binder import Binder, connect
from siftwell.sql.coerce import constant
from siftwell.sql.definitions import current_definitions
from siftwell.sql.expr import Expr, Ref, is_true
from siftwell.sql.functions.logic import is_unique
from siftwell.sql.relation import Value, find_name, loosely
from siftwell.sql.rules import verdict
from siftwell.sql.scope import Scope
from siftwell.sql.types import BOOLEAN
from siftwell.steps.base import Settings
from siftwell.steps.context import Context
from siftwell.steps.settings import Column, Columns, Constant, Expression, Name

DEFAULT_GROUP = "default"


class Rule(Settings):
    """A test that every row should pass."""

    name: Name
    """The rule's name in results."""
    check: Expression | None = None
    """A formula: true passes, false fails, unknown is skipped. A value that does not convert fails."""
    unique: Columns = Field(default_factory=list)
    """Instead of `check`: columns whose values together must not repeat. The same as `is_unique(...)`."""
    where: Expression | None = Field(default=None, title="Only for rows where")
    """A formula for the rows that the rule is about. The others are skipped."""
    group: Name = DEFAULT_GROUP
    """The group that the rule belongs to."""
    description: str = ""
    """What the rule is for."""

    @model_validator(mode="after")
    def _has_one_test(self) -> Self:
        if (self.check is None) == (not self.unique):
            raise ValueError(WorkflowError("A rule needs either `check` or `unique`."))
        return self

    def judge(self, scope: Scope, context: Context) -> Ref:
        def check() -> Value:
            with context.at("check" if self.check else "unique"):
                if self.check:
                    return Binder(scope, self.check).condition()
                return is_unique(scope, *map(scope.input.column, self.unique))

        return verdict(scope, check, partial(_where, scope, context, self.where) if self.where else None)


def _where(scope: Scope, context: Context, formula: Expression) -> Value:
    with context.at("where"):
        return Binder(scope, formula).condition()


class Parametric(Settings):
    """Something that is defined once, with parameters."""

    parameters: Columns = Field(default_factory=list)
    """The names that its formulas use. They see no columns but through these."""
    defaults: dict[str, Constant | None] = Field(default_factory=dict)
    """Constants for the parameters that may be left out."""
    description: str = ""
    """What it is for."""

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        if len(set(map(loosely, self.parameters))) < len(self.parameters):
            raise ValueError(WorkflowError("Two parameters have the same name."))
        for name in self.defaults:
            if name not in self.parameters:
                raise ValueError(unknown("parameter", name, self.parameters))
        return self


class RuleSet(Parametric):
    """Rules with parameters, for `validate` steps to use."""

    rules: Annotated[list[Rule], Field(min_length=1)]
    """The rules, as in `validate`."""


class RuleSetUse(Settings):
    """The rules of a [rule set](../formulas.md#rule-sets), on some of the columns."""

    use: Name
    """The rule set."""
    name: Name | None = None
    """Put with `_` before the name of each rule. It is the set's name if not given; a second use needs its own."""
    columns: dict[str, Column] = Field(default_factory=dict)
    """Parameters and their columns. One with neither a column, a value nor a default takes the column of its name."""
    values: dict[str, Constant | None] = Field(default_factory=dict)
    """Parameters and their constants."""
    where: Expression | None = None
    """A formula for the rows that these rules are about, besides each rule's own `where`."""
    group: Name | None = None
    """The group for all these rules, in place of those that they name."""

    _set: RuleSet = PrivateAttr()
    _places: list[Place] = PrivateAttr()

    @model_validator(mode="after")
    def _find_set(self) -> Self:
        known = current_definitions().rule_sets
        if self.use not in known:
            raise ValueError(unknown("rule set", self.use, known))
        self._set, self._places = known[self.use]
        for name in [*self.columns, *self.values]:
            if name not in self._set.parameters:
                raise ValueError(unknown("parameter", name, self._set.parameters))
            if name in self.columns and name in self.values:
                raise ValueError(WorkflowError(f"The parameter {quoted(name)} has both a column and a value."))
        return self

    @classmethod
    def of(cls, rule_set: RuleSet, places: list[Place], settings: Mapping[str, Any]) -> RuleSetUse:
        """From settings that have been checked before."""
        use = cls.model_construct(**settings)
        use._set, use._places = rule_set, places
        return use

    def apart(self) -> list[RuleSetUse]:
        """A use like this one for each of the rules."""
        pairs = zip(self._set.rules, self._places, strict=True)
        return [self.of(self._set.model_copy(update={"rules": [rule]}), [place], dict(self)) for rule, place in pairs]

    @property
    def rule_set(self) -> RuleSet:
        return self._set

    @property
    def rule_count(self) -> int:
        return len(self._set.rules)

    def rules(self, scope: Scope, context: Context) -> list[tuple[str, str, Callable[[], Ref]]]:
        """Each rule's name and group here, and a way to judge the rows by it."""
        names = {loosely(name): self._argument(scope, context, name) for name in self._set.parameters}
        return [
            (
                f"{self.name or self.use}_{rule.name}",
                self.group or rule.group,
                partial(self._judge, scope, context, names, rule, place),
            )
            for rule, place in zip(self._set.rules, self._places, strict=True)
        ]

    def _argument(self, scope: Scope, context: Context, name: str) -> Value:
        constants = self._set.defaults | self.values
        if name in constants and name not in self.columns:
            return constant(constants[name])
        try:
            with context.at("columns", name):
                return scope.input.column(self.columns.get(name, name))
        except WorkflowError as error:
            if name not in self.columns:
                error.hint = f"Give the parameter {quoted(name)} a column under `columns`, or a value under `values`."
            raise

    def _judge(self, scope: Scope, context: Context, names: Mapping[str, Value], rule: Rule, place: Place) -> Ref:
        def own(formula: Expression | None) -> Value:
            try:
                with context.at("use", rule.name):
                    if formula:
                        return Binder(scope, formula, names, within=f" in {quoted(self.use)}").condition()
                    return is_unique(scope, *(names[find_name(name, names)] for name in rule.unique))
            except WorkflowError as error:
                error.message = f"In the rule {quoted(rule.name)} ({place}): {error.message}"
                raise

        tests: list[Callable[[], Expr]] = []
        if outer := self.where:
            tests.append(lambda: is_true(_where(scope, context, outer)))
        if rule.where:
            tests.append(partial(own, rule.where))

        def where() -> Value:
            return Value(connect(scope, tests, every=True), BOOLEAN)

        return verdict(scope, partial(own, rule.check), where if tests else None)
