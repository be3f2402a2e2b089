"""Columns from several places that become one column, without any value changing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial, reduce
from typing import TypeAlias

from siftwell.errors import DataError, Place, quoted
from siftwell.sql.coerce import as_text, fitted
from siftwell.sql.expr import NULL, Expr, Ref, cast, sql, try_cast
from siftwell.sql.knowledge import Ask
from siftwell.sql.nodes import Node, Project, Union, beneath
from siftwell.sql.relation import Relation, Role, Value
from siftwell.sql.scope import Scope
from siftwell.sql.text import views
from siftwell.sql.text.origin import Evidence, Origin
from siftwell.sql.text.reading import Reading
from siftwell.sql.text.spellings import Conventions
from siftwell.sql.types import FLOAT, INTEGER, MISSING, TEXT, Family, Type, wider

Part: TypeAlias = tuple[Scope, Value]

_LOADED = (Role.LOADED, Role.PLAIN)


class Meeting:
    """Each part is brought to the common type in its own scope, and so by its own file's spelling.

    Types of one family widen. Any other mix is text, since converting 04101 or 1.10 would change it.
    """

    def __init__(self, parts: Sequence[Part]) -> None:
        self._parts = [(scope, value) for scope, value in parts if value.type != MISSING]
        self.type = _common_type([value.type for _, value in self._parts])
        first = self._parts[0][1] if self._parts else None
        # Such as the two sides of a split: the column is still what its file makes it.
        rejoined = first and first.origin and all(_alike(value, first) for _, value in self._parts)
        self._rejoined = first if rejoined else None
        self.cells: list[Expr] = [scope.let(self._cell(scope, value)) for scope, value in parts]

    def value(self, expr: Expr) -> Value:
        """The result, in an expression that picks among the cells."""
        if self._rejoined:
            return self._rejoined.at(expr)
        conventions, tags = {value.conventions for _, value in self._parts}, {value.tags for _, value in self._parts}
        return Value(
            expr,
            self.type,
            self._role,
            conventions=conventions.pop() if len(conventions) == 1 else None,
            tags=tags.pop() if len(tags) == 1 else (),
        )

    def column(self, ref: Ref, node: Node, name: str) -> Value:
        """The result, in a node that has every cell. What the files show about its type carries over."""
        value = self.value(ref)
        origins = [part.origin for _, part in self._parts if part.origin]
        if value.role is not Role.PLAIN or self._rejoined or not origins:
            return value
        knowledge = self._parts[0][0].knowledge
        whole = all(_is_whole(*part) for part in self._parts)
        surveyed = (lambda: node) if whole else cache(partial(self._whole_columns, ref))
        gather = knowledge.remembering((knowledge.setting, name), partial(_pooled_sample, origins))
        locate = partial(_locate, origins) if any(origin.locate for origin in origins) else None
        origin = _Pooled(surveyed, ref, gather, _shared_conventions(origins), locate, parts=origins)
        origin.has_typed_numbers = any(part.type.family == "number" for _, part in self._parts)
        return replace(value, origin=origin)

    @property
    def _role(self) -> Role:
        roles = {value.role for _, value in self._parts if value.type == TEXT}
        if Role.DECLARED in roles:
            return Role.DECLARED
        return Role.PLAIN if roles and roles <= set(_LOADED) else Role.COMPUTED

    def _cell(self, scope: Scope, value: Value) -> Expr:
        if value.type == MISSING:
            return cast(NULL, self.type)
        if self._rejoined:
            return value
        if self.type == TEXT:
            return _plain_text(scope, value)
        return cast(scope.strictly(partial(_widened, scope, value, self.type)), self.type)

    def _whole_columns(self, ref: Ref) -> Node:
        """A column's type is proved by all its values, also by those that a filter kept from coming here."""
        nodes, cells = [], []
        for scope, value in self._parts:
            if value.origin:
                scope = Scope(Relation(value.origin.node(), {}), scope.knowledge)
                value = value.at(value.origin.ref)
            cells.append(scope.let(_plain_text(scope, value)))
            nodes.append(scope.node)
        return Union(tuple(nodes), {ref: cells})


