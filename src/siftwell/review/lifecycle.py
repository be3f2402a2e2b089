"""From new to committed, and out of the set."""

from __future__ import annotations

import datetime as dt
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Text, delete, insert, literal, or_, select, update

from siftwell.catalog import database, names
from siftwell.errors import WorkflowError
from siftwell.review import checking, memory, selecting, sets, storage, tables
from siftwell.review.checking import Judge, Touched
from siftwell.review.selecting import ReviewSelection
from siftwell.review.sets import Actor, SetInfo, SetRole
from siftwell.review.storage import Status

RowAction = Literal["mark_edited", "mark_new", "approve", "unapprove", "delete", "restore"]
Tests = Sequence[ColumnElement[bool]]

_PURGED_AT_ONCE = 20_000  # so that editors wait for no more than a moment


@dataclass(frozen=True)
class Transition:
    role: SetRole
    statuses: tuple[Status, ...]
    done: str
    sets: dict[str, Any] = field(default_factory=dict)


TRANSITIONS: dict[RowAction, Transition] = {
    "mark_edited": Transition("editor", ("new",), "marked as edited", {"status": "edited"}),
    "mark_new": Transition("editor", ("edited",), "marked as new", {"status": "new"}),
    "approve": Transition("approver", ("new", "edited"), "approved", {"status": "approved"}),
    "unapprove": Transition(
        "approver", ("approved",), "unapproved", {"status": "edited", "approver": None, "reason": None}
    ),
    "delete": Transition("editor", ("new", "edited"), "deleted", {"deleted": True}),
    "restore": Transition("editor", ("new", "edited"), "restored", {"deleted": False}),
}


def act(
    actor: Actor,
    name: str,
    action: RowAction,
    selection: ReviewSelection,
    judge: Judge,
    reason: str | None = None,
    accept_until: dt.datetime | None = None,
) -> int:
    """On all the selected rows, or on none. It returns how many they are."""
    transition, reason = TRANSITIONS[action], names.storable(reason or "").strip() or None
    with database.writing() as db:
        info = sets.opened(db, actor, name, transition.role)
        rows, tests = storage.table_of(info).c, selecting.selected(db, info, actor.name, selection)
        _require_allowed(db, info, transition, tests)
        further: dict[str, Any] = {}
        if action == "approve":
            _require_approvable(db, actor, info, tests, reason)
            further = {"approver": actor.name, "reason": reason}
        elif action == "delete":
            further = {"editors": storage.with_item(rows.editors, actor.name)}
        change, count = _move(db, info, actor.name, action, tests, transition.sets | further, reason)
        moved = _moved_by(info, change)
        if action == "approve":
            worked_on = storage.fetch(db, info, moved, or_(rows.deleted, rows.sent.is_not(None)))
            memory.remember(db, info, worked_on, actor.name)
            if accept_until:
                faulty = storage.fetch(db, info, moved, rows.problems.is_not(None), ~rows.deleted)
                memory.accept_rows(db, info, actor.name, faulty, reason, accept_until)
            info.log(db, "approved", rows=count)
        elif action == "unapprove":
            memory.withdraw(db, info, db.scalars(select(rows.id).where(moved)))
        repeats = action in ("delete", "restore") and _has_unique_rules(db, info)
        toggled = db.scalars(select(rows.id).where(moved)).all() if repeats else []
    for some in storage.chunks(toggled):
        _recheck_repeats(actor, info, some, judge)
    return count


def _require_allowed(db: Connection, info: SetInfo, transition: Transition, tests: Tests) -> None:
    rows, deleting = storage.table_of(info).c, transition.sets.get("deleted")
    wrong: ColumnElement[bool] = rows.status.not_in(transition.statuses)
    if deleting is not None:
        wrong |= rows.deleted == deleting
    flag = {None: "", True: ", and not deleted", False: ", and deleted"}[deleting]
    hint = f"For that, a row has to be {' or '.join(transition.statuses)}{flag}."
    selecting.refuse_any(db, info, [*tests, wrong], f"cannot be {transition.done}", hint)


def _require_approvable(db: Connection, actor: Actor, info: SetInfo, tests: Tests, reason: str | None) -> None:
    rows = storage.table_of(info).c
    if not info.definition.own_approval:
        hint = "In this set, nobody approves their own changes."
        own = storage.has_item(rows.editors, actor.name)
        selecting.refuse_any(db, info, [*tests, own], "must be approved by someone else", hint)
    if reason:
        return
    faulty = [*tests, rows.problems.is_not(None), ~rows.deleted]
    what, hint = "cannot be approved without a reason", "Fix the errors, or say why they may stay."
    if db.scalar(select(tables.exceptions.c.id).filter_by(set_id=info.id).limit(1)) is None:
        selecting.refuse_any(db, info, faulty, what, hint)
        return
    found = storage.fetch(db, info, *faulty)
    accepted = memory.accepted_in(db, info, found, database.now())
    if errors := [row.id for row in found if not accepted.get(row.id, set()).issuperset(row.problems)]:
        raise selecting.refusal(len(errors), min(errors), what, hint)


