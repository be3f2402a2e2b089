"""Gives a formula its meaning over the columns of a scope."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial, reduce
from typing import Any

from sqlglot import exp

from siftwell.errors import WorkflowError, quoted, unknown
from siftwell.sql import arithmetic
from siftwell.sql.coerce import as_family, as_text, as_type, constant, parse_constant
from siftwell.sql.compare import equals, in_one_order, is_among
from siftwell.sql.expr import Constant, Expr, all_of, any_of, call, equal, joined, missing, negate, op, sql
from siftwell.sql.formula import Formula, fill
from siftwell.sql.formula_parser import too_deep
from siftwell.sql.functions import FUNCTIONS
from siftwell.sql.functions.lists import list_of_values
from siftwell.sql.functions.logic import first_that_holds
from siftwell.sql.functions.records import field, record_of_values
from siftwell.sql.relation import Value, loosely
from siftwell.sql.scope import Scope
from siftwell.sql.text import views
from siftwell.sql.types import BOOLEAN, TEXT, parse_type
from siftwell.sql.window_clause import bind_window

_ORDERINGS = {exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="}
_ARITHMETIC = {
    exp.Add: arithmetic.add,
    exp.Sub: arithmetic.subtract,
    exp.Mul: arithmetic.multiply,
    exp.Div: arithmetic.divide,
    exp.Mod: arithmetic.remainder,
}
_CALLS_WITHOUT_BRACKETS: dict[type[exp.Expr], str] = {exp.CurrentDate: "today", exp.CurrentTimestamp: "now"}
_INSTEAD: dict[type[exp.Expr], str] = {
    exp.AtTimeZone: "Use to_local() or to_utc().",
    exp.BitwiseAnd: "Join conditions with `and`, and texts with ||.",
    exp.BitwiseOr: "Join conditions with `or`, and texts with ||.",
    exp.BitwiseXor: "Use power().",
    exp.Filter: "FILTER goes after an aggregate, in a `group` step or before OVER.",
    exp.IgnoreNulls: "Use fill_down() or fill_up().",
    exp.IntDiv: "Use truncate(a / b).",
    exp.Interval: "An interval is added to or taken from a date.",
    exp.JSONExtract: "Use json_value().",
    exp.JSONExtractScalar: "Use json_value().",
    exp.Kwarg: "Give the arguments in their order, without names.",
    exp.Order: "Rows are taken in their order, so put a `sort` step first.",
    exp.SimilarTo: "Use matches().",
}


class Binder:
    """`names` stand beside the columns, and `given` holds parts of the tree that already have a value.

    `within` tells this use of a shared formula from the others. It becomes part of each label, and what the run
    learns about a computed value is kept under its label.
    """

    def __init__(
        self,
        scope: Scope,
        formula: Formula,
        names: Mapping[str, Value] | None = None,
        given: Mapping[int, Value] | None = None,
        within: str = "",
    ) -> None:
        self.scope = scope
        self.formula = formula
        self.names = names or {}
        self.given = given or {}
        self.within = within
        self._operands: list[Value] = []  # of the node that is being bound

    def result(self) -> Value:
        try:
            return self.value(self.formula.tree)
        except RecursionError:
            raise too_deep() from None

    def condition(self) -> Value:
        return as_family(self.scope, self.result(), "boolean")

    def value(self, node: exp.Expr) -> Value:
        siblings, self._operands = self._operands, []
        try:
            result = self.given.get(id(node)) or self._bound(node)
        finally:
            self._operands = siblings
        siblings.append(result)
        return result

    def _bound(self, node: exp.Expr) -> Value:
        bind = _FORMS.get(type(node))
        if bind is None:
            raise WorkflowError(
                f"{quoted(node.sql())} is not something that a formula can say.", _INSTEAD.get(type(node))
            )
        result = bind(self, node)
        if not isinstance(result, Value):
            result = Value(negate(result) if node.args.get("negate") else result, BOOLEAN)
        is_column = isinstance(node, exp.Column) and not node.table
        if is_column or isinstance(node, exp.Paren) or isinstance(result.expr, Constant):
            return result
        if not isinstance(node, exp.UserDefinedFunction):
            result = _inheriting(result, self._operands)
        return replace(result, label=f"`{node.sql(copy=False)}`{self.within}")

    def test(self, node: exp.Expr) -> Value:
        return as_family(self.scope, self.value(node), "boolean")

    def text(self, node: exp.Expr) -> Value:
        return as_text(self.scope, self.value(node))

    def _column(self, node: exp.Column) -> Value:
        if not isinstance(node.this, exp.Identifier):
            raise WorkflowError(f"{quoted(node.sql())} is not a column.")
        first, *fields = node.parts
        dotted = ".".join(part.name for part in node.parts)
        if fields and loosely(first.name) not in {*self.names, *map(loosely, self.scope.input.columns)}:
            raise WorkflowError(f"{quoted(dotted)} is not a column.", "Put a name with a dot in double quotes.")
        return reduce(self._field, fields, self._named(first))

    def _field(self, record: Value, name: exp.Expr) -> Value:
        if not isinstance(name, exp.Identifier):
            raise WorkflowError("After a dot goes the name of a record's field.", "Call a function like upper(name).")
        return replace(
            field(self.scope, record, fill(name.name, self.formula.parameters)), label=f"{record.label}.{name.name}"
        )

    def _item(self, node: exp.Bracket) -> Value:
        if len(node.expressions) != 1 or isinstance(node.expressions[0], exp.Slice):
            raise WorkflowError("One position or name goes in square brackets.", "For part of a text, use substring().")
        whole = self.value(node.this)
        function = FUNCTIONS["field" if whole.type.family == "record" else "list_item"]
        return function.apply(self.scope, self.scope, [lambda: whole, partial(self.value, node.expressions[0])])

    def _record(self, node: exp.Struct) -> Value:
        return record_of_values(self.scope, [(part.alias, self.value(part.this)) for part in node.expressions])

    def _named(self, node: exp.Expr) -> Value:
        name, is_quoted = fill(node.name, self.formula.parameters), node.args.get("quoted")
        if loosely(name) in self.names and (self.within or not is_quoted):
            return self.names[loosely(name)]
        try:
            return self.scope.input.column(name)
        except WorkflowError as error:
            if is_quoted:
                error.hint = f"{error.hint} Text goes in single quotes."
            raise

    def _literal(self, node: exp.Literal) -> Value:
        if node.is_string:
            return constant(fill(node.this, self.formula.parameters))
        number = parse_constant(node.this.removesuffix("."), "number")
        if number is None:
            raise WorkflowError(f"{quoted(node.this)} is not a number.")
        return constant(number)

    def _null(self, node: exp.Null) -> Value:
        if error := node.meta.get("error"):
            raise error
        return constant(None)

    def _parameter(self, node: exp.Placeholder) -> Value:
        if node.name not in self.formula.parameters:
            raise unknown("parameter", node.name, self.formula.parameters)
        return constant(self.formula.parameters[node.name])

    def _connective(self, node: exp.And | exp.Or) -> Expr:
        operands = [partial(self.test, operand) for operand in node.flatten(unnest=False)]
        return connect(self.scope, operands, every=isinstance(node, exp.And))

    def _equality(self, node: exp.EQ | exp.NEQ) -> Expr:
        same = equals(self.scope, self.value(node.this), self.value(node.expression))
        return same if isinstance(node, exp.EQ) else negate(same)

    def _null_safe(self, node: exp.NullSafeEQ | exp.NullSafeNEQ) -> Expr:
        left, right = (self.scope.once(self.value(side)) for side in (node.this, node.expression))
        same = call("coalesce", equals(self.scope, left, right), all_of([missing(left), missing(right)]))
        return same if isinstance(node, exp.NullSafeEQ) else negate(same)

    def _ordering(self, node: exp.Binary) -> Expr:
        sides = in_one_order(self.scope, [self.value(node.this), self.value(node.expression)])
        return sql(f"({{0}} {_ORDERINGS[type(node)]} {{1}})", *sides)

    def _between(self, node: exp.Between) -> Expr:
        if node.args.get("symmetric"):
            raise WorkflowError("A formula has no BETWEEN SYMMETRIC.", "Use least() and greatest().")
        values = [self.value(node.args[part]) for part in ("this", "low", "high")]
        return sql("({0} BETWEEN {1} AND {2})", *in_one_order(self.scope, values))

    def _in(self, node: exp.In) -> Expr:
        if not node.expressions:
            raise WorkflowError("IN needs a list of values in brackets.", "To look in a list, use list_contains().")
        return is_among(self.scope, self.value(node.this), [self.value(item) for item in node.expressions])

    def _is(self, node: exp.Is) -> Expr:
        if isinstance(node.expression, exp.Null):
            return missing(self.value(node.this))
        if isinstance(node.expression, exp.Boolean):
            return call("coalesce", equal(self.test(node.this), node.expression.this), False)
        raise WorkflowError("IS goes with NULL, TRUE or FALSE.", "Compare values with =.")

    def _like(self, node: exp.Like | exp.ILike) -> Expr:
        sides: list[Expr] = [self.text(node.this), self.text(node.expression)]
        return op("like", *([op("fold_case", side) for side in sides] if isinstance(node, exp.ILike) else sides))

    def _arithmetic(self, node: exp.Binary) -> Value:
        left, right = self.value(node.this), node.expression
        if isinstance(right, exp.Interval) and isinstance(node, exp.Add | exp.Sub):
            amount = self.value(right.this)
            amount = arithmetic.negative(self.scope, amount) if isinstance(node, exp.Sub) else amount
            return arithmetic.shift(self.scope, left, amount, right.text("unit").lower().removesuffix("s"))
        return _ARITHMETIC[type(node)](self.scope, left, self.value(right))

    def _concatenation(self, node: exp.DPipe) -> Value:
        return Value(joined(" || ", [self.text(part) for part in node.flatten(unnest=False)]), TEXT)

    def _case(self, node: exp.Case | exp.If) -> Value:
        arms = node.args["ifs"] if isinstance(node, exp.Case) else [node]
        subject = node.this if isinstance(node, exp.Case) else None
        compared = self.scope.once(self.value(subject)) if subject else None

        def holds(arm: exp.Expr) -> Expr:
            return equals(self.scope, compared, self.value(arm.this)) if compared else self.test(arm.this)

        default = node.args.get("default") or node.args.get("false") or exp.Null()
        branches = [(partial(holds, arm), partial(self.value, arm.args["true"])) for arm in arms]
        return first_that_holds(self.scope, branches, partial(self.value, default))

    def _cast(self, node: exp.Cast) -> Value:
        type, value = parse_type(node.to.sql()), self.value(node.this)
        convert = partial(as_type, self.scope, value, type)
        return self.scope.leniently(convert)[0] if isinstance(node, exp.TryCast) else convert()

    def _call(self, node: exp.Expr) -> Value:
        function = FUNCTIONS[_CALLS_WITHOUT_BRACKETS.get(type(node)) or node.name.lower()]
        if function.aggregates:
            raise WorkflowError(
                f"{function.name}() sums up many rows, so it belongs in a `group` step, outside any other aggregate.",
                "To keep the rows, add over () or over (partition by ...).",
            )
        if function.windows:
            return bind_window(self, node)
        return function.apply(self.scope, self.scope, [partial(self.value, arg) for arg in node.expressions])

    def _regexp(self, node: exp.RegexpLike) -> Value:
        args = [partial(self.value, side) for side in (node.this, node.expression)]
        return FUNCTIONS["matches"].apply(self.scope, self.scope, args)

    def _own_call(self, node: exp.UserDefinedFunction) -> Value:
        function = self.formula.functions[node.name]
        values = {name: constant(default) for name, default in function.defaults.items()}
        for name, arg in zip(function.parameters, node.expressions, strict=False):
            values[name] = self.scope.once(self.value(arg))
        names = {loosely(name): value for name, value in values.items()}
        body = Binder(self.scope, function.body, names, within=f" in `{node.sql(copy=False)}`{self.within}")
        try:
            return self.scope.once(body.value(function.body.tree))
        except WorkflowError as error:
            error.message = f"In {function.name}() ({function.place}): {error.message}"
            raise


def _inheriting(result: Value, operands: Sequence[Value]) -> Value:
    """The conventions of a file also pass through lists of its text."""
    if result.conventions:
        return result
    texts = [replace(value, type=value.type.item or value.type) for value in (result, *operands)]
    return replace(result, conventions=views.inheriting(texts[0], texts[1:]).conventions)


def connect(scope: Scope, operands: Sequence[Callable[[], Expr]], *, every: bool) -> Expr:
    """AND or OR, from left to right: a bad value matters only while the outcome is still open."""
    bound = []
    with ExitStack() as earlier:
        for operand in operands:
            bound.append(operand())
            still_open = call("coalesce", bound[-1] if every else negate(bound[-1]), True)
            earlier.enter_context(scope.only_where(still_open))
    return all_of(bound) if every else any_of(bound)


_FORMS: dict[type[exp.Expr], Callable[[Binder, Any], Expr]] = {
    exp.Column: Binder._column,
    exp.Literal: Binder._literal,
    exp.Placeholder: Binder._parameter,
    exp.Null: Binder._null,
    exp.Boolean: lambda binder, node: constant(node.this),
    exp.Paren: lambda binder, node: binder.value(node.this),
    exp.Not: lambda binder, node: negate(binder.test(node.this)),
    exp.Neg: lambda binder, node: arithmetic.negative(binder.scope, binder.value(node.this)),
    exp.Between: Binder._between,
    exp.In: Binder._in,
    exp.Is: Binder._is,
    exp.DPipe: Binder._concatenation,
    exp.RegexpLike: Binder._regexp,
    exp.Array: lambda binder, node: list_of_values(binder.scope, [binder.value(item) for item in node.expressions]),
    exp.Struct: Binder._record,
    exp.Bracket: Binder._item,
    exp.Dot: lambda binder, node: binder._field(binder.value(node.this), node.expression),
    exp.Window: bind_window,
    exp.UserDefinedFunction: Binder._own_call,
    **dict.fromkeys([exp.And, exp.Or], Binder._connective),
    **dict.fromkeys([exp.EQ, exp.NEQ], Binder._equality),
    **dict.fromkeys([exp.NullSafeEQ, exp.NullSafeNEQ], Binder._null_safe),
    **dict.fromkeys([exp.Like, exp.ILike], Binder._like),
    **dict.fromkeys([exp.Case, exp.If], Binder._case),
    **dict.fromkeys([exp.Cast, exp.TryCast], Binder._cast),
    **dict.fromkeys([exp.Anonymous, *_CALLS_WITHOUT_BRACKETS], Binder._call),
    **dict.fromkeys(_ORDERINGS, Binder._ordering),
    **dict.fromkeys(_ARITHMETIC, Binder._arithmetic),
}
