"""Formulas with aggregates in them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from sqlglot import exp

from siftwell.errors import WorkflowError, quoted
from siftwell.sql.binder import Binder
from siftwell.sql.coerce import constant
from siftwell.sql.expr import TRUE, Expr, is_true
from siftwell.sql.formula import Formula
from siftwell.sql.functions import FUNCTIONS
from siftwell.sql.grouping import Grouping
from siftwell.sql.relation import Value
from siftwell.sql.scope import Scope


def bind(grouping: Grouping, formula: Formula, names: Mapping[str, Value] | None = None) -> Callable[[Scope], Value]:
    rows = Binder(grouping.scope, formula, names)
    calls = [node for node in formula.tree.walk(prune=_is_aggregate) if _is_aggregate(node)]
    given = {id(node): _aggregate(grouping, rows, node) for node in calls}
    keys = {grouping.scope.input.columns[name].expr for name in grouping.keys}
    for column in formula.tree.walk(prune=_is_aggregate):
        if isinstance(column, exp.Column) and rows.value(column).expr not in keys:
            hint = "Add it to `by`, or put it inside an aggregate such as first()."
            raise WorkflowError(f"The column {quoted(column.name)} has many values in a group.", hint)
    return lambda groups: groups.strictly(Binder(groups, formula, given=given).result)


def _aggregate(grouping: Grouping, rows: Binder, node: exp.Expr) -> Value:
    included: Expr = TRUE
    if isinstance(node, exp.Filter):
        included = is_true(grouping.scope.strictly(partial(rows.test, node.expression.this)))
    function = node.this if isinstance(node, exp.Filter) else node
    name, args = function.name.lower(), list(function.expressions)
    if name == "count" and args and isinstance(args[0], exp.Distinct) and len(args[0].expressions) == 1:
        name, args = "count_distinct", args[0].expressions
    values = [
        partial(constant, True) if name == "count" and isinstance(arg, exp.Star) else partial(rows.value, arg)
        for arg in args
    ]
    return replace(grouping.apply(name, values, included), label=f"`{node.sql(copy=False)}`")


def _is_aggregate(node: exp.Expr) -> bool:
    call = node.this if isinstance(node, exp.Filter) else node
    return isinstance(call, exp.Anonymous) and FUNCTIONS[call.name.lower()].aggregates
