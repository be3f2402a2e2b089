"""Reads a table or a query: all of it, what is new by a watermark, or its first rows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing

from siftwell.connections.databases.model import Column, Selection, Statement, Table
from siftwell.connections.databases.session import Chunk, Session
from siftwell.connections.databases.spool import Spool
from siftwell.connections.databases.watermark import Watermark
from siftwell.errors import WorkflowError, quoted

_READING = ("select", "with", "values", "table")


def columns_of(session: Session, origin: Table | Statement) -> dict[str, Column]:
    if isinstance(origin, Table):
        return dict(origin.columns)
    if origin.verb not in _READING:
        raise WorkflowError("A `query` starts with SELECT or WITH.")
    columns = session.columns_of(origin)
    if repeated := [name for name, count in Counter(column.name for column in columns).items() if count > 1]:
        raise WorkflowError(f"The query has two columns named {quoted(repeated[0])}.", "Rename one with AS.")
    return {column.name: column for column in columns}


def read(session: Session, selection: Selection, watermark: Watermark | None, spool: Spool) -> None:
    with closing(session.read(watermark.marked(selection) if watermark else selection)) as chunks:
        fresh = watermark.new_among(chunks, selection) if watermark else chunks
        spool.fill(_first(fresh, selection.limit) if selection.limit else fresh)


def _first(chunks: Iterable[Chunk], rows: int) -> Iterator[Chunk]:
    for chunk in chunks:
        yield chunk[:rows]
        if (rows := rows - len(chunk)) <= 0:
            return
