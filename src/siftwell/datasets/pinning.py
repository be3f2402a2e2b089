"""The types in which a batch stores its columns. Each is proved on every row, in the pass that writes them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from siftwell.datasets.changes import Incoming
from siftwell.datasets.schema import Column
from siftwell.sql.coerce import as_text, as_type
from siftwell.sql.expr import any_of, cast, equal, missing, present, sql, try_cast, when
from siftwell.sql.nodes import Project, beneath
from siftwell.sql.relation import Role, Value
from siftwell.sql.scope import Scope
from siftwell.sql.text import spellings, views
from siftwell.sql.text.origin import Evidence, Origin
from siftwell.sql.text.reading import read
from siftwell.sql.types import ANY_DECIMAL, FLOAT, MISSING, TEXT, Type

Spelling = Mapping[Any, Any]  # the fields of `Conventions` that a column's values have shown


@dataclass
class _Learned:
    irregular: bool = False  # a value is not spelled as those of the sample are
    uneven: bool = False  # the numbers do not all have the same places
    misfit: str | None = None  # a value that does not convert to the type of the dataset's column


@dataclass(frozen=True)
class Pinned:
    value: Value
    incoming: Incoming
    origin: Origin | None = None
    example: str | None = None  # of a value that the dataset's column does not take
    spelling: Spelling | None = None
    by_habit: bool = False  # the values have two readings, and earlier batches chose one


def pin(scope: Scope, name: str, column: Column | None, habit: Spelling | None, *, declared: bool) -> Pinned:
    """`column` is the one that it fills, if any, and `habit` is how earlier batches spelled that."""
    given = scope.input.column(name)
    wanted = column.type if column else MISSING
    if given.type == MISSING or given.type == wanted == TEXT:
        text = given if given.type == TEXT else as_text(scope, given)
        return Pinned(text, Incoming(name=name, type=TEXT, declared=declared))
    value = _in_habit(scope, name, given, habit)
    learned = scope.knowledge.remember(("pinned", name, column and column.id), _Learned)
    converts = wanted not in (TEXT, MISSING) and _convertible(scope, value, wanted)
    if column and column.declared and converts and learned.misfit is None:
        stored = _converted(scope, value, wanted, learned)
        incoming = Incoming(name=name, type=stored.type, declared=declared)
    else:
        stored, type = _in_own_type(scope, value, learned)
        misfit = learned.misfit is not None and bool(column and column.declared)
        incoming = Incoming(name=name, type=type, declared=declared, as_written=type != stored.type, misfit=misfit)
        if column and converts and learned.misfit is None and value.origin and not incoming.fits(column):
            stored = _converted(scope, value, wanted, learned, instead=stored)  # only to find an example
    origin = value.origin
    example = learned.misfit or (_code(origin, wanted) if origin and converts else None)
    spelling = _spelling(origin) if origin and incoming.type != TEXT else None
    return Pinned(stored, incoming, origin, example, spelling, by_habit=value is not given)


def _convertible(scope: Scope, value: Value, wanted: Type) -> bool:
    if wanted.family in ("list", "record") or value.type.family not in ("text", wanted.family):
        return False
    if wanted != ANY_DECIMAL:
        return True
    # A float does not say how many places it has.
    return (views.origin_of(scope, value).reading("number").type if value.type == TEXT else value.type) != FLOAT


def _converted(scope: Scope, value: Value, type: Type, learned: _Learned, instead: Value | None = None) -> Value:
    converted, faulty = scope.leniently(partial(as_type, scope, value, type))
    shown = value if value.type == TEXT else as_text(scope, value)
    alarm = scope.knowledge.alarm(shown, lambda text, ask: setattr(learned, "misfit", text))
    result = instead or converted
    return result.at(when(faulty, alarm, result))


def _in_own_type(scope: Scope, value: Value, learned: _Learned) -> tuple[Value, Type]:
    """The value to store, and the type that its column proves.

    One decimal type for 1.1 and 1.10 would make them the same, so such numbers stay as they are written.
    """
    if not learned.irregular and (even := _evenly(scope, value, learned)):
        return even, even.type
    typed = views.proven(scope, value)
    if value.type != TEXT or typed.type.kind not in ("decimal", "float"):
        return typed, typed.type
    origin, typed = views.origin_of(scope, value), scope.once(typed)
    spelled = origin.likeliest.spelled
    # A sheet's own numbers are plain, but text cells such as (3.25) may stand among them.
    written = scope.once(views.plainly(scope, replace(value, role=Role.LOADED)) if spelled else value)
    places = {len(number.partition(".")[2]) for number in origin.evidence.values}
    if learned.uneven or typed.type == FLOAT or (len(places) > 1 and not spelled):
        return Value(when(present(typed), written), TEXT), typed.type
    differs = sql("({0} <> {1})", cast(typed, TEXT), written)
    alarm = scope.knowledge.alarm("", lambda text, ask: setattr(learned, "uneven", True))
    return typed.at(when(differs, alarm, typed)), typed.type


def _evenly(scope: Scope, value: Value, learned: _Learned) -> Value | None:
    """For the usual column of money: one test proves both the type and that no digit changes."""
    origin = value.origin
    if (
        origin is None
        or value.role is not Role.LOADED
        or beneath(scope.input.node, Project) is not beneath(origin.node(), Project)
    ):
        return None
    reading = origin.likeliest
    places = {len(number.partition(".")[2]) for number in origin.evidence.values}
    if (
        not (reading.proven and reading.type.kind == "decimal" and len(places) == 1)
        or reading.spelled
        or reading.doubtful
    ):
        return None
    number = scope.let(try_cast(value, reading.type))
    alarm = scope.knowledge.alarm("", lambda text, ask: setattr(learned, "irregular", True))
    return Value(when(any_of([missing(value), equal(cast(number, TEXT), value)]), number, alarm), reading.type)


def _in_habit(scope: Scope, name: str, value: Value, habit: Spelling | None) -> Value:
    """Values that have two readings take the one that the same source has shown before."""
    origin = value.origin
    if not (habit and origin and origin.settled and value.role is Role.LOADED):
        return value
    if not (origin.likeliest.ambiguous or origin.likeliest.doubtful):
        return value
    if habit.get("decimal_comma") and not origin.likeliest.ambiguous:
        habit = {"doubt_points": True}  # 1.250 in a file with no sign of that habit may well come from elsewhere
    gather = scope.knowledge.remembering(("habit", name), lambda: Evidence(origin.evidence.values, complete=True))
    return replace(value, origin=replace(origin, gather=gather, conventions=replace(origin.conventions, **habit)))


def _spelling(origin: Origin) -> Spelling | None:
    reading, values = origin.likeliest, origin.evidence.values
    if reading.type.family == "number":
        marked = any("," in value or "." in value for value in values)
        return {"decimal_comma": reading.decimal_comma} if marked and not reading.doubtful else None
    if not reading.formats:
        return None
    forms = [spellings.date_formats(value) for value in values]
    shown = {"dmy" if "dmy" in form else "mdy" for form in forms if ("dmy" in form) != ("mdy" in form)}
    order = origin.conventions.date_order or (shown.pop() if len(shown) == 1 else None)
    return {"date_order": order} if order else None


def _code(origin: Origin, wanted: Type) -> str | None:
    """A value such as 007, which converts but would not come back as it is."""
    if not origin.reading(wanted.family).codes:
        return None
    values = origin.evidence.values
    return next((value for value in values if read(wanted.family, {value: 1}, origin.conventions).codes), None)
