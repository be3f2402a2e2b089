"""Changes that people make to a schema between loads."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection

from siftwell.catalog.spaces import SpaceInfo
from siftwell.datasets import batches, store, tags
from siftwell.datasets.batches import Batch
from siftwell.datasets.changes import Change, Decision, decided
from siftwell.datasets.schema import Column, Schema, holds, type_name
from siftwell.datasets.store import DatasetInfo
from siftwell.datasets.tagging.recognise import recognise
from siftwell.errors import WorkflowError, quoted
from siftwell.sql.types import MISSING, TEXT, parse_type


def new_schema(types: Mapping[str, str | None], *, auto_tag: bool) -> Schema:
    if not all(name.strip() and "\0" not in name for name in types):
        raise WorkflowError("Each column needs a name.")
    found = recognise(dict.fromkeys(types, ())) if auto_tag else {}
    columns = (
        Column(name=name, type=parse_type(type) if type else MISSING, declared=bool(type), tags=found.get(name, ()))
        for name, type in types.items()
    )
    return Schema(columns=tuple(columns))


def tagged(db: Connection, space: SpaceInfo, column: Column, names: Sequence[str]) -> Column:
    return column.but(tags=tuple(dict.fromkeys(tags.get(db, space.environment_id, name).name for name in names)))


def retyped(column: Column, name: str, held: Sequence[Batch]) -> Column:
    """Batches never change, so the new type has to take what they hold."""
    type = parse_type(name)
    if column.batch_time:
        raise WorkflowError(f"The column {quoted(column.name)} shows the batch's time, and so has no other type.")
    for batch in held:
        for part in batch.layout.parts:
            if part.column == column.id and type != TEXT and not holds(type, part.type):
                problem = f"Batch {batch.number} holds {quoted(column.name)} as {part.type}, which {type_name(type)}"
                raise WorkflowError(
                    f"{problem} cannot always take.", "Convert it with `types` where the dataset is read."
                )
    return column.but(type=type, declared=True)


def decide(db: Connection, space: SpaceInfo, dataset: DatasetInfo, decision: Decision) -> Change | None:
    waiting = dataset.waiting or ()
    decision.require_known(dataset.schema, [one.name for one in waiting])
    # With nothing waiting, all that there is to accept is a column that was excluded.
    if not waiting and (decision.accept is True or dataset.schema.matches(decision.named)):
        raise WorkflowError(f"No schema change of the dataset {quoted(dataset.name)} waits for a decision.")
    schema, kept, change = decided(dataset.schema, waiting, decision, holds_rows=bool(batches.every(db, dataset)))
    if not schema.columns:
        raise WorkflowError("That would leave the dataset without columns.")
    store.set_schema(db, dataset, tags.adopted(db, space.environment_id, schema))
    store.set_waiting(db, dataset, kept if change else None)
    return change if waiting and change else None
