"""What it takes for the keys of two tables to match."""

from __future__ import annotations

from functools import partial
from typing import Literal

from siftwell.errors import DataError, WorkflowError, quoted
from siftwell.sql.coerce import CODE, as_family, as_text, fitted
from siftwell.sql.expr import Expr, call, case, cast, op, present, sql
from siftwell.sql.relation import Role, Value
from siftwell.sql.scope import Scope
from siftwell.sql.text import views
from siftwell.sql.types import FLOAT, TEXT, Family, decimal, wider

Match = Literal["exact", "ignore_datatype", "case_insensitive"]

_NUMBER = r" *[-+]?(?:\d+(?:\.\d+)?|\.\d+) *"
_MIDNIGHT = r"\d{4}-\d\d-\d\d[T ]00:00(?::00)?Z?"
_MOMENT = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?Z?"


def as_key(scope: Scope, value: Value) -> Value:
    """A value as keys see it: text as written, so that 1.1 and 1.10 stay apart."""
    return scope.once(as_text(scope, value) if value.type == TEXT else value)


def matching_keys(sides: tuple[Scope, Scope], values: tuple[Value, Value], match: Match) -> list[Value]:
    """Two values, each in its own scope, that are equal where the keys match."""
    pairs = list(zip(sides, values, strict=True))
    if match == "ignore_datatype":
        return [scope.once(_standard(scope, value)) for scope, value in pairs]
    typed = [value for value in values if value.type.family not in ("text", "missing")]
    if not typed:
        keys = comparable_texts(sides, values)
        folded = [Value(scope.let(op("fold_case", key)), TEXT) for scope, key in zip(sides, keys, strict=True)]
        return folded if match == "case_insensitive" else keys

    family = typed[0].type.family
    for value in values:
        # Loaded text has the type that its values show; any other text has to be asked to match a number.
        loaded = value.role in (Role.LOADED, Role.PLAIN) and family not in ("list", "record")
        if value.type.family not in (family, "missing") and not loaded:
            kinds = " and ".join(f"{value.label} is {value.type.kind}" for value in values)
            raise WorkflowError(f"The types of the keys do not match: {kinds}.", "Set `match: ignore_datatype`.")
    converted = [scope.strictly(partial(_typed_key, scope, value, family)) for scope, value in pairs]
    type = wider(converted[0].type, converted[1].type)
    return [scope.strictly(partial(fitted, scope, key, type)) for scope, key in zip(sides, converted, strict=True)]


def _typed_key(scope: Scope, value: Value, family: Family) -> Value:
    """01 does not match the text 1, so it must not quietly match the number."""

    def describe(text: str) -> DataError:
        problem = f"{quoted(text)} in {value.label} is a code, but the other key holds numbers."
        place = value.origin.locate(text) if value.origin and value.origin.locate else None
        return DataError(problem, "Set `match: ignore_datatype`, or declare both as text.", data=place)

    if value.type == TEXT and family == "number":
        scope.fault(op("fits", text := scope.let(value), CODE), text, describe)
    return as_family(scope, value, family)


def comparable_texts(sides: tuple[Scope, Scope], values: tuple[Value, Value]) -> list[Value]:
    """Two columns as text that is equal where the cells say the same, whichever spelling each file has."""
    views.require_one_reading(values)
    return [scope.once(_for_matching(scope, value)) for scope, value in zip(sides, values, strict=True)]


def _for_matching(scope: Scope, value: Value) -> Value:
    return views.for_matching(scope, value) if value.type == TEXT else as_text(scope, value)


def _standard(scope: Scope, value: Value) -> Value:
    """One text for all the spellings of a value: 1, '1', '01' and 1.0 are the same."""
    if value.type == FLOAT:
        exact = sql("TRY_CAST({0} AS {1})", op("float_text", scope.let(value)), decimal(18))
        text = scope.let(call("coalesce", cast(exact, TEXT), as_text(scope, value)))
    else:
        text = scope.let(_for_matching(scope, value))
    branches: list[tuple[Expr, Expr]] = [
        (op("fits", text, _NUMBER), _standard_number(scope, text)),
        (op("fits", text, _MIDNIGHT), call("substr", text, 1, len("2000-01-01"))),
        (op("fits", text, _MOMENT), call("replace", call("replace", text, "T", " "), "Z", "")),
        (op("fits", text, "(?i:true|false)"), call("lower", text)),
    ]
    return Value(case(branches, text), TEXT)


def _standard_number(scope: Scope, text: Expr) -> Expr:
    signed = call("contains", text, "-")
    digits = op("ltrim", op("trim", text, " +-"), "0")
    short = case([(call("contains", text, "."), op("rtrim", op("rtrim", digits, "0"), "."))], digits)
    size = scope.let(call("nullif", short, ""))
    return case([(present(size), case([(signed, sql("({0} || {1})", "-", size))], size))], "0")
