"""Pages of a dataset as JSON. The engine writes each row's text.

The first page is computed by itself. For later ones the whole answer is computed once and kept for a while, so reading
all of it takes two passes however many pages there are, and a load in the meantime does not disturb the reader.
"""

from __future__ import annotations

import itertools
import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.parquet

from siftwell.access.refusals import Refusal
from siftwell.catalog import database
from siftwell.datasets import batches, storage
from siftwell.datasets.batches import Batch
from siftwell.datasets.reading import rows_of
from siftwell.engines import Answer, PlanAgain
from siftwell.engines.attempts import attempt, plans
from siftwell.engines.duckdb import DuckDBEngine
from siftwell.errors import quoted, unknown
from siftwell.odata import filters
from siftwell.odata.model import EntitySet
from siftwell.odata.options import Bookmark, Options
from siftwell.runs.limits import memory_bytes
from siftwell.runs.preview import cache
from siftwell.runs.workspace import file_errors
from siftwell.sql.coerce import as_text
from siftwell.sql.expr import Constant, Expr, call, case, cast, equal, joined, op, present, sql, when
from siftwell.sql.knowledge import Knowledge
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Role, Value
from siftwell.sql.scope import Scope
from siftwell.sql.tables import ParquetFile
from siftwell.sql.text import views
from siftwell.sql.types import INTEGER, TEXT

_PAGE_ROWS = 50_000
_PAGE_CELLS = 1_000_000
_GROUP_ROWS = 8192
_KEYS_PER_BATCH = 10**10
_SPECIAL_FLOATS = {"inf": '"INF"', "-inf": '"-INF"', "nan": '"NaN"', "-nan": '"NaN"'}


class Gone(Refusal):
    http_status = 410

    def __init__(self, name: str) -> None:
        super().__init__(f"{quoted(name)} has changed while it was being read.", "Start again from the first page.")


@dataclass(frozen=True)
class Page:
    rows: str  # JSON objects, with commas between them
    count: int | None
    next: Bookmark | None


