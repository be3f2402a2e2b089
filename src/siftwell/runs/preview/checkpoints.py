"""Keeps the outputs of a slow step, such as a match, so that editing the steps after it does not repeat it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel

from siftwell.engines import Answer
from siftwell.runs.preview import cache
from siftwell.sql.expr import NULL
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Role, Value
from siftwell.sql.tables import ParquetFile
from siftwell.sql.text.spellings import Conventions
from siftwell.sql.types import Type

SLOW_SECONDS = 1.0


class _Column(BaseModel):
    type: Type
    role: Role
    tags: tuple[str, ...]


class _Rows(BaseModel):
    file: str
    count: int
    columns: dict[str, _Column]

    def relation(self) -> Relation:
        like = {name: Value(NULL, column.type, column.role) for name, column in self.columns.items()}
        rows = Relation.stored(ParquetFile(cache.folder() / self.file), like, self.count)
        tagged = {name: replace(value, tags=self.columns[name].tags) for name, value in rows.columns.items()}
        return replace(rows, columns=tagged)


class Checkpoint(cache.Kept):
    ports: dict[str, _Rows]

    def is_there(self) -> bool:
        return all((cache.folder() / rows.file).exists() for rows in self.ports.values())

    def relations(self) -> dict[str, Relation]:
        return {port: rows.relation() for port, rows in self.ports.items()}


def can_keep(ports: Mapping[str, Relation]) -> bool:
    """How text from a file reads depends on that file, which a copy of the rows would not know."""

    def stands_alone(value: Value) -> bool:
        conventions = value.origin.conventions if value.origin else value.conventions
        is_typed = value.role in (Role.COMPUTED, Role.DECLARED) and value.type.kind != "missing"
        return is_typed and conventions in (None, Conventions())

    return all(rows.columns and all(map(stands_alone, rows.columns.values())) for rows in ports.values())


def keep(
    key: str,
    ports: Mapping[str, Relation],
    origin: cache.Kept,
    compute: Callable[[Sequence[Query]], list[Answer]],
    scratch_file: Callable[[], Path],
) -> Checkpoint:
    files = {port: scratch_file() for port in ports}
    queries = [Query(_numbered(rows), ParquetFile(files[port])) for port, rows in ports.items()]
    kept = {
        port: _Rows(
            file=cache.take(files[port]),
            count=answer.count,
            columns={name: _Column(type=one.type, role=one.role, tags=one.tags) for name, one in rows.columns.items()},
        )
        for (port, rows), answer in zip(ports.items(), compute(queries), strict=True)
    }
    return cache.keep(key, Checkpoint(sources=origin.sources, state=origin.state, ports=kept))


def _numbered(rows: Relation) -> Relation:
    """Parquet cannot keep names that differ only in case."""
    return replace(rows, columns={f"c{index}": value for index, value in enumerate(rows.columns.values())})
