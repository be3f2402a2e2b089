"""The server's settings."""

from fastapi import APIRouter

from siftwell.access import settings
from siftwell.access.settings import Settings
from siftwell.catalog import database
from siftwell.server.dependencies import Caller, ServerAdministrator

router = APIRouter(prefix="/settings", tags=["settings"])


@router.get("")
def read_settings(_: Caller) -> Settings:
    with database.reading() as db:
        return settings.read(db)


@router.patch("")
def change_settings(given: Settings, _: ServerAdministrator) -> Settings:
    """What is left out stays as it is."""
    with database.writing() as db:
        return settings.change(db, given)
