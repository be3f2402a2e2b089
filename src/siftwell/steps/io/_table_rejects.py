"""The rows that a table will not take.

They have to be known before anything is published, since other outputs are made from them. So the export is tried
in a transaction that is rolled back, and the rows that passed are delivered like any others.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.parquet import ParquetFile as Parquet
from pyarrow.parquet import ParquetWriter

from siftwell.connections.databases.delivery import Load
from siftwell.connections.databases.trial import rehearse
from siftwell.errors import counted
from siftwell.sql.expr import NULL, case, cast, missing
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Role, Value, unique_names
from siftwell.sql.scope import Fault, Scope
from siftwell.sql.tables import ParquetFile
from siftwell.sql.text import views
from siftwell.sql.types import INTEGER, MISSING, TEXT
from siftwell.steps.context import Context, tell
from siftwell.steps.findings import Note
from siftwell.steps.io._table_export import TableDelivery
from siftwell.steps.refusals import refuse

_FAULT, _SHOWN = "fault", "shown"


def sift(
    context: Context, scope: Scope, faults: Sequence[Fault], delivery: TableDelivery, earlier: Sequence[TableDelivery]
) -> Relation:
    """The input's rows that do not fit or that the database refuses, each with its reason."""
    given = [views.plainly(scope, value) for value in scope.input.columns.values()]
    given = [Value(cast(NULL, TEXT), TEXT) if value.type == MISSING else value for value in given]
    which = Value(cast(case((fault.condition, index) for index, fault in enumerate(faults)), INTEGER), INTEGER)
    shown = Value(cast(case((fault.condition, fault.shown) for fault in faults), TEXT), TEXT)
    everything = scope.relation({**{f"g{n}": value for n, value in enumerate(given)}, _FAULT: which, _SHOWN: shown})
    delivery.rows = replace(everything.where(missing(everything.columns[_FAULT])), columns=delivery.rows.columns)
    all_rows, fitting, accepted, rejected = context.knowledge.remember(
        "files", lambda: [context.tools.scratch_file() for _ in range(4)]
    )
    _, *answers = context.ask("rows", Query(everything, ParquetFile(all_rows)), *delivery.staging(fitting))

    def tried() -> tuple[Load, int]:
        load, refused = delivery.staged(fitting, answers), {}
        if context.will_publish:
            refused = rehearse(delivery.system, [_computed(context, one) for one in earlier], load)
        _write_accepted(fitting, accepted, refused)
        count = _write_rejected(all_rows, rejected, faults, refused)
        return replace(load, file=str(accepted), rows=load.rows - len(refused), unsifted=str(all_rows)), count

    delivery.sifted, count = context.knowledge.remember("sifted", tried)
    if count:
        note = Note(context.step, f"Rejected {counted(count, 'row')}.", count)
        tell(context, lambda findings: findings.notes.append(note))
    names = unique_names([*scope.input.columns, "reason"])
    like = dict(zip(names, [*given, Value(NULL, TEXT, Role.DECLARED)], strict=True))
    rows = Relation.stored(ParquetFile(rejected), like, count)
    if count:
        refuse(context, rows)
    return rows


def _computed(context: Context, delivery: TableDelivery) -> Load:
    if delivery.sifted:
        return delivery.sifted
    file = context.knowledge.remember(("earlier", delivery.load.step), context.tools.scratch_file)
    return delivery.staged(file, context.ask(delivery.load.step, *delivery.staging(file)))


def _write_accepted(fitting: Path, accepted: Path, refused: dict[int, str]) -> None:
    places, start = pa.array(refused, pa.int64()), 0
    with Parquet(fitting) as file, ParquetWriter(accepted, file.schema_arrow) as writer:
        for batch in file.iter_batches():
            writer.write_batch(batch.filter(pc.invert(pc.is_in(pa.arange(start, start := start + len(batch)), places))))


def _write_rejected(all_rows: Path, rejected: Path, faults: Sequence[Fault], refused: dict[int, str]) -> int:
    """The places of the refused rows count only those that fit."""
    places, reasons = pa.array(refused, pa.int64()), pa.array(refused.values(), pa.string())
    passed = count = 0
    with Parquet(all_rows) as file:
        schema = pa.schema([*list(file.schema_arrow)[:-2], pa.field("reason", pa.string())])
        with ParquetWriter(rejected, schema) as writer:
            for batch in file.iter_batches():
                fits = batch[_FAULT].is_null()
                place = pc.add(pc.cumulative_sum(fits.cast(pa.int64())), passed - 1)
                said = reasons.take(pc.index_in(place, places))
                bad = batch.append_column("said", said).filter(pc.or_(pc.invert(fits), said.is_valid()))
                why = [
                    theirs if fault is None else faults[fault].describe(shown or "").message
                    for fault, shown, theirs in zip(*(array.to_pylist() for array in bad.columns[-3:]), strict=True)
                ]
                writer.write_batch(pa.record_batch([*bad.columns[:-3], pa.array(why, pa.string())], schema=schema))
                passed, count = passed + fits.true_count, count + len(bad)
    return count
