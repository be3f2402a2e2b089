"""Findings by business key and rule, followed from run to run."""

from __future__ import annotations

import datetime as dt
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import Field
from sqlalchemy import ColumnElement, Connection, false, func, insert, or_, select, update

from siftwell.access.refusals import NotFound
from siftwell.catalog import database, names
from siftwell.errors import WorkflowError
from siftwell.review import memory, selecting, storage, tables
from siftwell.review.layout import Model, Number, Prose, Time
from siftwell.review.sets import SetInfo

IssueStatus = Literal["open", "fixed", "reopened"]
_known = tables.issues.c


class ReviewComment(Model):
    by: str
    time: Time
    text: str


class ReviewIssue(Model):
    id: int
    key: list[str | None]
    rule: str
    message: str
    status: IssueStatus
    owner: str | None
    first_seen: Time
    last_seen: Time
    accepted: bool
    comments: list[ReviewComment]


class IssueQuery(Model):
    statuses: tuple[IssueStatus, ...] = ("open", "reopened")
    owner: Prose | None = None
    search: Annotated[Prose, Field(max_length=1000)] = ""
    offset: Number = 0
    limit: Annotated[int, Field(ge=0, le=10_000)] = 100


class IssuePage(Model):
    issues: list[ReviewIssue]
    total: int


def open_keys(db: Connection, info: SetInfo) -> list[str]:
    return list(db.scalars(select(_known.key).filter_by(set_id=info.id).where(_known.status != "fixed").distinct()))


def record(
    db: Connection,
    info: SetInfo,
    failures: Sequence[tuple[str, str]],
    messages: Mapping[str, str],
    passes: Callable[[str, str], bool],
    owner: str | None,
    now: dt.datetime,
) -> Counter[str]:
    """Each failure is a key and a rule. `messages` has the run's rules; other rules' issues stay as they are."""
    query = select(_known.key, _known.rule, _known.id, _known.status).filter_by(set_id=info.id)
    known = {(key, rule): (id, status) for key, rule, id, status in db.execute(query.where(_known.rule.in_(messages)))}
    failing, accepted = dict.fromkeys(failures), memory.accepted(db, info, now)
    moves: dict[str, list[int]] = {"still open": [], "reopened": [], "fixed": []}
    for (key, rule), (id, status) in known.items():
        if (key, rule) in failing:
            moves["reopened" if status == "fixed" else "still open"].append(id)
        elif status != "fixed" and passes(key, rule) and rule not in accepted.get(key, ()):
            moves["fixed"].append(id)
    changes: dict[str, dict[str, Any]] = {
        "still open": {"last_seen": now},
        "reopened": {"status": "reopened", "last_seen": now},
        "fixed": {"status": "fixed"},
    }
    for move, ids in moves.items():
        for some in storage.chunks(ids):
            db.execute(update(tables.issues).where(_known.id.in_(some)), changes[move])
    fresh = [failure for failure in failing if failure not in known]
    same = {"set_id": info.id, "status": "open", "owner": owner, "first_seen": now, "last_seen": now}
    for some_fresh in storage.chunks(fresh):
        rows = [{**same, "key": key, "rule": rule, "message": messages[rule]} for key, rule in some_fresh]
        db.execute(insert(tables.issues), rows)
    counts = Counter({"new": len(fresh), **{move: len(ids) for move, ids in moves.items()}})
    info.log(db, "issues_recorded", **{move.replace(" ", "_"): count for move, count in counts.items()})
    return counts


def open_count(db: Connection, info: SetInfo) -> int:
    unfixed = _known.set_id == info.id, _known.status.in_(["open", "reopened"])
    return db.scalar(select(func.count()).where(*unfixed)) or 0


def page(db: Connection, info: SetInfo, query: IssueQuery) -> IssuePage:
    tests: list[ColumnElement[bool]] = [_known.set_id == info.id, _known.status.in_(query.statuses)]
    if query.owner is not None:
        tests.append(_known.owner == (query.owner or None))
    if search := query.search.strip():
        secret = any(column.is_secret for column in info.definition.key_columns)
        texts = [_known.rule, _known.message, _known.owner, *([] if secret else [_known.key])]
        tests.append(or_(false(), *(selecting.containing(db, text, search) for text in texts)))
    found = select(tables.issues).where(*tests).order_by(_known.id).offset(query.offset).limit(query.limit)
    total = db.scalar(select(func.count()).where(*tests)) or 0
    return IssuePage(issues=_shown(db, info, db.execute(found).all()), total=total)


def _shown(db: Connection, info: SetInfo, rows: Sequence[Any]) -> list[ReviewIssue]:
    said = tables.comments.c
    comments: dict[int, list[ReviewComment]] = {row.id: [] for row in rows}
    for one in db.execute(select(tables.comments).where(said.issue_id.in_(comments)).order_by(said.id)):
        comments[one.issue_id].append(ReviewComment(by=one.by, time=one.time, text=one.text))
    accepted = memory.accepted(db, info, database.now(), {row.key for row in rows})
    return [
        ReviewIssue(
            **{name: value for name, value in row._mapping.items() if name not in ("set_id", "key")},
            key=info.definition.shown_key(row.key),
            accepted=row.rule in accepted.get(row.key, ()),
            comments=comments[row.id],
        )
        for row in rows
    ]


def _row(db: Connection, info: SetInfo, id: int) -> Any:
    row = db.execute(select(tables.issues).filter_by(set_id=info.id, id=id)).first() if 0 < id < 2**31 else None
    if row is None:
        raise NotFound(f"The {info.title} has no issue {id}.")
    return row


def get(db: Connection, info: SetInfo, id: int) -> ReviewIssue:
    return _shown(db, info, [_row(db, info, id)])[0]


def assign(db: Connection, info: SetInfo, id: int, owner: str | None) -> None:
    owner = names.valid("owner", owner) if owner and owner.strip() else None
    db.execute(update(tables.issues).filter_by(id=_row(db, info, id).id), {"owner": owner})
    info.log(db, "issue_assigned", id=id, owner=owner)


def comment(db: Connection, info: SetInfo, by: str, id: int, text: str) -> None:
    if not (text := names.storable(text).strip()):
        raise WorkflowError("A comment needs some text.")
    said = {"issue_id": _row(db, info, id).id, "by": by, "time": database.now(), "text": text}
    db.execute(insert(tables.comments), said)


def accept(db: Connection, info: SetInfo, by: str, id: int, reason: str, until: dt.datetime) -> None:
    issue = _row(db, info, id)
    memory.accept(db, info, by, {(issue.key, issue.rule)}, reason, until)
