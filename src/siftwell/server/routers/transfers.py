"""Whole datasets, on their way to another space or installation."""

import os

from fastapi import APIRouter
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from siftwell.access import roles
from siftwell.api.datasets import Dataset
from siftwell.automation import pool
from siftwell.catalog import database
from siftwell.runs.preview import cache
from siftwell.server.dependencies import AsDesigner
from siftwell.server.models import Line, Model
from siftwell.server.routers import _rows
from siftwell.server.routers.datasets import Existing
from siftwell.server.routers.uploads import Sent

router = APIRouter(prefix="/spaces/{space_id}", tags=["datasets"])


class Imported(Model):
    name: Line | None = None
    """If not the one that it had."""


class Copy(Imported):
    space_id: int
    """The caller must be a designer there too."""


@router.post("/datasets/{name}/copies", status_code=204)
def copy_dataset(dataset: Existing, member: AsDesigner, given: Copy) -> None:
    with database.reading() as db:
        there = roles.member(db, member.user, given.space_id, "designer")
    pool.call_slow(member.confinement, dataset.copy, name=given.name, space=there.space.path)


@router.post("/datasets/{name}/export", response_class=FileResponse)
def export_dataset(dataset: Existing, member: AsDesigner) -> FileResponse:
    """With its batches, columns and tags."""
    file = cache.folder() / f"{os.urandom(16).hex()}.dataset"
    pool.call_slow(member.confinement, dataset.export, file)
    return _rows.attachment(file, f"{dataset.name}.dataset", BackgroundTask(file.unlink, missing_ok=True))


@router.post("/uploads/{upload_id}/dataset", status_code=201)
def import_dataset(member: AsDesigner, upload: Sent, given: Imported) -> Imported:
    """A new dataset from one that was exported."""
    made = pool.call_slow(member.confinement, Dataset.imported, upload.path, name=given.name, space=member.space.path)
    upload.discard()
    return Imported(name=made.name)
