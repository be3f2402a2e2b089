"""Sending a file, seeing what it holds, and loading it into datasets."""

from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request
from fastapi.concurrency import run_in_threadpool

from siftwell.access.confinement import Confinement, shown
from siftwell.access.roles import Member
from siftwell.api import detection
from siftwell.api.datasets import Dataset
from siftwell.api.detection import Detection, TableInFile
from siftwell.api.uploads import Upload
from siftwell.api.workflows import run_steps
from siftwell.automation import pool
from siftwell.datasets.changes import SchemaChanged
from siftwell.formats.packing.keys import PasswordNeeded
from siftwell.runs.workspace import file_errors
from siftwell.server.dependencies import AsDesigner
from siftwell.server.guard import MOST_UPLOAD_BYTES
from siftwell.server.models import Line, Model
from siftwell.server.routers._parsing import ParseSettings, saved_settings
from siftwell.server.routers.datasets import SchemaChange, SchemaDecision
from siftwell.sql.relation import loosely
from siftwell.steps.secrets import Secret

router = APIRouter(prefix="/spaces/{space_id}/uploads", tags=["uploads"])

_FILE_BODY = {"required": True, "content": {"application/octet-stream": {"schema": {"type": "string"}}}}


class Uploaded(Model):
    id: str
    name: str


class UploadLimits(Model):
    most_bytes: int


class KeptLayout(Model):
    layout: str


class Contents(Model):
    locked: bool
    """The file needs a password or a key, and none was given."""
    tables: list[TableInFile]


class TableToRead(Model):
    password: Line | None = None
    """For this request alone. It is kept nowhere."""
    settings: ParseSettings = ParseSettings()
    dataset: Line | None = None
    """If it exists, the saved settings of its `source`, or of its default one, apply too."""
    source: Line | None = None
    rejected: Line | None = None
    """The dataset that takes the lines that do not fit. Without it, such a line stops the load."""


class TableToLoad(TableToRead, SchemaDecision):
    dataset: Line
    again: bool = False
    """Add the file even if the dataset has it already."""


class LoadOutcome(Model):
    rows: int | None
    """Null if no batch was added: the dataset has the file already, or there is a `change`."""
    rejected: int
    notes: list[str]
    change: SchemaChange | None
    """How the columns differ from the dataset's. Repeat the load with a decision."""


def _sent(upload_id: str, member: AsDesigner) -> Upload:
    return Upload.find(member, upload_id)


Sent = Annotated[Upload, Depends(_sent)]


def _settings(member: Member, upload: Upload, given: TableToRead) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those that the request gives, and the same with those of the dataset's source, as a load combines them."""
    saved = saved_settings(Dataset(given.dataset or "", member.space.path), given.source)
    own = {"file": str(upload.path), **given.settings.for_step(member, saved)}
    if given.password:
        own["password"] = Secret.given(given.password)
    combined = saved | own | {"types": saved.get("types", {}) | own.get("types", {})}
    # The load finds a pinned key by itself, and would refuse it from someone who does not hold it.
    return {name: value for name, value in own.items() if value != saved.get(name)}, combined


def _confinement(member: Member, upload: Upload) -> Confinement:
    return member.confinement.allowing(upload.path)


@router.get("/limits")
def upload_limits(_: AsDesigner) -> UploadLimits:
    return UploadLimits(most_bytes=MOST_UPLOAD_BYTES)


@router.post("", status_code=201, openapi_extra={"requestBody": _FILE_BODY})
async def upload_file(member: AsDesigner, name: Line, request: Request) -> Uploaded:
    """The body is the file, of at most 10 GB. It is kept for a day, and only its sender can use it."""
    with file_errors():
        upload = await run_in_threadpool(Upload.reserve, member, name)
        try:
            with upload.path.open("xb") as file:
                async for chunk in request.stream():
                    await run_in_threadpool(file.write, chunk)
            await run_in_threadpool(upload.complete)
        except BaseException:
            await run_in_threadpool(upload.discard)
            raise
    return Uploaded(id=upload.id, name=upload.path.name)


@router.post("/{upload_id}/tables")
def list_tables(member: AsDesigner, upload: Sent, given: TableToRead) -> Contents:
    _, settings = _settings(member, upload, given)
    try:
        tables = pool.call(
            _confinement(member, upload), detection.tables_in, member.space, settings, given.password or None
        )
    except PasswordNeeded:
        return Contents(locked=True, tables=[])
    return Contents(locked=False, tables=tables)


@router.post("/{upload_id}/preview")
def preview_table(member: AsDesigner, upload: Sent, given: TableToRead) -> Detection:
    _, settings = _settings(member, upload, given)
    found = pool.call_slow(
        _confinement(member, upload), detection.detect, member.space, settings, keep_rejected=bool(given.rejected)
    )
    return replace(found, notes=[shown(note) for note in found.notes])


@router.post("/{upload_id}/loads")
def load_table(member: AsDesigner, upload: Sent, given: TableToLoad) -> LoadOutcome:
    """The dataset is created if need be."""
    storing = given.model_dump(mode="json", include={"dataset", "source", "again", *SchemaDecision.model_fields})
    settings, _ = _settings(member, upload, given)
    steps = {"load": {"type": "load", **settings, **storing}}
    if given.rejected:
        steps["rejected"] = {"type": "snapshot", "input": "load.rejected", "dataset": given.rejected}
    try:
        result = pool.call_slow(_confinement(member, upload), run_steps, "Load", steps)
    except SchemaChanged as error:
        if loosely(error.dataset) != loosely(given.dataset):
            raise
        return LoadOutcome(rows=None, rejected=0, notes=[], change=SchemaChange.of(error.change))
    return LoadOutcome(
        rows=next((written.rows for written in result.outputs if written.step == "load"), None),
        rejected=sum(source.rejected for source in result.sources),
        notes=[shown(note.text) for note in result.notes],
        change=None,
    )


@router.post("/{upload_id}/layout")
def keep_as_layout(member: AsDesigner, upload: Sent) -> KeptLayout:
    """Move the layout of fixed-width text to the space's import folder, where a source finds it again."""
    with file_errors():
        return KeptLayout(layout=upload.keep_in(member.confinement.import_folder, "layouts"))


@router.delete("/{upload_id}", status_code=204)
def discard_upload(upload: Sent) -> None:
    upload.discard()
