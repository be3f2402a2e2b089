"""How a step finds its review set, and for whom."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from sqlalchemy import Connection

from siftwell.access import confinement, roles, users
from siftwell.access.refusals import Forbidden
from siftwell.catalog import database, names, spaces
from siftwell.errors import WorkflowError, quoted
from siftwell.review import sets
from siftwell.review.sets import Actor, SetInfo, SetRole
from siftwell.sql.relation import Relation
from siftwell.steps.context import Context, tell
from siftwell.steps.findings import Note

PUBLISHER = "siftwell.steps.review._publishing:publish"


def actor_for(db: Connection, space: str | None, user_id: int | None) -> Actor:
    if user_id is None:
        return Actor.local(db, space)
    return Actor.of(roles.member(db, users.get(db, user_id), spaces.get(db, space).id, "consumer"))


def _user_id() -> int | None:
    """A run that starts by itself has the roles of whoever saved its workflow."""
    if (confined := confinement.current()) is None or confined.author == "":
        return None
    if confined.author is None:
        return confined.user.id
    with database.reading() as db:
        for user in users.every(db):
            if user.name == confined.author and not user.disabled:
                return user.id
    problem = f"{quoted(confined.author)}, who saved this workflow, is no longer a user."
    raise Forbidden(problem, "Someone with a role in the review set must save and publish a new version.")


def opened(db: Connection, context: Context, name: str, least: SetRole, *, needed: bool = False) -> SetInfo | None:
    """None if it does not exist yet."""
    actor = actor_for(db, context.space, _user_id())
    if not needed and sets.find(db, actor.space, name) is None:
        names.valid(sets.KIND, name)
        return None
    info = sets.opened(db, actor, name, least)
    if len(info.definition.shown) < len(info.definition.columns) and actor.role_in(db, info) != "admin":
        raise Forbidden(f"The {info.title} has columns that are always hidden, so only its admins can run this step.")
    return info


def look_at(context: Context, name: str, least: SetRole, *, needed: bool = False) -> SetInfo | None:
    def look() -> SetInfo | None:
        with database.reading() as db:
            return opened(db, context, name, least, needed=needed)

    with context.at("review_set"):
        return context.knowledge.remember("review set", look)


def readers(context: Context, info: SetInfo | None) -> set[str]:
    """The steps of the run that read the set. Each adds itself."""
    return context.shared(("readers", info and info.id), set[str])


def entry(context: Context, name: str, kind: str) -> dict[str, Any]:
    """What the journal needs of every change."""
    space = "/".join(spaces.split(context.space))
    return {"catalog": database.address(), "space": space, "user": _user_id(), "set": str(name), "kind": kind}


def headings_of(info: SetInfo, headings: Iterable[str]) -> dict[int, str]:
    """By the id of a column of the set, the input's column that stands for it."""
    found: dict[int, str] = {}
    for heading in headings:
        column = info.definition.find(heading)
        if column and found.setdefault(column.id, heading) != heading:
            both = f"{quoted(found[column.id])} and {quoted(heading)}"
            raise WorkflowError(f"Both {both} stand for the column {quoted(column.name)} of the {info.title}.")
    return found


def key_headings(info: SetInfo, rows: Relation) -> list[str]:
    headings = headings_of(info, rows.columns)
    for column in info.definition.key_columns:
        if column.id not in headings:
            raise WorkflowError(f"The input lacks {quoted(column.in_workflows)}, the key of the {info.title}.")
    return [headings[column.id] for column in info.definition.key_columns]


def note(context: Context, text: str, count: int | None = None) -> None:
    said = Note(context.step, text, count)
    tell(context, lambda findings: findings.notes.append(said))
