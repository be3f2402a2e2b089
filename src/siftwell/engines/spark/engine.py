"""Shares out a computation between Spark's SQL and the executors' own engines, and cuts it where that pays."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from siftwell.engines import Answer, duckdb_io
from siftwell.engines.duckdb import DuckDBEngine, empty_table
from siftwell.engines.spark import files, pieces, session, tasks
from siftwell.engines.spark.cutting import Cutter, Held, counted_scan, left_for_spark, row_wise_base, split_off_ending
from siftwell.engines.spark.inputs import Inputs
from siftwell.engines.spark.pieces import PieceEngine, Pieces
from siftwell.sql.dialects import DUCKDB, SPARK
from siftwell.sql.expr import Expr, Ref, cast
from siftwell.sql.nodes import Node, Scan, ancestry, estimated_rows
from siftwell.sql.planner import Query, plan, select_of
from siftwell.sql.relation import Relation, Value, clauses
from siftwell.sql.routines import called_in
from siftwell.sql.tables import Applied, ArrowInput, ParquetFile, Remote
from siftwell.sql.types import INTEGER, Type

if TYPE_CHECKING:
    import pyarrow
    from pyspark.sql import DataFrame

_FEW_ROWS = 200_000  # that small tables may give by being expanded
_views = itertools.count()


@dataclass
class _Progress:
    """How many jobs there will be is not known, so each takes a part of what is left of its query's share."""

    queries: int = 0
    done: int = 0
    shown: float = 0

    def at(self, tasks_done: float) -> float | None:
        if not self.queries:
            return None
        self.shown = max(self.shown, (self.done + 0.9 * tasks_done) / self.queries)
        return self.shown


