"""Bringing values to a type, strictly: nothing is rounded, cut or guessed."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial, reduce

from siftwell.errors import DataError, WorkflowError, quoted
from siftwell.sql.expr import (
    TRUE,
    Constant,
    Expr,
    Ref,
    Scalar,
    all_of,
    any_of,
    call,
    cast,
    lost,
    op,
    sql,
    try_cast,
    when,
)
from siftwell.sql.nodes import Project, beneath
from siftwell.sql.relation import Role, Value
from siftwell.sql.scope import Scope
from siftwell.sql.text import spellings, views
from siftwell.sql.text.spellings import Conventions
from siftwell.sql.types import (
    ANY_DECIMAL,
    BOOLEAN,
    DATE,
    DATETIME,
    FAST_DIGITS,
    FLOAT,
    INTEGER,
    MAX_DIGITS,
    MISSING,
    TEXT,
    TIME,
    Family,
    Type,
    decimal,
    list_of,
    wider,
)

_USUAL: dict[Family, Type] = {"number": INTEGER, "date": DATE, "time": TIME, "boolean": BOOLEAN, "list": list_of(TEXT)}
_EXAMPLES = {"number": "1234.5", "date": "'2024-01-31'", "time": "'17:30:00'", "boolean": "true"}
_PAST_MICROSECONDS = r".*:\d\d\.\d{6}0*[1-9].*"
CODE = r" *(?:\+[0-9.]|-?0[0-9])[0-9 .,]*"
_FROM_TEXT = {"list": "Make one with split().", "record": "Read JSON text with json_value()."}


def constant(value: Scalar) -> Value:
    if isinstance(value, int) and not -(2**63) < value < 2**63:
        value = Decimal(value)
    if isinstance(value, Decimal):
        whole, _, fraction = format(abs(value), "f").partition(".")
        if len(whole + fraction) <= MAX_DIGITS:
            return Value(Constant(value), decimal(len(fraction)), label=str(value))
        value = float(value)
    types = {bool: BOOLEAN, int: INTEGER, float: FLOAT, str: TEXT, dt.datetime: DATETIME, dt.date: DATE}
    type = next((type for kind, type in {**types, dt.time: TIME}.items() if isinstance(value, kind)), MISSING)
    return Value(Constant(value), type, label=quoted(value) if isinstance(value, str) else str(value))


def parse_constant(text: str, family: Family) -> Scalar:
    """A workflow's own text as a value, or None. Only plain spellings count there."""
    text = text.strip()
    if family == "number":
        if len(text) > 400 or not spellings.compiled(spellings.PLAIN_NUMBER).fullmatch(text):
            return None
        return float(text) if re.search("[eE]", text) else Decimal(text) if "." in text else int(text)
    if family == "boolean":
        return {"true": True, "false": False}.get(text.lower())
    return spellings.parse_plain(text, "time" if family == "time" else "datetime")


def as_text(scope: Scope, value: Value) -> Value:
    if value.type == TEXT:
        return views.plainly(scope, value)
    if value.type == FLOAT:
        text = op("float_text", value)
    elif value.type.family in ("list", "record"):
        text = op("json_text", value)
    elif value.type.kind == "decimal":
        text = _decimal_text(value)
    else:
        text = cast(value, TEXT)
    return Value(text, TEXT, label=value.label)


def as_text_to_search(scope: Scope, value: Value, sought: Value | str, *, removing: bool = False) -> Value:
    """Who looks for one of the file's own marks means the cell as it was written."""
    text = sought if isinstance(sought, str) else str(sought.expr.value if isinstance(sought.expr, Constant) else "")
    as_written = views.is_searched_as_written(value, text, removing)
    return replace(value, role=Role.PLAIN) if as_written else as_text(scope, value)


