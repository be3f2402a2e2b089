"""A space's datasets, with their columns, batches and sources. Files are loaded through `uploads`."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query
from pydantic import Field

from siftwell.access.permits import stored_keys
from siftwell.access.refusals import NotFound
from siftwell.api.datasets import Dataset
from siftwell.automation import pool
from siftwell.catalog import database
from siftwell.datasets import batches, store
from siftwell.datasets.batches import Batch
from siftwell.datasets.changes import Change
from siftwell.datasets.store import DatasetInfo, Details
from siftwell.errors import WorkflowError, quoted
from siftwell.server.dependencies import AsDesigner
from siftwell.server.models import Line, Model, Time
from siftwell.server.routers._parsing import Origin, ParseSettings, saved_settings
from siftwell.sql.relation import loosely

router = APIRouter(prefix="/spaces/{space_id}/datasets", tags=["datasets"])


class DatasetColumn(Model):
    name: str
    type: str
    optional: bool
    summary: str
    tags: list[str]


class SchemaChange(Model):
    existing: list[str]
    new: dict[str, str]
    """The type of each."""
    missing: list[str]
    retyped: dict[str, list[str]]
    """The dataset's type of each, and then the batch's."""

    @classmethod
    def of(cls, change: Change | None) -> "SchemaChange | None":
        return cls(**change.plain()) if change else None


class DatasetInBrief(Model):
    name: str
    summary: str
    rows: int
    batch_count: int
    loaded_at: Time | None
    columns: list[DatasetColumn]
    change: SchemaChange | None
    """How the last batch that was turned away differs, until that is decided."""


class DatasetBatch(Model):
    number: int
    loaded_at: Time
    rows: int
    bytes: int
    source: str | None
    file: str | None
    sheet: str | None


class DatasetSource(Model):
    name: str
    external_label: str
    is_default: bool
    settings: ParseSettings
    origin: Origin | None
    """Null if its files are uploaded or dropped."""
    refresh_seconds: int | None
    refreshed_at: Time | None
    refresh_error: str | None


class DatasetInFull(DatasetInBrief):
    details: Details
    excluded: list[str]
    batches: list[DatasetBatch]
    sources: list[DatasetSource]


class DatasetEvent(Model):
    id: int
    time: Time
    kind: str
    details: dict[str, Any]


class DatasetEdit(Model):
    """What is left out stays as it is."""

    name: Line | None = None
    details: Details = Field(default_factory=Details)


class NewColumn(Model):
    name: Line
    type: Line | None = None
    """If not the one that its first values prove."""


class EmptyDataset(Model):
    columns: tuple[NewColumn, ...] = ()
    single_batch: bool = False


class ColumnEdit(Model):
    column: str
    summary: Line | None = None
    tags: list[Line] | None = None
    optional: bool | None = None
    type: Line | None = None


class SchemaDecision(Model):
    accept: bool | list[str] = False
    exclude: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()


class SourceEdit(Model):
    settings: ParseSettings
    is_default: bool = False
    external_label: Line | None = None
    origin: Origin | None = None
    refresh_seconds: Annotated[int, Field(ge=1)] | None = None
    """The pause after which the server refreshes it by itself."""


def _existing(name: str, member: AsDesigner) -> Dataset:
    if not (dataset := Dataset(name, member.space.path)).exists():
        raise NotFound(f"There is no dataset {quoted(name)}.")
    return dataset


Existing = Annotated[Dataset, Depends(_existing)]


def _in_brief(info: DatasetInfo, held: Sequence[Batch]) -> DatasetInBrief:
    return DatasetInBrief(
        name=info.name,
        summary=info.details.summary,
        rows=sum(batch.rows for batch in held),
        batch_count=len(held),
        loaded_at=held[-1].loaded_at if held else None,
        columns=[DatasetColumn.model_validate(one.but(type=one.shown_type)) for one in info.schema.columns],
        change=SchemaChange.of(info.change),
    )


def _file_name(path: str | None) -> str | None:
    """The server's folders are none of a user's business."""
    return path and PurePath(path).name


@router.get("")
def list_datasets(member: AsDesigner) -> list[DatasetInBrief]:
    with database.reading() as db:
        return [_in_brief(one, batches.current(db, one, database.now())) for one in store.every(db, [member.space.id])]


@router.get("/{name}")
def get_dataset(dataset: Existing, member: AsDesigner) -> DatasetInFull:
    info, held = dataset.info(), dataset.batches()
    return DatasetInFull(
        **dict(_in_brief(info, held)),
        details=info.details,
        excluded=list(info.schema.excluded),
        batches=[DatasetBatch.model_validate(batch.but(file=_file_name(batch.file))) for batch in held],
        sources=[
            DatasetSource.model_validate(
                one.but(settings=ParseSettings.of(one.settings, member), origin=Origin.of(one.settings))
            )
            for one in dataset.sources()
        ],
    )


@router.put("/{name}", status_code=201)
def create_dataset(name: str, member: AsDesigner, given: EmptyDataset) -> None:
    """One without rows. It never replaces another."""
    types = {column.name: column.type for column in given.columns}
    if len(set(map(loosely, types))) < len(given.columns):
        raise WorkflowError("Two of the columns have the same name.")
    Dataset(name, member.space.path).create(types, single_batch=given.single_batch)


@router.patch("/{name}")
def edit_dataset(dataset: Existing, member: AsDesigner, given: DatasetEdit) -> DatasetInFull:
    return get_dataset(dataset.edit(name=given.name, **given.details.model_dump(exclude_unset=True)), member)


@router.delete("/{name}", status_code=204)
def delete_dataset(dataset: Existing) -> None:
    dataset.delete()


@router.get("/{name}/events")
def list_dataset_events(dataset: Existing) -> list[DatasetEvent]:
    """The last hundred, oldest first."""
    found = [DatasetEvent.model_validate(event) for event in dataset.events()]
    for event in found:
        if "file" in event.details:
            event.details["file"] = _file_name(event.details["file"])
    return found


@router.patch("/{name}/columns", status_code=204)
def edit_column(dataset: Existing, given: ColumnEdit) -> None:
    dataset.edit_column(**dict(given))


@router.post("/{name}/tagging", status_code=204)
def recognise_tags(dataset: Existing, member: AsDesigner) -> None:
    """Add the tags that the columns are recognised by."""
    pool.call(member.confinement, dataset.auto_tag)


@router.post("/{name}/decision")
def decide_schema_change(dataset: Existing, given: SchemaDecision) -> SchemaChange | None:
    """Gives what is still open."""
    return SchemaChange.of(dataset.decide(**dict(given)))


@router.delete("/{name}/batches", status_code=204)
def delete_batches(dataset: Existing, number: Annotated[list[int], Query()]) -> None:
    """All of these, or none."""
    dataset.delete_batches(*number)


@router.put("/{name}/sources/{source}", status_code=204)
def save_source(dataset: Existing, member: AsDesigner, source: str, given: SourceEdit) -> None:
    saved = saved_settings(dataset, source)
    cleared = [*ParseSettings.model_fields, *(["password"] if stored_keys(saved) else [])]
    settings = dict.fromkeys([*cleared, *(Origin.model_fields if saved.get("system") else [])])
    settings |= given.settings.for_step(member, saved) | (given.origin.for_step() if given.origin else {})
    label, pause = given.external_label, given.refresh_seconds or 0
    dataset.set_source(source, default=given.is_default, external_label=label, refresh_seconds=pause, **settings)


@router.delete("/{name}/sources/{source}", status_code=204)
def delete_source(dataset: Existing, source: str) -> None:
    dataset.delete_source(source)
