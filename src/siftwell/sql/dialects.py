"""How each engine spells names, constants, types and expressions."""

from __future__ import annotations

import datetime as dt
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import ClassVar

from siftwell.sql.expr import Call, Constant, Expr, Ref, Scalar, TypeName
from siftwell.sql.operations import OPERATIONS
from siftwell.sql.routines import PythonCall
from siftwell.sql.types import DATE, DATETIME, FLOAT, TIME, Type, decimal


class Dialect(ABC):
    type_names: ClassVar[dict[str, str]] = {
        "integer": "BIGINT",
        "float": "DOUBLE",
        "boolean": "BOOLEAN",
        "date": "DATE",
        "time": "TIME",
    }
    list_type: ClassVar[str]
    record_type: ClassVar[str]
    name_quote: ClassVar[str]

    @abstractmethod
    def string(self, text: str) -> str: ...

    @abstractmethod
    def operation(self, call: Call) -> str: ...

    @abstractmethod
    def expansion(self, columns: Mapping[Ref, Sequence[Expr]]) -> str:
        """Items of a SELECT that make several rows of one: each column takes its values in turn."""

    def name(self, text: str) -> str:
        quote = self.name_quote
        return quote + text.replace(quote, quote * 2) + quote

    def type(self, type: Type) -> str:
        if type.kind == "decimal":
            return f"DECIMAL({type.precision},{type.scale})"
        if type.item:
            return self.list_type.format(self.type(type.item))
        if type.kind == "record":
            fields = (f"{self.name(name)} {self.type(field)}" for name, field in type.fields)
            return self.record_type.format(", ".join(fields))
        return self.type_names["text" if type.kind == "missing" else type.kind]

    def constant(self, value: Scalar) -> str:
        if value is None:
            return "NULL"
        if isinstance(value, str):
            return self.string(value)
        if isinstance(value, int):  # and bool
            return f"({value})" if value < 0 else str(value)
        if isinstance(value, Decimal):
            text = format(value, "f")
            type = decimal(len(text.partition(".")[2]))
        else:
            text = str(value)
            type = {float: FLOAT, dt.date: DATE, dt.datetime: DATETIME, dt.time: TIME}[value.__class__]
        return f"CAST('{text}' AS {self.type(type)})"

    def spell(self, expr: Expr) -> str:
        match expr.bare:
            case Ref(serial):
                return f"c{serial}"
            case Call(template, args, named) as call:
                return self.operation(call) if named else template.format(*map(self.spell, args))
            case Constant(value):
                return self.constant(value)
            case PythonCall(routine, args):
                return f"{routine.name}({', '.join(map(self.spell, args))})"
            case TypeName(type):
                return self.type(type)
        raise TypeError(expr)


class DuckDB(Dialect):
    type_names: ClassVar = {**Dialect.type_names, "text": "VARCHAR", "datetime": "TIMESTAMP"}
    list_type = "{}[]"
    record_type = "STRUCT({})"
    name_quote = '"'

    def string(self, text: str) -> str:
        literal = "'" + text.replace("'", "''") + "'"
        return "(" + literal.replace("\0", "' || chr(0) || '") + ")" if "\0" in text else literal

    def operation(self, call: Call) -> str:
        return OPERATIONS[call.template].duckdb.format(*map(self.spell, call.args))

    def expansion(self, columns: Mapping[Ref, Sequence[Expr]]) -> str:
        lists = {self.spell(ref): ", ".join(map(self.spell, values)) for ref, values in columns.items()}
        return ", ".join(f"unnest([{values}]) AS {name}" for name, values in lists.items())


class Spark(Dialect):
    type_names: ClassVar = {**Dialect.type_names, "text": "STRING", "datetime": "TIMESTAMP_NTZ"}
    list_type = "ARRAY<{}>"
    record_type = "STRUCT<{}>"
    name_quote = "`"

    def string(self, text: str) -> str:
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"

    def operation(self, call: Call) -> str:
        operation = OPERATIONS[call.template]
        if isinstance(operation.spark, str):
            return operation.spark.format(*map(self.spell, call.args))
        # Constants are spelled into DuckDB's expression; the other arguments travel as a0, a1, ...
        slots: list[str] = []
        passed: list[str] = []
        for arg in call.args:
            if isinstance(arg, Constant):
                slots.append(DUCKDB.spell(arg))
            else:
                slots.append(f"a{len(passed)}")
                passed.append(self.spell(arg))
        borrowed = self.string(operation.duckdb.format(*slots))
        return f"duckdb_{operation.spark.kind}({', '.join([borrowed, *passed])})"

    def expansion(self, columns: Mapping[Ref, Sequence[Expr]]) -> str:
        rows = [", ".join(map(self.spell, row)) for row in zip(*columns.values(), strict=True)]
        return f"stack({len(rows)}, {', '.join(rows)}) AS ({', '.join(map(self.spell, columns))})"


DUCKDB, SPARK = DuckDB(), Spark()