def page(entities: EntitySet, options: Options) -> Page:
    with database.reading() as db:
        held = batches.current(db, entities.dataset, database.now())
    start = options.bookmark or Bookmark(held[-1].number if held else 0, _state(entities, held), 0)
    held = [batch for batch in held if batch.number <= start.last_batch]
    usual = max(1, min(_PAGE_ROWS, _PAGE_CELLS // len(options.select or entities.properties)))
    size = min(usual, options.page_rows or usual)
    # One row more shows whether another page follows.
    wanted = size + 1 if options.top is None else max(0, min(size + 1, options.top - start.sent))
    offset = options.skip + start.sent
    with file_errors():
        if offset < usual and not options.bookmark:
            rows, count = _first(entities, held, options, offset + wanted if wanted else 0)
            rows = rows[offset:]
        else:
            rows, count = _read(_kept(entities, held, options, start.state), offset, wanted)
    following = start._replace(sent=start.sent + size) if len(rows) > size else None
    return Page(",".join(rows[:size]), count if options.count else None, following)


def _state(entities: EntitySet, held: Sequence[Batch]) -> str:
    return cache.digest(_shape(entities), [batch.stored_as for batch in held])[:16]


def _shape(entities: EntitySet) -> object:
    return entities.dataset.folder, [(name, one.id, one.type) for name, one in entities.properties.items()]


def _first(entities: EntitySet, held: Sequence[Batch], options: Options, limit: int) -> tuple[list[str], int]:
    """In one statement, all the rows would be held for the two queries to share."""
    with _computing(entities, held, options) as (compute, _):
        rows = compute(lambda rows: Query(rows, limit=limit)).arrow().column(0).to_pylist()
        if options.count and len(rows) == limit:
            return rows, compute(lambda rows: Query(rows.totals(rows=sql("count(*)")))).rows()[0][0]
    return rows, len(rows)


def _kept(entities: EntitySet, held: Sequence[Batch], options: Options, state: str) -> Path:
    key = cache.digest(
        _shape(entities), state, options.select, options.filter, options.orderby, options.numbers_as_text
    )
    file = cache.folder() / f"{key}.parquet"
    with cache.alone(key):
        with suppress(FileNotFoundError):
            os.utime(file)
            return file
        if state != _state(entities, held):
            raise Gone(entities.name)
        cache.tidy()
        with _computing(entities, held, options) as (compute, scratch):
            compute(lambda rows: Query(rows, ParquetFile(scratch / "rows", group_rows=_GROUP_ROWS)))
            return (scratch / "rows").replace(file)


def _read(path: Path, offset: int, limit: int) -> tuple[list[str], int]:
    with pyarrow.parquet.ParquetFile(path) as file:
        sizes = (file.metadata.row_group(group).num_rows for group in range(file.num_row_groups))
        starts = list(itertools.accumulate(sizes, initial=0))
        spans = enumerate(itertools.pairwise(starts))
        if not (groups := [group for group, (start, end) in spans if start < offset + limit and offset < end]):
            return [], starts[-1]
        return file.read_row_groups(groups).column(0).slice(offset - starts[groups[0]], limit).to_pylist(), starts[-1]


@contextmanager
def _computing(
    entities: EntitySet, held: Sequence[Batch], options: Options
) -> Iterator[tuple[Callable[[Callable[[Relation], Query]], Answer], Path]]:
    """Gives a function that computes some query of the answer, and a folder for scratch files."""
    with (
        TemporaryDirectory(dir=cache.folder()) as scratch,
        closing(DuckDBEngine(Path(scratch, "spill"), memory_bytes(None))) as engine,
    ):
        files = [(batch, Path(scratch, str(batch.number))) for batch in held]
        try:
            storage.fetch(batch.path for batch in held)
            for batch, link in files:
                storage.link(batch.path, link)
        except FileNotFoundError:
            raise Gone(entities.name) from None
        knowledge = Knowledge(database.now(), engine.evaluate)

        def compute(query: Callable[[Relation], Query]) -> Answer:
            for _ in plans():
                with suppress(PlanAgain):
                    rows = _answer(knowledge, entities, files, options)
                    return attempt(engine, knowledge, [query(rows)])[0]
            raise AssertionError("plans never run out quietly")

        yield compute, Path(scratch)


def _answer(
    knowledge: Knowledge, entities: EntitySet, files: Sequence[tuple[Batch, Path]], options: Options
) -> Relation:
    rows = _typed(knowledge, entities, files)
    if options.filter is not None:
        scope = Scope(rows, knowledge)
        test = scope.let(filters.condition(scope, rows.columns, options.filter))
        rows = scope.relation(rows.columns).where(test)
    scope = Scope(rows, knowledge)
    order = [] if options.orderby is None else filters.ordering(scope, rows.columns, options.orderby)
    chosen = options.select or ("*",)
    if strays := [name for name in chosen if name not in (*rows.columns, "*")]:
        raise unknown("property", strays[0], rows.columns)
    parts: list[Expr] = []
    for name in (name for name in rows.columns if name in chosen or "*" in chosen):
        value = _json(scope, rows.columns[name], numbers_as_text=options.numbers_as_text)
        parts += [Constant(("," if parts else "{") + json.dumps(name) + ":"), call("coalesce", value, "null")]
    return scope.relation({"row": Value(call("concat", *parts, "}"), TEXT)}, [*order, *rows.order])


def _typed(knowledge: Knowledge, entities: EntitySet, files: Sequence[tuple[Batch, Path]]) -> Relation:
    """Each property in the type that `$metadata` gives it. A row's key is its batch and its place there."""
    rows = rows_of(knowledge, entities.dataset, files)
    scope, values = Scope(rows, knowledge), {}
    for name, column in entities.properties.items():
        value = rows.columns[column.name]
        if column.type.family in ("list", "record"):
            value = as_text(scope, value)
        elif column.type.family == "number":
            value = views.proven(scope, value)
        values[name] = Value(value.bare, value.type, Role.DECLARED, label=quoted(name))
    *turn, position = (key.ref for key in rows.order)
    firsts = [batch.number * _KEYS_PER_BATCH for batch, _ in files] or [0]
    first = op("item_at", sql("({0} + 1)", *turn), joined(", ", firsts, "{}")) if turn else firsts[0]
    key = Value(sql("({0} + {1})", cast(first, INTEGER), position), INTEGER, label=quoted(entities.key))
    return scope.relation({**values, entities.key: key})


def _json(scope: Scope, value: Value, *, numbers_as_text: bool) -> Expr:
    text: Expr = as_text(scope, value)
    match value.type.kind:
        case "float":
            text = scope.let(text)
            return case([(equal(text, word), Constant(ours)) for word, ours in _SPECIAL_FLOATS.items()], text)
        case "boolean":
            return text
        case "integer" | "decimal" if not numbers_as_text:
            return text
        case "datetime":
            text = sql("({0} || {1})", call("replace", text, " ", "T"), "Z")
    return when(present(value), op("json_text", text))