class SparkEngine:
    """A cluster keeps its files under `remote`, if there is such a store, and otherwise in the run's folder."""

    def __init__(
        self, local: DuckDBEngine, scratch_file: Callable[[], Path], remote: Callable[[], Remote | None]
    ) -> None:
        self._local, self._scratch_file = local, scratch_file
        self._session = session.opened()
        self._views: list[str] = []
        self._progress = _Progress()
        self._sent: dict[tuple[Scan, frozenset[Ref]], str] = {}
        try:
            shared = (None if self._session.is_local else remote()) or self._new_folder()
            self._inputs = Inputs(self._session, local, scratch_file, shared)
            if not self._session.is_local:
                self._inputs.require_reach()
        except BaseException:
            self.close()
            raise

    def _new_folder(self) -> Path:
        (folder := self._scratch_file()).mkdir()
        return folder

    def close(self) -> None:
        self._session.close(self._views)

    def progress(self) -> float | None:
        return self._progress.at(self._session.tasks_done())

    def compute(self, queries: Sequence[Query]) -> list[Answer]:
        self._progress = _Progress(len(queries))
        with self._session.translating():
            self._few_rows = all(self._has_few_rows(query.relation.node) for query in queries)
            self._session.expect(few_rows=self._few_rows)
            answers = []
            for query in self._cut(queries):
                answers.append(self._answer(query))
                self._progress.done += 1
        return answers

    def _cut(self, queries: Sequence[Query]) -> list[Query]:
        return Cutter(self._is_large, self._keep, shares=not self._few_rows).cut(queries)

    def _has_few_rows(self, root: Node) -> bool:
        scans = [node for node in ancestry([root]) if isinstance(node, Scan)]
        return estimated_rows(root) <= _FEW_ROWS and all(
            self._has_few_rows(scan.table.rows.node) if isinstance(scan.table, Applied) else self._inputs.is_small(scan)
            for scan in scans
        )

    def _is_large(self, scan: Scan) -> bool:
        """Whether it is read in pieces."""
        if isinstance(scan.table, Held):
            return isinstance(scan.table.content, Pieces)
        return not isinstance(scan.table, Applied) and not self._inputs.is_small(scan)

    def _answer(self, query: Query) -> Answer:
        if output := query.output:
            self._inputs.kept.pop(output.path, None)
        if self._is_trifle(query.relation.node):
            return self._finished_here(query)
        if output is None or self._few_rows or query.limit is not None:
            table = self._frame(query).toArrow()
            rows = Relation.stored(ArrowInput(table), query.relation.columns, table.num_rows)
            return self._finished_here(Query(rows, output))
        types = {name: value.type for name, value in query.relation.columns.items()}
        frame, work = self._ending(query.relation)
        if isinstance(output, ParquetFile) and output.kept:
            parts = self._parts(frame, partial(tasks.keep, work, self._inputs.shared))
            self._inputs.kept[output.path] = self._inputs.of_parts(parts, self._schema_of(work, frame))
            return _written(sum(part.rows for part in parts))
        target = tasks.Target(output, types)
        if not (parts := self._parts(frame, partial(tasks.write, work, target, self._inputs.shared))):
            return self._finished_here(Query(Relation.stored(ArrowInput(empty_table(types)), types, 0), output))
        count, places = sum(part.rows for part in parts), [files.within(self._inputs.shared, one.name) for one in parts]
        if output.remote:
            [(size, digest)] = self._session.each(partial(tasks.join_remotely, target, output.remote), [places])
            return _written(count, (size, digest))
        tasks.join(target, places, output.path, self._new_folder())
        return _written(count)

    def _is_trifle(self, root: Node) -> bool:
        """Whether it is made of constants, or only counts the rows of a small table."""
        if scan := counted_scan(root):
            return not self._is_large(scan)
        return not any(isinstance(node, Scan) for node in ancestry([root]))

    def _finished_here(self, query: Query) -> Answer:
        if not query.output or not query.output.remote:
            return self._local.compute([query])[0]
        output = replace(query.output, path=self._scratch_file(), remote=None)
        [answer] = self._local.compute([replace(query, output=output)])
        return replace(answer, written=tasks.sent(output.path, query.output.remote))

    def _parts(self, frame: DataFrame, task: Callable[[tasks.Batches], Any]) -> list[tasks.Part]:
        return [tasks.Part(*part) for part in self._session.results(frame, task)]

    # Spark's part of the work.

    def _frame(self, query: Query) -> DataFrame:
        """With the columns v0, v1, ..."""
        planned = plan([left_for_spark(query, self._is_large)], SPARK, self._scan, keeps_stored_order=False)
        shared = ", ".join(f"{name} AS ({select})" for name, select in planned.shared.items())
        return self._session.sql(f"WITH {shared} {planned.selects[0]}" if shared else planned.selects[0])

    def _sorted(self, node: Node, refs: Sequence[Ref], order: Sequence[Expr]) -> DataFrame:
        wanted = {*refs, *(ref for clause in order for ref in clause.refs)}
        rows = select_of(
            left_for_spark(Query(Relation(node, {})), self._is_large).relation.node, wanted, SPARK, self._scan
        )
        by = f" ORDER BY {', '.join(map(SPARK.spell, order))}" if order else ""
        return self._session.sql(f"SELECT {', '.join(map(SPARK.spell, refs)) or '1'} FROM {rows}{by}")

    def _scan(self, scan: Scan, wanted: frozenset[Ref]) -> str:
        if (scan, wanted) not in self._sent:
            table = scan.table
            if isinstance(table, Held):
                assert isinstance(table.content, Node)
                frame = self._read(table.content, sorted(wanted))
            elif isinstance(table, Applied):
                frame = self._applied(table, scan.columns)
            else:
                frame = self._sent_along(scan, wanted)
            self._views.append(view := f"siftwell{next(_views)}")
            frame.createOrReplaceTempView(view)
            self._sent[scan, wanted] = view
        # Rows that are known to be in one partition are never shuffled.
        return f"SELECT {'/*+ COALESCE(1) */' if self._few_rows else ''} * FROM {self._sent[scan, wanted]}"

    def _sent_along(self, scan: Scan, wanted: frozenset[Ref]) -> DataFrame:
        types = {ref: type for ref, type in scan.columns.items() if ref in wanted} | {scan.position: INTEGER}
        columns = {SPARK.spell(ref): Value(ref, type) for ref, type in types.items()}
        table = self._local.compute([Query(Relation(scan, columns))])[0].arrow()
        return self._session.spark.createDataFrame(table, _in_spark(table.schema))

    def _read(self, node: Node, refs: Sequence[Ref]) -> DataFrame:
        numbers, work = self._on_pieces(node, {DUCKDB.spell(ref): ref for ref in refs})
        return self._mapped(numbers, partial(tasks.read, work), self._schema_of(work, numbers))

    def _applied(self, table: Applied, gives: Mapping[Ref, Type]) -> DataFrame:
        names = list(table.rows.columns)
        frame = self._frame(*self._cut([Query(table.rows)]))
        if keys := [f"v{names.index(name)}" for name in table.by]:
            frame = frame.repartition(*keys).sortWithinPartitions(*keys)
        schema = empty_table({SPARK.spell(ref): type for ref, type in gives.items()}).schema
        return self._mapped(frame, partial(tasks.apply, table.function, names, table.by), schema)

    def _mapped(self, frame: DataFrame, task: Callable[..., tasks.Batches], schema: pyarrow.Schema) -> DataFrame:
        """The task is given the schema as Spark wants it, and then the batches."""
        in_spark = _in_spark(schema)
        return self._session.mapped(frame, partial(task, _in_arrow(in_spark)), in_spark)

    def _keep(self, node: Node, refs: Sequence[Ref], order: Sequence[Expr]) -> Pieces:
        """Compute these columns, in this order, into Parquet."""
        work = None
        if not order and self._is_large_base(node):
            frame, work = self._on_pieces(node, {DUCKDB.spell(ref): ref for ref in refs})
        else:
            frame = self._sorted(node, refs, order)
        parts = self._parts(frame, partial(tasks.keep, work, self._inputs.shared))
        return self._inputs.of_parts(parts, self._schema_of(work, frame) if work else _in_arrow(frame.schema))

    # The part of the executors' own engines: whatever works row by row, just after a scan or before a write.

    def _is_large_base(self, node: Node) -> bool:
        return isinstance(base := row_wise_base(node), Scan) and self._is_large(base)

    def _ending(self, relation: Relation) -> tuple[DataFrame, tasks.Work]:
        """The last of the work, and the frame that it is to be called for."""
        values = {f"v{index}": cast(value, value.type) for index, value in enumerate(relation.columns.values())}
        if self._is_large_base(relation.node) and (relation.arrives_in_order or not relation.order):
            return self._on_pieces(relation.node, values)
        below, refs, ending = split_off_ending(relation)
        frame = self._sorted(below, refs, clauses(relation.order))
        return frame, _work(ending, values, Pieces([], _in_arrow(frame.schema)), brought=True)

    def _on_pieces(self, node: Node, values: Mapping[str, Expr]) -> tuple[DataFrame, tasks.Work]:
        scan = counted_scan(node) or row_wise_base(node)
        assert isinstance(scan, Scan)
        table = scan.table.content if isinstance(scan.table, Held) else self._inputs.pieces(scan)
        assert isinstance(table, Pieces)
        return self._session.numbers(len(table.pieces)), _work(node, values, table)

    def _schema_of(self, work: tasks.Work, frame: DataFrame) -> pyarrow.Schema:
        with PieceEngine.ready(work.routines) as db:
            pieces.show_nothing(db, work.table.schema if work.table else _in_arrow(frame.schema))
            return db.sql(work.select).to_arrow_table().schema


