"""Hands a step all its rows, a column at a time, and takes them back with further columns."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from siftwell.sql.coerce import as_text
from siftwell.sql.expr import Ref, call
from siftwell.sql.nodes import Join, JoinKind, Project, Scan, Zip, beneath, estimated_rows
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Role, SortKey, Value
from siftwell.sql.scope import Scope
from siftwell.sql.tables import ArrowInput, Input, ParquetFile
from siftwell.sql.types import BOOLEAN, FLOAT, INTEGER, TEXT
from siftwell.steps.context import Context

if TYPE_CHECKING:
    import pyarrow

    from siftwell.matching.arrays import Text
    from siftwell.matching.cells import Cells

_CELLS_IN_MEMORY = 20_000_000  # more go to a file, to leave the room to the step's own arrays


@dataclass(frozen=True)
class Kept:
    """The rows, where the engine can read them again: the input's columns, and then the text of those that are none."""

    input: Relation
    like: Mapping[str, Value]
    texts: Mapping[str, str]  # the stored column that has each column's text
    table: Input
    count: int

    def stored(self) -> Relation:
        return self._scanned(self.table, self.like)

    def _scanned(self, table: Input, like: Mapping[str, Value]) -> Relation:
        """The columns keep all that is known of them, such as how their file spells dates."""
        columns = {name: replace(value, expr=Ref()) for name, value in like.items()}
        scan = Scan(table, {value.ref: value.type for value in columns.values()}, self.count)
        return Relation(scan, columns, (SortKey(scan.position),))

    def _own(self) -> tuple[Relation, Ref]:
        """The input as it is stored, and each row's number."""
        stored = self.stored()
        columns = dict(zip(self.input.columns, stored.columns.values(), strict=False))
        return replace(stored, columns=columns), stored.order[0].ref

    def joined_with(self, numbers: Ref, added: Relation) -> Relation:
        """`added` has a row for each of these, with its number."""
        rows, position = self._own()
        node = Join(rows.node, added.node, "INNER", ((position, numbers),), _refs(added) | {numbers})
        return Relation(node, {**rows.columns, **added.columns}, rows.order)


@dataclass(frozen=True)
class Staged(Kept):
    """This process can read them too."""

    respellings: Mapping[str, str] = field(default_factory=dict)  # as `texts`, for `respelled`

    def text(self, column: str) -> Text:
        from siftwell.matching import arrays

        return arrays.as_text(self._column(column))

    def values(self, columns: Iterable[str]) -> dict[str, Cells]:
        from siftwell.matching.arrays import in_parallel
        from siftwell.matching.cells import Cells

        names = list(columns)
        found = in_parallel(lambda name: Cells.read_by(partial(self._column, name)), names)
        return dict(zip(names, found, strict=True))

    def _column(self, name: str) -> pyarrow.ChunkedArray:
        return self._read([self.texts[name]]).column(0)

    def cells(self) -> dict[str, pyarrow.ChunkedArray]:
        return self._named(self.texts)

    def respelled(self) -> dict[str, pyarrow.ChunkedArray]:
        """The plain spelling of the dates and numbers that their file spells otherwise. Other cells are missing."""
        return {name: cells for name, cells in self._named(self.respellings).items() if cells.null_count < len(cells)}

    def _named(self, columns: Mapping[str, str]) -> dict[str, pyarrow.ChunkedArray]:
        return dict(zip(columns, self._read(list(columns.values())).columns, strict=True))

    def _read(self, columns: list[str]) -> pyarrow.Table:
        if isinstance(self.table, ArrowInput):
            return self.table.table.select(columns)
        from pyarrow.parquet import ParquetFile as Reader

        assert isinstance(self.table, ParquetFile)
        with Reader(self.table.path) as file:
            return file.read(columns, use_threads=len(columns) > 1)

    def with_columns(self, added: Mapping[str, pyarrow.Array]) -> Relation:
        """Side by side, since a join would have to sort all the rows back into their order."""
        from siftwell.matching.arrays import release_memory

        release_memory()
        like = {name: _value_like(column.type) for name, column in added.items()}
        if isinstance(self.table, ArrowInput):
            own = self.table.table.columns[: len(self.input.columns)]
            return self._scanned(ArrowInput.of([*own, *added.values()]), {**self.input.columns, **like})
        (rows, position), further = self._own(), self._scanned(ArrowInput.of([*added.values()]), like)
        keys, refs = ((position, further.order[0].ref),), _refs(further) | {further.order[0].ref}
        node = Zip(rows.node, further.node, "FULL", keys, refs, arrives_in_order=True)
        return Relation(node, {**rows.columns, **further.columns}, (SortKey(node.number),))


