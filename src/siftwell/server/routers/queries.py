"""Ad hoc SQL, which only reads."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse
from pydantic import Field

from siftwell.access.roles import Member
from siftwell.automation import pool, queries
from siftwell.automation.models import PastQuery, QueryTable
from siftwell.catalog import database
from siftwell.engines.sandbox import MAX_LENGTH
from siftwell.runs.preview import pages
from siftwell.runs.preview.models import Page, Window
from siftwell.runs.preview.session import Given
from siftwell.server.dependencies import AsDesigner, Id
from siftwell.server.models import Model
from siftwell.server.routers import _rows

router = APIRouter(prefix="/spaces/{space_id}/queries", tags=["queries"])


class NewQuery(Model):
    query: Annotated[str, Field(min_length=1, max_length=MAX_LENGTH)]


@router.get("/tables")
def list_query_tables(member: AsDesigner) -> list[QueryTable]:
    with database.reading() as db:
        return queries.tables(db, member)


@router.post("", status_code=202)
def start_query(member: AsDesigner, new: NewQuery) -> PastQuery:
    return queries.submit(member, new.query)


@router.get("")
def list_queries(member: AsDesigner) -> list[PastQuery]:
    """The caller's own, the newest first."""
    with database.reading() as db:
        return queries.history(db, member)


@router.get("/{query_id}")
def get_query(member: AsDesigner, query_id: Id) -> PastQuery:
    with database.reading() as db:
        return queries.get(db, member, query_id)


@router.post("/{query_id}/cancel")
def cancel_query(member: AsDesigner, query_id: Id) -> PastQuery:
    with database.writing() as db:
        queries.finish(db, queries.get(db, member, query_id).id, "cancelled")
    return get_query(member, query_id)


def _result(member: Member, query_id: int) -> Given:
    with database.reading() as db:
        return {_rows.SOURCE: queries.result(db, member, query_id)}


@router.get("/{query_id}/rows")
def get_query_rows(member: AsDesigner, query_id: Id, window: Annotated[Window, Query()]) -> Page:
    return pool.call(member.confinement, pages.page, _rows.given_table(), window, _result(member, query_id))


@router.get("/{query_id}/download", response_class=FileResponse)
def download_query(member: AsDesigner, query_id: Id, format: _rows.Format = "csv") -> FileResponse:
    return _rows.download(member, _rows.given_table(), _result(member, query_id), format, f"query {query_id}")
