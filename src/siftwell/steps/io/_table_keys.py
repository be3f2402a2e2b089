"""Finding a key that several rows have."""

from __future__ import annotations

from collections.abc import Sequence

from siftwell.errors import quoted
from siftwell.sql.expr import Ref, sql
from siftwell.sql.nodes import Aggregate, Measure
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, SortKey, Value
from siftwell.sql.types import INTEGER


def repeated_key(rows: Relation, names: Sequence[str]) -> Query:
    """The least such key, if there is one, and then its number of rows."""
    keys, count = [rows.columns[name] for name in names], Ref()
    groups = Aggregate(rows.node, tuple(dict.fromkeys(key.ref for key in keys)), {count: Measure(sql("count(*)"))})
    columns = {f"v{index}": value for index, value in enumerate([*keys, Value(count, INTEGER)])}
    return Query(Relation(groups, columns).where(sql("({0} > 1)", count)).first(1, [SortKey(key.ref) for key in keys]))


def shown_key(names: Sequence[str], values: Sequence[object]) -> str:
    return ", ".join(f"{name} = {quoted(str(value))}" for name, value in zip(names, values, strict=True))
