"""The ways in which a step can look at a text value: as text, as a type, or to put it in order."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from siftwell.errors import DataError, quoted
from siftwell.sql.expr import Expr, Ref, call, case, cast, lost, missing, op, present, try_cast, when
from siftwell.sql.knowledge import Check, Rows
from siftwell.sql.nodes import Project, beneath
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Role, Value
from siftwell.sql.scope import Scope
from siftwell.sql.text import spellings
from siftwell.sql.text.origin import Evidence, Origin
from siftwell.sql.text.parsing import parse, plain_number
from siftwell.sql.text.reading import SIGN_OR_FRACTION, Reading
from siftwell.sql.text.spellings import Conventions
from siftwell.sql.types import FLOAT, TEXT, Family

_SPELLED: tuple[Family, ...] = ("number", "date", "time")
_NOUNS = {"number": "a number", "date": "a date", "time": "a time", "boolean": "true or false"}
_FIRST = {"d": "day", "m": "month", "y": "year"}
_CORRECT = "Correct it, list it under the source's `null_markers`, or use try_{0}() to get a missing value."
_KEEP_TEXT = "Correct it, list it under the source's `null_markers`, or declare the column as text."


def origin_of(scope: Scope, value: Value, conventions: Conventions | None = None) -> Origin:
    """Text that comes from no file has no sample: it is surveyed here, if the first guess fails."""
    if value.origin and not conventions:
        return value.origin
    ref = scope.let(value)
    key = (scope.knowledge.setting, value.label, conventions)
    evidence = scope.knowledge.remember(key, Evidence)
    locate = value.origin.locate if value.origin else None
    conventions = conventions or value.conventions or Conventions()
    if not (value.origin and value.origin.conventions.watershed_is_given):
        conventions = conventions.of_column(value.label)
    return Origin(lambda: scope.node, ref, lambda: evidence, conventions, locate)


def inheriting(result: Value, operands: Iterable[Value]) -> Value:
    """Text computed from a file's cells as they were written is still spelled by that file's conventions."""
    if result.type != TEXT or result.origin:
        return result
    found = {_written_by(value) for value in operands if value.type == TEXT and value.refs}
    if len(found) > 1:  # they differ, so what has two readings must not be guessed
        found = {Conventions(doubt_points=any(one and (one.decimal_comma or one.doubt_points) for one in found))}
    return replace(result, conventions=next(iter(found), None))


def _written_by(value: Value) -> Conventions | None:
    if value.origin is None:
        return value.conventions
    conventions = value.origin.conventions
    if conventions == Conventions() or (value.role is Role.LOADED and _respells(value.origin)):
        return None
    return conventions


def _respells(origin: Origin) -> bool:
    return origin.likeliest.proven and origin.likeliest.spelled


def converted(scope: Scope, value: Value, family: Family, conventions: Conventions | None = None) -> Value:
    """The text as a number, date, time or boolean. A value that does not convert is a fault."""
    origin, text = origin_of(scope, value, conventions), scope.let(value)
    reading = origin.reading(family)
    if reading.ambiguous and origin.settled:
        raise _ambiguity(value, origin, reading)
    earlier = origin.conversions.setdefault((text, reading), [])
    if (result := scope.first_at_hand(earlier)) is None:
        earlier.append(result := _parsed(scope, origin, text, reading))
    hint = _CORRECT.format(family)
    scope.fault(lost(result, text), text, partial(_stray, value, origin, family, hint))
    return Value(result, reading.type, label=value.label)


def _parsed(scope: Scope, origin: Origin, text: Ref, reading: Reading) -> Ref:
    """The converted text, with an alarm for any value that calls for another reading."""
    result, family = parse(scope, text, reading, origin.conventions, codes=True), reading.type.family
    if origin.settled or family == "boolean" or origin.conventions.only_date_format:
        return result
    unsure = reading.ambiguous or reading.doubtful
    # Without any evidence, the text may just as well be of another family.
    families = [family] if origin.evidence.values else _SPELLED
    doubt = when(op("fits", text, origin.pattern(*families)), origin.alarm(text, scope.knowledge))
    return scope.let(when(present(text) if unsure else lost(result, text), doubt, result))


def likeliest(scope: Scope, value: Value) -> Reading | None:
    """The reading of text whose values are, for the most part, numbers, dates or times."""
    if value.type != TEXT or value.role is Role.DECLARED:
        return None
    reading = origin_of(scope, value).likeliest
    return reading if reading.prevails and reading.type.family in _SPELLED else None


def holds_numbers(scope: Scope, value: Value) -> bool:
    """Whether this is text with any numbers in it, and no more dates or times than numbers."""
    if value.type != TEXT or value.role is Role.DECLARED:
        return False
    origin = origin_of(scope, value)
    reading = origin.likeliest
    return reading.type.family == "number" and (reading.fitting > 0 or not origin.evidence.values)


def ordered(scope: Scope, value: Value, *, settle: bool = True) -> Value:
    """The value as it sorts: numbers and dates as such, even with strays, which are faults.

    Without `settle`, a column with two readings sorts as text instead of asking for one.
    """
    if value.type != TEXT or value.role is Role.DECLARED:
        return value
    origin, text = origin_of(scope, value), scope.let(value)
    reading = likeliest(scope, value)
    if reading is None and settle and _numbers_come_this_way(scope, value, origin):
        origin = origin_of(scope, value, origin.conventions)
        value = replace(value, origin=origin)
        reading = likeliest(scope, value)
    if reading is None:
        return value if origin.surely_text else value.at(_watched(scope, origin, text, None))
    if origin.settled:
        if reading.ambiguous and not settle:
            return value
        if reading.ambiguous:
            raise _ambiguity(value, origin, reading)
        result = parse(scope, text, reading, origin.conventions, codes=True)
        describe = partial(_stray, value, origin, reading.type.family, _KEEP_TEXT)
        scope.fault(lost(result, text), text, describe)
    else:
        result = _proved(scope, origin, text, reading)
    return Value(result, reading.type, label=value.label)


def by_size(scope: Scope, value: Value, *, settle: bool = True) -> Value:
    """As `ordered`, but also numbers that prove no type, such as +5 and 09.50, if they look like amounts."""
    if value.type != TEXT or value.role is Role.DECLARED:
        return value
    origin, text = origin_of(scope, value), scope.let(value)
    reading = origin.likeliest
    if reading.amounts and origin.settled and reading.fitting >= reading.words and (settle or not reading.ambiguous):
        return converted(scope, value, "number")
    result = ordered(scope, value, settle=settle)
    if origin.settled or not reading.codes or result.type != TEXT:
        return result
    telling = op("fits", text, SIGN_OR_FRACTION)
    return result.at(scope.let(when(telling, origin.alarm(text, scope.knowledge), result)))


def _numbers_come_this_way(scope: Scope, value: Value, origin: Origin) -> bool:
    """Whether a filter or join has left mostly numbers or dates of a column of words, such as one of attributes."""
    if not (_is_part(scope, origin) and origin.likeliest.strays):
        return False
    key = ("mostly numbers", scope.knowledge.setting, value.label)
    learned = scope.knowledge.remember(key, list[bool])

    def holds(counts: Rows) -> bool:
        [(values, fitting)] = counts
        if 2 * fitting >= values > 0:
            learned.append(True)
        return not learned

    if not learned:
        fitting = scope.let(when(op("fits", value, origin.pattern(*_SPELLED)), True))
        counts = scope.relation({}).totals(values=call("count", scope.let(value)), fitting=call("count", fitting))
        scope.knowledge.checks[id(learned)] = Check(Query(counts), holds)
    return bool(learned)


def _is_part(scope: Scope, origin: Origin) -> bool:
    """Whether these may be only some rows of a file's column."""
    return bool(origin.locate) and beneath(scope.input.node, Project) is not beneath(origin.node(), Project)


