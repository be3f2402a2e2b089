"""Datasets."""

from __future__ import annotations

import datetime as dt
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from sqlalchemy import Connection

from siftwell.access import confinement
from siftwell.api.files import source_step
from siftwell.api.workflows import File, Watch, checked_settings, run_steps
from siftwell.catalog import database, events, names, spaces
from siftwell.catalog.events import Event
from siftwell.datasets import batches, editing, sampling, sources, storage, store, tags
from siftwell.datasets.batches import Batch
from siftwell.datasets.changes import Change, Decision
from siftwell.datasets.schema import Column
from siftwell.datasets.sources import SourceInfo
from siftwell.datasets.store import DatasetInfo, Details
from siftwell.datasets.tagging.recognise import recognise
from siftwell.errors import WorkflowError
from siftwell.matching.secret import installation_key
from siftwell.runs import run as runs
from siftwell.runs.result import Result
from siftwell.runs.workspace import Workspace, file_errors

if TYPE_CHECKING:
    import pyarrow

Names = str | Iterable[str]


@dataclass(frozen=True)
class Dataset:
    """The dataset of this name. It need not exist yet. `space` is `SPACE` or `ENVIRONMENT/SPACE`."""

    name: str
    space: str | None = None

    @contextmanager
    def _reading(self) -> Iterator[tuple[Connection, DatasetInfo]]:
        with database.reading() as db:
            yield db, store.get(db, spaces.get(db, self.space), self.name)

    @contextmanager
    def _changing(self) -> Iterator[tuple[Connection, DatasetInfo]]:
        with file_errors(), storage.changing() as db:
            yield db, store.get(db, spaces.get(db, self.space), self.name)

    def create(self, columns: Mapping[str, str | None] | None = None, **details: Any) -> Self:
        """An empty dataset. `columns` gives names and types; the first batch gives those that are None.

        The details are `summary`, `description`, `external_label`, `compression`, `single_batch`,
        `max_batches`, `max_age_days`, `allow_batch_deletion`, `auto_tag`, `odata` and `auto_refresh`.
        """
        chosen = Details().changed(details)
        schema = editing.new_schema(columns or {}, auto_tag=chosen.auto_tag)
        with database.writing() as db:
            store.create(db, spaces.get(db, self.space), self.name, chosen, schema)
        return self

    def load(
        self,
        data: File | object,
        *,
        rejected: File | None = None,
        now: dt.datetime | None = None,
        memory_limit: str | None = None,
        watch: Watch | None = None,
        **settings: Any,
    ) -> Result:
        """Add a file, or a pandas, Polars or Arrow table, as a batch. The settings are those of the step `load`.

        The dataset is created if need be. Lines that do not fit go to the new file `rejected`, if that is
        given. Raises `SchemaChanged` if the columns differ from the dataset's.
        """
        is_file = isinstance(data, str | os.PathLike)
        # A secret is given either as itself or, as in a workflow, by where it is kept.
        places = {name: settings.pop(name) for name in ("password", "key") if isinstance(settings.get(name), dict)}
        step = source_step(os.fspath(data) if isinstance(data, str | os.PathLike) else "", **settings) | places
        if not is_file:
            del step["file"]
        steps = {"load": step | {"type": "load", "dataset": self.name}}
        if rejected is not None:
            steps["rejected"] = {"type": "export", "input": "load.rejected", "file": rejected}
        tables = {} if is_file else {"load": data}
        options = runs.Options(memory_limit=memory_limit, now=now, tables=tables, watch=watch, space=self.space)
        return run_steps(f"Load {self.name}", steps, options)

    def read(self, *, limit: int | None = None, **settings: Any) -> pyarrow.Table:
        """The rows. The settings are those of the step `source`, such as `batches` and `lineage`."""
        return read_source({"dataset": self.name, **settings}, self.space, limit)

    def write(self, file: File, *, overwrite: bool = False, watch: Watch | None = None, **settings: Any) -> Result:
        """Write the rows to a file, in the format of its ending. The settings are as for `read`."""
        result = write_source({"dataset": self.name, **settings}, self.space, file, overwrite=overwrite, watch=watch)
        self._note_export(file)
        return result

    def _note_export(self, file: File) -> None:
        """For the receipt of a later erasure. On the server the file is only on its way to a browser."""
        where = {} if confinement.current() else {"file": names.storable(os.path.abspath(file))}
        with database.writing() as db:
            dataset = store.get(db, spaces.get(db, self.space), self.name)
            dataset.log(db, "exported", **where)

    def exists(self) -> bool:
        with database.reading() as db:
            return store.find(db, spaces.get(db, self.space), self.name) is not None

    def info(self) -> DatasetInfo:
        """Its `details`, its `schema`, and any `change` that waits for a decision."""
        with self._reading() as (_, dataset):
            return dataset

    def columns(self) -> Sequence[Column]:
        return self.info().schema.columns

    def batches(self) -> list[Batch]:
        with self._reading() as (db, dataset):
            return batches.current(db, dataset, database.now())

    def sources(self) -> list[SourceInfo]:
        with self._reading() as (db, dataset):
            return sources.every(db, dataset)

    def events(self, limit: int = 100) -> list[Event]:
        with self._reading() as (db, dataset):
            return events.latest(db, dataset.space_id, limit, dataset=dataset.name)

    def edit(self, *, name: str | None = None, **details: Any) -> Dataset:
        """Change the name, or details as in `create`. New limits delete nothing before the next load or purge."""
        with self._changing() as (db, dataset):
            changed = dataset.details.changed(details)
            if changed.single_batch and len(batches.every(db, dataset)) > 1:
                raise WorkflowError(
                    "A dataset with several batches cannot be single-batch.", "Delete the others first."
                )
            store.edit(db, dataset, changed, name)
        return Dataset(name or self.name, self.space)

    def edit_column(
        self,
        column: str,
        *,
        summary: str | None = None,
        tags: Names | None = None,
        optional: bool | None = None,
        type: str | None = None,
    ) -> None:
        """`tags` replaces the column's tags. `type` must be one that takes all its stored values."""
        with self._changing() as (db, dataset):
            found = dataset.schema.column(column)
            if tags is not None:
                found = editing.tagged(db, spaces.get(db, self.space), found, _listed(tags))
            if type is not None:
                found = editing.retyped(found, type, batches.every(db, dataset))
            found = found.but(summary=found.summary if summary is None else names.storable(summary))
            found = found.but(optional=found.optional if optional is None else bool(optional))
            store.set_schema(db, dataset, dataset.schema.with_column(found))

    def auto_tag(self) -> dict[str, tuple[str, ...]]:
        """Add the tags that the columns are recognised by, and return those. No tag is taken away."""
        with self._changing() as (db, dataset):
            sample = sampling.of_dataset(dataset, batches.current(db, dataset, database.now()))
            found = recognise(sample, tags.every_training(db, spaces.get(db, self.space).environment_id))
            columns = [one.but(tags=tuple(dict.fromkeys(one.tags + found[one.name]))) for one in dataset.schema.columns]
            store.set_schema(db, dataset, dataset.schema.but(columns=tuple(columns)))
        return found

    def decide(self, *, accept: bool | Names = False, exclude: Names = (), optional: Names = ()) -> Change | None:
        """Settle a schema change, so that the load or run can be repeated. Returns what is still open."""
        accepted = accept if isinstance(accept, bool) else _listed(accept)
        decision = Decision(accept=accepted, exclude=_listed(exclude), optional=_listed(optional))
        with self._changing() as (db, dataset):
            return editing.decide(db, spaces.get(db, self.space), dataset, decision)

    def set_source(
        self,
        name: str,
        *,
        default: bool = False,
        external_label: str | None = None,
        refresh_seconds: int | None = None,
        **settings: Any,
    ) -> None:
        """Add or change a source. The settings are those of the step `source`; None takes one away.

        A server refreshes a source with a `system` by itself, after each pause of `refresh_seconds`. 0 ends that.
        """
        from siftwell.access import permits
        from siftwell.steps.io._reading import POSITIONED, Reading
        from siftwell.steps.io.load import saved_settings

        with self._changing() as (db, dataset):
            source = sources.find(db, dataset, name) or sources.add(db, dataset, name, {})
            merged = {key: value for key, value in (source.settings | settings).items() if value is not None}
            saved = saved_settings(checked_settings(Reading, merged), Path())
            permits.approve_source(db, dataset.space_id, saved, source.settings)
            label = source.external_label if external_label is None else external_label
            changed = source.but(settings=saved, external_label=label, is_default=source.is_default or default)
            # A dataset's only batch is to be read again with any new setting.
            telling = {*saved, *source.settings} if dataset.details.single_batch else POSITIONED
            if any(saved.get(name) != source.settings.get(name) for name in telling):
                changed = changed.but(position={}, refresh_error=None)
            sources.save(db, dataset, sources.timed(changed, refresh_seconds))

    def refresh(
        self, source: str | None = None, *, memory_limit: str | None = None, watch: Watch | None = None, **settings: Any
    ) -> Result:
        """Load what is new at a source on an external system, or at the default one.

        The settings are `accept`, `exclude`, `optional` and `again`, as for `load`.
        """
        from siftwell.runs.refresh import refresh

        options = runs.Options(memory_limit=memory_limit, watch=watch, space=self.space)
        return refresh(self.name, source, options, **settings)

    def delete_source(self, name: str) -> None:
        with self._changing() as (db, dataset):
            sources.remove(db, dataset, name)

    def delete_batches(self, *numbers: int) -> None:
        with self._changing() as (db, dataset):
            held = {batch.number: batch for batch in batches.every(db, dataset)}
            if absent := [number for number in numbers if number not in held]:
                raise WorkflowError(f"The dataset has no batch {absent[0]}.", "Nothing was deleted.")
            batches.remove(db, dataset, [held[number] for number in sorted(set(numbers))], "by_hand")

    def purge(self) -> list[Batch]:
        """Delete the batches that are past the dataset's limits."""
        with self._changing() as (db, dataset):
            return batches.enforce_limits(db, dataset, database.now())

    def delete(self) -> None:
        """With all its batches."""
        with self._changing() as (db, dataset):
            batches.delete_dataset(db, dataset)

    def copy(self, *, name: str | None = None, space: str | None = None) -> Dataset:
        """To another name, space or environment of this catalog. The copy takes no further disk space."""
        from siftwell.datasets import transfer

        with self._changing() as (db, dataset):
            manifest = transfer.manifest_of(db, spaces.get(db, self.space), dataset)
            files = [batch.path for batch in manifest.batches]
            transfer.refuse_blocked(db, spaces.get(db, space or self.space), manifest, files, installation_key)
            transfer.adopt(db, spaces.get(db, space or self.space), name or dataset.name, manifest, files)
        return Dataset(name or self.name, space or self.space)

    def export(self, file: File, *, overwrite: bool = False) -> None:
        """The whole dataset as one file, for `Dataset.imported` in any catalog."""
        from siftwell.datasets import transfer

        with file_errors(), closing(Workspace()) as workspace:
            staged = workspace.stage(Path(file), overwrite=overwrite)
            storage.fetch(batch.path for batch in self.batches())
            with self._changing() as (db, dataset):  # so that no batch goes before it is held
                manifest = transfer.manifest_of(db, spaces.get(db, self.space), dataset)
                files = [workspace.scratch_file() for _ in manifest.batches]
                for batch, link in zip(manifest.batches, files, strict=True):
                    storage.link(batch.path, link)
            transfer.write(staged, manifest, files)
            workspace.send_file(Path(file))
            workspace.publish()
        self._note_export(file)

    @classmethod
    def imported(cls, file: File, *, name: str | None = None, space: str | None = None) -> Self:
        """A new dataset from what `export` wrote."""
        from siftwell.datasets import transfer

        with file_errors(), closing(Workspace()) as workspace:
            manifest, files = transfer.read(Path(file), workspace.folder)
            for unpacked in files:
                storage.stage(unpacked)
            with storage.changing() as db:
                transfer.refuse_blocked(db, spaces.get(db, space), manifest, files, installation_key)
                transfer.adopt(db, spaces.get(db, space), name or manifest.name, manifest, files)
        return cls(name or manifest.name, space)


def _listed(given: Names) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def _source(settings: Mapping[str, Any]) -> dict[str, Any]:
    chosen = settings.get("batches")
    unprocessed = chosen.get("unprocessed") if isinstance(chosen, dict) else chosen == "unprocessed"
    if unprocessed and not settings.get("processed_by"):
        raise WorkflowError("Outside a workflow, `unprocessed` needs a name in `processed_by` to keep track under.")
    return {"type": "source", **settings}


def read_source(settings: Mapping[str, Any], space: str | None, limit: int | None) -> pyarrow.Table:
    if limit is not None and (settings.get("delete_batches") or settings.get("processed_by")):
        raise WorkflowError("With a `limit`, batches would be used up without all their rows being read.")
    steps = {"read": _source(settings)}
    return run_steps("Read", steps, runs.Options(outputs=["read"], space=space, row_limit=limit)).to_arrow("read")


def write_source(
    settings: Mapping[str, Any], space: str | None, file: File, *, overwrite: bool, watch: Watch | None
) -> Result:
    write = {"type": "export", "input": "read", "file": file, "overwrite": overwrite}
    steps = {"read": _source(settings), "write": write}
    return run_steps(f"Write {file}", steps, runs.Options(watch=watch, space=space))
