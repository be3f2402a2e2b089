from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Annotated

from pydantic import Field

from siftwell.errors import WorkflowError, quoted
from siftwell.sql.binder import Binder
from siftwell.sql.formula import Formula
from siftwell.sql.relation import Relation
from siftwell.sql.scope import Scope
from siftwell.steps.base import MAIN_PORT, Step
from siftwell.steps.context import Context, for_each, scope_of
from siftwell.steps.settings import Column, Columns, Each, Expression, Input, Name, one_or_more
from siftwell.steps.shape._columns import arranged, existing, renamed


class Transform(Step):
    """Computes, renames, drops and reorders columns.

    The settings apply in the order in which they are listed here, and each formula sees the
    results of those before it.
    """

    input: Input
    """The rows to change."""
    each: Annotated[list[Each], one_or_more(Each)] = Field(default_factory=list, title="For each of many columns")
    """Formulas that each apply to many columns."""
    set: dict[Name, Expression] = Field(default_factory=dict, title="Compute columns")
    """Columns and their formulas. A column that exists is replaced in its place; others are added at the end."""
    add: dict[Name, Expression] = Field(default_factory=dict)
    """As `set`, but a column that already exists is an error."""
    rename: dict[Column, Name] = Field(default_factory=dict)
    """Old names and new ones."""
    drop: Columns = Field(default_factory=list)
    """The columns to remove."""
    keep: Columns = Field(default_factory=list)
    """The only columns to keep, in this order."""
    order: Columns = Field(default_factory=list)
    """The columns to put first, in this order. The others follow as they were."""

    def summary(self) -> str:
        changed = [*(name for each in self.each for name in each.columns), *self.set]
        parts = {"set": changed, "add": self.add, "rename": self.rename, "drop": self.drop, "keep": self.keep}
        text = "; ".join(f"{verb} {', '.join(names)}" for verb, names in parts.items() if names)
        return text[:1].upper() + text[1:] or "Reorder columns"

    def build(self, context: Context) -> Mapping[str, Relation]:
        scope = scope_of(context, self.input)
        for_each(context, "each", enumerate(self.each), lambda _, each: _apply_to_each(scope, context, each))
        for_each(context, "set", self.set.items(), partial(_set, scope))
        for_each(context, "add", self.add.items(), partial(_add, scope))

        pairs = for_each(context, "rename", self.rename.items(), lambda old, new: (scope.input.name_of(old), new))
        with context.at("rename"):
            scope.expose(renamed(scope.input.columns, dict(pairs)))
        return {MAIN_PORT: scope.relation(arranged(context, scope.input, self.drop, self.keep, self.order))}


def _set(scope: Scope, name: str, formula: Formula) -> None:
    value = scope.strictly(Binder(scope, formula).result)
    scope.expose({**scope.input.columns, existing(scope.input, name) or name: value})


def _add(scope: Scope, name: str, formula: Formula) -> None:
    if taken := existing(scope.input, name):
        raise WorkflowError(f"There already is a column {quoted(taken)}.", "Use `set` to replace it.")
    _set(scope, name, formula)


def _apply_to_each(scope: Scope, context: Context, each: Each) -> None:
    results = {}
    for name in each.names(scope.input):
        result_name = each.result_name(name)
        if result_name != name and result_name in scope.input.columns:
            raise WorkflowError(f"There already is a column {quoted(result_name)}.")
        with context.at("formula", name):
            results[result_name] = scope.strictly(
                Binder(scope, each.formula, {"value": scope.input.column(name)}).result
            )
    scope.expose({**scope.input.columns, **results})
