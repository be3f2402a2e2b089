"""What `snapshot` and `load` have in common: rows become a batch of a dataset."""

from __future__ import annotations

import datetime as dt
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from siftwell.catalog import database, names, spaces
from siftwell.datasets import sampling, sources, storage, store, tags
from siftwell.datasets.batches import Batch, Content, Layout
from siftwell.datasets.changes import Decision, Incoming, SchemaChanged, decided
from siftwell.datasets.hashing import content_hash
from siftwell.datasets.pinning import Pinned, pin
from siftwell.datasets.publishing import PUBLISHER, NewBatch, Outcome, with_batch_time
from siftwell.datasets.schema import Schema
from siftwell.datasets.sources import SourceInfo
from siftwell.datasets.store import Details
from siftwell.datasets.tagging.recognise import SAMPLE_ROWS, Training, recognise
from siftwell.engines import Answer
from siftwell.errors import WorkflowError, quoted
from siftwell.formats.reader import Annotation
from siftwell.sql.expr import call
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Role, Value, loosely, unique_names
from siftwell.sql.scope import Scope
from siftwell.sql.tables import ParquetFile
from siftwell.sql.types import TEXT
from siftwell.steps.base import Action
from siftwell.steps.context import Context, Outbox
from siftwell.steps.findings import Findings, Note, Written
from siftwell.steps.settings import Column, Columns, DatasetName, Name


@dataclass(frozen=True)
class Target:
    """The dataset as it was when the run began. One that does not exist yet has no columns."""

    space: str
    name: str
    details: Details
    schema: Schema
    source: SourceInfo | None
    trainings: Sequence[Training]


@dataclass(frozen=True)
class Provenance:
    """What is known of rows that come straight from a file."""

    facts: Callable[[], Mapping[str, Any]]  # fields of the batch; asked for once the rows are computed
    begin: Callable[[], object]  # called when the computing starts
    settings: dict[str, Any]
    lineage: Mapping[str, Value]
    first_line: Callable[[], int | None]
    declared: Collection[str]
    annotations: Mapping[str, Annotation]
    again: bool
    contents: tuple[Content, ...]
    sample: Callable[[], Mapping[str, Sequence[str]]] | None  # if the reader has the first rows in hand
    moved: Callable[[], sources.Move | None]  # asked for once the rows are computed


def _yes_or_columns(value: Any) -> Any:
    return value if isinstance(value, bool | list | tuple) else [value]


