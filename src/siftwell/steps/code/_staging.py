"""Hands a step's inputs to outside code as Parquet files, and takes its result back."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from siftwell.formats.typed import write_parquet
from siftwell.formats.writer import WriteOptions
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Role, Value
from siftwell.sql.tables import ParquetFile
from siftwell.sql.types import Type
from siftwell.steps.context import Context, scope_of

_BYTES_PER_ROW = 40  # roughly, once compressed


class Staged(NamedTuple):
    columns: dict[str, Type]
    file: ParquetFile | None  # None while the workflow is only checked


def stage(context: Context, inputs: Sequence[str], needs: Callable[[str], bool] = lambda column: True) -> list[Staged]:
    """Each input, with the columns that are needed in their proven types."""
    queries, staged = [], []
    for index, reference in enumerate(inputs):
        scope = scope_of(context, reference)
        scope.expose({name: value for name, value in scope.input.columns.items() if needs(name)} or scope.input.columns)
        relation = write_parquet(scope, WriteOptions()).relation
        file = ParquetFile(context.knowledge.remember(("staged", index), context.tools.scratch_file))
        queries.append(Query(relation, file))
        types = {name: value.type for name, value in relation.columns.items()}
        staged.append(Staged(types, None if context.checking else file))
    if not context.checking:
        context.ask("inputs", *queries)
    return staged


def result_in(file: ParquetFile, columns: Mapping[str, Type]) -> Relation:
    rows = file.path.stat().st_size / _BYTES_PER_ROW if file.path.exists() else 0
    stored = Relation.stored(file, columns, rows)
    declared = {name: Value(value.expr, value.type, Role.DECLARED) for name, value in stored.columns.items()}
    return Relation(stored.node, declared, stored.order)