def _work(node: Node, values: Mapping[str, Expr], table: Pieces, *, brought: bool = False) -> tasks.Work:
    """`node` works row by row on a scan, which the table stands for."""
    columns: list[int] = []

    def scan_of(scan: Scan, wanted: frozenset[Ref]) -> str:
        places = {ref: index for index, ref in enumerate(scan.columns) if ref in wanted}
        columns.extend(places.values())
        items = dict(zip(places, _cells(scan, table, places), strict=True))
        items |= {scan.position: pieces.POSITION} if scan.position in wanted else {}
        return f"SELECT {_items((DUCKDB.spell(ref), item) for ref, item in items.items())} FROM {pieces.VIEW}"

    rows = select_of(node, {ref for value in values.values() for ref in value.refs}, DUCKDB, scan_of)
    select = f"SELECT {_items((name, DUCKDB.spell(value)) for name, value in values.items())} FROM {rows}"
    return tasks.Work(select, frozenset(called_in([select])), None if brought else table, columns)


def _items(named: Iterable[tuple[str, str]]) -> str:
    return ", ".join(f"{item} AS {name}" for name, item in named) or "true AS nothing"


def _cells(scan: Scan, table: Pieces, places: Mapping[Ref, int]) -> list[str]:
    if table.text:
        return [f"nullif(f{index}, '')" for index in places.values()]
    with PieceEngine.ready() as db:
        pieces.show_nothing(db, table.schema)
        stored = db.sql(f"FROM {pieces.VIEW}").types
    cells = []
    for ref, index in places.items():
        if isinstance(scan.table, Held) and "TIME_NS" not in str(stored[index]):  # Spark's kind of time
            cells.append(f"f{index}")
        else:
            label = duckdb_io.label_of(table.schema.names[index], table.label)
            cell = duckdb_io.in_our_type(f"f{index}", label, stored[index])
            cells.append(cell if isinstance(scan.table, Held) else f"CAST({cell} AS {DUCKDB.type(scan.columns[ref])})")
    return cells


def _in_spark(schema: pyarrow.Schema) -> Any:
    from pyspark.sql.pandas.types import from_arrow_schema

    return from_arrow_schema(schema, prefer_timestamp_ntz=True)


def _in_arrow(schema: Any) -> pyarrow.Schema:
    from pyspark.sql.pandas.types import to_arrow_schema

    return to_arrow_schema(schema, timezone="UTC")


def _written(count: int, remotely: tuple[int, str] | None = None) -> Answer:
    def no_rows() -> Any:
        raise TypeError("The rows are in the output.")

    return Answer(count, no_rows, no_rows, remotely)
