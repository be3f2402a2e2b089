"""Puts what Python found out about each distinct value back beside the rows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from siftwell.engines.duckdb import empty_table
from siftwell.sql.expr import Ref, present
from siftwell.sql.nodes import Aggregate, Join, Node
from siftwell.sql.relation import Relation, SortKey, Value
from siftwell.sql.tables import ArrowInput
from siftwell.sql.types import TEXT, Type

if TYPE_CHECKING:
    import pyarrow


def distinct_texts(node: Node, text: Ref) -> Relation:
    """Each text once, in order, in the column `text`."""
    return Relation(Aggregate(node, (text,), {}), {"text": Value(text, TEXT)}, (SortKey(text),)).where(present(text))


def with_answers(
    rows: Relation, text: Ref, answers: pyarrow.Table | Relation | None, kinds: Mapping[str, Value | Type]
) -> tuple[Relation, Mapping[str, Value]]:
    """The rows and, for each, its answers. The first of the answers' columns holds the texts, each once.

    Without answers, as when a workflow is only checked, there are just their columns.
    """
    if answers is None:
        answers = empty_table({name: like if isinstance(like, Type) else like.type for name, like in kinds.items()})
    stored = answers if isinstance(answers, Relation) else Relation.stored(ArrowInput(answers), kinds, len(answers))
    refs = [value.ref for value in stored.columns.values()]
    return replace(rows, node=Join(rows.node, stored.node, "LEFT", ((text, refs[0]),), frozenset(refs))), stored.columns
