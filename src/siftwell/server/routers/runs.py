"""Starting runs, following them, and fetching what they made."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import PurePath
from typing import Annotated

from fastapi import APIRouter, FastAPI, Query
from fastapi.concurrency import contextmanager_in_threadpool, run_in_threadpool
from fastapi.responses import FileResponse
from pydantic import Field

from siftwell.access.refusals import NotFound
from siftwell.automation import dependencies, orders, pool, queries, records, service
from siftwell.automation.models import Run, RunSummary
from siftwell.catalog import database
from siftwell.runs.preview.models import Parameters
from siftwell.server.dependencies import LARGEST_ID, AsDesigner, Id
from siftwell.server.models import IdField, Line, Model
from siftwell.server.routers import _rows


@asynccontextmanager
async def _working(app: FastAPI) -> AsyncIterator[None]:
    for start in (pool.start, queries.fail_abandoned):
        await run_in_threadpool(start)
    async with contextmanager_in_threadpool(service.working()):
        yield


router = APIRouter(prefix="/spaces/{space_id}/runs", tags=["runs"], lifespan=_working)


class NewRun(Model):
    workflow: Line
    version: IdField | None = None
    """The latest, if not given."""
    parameters: Parameters = Field(default_factory=dict)
    refresh: bool = False
    """Whether the steps that have `auto_refresh` may refresh their datasets first."""


@router.post("", status_code=202)
def start_run(member: AsDesigner, new: NewRun) -> Run:
    with database.writing() as db:
        run_id = orders.start(
            db, member.space, member.user, new.workflow, new.version, new.parameters, refresh=new.refresh
        )
    return get_run(member, run_id)


@router.post("/{run_id}/repeat", status_code=202)
def repeat_run(member: AsDesigner, run_id: Id, published: bool = False) -> Run:
    """With the same parameters, times and batches, and the same version unless the `published` one is asked for."""
    with database.writing() as db:
        run_id = orders.repeat(db, member.space, member.user, run_id, published=published)
    return get_run(member, run_id)


@router.get("")
def list_runs(
    member: AsDesigner,
    workflow: str | None = None,
    before: Annotated[int | None, Query(ge=0, le=LARGEST_ID)] = None,
    limit: Annotated[int, Query(ge=1, le=500)] = 100,
) -> list[RunSummary]:
    """The newest first. For more, give the last id as `before`."""
    with database.reading() as db:
        return records.every(db, member.space.id, workflow, before, limit)


@router.get("/{run_id}")
def get_run(member: AsDesigner, run_id: Id) -> Run:
    with database.reading() as db:
        return records.get(db, member.space.id, run_id)


@router.post("/{run_id}/cancel")
def cancel_run(member: AsDesigner, run_id: Id) -> Run:
    with database.writing() as db:
        dependencies.cancel(db, member.space.id, run_id, member.user.name)
    return get_run(member, run_id)


@router.get("/{run_id}/outputs/{number}", response_class=FileResponse)
def download_output(member: AsDesigner, run_id: Id, number: Id) -> FileResponse:
    """The file as this run wrote it, even if a later run has replaced it."""
    output = next((one for one in get_run(member, run_id).outputs if one.number == number), None)
    if output is None or output.bytes is None:
        raise NotFound("There is no such file.", f"Those of a workflow's last {records.KEPT_RUNS} runs are kept.")
    _rows.record_download(member, output.name, output.rows)
    return _rows.attachment(records.file(member.space.id, run_id, str(number)), PurePath(output.name).name)


@router.get("/{run_id}/report", response_class=FileResponse)
def get_report(member: AsDesigner, run_id: Id) -> FileResponse:
    if not get_run(member, run_id).has_report:
        raise NotFound("The run has no report.")
    file = records.file(member.space.id, run_id, "report.html")
    return FileResponse(file, filename=f"run-{run_id}.html", content_disposition_type="inline")