def _flat(context: Context, relation: Relation) -> tuple[Relation, dict[str, str]]:
    scope = Scope(relation, context.knowledge)
    columns, texts = {f"c{index}": value for index, value in enumerate(relation.columns.values())}, {}
    for index, (name, value) in enumerate(relation.columns.items()):
        if value.type.family not in ("list", "record"):
            texts[name] = f"c{index}" if value.type == TEXT else f"t{index}"
            columns[texts[name]] = value if value.type == TEXT else as_text(scope, value)
    return scope.relation(columns), texts


def _with_respellings(context: Context, rows: Relation, texts: Mapping[str, str]) -> tuple[Relation, dict[str, str]]:
    """Which columns are added does not depend on their values, so a later plan finds the same ones staged."""
    scope, columns, respellings = Scope(rows, context.knowledge), dict(rows.columns), {}
    for name, column in texts.items():
        if (written := rows.columns[column]).role is Role.LOADED and written.origin:
            respellings[name] = f"p{column}"
            columns[f"p{column}"] = Value(call("nullif", scope.let(as_text(scope, written)), written), TEXT)
    return scope.relation(columns), respellings


def kept(context: Context, relation: Relation) -> Kept:
    rows, texts = _flat(context, relation)
    path = context.knowledge.remember("kept", context.tools.scratch_file)
    [answer] = context.ask("kept", Query(rows, ParquetFile(path, kept=True)))
    return Kept(relation, rows.columns, texts, ParquetFile(path), answer.count)


def staged(context: Context, given: Relation | Kept, *, respell: bool = False) -> Staged:
    relation = given.input if isinstance(given, Kept) else given
    rows, texts = (given.stored(), given.texts) if isinstance(given, Kept) else _flat(context, given)
    rows, respellings = _with_respellings(context, rows, texts) if respell else (rows, {})

    def file() -> Path | None:
        is_small = estimated_rows(rows.node) * len(rows.columns) <= _CELLS_IN_MEMORY
        is_only_read = isinstance(given, Kept) or _is_only_read(given)
        return None if is_small and is_only_read else context.tools.scratch_file()

    if path := context.knowledge.remember("staged", file):
        [answer] = context.ask("rows", Query(rows, ParquetFile(path, zstd_level=0)))
        return Staged(relation, rows.columns, texts, ParquetFile(path), answer.count, respellings)
    table = context.knowledge.remember("table", lambda: context.ask("rows", Query(rows, as_arrow=True))[0].arrow())
    return Staged(relation, rows.columns, texts, ArrowInput(table), table.num_rows, respellings)


def _is_only_read(rows: Relation) -> bool:
    scan = beneath(rows.node, Project)
    return isinstance(scan, Scan) and all(value.expr in scan.columns for value in rows.columns.values())


def _refs(rows: Relation) -> frozenset[Ref]:
    return frozenset(value.ref for value in rows.columns.values())


def joined(left: Relation, right: Relation, kind: JoinKind, ours: str, theirs: str) -> Relation:
    """In no order. The two have no column in common."""
    keys = ((left.columns[ours].ref, right.columns[theirs].ref),)
    return Relation(Join(left.node, right.node, kind, keys, _refs(right)), {**left.columns, **right.columns})


def relation_of(table: pyarrow.Table, *, loaded: bool = False) -> Relation:
    """For a table of our own making. With `loaded`, its text is as files had it, and may spell numbers."""
    like = {field.name: _value_like(field.type, Role.LOADED if loaded else Role.DECLARED) for field in table.schema}
    numbered = table.rename_columns([f"c{index}" for index in range(table.num_columns)])
    return Relation.stored(ArrowInput(numbered), like, table.num_rows)


def _value_like(type: pyarrow.DataType, role: Role = Role.DECLARED) -> Value:
    kind = {"int64": INTEGER, "double": FLOAT, "bool": BOOLEAN}.get(str(type), TEXT)
    return Value(Ref(), kind, role if kind == TEXT else Role.COMPUTED)
