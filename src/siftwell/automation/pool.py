"""Warm worker processes. Whatever reads a user's file or runs a user's query is called through them.

A function must be one of a module, and its arguments and result must pickle. Its `SiftwellError` is raised
again in the caller.
"""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import ParamSpec, TypeVar

import psutil

from siftwell.access.confinement import Confinement
from siftwell.automation.worker import Cancelled, Watch, Worker
from siftwell.errors import SiftwellError
from siftwell.runs.limits import memory_bytes

P = ParamSpec("P")
T = TypeVar("T")

_CORES = os.cpu_count() or 2
_WAIT_SECONDS = 120
_IDLE_BYTES = 1 << 30  # a worker that keeps more than this after a call is replaced


class Lane:
    """Workers for one kind of work, so that no kind has to wait for another."""

    def __init__(self, most: int, *, warm: int, niceness: int, seconds: float | None) -> None:
        self.most, self._warm, self._niceness, self._seconds = most, warm, niceness, seconds
        self._turns = threading.Semaphore(most)
        self._lock = threading.Lock()
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()

    def call(self, confinement: Confinement, function: Callable[[], T], watch: Watch | None = None) -> T:
        watch = watch or Watch()
        self._wait_for_turn(watch)
        try:
            worker = self._take()
            try:
                limited = Watch(watch.seconds or self._seconds, watch.cancelled)
                result: T = worker.call(partial(_confined, confinement, function), _memory_cap(), limited)
                return result
            finally:
                self._give_back(worker)
        finally:
            self._turns.release()

    def start(self, warm: int | None = None) -> None:
        with self._lock:
            self._top_up(warm or self._warm)

    def stop(self) -> None:
        with self._lock:
            workers, self._idle, self._busy = [*self._idle, *self._busy], [], set()
        for worker in workers:
            worker.end()

    def _wait_for_turn(self, watch: Watch) -> None:
        deadline = time.monotonic() + _WAIT_SECONDS
        while not self._turns.acquire(timeout=0.05):
            if watch.cancelled():
                raise Cancelled
            if time.monotonic() > deadline:
                raise SiftwellError("The server is busy.", "Try again in a moment.")

    def _take(self) -> Worker:
        with self._lock:
            self._idle = [worker for worker in self._idle if worker.is_alive]
            worker = self._idle.pop() if self._idle else Worker(self._niceness)
            self._busy.add(worker)
            return worker

    def _give_back(self, worker: Worker) -> None:
        if worker.memory_bytes() > _IDLE_BYTES:
            worker.end()
        with self._lock:
            if worker in self._busy:  # or else the lane was stopped meanwhile
                self._busy.remove(worker)
                if worker.is_alive:
                    self._idle.append(worker)
                else:
                    self._top_up(self._warm)

    def _top_up(self, warm: int) -> None:
        while len(self._idle) + len(self._busy) < warm:
            self._idle.insert(0, Worker(self._niceness))


def _most_runs() -> int:
    given = os.environ.get("SIFTWELL_PARALLEL_RUNS") or str(max(_CORES // 4, 2))
    if not (given.isdecimal() and int(given)):
        raise SiftwellError("SIFTWELL_PARALLEL_RUNS must be a whole number, from 1.")
    return int(given)


QUICK = Lane(min(max(_CORES, 3), 8), warm=2, niceness=0, seconds=120)  # somebody is looking at a spinner
SLOW = Lane(min(max(_CORES, 3), 8), warm=2, niceness=5, seconds=3600)  # loads, downloads and ad hoc SQL
RUNS = Lane(_most_runs(), warm=1, niceness=15, seconds=24 * 3600)
_LANES = (QUICK, SLOW, RUNS)


def call(confinement: Confinement, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """For what takes a moment, such as a preview or a check."""
    return QUICK.call(confinement, partial(function, *args, **kwargs))


def call_slow(confinement: Confinement, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """For what may take minutes, such as a load."""
    return SLOW.call(confinement, partial(function, *args, **kwargs))


def start() -> None:
    """Without this, a worker starts when it is first needed."""
    for lane in _LANES:
        lane.start()


def stop() -> None:
    for lane in _LANES:
        lane.stop()


def _memory_cap() -> int:
    """Of each worker: SIFTWELL_MEMORY_LIMIT, or else half of what there is."""
    limit = memory_bytes(None) or int(psutil.virtual_memory().total)
    return limit if os.environ.get("SIFTWELL_MEMORY_LIMIT") else limit // 2


def _confined(confinement: Confinement, function: Callable[[], T]) -> T:
    with confinement.in_force():
        return function()
