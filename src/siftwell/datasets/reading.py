"""Batches as one relation, in the dataset's schema of today."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from siftwell.datasets import storage
from siftwell.datasets.batches import Batch, Part
from siftwell.datasets.empty import no_rows
from siftwell.datasets.schema import Column, inner_types, with_inner_types
from siftwell.datasets.store import DatasetInfo
from siftwell.errors import Place, WorkflowError, quoted
from siftwell.sql.coerce import as_text, fitted
from siftwell.sql.expr import NULL, Constant, Expr, Operand, Ref, cast, sql
from siftwell.sql.knowledge import Knowledge
from siftwell.sql.nodes import Scan, Union
from siftwell.sql.relation import Relation, Role, SortKey, Value, loosely
from siftwell.sql.scope import Scope
from siftwell.sql.tables import ParquetFile
from siftwell.sql.text.origin import Evidence, Origin
from siftwell.sql.text.spellings import Conventions
from siftwell.sql.types import ANY_DECIMAL, DATETIME, FLOAT, INTEGER, MAX_DIGITS, MISSING, TEXT, Type, decimal

_LINEAGE = {"file": TEXT, "sheet": TEXT, "line": INTEGER, "batch": INTEGER, "loaded_at": DATETIME}


class StoredColumn(NamedTuple):
    """Names the evidence about a column. Batches never change, so it stays true."""

    id: str
    batches: tuple[str, ...]
    conventions: Conventions | None


def rows_of(
    knowledge: Knowledge,
    dataset: DatasetInfo,
    files: Sequence[tuple[Batch, Path]],
    lineage: Sequence[str] = (),
    conventions: Conventions | None = None,
) -> Relation:
    """Batch after batch, each in the order in which it was loaded."""
    columns = dataset.schema.columns
    if not columns:
        raise WorkflowError(f"The dataset {quoted(dataset.name)} has no columns yet.", "Load a file into it.")
    traced = {f"source_{kind}": kind for kind in lineage}
    if taken := [column.name for column in columns if loosely(column.name) in traced]:
        raise WorkflowError(f"`lineage` cannot add the column {quoted(taken[0])}, since the table has one.")
    stored: dict[str | None, list[Part]] = {column.id: [] for column in columns}
    for part in (part for batch, _ in files for part in batch.layout.parts):
        stored.get(part.column, []).append(part)
    types = {column.name: _type(column.type, {part.type for part in stored[column.id]}) for column in columns}
    written = {column.name for column in columns if _stays_as_written(column, stored[column.id])}
    given = types | dict.fromkeys(written, TEXT) | {name: _LINEAGE[kind] for name, kind in traced.items()}

    tables = [_batch(knowledge, batch, file, columns, given, traced) for batch, file in files]
    rows = no_rows(knowledge, given) if not tables else tables[0] if len(tables) == 1 else _one_after_another(tables)
    values, held = dict(rows.columns), tuple(batch.stored_as for batch, _ in files)
    place = Place(f"dataset {quoted(dataset.name)}")
    for column in columns:
        value = values[column.name] = replace(values[column.name], tags=column.tags)
        key = StoredColumn(column.id, held, conventions)
        if column.name in written:
            gather = knowledge.remembering(key, partial(_proof, types[column.name]))
            origin = Origin(lambda: rows.node, value.ref, gather, Conventions(decimal_comma=False))
            values[column.name] = replace(value, role=Role.PLAIN, origin=origin)
        elif value.type == TEXT and not column.declared:
            gather = knowledge.remembering(key, Evidence)
            own = (conventions or Conventions()).of_column(column.name)
            origin = Origin(lambda: rows.node, value.ref, gather, own, lambda text: place)
            values[column.name] = replace(value, role=Role.COMPUTED, origin=origin)
    return replace(rows, columns=values)


def _type(pinned: Type, types: set[Type]) -> Type:
    """A decimal has as many places as the stored ones need."""
    if inner := inner_types(pinned):
        found = [_type(one, {inner_types(type)[index] for type in types}) for index, one in enumerate(inner)]
        return with_inner_types(pinned, found)
    if pinned != ANY_DECIMAL:
        return TEXT if pinned == MISSING else pinned
    if len(types) == 1 and (only := next(iter(types))).kind == "decimal":
        return only
    return decimal(max((type.scale for type in types), default=0))


def _stays_as_written(column: Column, parts: Sequence[Part]) -> bool:
    """Whether one type for all its numbers would change the digits of some."""
    if column.declared or column.type not in (ANY_DECIMAL, FLOAT):
        return False
    if any(part.as_written for part in parts):
        return True
    if column.type == FLOAT:
        return any(part.type != FLOAT for part in parts)
    return len({part.type.scale for part in parts}) > 1


def _proof(type: Type) -> Evidence:
    """What the loads have proved, as the one value that has the same type."""
    digits = min(type.precision, MAX_DIGITS) - type.scale
    return Evidence.of(["1e0" if type == FLOAT else f"{'9' * digits}.{'9' * type.scale}".rstrip(".")], complete=True)


def _batch(
    knowledge: Knowledge,
    batch: Batch,
    file: Path,
    columns: Sequence[Column],
    types: dict[str, Type],
    traced: dict[str, str],
) -> Relation:
    layout = batch.layout
    remote = storage.remote(file) if file == batch.path else None
    scan = Scan(ParquetFile(file, remote=remote), {Ref(): type for type in layout.types}, batch.rows)
    scope = Scope(Relation(scan, {}, (SortKey(scan.position),)), knowledge)
    cells = [Value(ref, type, Role.DECLARED) for ref, type in scan.columns.items()]
    by_id = {part.column: cell for part, cell in zip(layout.parts, cells, strict=False)}

    values: dict[str, Expr] = {}
    for column in columns:
        cell, type = by_id.get(column.id), types[column.name]
        if cell is None:
            values[column.name] = cast(Constant(batch.loaded_at) if column.batch_time else NULL, type)
        elif type == TEXT:
            values[column.name] = as_text(scope, cell)
        elif cell.type == TEXT or (cell.type != type and inner_types(type)):
            values[column.name] = cast(cell, type)
        else:
            labelled = replace(cell, label=f"column {quoted(column.name)}")
            values[column.name] = scope.strictly(partial(fitted, scope, labelled, type))
    line = None if layout.first_line is None else sql("({0} + {1})", scan.position, layout.first_line - 1)
    facts: dict[str, Operand] = {"file": batch.file, "sheet": batch.sheet, "line": line}
    facts |= {"batch": batch.number, "loaded_at": batch.loaded_at}
    facts.update(zip(layout.lineage, cells[len(layout.parts) :], strict=True))
    values |= {name: cast(facts[kind], types[name]) for name, kind in traced.items()}
    return scope.relation({name: Value(value, types[name], Role.DECLARED) for name, value in values.items()})


def _one_after_another(tables: Sequence[Relation]) -> Relation:
    columns = {name: replace(value, expr=Ref()) for name, value in tables[0].columns.items()}
    turn, position = Ref(), Ref()
    definitions: dict[Ref, Sequence[Expr]] = {
        **{value.ref: [table.columns[name] for table in tables] for name, value in columns.items()},
        turn: [Constant(index) for index in range(len(tables))],
        position: [table.order[0].ref for table in tables],
    }
    node = Union(tuple(table.node for table in tables), definitions)
    return Relation(node, columns, (SortKey(turn), SortKey(position)))
