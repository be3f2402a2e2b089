"""Hands a step's inputs to outside code as Parquet files, and takes its result back."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from siftwell.formats.typed import write_parquet
from siftwell.formats.writer import WriteOptions
from siftwell.sql.expr import call
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Role, Value
from siftwell.sql.scope import Scope
from siftwell.sql.tables import ParquetFile
from siftwell.sql.text import views
from siftwell.sql.types import TEXT, Type
from siftwell.steps.context import Context, scope_of

_BYTES_PER_ROW = 40  # roughly, once compressed


class Staged(NamedTuple):
    columns: dict[str, Type]
    file: ParquetFile | None  # None while the workflow is only checked


def stage(
    context: Context,
    inputs: Sequence[str],
    needs: Callable[[str], bool] = lambda column: True,
    orders_by: Callable[[str], bool] = lambda column: False,
) -> list[Staged]:
    """Each input, with the columns that are needed in their proven types.

    A stray word makes text of a column of numbers. If that is to be put in order, the run stops and names the word.
    """
    queries, staged = [], []
    for index, reference in enumerate(inputs):
        scope = scope_of(context, reference)
        scope.expose({name: value for name, value in scope.input.columns.items() if needs(name)} or scope.input.columns)
        relation = write_parquet(scope, WriteOptions()).relation
        if texts := [name for name, value in relation.columns.items() if value.type == TEXT and orders_by(name)]:
            queries.append(_in_order(scope_of(context, reference), texts))
        file = ParquetFile(context.knowledge.remember(("staged", index), context.tools.scratch_file))
        queries.append(Query(relation, file))
        types = {name: value.type for name, value in relation.columns.items()}
        staged.append(Staged(types, None if context.checking else file))
    if not context.checking:
        context.ask("inputs", *queries)
    return staged


def _in_order(scope: Scope, names: Sequence[str]) -> Query:
    values = [scope.strictly(partial(views.ordered, scope, scope.input.column(name))) for name in names]
    return Query(scope.relation({}).totals(**{str(index): call("count", one) for index, one in enumerate(values)}))


def result_in(file: ParquetFile, columns: Mapping[str, Type]) -> Relation:
    rows = file.path.stat().st_size / _BYTES_PER_ROW if file.path.exists() else 0
    stored = Relation.stored(file, columns, rows)
    declared = {name: Value(value.expr, value.type, Role.DECLARED) for name, value in stored.columns.items()}
    return Relation(stored.node, declared, stored.order)
