"""Brings values to the types of a table's columns. One that the table would cut or round is a fault."""

from __future__ import annotations

from siftwell.connections.databases.model import MICROSECONDS, Column
from siftwell.errors import DataError, quoted
from siftwell.sql.coerce import as_family, as_text, as_type, widened
from siftwell.sql.expr import Expr, all_of, any_of, call, cast, lost, negate, op, sql, try_cast, when
from siftwell.sql.relation import Value
from siftwell.sql.scope import Scope
from siftwell.sql.text import views
from siftwell.sql.types import ANY_DECIMAL, BOOLEAN, FLOAT, INTEGER, MISSING, TEXT, decimal

_EXACT_IN_A_FLOAT = 15  # digits


def natural(scope: Scope, value: Value) -> Value:
    """For a column that takes any type."""
    value = views.proven(scope, value)
    return as_type(scope, value, TEXT) if value.type.family in ("text", "list", "record", "missing") else value


def fitted(scope: Scope, value: Value, column: Column) -> Value:
    exact = scope.once(_typed(scope, value, column))
    type, tests = exact.type, list[Expr]()
    result = exact
    if column.length is not None and type == TEXT:
        tests.append(sql("({0} > {1})", call("length", exact), column.length))
    if column.trims_beyond and type == TEXT:
        is_long = sql("({0} > {1})", op("byte_length", exact), column.trims_beyond)
        tests.append(all_of([is_long, op("ends_with", exact, " ")]))
    if column.bounds and column.bounds[1] < 2**63 - 1:
        tests.append(sql("({0} NOT BETWEEN {1} AND {2})", exact, *column.bounds))
    if column.second_digits < MICROSECONDS:
        finer = rf".*\.[0-9]{{{column.second_digits}}}0*[1-9].*"
        tests.append(op("fits", cast(exact, TEXT), finer))
    if column.scale is not None and type.family == "number":
        tests.append(sql(f"(round({{0}}, {int(column.scale)}) <> {{0}})", exact))
    if column.float_bits and type.family == "number":
        floating = scope.once(widened(exact, FLOAT))
        result = floating if column.type == FLOAT else exact
        tests += _changed_as_float(exact, floating, column)
    if column.lacks and type == FLOAT:
        tests.append(op("fits", as_text(scope, exact), column.lacks))
    if column.alters and type == TEXT:
        tests.append(all_of([op("fits", exact, column.alters), negate(op("fits", exact, column.keeps))]))
    if column.type == ANY_DECIMAL and not column.float_bits:
        # As text, 1.5 does not become 1.50 because another row has 2.25.
        result = _spelled(scope, value, exact)

    def describe(text: str) -> DataError:
        return DataError(f"{quoted(text)} in {value.label} does not fit the table's type {column.declared}.")

    if tests:
        scope.fault(any_of(tests), as_text(scope, exact), describe)
    return result


def _typed(scope: Scope, value: Value, column: Column) -> Value:
    """A number for a float is not one yet, since that may change it."""
    type = column.type
    if type is None:
        return natural(scope, value)
    if value.type == MISSING:
        return widened(value, decimal(0) if type == ANY_DECIMAL else type)
    if type == INTEGER and value.type == TEXT and value.origin and value.origin.likeliest.type == BOOLEAN:
        value = as_family(scope, value, "boolean")  # for MySQL's TINYINT(1)
    if type == BOOLEAN and value.type != BOOLEAN:
        return _truth(scope, value)
    if type == FLOAT:
        return as_family(scope, value, "number")
    if type == ANY_DECIMAL:
        number = as_family(scope, value, "number")
        return number if number.type == FLOAT else as_type(scope, number, type)
    return as_type(scope, value, type)


def _spelled(scope: Scope, given: Value, number: Value) -> Value:
    text = as_text(scope, number)
    if given.type != TEXT:
        return text
    return text.at(when(op("fits", given, r"-?[0-9]+(\.[0-9]+)?"), when(_same(given, number), given, text), text))


def _same(text: Value, number: Value) -> Expr:
    """Not so where a point groups thousands."""
    return sql("({0} = {1})", try_cast(text, number.type), number)


def _truth(scope: Scope, value: Value) -> Value:
    """0 and 1 are no booleans by themselves, but a boolean column says that they are."""
    text = scope.once(as_text(scope, value))
    words = scope.let(sql("(CASE {0} WHEN '0' THEN 'false' WHEN '1' THEN 'true' ELSE {0} END)", text))
    return as_type(scope, Value(words, TEXT, label=value.label), BOOLEAN)


def _changed_as_float(exact: Value, floating: Value, column: Column) -> list[Expr]:
    """A float holds a number if its shortest spelling is that number."""
    tests = []
    if exact.type != FLOAT and (exact.type == INTEGER or exact.type.precision > _EXACT_IN_A_FLOAT):
        back = try_cast(op("float_text", floating), exact.type)
        differs = any_of([lost(back, exact), sql("({0} <> {1})", back, exact)])
        whole = sql("coalesce({0} = {1}, false)", try_cast(try_cast(exact, INTEGER), exact.type), exact)
        tests.append(differs if column.type == FLOAT else all_of([differs, negate(whole)]))  # SQLite keeps integers
    if column.float_bits == 32:
        narrow = cast(sql("CAST(TRY_CAST({0} AS FLOAT) AS STRING)", floating), FLOAT)
        tests.append(any_of([lost(narrow, floating), sql("({0} <> {1})", narrow, floating)]))
    return tests
