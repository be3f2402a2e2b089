"""Forgets old runs. What the metrics and the receipts of erasures need of them is kept in sum."""

from __future__ import annotations

import datetime as dt
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, delete, func, insert, select, update

from siftwell.access import settings
from siftwell.automation import records
from siftwell.automation.tables import run_totals, runs
from siftwell.catalog import database, events, tables

EVENT = "history.pruned"
MOST_RUNS = 20_000  # of one workflow, which leaves room for the longest backfill

_AT_ONCE = 500  # so that no other writer waits long
_UNFINISHED = runs.c.status.in_(["queued", "running"])


def old_runs() -> None:
    """A workflow's last few stay, however old they are."""
    with database.reading() as db:
        cutoff = database.now() - dt.timedelta(days=settings.read(db).run_history_days)
        rank = func.row_number().over(partition_by=runs.c.plan_id, order_by=runs.c.id.desc()).label("rank")
        ended = select(*runs.c["id", "plan_id", "queued_at"], rank).where(~_UNFINISHED).subquery().c
        old = (ended.queued_at < cutoff) & ((ended.rank > records.KEPT_RUNS) | ended.plan_id.is_(None))
        ids = db.scalars(select(ended.id).where(old | (ended.rank > MOST_RUNS)).order_by(ended.id)).all()
    for start in range(0, len(ids), _AT_ONCE):
        with database.writing() as db:
            _forget(db, ids[start : start + _AT_ONCE])
    with database.writing() as db:
        # A run that has not ended may still have to find out that it has published.
        cutoff = min(cutoff, db.scalar(select(func.min(runs.c.queued_at)).where(_UNFINISHED)) or cutoff)
        db.execute(delete(tables.publications).where(tables.publications.c.time < cutoff))
        routine = tables.events.c.kind.in_(["run.queued", "run.started", "run.succeeded"])
        db.execute(delete(tables.events).where(routine, tables.events.c.time < cutoff))


def _forget(db: Connection, ids: Sequence[int]) -> None:
    alike: dict[tuple[int, int | None, str, str], list[Row[Any]]] = defaultdict(list)
    facts = runs.c["id", "space_id", "plan_id", "workflow", "status", "seconds", "started_at", "outcome"]
    for run in db.execute(select(*facts).where(runs.c.id.in_(ids))).all():
        records.remove_files(run.space_id, run.id)
        alike[run.space_id, run.plan_id, run.workflow, run.status].append(run)
    for (space_id, plan_id, workflow, status), some in alike.items():
        if plan_id:
            _add_up(db, plan_id, status, len(some), sum(run.seconds or 0 for run in some))
        if names := sorted({name for run in some for name in records.targets(run.outcome)}):
            until = max(run.started_at for run in some).isoformat()
            events.record(db, space_id, EVENT, workflow, until=until, targets=[{"name": name} for name in names])
    db.execute(delete(runs).where(runs.c.id.in_(ids)))


def _add_up(db: Connection, plan_id: int, status: str, count: int, seconds: float) -> None:
    more = {"runs": run_totals.c.runs + count, "seconds": run_totals.c.seconds + seconds}
    if not db.execute(update(run_totals).filter_by(plan_id=plan_id, status=status).values(more)).rowcount:
        db.execute(insert(run_totals), {"plan_id": plan_id, "status": status, "runs": count, "seconds": seconds})


def files_of_deleted_workflows() -> None:
    """No later run would push them out."""
    orphans = select(runs.c.space_id, runs.c.id).where(runs.c.plan_id.is_(None), ~_UNFINISHED)
    with database.reading() as db:
        found = db.execute(orphans).all()
    for space_id, run_id in found:
        records.remove_files(space_id, run_id)
