"""What a rule says about a row: true passes, false fails, NULL is skipped."""

from __future__ import annotations

from collections.abc import Callable

from siftwell.sql.expr import TRUE, Expr, Ref, is_true, when
from siftwell.sql.relation import Value
from siftwell.sql.scope import Scope


def verdict(scope: Scope, check: Callable[[], Value], where: Callable[[], Value] | None = None) -> Ref:
    """A value that does not convert fails the rule, in `where` too."""

    def judge() -> Value:
        if where is None:
            return check()
        applies: Expr = scope.let(is_true(where()))
        scope.population = applies
        try:
            with scope.only_where(applies):
                result = check()
        finally:
            scope.population = TRUE
        return result.at(when(applies, result))

    return scope.let(scope.leniently(judge, instead=False)[0])
