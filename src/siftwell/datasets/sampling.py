"""Some values of each column of stored batches, to recognise them by."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from siftwell.catalog.database import now
from siftwell.datasets import storage
from siftwell.datasets.batches import Batch
from siftwell.datasets.reading import rows_of
from siftwell.datasets.store import DatasetInfo
from siftwell.datasets.tagging.recognise import SAMPLE_ROWS, sample_of, sample_query
from siftwell.engines.duckdb import DuckDBEngine
from siftwell.sql.expr import present
from siftwell.sql.knowledge import Knowledge
from siftwell.sql.relation import Relation, Role, Value
from siftwell.sql.scope import Scope
from siftwell.sql.tables import ParquetFile

_LATEST_BATCHES = 20


def of_file(file: Path, columns: Mapping[str, Value]) -> dict[str, list[str]]:
    like = {name: Value(value.expr, value.type, Role.DECLARED) for name, value in columns.items()}
    return _sample(lambda knowledge: Relation.stored(ParquetFile(file), like, 0), SAMPLE_ROWS)


def of_dataset(
    dataset: DatasetInfo, batches: Sequence[Batch], rows: int = SAMPLE_ROWS, having: str | None = None
) -> dict[str, list[str]]:
    """From the latest batches. `having` names a column in which the rows must have a value."""

    def relation(knowledge: Knowledge) -> Relation:
        files = [(batch, storage.here(batch.path)) for batch in reversed(batches[-_LATEST_BATCHES:])]
        table = rows_of(knowledge, dataset, files)
        return table.where(present(table.column(having))) if having else table

    return _sample(relation, rows)


def _sample(relation: Callable[[Knowledge], Relation], rows: int) -> dict[str, list[str]]:
    with closing(DuckDBEngine()) as engine:
        knowledge = Knowledge(now(), engine.evaluate)
        table = relation(knowledge)
        [answer] = engine.compute([sample_query(Scope(table, knowledge), rows)])
        return sample_of(list(table.columns), answer.rows())
