"""Columns that are restricted to the values of a dataset's column. Reading it is a user's query."""

from __future__ import annotations

from contextlib import closing
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import Connection

from siftwell.catalog import database, spaces
from siftwell.catalog.spaces import SpaceInfo
from siftwell.datasets import batches, storage, store
from siftwell.datasets.reading import rows_of
from siftwell.review import values
from siftwell.review.layout import ReviewColumn, ReviewLookup
from siftwell.sql.coerce import as_text
from siftwell.sql.knowledge import Knowledge
from siftwell.sql.planner import Query
from siftwell.sql.scope import Scope


def require(db: Connection, space: SpaceInfo, lookup: ReviewLookup) -> None:
    store.get(db, space, lookup.dataset).schema.column(lookup.column)


def _allowed(space: str, lookup: ReviewLookup) -> pa.Array:
    with database.reading() as db:
        dataset = store.get(db, spaces.get(db, space), lookup.dataset)
        held = batches.current(db, dataset, database.now())
    column = dataset.schema.column(lookup.column)
    kept = _kept(dataset.folder, column.id, column.shown_type, tuple(batch.stored_as for batch in held))
    if not kept:
        from siftwell.engines.duckdb import DuckDBEngine

        with closing(DuckDBEngine()) as engine:
            knowledge = Knowledge(database.now(), engine.evaluate)
            scope = Scope(rows_of(knowledge, dataset, [(batch, storage.here(batch.path)) for batch in held]), knowledge)
            texts = scope.relation({"value": as_text(scope, scope.input.columns[column.name])})
            kept.append(pc.unique(engine.compute([Query(texts)])[0].arrow()[0].cast(pa.string())).drop_null())
    return kept[0]


@lru_cache(16)
def _kept(*state: object) -> list[pa.Array]:
    """A place for the values, for as long as the dataset stays as it is."""
    return []


def outside(space: str, column: ReviewColumn, texts: values.Texts) -> values.Texts:
    """Which of these are of the column's type, but not in its lookup."""
    assert column.lookup
    ranks, allowed = (values.ranks(column.type, some) for some in (texts, _allowed(space, column.lookup)))
    return pc.and_(pc.is_valid(ranks), pc.invert(pc.is_in(ranks, allowed.drop_null())))


def choices(space: str, lookup: ReviewLookup, search: str, limit: int) -> list[str]:
    allowed = _allowed(space, lookup)
    found: list[str] = allowed.filter(pc.match_substring(allowed, search, ignore_case=True))[:limit].to_pylist()
    return found