def _plain_text(scope: Scope, value: Value) -> Value:
    """One stray word must not leave `1.234,50` as it is, to be read by the spelling of another file."""
    is_loaded = value.type == TEXT and not isinstance(value.origin, _Pooled)
    return views.for_matching(scope, value) if is_loaded else as_text(scope, value)


def _common_type(types: Sequence[Type]) -> Type:
    families = {type.family for type in types}
    widens = families in ({"number"}, {"date"}) or len(set(types)) == 1
    return reduce(wider, types) if widens else TEXT


def _alike(value: Value, other: Value) -> bool:
    return value.origin is other.origin and (value.role, value.type) == (other.role, other.type)


def _widened(scope: Scope, value: Value, type: Type) -> Value:
    value = scope.once(value)
    result = scope.once(fitted(scope, value, type))
    if type == FLOAT and value.type != FLOAT:

        def describe(text: str) -> DataError:
            problem = f"{quoted(text)} in {value.label} has too many digits to share a column with floats."
            return DataError(problem, "Convert the columns to one type first.")

        # A decimal is met through the float's text, so that 0.1 is 0.1 on every engine.
        back = try_cast(result if value.type == INTEGER else as_text(scope, result), value.type)
        scope.fault(sql("({0} IS DISTINCT FROM {1})", back, value), as_text(scope, value), describe)
    return result


def _is_whole(scope: Scope, value: Value) -> bool:
    origin = value.origin
    return not origin or (
        value.bare == origin.ref and beneath(scope.input.node, Project) is beneath(origin.node(), Project)
    )


def _is_respelled(origin: Origin) -> bool:
    reading = origin.likeliest
    return reading.prevails and reading.spelled and not reading.ambiguous and not isinstance(origin, _Pooled)


def _pooled_sample(origins: Sequence[Origin]) -> Evidence:
    """Only values that are sure to be in the column: a file whose spelling may yet be made plain gives none."""
    evidence = Evidence()
    for origin in origins:
        reading = origin.likeliest
        if not (_is_respelled(origin) or (reading.ambiguous and not origin.settled)):
            evidence.values.update(origin.evidence.values)
    return evidence


def _shared_conventions(origins: Sequence[Origin]) -> Conventions:
    written = {origin.conventions for origin in origins if not _is_respelled(origin)}
    shared = written.pop() if len(written) == 1 else Conventions()
    return replace(shared, decimal_comma=None, only_date_format=False) if any(map(_is_respelled, origins)) else shared


def _locate(origins: Sequence[Origin], text: str) -> Place:
    places = [origin.locate(text) for origin in origins if origin.locate]
    return next((place for place in places if place.line), places[0])


@dataclass(eq=False)
class _Pooled(Origin):
    """Text from several columns. One of them never decides how the cells of another are read."""

    parts: Sequence[Origin] = field(default_factory=list)
    has_typed_numbers: bool = False

    def reading(self, family: Family) -> Reading:
        pooled = super().reading(family)
        if pooled.ambiguous or not pooled.fitting:
            return pooled
        unproved = pooled.spelled and not self.settled
        doubts = [pooled.example] if unproved or (pooled.decimal_comma and self.has_typed_numbers) else []
        for part in self.parts:
            own = part.reading(family)
            if _is_respelled(part):
                own = Reading(own.type, own.fitting, example=pooled.example)
            if own.fitting and (own.ambiguous or _disagree(own, pooled)):
                doubts.insert(0, own.ambiguous or own.example)
        return replace(pooled, ambiguous=doubts[0]) if doubts else pooled

    def _learn(self, value: str, ask: Ask) -> None:
        super()._learn(value, ask)
        unsettled = [part for part in dict.fromkeys(_sources(self)) if not part.settled]
        for part, survey in zip(unsettled, ask([part._survey() for part in unsettled]), strict=True):
            part.evidence.learn(survey)


def _sources(origin: Origin) -> Iterator[Origin]:
    for part in origin.parts if isinstance(origin, _Pooled) else ():
        yield from (part, *_sources(part))


def _disagree(own: Reading, pooled: Reading) -> bool:
    marked = own.type != INTEGER or own.spelled
    return (marked and own.decimal_comma != pooled.decimal_comma) or not set(own.formats) <= set(pooled.formats)
