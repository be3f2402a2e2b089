"""One process that calls functions for the server, and can be ended at any moment."""

from __future__ import annotations

import importlib
import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from typing import Any

import psutil

from siftwell.errors import SiftwellError

_WARM = (
    "siftwell.runs.preview.whole",
    "siftwell.steps.io._kept",
    "siftwell.sql.formula_parser",
    "siftwell.steps.review._rulebook",
)
_WATCH_SECONDS = 0.05
_SETTINGS = ("SIFTWELL_", "AWS_")


class Cancelled(SiftwellError):
    def __init__(self) -> None:
        super().__init__("It was cancelled.")


class Died(SiftwellError):
    def __init__(self) -> None:
        super().__init__("The process that was computing this has died.", "Try again.")


class WorkerFault(Exception):
    """A fault in Siftwell. It carries the worker's traceback, for the server's log."""


@dataclass(frozen=True)
class Watch:
    """When to give a call up."""

    seconds: float | None = None
    cancelled: Callable[[], bool] = field(default=lambda: False)


class Worker:
    def __init__(self, niceness: int) -> None:
        spawning = multiprocessing.get_context("spawn")
        self._pipe, theirs = spawning.Pipe()
        self._process = spawning.Process(target=_serve, args=(theirs, niceness), daemon=True)
        self._process.start()
        self._system = psutil.Process(self._process.pid)
        theirs.close()

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    def memory_bytes(self) -> int:
        with suppress(psutil.Error):
            return int(self._system.memory_info().rss)
        return 0

    def end(self) -> None:
        """What it has started, such as a script, watches it and ends too."""
        self._process.kill()
        self._process.join()

    def call(self, function: Callable[[], Any], memory_bytes: int, watch: Watch) -> Any:
        settings = {name: value for name, value in os.environ.items() if name.startswith(_SETTINGS)}
        try:
            self._pipe.send((function, {"SIFTWELL_MEMORY_LIMIT": f"{memory_bytes // 10**6}MB", **settings}))
            kind, value = self._wait(memory_bytes, watch)
        except (EOFError, OSError):
            self.end()
            raise Died from None
        except BaseException:
            self.end()
            raise
        if kind == "error":
            raise _rebuilt(*value)
        if kind == "fault":
            raise WorkerFault(value)
        return value

    def _wait(self, memory_bytes: int, watch: Watch) -> tuple[str, Any]:
        """Some queries ignore the engine's own limit and its interruption, so both are enforced from outside."""
        started = time.monotonic()
        while not self._pipe.poll(_WATCH_SECONDS):
            if watch.cancelled():
                raise Cancelled
            if watch.seconds and time.monotonic() - started > watch.seconds:
                raise SiftwellError(f"It was stopped after {watch.seconds:g} seconds.", "Try it on fewer rows.")
            if self.memory_bytes() > memory_bytes:
                hint = "Start the server with a higher SIFTWELL_MEMORY_LIMIT."
                raise SiftwellError(f"It needs more than the {memory_bytes // 10**6:,} MB that it may use.", hint)
        answer: tuple[str, Any] = self._pipe.recv()
        return answer


def _rebuilt(kind: type[SiftwellError], message: str, attributes: dict[str, Any]) -> SiftwellError:
    """Pickle would call the class with the message alone, which not every kind of error takes."""
    error = kind.__new__(kind, message)
    vars(error).update(attributes)
    return error


def _serve(server: Connection, niceness: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then ends its workers
    threading.Thread(target=_end_with_server, daemon=True).start()
    if niceness and hasattr(os, "nice"):
        os.nice(niceness)
    for module in _WARM:
        importlib.import_module(module)
    with suppress(EOFError, OSError):
        while True:
            server.send(_answer(*server.recv()))


def _answer(function: Callable[[], Any], settings: dict[str, str]) -> tuple[str, object]:
    for name in [name for name in os.environ if name.startswith(_SETTINGS)]:
        del os.environ[name]
    os.environ.update(settings)
    try:
        return "result", function()
    except SiftwellError as error:
        return "error", (type(error), error.message, vars(error))
    except Exception:
        return "fault", traceback.format_exc()


def _end_with_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(1)
