"""Pages and downloads of a table, whichever route it is asked for by."""

import os
import time
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from anyio import from_thread
from fastapi import Depends, Request
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from siftwell.access.roles import Member
from siftwell.automation import pool
from siftwell.automation.worker import Watch
from siftwell.catalog import database, events
from siftwell.runs.preview import cache, pages, whole
from siftwell.runs.preview.models import Arrangement, Preview, Table, Window
from siftwell.runs.preview.session import Given

Format = Literal["csv", "xlsx"]
SOURCE = "rows"
_PATIENCE_SECONDS = 2


def given_table(how: Arrangement | None = None) -> Table:
    """Of the rows that are given for the step `SOURCE`."""
    arrangement = how.model_dump(include=set(Arrangement.model_fields)) if how else {}
    return Table(document=f"steps: {{{SOURCE}: {{type: source}}}}", port=SOURCE, **arrangement)


def _while_wanted(request: Request) -> Watch:
    """Work goes on for a moment after its caller has left, since ending it costs a new worker."""
    patient_until = time.monotonic() + _PATIENCE_SECONDS
    return Watch(cancelled=lambda: time.monotonic() > patient_until and from_thread.run(request.is_disconnected))


WhileWanted = Annotated[Watch, Depends(_while_wanted)]


def preview(member: Member, table: Table, window: Window, given: Given, watch: Watch) -> Preview:
    lane = pool.SLOW if window.pace == "background" else pool.QUICK
    return lane.call(member.confinement, partial(pages.preview, table, window, given), watch)


def download(member: Member, table: Table, given: Given, format: Format, name: str) -> FileResponse:
    file = cache.folder() / f"{os.urandom(16).hex()}.{format}"
    try:
        rows = pool.call_slow(member.confinement, whole.write, table, given, file)
    except BaseException:
        file.unlink(missing_ok=True)
        raise
    record_download(member, name, rows)
    return attachment(file, f"{name}.{format}", BackgroundTask(file.unlink, missing_ok=True))


def record_download(member: Member, name: str, rows: int) -> None:
    with database.writing() as db:
        events.record(db, member.space.id, "rows.downloaded", name, rows=rows)


def attachment(file: Path, name: str, afterwards: BackgroundTask | None = None) -> FileResponse:
    return FileResponse(file, filename=name, media_type="application/octet-stream", background=afterwards)
