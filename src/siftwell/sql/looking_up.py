"""Gives each row the columns of the one row of a table that has its key."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from siftwell.sql.coerce import as_text
from siftwell.sql.expr import NULL, Expr, cast, joined, op, present, when
from siftwell.sql.knowledge import Ask, Check, Rows
from siftwell.sql.nodes import Join, estimated_rows
from siftwell.sql.planner import Query
from siftwell.sql.relation import SortKey, Value
from siftwell.sql.scope import Scope
from siftwell.sql.sides import Side, key_pairs
from siftwell.sql.types import TEXT, Type

MANY_ROWS = 100_000  # from here on, sorting the rows back after a join costs more than planning twice
_FEW_CELLS = 5000  # that can be written into a query
_FEW_CHARACTERS = 200_000


class Found(NamedTuple):
    """`scope` has the rows that looked, in their order. The columns are missing where `matched` is false."""

    scope: Scope
    columns: dict[str, Value]
    matched: Expr


def look_up(scope: Scope, keys: Sequence[Value], table: Scope, table_keys: Sequence[Value]) -> Found:
    """No key may be repeated in the table."""
    return _among_constants(scope, keys, table, table_keys) or _by_join(scope, keys, table, table_keys)


def _by_join(scope: Scope, keys: Sequence[Value], table: Scope, table_keys: Sequence[Value]) -> Found:
    side = Side(table, table_keys, table.input.columns)
    pairs = key_pairs([key.at(scope.let(key)) for key in keys], side.keys)
    rows = replace(scope.input, node=Join(scope.node, side.node, "LEFT", pairs, side.refs))
    return Found(Scope(rows, scope.knowledge), side.columns, present(side.marker))


@dataclass
class _Contents:
    """What a small table is assumed to hold, as text. The key comes first in each row."""

    types: tuple[Type, ...] = ()
    rows: Rows | None = None
    unfit: bool = False

    def holds(self, rows: Rows) -> bool:
        if rows == self.rows:
            return True
        texts = [cell for row in rows for cell in row if cell]
        too_large = len(rows) * len(self.types) > _FEW_CELLS or sum(map(len, texts)) > _FEW_CHARACTERS
        self.rows, self.unfit = rows, not rows or too_large or any("\0" in text for text in texts)
        return False


def _among_constants(scope: Scope, keys: Sequence[Value], table: Scope, table_keys: Sequence[Value]) -> Found | None:
    """A join shuffles the rows. A small table is written into the query instead, and checked in the same pass."""
    knowledge, key, columns = scope.knowledge, table_keys[0], table.input.columns
    types = (key.type, *(value.type for value in columns.values()))
    if len(keys) > 1 or key.type != TEXT or any(type.family in ("list", "record") for type in types):
        return None
    small = estimated_rows(table.node) <= _FEW_CELLS and estimated_rows(scope.node) >= MANY_ROWS
    contents = knowledge.remember(("contents", knowledge.setting), _Contents)
    if not (small and scope.relation({}).arrives_in_order and not contents.unfit and knowledge.take_shortcut()):
        return None
    if contents.types != types:
        contents.types, contents.rows = types, None

    order = [SortKey(table.let(key))]
    texts = [value if value.type == TEXT else as_text(table, value) for value in (key, *columns.values())]
    whole = table.relation({str(index): text for index, text in enumerate(texts)}, order)
    listed = whole.where(present(order[0].ref)).first(_FEW_CELLS + 1, order)
    knowledge.checks[id(contents)] = Check(Query(listed), contents.holds)
    if contents.rows is None:

        def learn(value: str, ask: Ask) -> None:
            contents.holds(ask([listed])[0])

        place = scope.let(when(present(keys[0]), knowledge.alarm("", learn), 0))
        unknown = {name: value.at(when(present(place), cast(NULL, value.type))) for name, value in columns.items()}
        return Found(scope, unknown, present(place))

    known_keys, *cells = zip(*contents.rows, strict=True)
    place = scope.let(op("place_among", keys[0], joined(", ", known_keys, "{}")))
    found = {}
    for (name, value), own in zip(columns.items(), cells, strict=True):
        item = op("item_at", place, joined(", ", [cast(cell, value.type) for cell in own], "{}"))
        found[name] = value.at(scope.let(item))
    return Found(scope, found, present(place))
