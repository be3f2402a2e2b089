"""Expressions: small trees that a dialect spells as SQL.

Templates are ours. Whatever comes from a user is a `Constant`, and columns are numbered `Ref`s,
so that nobody's text is ever parsed as SQL.
"""

from __future__ import annotations

import datetime as dt
import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import TypeAlias

from siftwell.sql.types import Type

Scalar: TypeAlias = str | int | float | Decimal | bool | dt.date | dt.time | None

_serials = itertools.count(1)


class Expr:
    @property
    def refs(self) -> frozenset[Ref]:
        """The columns that this expression reads."""
        return frozenset()

    @property
    def bare(self) -> Expr:
        """This expression without what a wrapper knows about it."""
        return self


@dataclass(frozen=True, order=True)
class Ref(Expr):
    """A column inside a query. Each `Ref()` is a new one."""

    serial: int = field(default_factory=lambda: next(_serials))

    @property
    def refs(self) -> frozenset[Ref]:
        return frozenset([self])


@dataclass(frozen=True, eq=False)
class Constant(Expr):
    value: Scalar

    # By spelling, since Python holds 1, 1.0 and True to be equal.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Constant) and repr(self.value) == repr(other.value)

    def __hash__(self) -> int:
        return hash(self.value)


@dataclass(frozen=True)
class TypeName(Expr):
    type: Type


@dataclass(frozen=True)
class Call(Expr):
    """A template filled with arguments or, if `named`, an operation in `operations.py`."""

    template: str
    args: tuple[Expr, ...]
    named: bool = False

    @cached_property
    def refs(self) -> frozenset[Ref]:
        return frozenset().union(*(arg.refs for arg in self.args))


Operand: TypeAlias = Expr | Type | Scalar
NULL, TRUE, FALSE = Constant(None), Constant(True), Constant(False)


def _expr(operand: Operand) -> Expr:
    if isinstance(operand, Expr):
        return operand.bare
    return TypeName(operand) if isinstance(operand, Type) else Constant(operand)


def sql(template: str, *args: Operand) -> Expr:
    """SQL that means the same on every engine, with `{0}`, `{1}`, ... for its arguments."""
    return Call(template, tuple(map(_expr, args)))


def op(name: str, *args: Operand) -> Expr:
    """An operation that the engines spell differently."""
    return Call(name, tuple(map(_expr, args)), named=True)


def joined(separator: str, parts: Iterable[Operand], around: str = "({})") -> Expr:
    args = list(parts)
    return sql(around.format(separator.join(["{}"] * len(args))), *args)


def call(function: str, *args: Operand) -> Expr:
    """A SQL function that every engine has under this name, with the same meaning."""
    return joined(", ", args, function + "({})")


def all_of(conditions: Iterable[Expr]) -> Expr:
    return joined(" AND ", list(conditions) or [TRUE])


def any_of(conditions: Iterable[Expr]) -> Expr:
    return joined(" OR ", list(conditions) or [FALSE])


def case(branches: Iterable[tuple[Expr, Operand]], otherwise: Operand = None) -> Expr:
    whens = [sql("WHEN {0} THEN {1}", *branch) for branch in branches]
    if not whens:
        return _expr(otherwise)
    return sql("CASE {0} ELSE {1} END", joined(" ", whens, "{}"), otherwise)


def when(condition: Expr, then: Operand, otherwise: Operand = None) -> Expr:
    return case([(condition, then)], otherwise)


def cast(value: Operand, type: Type) -> Expr:
    """A cast that cannot fail."""
    return sql("CAST({0} AS {1})", value, type)


def try_cast(value: Operand, type: Type) -> Expr:
    """The engine's own lenient cast. It rounds and guesses, so it is never a check."""
    return sql("TRY_CAST({0} AS {1})", value, type)


def equal(left: Operand, right: Operand) -> Expr:
    return sql("({0} = {1})", left, right)


def negate(condition: Expr) -> Expr:
    return sql("(NOT {0})", condition)


def is_true(condition: Expr) -> Expr:
    return call("coalesce", condition, False)


def missing(value: Expr) -> Expr:
    return sql("({0} IS NULL)", value)


def present(value: Expr) -> Expr:
    return sql("({0} IS NOT NULL)", value)


def lost(result: Expr, *inputs: Expr) -> Expr:
    """True where there is no result although no input was missing."""
    return all_of([missing(result), *map(present, inputs)])
