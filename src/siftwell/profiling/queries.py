"""Small helpers for the queries of a profile."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from siftwell.engines import Answer
from siftwell.sql.expr import Expr, Ref, call, cast
from siftwell.sql.knowledge import Knowledge, Rows
from siftwell.sql.nodes import Aggregate, Join, Measure
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Value
from siftwell.sql.scope import Scope
from siftwell.sql.tables import ArrowInput
from siftwell.sql.types import FLOAT, INTEGER, Type

# What one set of figures is about: a column's number and, in a breakdown, the key of a part.
Slot: TypeAlias = tuple[Any, ...]


class Asking(Protocol):
    def __call__(self, key: Hashable, *queries: Query) -> list[Answer]: ...


@dataclass(frozen=True)
class Means:
    """What a run lends to a profile."""

    knowledge: Knowledge
    ask: Asking
    scratch_file: Callable[[], Path]

    def scope(self, relation: Relation) -> Scope:
        return Scope(relation, self.knowledge)


def grouped(scope: Scope, keys: Mapping[str, Value], **measures: Value) -> Relation:
    stored = {name: value.at(scope.let(value)) for name, value in keys.items()}
    results = {name: Value(Ref(), value.type) for name, value in measures.items()}
    defined = {results[name].ref: Measure(value.bare) for name, value in measures.items()}
    refs = tuple(dict.fromkeys(value.ref for value in stored.values()))
    return Relation(Aggregate(scope.node, refs, defined), stored | results)


def picked(relation: Relation, *names: str) -> dict[str, Value]:
    """The columns that say which slot a row belongs to, and then these."""
    return {name: relation.columns[name] for name in ("column", "part", *names) if name in relation.columns}


def total(counts: Expr) -> Value:
    return Value(cast(call("coalesce", call("sum", counts), 0), INTEGER), INTEGER)


def least(value: Value) -> Value:
    return Value(call("min", value), value.type)


def most(value: Value) -> Value:
    return Value(call("max", value), value.type)


def by_slot(relation: Relation, answer: Answer) -> dict[Slot, Rows]:
    width = len(picked(relation))
    found: dict[Slot, Rows] = defaultdict(list)
    for row in answer.rows():
        found[row[:width]].append(row[width:])
    return found


def table_of(columns: Mapping[str, Value | Type], rows: Iterable[Sequence[Any]]) -> Relation:
    """Rows of text, integers and floats as a relation. By way of JSON, since pyarrow.array() imports pandas."""
    import pyarrow
    import pyarrow.json

    types = {"text": pyarrow.string(), "integer": pyarrow.int64(), "float": pyarrow.float64()}
    kinds = [(like if isinstance(like, Type) else like.type).kind for like in columns.values()]
    schema = pyarrow.schema([(str(index), types[kind]) for index, kind in enumerate(kinds)])
    lines = [json.dumps(dict(enumerate(row))) for row in rows]
    text = "\n".join([*lines, "{}"]).encode()  # a reader wants at least one line
    table = pyarrow.json.read_json(
        pyarrow.BufferReader(text),
        pyarrow.json.ReadOptions(use_threads=False, block_size=len(text) + 1),
        pyarrow.json.ParseOptions(explicit_schema=schema),
    )
    return Relation.stored(ArrowInput(table.slice(0, len(lines))), columns, len(lines))


def with_settings(means: Means, sizes: Relation, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> Scope:
    """The sizes of some slots beside further floats. Each of `rows` is a slot, a family and those floats."""
    keys = picked(sizes, "family")
    settings = table_of({**keys, **dict.fromkeys(names, FLOAT)}, rows)
    pairs = tuple((keys[key].ref, settings.columns[key].ref) for key in keys)
    node = Join(sizes.node, settings.node, "INNER", pairs, frozenset(value.ref for value in settings.columns.values()))
    return means.scope(Relation(node, {**settings.columns, **sizes.columns}))
