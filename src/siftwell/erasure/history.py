"""Takes people out of the catalog's free text, which may quote a cell: run logs, queries, events and comments."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Table, delete, select, update

from siftwell.automation.tables import automations, deliveries, queries, runs
from siftwell.catalog.spaces import SpaceInfo
from siftwell.catalog.tables import events
from siftwell.datasets import tables as stored
from siftwell.datasets.store import DatasetInfo
from siftwell.erasure.clues import ERASED, Clues, Phrases
from siftwell.erasure.models import ErasurePlan
from siftwell.errors import quoted
from siftwell.review import sets, storage
from siftwell.review import tables as review

Scrub = Callable[[str], str]

# The entries of stored JSON that hold free text. Others, such as a status, must stay valid.
_FREE = {"text", "message", "hint", "data", "file", "sheet", "name", "cause", "error", "parameters"}
_QUOTATION = re.compile(r"(?<!\w)(?:'(?:[^'\\]|\\.)*'|\"(?:[^\"\\]|\\.)*\")")
_ENDED = runs.c.status.not_in(["queued", "running"])


def _scrubbed(value: Any, scrub: Scrub, *, free: bool) -> Any:
    if isinstance(value, dict):
        return {name: _scrubbed(item, scrub, free=free or name in _FREE) for name, item in value.items()}
    if isinstance(value, list):
        return [_scrubbed(item, scrub, free=free) for item in value]
    if free and isinstance(value, str | int) and not isinstance(value, bool):
        return value if (text := scrub(str(value))) == str(value) else text
    return value


class Scrubbing:
    def __init__(self, db: Connection, space: SpaceInfo, plan: ErasurePlan, *, dry_run: bool) -> None:
        self._db, self._space, self._plan, self._dry_run = db, space, plan, dry_run

    def of_people(self, clues: Clues) -> None:
        def is_theirs(row: Row[Any]) -> bool:
            text = f"{row.query}\n{row.problem or ''}"
            return clues.in_text(text) or clues.any_keys.occur_in(text)

        self._runs(lambda run: True, clues.without, clues.in_json)
        self._queries(is_theirs)
        orphans = (runs.c.space_id == self._space.id) & runs.c.workflow_id.is_(None)
        self._plan.remove("history", "deleted workflows", runs=self._texts(runs, orphans, clues.without, "document"))
        space, scrub = self._space.id, clues.without
        own_datasets = select(stored.datasets.c.id).filter_by(space_id=space)
        own_sets = select(review.sets.c.id).filter_by(space_id=space)
        own_issues = select(review.issues.c.id).where(review.issues.c.set_id.in_(own_sets))
        own_automations = select(automations.c.id).filter_by(space_id=space)
        logged = self._texts(events, events.c.space_id == space, scrub, "details")
        logged += self._texts(deliveries, deliveries.c.automation_id.in_(own_automations), scrub, "event", "attempts")
        logged += self._texts(stored.batches, stored.batches.c.dataset_id.in_(own_datasets), scrub, "file", "sheet")
        logged += self._texts(stored.sources, stored.sources.c.dataset_id.in_(own_datasets), scrub, "refresh_error")
        self._plan.remove("history", "events", mentions=logged)
        said = self._texts(review.comments, review.comments.c.issue_id.in_(own_issues), scrub, "text")
        for table in (review.history, review.exceptions):
            said += self._texts(table, table.c.set_id.in_(own_sets), scrub, "reason")
        for table in map(storage.table_of, sets.every(self._db, self._space)):
            said += self._texts(table, table.c.id.is_not(None), scrub, "reason")
        self._plan.remove("history", "comments and reasons in review sets", mentions=said)

    def of_dataset(self, dataset: DatasetInfo) -> None:
        """Its values are too many to look for, so whatever its runs quote is taken out."""
        name, title = Phrases([dataset.name]), f"dataset {quoted(dataset.name)}"

        def has_used_it(run: Row[Any]) -> bool:
            read = any(dataset.folder in taken for taken in run.batches.values())
            return read or name.occur_in(run.document) or any(title in line["text"] for line in run.log)

        def scrub(text: str) -> str:
            return _QUOTATION.sub(lambda found: found[0] if found[0] == quoted(dataset.name) else ERASED, text)

        self._runs(has_used_it, scrub, lambda shown: True)
        self._queries(lambda row: name.occur_in(row.query))
        errors = self._texts(stored.sources, stored.sources.c.dataset_id == dataset.id, scrub, "refresh_error")
        self._plan.remove("history", "events", mentions=errors)

    def _runs(self, chosen: Callable[[Row[Any]], bool], scrub: Scrub, shows_them: Callable[[Any], bool]) -> None:
        """A chart or a report that shows them goes as a whole, since its other cells are theirs too."""
        own = runs.c["id", "document", "batches", "log", "outcome", "parameters"]
        count = 0
        for run in filter(
            chosen, self._db.execute(select(*own).filter_by(space_id=self._space.id).where(_ENDED)).all()
        ):
            before = {"log": run.log, "outcome": run.outcome, "parameters": run.parameters}
            shown = {
                kind: [one for one in run.outcome[kind] if not shows_them(one)]
                for kind in run.outcome.keys() & {"charts", "reports"}
            }
            after = _scrubbed({**before, "outcome": run.outcome | shown}, scrub, free=False)
            count += self._change(runs, run.id, before, after)
        self._plan.remove("history", "run logs", runs=count)

    def _queries(self, is_theirs: Callable[[Row[Any]], bool]) -> None:
        rows = self._db.execute(select(queries).filter_by(space_id=self._space.id)).all()
        doomed = [row.id for row in rows if is_theirs(row)]
        self._plan.remove("history", "query history", queries=len(doomed))
        if not self._dry_run:  # one that is under way has read the people, and must not keep its result
            self._db.execute(delete(queries).where(queries.c.id.in_(doomed)))
            self._db.execute(
                update(queries).filter_by(space_id=self._space.id, status="running"), {"status": "cancelled"}
            )

    def _texts(self, table: Table, where: ColumnElement[bool], scrub: Scrub, *names: str) -> int:
        count = 0
        for row in self._db.execute(
            select(table.c.id, *table.c[names]).where(where, table.c[names[0]].is_not(None))
        ).all():
            before = {name: getattr(row, name) for name in names}
            after = {name: _scrubbed(old, scrub, free=isinstance(old, str)) for name, old in before.items()}
            count += self._change(table, row.id, before, after)
        return count

    def _change(self, table: Table, id: int, before: dict[str, Any], after: dict[str, Any]) -> bool:
        if after != before and not self._dry_run:
            self._db.execute(update(table).where(table.c.id == id), after)
        return after != before
