"""A space's views, and the spaces that they are shared with."""

from fastapi import APIRouter

from siftwell.access import exposure
from siftwell.api.spaces import Space, View
from siftwell.automation import pool
from siftwell.catalog import database, names
from siftwell.server.dependencies import AsConsumer, AsDesigner
from siftwell.server.models import Line, Model

router = APIRouter(prefix="/spaces/{space_id}", tags=["views"])


class SpaceView(Model):
    """A consumer is told only the name and the summary."""

    name: str
    summary: str
    exposed: bool
    """To the space's consumers."""
    shared_by: str | None = None
    """The space that owns it, if that is another."""
    shared_with: tuple[str, ...] = ()
    document: str | None = None
    output: str | None = None


class NewView(Model):
    name: Line
    summary: Line = ""
    document: str
    """A workflow, as YAML or JSON, that only reads datasets and views."""
    output: Line | None = None
    """The port with the rows, if not the last step's."""
    replace: bool = False


class Share(Model):
    space: Line
    """The name of another space of the environment."""
    name: Line | None = None
    """The view's name there, if not its own."""


def _short(path: str) -> str:
    return path.partition("/")[2]


@router.get("/views")
def list_views(member: AsConsumer) -> list[SpaceView]:
    """Its own, and those shared into it. A consumer gets only those that are exposed."""
    found = Space(member.space.path).views()
    with database.reading() as db:
        exposed = exposure.exposed(db, member.space, "view")
    if not member.is_at_least("designer"):
        return [SpaceView(name=view.name, summary=view.summary, exposed=True) for view in found if view.name in exposed]
    return [
        SpaceView(
            name=view.name,
            summary=view.summary,
            exposed=view.name in exposed,
            shared_by=None if view.space == member.space.path else _short(view.space),
            shared_with=tuple(map(_short, view.shared_with)),
            document=view.document,
            output=view.output,
        )
        for view in found
    ]


@router.post("/views", status_code=204)
def save_view(member: AsDesigner, given: NewView) -> None:
    save = View(given.name, member.space.path).save_text
    pool.call(member.confinement, save, given.document, **given.model_dump(include={"output", "summary", "replace"}))


@router.delete("/views/{name}", status_code=204)
def delete_view(member: AsDesigner, name: str) -> None:
    """A view of another space is only taken out of this one."""
    View(name, member.space.path).delete()


@router.get("/neighbours")
def list_neighbours(member: AsDesigner) -> list[str]:
    """The names of the spaces with which a view can be shared."""
    own = member.space
    return [space.name for space in Space.all() if space.environment_id == own.environment_id and space.id != own.id]


@router.post("/views/{name}/shares", status_code=204)
def share_view(member: AsDesigner, name: str, given: Share) -> None:
    View(name, member.space.path).share(names.valid("space", given.space), name=given.name)


@router.delete("/views/{name}/shares/{space}", status_code=204)
def unshare_view(member: AsDesigner, name: str, space: str) -> None:
    View(name, member.space.path).unshare(space)