def proven(scope: Scope, value: Value) -> Value:
    """The value in the type that every value of its column proves; otherwise as it is."""
    if value.type != TEXT or value.role not in (Role.LOADED, Role.PLAIN):
        return value
    origin, text = origin_of(scope, value), scope.let(value)
    reading = origin.likeliest
    if reading.proven:
        return Value(
            _everywhere(scope, origin, text, partial(_proved, reading=reading)), reading.type, label=value.label
        )
    if origin.settled or reading.strays or reading.codes:
        return value
    return value.at(_everywhere(scope, origin, text, _surveyed))


def plainly(scope: Scope, value: Value, *, strays_matter: bool = False) -> Value:
    """Loaded text as it was written, or in plain spelling if all of its column has one other spelling."""
    if value.role is not Role.LOADED or value.origin is None:
        return value
    origin, text = value.origin, scope.let(value)
    reading = origin.likeliest
    if _respells(origin):
        result = _everywhere(scope, origin, text, partial(_proved, reading=reading))
        return Value(scope.let(_respelled(text, result, reading)), TEXT, Role.PLAIN, label=value.label)
    if not (origin.settled or reading.strays or reading.codes or reading.type.family == "boolean"):
        # Beside numbers a date is only a stray, and its long pattern would be compiled for each of many columns.
        numbers = reading.proven and reading.type.family == "number" and not origin.conventions.date_format
        families: Sequence[Family] = ["number"] if numbers and not strays_matter else _SPELLED
        text = _watched(scope, origin, text, reading if reading.proven else None, families)
    return replace(value, expr=text, role=Role.PLAIN)


