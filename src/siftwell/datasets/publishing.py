"""What a run changes in the catalog, all in one transaction: batches that it adds, and those that it has used."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, insert, select, update

from siftwell.catalog import database, events, spaces
from siftwell.catalog.tables import publications
from siftwell.datasets import batches, sources, storage, store, tables, tags
from siftwell.datasets.batches import Batch, Part
from siftwell.datasets.changes import Decision, Incoming, SchemaChanged, decided, outcome
from siftwell.datasets.hashing import content_hash
from siftwell.datasets.schema import Column, Record, Schema
from siftwell.datasets.store import DatasetInfo, Details
from siftwell.errors import Place, SiftwellError, WorkflowError, quoted
from siftwell.sql.tables import same_rows
from siftwell.sql.types import DATETIME

PUBLISHER = f"{__name__}:publish"
NOTHING_NEW = "The source has nothing new, so no batch was added."


class NewBatch(Record):
    space: str
    dataset: str
    details: Details  # for a dataset that does not exist yet
    file: str
    batch: Batch  # its layout has no parts yet
    incoming: tuple[Incoming, ...]
    decision: Decision
    batch_time: str | None = None
    source_settings: dict[str, Any] | None = None  # to save if the source is new; None if the rows have no source
    spellings: dict[str, dict[str, Any]]
    again: bool = False
    moved: sources.Move | None = None
    continues: bool = False  # its rows are those after the source's position, so it doubles nothing
    examples: dict[str, tuple[str, str | None, int | None]]  # column -> a value that does not fit, its file and line

    def entry(self) -> dict[str, Any]:
        return {"catalog": database.address(), "add": self.plain()}


class UsedBatches(Record):
    folder: str
    workflow: str
    numbers: tuple[int, ...]
    unprocessed: tuple[int, ...]  # when the run began
    delete: bool

    def entry(self) -> dict[str, Any]:
        return {"catalog": database.address(), "use": self.plain(), "uses_up": True}


@dataclass
class Outcome:
    dataset: str
    added: Batch | None = None
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return f"{f'batch {self.added.number} of' if self.added else 'to'} the dataset {quoted(self.dataset)}"


@contextmanager
def publish(run: str, entries: Sequence[dict[str, Any]], resumed: bool) -> Iterator[list[Outcome | None]]:
    database.require_address(entries[0]["catalog"])
    with storage.changing() as db:
        outcomes = []
        if not db.scalar(select(publications.c.id).where(publications.c.run == run)):
            db.execute(insert(publications), {"run": run, "time": database.now()})
            outcomes = [_apply(db, entry, run, resumed=resumed) for entry in entries]
        if resumed and not events.during_run.get():  # a queued run knows its own attempts by their key
            db.execute(update(tables.batches).where(tables.batches.c.run == run), {"awaits_retry": True})
        yield outcomes


def _apply(db: Connection, entry: dict[str, Any], run: str, *, resumed: bool) -> Outcome | None:
    if "use" in entry:
        return _use(db, UsedBatches.model_validate(entry["use"]), run, resumed=resumed)
    new = NewBatch.model_validate(entry["add"])
    try:
        return _add(db, new, run)
    except SchemaChanged as error:
        if not resumed:
            database.afterwards(partial(_wait_for_decision, new, error))
        raise


def _wait_for_decision(new: NewBatch, error: SchemaChanged) -> None:
    with database.writing() as db:
        if dataset := store.find(db, spaces.get(db, new.space), new.dataset):
            store.set_waiting(db, dataset, new.incoming)
            dataset.log(db, "schema_change_waiting", file=new.batch.file, **error.change.plain())


def _add(db: Connection, new: NewBatch, run: str) -> Outcome:
    space = spaces.get(db, new.space)
    dataset = store.find(db, space, new.dataset) or store.create(db, space, new.dataset, new.details, Schema())
    result = Outcome(dataset.name)
    if new.moved:
        sources.move(db, dataset, _source(db, dataset, new), new.moved)
    if new.continues and not new.batch.rows and dataset.schema.columns:
        result.notes.append(NOTHING_NEW)
        return result
    held = batches.current(db, dataset, new.batch.loaded_at)
    if twin := _twin(db, dataset, held, new):
        dataset.log(db, "duplicate_skipped", file=new.batch.file, batch=twin.number)
        kind, remedy = ("These rows are", "") if new.batch.step else ("This file is", " To add it anyway, set `again`.")
        result.notes.append(f"{kind} already batch {twin.number} of {quoted(dataset.name)}. Nothing was added.{remedy}")
        return result

    holds_rows = bool(batches.every(db, dataset)) and not dataset.details.single_batch
    schema, kept, change = decided(dataset.schema, new.incoming, new.decision, holds_rows=holds_rows)
    matches = schema.matches([one.name for one in kept])
    if change:
        shown = (name for name in new.examples if name in matches and matches[name].name in change.retyped)
        if (name := next(shown, None)) is None:
            raise SchemaChanged(dataset.name, change, data=Place(new.batch.file) if new.batch.file else None)
        value, file, line = new.examples[name]
        example = f"{quoted(value)} in column {quoted(name)} does not fit."
        raise SchemaChanged(dataset.name, change, example, Place(file, line) if file else None)
    schema = tags.adopted(db, space.environment_id, with_batch_time(schema, new.batch_time))
    if dataset.schema.columns:
        changed = outcome(dataset.schema, schema).items()
        result.notes += [f"{what.replace('_', ' ').capitalize()}: {_names(names)}." for what, names in changed]
    dataset = store.set_schema(db, dataset, schema)
    store.set_waiting(db, dataset, None)

    ids = {name: column.id for name, column in matches.items()}
    parts = [
        Part(column=None if one.empty else ids.get(one.name), type=one.type, as_written=one.as_written)
        for one in new.incoming
    ]
    batch = new.batch.but(run=run, layout=new.batch.layout.but(parts=tuple(parts)))
    if new.source_settings is not None:
        source = _source(db, dataset, new)
        sources.learn(db, dataset, source, {ids[name]: how for name, how in new.spellings.items() if name in ids})
        batch = batch.but(source=source.name)
    result.added = batch = batches.add(db, dataset, batch, Path(new.file))
    if dataset.details.single_batch:
        sources.forget_files(db, dataset, but=batch.source if new.moved else None)
    absent = [column.name for column in schema.columns if column.id not in ids.values() and not column.batch_time]
    dataset.log(db, "loaded", batch=batch.number, rows=batch.rows, file=batch.file, missing_optional=absent)
    if absent:
        result.notes.append(f"These optional columns are not in the batch, and stay empty: {_names(absent)}.")
    if deleted := batches.enforce_limits(db, dataset, batch.loaded_at):
        why = "which this one replaces" if dataset.details.single_batch else "past the dataset's limits"
        result.notes.append(f"Deleted {numbered(deleted)}, {why}.")
    return result


def _source(db: Connection, dataset: DatasetInfo, new: NewBatch) -> sources.SourceInfo:
    name = new.batch.source
    return sources.find(db, dataset, name) or sources.add(db, dataset, name or sources.FIRST, new.source_settings or {})


def with_batch_time(schema: Schema, name: str | None) -> Schema:
    if name is None:
        return schema
    if (column := schema.matches([name]).get(name)) is None:
        return schema.but(columns=(*schema.columns, Column(name=name, type=DATETIME, batch_time=True)))
    if not column.batch_time:
        raise WorkflowError(f"The column {quoted(column.name)} holds data, so it cannot show the batch's time.")
    return schema


def _twin(db: Connection, dataset: DatasetInfo, held: Sequence[Batch], new: NewBatch) -> Batch | None:
    """The batch that the new one would double."""
    batch = new.batch
    if batch.step:  # two snapshots may well be alike, unless one is the other's second attempt
        first = next((other for other in reversed(held) if other.step == batch.step and other.awaits_retry), None)
        if first is None:
            return None
        mine = tables.batches.c.dataset_id == dataset.id, tables.batches.c.step == batch.step
        db.execute(update(tables.batches).where(*mine), {"awaits_retry": False})
        return first if _same_rows(first.path, Path(new.file)) else None
    contents = batch.contents
    if new.again or new.continues or not (twins := [other for other in held if other.contents & contents]):
        return None
    if dataset.details.single_batch:  # with other files, or read with other settings, it replaces itself
        return twins[0] if twins[0].contents == contents and _same_rows(twins[0].path, Path(new.file)) else None
    if contents.difference(*(twin.contents for twin in twins)):
        problem = f"Another load has meanwhile added some of these files to the dataset {quoted(dataset.name)}."
        raise SiftwellError(problem, "Repeat this one to add the others.")
    return twins[0]


def _same_rows(first: Path, second: Path) -> bool:
    """The same rows need not give the same bytes."""
    first, second = storage.here(first), storage.here(second)
    return content_hash(first) == content_hash(second) or same_rows(first, second)


def _use(db: Connection, used: UsedBatches, run: str, *, resumed: bool) -> Outcome | None:
    if (dataset := store.in_folder(db, used.folder)) is None:
        return None
    done = batches.processed_by(db, dataset, used.workflow)
    if not resumed and (taken := [number for number in used.unprocessed if done.get(number, run) != run]):
        problem = f"Another run has meanwhile processed batch {taken[0]} of the dataset {quoted(dataset.name)}."
        raise SiftwellError(problem, "This one published nothing.")
    batches.mark_processed(db, dataset, used.workflow, set(used.numbers) - done.keys(), run)
    doomed = [batch for batch in batches.every(db, dataset) if used.delete and batch.number in used.numbers]
    batches.remove(db, dataset, doomed, "processed")
    return Outcome(dataset.name, notes=[f"Deleted {numbered(doomed)} of {quoted(dataset.name)}."] if doomed else [])


def numbered(some: Sequence[Batch]) -> str:
    numbers = [str(batch.number) for batch in some]
    shown = numbers if len(numbers) <= 10 else [*numbers[:3], "…", *numbers[-3:]]
    return f"batch{'' if len(some) == 1 else 'es'} {', '.join(shown)}" if some else "no batches"


def _names(names: Sequence[str]) -> str:
    return ", ".join(map(quoted, names))
