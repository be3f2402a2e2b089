"""The rows of a review set. Rules and lookups are users' queries, so a worker computes them."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from siftwell.access.roles import Member
from siftwell.automation import pool
from siftwell.catalog import database
from siftwell.review import editing, lifecycle, lookups, selecting, sets, showing
from siftwell.review.checking import Judge
from siftwell.review.editing import ReviewEdit, ReviewEdited, ReviewReplacement
from siftwell.review.layout import Prose, column_among
from siftwell.review.lifecycle import RowAction
from siftwell.review.selecting import ReviewFilter, ReviewSelection
from siftwell.review.sets import Actor
from siftwell.review.showing import ReviewBatch, ReviewEvent, ReviewPage, ReviewQuery
from siftwell.server.dependencies import AsConsumer, Id
from siftwell.server.models import Model, Time
from siftwell.steps.review._rulebook import failures

router = APIRouter(prefix="/spaces/{space_id}/review-sets/{code}", tags=["review"])

_CHOICES = 50


class SeenEdit(ReviewEdit):
    version: int
    cells: dict[str, str | bool | int | None]
    """A number with a fraction comes as text, so that it keeps its digits."""


class ReviewEdits(Model):
    edits: Annotated[list[SeenEdit], Field(max_length=10_000)]
    preview: bool = False
    """Check them, and save nothing."""


class ReviewReplacing(Model):
    selection: ReviewSelection
    replacement: ReviewReplacement
    preview: bool = False


class ReviewAct(Model):
    action: RowAction
    selection: ReviewSelection
    reason: Prose | None = None
    accept_until: Time | None = None
    """For an approval: the rules that the rows fail become exceptions until then."""


def judge_for(member: Member) -> Judge:
    return Judge(failures, partial(pool.call, member.confinement))


@router.post("/rows")
def review_rows(member: AsConsumer, code: str, query: ReviewQuery) -> ReviewPage:
    with database.reading() as db:
        return showing.page(db, sets.opened(db, Actor.of(member), code, "reader"), query)


@router.post("/count")
def count_review_rows(member: AsConsumer, code: str, where: ReviewFilter) -> int:
    with database.reading() as db:
        return selecting.count(db, sets.opened(db, Actor.of(member), code, "reader"), where)


@router.get("/batches")
def review_batches(member: AsConsumer, code: str) -> list[ReviewBatch]:
    with database.reading() as db:
        return showing.batches(db, sets.opened(db, Actor.of(member), code, "reader"))


@router.get("/rows/{row}/history")
def review_history(member: AsConsumer, code: str, row: Id) -> list[ReviewEvent]:
    with database.reading() as db:
        return showing.history(db, sets.opened(db, Actor.of(member), code, "reader"), row)


@router.get("/choices")
def review_choices(
    member: AsConsumer, code: str, column: str, search: Annotated[str, Query(max_length=1000)] = ""
) -> list[str]:
    """The first values of a column's lookup that hold this text."""
    with database.reading() as db:
        info = sets.opened(db, Actor.of(member), code, "editor")
    lookup = column_among(info.definition.shown, column).lookup
    return pool.call(member.confinement, lookups.choices, info.space.path, lookup, search, _CHOICES) if lookup else []


@router.post("/edits")
def edit_review_rows(member: AsConsumer, code: str, given: ReviewEdits) -> ReviewEdited:
    """All of them are saved, or none."""
    return editing.edit(Actor.of(member), code, given.edits, judge_for(member), preview=given.preview)


@router.post("/replacements")
def replace_in_review_rows(member: AsConsumer, code: str, given: ReviewReplacing) -> ReviewEdited:
    actor, judge = Actor.of(member), judge_for(member)
    return editing.replace(actor, code, given.selection, given.replacement, judge, preview=given.preview)


@router.post("/changes/{change}/undo")
def undo_review_change(member: AsConsumer, code: str, change: Id) -> ReviewEdited:
    return editing.undo(Actor.of(member), code, change, judge_for(member))


@router.post("/actions")
def act_on_review_rows(member: AsConsumer, code: str, given: ReviewAct) -> int:
    """On all the selected rows, or on none. It answers with their number."""
    actor, judge = Actor.of(member), judge_for(member)
    return lifecycle.act(actor, code, given.action, given.selection, judge, given.reason, given.accept_until)