class Storing(Action):
    dataset: DatasetName
    """The dataset, in the run's space. It is created if it does not exist."""
    accept: Annotated[
        bool | list[Column], BeforeValidator(_yes_or_columns, json_schema_input_type=bool | list[Column] | Column)
    ] = False
    """Accept the changes to these columns, or `true` for all changes. No stored value is lost by this."""
    exclude: Columns = Field(default_factory=list)
    """Columns to leave out from now on. One that the dataset has is removed from it for good."""
    optional: Columns = Field(default_factory=list)
    """Columns that a batch need not have. They are then empty."""
    batch_time: Name | None = None
    """The name of a further column, which shows the time of each row's batch."""

    def target(self, context: Context, source: str | None = None, **details: bool) -> Target:
        """The details are for a new dataset. With `single_batch`, one that exists must be so too."""

        def look_up() -> Target:
            with context.at("dataset"), database.reading() as db:
                space = spaces.get(db, context.space)
                trainings = tags.every_training(db, space.environment_id)
                if (found := store.find(db, space, self.dataset)) is None:
                    name = names.valid("dataset", self.dataset)
                    return Target(space.path, name, Details().changed(details), Schema(), None, trainings)
                if details.get("single_batch") and not found.details.single_batch:
                    problem = f"The dataset {quoted(found.name)} keeps all its batches, so it cannot be replaced."
                    raise WorkflowError(problem, "Name another, or make this one single-batch.")
                saved = sources.find(db, found, source)
                return Target(space.path, found.name, found.details, found.schema, saved, trainings)

        return context.knowledge.remember(("target", self.dataset, details.get("single_batch")), look_up)

    def store(self, context: Context, rows: Relation, target: Target, provenance: Provenance | None = None) -> None:
        accept = self.accept if isinstance(self.accept, bool) else tuple(self.accept)
        decision = Decision(accept=accept, exclude=tuple(self.exclude), optional=tuple(self.optional))
        decision.require_known(target.schema, rows.columns)
        kept = [name for name in rows.columns if not decision.leaves_out(name, target.schema)]
        if not kept:
            raise WorkflowError("All the columns are excluded.")
        with context.at("batch_time"):
            timed = with_batch_time(target.schema, self.batch_time).matches(kept)
        if clash := next((name for name, column in timed.items() if column.batch_time), None):
            problem = f"The dataset's column {quoted(clash)} shows the batch's time, so the input cannot fill it."
            raise WorkflowError(problem, "Rename or drop the input's column.")

        scope, matches = Scope(rows, context.knowledge), target.schema.matches(kept)
        habits = target.source.spellings if provenance and target.source else {}
        pins = {}
        for name in kept:
            column, value = matches.get(name), rows.columns[name]
            declared = (value.type, value.role) == (TEXT, Role.DECLARED) or bool(
                provenance and name in provenance.declared
            )
            habit = habits.get(column.id) if column else None
            pinned = pin(scope, name, column, habit, declared=declared)
            pins[name] = replace(pinned, incoming=pinned.incoming.but(tags=value.tags))
        lineage = provenance.lineage if provenance else {}
        # The file is read by position. Its names are for people, and Parquet cannot tell them apart by case.
        headings = [*kept, *(f"source_{kind}" for kind in lineage)]
        lowered = unique_names(name.lower() for name in headings)
        headings = [name if name.lower() == unique else unique for name, unique in zip(headings, lowered, strict=True)]
        values = [*(one.value for one in pins.values()), *lineage.values()]
        stored = scope.relation(dict(zip(headings, values, strict=True)))
        step = None if provenance else names.storable(f"{context.workflow_key}: {context.step}")
        context.deliver(
            _Adding(
                target,
                stored,
                pins,
                decision,
                self.batch_time,
                context.knowledge.now,
                step,
                provenance,
                context.tools.distributed,
            )
        )


