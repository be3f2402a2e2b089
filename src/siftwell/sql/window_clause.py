"""Gives OVER its meaning."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from sqlglot import exp

from siftwell.errors import WorkflowError
from siftwell.sql.coerce import constant
from siftwell.sql.expr import TRUE, is_true, present
from siftwell.sql.functions import FUNCTIONS
from siftwell.sql.functions.over import Over
from siftwell.sql.keys import as_key
from siftwell.sql.relation import SortKey, Value
from siftwell.sql.text import views

if TYPE_CHECKING:
    from siftwell.sql.binder import Binder

_NEVER = {"list", "string_agg"}
_WHOLE_PARTITION_ONLY = {"count_distinct", "median", "mode", "percentile"}
_FAR = 2**31 - 1


def bind_window(binder: Binder, node: exp.Expr) -> Value:
    """A call with OVER or, of a function that needs none, without."""
    clause = node if isinstance(node, exp.Window) else exp.Window()
    filtered = clause.this or node
    call = filtered.this if isinstance(filtered, exp.Filter) else filtered
    function = FUNCTIONS[call.name.lower()] if isinstance(call, exp.Anonymous) else None
    if isinstance(call, exp.IgnoreNulls):
        binder.value(call)
    if function is None or not (function.aggregates or (function.windows and call is filtered)):
        raise WorkflowError("OVER goes after an aggregate or a window function, and FILTER after an aggregate.")
    if id(filtered) in binder.given:
        raise WorkflowError("In a `group` step, an aggregate takes no OVER.", "Add a `transform` step after it.")
    scope = binder.scope
    with scope.everywhere():
        over = _over(binder, clause)
        if function.windows:
            if over.frame:
                raise WorkflowError(f"{function.name}() takes no ROWS or RANGE.")
            return function.apply(scope, over, [partial(binder.value, arg) for arg in call.expressions])

        name, args = function.name, call.expressions
        if name == "count" and isinstance(args[0], exp.Distinct) and len(args[0].expressions) == 1:
            name, args = "count_distinct", args[0].expressions
        if name in _NEVER:
            raise WorkflowError(f"{name}() takes no OVER.", "Compute it in a `group` step, and join that.")
        if name in _WHOLE_PARTITION_ONLY and (over.order or over.frame):
            raise WorkflowError(f"{name}() is of a whole partition, so its OVER takes only PARTITION BY.")
        included = TRUE if call is filtered else scope.let(is_true(binder.test(filtered.expression.this)))
        star = name == "count" and isinstance(args[0], exp.Star)
        values = [partial(constant, True)] if star else [partial(binder.value, arg) for arg in args]
        with scope.only_where(included):
            return FUNCTIONS[name].apply(scope, over.group(included), values)


def _over(binder: Binder, clause: exp.Window) -> Over:
    scope = binder.scope
    if clause.alias:
        raise WorkflowError("A window has no name.", "Write it out, as in over (partition by k order by d).")
    partition = [scope.let(as_key(scope, binder.value(key))) for key in clause.args.get("partition_by") or []]
    if scope.population != TRUE:
        partition.append(scope.let(scope.population))
    order = []
    for key in clause.args["order"].expressions if clause.args.get("order") else []:
        value = views.by_size(scope, binder.value(key.this))
        if value.type.family in ("list", "record"):
            raise WorkflowError(f"Rows cannot be put in order by {value.label}, which is a {value.type.kind}.")
        if key.meta.get("missing_first"):
            order.append(SortKey(scope.let(present(value))))
        order.append(SortKey(scope.let(value), descending=bool(key.args.get("desc"))))
    spec = clause.args.get("spec")
    return Over(scope, tuple(partition), tuple(order), _frame(binder, spec) if spec else "")


def _frame(binder: Binder, spec: exp.WindowSpec) -> str:
    kind = spec.text("kind").upper()
    (start, first), (end, last) = (_bound(binder, spec, end) for end in ("start", "end"))
    if (
        kind not in ("ROWS", "RANGE")
        or spec.args.get("exclude")
        or (kind == "RANGE" and {start, end} - {-_FAR, 0, _FAR})
    ):
        raise WorkflowError("A window's frame counts rows.", "Write it like rows between 2 preceding and current row.")
    if start > end or start == _FAR or end == -_FAR:
        raise WorkflowError("The window's frame ends before it starts.")
    return f"{kind} BETWEEN {first} AND {last}"


def _bound(binder: Binder, spec: exp.WindowSpec, end: str) -> tuple[int, str]:
    """How far from the current row an end of the frame is, and its SQL."""
    written, side = spec.args.get(end), spec.text(f"{end}_side").upper()
    if not isinstance(written, exp.Expr) and str(written).upper() != "UNBOUNDED":
        return 0, "CURRENT ROW"
    if side not in ("PRECEDING", "FOLLOWING"):
        raise WorkflowError("An end of a window's frame is PRECEDING, FOLLOWING or CURRENT ROW.")
    sign = -1 if side == "PRECEDING" else 1
    if not isinstance(written, exp.Expr):
        return sign * _FAR, f"UNBOUNDED {side}"
    rows = None if isinstance(written, exp.Interval) else getattr(binder.value(written).expr, "value", None)
    if type(rows) is not int or not 0 <= rows < _FAR:
        raise WorkflowError("A window's frame counts rows.", "Write it like rows between 2 preceding and current row.")
    return sign * rows, f"{rows} {side}"
