"""Hands a step all its rows, a column at a time, and takes them back with further columns."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from siftwell.sql.coerce import as_text
from siftwell.sql.expr import Ref
from siftwell.sql.nodes import Scan
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Role, SortKey, Value
from siftwell.sql.scope import Scope
from siftwell.sql.tables import ArrowInput, ParquetFile
from siftwell.sql.types import BOOLEAN, FLOAT, INTEGER, TEXT
from siftwell.steps.context import Context

if TYPE_CHECKING:
    import pyarrow

    from siftwell.matching.arrays import Text, Values


@dataclass(frozen=True)
class Staged:
    """The rows are in a file, since the engine would keep them in memory beside our own arrays."""

    input: Relation
    path: Path
    count: int
    texts: Mapping[str, str]  # the column of the file that has each column's text

    def text(self, column: str) -> Text:
        from siftwell.matching import arrays

        return arrays.as_text(self._read([self.texts[column]]).column(0))

    def values(self, columns: Iterable[str]) -> dict[str, Values]:
        from siftwell.matching.arrays import Values, in_parallel

        names = list(columns)
        return dict(zip(names, in_parallel(lambda name: Values.of(self.text(name)), names), strict=True))

    def cells(self) -> dict[str, pyarrow.ChunkedArray]:
        return dict(zip(self.texts, self._read(list(self.texts.values())).columns, strict=True))

    def _read(self, columns: list[str]) -> pyarrow.Table:
        from pyarrow.parquet import ParquetFile as Reader

        with Reader(self.path) as file:
            return file.read(columns, use_threads=len(columns) > 1)

    def with_columns(self, context: Context, added: Mapping[str, pyarrow.Array]) -> Relation:
        """The input's columns keep all that is known of them, such as how their file spells dates."""
        path = context.knowledge.remember("extended", lambda: self._extended(context.tools.scratch_file(), added))
        like = {**self.input.columns, **{name: _value_like(column.type) for name, column in added.items()}}
        columns = {name: replace(value, expr=Ref()) for name, value in like.items()}
        scan = Scan(ParquetFile(path), {value.ref: value.type for value in columns.values()}, self.count)
        return Relation(scan, columns, (SortKey(scan.position),))

    def _extended(self, target: Path, added: Mapping[str, pyarrow.Array]) -> Path:
        """A copy is made piece by piece, since a join would have to sort all the rows back into their order."""
        import pyarrow
        from pyarrow import parquet

        from siftwell.matching.arrays import release_memory

        release_memory()
        own = [f"c{index}" for index in range(len(self.input.columns))]
        with parquet.ParquetFile(self.path) as file:
            fields = [(f"added{index}", column.type) for index, column in enumerate(added.values())]
            schema, start = pyarrow.schema([*map(file.schema_arrow.field, own), *fields]), 0
            plainly = {"compression": "none", "use_dictionary": False, "write_statistics": False}
            with parquet.ParquetWriter(target, schema, **plainly) as writer:
                for group in range(file.num_row_groups):
                    rows = file.read_row_group(group, own)
                    further = [column.slice(start, rows.num_rows) for column in added.values()]
                    writer.write_table(pyarrow.table([*rows.columns, *further], schema=schema))
                    start += rows.num_rows
        return target


def staged(context: Context, relation: Relation) -> Staged:
    scope = Scope(relation, context.knowledge)
    columns, texts = {}, {}
    for index, (name, value) in enumerate(scope.input.columns.items()):
        columns[f"c{index}"] = value
        if value.type.family not in ("list", "record"):
            texts[name] = f"c{index}" if value.type == TEXT else f"t{index}"
            columns[texts[name]] = value if value.type == TEXT else as_text(scope, value)
    path = context.knowledge.remember("staged", context.tools.scratch_file)
    [answer] = context.ask("rows", Query(scope.relation(columns), ParquetFile(path, zstd_level=0)))
    return Staged(scope.input, path, answer.count, texts)


def relation_of(table: pyarrow.Table, *, loaded: bool = False) -> Relation:
    """For a table of our own making. With `loaded`, its text is as files had it, and may spell numbers."""
    like = {field.name: _value_like(field.type, Role.LOADED if loaded else Role.DECLARED) for field in table.schema}
    numbered = table.rename_columns([f"c{index}" for index in range(table.num_columns)])
    return Relation.stored(ArrowInput(numbered), like, table.num_rows)


def _value_like(type: pyarrow.DataType, role: Role = Role.DECLARED) -> Value:
    kind = {"int64": INTEGER, "double": FLOAT, "bool": BOOLEAN}.get(str(type), TEXT)
    return Value(Ref(), kind, role if kind == TEXT else Role.COMPUTED)
