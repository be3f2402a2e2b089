"""The queue of runs. It says which run is next; whether a run has started is the catalog's to say."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable
from functools import cache, partial

from siftwell.access import roles, users
from siftwell.access.roles import Member
from siftwell.automation import pool, records, running, servers
from siftwell.automation.worker import Watch
from siftwell.catalog import database, workflows
from siftwell.errors import SiftwellError
from siftwell.home import home
from siftwell.runs.preview.models import Draft, Parameters

_QUEUE = "runs"
_POLL_SECONDS = 0.25
_launching = threading.Lock()
_launched = threading.Event()


def submit(member: Member, workflow: str, version: int | None, parameters: Parameters) -> int:
    with database.writing() as db:
        run_id = records.create(db, member, workflows.get(db, member.space, workflow, version), parameters)
    _enqueue(run_id)
    return run_id


def start() -> None:
    """Runs that a dead server left have failed. Those that were waiting are still to run."""
    with database.reading() as db:
        unfinished = records.unfinished(db)
    _abandon([run.id for run in unfinished if run.server and not servers.is_alive(run.server)])
    for run in unfinished:
        if run.status == "queued":
            _enqueue(run.id)


def stop() -> None:
    with _launching:
        if not _launched.is_set():
            return
        from dbos import DBOS

        _launched.clear()
        DBOS.destroy()
    with database.reading() as db:
        unfinished = records.unfinished(db)
    _abandon([run.id for run in unfinished if run.server == servers.this_server()])


def _abandon(run_ids: list[int]) -> None:
    for run_id in run_ids:
        with database.writing() as db:
            records.fail(db, run_id, SiftwellError("The server stopped during the run.", "Start it again."))


def _enqueue(run_id: int) -> None:
    from dbos import DBOS

    with _launching:
        if not _launched.is_set():
            (file := home() / "queue.sqlite").touch(mode=0o600)
            # With one version, a new release takes over what the last one had queued.
            DBOS(
                config={
                    "name": "siftwell",
                    "system_database_url": f"sqlite:///{file}",
                    "application_version": "1",
                    "log_level": "ERROR",
                }
            )
            _registered()
            _launched.set()
            DBOS.launch()
            DBOS.register_queue(_QUEUE, worker_concurrency=pool.RUNS.most, polling_interval_sec=_POLL_SECONDS)
        DBOS.enqueue_workflow(_QUEUE, _registered(), run_id)


@cache
def _registered() -> Callable[[int], None]:
    from dbos import DBOS

    return DBOS.workflow(name="run")(_supervise)


def _supervise(run_id: int) -> None:
    with database.writing() as db:
        run = records.claim(db, run_id) if _launched.is_set() else None
    if run is None:
        return
    try:
        with database.reading() as db:  # with the rights that they have now
            user = users.get(db, run.user_id or 0)
            member = roles.member(db, user, run.space_id, "designer")
        if user.disabled:
            raise SiftwellError("The user who started it has been disabled.")
        draft = Draft(document=run.document, parameters=run.parameters, name=run.workflow)
        watch = Watch(cancelled=polling(partial(_has_ended, run_id)))
        pool.RUNS.call(member.confinement, partial(running.execute, run_id, draft), watch)
    except Exception as error:
        with database.writing() as db:
            records.fail(db, run_id, worded(error))


def _has_ended(run_id: int) -> bool:
    with database.reading() as db:
        return records.status(db, run_id) in (None, "cancelled", "failed")


def polling(question: Callable[[], bool]) -> Callable[[], bool]:
    """Asks only a few times a second, however often it is called."""
    asked = time.monotonic()

    def answer() -> bool:
        nonlocal asked
        if time.monotonic() - asked < _POLL_SECONDS:
            return False
        asked = time.monotonic()
        return question()

    return answer


def worded(error: Exception) -> SiftwellError:
    """Of work that no request is waiting for."""
    if isinstance(error, SiftwellError):
        return error
    logging.getLogger(__name__).error("A fault in Siftwell", exc_info=error)
    return SiftwellError("This is a fault in Siftwell.", "The server's log has the details.")
