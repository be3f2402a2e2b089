"""Whether a space publishes through OData, and under which names. The service itself is `server/odata.py`."""

from urllib.parse import quote

from fastapi import APIRouter

from siftwell.catalog import database, spaces
from siftwell.odata import model
from siftwell.server.dependencies import AsAdministrator, AsDesigner
from siftwell.server.models import Model

router = APIRouter(prefix="/spaces/{space_id}/odata", tags=["odata"])


class ODataChoice(Model):
    published: bool


class ODataFeed(ODataChoice):
    path: str
    """Of the service, on this server."""
    names: dict[str, str]
    """The entity set that each dataset is, or would be."""


@router.get("")
def get_odata_feed(member: AsDesigner) -> ODataFeed:
    space = member.space
    with database.reading() as db:
        names = {one.dataset.name: one.name for one in model.named(db, space.environment_id) if one.space == space}
        published = space.id in spaces.publishing_odata(db)
    return ODataFeed(published=published, path=f"/odata/{quote(space.environment, safe='')}", names=names)


@router.put("", status_code=204)
def publish_odata_feed(given: ODataChoice, member: AsAdministrator) -> None:
    """Whoever has a role in the space can then read those of its datasets that have `odata` set."""
    with database.writing() as db:
        spaces.publish_odata(db, member.space, given.published)
