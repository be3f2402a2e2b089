"""Pages and downloads of a table, whichever route it is asked for by."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

from fastapi import BackgroundTasks
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from siftwell.access.roles import Member
from siftwell.automation import pool
from siftwell.catalog import database, events
from siftwell.errors import SiftwellError
from siftwell.runs.preview import cache, pages, whole
from siftwell.runs.preview.models import Arrangement, Preview, Table, Window
from siftwell.runs.preview.session import Given

Format = Literal["csv", "xlsx"]
SOURCE = "rows"


def given_table(how: Arrangement | None = None) -> Table:
    """Of the rows that are given for the step `SOURCE`."""
    arrangement = how.model_dump(include=set(Arrangement.model_fields)) if how else {}
    return Table(document=f"steps: {{{SOURCE}: {{type: source}}}}", port=SOURCE, **arrangement)


def preview(member: Member, table: Table, window: Window, given: Given, later: BackgroundTasks) -> Preview:
    found = pool.call(member.confinement, pages.preview, table, window, given)
    if window.scrolling and not window.offset and found.page and found.page.total > window.limit:
        later.add_task(_prepare, member, table, given)
    return found


def _prepare(member: Member, table: Table, given: Given) -> None:
    with suppress(SiftwellError):  # the page that needs these rows will say so
        pool.call_slow(member.confinement, pages.prepare, table, given)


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
