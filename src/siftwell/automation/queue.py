"""The queues, on DBOS. They say whose turn it is; whether a run may start is the catalog's to say.

A run that is ready gets a ticket, which holds only its number and attempt. A ticket that is lost, or was with a
dead worker, is issued again, and one too many does no harm. So nothing here has to be backed up.
"""

from __future__ import annotations

import logging
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from dbos import DBOS, SetEnqueueOptions
from sqlalchemy import Row

from siftwell.automation import leases, pool
from siftwell.automation.leases import Attempt
from siftwell.catalog import database
from siftwell.errors import SiftwellError
from siftwell.home import home

_PREFIX = "runs/"
_POLL_SECONDS = 2  # while nothing is known to wait
_LOWEST_PRIORITY = 101  # DBOS takes the low number first, from 1
_MOST_AT_ONCE = 50


class Queue:
    def __init__(self, worker: str, take_turn: Callable[[Attempt], None]) -> None:
        def run(run_id: int, attempt: int) -> None:
            try:
                take_turn(Attempt(run_id, attempt))
            except Exception as error:
                is_fault = not isinstance(error, SiftwellError)
                logging.getLogger(__name__).error("Run %s has to wait: %s", run_id, error, exc_info=is_fault)
            finally:
                self._issued.discard(f"{run_id}.{attempt}")

        self._issued: set[str] = set()
        self._in_demand: set[str] = set()
        self._limits: dict[str, int | None] = {}
        # With one version, a new release takes over what the last one had queued.
        DBOS(
            config={
                "name": "siftwell",
                "application_version": "1",
                "executor_id": worker,
                "system_database_url": _url(),
                "sys_db_idle_transaction_timeout_sec": leases.frozen_after(),
                "log_level": "ERROR",
            }
        )
        self._run = DBOS.workflow(name="run")(run)
        DBOS.launch()

    def close(self) -> None:
        # A ticket still in use can no longer be marked as used. That does no harm, but DBOS would log it as a fault.
        logging.getLogger("dbos").setLevel(logging.CRITICAL)
        DBOS.destroy(destroy_registry=True)

    def set_limits(self, limits: Mapping[str, int | None]) -> None:
        for name, most in limits.items() - self._limits.items():
            here = min(most or pool.RUNS.most, pool.RUNS.most)
            DBOS.register_queue(
                _PREFIX + name, global_concurrency=most, worker_concurrency=here, polling_interval_sec=_POLL_SECONDS
            )
        for name in self._limits.keys() - limits.keys():
            DBOS.delete_queue(_PREFIX + name)
        self._limits = dict(limits)

    def issue(self, ready: Sequence[Row[Any]]) -> bool:
        """Whether there are more to issue."""
        new = [(ticket, run) for run in ready if (ticket := f"{run.id}.{run.attempt}") not in self._issued]
        for ticket, run in new[:_MOST_AT_ONCE]:
            self._issued.add(ticket)
            priority = _LOWEST_PRIORITY - run.priority
            with SetEnqueueOptions(deduplication_id=ticket, duplication_policy="return-existing", priority=priority):
                DBOS.enqueue_workflow(_PREFIX + run.queue, self._run, run.id, run.attempt)
        self._in_demand = {run.queue for run in ready}
        self.hurry()
        return len(new) > _MOST_AT_ONCE

    def hurry(self) -> None:
        for name in self._in_demand:
            DBOS.wake_queue(_PREFIX + name)

    def review(self, living: Callable[[], Collection[str]]) -> None:
        """Withdraws the tickets of dead workers, which count against their queue's limit."""
        tickets = DBOS.list_workflows(status=["ENQUEUED", "PENDING"], load_input=False, load_output=False)
        workers = living()  # asked second, so that it has whoever took one of these
        lost = {one.workflow_id for one in tickets if one.status == "PENDING" and one.executor_id not in workers}
        if lost:
            DBOS.cancel_workflows(list(lost))
        self._issued = {str(one.deduplication_id) for one in tickets if one.workflow_id not in lost}

    def forget_used(self) -> None:
        used = DBOS.list_workflows(status=["SUCCESS", "ERROR"], load_input=False, load_output=False, limit=20_000)
        if used:
            DBOS.delete_workflows([one.workflow_id for one in used])


def _url() -> str:
    if url := database.postgresql_url():
        return url
    (file := home() / "queue.sqlite").touch(mode=0o600)
    return f"sqlite:///{file}"