def _move(
    db: Connection, info: SetInfo, by: str, action: str, tests: Tests, to: Mapping[str, Any], reason: str | None = None
) -> tuple[int, int]:
    """The change, and the number of rows."""
    table, change = storage.table_of(info), storage.begin_change(db, info, by, action)
    entries = select(literal(info.id), literal(change), table.c.id, literal(reason, Text)).where(*tests)
    db.execute(insert(tables.history).from_select(["set_id", "change", "row", "reason"], entries))
    before, after = storage.tally(db, info, _moved_by(info, change)), Counter[storage.Kind]()
    db.execute(update(table).where(_moved_by(info, change)).values({**to, "version": change}))
    for (status, deleted, faulty), count in before.items():
        after[to.get("status", status), to.get("deleted", deleted), faulty] += count
    storage.recount(db, info, after, before)
    return change, before.total()


def _moved_by(info: SetInfo, change: int) -> ColumnElement[bool]:
    return storage.table_of(info).c.id.in_(select(tables.history.c.row).filter_by(change=change))


def _has_unique_rules(db: Connection, info: SetInfo) -> bool:
    books = checking.rulebooks(db, db.scalars(select(tables.rulebooks.c.id).filter_by(set_id=info.id)))
    return any(check.unique for book in books.values() for check in book.checks)


def _recheck_repeats(actor: Actor, info: SetInfo, ids: Sequence[int], judge: Judge) -> None:
    """A row is no longer a repeat once its twin is deleted, and is one again when that is restored."""
    with database.reading() as db:
        rows = storage.fetch_among(db, info, "id", ids)
    verdicts = checking.recheck(info, [Touched(row, row.cells) for row in rows], judge, only_unique=True)
    with database.writing() as db:
        checking.apply_to_others(db, sets.opened(db, actor, info.code, "editor"), verdicts, ())


def commit(db: Connection, info: SetInfo, by: str, versions: Mapping[int, int], *, skip_changed: bool) -> list[int]:
    """Commit the rows that are approved and still have these versions. It returns the others."""
    rows, unchanged, unapproved = storage.table_of(info).c, set(), []
    for some in storage.chunks(versions):
        for id, version, status in db.execute(select(rows.id, rows.version, rows.status).where(rows.id.in_(some))):
            if version == versions[id]:
                unchanged.add(id) if status == "approved" else unapproved.append(id)
    if unapproved:
        hint = "Only an approved row can be."
        raise selecting.refusal(len(unapproved), min(unapproved), f"of the {info.title} cannot be committed", hint)
    changed = sorted(versions.keys() - unchanged)
    if changed and not skip_changed:
        what = f"of the {info.title} changed after this run had read the set"
        raise selecting.refusal(len(changed), changed[0], what, "Run it again.")
    committed = {"status": "committed", "committed_at": database.now()}
    for some in storage.chunks(sorted(unchanged)):
        _move(db, info, by, "commit", [rows.id.in_(some)], committed)
    if unchanged:
        info.log(db, "committed", rows=len(unchanged))
    return changed


def purge(now: dt.datetime | None = None, only: SetInfo | None = None) -> int:
    """Remove the committed rows that are past their set's retention, with their history. It returns how many."""
    if now and now.tzinfo:
        now = now.astimezone(dt.UTC).replace(tzinfo=None)
    with database.reading() as db:
        due = [info for info in ([only] if only else sets.everywhere(db)) if _expired(db, info, now, 1)]
    purged = 0
    for info in due:
        while count := _purge_some(info, now):
            purged += count
    return purged


def _expired(db: Connection, info: SetInfo, now: dt.datetime | None, limit: int) -> list[storage.Row]:
    if info.disabled or not any(status == "committed" for status, _, _ in info.counts):
        return []
    rows = storage.table_of(info).c
    before = (now or database.now()) - dt.timedelta(days=info.definition.retention_days)
    return storage.fetch(db, info, rows.status == "committed", rows.committed_at < before, limit=limit)


def _purge_some(seen: SetInfo, now: dt.datetime | None) -> int:
    with database.writing() as db:
        info = sets.find(db, seen.space, seen.code)
        if not (info and (rows := _expired(db, info, now, _PURGED_AT_ONCE))):
            return 0
        memory.remember_purged(db, info, rows)
        storage.remove(db, info, (row.id for row in rows))
        changes, table = tables.changes, storage.table_of(info)
        in_history = select(tables.history.c.id).where(tables.history.c.change == changes.c.id).exists()
        unused = changes.c.id.not_in(select(table.c.load).distinct())
        db.execute(delete(changes).where(changes.c.set_id == info.id, ~in_history, unused))
        books = tables.rulebooks
        db.execute(
            delete(books).where(books.c.set_id == info.id, books.c.id.not_in(select(table.c.rulebook).distinct()))
        )
        info.log(db, "purged", rows=len(rows))
    return len(rows)


def checked_action(action: str) -> RowAction:
    for known in TRANSITIONS:
        if known == action:
            return known
    hint = "Only a workflow commits, with `commit_reviewed`." if action == "commit" else None
    raise WorkflowError(f"The actions on rows are {', '.join(TRANSITIONS)}.", hint)