@dataclass
class _Adding:
    target: Target
    stored: Relation
    pins: Mapping[str, Pinned]
    decision: Decision
    batch_time: str | None
    now: dt.datetime
    step: str | None
    provenance: Provenance | None
    distributed: bool
    _file: Path = field(init=False)
    _first_rows: Path = field(init=False)

    @property
    def claim(self) -> tuple[str, str] | None:
        """A second batch would replace the first at once."""
        target = self.target
        return ("dataset", f"{target.space}/{loosely(target.name)}") if target.details.single_batch else None

    def check(self, check_file: Callable[[Path, bool], None]) -> None:
        """Only all the rows can show a changed type."""
        incoming = [one.incoming.but(empty=True) for one in self.pins.values()]
        *_, change = decided(self.target.schema, incoming, self.decision, holds_rows=True)
        if change:
            types = {name: self.pins[name].incoming.as_column().shown_type for name in change.new}
            raise SchemaChanged(self.target.name, change.but(new=types))

    def _maybe_empty(self) -> dict[str, Value]:
        pairs = zip(self.pins.items(), self.stored.columns.values(), strict=False)
        return {name: value for (name, one), value in pairs if not (one.origin and one.origin.evidence.values)}

    def queries(self, outbox: Outbox) -> Sequence[Query]:
        self._file = self._first_rows = outbox.outgoing_file()
        if self.provenance:
            self.provenance.begin()
        counts = {f"n{index}": call("count", value) for index, value in enumerate(self._maybe_empty().values())}
        remote = storage.remote(storage.staged(self._file)) if self.distributed else None
        queries = [Query(self.stored, ParquetFile(self._file, self.target.details.compression, remote=remote))]
        queries += [Query(self.stored.totals(**counts))] if counts else []
        if remote and self._needs_tags() and not (self.provenance and self.provenance.sample):
            self._first_rows = outbox.outgoing_file()
            queries.append(Query(self.stored, ParquetFile(self._first_rows), limit=SAMPLE_ROWS))
        return queries

    def finish(self, step: str, answers: Sequence[Answer], outbox: Outbox, findings: Findings) -> None:
        if not (stored := answers[0].written):
            storage.stage(self._file)
        provenance, rows = self.provenance, answers[0].count
        counts = dict(zip(self._maybe_empty(), answers[1].rows()[0], strict=True)) if self._maybe_empty() else {}
        facts = dict(provenance.facts()) if provenance else {}
        facts["content_hash"] = facts.get("content_hash") or (stored[1] if stored else content_hash(self._file))
        lineage = {"lineage": tuple(provenance.lineage), "first_line": provenance.first_line()} if provenance else {}
        layout = Layout.model_validate({"parts": (), "contents": provenance.contents if provenance else (), **lineage})
        moved = provenance.moved() if provenance else None
        new = NewBatch(
            space=self.target.space,
            dataset=self.target.name,
            details=self.target.details,
            file=str(self._file),
            batch=Batch(loaded_at=self.now, rows=rows, layout=layout, step=self.step, **facts),
            incoming=tuple(one.but(empty=not counts.get(one.name, rows)) for one in self._annotated()),
            decision=self.decision,
            batch_time=self.batch_time,
            source_settings=provenance.settings if provenance else None,
            spellings={name: dict(one.spelling) for name, one in self.pins.items() if one.spelling},
            again=bool(provenance and provenance.again),
            moved=moved,
            continues=bool(moved and not layout.contents),
            examples=self._examples(),
        )
        written = Written(step, f"dataset {quoted(self.target.name)}", rows)
        findings.outputs.append(written)

        def done(outcome: Outcome) -> None:
            index = findings.outputs.index(written)
            added = [replace(written, file=str(outcome))] if outcome.added else []
            findings.outputs[index : index + 1] = added
            findings.notes += [Note(step, text) for text in [*(self._remarks() if added else []), *outcome.notes]]

        outbox.send(PUBLISHER, new.entry(), done)

    def _needs_tags(self) -> bool:
        return self.target.details.auto_tag and len(self.target.schema.matches(self.pins)) < len(self.pins)

    def _annotated(self) -> list[Incoming]:
        """New columns get what their file or dataset says about them, or else the tags that they are recognised by."""
        target, said = self.target, self.provenance.annotations if self.provenance else {}
        found: Mapping[str, tuple[str, ...]] = {}
        if self._needs_tags():
            found = recognise(self._sample(), target.trainings)
        annotations = {name: said.get(name, Annotation(tags=one.incoming.tags)) for name, one in self.pins.items()}
        return [
            self.pins[name].incoming.but(summary=given.summary, tags=given.tags or found.get(name, ()))
            for name, given in annotations.items()
        ]

    def _sample(self) -> Mapping[str, Sequence[str]]:
        if self.provenance and self.provenance.sample:
            return {name: values for name, values in self.provenance.sample().items() if name in self.pins}
        return dict(zip(self.pins, sampling.of_file(self._first_rows, self.stored.columns).values(), strict=False))

    def _examples(self) -> dict[str, tuple[str, str | None, int | None]]:
        """Of the first column that does not fit; looking up a line is slow."""
        for name, column in self.target.schema.matches(self.pins).items():
            one = self.pins[name]
            if one.example and not one.incoming.fits(column) and not self.decision.accepts(name):
                place = one.origin.locate(one.example) if one.origin and one.origin.locate else None
                return {name: (one.example, place.file, place.line) if place else (one.example, None, None)}
        return {}

    def _remarks(self) -> list[str]:
        remarks = []
        for name, one in self.pins.items():
            if one.by_habit:
                remarks.append(f"Column {quoted(name)} has two readings. It was read as in the earlier batches.")
            elif one.origin and one.origin.likeliest.ambiguous and not one.origin.likeliest.strays:
                value = quoted(one.origin.likeliest.ambiguous)
                hint = "To use it as a date or number, set `locale` where the dataset is read."
                remarks.append(f"Column {quoted(name)} is kept as text, since {value} has two readings. {hint}")
        return remarks
