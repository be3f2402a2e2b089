"""Watches one attempt at a run from outside its process, and decides what follows if it does not end by itself."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from sqlalchemy import Connection, Row

from siftwell.access import roles, users
from siftwell.access.confinement import Confinement
from siftwell.automation import leases, plans, pool, records, running
from siftwell.automation.leases import Attempt
from siftwell.automation.worker import Died, Watch
from siftwell.catalog import database
from siftwell.catalog.database import CatalogAway
from siftwell.errors import SiftwellError

_POLL_SECONDS = 0.25
_PUBLISHING_SECONDS = 3600  # beyond the time limit, for a run that had begun to publish by then

_turns = threading.Semaphore(pool.RUNS.most)  # a run stays queued until there is a process for it


def supervise(attempt: Attempt, worker: str, stopping: threading.Event) -> None:
    with _turns:
        with leases.writing() as db:
            if stopping.is_set() or not (run := leases.claim(db, attempt, worker)):
                return
            limit = plans.get(db, run.plan_id).settings.time_limit_minutes
        try:
            with database.reading() as db:
                confinement = _confinement(db, run)
            is_over = polling(partial(_is_over, attempt, limit, time.monotonic()))
            watch = Watch(limit * 60 + _PUBLISHING_SECONDS, is_over)
            pool.RUNS.call(confinement, partial(running.execute, attempt), watch)
        except Exception as error:
            with leases.writing() as db:
                if (run := attempt.held(db)) and isinstance(error, Died | CatalogAway):
                    leases.lose(db, run, error.message)
                elif run:
                    leases.retry_or_fail(db, run, worded(error))


def _confinement(db: Connection, run: Row[Any]) -> Confinement:
    """A user's run has the rights that they have now."""
    if run.cause != "user":
        return plans.unattended(db, run.space_id, run.workflow_id)
    user = users.get(db, run.user_id or 0)
    if user.disabled:
        raise SiftwellError("The user who started it has been disabled.")
    return roles.member(db, user, run.space_id, "designer").confinement


def _is_over(attempt: Attempt, minutes: float, started: float) -> bool:
    if time.monotonic() - started > minutes * 60:
        with leases.writing() as db:
            if (run := attempt.held(db)) and not run.publishing:
                records.fail(db, run.id, SiftwellError(f"It was stopped at its time limit of {minutes:g} minutes."))
    with database.reading() as db:
        run = records.in_status(db, attempt.run_id, "running", "done", "stopped")
    return run is None or run.attempt != attempt.number


def polling(question: Callable[[], bool]) -> Callable[[], bool]:
    """Asks only a few times a second, however often it is called."""
    asked = time.monotonic()

    def answer() -> bool:
        nonlocal asked
        if time.monotonic() - asked < _POLL_SECONDS:
            return False
        asked = time.monotonic()
        with suppress(CatalogAway):  # hours of work can outlast a restart of the database
            return question()
        return False

    return answer


def worded(error: Exception) -> SiftwellError:
    """Of work that no request is waiting for."""
    if isinstance(error, SiftwellError):
        return error
    logging.getLogger(__name__).error("A fault in Siftwell", exc_info=error)
    return SiftwellError("This is a fault in Siftwell.", "The server's log has the details.")
