"""A table without rows."""

from collections.abc import Mapping

from siftwell.sql.expr import NULL, cast
from siftwell.sql.knowledge import Knowledge
from siftwell.sql.nodes import Series
from siftwell.sql.relation import Relation, Role, SortKey, Value
from siftwell.sql.scope import Scope
from siftwell.sql.types import Type


def no_rows(knowledge: Knowledge, types: Mapping[str, Type]) -> Relation:
    nothing = Series(0)
    scope = Scope(Relation(nothing, {}, (SortKey(nothing.number),)), knowledge)
    return scope.relation({name: Value(cast(NULL, type), type, Role.DECLARED) for name, type in types.items()})
