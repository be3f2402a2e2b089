"""Review sets and their settings. Anyone in the space gets as far as their role in the set allows."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field
from sqlalchemy import Connection

from siftwell.access import roles
from siftwell.access.refusals import Conflict, Forbidden
from siftwell.access.roles import HolderKind
from siftwell.api.review import ReviewSummary, require_lookups, summary
from siftwell.catalog import database
from siftwell.errors import WorkflowError, quoted
from siftwell.review import editing, issues, memory, sets, showing
from siftwell.review.issues import IssuePage, IssueQuery, ReviewIssue
from siftwell.review.layout import Prose, ReviewDefinition
from siftwell.review.memory import ReviewCorrection, ReviewException
from siftwell.review.sets import Actor, SetInfo, SetRole
from siftwell.server.dependencies import LARGEST_ID, AsConsumer, AsDesigner, Id
from siftwell.server.models import IdField, Line, Model, Time
from siftwell.server.routers.review_rows import judge_for

router = APIRouter(prefix="/spaces/{space_id}", tags=["review"])

Offset = Annotated[int, Query(ge=0, le=LARGEST_ID)]
Limit = Annotated[int, Query(ge=0, le=10_000)]


class ReviewPerson(Model):
    kind: HolderKind
    id: IdField
    name: str = ""


class ReviewMember(ReviewPerson):
    role: SetRole


class ReviewSetInFull(ReviewSummary):
    definition: ReviewDefinition
    """Only for an admin does it have the columns that are always hidden."""
    revision: int
    rules: list[str]
    members: list[ReviewMember]


class ReviewSettings(Model):
    definition: ReviewDefinition
    members: Annotated[list[ReviewMember], Field(max_length=1000)] | None = None
    """Null leaves the roles as they are."""


class ChangedReviewSettings(ReviewSettings):
    revision: int
    """That of the settings that were changed, so that no column that someone has added since is deleted."""


class Disabling(Model):
    disabled: bool


class IssueOwner(Model):
    owner: Line | None


class IssueComment(Model):
    text: Prose


class Acceptance(Model):
    reason: Prose
    until: Time


def _in_full(db: Connection, actor: Actor, code: str) -> ReviewSetInFull:
    info = sets.opened(db, actor, code, "reader", even_disabled=True)
    role, definition = actor.role_in(db, info) or "reader", info.definition
    if role != "admin":
        info.require_enabled()
        key = tuple("" if one.is_secret else one.code for one in definition.key_columns)
        definition = definition.but(columns=tuple(definition.shown), key=key)
    members = [ReviewMember(**vars(holder), role=held) for holder, held in sets.members(db, info).items()]
    rest = {"definition": definition, "revision": info.revision, "rules": showing.rules(db, info), "members": members}
    return ReviewSetInFull.model_validate(dict(summary(db, info, role)) | rest)


def _assign(db: Connection, actor: Actor, info: SetInfo, members: list[ReviewMember] | None) -> None:
    if members is not None:
        wanted = {roles.holder(db, one.kind, one.id): one.role for one in members}
        for holder in wanted.keys() - {*sets.candidates(db, info.space), *sets.members(db, info)}:
            raise WorkflowError(f"The {holder.kind} {holder.id} has no role in the space {quoted(info.space.path)}.")
        sets.assign(db, actor, info, wanted)


@router.get("/review-sets")
def list_review_sets(member: AsConsumer) -> list[ReviewSummary]:
    with database.reading() as db:
        return [summary(db, info, role) for info, role in sets.held_by(db, Actor.of(member))]


@router.get("/review-people")
def list_review_people(member: AsConsumer) -> list[ReviewPerson]:
    """Those who can be given a role in a set."""
    with database.reading() as db:
        held = {role for _, role in sets.held_by(db, Actor.of(member))}
        if not (member.is_at_least("designer") or "admin" in held):
            raise Forbidden("This is for those who can create a review set, or are the admin of one.")
        return [ReviewPerson(**vars(holder)) for holder in sets.candidates(db, member.space)]


@router.post("/review-sets", status_code=201)
def create_review_set(member: AsDesigner, given: ReviewSettings) -> ReviewSetInFull:
    """The caller becomes an admin of it."""
    actor, own = Actor.of(member), ReviewMember(kind="user", id=member.user.id, role="admin")
    with database.writing() as db:
        require_lookups(db, actor, given.definition, None)
        info = sets.create(db, actor, given.definition)
        _assign(db, actor, info, [*(given.members or []), own])
        return _in_full(db, actor, info.code)


@router.get("/review-sets/{code}")
def get_review_set(member: AsConsumer, code: str) -> ReviewSetInFull:
    with database.reading() as db:
        return _in_full(db, Actor.of(member), code)


@router.put("/review-sets/{code}")
def configure_review_set(member: AsConsumer, code: str, given: ChangedReviewSettings) -> ReviewSetInFull:
    """All the changes are made together. A column that is left out is deleted."""
    actor = Actor.of(member)
    with database.writing() as db:
        info = sets.opened(db, actor, code, "admin", even_disabled=True)
        if info.revision != given.revision:
            raise Conflict("Someone else has changed these settings meanwhile.", "Nothing was saved. Load them again.")
        require_lookups(db, actor, given.definition, info.definition)
        changed = sets.configure(db, info, given.definition)
        _assign(db, actor, changed, given.members)
    editing.recheck_lookups(actor, changed, info.definition, judge_for(member))
    with database.reading() as db:
        return _in_full(db, actor, info.code)


@router.put("/review-sets/{code}/disabled", status_code=204)
def disable_review_set(member: AsConsumer, code: str, given: Disabling) -> None:
    with database.writing() as db:
        sets.set_disabled(db, sets.opened(db, Actor.of(member), code, "admin", even_disabled=True), given.disabled)


@router.delete("/review-sets/{code}", status_code=204)
def delete_review_set(member: AsConsumer, code: str) -> None:
    with database.writing() as db:
        sets.remove(db, sets.opened(db, Actor.of(member), code, "admin", even_disabled=True))


@router.get("/review-sets/{code}/corrections")
def list_corrections(member: AsConsumer, code: str, offset: Offset = 0, limit: Limit = 100) -> list[ReviewCorrection]:
    with database.reading() as db:
        return memory.listed_corrections(db, sets.opened(db, Actor.of(member), code, "reader"), offset, limit)


@router.delete("/review-sets/{code}/corrections/{id}", status_code=204)
def forget_correction(member: AsConsumer, code: str, id: Id) -> None:
    with database.writing() as db:
        memory.forget(db, sets.opened(db, Actor.of(member), code, "approver"), member.user.name, "correction", id)


@router.get("/review-sets/{code}/exceptions")
def list_exceptions(member: AsConsumer, code: str, offset: Offset = 0, limit: Limit = 100) -> list[ReviewException]:
    with database.reading() as db:
        return memory.listed_exceptions(db, sets.opened(db, Actor.of(member), code, "reader"), offset, limit)


@router.delete("/review-sets/{code}/exceptions/{id}", status_code=204)
def withdraw_exception(member: AsConsumer, code: str, id: Id) -> None:
    with database.writing() as db:
        memory.forget(db, sets.opened(db, Actor.of(member), code, "approver"), member.user.name, "exception", id)


@router.post("/review-sets/{code}/issues")
def list_issues(member: AsConsumer, code: str, query: IssueQuery) -> IssuePage:
    with database.reading() as db:
        return issues.page(db, sets.opened(db, Actor.of(member), code, "reader"), query)


@router.put("/review-sets/{code}/issues/{id}/owner", status_code=204)
def assign_issue(member: AsConsumer, code: str, id: Id, given: IssueOwner) -> None:
    with database.writing() as db:
        issues.assign(db, sets.opened(db, Actor.of(member), code, "editor"), id, given.owner)


@router.post("/review-sets/{code}/issues/{id}/comments", status_code=201)
def comment_on_issue(member: AsConsumer, code: str, id: Id, given: IssueComment) -> ReviewIssue:
    with database.writing() as db:
        info = sets.opened(db, Actor.of(member), code, "editor")
        issues.comment(db, info, member.user.name, id, given.text)
        return issues.get(db, info, id)


@router.post("/review-sets/{code}/issues/{id}/exception", status_code=204)
def accept_issue(member: AsConsumer, code: str, id: Id, given: Acceptance) -> None:
    with database.writing() as db:
        info = sets.opened(db, Actor.of(member), code, "approver")
        issues.accept(db, info, member.user.name, id, given.reason, given.until)
