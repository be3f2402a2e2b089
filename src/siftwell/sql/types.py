"""The types that a column can have."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

from siftwell.errors import WorkflowError, unknown

Kind = Literal[
    "text", "integer", "decimal", "float", "boolean", "date", "datetime", "time", "list", "record", "missing"
]  # fmt: skip
Family = Literal["text", "number", "boolean", "date", "time", "list", "record", "missing"]

MAX_DIGITS = 38
FAST_DIGITS = 18  # a decimal of this size is one machine word
_FAMILIES: dict[Kind, Family] = {
    "text": "text",
    "integer": "number",
    "decimal": "number",
    "float": "number",
    "boolean": "boolean",
    "date": "date",
    "datetime": "date",
    "time": "time",
    "list": "list",
    "record": "record",
    "missing": "missing",
}


@dataclass(frozen=True)
class Type:
    kind: Kind
    precision: int = MAX_DIGITS
    scale: int = 0
    item: Type | None = None
    fields: tuple[tuple[str, Type], ...] = ()

    @property
    def family(self) -> Family:
        """Values of one family can be compared with each other."""
        return _FAMILIES[self.kind]

    def __str__(self) -> str:
        return f"decimal({self.precision},{self.scale})" if self.kind == "decimal" else self.kind


TEXT = Type("text")
INTEGER = Type("integer")
FLOAT = Type("float")
BOOLEAN = Type("boolean")
DATE = Type("date")
DATETIME = Type("datetime")
TIME = Type("time")
MISSING = Type("missing")  # of a bare `null`, which goes with any other type
ANY_DECIMAL = Type("decimal", precision=0)  # as declared without digits: the values give the scale


def decimal(scale: int, precision: int = MAX_DIGITS) -> Type:
    return Type("decimal", precision, scale)


def list_of(item: Type) -> Type:
    return Type("list", item=item)


def wider(first: Type, second: Type) -> Type:
    """The type that holds the values of two types of one family."""
    kinds = {first.kind, second.kind}
    if first == second:
        return first
    if "float" in kinds:
        return FLOAT
    if "decimal" in kinds:
        return decimal(max(first.scale, second.scale))
    if "datetime" in kinds:
        return DATETIME
    raise WorkflowError(f"These two {first.kind}s hold different types.")


NAMED_TYPES: dict[str, Type] = {
    type.kind: type for type in (TEXT, INTEGER, ANY_DECIMAL, FLOAT, BOOLEAN, DATE, DATETIME, TIME)
}
_SQL_NAMES = {
    **dict.fromkeys(["varchar", "string"], TEXT),
    **dict.fromkeys(["int", "bigint"], INTEGER),
    **dict.fromkeys(["number", "numeric"], ANY_DECIMAL),
    "double": FLOAT,
    "bool": BOOLEAN,
    "timestamp": DATETIME,
}


def parse_type(name: str) -> Type:
    """Read a type as a workflow writes it, such as `date` or `decimal(10,2)`."""
    spelled = name.strip().lower()
    if sized := re.fullmatch(r"decimal *\( *([0-9]{1,9}) *(?:, *([0-9]{1,9}) *)?\)", spelled):
        precision, scale = int(sized[1]), int(sized[2] or 0)
        if not (0 < precision <= MAX_DIGITS and scale <= precision):
            raise WorkflowError(f"A decimal has 1 to {MAX_DIGITS} digits, those after the point included.")
        return decimal(scale, precision)
    if found := {**NAMED_TYPES, **_SQL_NAMES}.get(spelled):
        return found
    raise unknown("type", name, NAMED_TYPES)
