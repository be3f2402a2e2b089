"""Hands a step's inputs to outside code as Parquet files, and takes its result back."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from siftwell.errors import SiftwellError
from siftwell.formats.writer import in_proven_types
from siftwell.sql.expr import NULL, call
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Role, Value, loosely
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
        columns = in_proven_types(scope)
        if texts := [name for name, value in columns.items() if value.type == TEXT and orders_by(name)]:
            queries.append(_in_order(scope_of(context, reference), texts))
        file = ParquetFile(context.knowledge.remember(("staged", index), context.tools.scratch_file))
        # Parquet cannot keep names that differ only in case.
        names = columns if len(set(map(str.lower, columns))) == len(columns) else map(str, range(len(columns)))
        queries.append(Query(scope.relation(dict(zip(names, columns.values(), strict=True))), file))
        types = {name: value.type for name, value in columns.items()}
        staged.append(Staged(types, None if context.checking else file))
    if not context.checking:
        context.ask("inputs", *queries)
    return staged


def _in_order(scope: Scope, names: Sequence[str]) -> Query:
    values = [scope.strictly(partial(views.ordered, scope, scope.input.column(name))) for name in names]
    return Query(scope.relation({}).totals(**{str(index): call("count", one) for index, one in enumerate(values)}))


@contextmanager
def unless_types_are_open(context: Context, inputs: Sequence[str], code: str) -> Iterator[None]:
    """A check reads only the start of a file. If a column that the code names has no type there, it cannot judge."""
    try:
        yield
    except SiftwellError:
        if context.checking and any(loosely(name) in loosely(code) for name in _of_open_type(context, inputs)):
            context.ask("types")  # at which a check goes no further
        raise


def _of_open_type(context: Context, inputs: Sequence[str]) -> Iterator[str]:
    for reference in inputs:
        for name, value in context.input(reference).columns.items():
            if value.origin and value.type == TEXT and not value.origin.settled:
                reading = value.origin.likeliest
                if reading.ambiguous or not value.origin.evidence.values:
                    yield name


def result_in(context: Context, inputs: Sequence[str], file: ParquetFile, columns: Mapping[str, Type]) -> Relation:
    """Its text is like any computed text, in which numbers sort as such, unless it came in declared as text."""
    declared = {
        name
        for reference in inputs
        for name, value in context.input(reference).columns.items()
        if value.role is Role.DECLARED
    }
    roles = {name: Role.DECLARED if name in declared else Role.COMPUTED for name in columns}
    rows = file.path.stat().st_size / _BYTES_PER_ROW if file.path.exists() else 0
    return Relation.stored(file, {name: Value(NULL, type, roles[name]) for name, type in columns.items()}, rows)
