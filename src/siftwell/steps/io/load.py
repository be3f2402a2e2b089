from __future__ import annotations

import datetime as dt
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from pydantic import ValidationError

from siftwell.access.confinement import located, own_space
from siftwell.catalog import database, names, spaces
from siftwell.datasets import batches, store
from siftwell.datasets.batches import Content
from siftwell.datasets.empty import no_rows
from siftwell.datasets.hashing import Hashing
from siftwell.datasets.publishing import NOTHING_NEW
from siftwell.datasets.schema import matched
from siftwell.datasets.sources import Move, is_external
from siftwell.datasets.tagging.recognise import sample_of
from siftwell.errors import DataError, WorkflowError, quoted
from siftwell.formats.opening import Fetched
from siftwell.formats.patterns import matching
from siftwell.formats.reader import Reader, column_names
from siftwell.sql.expr import sql
from siftwell.sql.knowledge import Check, Rows
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation, Value
from siftwell.steps.blocked import without_blocked
from siftwell.steps.context import Context, tell
from siftwell.steps.findings import Note
from siftwell.steps.io._arrival import arrival
from siftwell.steps.io._loading import REJECTED, Lineage, Loading
from siftwell.steps.io._reading import ORIGIN, POSITIONED, NothingNew, Progress, Reading
from siftwell.steps.io._storing import Provenance, Storing, Target
from siftwell.steps.settings import Name


class Load(Storing, Reading):
    """Loads a file into a dataset, as a batch. This is what `siftwell dataset load` runs.

    Unlike a `source` with a `snapshot`, it notices a file that the [dataset](../datasets.md) has already,
    keeps each row's file and line, and reads with the settings that are saved for the dataset's source.
    Without a `file`, it [refreshes](../connections.md#refreshing) the dataset from that source's external system.
    """

    ports: ClassVar = {"rejected": "The lines that do not fit, with the columns `line`, `text` and `reason`."}
    input_settings: ClassVar = ()

    source: Name | None = None
    """Which source of the dataset the file is from, if not the default. A new one saves the settings given here."""
    again: bool = False
    """Add the file even if the dataset has it already. An external source is read from its start."""
    line_numbers: bool = True
    """Keep each row's line. That is slow only for several text files, or one with empty lines or breaks in cells."""

    def summary(self) -> str:
        return f"Load {self.origin() or 'what its source has'} into the dataset {self.dataset}"

    def gathering(self) -> str | None:
        return self.why_read_whole()

    def build(self, context: Context) -> Mapping[str, Relation]:
        return self.lasting(context)._load(context)

    def failed(self, error: DataError, space: str | None, given: object | None) -> None:
        """A dropzone and a refresh may try again, so they give their own events. A password is first asked for."""
        from siftwell.formats.packing.keys import PasswordNeeded

        if isinstance(given, Fetched) or isinstance(error, PasswordNeeded) or not (self.file or given is not None):
            return
        with database.reading() as db:
            dataset = store.find(db, spaces.get(db, own_space(space)), self.dataset)
        if dataset:
            with database.writing() as db:
                dataset.log_failed_load(db, self.file and names.storable(os.path.basename(self.file)), error)

    def _load(self, context: Context) -> Mapping[str, Relation]:
        target = self.target(context, self.source and names.valid("source", self.source))
        reading = self._with_saved(context, target)
        path = context.path(self.file) if self.file and not self.system and context.given_table is None else None
        handed = list(context.given_table.copies.values()) if isinstance(context.given_table, Fetched) else []
        with context.at("file"):
            hashing = context.knowledge.remember("hashing", lambda: Hashing.of(matching(path) if path else handed))
        start = target.source.position if target.source else {}
        polled = bool(target.source and target.source.refresh_seconds)
        progress = Progress({} if self.again else start, target.details.single_batch, polled)
        try:
            opened = reading.reader(context, progress if _follows(reading, target) else None)
        except NothingNew as reason:
            nothing = Note(context.step, str(reason) or NOTHING_NEW)
            tell(context, lambda findings: findings.notes.append(nothing))
            return {"rejected": no_rows(context.knowledge, REJECTED)}
        held = partial(_held, target, context.knowledge.now)
        arrived = context.knowledge.remember("arrival", lambda: arrival(opened, path, held, again=self.again))
        reader = arrived.reader
        if note := arrived.note:
            tell(context, lambda findings: findings.notes.append(Note(context.step, note)))
        headings = column_names(reader.headings)
        # A saved type is for the files that have its column.
        present = matched(reading.types, headings)
        types = {name: type for name, type in reading.types.items() if name in present or name in self.types}
        loading = _Tracing(context, reader, reading.null_markers, reading.conventions())
        reading.model_copy(update={"types": types}).declare(context, loading)
        lineage = loading.lineage(lines=self.line_numbers)
        rows, rejected = loading.finish()
        read = reading.modelled(context, rows)
        rows = without_blocked(context, read)
        lines = context.knowledge.remember("lines", _Lines)
        if self.line_numbers and "line" not in lineage:
            counting = Query(rows.totals(rows=sql("count(*)")))
            consecutive = partial(lines.are_consecutive, reader, may_have_gaps=rows is not read)
            context.knowledge.checks[context.step, "lines"] = Check(counting, consecutive)

        def facts() -> dict[str, Any]:
            file = os.path.abspath(path) if path else reader.file if arrived.contents else None
            file = file and names.storable(file)
            hash = hashing.result() or arrived.content_hash
            return {"content_hash": hash, "source": self.source, "file": file, "sheet": reader.sheet}

        def sample() -> dict[str, list[str]]:
            first = reader.sample.rows if reader.sample else []
            return sample_of(
                headings, [tuple(None if cell in reading.null_markers else cell for cell in row) for row in first]
            )

        provenance = Provenance(
            facts=facts,
            begin=(lambda: None) if arrived.contents else hashing.start,
            contents=arrived.contents,
            settings=saved_settings(self, context.path("")),
            lineage=lineage,
            first_line=lambda: lines.first,
            declared=present.values(),
            annotations=dict(zip(headings, reader.annotations, strict=False)),
            again=self.again,
            sample=sample if reader.sample and reader.sample.rows else None,
            moved=lambda: None if opened.position is None else Move(start=start, end=start | dict(opened.position)),
        )
        self.store(context, rows, target, provenance)
        return {"rejected": rejected}

    def _with_saved(self, context: Context, target: Target) -> Reading:
        """The source's settings, except where this step has its own."""
        given = {name: getattr(self, name) for name in self.model_fields_set if name in Reading.model_fields}
        if target.source is None:
            return Reading.model_construct(**given)
        settings = target.source.settings
        if context.given_table is not None or any(given.get(name) for name in ORIGIN):
            settings = {name: value for name, value in settings.items() if name not in ORIGIN}
        elif is_external(settings) and (own := sorted(given.keys() - {"password", "key"})):
            # The source's system need not be granted to this user, so they cannot choose what it reads.
            hint = "Change the source instead."
            raise WorkflowError(f"A refresh reads with the saved settings, so `{own[0]}` cannot be given.", hint)
        try:
            saved = Reading.model_validate(settings)
        except ValidationError as error:
            setting = error.errors()[0]["loc"][0]
            raise WorkflowError(f"The source {quoted(target.source.name)} has a wrong `{setting}`.") from None
        if not is_external(settings) and (used := sorted(saved.model_fields_set - given.keys())):
            note = Note(
                context.step, f"Read with the saved {', '.join(used)} of the source {quoted(target.source.name)}."
            )
            tell(context, lambda findings: findings.notes.append(note))
        replaced = matched(saved.types, self.types)
        types = {name: type for name, type in saved.types.items() if name not in replaced} | self.types
        return saved.model_copy(update=given | {"types": types})


