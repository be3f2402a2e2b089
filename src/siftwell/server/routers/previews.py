"""The rows of any port of a workflow, saved or not, and of views."""

from functools import partial

from fastapi import APIRouter
from fastapi.responses import FileResponse

from siftwell.access import exposure
from siftwell.access.roles import Member
from siftwell.automation import pool
from siftwell.catalog import database
from siftwell.datasets import views
from siftwell.runs.preview import overview, pages, whole
from siftwell.runs.preview.models import Arrangement, Overview, Preview, Survey, Table, TableProfile, Trial, Window
from siftwell.runs.preview.session import Given
from siftwell.server.dependencies import AsConsumer, AsDesigner
from siftwell.server.routers import _rows
from siftwell.server.routers._rows import WhileWanted
from siftwell.steps.context import Stored

router = APIRouter(prefix="/spaces/{space_id}", tags=["previews"])


class PortWindow(Table, Window):
    pass


class ViewWindow(Arrangement, Window):
    pass


def _only(kind: type[Table] | type[Window], asked: Window) -> dict[str, object]:
    """A worker would have to import the server to be given one of the two models above."""
    return asked.model_dump(include=set(kind.model_fields))


@router.post("/previews")
def preview_port(member: AsDesigner, asked: PortWindow, watch: WhileWanted) -> Preview:
    """A page of a port's rows, as text. No action runs."""
    table, window = Table.model_validate(_only(Table, asked)), Window.model_validate(_only(Window, asked))
    return _rows.preview(member, table, window, {}, watch)


@router.post("/previews/steps")
def preview_steps(member: AsDesigner, asked: Survey, watch: WhileWanted) -> Overview:
    """Every step's caption, columns and problems."""
    lane = pool.SLOW if asked.count else pool.QUICK
    return lane.call(member.confinement, partial(overview.overview, asked, {}), watch)


@router.post("/previews/formula")
def preview_formula(member: AsDesigner, asked: Trial) -> Preview:
    """The columns that a formula uses and, last, its result."""
    return pool.call(member.confinement, pages.trial, asked, {})


@router.post("/previews/profile")
def profile_port(member: AsDesigner, table: Table, watch: WhileWanted) -> TableProfile:
    return pool.SLOW.call(member.confinement, partial(whole.profile, table, {}), watch)


@router.post("/previews/download", response_class=FileResponse)
def download_port(member: AsDesigner, table: Table, format: _rows.Format = "csv") -> FileResponse:
    return _rows.download(member, table, {}, format, "".join(filter(str.isprintable, table.name or table.port))[:100])


def _view(member: Member, name: str) -> Given:
    """To a consumer it is sealed, as it is to another space: its errors could quote rows that it hides."""
    with database.reading() as db:
        exposure.require(db, member, "view", name)
        found = views.definition(db, member.space, name)
    sealed = found.shared or not member.is_at_least("designer")
    return {_rows.SOURCE: Stored(views.title(found.name), found.document, found.space, found.output, sealed)}


@router.post("/views/{name}/rows")
def preview_view(member: AsConsumer, name: str, asked: ViewWindow, watch: WhileWanted) -> Preview:
    window = Window.model_validate(_only(Window, asked))
    return _rows.preview(member, _rows.given_table(asked), window, _view(member, name), watch)


@router.post("/views/{name}/download", response_class=FileResponse)
def download_view(member: AsConsumer, name: str, asked: Arrangement, format: _rows.Format = "csv") -> FileResponse:
    return _rows.download(member, _rows.given_table(asked), _view(member, name), format, name)
