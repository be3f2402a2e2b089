"""Where a dataset's rows come from: external systems, and dropzones."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from siftwell.access.refusals import Conflict, NotFound
from siftwell.api import dropzones
from siftwell.api.datasets import Dataset
from siftwell.automation import pool
from siftwell.catalog import names
from siftwell.datasets.changes import SchemaChanged
from siftwell.datasets.dropfolder import DropFolder
from siftwell.errors import quoted
from siftwell.runs.result import Result
from siftwell.runs.workspace import file_errors
from siftwell.server.dependencies import AsDesigner
from siftwell.server.models import Line, Model, Time
from siftwell.server.routers._parsing import Origin, ParseSettings
from siftwell.server.routers.datasets import Existing, SchemaChange, SchemaDecision
from siftwell.sql.relation import loosely

router = APIRouter(prefix="/spaces/{space_id}/datasets", tags=["datasets"])

_MOST_SHOWN = 100


class ExternalDataset(Model):
    name: Line
    origin: Origin
    settings: ParseSettings = Field(default_factory=ParseSettings)
    single_batch: bool = False
    auto_refresh: bool = False
    refresh_seconds: Annotated[int, Field(ge=1)] | None = None


class Refresh(SchemaDecision):
    again: bool = False
    """Read from the start, also what the dataset has taken before."""


class Refreshed(Model):
    rows: int | None
    """Null if no batch was added."""
    notes: list[str]
    change: SchemaChange | None
    """How the new rows' columns differ, if that kept them out."""

    @classmethod
    def of(cls, result: Result) -> "Refreshed":
        rows = result.outputs[0].rows if result.outputs else None
        return cls(rows=rows, notes=[note.text for note in result.notes], change=None)


class FailedFile(Model):
    file: str
    time: Time
    reason: str


class DropzoneState(Model):
    source: str
    folder: str
    """Its whole path is only for the server's administrators."""
    waiting: int
    failed: list[FailedFile]
    """The last hundred."""


class FileChoice(Model):
    file: Line


@router.post("", status_code=201)
def create_external_dataset(member: AsDesigner, given: ExternalDataset) -> Refreshed:
    """A dataset whose source is on an external system, with its first batch. If that fails, none is made."""
    dataset = Dataset(names.valid("dataset", given.name), member.space.path)
    if dataset.exists():
        raise Conflict(f"The dataset {quoted(given.name)} exists already.")
    settings = given.settings.for_step(member, {}) | given.origin.for_step()
    dataset.create(
        single_batch=given.single_batch, auto_refresh=given.auto_refresh, compression=member.settings.compression
    )
    try:
        dataset.set_source(given.origin.system, **settings)
        result = pool.call_slow(member.confinement, dataset.refresh)
        dataset.set_source(given.origin.system, refresh_seconds=given.refresh_seconds)
    except BaseException:
        dataset.delete()
        raise
    return Refreshed.of(result)


@router.post("/{name}/sources/{source}/refresh")
def refresh_source(dataset: Existing, member: AsDesigner, source: str, given: Refresh) -> Refreshed:
    """Load what is new on the source's external system."""
    try:
        return Refreshed.of(pool.call_slow(member.confinement, partial(dataset.refresh, source, **dict(given))))
    except SchemaChanged as error:
        return Refreshed(rows=None, notes=[], change=SchemaChange.of(error.change))


@router.get("/{name}/dropzones")
def list_dropzones(dataset: Existing, member: AsDesigner) -> list[DropzoneState]:
    with file_errors():
        return [
            DropzoneState(
                source=zone.source,
                folder=str(zone.folder.path) if member.user.administrator else f"dropzones/{zone.folder.path.name}",
                waiting=len(zone.folder.arrivals()) + bool(zone.folder.claimed()),
                failed=[FailedFile.model_validate(one) for one in zone.folder.failures()[-_MOST_SHOWN:]],
            )
            for zone in dropzones.every(dataset.space, dataset.name)
        ]


@router.post("/{name}/dropzones/{source}/retry", status_code=204)
def retry_failed_file(dataset: Existing, source: str, given: FileChoice) -> None:
    """Put a file that was set aside back in the dropzone."""
    with file_errors():
        _folder(dataset, source).retry(given.file)


@router.post("/{name}/dropzones/{source}/discard", status_code=204)
def discard_failed_file(dataset: Existing, source: str, given: FileChoice) -> None:
    with file_errors():
        _folder(dataset, source).discard(given.file)


def _folder(dataset: Dataset, source: str) -> DropFolder:
    for zone in dropzones.every(dataset.space, dataset.name):
        if loosely(zone.source) == loosely(source):
            return zone.folder
    raise NotFound(f"There is no source {quoted(source)} with a dropzone.")
