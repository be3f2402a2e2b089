"""What every worker clears away once an hour. Each chore is safe beside any other work, and beside itself."""

from __future__ import annotations

import datetime as dt
from collections.abc import Callable

from sqlalchemy import delete

from siftwell.api import uploads
from siftwell.automation import pruning, queries
from siftwell.automation.running import finish_dead_runs
from siftwell.automation.tables import deliveries
from siftwell.catalog import database, spaces
from siftwell.datasets import batches, storage, store
from siftwell.review import lifecycle
from siftwell.runs.preview import cache
from siftwell.storage import copies

KEPT_DELIVERY_DAYS = 30


def _old_batches() -> None:
    with storage.changing() as db:
        for dataset in store.every(db, [space.id for space in spaces.every(db)]):
            batches.enforce_limits(db, dataset, database.now())


def _old_deliveries() -> None:
    old = deliveries.c.created_at < database.now() - dt.timedelta(days=KEPT_DELIVERY_DAYS)
    with database.writing() as db:
        db.execute(delete(deliveries).where(old, deliveries.c.status != "waiting"))


CHORES: tuple[Callable[[], object], ...] = (
    _old_batches,
    lifecycle.purge,
    _old_deliveries,
    finish_dead_runs,
    pruning.old_runs,
    pruning.files_of_deleted_workflows,
    cache.tidy,
    uploads.forget_old,
    queries.fail_abandoned,
    copies.tidy,
)
