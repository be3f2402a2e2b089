"""Relations: named, typed columns over a node, with the order that their rows are meant to have."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from siftwell.errors import WorkflowError, quoted, unknown
from siftwell.sql.expr import Expr, Ref, sql
from siftwell.sql.nodes import (
    Aggregate,
    Filter,
    Limit,
    Measure,
    Node,
    Project,
    Scan,
    arrival_order,
    beneath,
    estimated_rows,
)
from siftwell.sql.tables import Applied, Input
from siftwell.sql.types import INTEGER, Type

if TYPE_CHECKING:
    import pyarrow

    from siftwell.sql.text.origin import Origin
    from siftwell.sql.text.spellings import Conventions


class Role(Enum):
    """How far a text value may be taken for a number or a date without being asked."""

    COMPUTED = auto()  # text, but numbers in it sort as numbers
    DECLARED = auto()  # text in every respect
    LOADED = auto()  # as it stands in a file: it has whatever type all its values prove
    PLAIN = auto()  # as LOADED, and known to be plainly spelled


@dataclass(frozen=True)
class Value(Expr):
    """An expression and what is known about it."""

    expr: Expr
    type: Type
    role: Role = Role.COMPUTED
    origin: Origin | None = None
    label: str = "the value"  # how messages speak of it
    conventions: Conventions | None = None  # of the file that computed text was made from
    tags: tuple[str, ...] = ()  # what a dataset says that its column holds
    respelled: bool = False  # some values have been made plain, so its file's format no longer describes them all

    @property
    def refs(self) -> frozenset[Ref]:
        return self.expr.refs

    @property
    def bare(self) -> Expr:
        return self.expr.bare

    @property
    def ref(self) -> Ref:
        """The column that holds this value, once a scope has stored it."""
        assert isinstance(self.expr, Ref)
        return self.expr

    def at(self, expr: Expr) -> Value:
        """The same kind of value, found in another expression."""
        return replace(self, expr=expr.bare)


class SortKey(NamedTuple):
    """Missing values come last in either direction."""

    ref: Ref
    descending: bool = False
    written: Ref | None = None  # the text whose number this is, if no two of its values have the same number

    @property
    def clause(self) -> Expr:
        return sql("{0} DESC NULLS LAST" if self.descending else "{0} NULLS LAST", self.ref)


@dataclass(frozen=True, eq=False)
class Relation:
    """`order` is a promise, not work done: rows are sorted only where they leave the engine."""

    node: Node
    columns: Mapping[str, Value]
    order: tuple[SortKey, ...] = ()

    @classmethod
    def stored(cls, table: Input, like: Mapping[str, Value | Type], rows: float) -> Relation:
        """A table whose columns have, in turn, these names and types. A value also lends its role."""
        kinds = {name: Value(Ref(), kind) if isinstance(kind, Type) else kind for name, kind in like.items()}
        columns = {name: Value(Ref(), kind.type, kind.role) for name, kind in kinds.items()}
        scan = Scan(table, {value.ref: value.type for value in columns.values()}, rows)
        return cls(scan, columns, (SortKey(scan.position),))

    def applied(
        self,
        function: Callable[[pyarrow.Table], pyarrow.Table],
        gives: Mapping[str, Value | Type],
        by: Iterable[str] = (),
    ) -> Relation:
        """All the rows that a function returns for portions of these, in no order.

        A portion has these columns and at least one row. Rows that agree in the columns `by` are in the same
        one, among others and in any order. The function returns the columns of `gives` in turn. On Spark it is
        pickled, and may be called twice for a portion. What it returns must not depend on how rows are shared out.
        """
        table = Applied(replace(self, order=()), function, tuple(by))
        return replace(Relation.stored(table, gives, estimated_rows(self.node)), order=())

    def name_of(self, name: str) -> str:
        return find_name(name, self.columns)

    def column(self, name: str) -> Value:
        found = self.name_of(name)
        return replace(self.columns[found], label=f"column {quoted(found)}")

    def where(self, condition: Expr) -> Relation:
        return replace(self, node=Filter(self.node, condition))

    def first(self, count: int, order: Iterable[SortKey]) -> Relation:
        """The rows that would come first in that order. They keep the order that they have."""
        return replace(self, node=Limit(self.node, clauses(order), count))

    def totals(self, **measures: Expr) -> Relation:
        """One row of whole-number aggregates."""
        refs = {name: Ref() for name in measures}
        node = Aggregate(self.node, (), {refs[name]: Measure(expr) for name, expr in measures.items()})
        return Relation(node, {name: Value(ref, INTEGER) for name, ref in refs.items()})

    @property
    def in_stored_order(self) -> bool:
        """Whether the rows come straight from a scan, and so are in order without being numbered."""
        scan = beneath(self.node, Project, Filter)
        return isinstance(scan, Scan) and self.order == (SortKey(scan.position),)

    @property
    def arrives_in_order(self) -> bool:
        """Whether an engine that keeps stored order gives these rows in order without sorting them."""
        return bool(self.order) and self.order == tuple(map(SortKey, arrival_order(self.node)))


def clauses(order: Iterable[SortKey]) -> tuple[Expr, ...]:
    """A column that comes a second time has no ties left to break."""
    first: dict[Ref, SortKey] = {}
    for key in order:
        first.setdefault(key.ref, key)
    return tuple(key.clause for key in first.values())


def loosely(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()


def find_name(name: str, names: Mapping[str, object]) -> str:
    """The column that a name means: the exact one, or else the only one but for case and outer spaces."""
    if name in names:
        return name
    similar = [known for known in names if loosely(known) == loosely(name)]
    if len(similar) > 1:
        choices = " or ".join(map(quoted, similar))
        raise WorkflowError(f"The name {quoted(name)} could mean {choices}.", "Spell it exactly.")
    if not similar:
        raise unknown("column", name, names)
    return similar[0]


def unique_names(names: Iterable[str]) -> list[str]:
    """Tell repeated names apart by `_2`, `_3`, ... A name that is already unique never changes."""
    given = list(names)
    reserved = set(given)
    last_number: dict[str, int] = {}
    result = []
    for name in given:
        unique = name
        if name in last_number:
            while unique in reserved:
                last_number[name] += 1
                unique = f"{name}_{last_number[name]}"
            reserved.add(unique)
        last_number.setdefault(name, 1)
        result.append(unique)
    return result


def named(columns: Iterable[tuple[str, Value]]) -> dict[str, Value]:
    """Columns under unique names; the first of a name keeps it."""
    pairs = list(columns)
    names = unique_names(name for name, _ in pairs)
    return {name: value for name, (_, value) in zip(names, pairs, strict=True)}
