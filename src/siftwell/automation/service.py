"""What `siftwell serve` and `siftwell worker` do by themselves. Any number of them can share a catalog.

Each duty first looks, without a lock, whether anything is due. If so, it looks again and acts in one transaction.
"""

from __future__ import annotations

import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from sqlalchemy import Connection

from siftwell.api import intake
from siftwell.automation import deadlines, deliveries, leases, orders, plans, pool, queues, real_time, schedules
from siftwell.automation.leases import Attempt
from siftwell.automation.supervising import supervise
from siftwell.catalog import database, events
from siftwell.errors import SiftwellError
from siftwell.home import is_shared
from siftwell.storage import copies, kept

_TICK_SECONDS = 0.2
_HURRY_SECONDS = 0.05
_IDLE_SECONDS = 1  # between two looks at the clock, while no event is logged
_REVIEW_SECONDS = 2
_ERASURES_SECONDS = 5
_HOUSEKEEPING_SECONDS = 3600
_SETTLING_SECONDS = 60  # before housekeeping, so that a worker first does what has waited for it
_QUIET_SECONDS = 60  # between two complaints about the same thing
_AFTER_FAILURE_SECONDS = 2  # before a load or a delivery is tried again
_MOST_SENDING = 4
_MOST_LOADING = 2

_DUTIES: list[tuple[Callable[[Connection], Sequence[Any]], Callable[[Connection, Any], None]]] = [
    (schedules.due, schedules.fire),
    (real_time.due, real_time.fire),
    (deadlines.due, deadlines.fire),
    (deliveries.behind, deliveries.catch_up),
]


class Service:
    def __init__(self) -> None:
        from siftwell.automation.queue import Queue

        self.name = f"{socket.gethostname()} {os.getpid()} {os.urandom(3).hex()}"
        self._stopping, self._woken = threading.Event(), orders.placed
        self._complaints: dict[str, float] = {}
        self._sending: set[Hashable] = set()
        self._loading: set[Hashable] = set()
        self._supervised: set[Attempt] = set()
        self._was_well, self._reviewed, self._looked, self._last_event = False, 0.0, 0.0, 0
        with leases.writing() as db:
            leases.renew(db, self.name)
        self._queue = Queue(self.name, self._take_turn)
        self._threads = [
            self._repeat(self._keep_lease, leases.seconds() / 5, self._stopping),
            self._repeat(self._tick, _TICK_SECONDS, self._woken),
            self._repeat(self._queue.hurry, _HURRY_SECONDS, self._stopping),
            self._repeat(self._take_in, _TICK_SECONDS, self._stopping),
            self._repeat(self._keep_house, _HOUSEKEEPING_SECONDS, self._stopping),
            *([self._repeat(_follow_erasures, _ERASURES_SECONDS, self._stopping)] if is_shared() else []),
        ]

    def close(self) -> None:
        """Its runs go back to the queue at once."""
        self._stopping.set()
        self._woken.set()
        for thread in self._threads:
            thread.join()
        self._queue.close()
        with leases.writing() as db:
            leases.resign(db, self.name)

    def _repeat(self, work: Callable[[], None], seconds: float, sooner: threading.Event) -> threading.Thread:
        def loop() -> None:
            while not self._stopping.is_set():
                with self._surviving():
                    work()
                sooner.wait(seconds)

        (thread := threading.Thread(target=loop, daemon=True)).start()
        return thread

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if time.monotonic() > self._complaints.get(str(error), 0) and not self._stopping.is_set():
                self._complaints[str(error)] = time.monotonic() + _QUIET_SECONDS
                logging.getLogger(__name__).error("%s", error, exc_info=not isinstance(error, SiftwellError))

    def _in_background(self, group: set[Hashable], item: Hashable, work: Callable[[], object]) -> None:
        def run() -> None:
            with self._surviving():
                try:
                    work()
                except Exception:
                    self._stopping.wait(_AFTER_FAILURE_SECONDS)
                    raise
            group.discard(item)
            self._woken.set()

        group.add(item)
        threading.Thread(target=run, daemon=True).start()

    def _keep_lease(self) -> None:
        with leases.writing() as db:
            # If its own lease ran out, the catalog may have been away for everybody. They get a moment to renew.
            was_well, self._was_well = self._was_well, leases.renew(db, self.name)
            taken = was_well and self._was_well and leases.take_back(db)
            leases.give_back(db, self.name, self._supervised)
        if taken:
            self._woken.set()

    def _take_turn(self, attempt: Attempt) -> None:
        if attempt in self._supervised:
            return
        self._supervised.add(attempt)
        try:
            supervise(attempt, self.name, self._stopping)
        finally:
            self._supervised.discard(attempt)
            self._woken.set()

    def _tick(self) -> None:
        if (woken := self._woken.is_set()) and not self._stopping.is_set():
            self._woken.clear()
        called: list[Any] = []
        with database.reading() as db:
            last_event = events.last_id(db)
            if not woken and last_event == self._last_event and time.monotonic() - self._looked < _IDLE_SECONDS:
                return
            self._last_event, self._looked = last_event, time.monotonic()
            for due, act in _DUTIES:
                with self._surviving():
                    called += [(due, act)] if due(db) else []
            may_send = bool(deliveries.due(db, _MOST_SENDING - len(self._sending)))
            limits, ready = queues.limits(db), leases.ready(db)
        if called or may_send:
            with leases.writing() as db:
                for due, act in called:
                    for item in due(db):
                        with self._surviving(), db.begin_nested():
                            act(db, item)
                claimed = deliveries.claim(db, _MOST_SENDING - len(self._sending))
                limits, ready = queues.limits(db), leases.ready(db)
            for delivery in claimed:
                self._in_background(self._sending, delivery.id, partial(deliveries.send, delivery))
        self._queue.set_limits(limits)
        if time.monotonic() - self._reviewed > _REVIEW_SECONDS:
            self._queue.review(_living)
            self._reviewed = time.monotonic()
        if self._queue.issue(ready):
            self._woken.set()

    def _take_in(self) -> None:
        for item in intake.due():
            if item not in self._loading and len(self._loading) < _MOST_LOADING:
                with database.reading() as db:
                    confinement = plans.unattended(db, item.space_id)
                self._in_background(self._loading, item, partial(pool.call_slow, confinement, intake.take, item))

    def _keep_house(self) -> None:
        if self._stopping.wait(_SETTLING_SECONDS):
            return
        from siftwell.automation import housekeeping

        for chore in (*housekeeping.CHORES, self._queue.forget_used):
            with self._surviving():
                chore()


def _follow_erasures() -> None:
    if copies.follow_erasures():
        from siftwell.automation.running import finish_dead_runs

        finish_dead_runs()


def _living() -> Sequence[str]:
    with database.reading() as db:
        return leases.living(db)


@contextmanager
def working() -> Iterator[Service]:
    kept().check()
    pool.RUNS.start()
    pool.SLOW.start(warm=1)
    try:
        service = Service()
        try:
            yield service
        finally:
            service.close()
    finally:
        pool.stop()
