"""`$filter` and `$orderby`, read straight into expressions. A literal becomes a constant, never SQL."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import NamedTuple

from siftwell.errors import WorkflowError, quoted, unknown
from siftwell.sql.coerce import constant, parse_constant, to_one_type
from siftwell.sql.expr import (
    Constant,
    Expr,
    Scalar,
    all_of,
    any_of,
    call,
    cast,
    is_true,
    missing,
    negate,
    op,
    sql,
)
from siftwell.sql.relation import SortKey, Value
from siftwell.sql.scope import Scope
from siftwell.sql.types import BOOLEAN, DATE, DATETIME, INTEGER, MISSING, TEXT, TIME, Type

_WORDS: dict[str, Scalar] = {"null": None, "true": True, "false": False, "INF": float("inf"), "NaN": float("nan")}
KEYWORDS = {*_WORDS, "not"}
_ORDERINGS = {"gt": ">", "ge": ">=", "lt": "<", "le": "<="}
_DEEPEST = 50
_LONGEST = 50_000
_DAY, _TIME = r"[0-9]{4}-[0-9]{2}-[0-9]{2}", r"[0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]{1,6}0*)?)?"
_TOKEN = re.compile(
    rf"""\s*(?:
        (?P<text>'(?:[^']|'')*')
      | (?P<datetime>{_DAY}T{_TIME}(?:Z|[+-][0-9]{{2}}:[0-9]{{2}})?)
      | (?P<date>{_DAY})
      | (?P<time>{_TIME})
      | (?P<float>-INF|[+-]?[0-9]+(?:\.[0-9]+)?[eE][+-]?[0-9]+)
      | (?P<decimal>[+-]?[0-9]+\.[0-9]+)
      | (?P<integer>[+-]?[0-9]+)
      | (?P<word>[^\s(),']+|\S)
    )""",
    re.VERBOSE,
)


def _in_utc(text: str) -> dt.datetime:
    time = dt.datetime.fromisoformat(text)
    return time.astimezone(dt.UTC).replace(tzinfo=None) if time.tzinfo else time


_LITERALS: dict[str, Callable[[str], Scalar]] = {
    "text": lambda text: text[1:-1].replace("''", "'"),
    "datetime": _in_utc,
    "date": dt.date.fromisoformat,
    "time": dt.time.fromisoformat,
    "float": float,
    "decimal": Decimal,
    "integer": int,
}


class _Function(NamedTuple):
    takes: tuple[tuple[Type, ...], ...]
    gives: Type
    build: Callable[..., Expr]
    optional: int = 0


def _substring(text: Value, start: Value, length: Value | None = None) -> Expr:
    def within(number: Value) -> Expr:
        return sql("(CASE WHEN {0} < 0 THEN 0 WHEN {0} > 1000000000 THEN 1000000000 ELSE {0} END)", number)

    return call("substr", text, sql("({0} + 1)", within(start)), *([within(length)] if length else []))


def _part(name: str, *of: Type) -> _Function:
    return _Function((of,), INTEGER, lambda value: call(name, value))


_TEXT, _TEXTS = ((TEXT,),), ((TEXT,), (TEXT,))
FUNCTIONS = {
    "contains": _Function(_TEXTS, BOOLEAN, lambda text, part: call("contains", text, part)),
    "startswith": _Function(_TEXTS, BOOLEAN, lambda text, part: op("starts_with", text, part)),
    "endswith": _Function(_TEXTS, BOOLEAN, lambda text, part: op("ends_with", text, part)),
    "indexof": _Function(_TEXTS, INTEGER, lambda text, part: sql("(instr({0}, {1}) - 1)", text, part)),
    "concat": _Function(_TEXTS, TEXT, lambda first, second: sql("({0} || {1})", first, second)),
    "length": _Function(_TEXT, INTEGER, lambda text: call("length", text)),
    "tolower": _Function(_TEXT, TEXT, lambda text: op("lower", text)),
    "toupper": _Function(_TEXT, TEXT, lambda text: op("upper", text)),
    "trim": _Function(_TEXT, TEXT, lambda text: op("trim", text, " \t\r\n\u00a0")),
    "substring": _Function(((TEXT,), (INTEGER,), (INTEGER,)), TEXT, _substring, optional=1),
    "date": _Function(((DATETIME, DATE),), DATE, lambda time: cast(time, DATE)),
    **{name: _part(name, DATETIME, DATE) for name in ("year", "month", "day")},
    **{name: _part(name, DATETIME, TIME) for name in ("hour", "minute", "second")},
}


def condition(scope: Scope, properties: Mapping[str, Value], text: str) -> Expr:
    reader = _Reader(scope, properties, "$filter", text)
    test = scope.strictly(lambda: reader.boolean(reader.either()))
    reader.expect("")
    return is_true(test)


def ordering(scope: Scope, properties: Mapping[str, Value], text: str) -> list[SortKey]:
    """In OData, null is less than any value."""
    reader, keys = _Reader(scope, properties, "$orderby", text), []
    while True:
        value = scope.strictly(reader.either)
        descending = reader.takes("asc", "desc") == "desc"
        keys += [SortKey(scope.let(missing(value)), not descending), SortKey(scope.let(value), descending)]
        if not reader.takes(","):
            reader.expect("")
            return keys


class _Reader:
    """A method for each level of precedence, from the loosest."""

    def __init__(self, scope: Scope, properties: Mapping[str, Value], option: str, text: str) -> None:
        if len(text) > _LONGEST:
            raise WorkflowError(f"{option} is longer than the limit of {_LONGEST:,} characters.")
        self._scope, self._properties, self._option = scope, properties, option
        self._tokens = [(str(one.lastgroup), one.group().strip()) for one in _TOKEN.finditer(text.strip())]
        self._tokens = [("word", ""), *reversed(self._tokens)]
        self._depth = 0

    def takes(self, *words: str) -> str | None:
        kind, text = self._tokens[-1]
        return self._tokens.pop()[1] if kind == "word" and text and text in words else None

    def expect(self, word: str) -> None:
        if not self.takes(word) and (word or self._tokens[-1][1]):
            raise self._stuck(quoted(word) if word else "one of eq, ne, gt, ge, lt, le, in, and, or")

    def _stuck(self, wanted: str) -> WorkflowError:
        found = quoted(text) if (text := self._tokens[-1][1]) else "its end"
        return WorkflowError(f"{self._option} needs {wanted} in place of {found}.")

    def boolean(self, value: Value) -> Value:
        if value.type not in (BOOLEAN, MISSING):
            raise WorkflowError(f"{self._option} needs a condition, but {value.label} is {value.type.kind}.")
        return Value(cast(value, BOOLEAN), BOOLEAN)

    def either(self) -> Value:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise WorkflowError(f"{self._option} is nested more than {_DEEPEST} deep.")
        value = self._joined("or", any_of, lambda: self._joined("and", all_of, self._comparison))
        self._depth -= 1
        return value

    def _joined(self, word: str, join: Callable[[list[Expr]], Expr], part: Callable[[], Value]) -> Value:
        parts = [part()]
        while self.takes(word):
            parts.append(part())
        return parts[0] if len(parts) == 1 else Value(join([self.boolean(one) for one in parts]), BOOLEAN)

    def _comparison(self) -> Value:
        left = self._negation()
        word = self.takes("eq", "ne", *_ORDERINGS)
        return Value(self._compared(left, word, self._negation()), BOOLEAN) if word else left

    def _compared(self, left: Value, word: str, right: Value) -> Expr:
        """Unlike in SQL, null equals null, and a comparison is never unknown."""
        left, right = _read_as(left, right), _read_as(right, left)
        if len({side.type.family for side in (left, right)} - {"missing"}) > 1:
            kinds = f"{left.label} is {left.type.kind} and {right.label} is {right.type.kind}"
            raise WorkflowError(f"{self._option} compares different types: {kinds}.")
        left, right = map(self._scope.once, to_one_type(self._scope, [left, right]))
        same = sql("({0} IS NOT DISTINCT FROM {1})", left, right)
        if word in ("eq", "ne"):
            return same if word == "eq" else negate(same)
        ordered = sql(f"({{0}} {_ORDERINGS[word]} {{1}})", left, right)
        return call("coalesce", ordered, same if word in ("ge", "le") else False)

    def _negation(self) -> Value:
        count = 0
        while self.takes("not"):
            count += 1
        value = self._operand()
        if self.takes("in"):
            self.expect("(")
            value = self._scope.once(value)
            value = Value(any_of([self._compared(value, "eq", one) for one in self._arguments()]), BOOLEAN)
        value = self.boolean(value) if count else value
        return Value(negate(value), BOOLEAN) if count % 2 else value

    def _arguments(self) -> list[Value]:
        found = [self.either()]
        while self.takes(","):
            found.append(self.either())
        self.expect(")")
        return found

    def _operand(self) -> Value:
        if self.takes("("):
            value = self.either()
            self.expect(")")
            return value
        if self._tokens[-1][1] in ("", ")", ",", "'"):
            raise self._stuck("a value")
        kind, text = self._tokens.pop()
        if kind != "word":
            try:
                return constant(_LITERALS[kind](text))
            except (ValueError, OverflowError):
                raise WorkflowError(f"{quoted(text)} in {self._option} is no valid {kind}.") from None
        if text in _WORDS:
            return constant(_WORDS[text])
        if self.takes("("):
            return self._call(text)
        if text not in self._properties:
            raise unknown("property", text, self._properties)
        return self._properties[text]

    def _call(self, name: str) -> Value:
        if name not in FUNCTIONS:
            raise unknown("function", name, FUNCTIONS)
        function, given = FUNCTIONS[name], self._arguments()
        if not 0 <= len(function.takes) - len(given) <= function.optional:
            raise WorkflowError(f"{name}() has the wrong number of arguments.")
        arguments = []
        for value, types in zip(given, function.takes, strict=False):
            if value.type not in (*types, MISSING):
                raise WorkflowError(f"{name}() needs {types[0]}, but {value.label} is {value.type.kind}.")
            arguments.append(self._scope.once(value.at(cast(value, types[0])) if value.type == MISSING else value))
        return Value(function.build(*arguments), function.gives, label=f"{name}()")


def _read_as(value: Value, other: Value) -> Value:
    """Clients put quotes around the dates and numbers of types that they do not know."""
    if (
        value.type != TEXT
        or not isinstance(value.expr, Constant)
        or other.type.family not in ("number", "date", "time")
    ):
        return value
    parsed = parse_constant(str(value.expr.value), other.type.family)
    return value if parsed is None else constant(parsed)
