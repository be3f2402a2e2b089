"""A dataset's columns, and the form in which the catalog keeps them."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Sequence
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, PlainValidator

from siftwell.errors import WorkflowError
from siftwell.sql.relation import find_name, loosely
from siftwell.sql.types import ANY_DECIMAL, DATETIME, FLOAT, MISSING, TEXT, Type, list_of, parse_type, wider

_INTEGER_DIGITS = 19


def type_name(type: Type) -> str:
    return "decimal" if type == ANY_DECIMAL else "unknown" if type == MISSING else str(type)


def _written(type: Type) -> Any:
    if type.item:
        return {"list": _written(type.item)}
    if type.kind == "record":
        return {"record": [[name, _written(field)] for name, field in type.fields]}
    return type_name(type)


def _read(written: Any) -> Type:
    match written:
        case Type():
            return written
        case "unknown":
            return MISSING
        case str():
            return parse_type(written)
        case {"list": item}:
            return list_of(_read(item))
        case {"record": [*fields]} if all(isinstance(field, list) and len(field) == 2 for field in fields):
            return Type("record", fields=tuple((str(name), _read(field)) for name, field in fields))
    raise WorkflowError("A type is needed here, such as text or decimal(10,2).")


StoredType = Annotated[Type, PlainValidator(_read), PlainSerializer(_written)]


class Record(BaseModel):
    """Something that is kept as JSON. A field may be added, with a default, but never renamed."""

    model_config = ConfigDict(frozen=True, defer_build=True, arbitrary_types_allowed=True)

    def plain(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class Column(Record):
    name: str
    type: StoredType  # unknown until the column has held a value
    declared: bool = False  # somebody chose the type, so values are converted to it
    optional: bool = False
    summary: str = ""
    tags: tuple[str, ...] = ()
    batch_time: bool = False  # it shows each batch's time, and is stored in none
    id: str = Field(default_factory=lambda: os.urandom(6).hex())  # by which batches know it

    @property
    def shown_type(self) -> str:
        return type_name(self.type)


class Schema(Record):
    columns: tuple[Column, ...] = ()
    excluded: tuple[str, ...] = ()  # headings that loads leave out

    def column(self, name: str) -> Column:
        by_name = {column.name: column for column in self.columns}
        return by_name[find_name(name, by_name)]

    def matches(self, names: Collection[str]) -> dict[str, Column]:
        """The column that each of these headings fills, if any."""
        by_name = {column.name: column for column in self.columns}
        return {name: by_name[known] for name, known in matched(names, by_name).items()}

    def with_column(self, changed: Column) -> Schema:
        return self.but(columns=tuple(changed if column.id == changed.id else column for column in self.columns))


def matched(names: Collection[str], known: Collection[str], key: Any = loosely) -> dict[str, str]:
    """Pair off equal names, and then those with the same key, where there is only one on each side."""
    pairs = {name: name for name in names if name in known}
    ours, theirs = (_alone((name for name in side if name not in pairs), key) for side in (names, known))
    return pairs | {name: theirs[similar] for similar, name in ours.items() if similar in theirs}


def _alone(names: Iterable[str], key: Any) -> dict[str, str]:
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(key(name), []).append(name)
    return {similar: group[0] for similar, group in groups.items() if len(group) == 1 and similar}


def pinned_type(type: Type) -> Type:
    """The type that values give their column. Later decimals may have more places."""
    if inner := inner_types(type):
        return with_inner_types(type, list(map(pinned_type, inner)))
    return ANY_DECIMAL if type.kind == "decimal" else type


def inner_types(type: Type) -> list[Type]:
    return [type.item] if type.item else [field for _, field in type.fields]


def with_inner_types(type: Type, inner: Sequence[Type]) -> Type:
    if type.item:
        return list_of(inner[0])
    return Type("record", fields=tuple(zip(dict(type.fields), inner, strict=True)))


def _inner_pairs(first: Type, second: Type) -> list[tuple[Type, Type]]:
    """Of two lists, or two records with the same fields in the same order."""
    alike = first.kind == second.kind and list(dict(first.fields)) == list(dict(second.fields))
    return list(zip(inner_types(first), inner_types(second), strict=True)) if alike else []


def holds(pinned: Type, type: Type) -> bool:
    """Whether a column of the first type takes any value of the second."""
    if pairs := _inner_pairs(pinned, type):
        return all(outer.family == inner.family and holds(outer, inner) for outer, inner in pairs)
    if pinned == TEXT:
        return type.family not in ("list", "record")
    if pinned in (FLOAT, DATETIME):
        return type.family == pinned.family
    if pinned.kind == "decimal" and type.kind in ("integer", "decimal"):
        digits = type.precision - type.scale if type.kind == "decimal" else _INTEGER_DIGITS
        return pinned == ANY_DECIMAL or (type.scale <= pinned.scale and digits <= pinned.precision - pinned.scale)
    return pinned == type


def common_type(first: Type, second: Type) -> Type:
    if pairs := _inner_pairs(first, second):
        common = with_inner_types(first, [one if one == other else common_type(one, other) for one, other in pairs])
        return pinned_type(common) if holds(pinned_type(common), first) and holds(pinned_type(common), second) else TEXT
    if first.family == second.family and first.family in ("number", "date"):
        return pinned_type(wider(first, second))
    return TEXT
