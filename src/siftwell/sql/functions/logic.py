"""Choosing between values. A bad value matters only on rows where it is chosen.

A choice between text and numbers gives numbers, unless the text is declared as text or holds codes like `04101`.
"""

from collections.abc import Callable, Sequence
from functools import partial

from siftwell.sql import uniqueness
from siftwell.sql.coerce import as_family, one_of, to_one_choice
from siftwell.sql.compare import equals, in_one_order
from siftwell.sql.expr import TRUE, Expr, all_of, call, case, is_true, negate, present, when
from siftwell.sql.functions.catalogue import Anything, Later, Pending, function
from siftwell.sql.keys import as_key
from siftwell.sql.relation import Value
from siftwell.sql.scope import Scope
from siftwell.sql.types import BOOLEAN


def first_that_holds(scope: Scope, branches: Sequence[tuple[Callable[[], Expr], Pending]], otherwise: Pending) -> Value:
    """CASE."""
    reached: Expr = TRUE
    tests, chosen, values = [], [], []
    for test, value in [*branches, (lambda: TRUE, otherwise)]:
        with scope.only_where(reached):
            tests.append(scope.let(is_true(test())))
        chosen.append(all_of([reached, tests[-1]]))
        with scope.only_where(chosen[-1]):
            values.append(value())
        reached = all_of(negate(earlier) for earlier in tests)
    values = to_one_choice(scope, values, chosen)
    return one_of(values, case(zip(tests[:-1], values[:-1], strict=True), values[-1]))


@function
def if_(scope: Scope, condition: Anything, then: Later, otherwise: Later) -> Value:
    """`then` where the condition is true; `otherwise` where it is false or missing."""
    return first_that_holds(scope, [(partial(as_family, scope, condition, "boolean"), then)], otherwise)


@function
def coalesce(scope: Scope, value: Later, *others: Later) -> Value:
    """The first value that is not missing."""
    values: list[Value] = []
    needed: list[Expr] = []
    for pending in (value, *others):
        needed.append(all_of(negate(present(earlier)) for earlier in values))
        with scope.only_where(needed[-1]):
            values.append(scope.once(pending()))
    values = to_one_choice(scope, values, needed)
    return one_of(values, call("coalesce", *values))


@function
def nullif(scope: Scope, value: Anything, unwanted: Anything) -> Value:
    """The value, or missing where it equals `unwanted`."""
    value = scope.once(value)
    return value.at(when(equals(scope, value, unwanted), None, value))


@function
def least(scope: Scope, value: Anything, other: Anything, *more: Anything) -> Value:
    """The least of the values that are not missing."""
    values = in_one_order(scope, [value, other, *more])
    return one_of(values, call("least", *values))


@function
def greatest(scope: Scope, value: Anything, other: Anything, *more: Anything) -> Value:
    """The greatest of the values that are not missing."""
    values = in_one_order(scope, [value, other, *more])
    return one_of(values, call("greatest", *values))


@function
def is_unique(scope: Scope, column: Anything, *more: Anything) -> Value:
    """Whether no other row has the same values; in a rule, no other row within its `where`.

    Every row of a repeated key is false, the first too. Missing if all the values are missing.
    """
    keys = [as_key(scope, key) for key in (column, *more)]
    return Value(uniqueness.is_unique(scope, keys), BOOLEAN)