def is_searched_as_written(value: Value, sought: str, removing: bool) -> bool:
    """Whether `sought` has a mark that respelling would take away: a date's, or the point of 1.234,50 to remove it."""
    if value.role is not Role.LOADED or value.origin is None or not _respells(value.origin):
        return False
    reading = value.origin.likeliest
    if reading.decimal_comma:
        return removing and sought == "."
    return any(mark in sought for mark in re.findall("[./]", "".join(reading.formats).replace(".%f", "")))


def for_matching(scope: Scope, value: Value) -> Value:
    """As `plainly`, but a stray word does not keep the other values from being respelled, and so from matching."""
    origin = value.origin
    if origin is None or value.role not in (Role.LOADED, Role.PLAIN):
        return value
    reading, text = origin.likeliest, scope.let(value)
    if origin.surely_text or not reading.strays:
        return plainly(scope, value, strays_matter=True)
    if not (reading.prevails and reading.spelled):  # so far; `plainly` would look no further after a stray
        watched = text if origin.settled else _watched(scope, origin, text, reading if reading.prevails else None)
        return replace(value, expr=watched, role=Role.PLAIN)
    if not origin.settled:
        return value.at(_surveyed(scope, origin, text))
    if reading.ambiguous:
        return plainly(scope, value)
    result = parse(scope, text, reading, origin.conventions, codes=False)
    return Value(scope.let(call("coalesce", _respelled(text, result, reading), text)), TEXT, label=value.label)


def require_one_reading(values: Sequence[Value]) -> None:
    """Keys with two readings stay as written, and so could never match those that have one."""
    readings = [(value, value.origin) for value in values if value.origin and value.role is Role.LOADED]
    known = [origin.likeliest for _, origin in readings if origin.likeliest.prevails and not origin.likeliest.ambiguous]
    # Plain numbers are not among them: 1,234 is as likely a code as a number.
    settled = {reading.type.family for reading in known if reading.spelled or reading.type.family == "date"}
    for value, origin in readings:
        reading = origin.likeliest
        if reading.ambiguous and reading.prevails and origin.settled and reading.type.family in settled:
            raise _ambiguity(value, origin, reading)


