"""The audit log."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field

from siftwell.access import audit
from siftwell.catalog import database
from siftwell.server.dependencies import AsAdministrator, ServerAdministrator
from siftwell.server.models import IdField, Line, Model, Time

router = APIRouter(tags=["audit"])


class AuditEntry(Model):
    id: int
    time: Time
    user: str | None
    """Null for the command line, and for someone who is not signed in."""
    space: str | None
    kind: str
    subject: str
    details: dict[str, Any]


class _Wanted(Model):
    limit: Annotated[int, Field(ge=1, le=1000)] = 100
    before: IdField | None = None
    """The id of the last entry of the page before."""
    search: Line = ""
    """A part of the kind, the subject or the user."""


def _entries(space_id: int | None, wanted: _Wanted) -> list[AuditEntry]:
    with database.reading() as db:
        return [AuditEntry.model_validate(entry) for entry in audit.latest(db, space_id, **wanted.model_dump())]


@router.get("/audit")
def read_audit_log(wanted: Annotated[_Wanted, Query()], _: ServerAdministrator) -> list[AuditEntry]:
    """Newest first."""
    return _entries(None, wanted)


@router.get("/spaces/{space_id}/audit")
def read_audit_log_of_space(wanted: Annotated[_Wanted, Query()], member: AsAdministrator) -> list[AuditEntry]:
    """Newest first."""
    return _entries(member.space.id, wanted)
