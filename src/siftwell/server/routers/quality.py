"""Scores over time, and reports."""

from typing import Annotated

from fastapi import APIRouter, Query

from siftwell.automation import quality
from siftwell.automation.models import Report, Series
from siftwell.catalog import database
from siftwell.server.dependencies import AsConsumer, AsDesigner

router = APIRouter(prefix="/spaces/{space_id}", tags=["quality"])


@router.get("/quality")
def list_scores(
    member: AsDesigner, workflow: str | None = None, days: Annotated[int, Query(ge=1, le=36_500)] = 90
) -> list[Series]:
    with database.reading() as db:
        return quality.scores(db, member.space.id, workflow, days)


@router.get("/reports")
def list_reports(member: AsConsumer) -> list[Report]:
    """A consumer gets those of the exposed workflows."""
    with database.reading() as db:
        return quality.reports(db, member)
