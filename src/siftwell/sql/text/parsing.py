"""The SQL that turns text into a value under one reading. A value that does not fit gives NULL."""

from __future__ import annotations

import datetime as dt

from siftwell.sql.expr import Expr, Ref, all_of, call, case, cast, equal, joined, negate, op, sql, try_cast, when
from siftwell.sql.scope import Scope
from siftwell.sql.text import spellings
from siftwell.sql.text.reading import BEYOND_FLOAT, Reading
from siftwell.sql.text.spellings import Conventions, padded
from siftwell.sql.types import DATETIME, TEXT, TIME

_ENGINE_LAST_YEAR = 2068  # where strptime puts the watershed
_FIRST_FULL_YEAR = dt.datetime(1000, 1, 1)


def parse(scope: Scope, text: Ref, reading: Reading, conventions: Conventions, *, codes: bool) -> Ref:
    """`codes` admits values that convert although they prove no type, such as 007."""
    type = reading.type
    if type.family == "boolean":
        return scope.let(_boolean(text, codes=codes))
    if type.family == "number":
        scale = None if type.kind == "float" else type.scale
        pattern = spellings.number_pattern(
            comma=reading.decimal_comma, scale=scale, codes=codes, signs=reading.odd_signs
        )
        number = try_cast(plain_number(text, reading), type)
        if type.kind == "float":
            number = scope.let(number)
            number = when(sql("(abs({0}) <= {1})", number, 1.7976931348623157e308), number)
        tests = [op("fits", text, padded(pattern))]
        if reading.open_mark:
            tests.append(negate(op("fits", text, ".*[,.].*" if conventions.doubt_points else ".*,.*")))
        if type.kind == "float" and not codes:
            tests.append(negate(op("fits", text, BEYOND_FLOAT)))
        branches = [(all_of(tests), number)]
    else:
        trimmed = call("trim", text)
        last_year = conventions.last_year(scope.knowledge.now.year)
        branches = [
            (
                op("fits", text, padded(spellings.format_pattern(format))),
                cast(_strptime(scope, trimmed, format, last_year), type),
            )
            for format in reading.formats
        ]
        if reading.plain:
            pattern = spellings.plain_pattern(type.kind, codes=codes)
            branches.append((op("fits", text, padded(pattern)), try_cast(trimmed, type)))
    if reading.plain and not reading.spelled and type.kind != "float":
        branches.insert(0, _quickly(scope, text, reading))
    return scope.let(case(branches))


def _quickly(scope: Scope, text: Ref, reading: Reading) -> tuple[Expr, Expr]:
    """A test that proves most plain values at half the cost of a pattern, and the value where it holds."""
    type = reading.type
    if type.family == "date":
        format = "%Y-%m-%d" + (("T" if "T" in reading.example else " ") + "%H:%M:%S" if type == DATETIME else "")
        value = scope.let(op("parse_time_quickly", text, format))
        full_length = equal(op("byte_length", text), len(_FIRST_FULL_YEAR.strftime(format)))
        return all_of([sql("({0} >= {1})", value, _FIRST_FULL_YEAR), full_length]), cast(value, type)
    value = scope.let(try_cast(text, type))
    same = equal(cast(value, TEXT), text)
    return all_of([same, sql("({0} < '24')", text)]) if type == TIME else same, value


def plain_number(text: Expr, reading: Reading) -> Expr:
    """A number's text without grouping, and with a point."""
    marks = spellings.GROUP_MARKS + ("." if reading.decimal_comma else ",")
    digits = op("remove", text, f"[{marks}]")
    if reading.odd_signs:
        odd = f"[(){spellings.MINUS}]|-$"
        digits = when(op("fits", digits, f".*(?:{odd}).*"), sql("('-' || {0})", op("remove", digits, odd)), digits)
    return call("replace", digits, ",", ".") if reading.decimal_comma else digits


def _boolean(text: Ref, *, codes: bool) -> Expr:
    word = call("lower", call("trim", text))
    take = None if codes else 1
    return case([
        (sql("({0} IN {1})", word, joined(", ", spellings.TRUE_WORDS[:take])), True),
        (sql("({0} IN {1})", word, joined(", ", spellings.FALSE_WORDS[:take])), False),
    ])  # fmt: skip


def _strptime(scope: Scope, text: Expr, format: str, last_year: int) -> Expr:
    if format.endswith(("%z", "Z")):
        text = op("remove", text, r"\[.*")
    if "%-H%M" in format:
        text = op("re2_replace", text, r"([ T])(\d{3})($|[^\d-]|-\d\d:)", r"\10\2\3")
    moment = op("parse_time", text, format)
    if "%y" not in format:
        return moment
    # Centuries apart, the calendar is the same but for 29 February of a year ending in 00.
    moment = scope.let(moment)
    centuries = sql("floor(({0} - year({1})) / 100.0)", last_year, moment)
    if last_year == _ENGINE_LAST_YEAR:
        return moment
    moved = scope.let(op("add_months", moment, sql("({0} * 1200)", centuries)))
    return when(equal(call("day", moved), call("day", moment)), moved)