def _follows(reading: Reading, target: Target) -> bool:
    """Whether the load goes on from the source's position, which tells only of what that source reads."""
    if target.source is None:
        return True
    saved, own = target.source.settings, reading.model_dump(mode="json", include=POSITIONED)
    if all((saved.get(name) or None) == (own.get(name) or None) for name in POSITIONED):
        return True
    if reading.topic or reading.watermark:
        problem = f"The dataset's source {quoted(target.source.name)} reads something else."
        raise WorkflowError(problem, "Name a new one in `source`, which can keep track of what has been loaded.")
    return False


def _held(target: Target, now: dt.datetime) -> set[Content]:
    """What a new batch would double."""
    with database.reading() as db:
        dataset = store.find(db, spaces.get(db, target.space), target.name)
        if dataset is None or dataset.details.single_batch:
            return set()
        return {content for batch in batches.current(db, dataset, now) for content in batch.contents}


def saved_settings(reading: Reading, folder: Path) -> dict[str, Any]:
    """What a source keeps: no password, no relative path, and no type that the schema can keep itself."""
    kept = set(Reading.model_fields) - (set() if reading.system else {"file"})
    given = reading.model_dump(mode="json", include=kept, exclude_unset=True)
    given["types"] = {name: type for name, type in given.get("types", {}).items() if type.get("format")} or None
    settings = {name: value for name, value in given.items() if value is not None}
    for holder, key in [
        (settings, "layout"),
        (settings.get("password", {}), "file"),
        (settings.get("key", {}), "file"),
    ]:
        if holder.get(key):
            holder[key] = os.path.abspath(located(folder, holder[key]))
    return settings


class _Tracing(Loading):
    def lineage(self, *, lines: bool) -> dict[str, Value]:
        """What differs from row to row, and costs nothing to know. It is apart from the file's own columns."""
        scanned = self._scanned
        known: dict[Lineage, object] = {"file": scanned.file, "sheet": scanned.sheet, "line": lines and scanned.lines}
        return {kind: self._traced(kind) for kind, there in known.items() if there}


@dataclass
class _Lines:
    first: int | None = None

    def are_consecutive(self, reader: Reader, count: Rows, *, may_have_gaps: bool) -> bool:
        """If not, the rows have to be read again and numbered."""
        self.first = None if may_have_gaps else reader.first_line(count[0][0])
        if self.first is None:
            reader.keep_lines()
        return self.first is not None