def _decimal_text(value: Value) -> Expr:
    """With room for a zero before the point, or it would be .50. A short decimal is written three times as fast."""
    type = value.type
    if type.scale < type.precision <= FAST_DIGITS:
        return cast(value, TEXT)
    text = cast(widened(value, decimal(type.scale)), TEXT)
    if type.scale >= FAST_DIGITS or not isinstance(value.bare, Ref):
        return text
    return call("coalesce", cast(try_cast(value, decimal(type.scale, FAST_DIGITS)), TEXT), text)


def as_family(scope: Scope, value: Value, family: Family, conventions: Conventions | None = None) -> Value:
    """The value as a number, date, time or boolean. Text is converted; any other type must match."""
    if value.type.family == family:
        return value
    if value.type == MISSING and family in _USUAL:
        return widened(value, _USUAL[family])
    if value.type != TEXT or family not in _EXAMPLES:
        hint = _FROM_TEXT.get(family) if value.type == TEXT else None
        raise WorkflowError(f"A {family} is needed here, but {value.label} is of type {value.type.kind}.", hint)
    if isinstance(value.expr, Constant) and not conventions:
        parsed = parse_constant(str(value.expr.value), family)
        if parsed is None:
            raise WorkflowError(f"{value.label} is not a {family}.", f"Write it like {_EXAMPLES[family]}.")
        return constant(parsed)
    if not conventions:
        _foresee_mismatch(scope, value, family)
    return views.converted(scope, value, family, conventions)


def _foresee_mismatch(scope: Scope, value: Value, family: Family) -> None:
    """Tell `check` of a column of which no sampled value converts, if all those rows are sure to come this way."""
    origin = value.origin
    if not (origin and origin.locate and scope.stops_on_any_fault) or family == "boolean":
        return
    sampled = [text for text in origin.evidence.values if text]
    if (
        sampled
        and not origin.reading(family).fitting
        and beneath(scope.input.node, Project) is beneath(origin.node(), Project)
    ):
        message = f"A {family} is needed here, but {value.label} holds values like {quoted(sampled[0])}."
        scope.knowledge.foreseen.append(WorkflowError(message, place=scope.knowledge.place))


def as_type(scope: Scope, value: Value, type: Type, conventions: Conventions | None = None) -> Value:
    """The value in exactly this type. One that would have to be rounded or cut is a fault."""
    if type == TEXT:
        return replace(as_text(scope, value), role=Role.DECLARED, origin=None)
    if (value.type, type) == (BOOLEAN, INTEGER):
        return widened(value, type)
    origin, label = value.origin, value.label

    def describe(text: str, hint: str | None = None) -> DataError:
        place = origin.locate(text) if origin and origin.locate else None
        return DataError(f"{quoted(text)} in {label} does not fit the type {type}.", hint, data=place)

    if value.type == TEXT and type.family in ("date", "time"):
        written, hint = scope.let(value), f"Times are kept to the microsecond. {type.kind}() drops further digits."
        is_finer = all_of([call("contains", written, "."), op("fits", written, _PAST_MICROSECONDS)])
        scope.fault(is_finer, written, partial(describe, hint=hint))
    value = scope.once(as_family(scope, value, type.family, conventions))
    if type == ANY_DECIMAL:
        if value.type == FLOAT:
            raise WorkflowError(f"Say how many decimals to keep of {value.label}.", "Use round() or decimal(p,s).")
        type = value.type if value.type.kind == "decimal" else decimal(0)
    if type == value.type or type.kind in ("float", "datetime"):
        return widened(value, type)
    # A float goes through its text, so that 0.1 is 0.1 on every engine.
    through_text = value.type == FLOAT and type.kind == "decimal"
    result = scope.let(try_cast(op("float_text", scope.let(value)) if through_text else value, type))
    changed = any_of([lost(result, value), sql("({0} <> {1})", try_cast(result, value.type), value)])
    scope.fault(changed, as_text(scope, value), describe)
    return Value(result, type, label=value.label)


