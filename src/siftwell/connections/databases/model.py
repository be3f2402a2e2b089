"""Tables and statements, as every kind of database describes and takes them."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import IntEnum
from typing import Literal, NamedTuple

from siftwell.connections.databases.quoting import first_word, masked
from siftwell.errors import ExternalError, WorkflowError, quoted, unknown
from siftwell.sql.expr import Scalar
from siftwell.sql.formula import PARAMETER
from siftwell.sql.types import Type

Mode = Literal["insert", "update", "delete", "insert_or_update", "update_or_insert"]
MICROSECONDS = 6
NUMERAL = r"\s*[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?\s*"

_PART = r'"(?:[^"]|"")+"|[^."]+'
_FROM_TEXT: dict[str, Callable[[str], Scalar]] = {
    **{kind.__name__: kind for kind in (str, int, float, Decimal)},
    **{kind.__name__: kind.fromisoformat for kind in (dt.date, dt.datetime, dt.time)},
    "bool": lambda text: text == "True",
    "NoneType": lambda text: None,
}


class TableName(NamedTuple):
    schema: str | None
    name: str

    @classmethod
    def of(cls, text: str) -> TableName:
        """`TABLE` or `SCHEMA.TABLE`. A part with a point in it is in double quotes."""
        if not (found := re.fullmatch(rf"(?:({_PART})\.)?({_PART})", text.strip())):
            hint = 'Write TABLE or SCHEMA.TABLE, with "double quotes" around a part that has a point.'
            raise WorkflowError(f"{quoted(text)} is not the name of a table.", hint)
        schema, name = (part[1:-1].replace('""', '"') if part and part[0] == '"' else part for part in found.groups())
        return cls(schema, name)

    def __str__(self) -> str:
        return ".".join(double_quoted(part) if re.search('[."]', part) else part for part in self if part)


def double_quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def as_bytes(text: str) -> bytes:
    """Bytes are read as `\\x` and their hexadecimal digits. Any other text stands for its UTF-8."""
    return bytes.fromhex(text[2:]) if re.fullmatch(r"\\x(?:[0-9a-fA-F]{2})*", text) else text.encode()


@dataclass(frozen=True)
class Column:
    """What a column holds without changing it."""

    name: str
    type: Type | None  # None if only its values can tell
    declared: str = ""  # in the database's own words
    required: bool = False
    length: int | None = None  # in characters
    trims_beyond: int | None = None  # bytes, after which it drops the spaces at the end of a text
    bounds: tuple[int, int] | None = None
    scale: int | None = None  # the places that a decimal keeps, if its type is beyond ours
    second_digits: int = MICROSECONDS
    float_bits: int | None = None  # if its numbers are stored as binary floats
    lacks: str = ""  # a pattern of the floats that it cannot hold, such as nan
    alters: str = ""  # a pattern of the texts that it would turn into something else
    keeps: str = ""  # a pattern of the exceptions to that
    generated: bool = False  # the database fills it, and takes no value
    has_default: bool = False
    native: str = ""  # what the session needs to know of its type


@dataclass(frozen=True)
class Table:
    name: TableName
    columns: Mapping[str, Column]
    primary_key: Sequence[str] = ()
    transactional: bool = True
    plain: bool = True  # no view, and nothing else that a bulk load would go around
    self_references: Sequence[tuple[Sequence[str], Sequence[str]]] = ()  # its columns that refer, and those referred to
    may_pass_over: bool = False  # it has a rule or a trigger by which it may leave out a row without a word


class Bound(NamedTuple):
    """A value in a statement. With `like`, it is compared as that column's values are."""

    value: Scalar
    like: Column | None = None


@dataclass(frozen=True)
class Statement:
    """SQL, and the values in it, which never become part of its text."""

    parts: tuple[str | Bound, ...]

    @classmethod
    def of(cls, *parts: str | Bound | Statement) -> Statement:
        return cls(tuple(one for part in parts for one in (part.parts if isinstance(part, Statement) else [part])))

    @classmethod
    def written(cls, text: str, parameters: Mapping[str, Scalar] | None, quoting: str) -> Statement:
        """One statement of a workflow. Each `${name}` in it is a value."""
        bare = masked(text, quoting)
        end = len(bare.rstrip("; \t\r\n"))
        if not end:
            raise WorkflowError("The SQL is empty.")
        parts: list[str | Bound] = []
        start = 0
        for found in PARAMETER.finditer(text, 0, end) if parameters is not None else ():
            if not found[1] and bare[found.start()] == " ":  # in a comment
                continue
            if not found[1] and bare[found.start()] != "$":
                raise WorkflowError(f"{found[0]} cannot be inside quotes.", "Leave them out: it is passed as a value.")
            if not found[1] and found[2] not in (parameters or {}):
                raise unknown("parameter", found[2], parameters or {})
            before = text[start : found.start()]
            if found[1]:
                parts += [before, found[0][1:]]
            else:  # to MySQL, two minus signs would start a comment once a space and the value follow
                parts += [re.sub(r"--\Z", "- -", before), Bound((parameters or {})[found[2]])]
            start = found.end()
        if ";" in bare[:end] and not re.search(r"\bbegin\b", bare, re.IGNORECASE):
            raise WorkflowError("This is more than one SQL statement.", "`before` and `after` take a list of them.")
        return cls((*parts, text[start:end]))

    def plain(self) -> list[str | list[str]]:
        """As JSON."""
        return [part if isinstance(part, str) else tagged(part.value) for part in self.parts]

    @classmethod
    def from_plain(cls, parts: Sequence[str | Sequence[str]]) -> Statement:
        return cls(tuple(part if isinstance(part, str) else Bound(untagged(part)) for part in parts))

    def outermost(self, quoting: str) -> str:
        """Its words, without what is in quotes, comments or brackets."""
        text, found = "".join(part if isinstance(part, str) else "?" for part in self.parts), 1
        text = masked(text, quoting)
        while found:
            text, found = re.subn(r"\([^()]*\)", " ", text)
        return " ".join(text.lower().split())

    @property
    def verb(self) -> str:
        return first_word(str(self.parts[0]))


def tagged(value: Scalar) -> list[str]:
    """A value as JSON, which keeps its type."""
    return [type(value).__name__, str(value)]


def untagged(pair: Sequence[str]) -> Scalar:
    return _FROM_TEXT[pair[0]](pair[1])


class Age(IntEnum):
    """How a row's value compares with the highest that was read before."""

    OLD, HIGHEST, NEW = range(3)


class Marking(NamedTuple):
    """Reads the rows from `start` on, and those without a value, with two more columns.

    They have each row's `Age`, and a number for its value, as the database tells values apart.
    """

    column: Column
    start: Bound | None
    highest: Bound | None


@dataclass(frozen=True)
class Selection:
    """What to read of a table or a query."""

    origin: Table | Statement
    every: Sequence[Column]  # of the origin
    columns: Sequence[Column]
    order: Sequence[Column] = ()
    marking: Marking | None = None
    limit: int | None = None  # no more rows than these will be fetched


class Refused(ExternalError):
    """The database refused a row's values."""

    reason = ""