def _respelled(text: Ref, converted: Ref, reading: Reading) -> Expr:
    if reading.type.family == "number":
        return when(present(converted), plain_number(text, reading))
    plain = op("fits", text, spellings.plain_pattern(reading.type.kind) if reading.plain else "")
    return when(present(converted), when(plain, text, cast(converted, TEXT)))


def _watched(
    scope: Scope, origin: Origin, text: Ref, usual: Reading | None, families: Sequence[Family] = _SPELLED
) -> Ref:
    """The text, with an alarm for any number or date that is not spelled in the `usual` way."""
    harmless = [missing(text)]
    if usual and usual.type.family == "number":
        harmless.append(present(try_cast(text, FLOAT)))
    elif usual:
        harmless.append(op("like", text, re.sub(r"\d", "_", usual.example)))
        harmless.append(op("fits", text, spellings.plain_pattern(usual.type.kind)))
    branches: list[tuple[Expr, Expr]] = [(condition, text) for condition in harmless]
    branches.append((op("fits", text, origin.pattern(*families)), origin.alarm(text, scope.knowledge)))
    return scope.let(case(branches, text))


def _proved(scope: Scope, origin: Origin, text: Ref, reading: Reading) -> Ref:
    """The converted text, with an alarm for any value that does not bear the reading out."""
    result = parse(scope, text, reading, origin.conventions, codes=False)
    unsure = not origin.settled and (reading.ambiguous or reading.doubtful)
    disproved = present(text) if unsure else lost(result, text)
    return scope.let(when(disproved, origin.alarm(text, scope.knowledge), result))


def _surveyed(scope: Scope, origin: Origin, text: Ref) -> Ref:
    """The text, with an alarm for any value at all: the sample cannot tell how the column reads."""
    return scope.let(when(present(text), origin.alarm(text, scope.knowledge), text))


def _everywhere(scope: Scope, origin: Origin, text: Ref, guarded: Callable[[Scope, Origin, Ref], Ref]) -> Ref:
    """The guarded text. The guard also watches the rows of the column that do not come this way."""
    if _is_part(scope, origin):
        whole = Scope(Relation(origin.node(), {}), scope.knowledge)
        proof = call("count", guarded(whole, origin, origin.ref))
        query = Query(whole.relation({}).totals(proved=proof))
        scope.knowledge.checks[origin] = Check(query, lambda rows: True)
    return guarded(scope, origin, text)


def _stray(value: Value, origin: Origin, family: Family, hint: str, text: str) -> DataError:
    format = origin.conventions.date_format
    expected = _NOUNS[family] + (f" like {format}" if family == "date" and format else "")
    order = origin.conventions.date_order
    if family == "date" and order and not format and (forms := spellings.date_formats(text)) and order not in forms:
        expected += "" if "any" in forms else f" with the {_FIRST[order[0]]} first, as the `locale` has it"
    message = f"{quoted(text)} in {value.label} is not {expected}."
    return DataError(message, hint, data=origin.locate(text) if origin.locate else None)


def _ambiguity(value: Value, origin: Origin, reading: Reading) -> DataError:
    text = reading.ambiguous or ""
    if reading.type.family == "number":
        problem = "may have a decimal mark or a thousands mark"
        hint = "Set `locale` on the source, such as en-US or de-DE."
        own = "Name the mark, as in number(x, ',')."
    elif "mdy" not in (forms := spellings.date_formats(text)) and "ymd" in forms:
        problem = "leaves open whether the day or the year comes first"
        hint = "Set `locale` on the source, such as en-GB, or `date_format`, such as '%y-%m-%d'."
        own = "Give the format, as in date(x, '%y-%m-%d')."
    else:
        problem = "leaves open whether the day or the month comes first"
        hint = "Set `locale` on the source, such as en-GB or en-US."
        own = "Give the format, as in date(x, '%d/%m/%Y')."
    message = f"{quoted(text)} in {value.label} {problem}."
    if origin.locate is None:
        return DataError(message, own)
    return DataError(message, hint, data=origin.locate(text))