def widened(value: Value, type: Type) -> Value:
    if value.type == type:
        return value
    # Only a decimal that gains places can overflow. `checked` then reports it.
    expr = try_cast(value, type) if type.kind == "decimal" else cast(value, type)
    return Value(expr, type, label=value.label)


def checked(scope: Scope, result: Expr, type: Type, *inputs: Value) -> Value:
    """The result of an operation that gives NULL when it overflows, which is a fault."""
    ref = scope.let(result)
    scope.fault(lost(ref, *inputs), as_text(scope, inputs[0]), partial(too_large, type, inputs))
    return Value(ref, type)


def too_large(type: Type, inputs: Sequence[Value], text: str) -> DataError:
    labels = " and ".join(value.label for value in inputs)
    return DataError(f"The result for {quoted(text)}, from {labels}, is too large for type {type}.")


def to_one_type(
    scope: Scope, values: Sequence[Value], family: Family | None = None, conditions: Sequence[Expr] = ()
) -> list[Value]:
    """These values in one type: that of the typed ones among them, or else text.

    With `conditions`, each value has to convert only on the rows where its condition holds.
    """
    typed = [value for value in values if value.type not in (TEXT, MISSING)]
    family = family or (typed[0].type.family if typed else "text")
    if clash := next((value for value in typed if value.type.family != family), None):
        kinds = " and ".join(f"{value.label} is {value.type.kind}" for value in (typed[0], clash))
        raise WorkflowError(f"The types do not match: {kinds}.")
    converted = []
    for value, condition in zip(values, conditions or [TRUE] * len(values), strict=True):
        with scope.only_where(condition):
            if value.type != MISSING:
                value = as_text(scope, value) if family == "text" else as_family(scope, value, family)
        converted.append(value)
    type = reduce(wider, [value.type for value in converted if value.type != MISSING] or [TEXT])
    return [fitted(scope, value, type) for value in converted]


def to_one_choice(scope: Scope, values: Sequence[Value], conditions: Sequence[Expr] = ()) -> list[Value]:
    """As `to_one_type`, for values of which one is passed on. Declared text or codes like 04101 make them all text."""
    families = {value.type.family for value in values} - {"text", "missing"}
    if not families or families & {"list", "record"}:
        return to_one_type(scope, values, conditions=conditions)
    texts = [value for value in values if value.type == TEXT]
    if any(value.role is Role.DECLARED or ("number" in families and _holds_codes(scope, value)) for value in texts):
        return [as_text(scope, value) for value in values]
    if "number" in families:
        values = [_watched_for_codes(scope, value) for value in values]
    return to_one_type(scope, values, conditions=conditions)


def _holds_codes(scope: Scope, text: Value) -> bool:
    if isinstance(text.expr, Constant):
        return bool(re.fullmatch(CODE, str(text.expr.value)))
    return views.origin_of(scope, text).reading("number").codes


def _watched_for_codes(scope: Scope, value: Value) -> Value:
    if value.type != TEXT or isinstance(value.expr, Constant) or (origin := views.origin_of(scope, value)).settled:
        return value
    text = scope.let(value)
    return value.at(scope.let(when(op("fits", text, CODE), origin.alarm(text, scope.knowledge), text)))


def fitted(scope: Scope, value: Value, type: Type) -> Value:
    """The value in a wider type of its family. A decimal that has no room for more places is a fault."""
    digits = 19 if value.type == INTEGER else value.type.precision - value.type.scale
    may_overflow = type.kind == "decimal" and digits + type.scale > MAX_DIGITS
    if may_overflow and not isinstance(value.expr, Constant):
        value = scope.once(value)
        return replace(checked(scope, widened(value, type), type, value), label=value.label)
    return widened(value, type)


def one_of(values: Sequence[Value], expr: Expr) -> Value:
    """An expression that picks among values of one type. Picking loaded text leaves it loaded text."""
    roles = {value.role for value in values if value.refs}
    return Value(expr, values[0].type, roles.pop() if len(roles) == 1 else Role.COMPUTED)
