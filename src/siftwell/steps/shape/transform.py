from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Annotated

from pydantic import Field

from siftwell.errors import WorkflowError, quoted
from siftwell.sql.binder import Binder
from siftwell.sql.formula import Formula
from siftwell.sql.relation import Relation, Value, loosely
from siftwell.sql.scope import Scope
from siftwell.steps.base import MAIN_PORT, Step
from siftwell.steps.context import Context, for_each, scope_of
from siftwell.steps.settings import Column, Columns, Each, Expression, Input, Name, one_or_more


class Transform(Step):
    """Computes, renames, drops and reorders columns.

    The settings apply in the order in which they are listed here, and each formula sees the
    results of those before it.
    """

    input: Input
    """The rows to change."""
    each: Annotated[list[Each], one_or_more(Each)] = Field(default_factory=list)
    """Formulas that each apply to many columns."""
    set: dict[Name, Expression] = Field(default_factory=dict)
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

        def names(setting: str, given: list[str]) -> list[str]:
            return for_each(context, setting, enumerate(given), lambda _, name: scope.input.name_of(name))

        pairs = for_each(context, "rename", self.rename.items(), lambda old, new: (scope.input.name_of(old), new))
        with context.at("rename"):
            scope.expose(_renamed(scope.input.columns, dict(pairs)))
        dropped = names("drop", self.drop)
        kept = [name for name in names("keep", self.keep) or scope.input.columns if name not in dropped]
        scope.expose({name: scope.input.columns[name] for name in kept})
        if not kept:
            with context.at("drop"):
                raise WorkflowError("No column would be left.")
        order = [*names("order", self.order), *kept]
        return {MAIN_PORT: scope.relation({name: scope.input.columns[name] for name in order})}


def _existing(scope: Scope, name: str) -> str | None:
    known = name in scope.input.columns or any(loosely(name) == loosely(other) for other in scope.input.columns)
    return scope.input.name_of(name) if known else None


def _set(scope: Scope, name: str, formula: Formula) -> None:
    value = scope.strictly(Binder(scope, formula).result)
    scope.expose({**scope.input.columns, _existing(scope, name) or name: value})


def _add(scope: Scope, name: str, formula: Formula) -> None:
    if existing := _existing(scope, name):
        raise WorkflowError(f"There already is a column {quoted(existing)}.", "Use `set` to replace it.")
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


def _renamed(columns: Mapping[str, Value], new_names: Mapping[str, str]) -> dict[str, Value]:
    renamed: dict[str, Value] = {}
    for old, value in columns.items():
        if (name := new_names.get(old, old)) in renamed:
            raise WorkflowError(f"Two columns would be named {quoted(name)}.")
        renamed[name] = value
    return renamed
