"""Review sets."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from sqlalchemy import Connection

from siftwell.access import roles, users
from siftwell.access.roles import Holder, HolderKind
from siftwell.api.workflows import checked_settings
from siftwell.catalog import database, events, spaces
from siftwell.errors import WorkflowError, quoted, unknown
from siftwell.review import editing, issues, lifecycle, lookups, memory, selecting, sets, showing, storage
from siftwell.review.checking import Judge
from siftwell.review.editing import ReviewEdit, ReviewEdited, ReviewReplacement
from siftwell.review.issues import IssueQuery, ReviewIssue
from siftwell.review.layout import Model, ReviewColumn, ReviewDefinition, Time, key_text
from siftwell.review.memory import ReviewCorrection, ReviewException
from siftwell.review.selecting import ReviewFilter, ReviewSelection, SeenSelection
from siftwell.review.sets import Actor, SetInfo, SetRole
from siftwell.review.showing import ReviewBatch, ReviewCounts, ReviewEvent, ReviewQuery, ReviewRow
from siftwell.sql.relation import loosely
from siftwell.steps.review._rulebook import failures

Which: TypeAlias = int | ReviewRow | Iterable[int | ReviewRow] | Mapping[str, Any]  # the last is a filter
_JUDGE = Judge(failures)
_ALL = 2**31 - 1


class ReviewSummary(Model):
    code: str
    name: str
    description: str
    role: SetRole
    disabled: bool
    counts: ReviewCounts
    batches: int | None
    """Null if it is not batched."""
    open_issues: int
    last_load: Time | None
    last_load_rows: int | None


def summary(db: Connection, info: SetInfo, role: SetRole) -> ReviewSummary:
    time, rows = info.last_load or (None, None)
    return ReviewSummary(
        code=info.code,
        name=info.definition.name,
        description=info.definition.description,
        role=role,
        disabled=info.disabled,
        counts=showing.counts_of(info.counts),
        batches=showing.batch_count(db, info),
        open_issues=issues.open_count(db, info),
        last_load=time,
        last_load_rows=rows,
    )


def require_lookups(db: Connection, actor: Actor, wanted: ReviewDefinition, before: ReviewDefinition | None) -> None:
    """A lookup shows a dataset's values to the set's editors, so choosing one is for those who may read datasets."""
    known = {column.lookup for column in before.columns} if before else set()
    for column in wanted.columns:
        if column.lookup and column.lookup not in known:
            if actor.member:
                roles.member(db, actor.member.user, actor.space.id, "designer")
            lookups.require(db, actor.space, column.lookup)


@dataclass(frozen=True)
class ReviewSet:
    """The set of this code or name. With `user`, it is used with the name and the role of that user of the studio.

    Where a method takes `rows`, that is an id, several ids, or a filter as a dict of the arguments of `count`.
    Given rows instead of ids, it is refused if somebody has changed one of them since.
    """

    name: str
    space: str | None = None
    user: str | None = field(default=None, kw_only=True)

    @classmethod
    def every(cls, space: str | None = None) -> list[ReviewSet]:
        with database.reading() as db:
            return [cls(info.code, space) for info in sets.every(db, spaces.get(db, space))]

    def _actor(self) -> Actor:
        with database.reading() as db:
            if self.user is None:
                return Actor.local(db, self.space)
            return Actor.of(roles.member(db, users.named(db, self.user), spaces.get(db, self.space).id, "consumer"))

    @contextmanager
    def _reading(self, *, even_disabled: bool = False) -> Iterator[tuple[Connection, SetInfo]]:
        actor = self._actor()
        with database.reading() as db:
            yield db, sets.opened(db, actor, self.name, "reader", even_disabled=even_disabled)

    @contextmanager
    def _writing(self, least: SetRole) -> Iterator[tuple[Connection, SetInfo, Actor]]:
        actor = self._actor()
        with events.acting_as(actor.name), database.writing() as db:
            yield db, sets.opened(db, actor, self.name, least, even_disabled=least == "admin"), actor

    def create(self, columns: Mapping[str, str] | Sequence[Mapping[str, Any]], **settings: Any) -> ReviewSet:
        """`columns` maps names to types, or lists each column's settings. `code` is made from the name if not given."""
        if isinstance(columns, Mapping):
            columns = [{"name": name, "heading": name, "type": type} for name, type in columns.items()]
        code, actor = settings.pop("code", None), self._actor()
        wanted = checked_settings(ReviewDefinition, {"name": self.name, "columns": columns, **settings})
        with events.acting_as(actor.name), database.writing() as db:
            require_lookups(db, actor, wanted, None)
            return ReviewSet(sets.create(db, actor, wanted, code).code, self.space, user=self.user)

    def info(self) -> ReviewSummary:
        actor = self._actor()
        with self._reading(even_disabled=True) as (db, info):
            return summary(db, info, actor.role_in(db, info) or "reader")

    def definition(self) -> ReviewDefinition:
        with self._reading(even_disabled=True) as (_, info):
            return info.definition

    def configure(self, **settings: Any) -> ReviewDefinition:
        """Change these settings together. `columns` is the whole layout: a column that it leaves out is deleted."""
        with self._writing("admin") as (db, info, actor):
            wanted = checked_settings(ReviewDefinition, info.definition.model_dump() | settings)
            require_lookups(db, actor, wanted, info.definition)
            changed = sets.configure(db, info, wanted)
            editing.recheck_lookups(actor, changed, info.definition, _JUDGE)
            return changed.definition

    def configure_column(self, column: str, /, **settings: Any) -> ReviewDefinition:
        with self._writing("admin") as (_, info, _):
            known = info.definition.column(column)
            changed = checked_settings(ReviewColumn, known.model_dump() | settings)
            return self.configure(columns=[changed if one == known else one for one in info.definition.columns])

    def disable(self, disabled: bool = True) -> None:
        with self._writing("admin") as (db, info, _):
            sets.set_disabled(db, info, disabled)

    def drop(self) -> None:
        """Delete the set, with its rows, history, corrections, exceptions and issues."""
        with self._writing("admin") as (db, info, _):
            sets.remove(db, info)

    def members(self) -> dict[Holder, SetRole]:
        with self._reading(even_disabled=True) as (db, info):
            return sets.members(db, info)

    def assign(self, name: str, role: SetRole | None, kind: HolderKind = "user") -> None:
        """Give a user or a group a role. None takes it away."""
        if role not in (None, *sets.ROLES):
            raise unknown("role", str(role), sets.ROLES)
        with self._writing("admin") as (db, info, actor):
            known = {loosely(one.name): one for one in roles.every_holder(db) if one.kind == kind}
            if (holder := known.get(loosely(name))) is None:
                raise unknown(kind, name, known)
            wanted = sets.members(db, info) | {holder: role}
            sets.assign(db, actor, info, {one: held for one, held in wanted.items() if held})

    def rows(
        self, *, sort: str | None = None, descending: bool = False, offset: int = 0, limit: int = 100, **where: Any
    ) -> list[ReviewRow]:
        """A page of the rows that match. `where` is as for `count`."""
        asked = {"where": where, "sort": sort, "descending": descending, "offset": offset, "limit": limit}
        with self._reading() as (db, info):
            return showing.page(db, info, checked_settings(ReviewQuery, asked)).rows

    def row(self, id: int) -> ReviewRow:
        with self._reading() as (db, info):
            for row in showing.shown(db, info, storage.fetch_among(db, info, "id", _selection(id).rows or ())):
                return row
            raise selecting.no_such_row(info, id)

    def count(self, **where: Any) -> int:
        """By `ids`, `statuses`, `deleted`, `problems`, `changed`, `rule`, `batch`, `search` and `conditions`."""
        with self._reading() as (db, info):
            return selecting.count(db, info, checked_settings(ReviewFilter, where))

    def batches(self) -> list[ReviewBatch]:
        with self._reading() as (db, info):
            return showing.batches(db, info)

    def history(self, row: int) -> list[ReviewEvent]:
        with self._reading() as (db, info):
            return showing.history(db, info, self.row(row).id)

    def edit(self, row: int | ReviewRow, cells: Mapping[str, object], *, preview: bool = False) -> ReviewEdited:
        """Given a row instead of an id, it is refused if somebody has changed that row since."""
        seen = {"row": row.id, "version": row.version} if isinstance(row, ReviewRow) else {"row": row, "version": None}
        edit = checked_settings(ReviewEdit, {**seen, "cells": dict(cells)})
        return editing.edit(self._actor(), self.name, [edit], _JUDGE, preview=preview)

    def replace(
        self, column: str, find: str, replace: str, rows: Which | None = None, *, preview: bool = False, **how: bool
    ) -> ReviewEdited:
        """In the rows that can be edited. `how` is `whole_cell` and `match_case`."""
        asked = checked_settings(ReviewReplacement, {"column": column, "find": find, "replace": replace, **how})
        selection = _selection({} if rows is None else rows)
        return editing.replace(self._actor(), self.name, selection, asked, _JUDGE, preview=preview)

    def undo(self, change: int) -> ReviewEdited:
        return editing.undo(self._actor(), self.name, change, _JUDGE)

    def act(self, action: str, rows: Which, reason: str | None = None, accept_until: dt.date | None = None) -> int:
        """`mark_edited`, `mark_new`, `approve`, `unapprove`, `delete` or `restore` all these rows, or none."""
        actor, until, known = (
            self._actor(),
            _moment(accept_until) if accept_until else None,
            lifecycle.checked_action(action),
        )
        with events.acting_as(actor.name):
            return lifecycle.act(actor, self.name, known, _selection(rows), _JUDGE, reason, until)

    def approve(self, rows: Which, reason: str | None = None, accept_until: dt.date | None = None) -> int:
        """Rows with errors need a `reason`. With `accept_until`, their failed rules become exceptions."""
        return self.act("approve", rows, reason, accept_until)

    def corrections(self) -> list[ReviewCorrection]:
        with self._reading() as (db, info):
            return memory.listed_corrections(db, info, 0, _ALL)

    def exceptions(self) -> list[ReviewException]:
        with self._reading() as (db, info):
            return memory.listed_exceptions(db, info, 0, _ALL)

    def accept(self, key: str | Sequence[str], rule: str, reason: str, until: dt.date) -> None:
        """Let the row of this key fail this rule until then."""
        with self._writing("approver") as (db, info, actor):
            parts, columns = [key] if isinstance(key, str | int) else key, info.definition.key
            if len(parts) != len(columns):
                raise WorkflowError(f"The key of the {info.title} is: {', '.join(map(quoted, columns)) or 'not set'}.")
            failure = key_text(info.definition.key_columns, map(str, parts)), rule
            memory.accept(db, info, actor.name, {failure}, reason, _moment(until))

    def forget(self, kind: memory.Kept, id: int) -> None:
        """Withdraw a `correction` or an `exception`."""
        with self._writing("approver") as (db, info, actor):
            memory.forget(db, info, actor.name, kind, id)

    def issues(self, **query: Any) -> list[ReviewIssue]:
        """By `statuses`, `owner` and `search`, from `offset` up to `limit`. If not said, the first 100 unfixed ones."""
        with self._reading() as (db, info):
            return issues.page(db, info, checked_settings(IssueQuery, query)).issues

    def assign_issue(self, id: int, owner: str | None) -> None:
        with self._writing("editor") as (db, info, _):
            issues.assign(db, info, id, owner)

    def comment(self, issue: int, text: str) -> None:
        with self._writing("editor") as (db, info, actor):
            issues.comment(db, info, actor.name, issue, text)

    def purge(self, now: dt.datetime | None = None) -> int:
        """Remove the committed rows that are past the retention period. The server does this by itself."""
        with self._writing("admin") as (_, info, _):
            info.require_enabled()
        return lifecycle.purge(now, info)


def _selection(rows: Which) -> ReviewSelection:
    if isinstance(rows, Mapping):
        return checked_settings(ReviewSelection, {"where": rows})
    every = [rows] if isinstance(rows, int | ReviewRow) else list(rows)
    ids = [one.id if isinstance(one, ReviewRow) else one for one in every]
    versions = {one.id: one.version for one in every if isinstance(one, ReviewRow)}
    return SeenSelection(rows=checked_settings(ReviewSelection, {"rows": ids}).rows, versions=versions)


def _moment(until: dt.date) -> dt.datetime:
    """A day counts to its end."""
    return until if isinstance(until, dt.datetime) else dt.datetime.combine(until, dt.time(23, 59, 59))
