"""Starts a script's process, holds it to its limits, and collects what it leaves."""

from __future__ import annotations

import json
import os
import pickle
import signal
import subprocess
import sys
import time
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from threading import Thread
from typing import IO, Any, NamedTuple

from siftwell.engines.duckdb import empty_table
from siftwell.errors import DataError, Place, WorkflowError
from siftwell.sql.expr import Scalar
from siftwell.sql.tables import ParquetFile
from siftwell.startup import reveal_pandas
from siftwell.steps.code._staging import Staged

_LOG_LINES, _LOG_LINE_BYTES = 200, 2000
_POLL_SECONDS = 0.02
_INHERITED = ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH")


@dataclass(frozen=True)
class Task:
    code: str
    inputs: Sequence[Staged]
    parameters: Mapping[str, Scalar]
    folder: Path
    seconds: int
    megabytes: int


class Outcome(NamedTuple):
    file: ParquetFile
    names: list[str]
    log: list[str]  # the last lines that it printed


def run_script(task: Task, scratch: Path) -> Outcome:
    reveal_pandas()
    if not find_spec("pandas"):
        raise WorkflowError("Scripts need pandas.", 'Install it with pip install ".[script]".')
    scratch.mkdir()
    inputs = [(str(file.path) if file else empty_table(columns), list(columns)) for columns, file in task.inputs]
    (scratch / "task").write_bytes(pickle.dumps((task.code, inputs, dict(task.parameters))))
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    environment |= dict.fromkeys(["HOME", "TMPDIR"], str(scratch)) | {"TZ": "UTC", "PYTHONHASHSEED": "0"}
    command = [sys.executable, "-P", "-u", "-X", "utf8", str(Path(__file__).with_name("_runner.py")), str(scratch)]
    log: deque[str] = deque(maxlen=_LOG_LINES)
    # Its standard input stays open while we live; the runner ends itself when that closes.
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    process = subprocess.Popen(command, cwd=task.folder, env=environment, start_new_session=True, **pipes)
    reading = Thread(target=_collect, args=(process.stdout, log), daemon=True)
    reading.start()
    try:
        _watch(process, task)
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()
        process.wait()
        assert process.stdin
        process.stdin.close()
        reading.join(1)

    printed = f"It last printed: {' / '.join(list(log)[-5:])}" if log else None
    try:
        report = json.loads((scratch / "report").read_bytes())
    except (OSError, ValueError):
        raise DataError(f"The script ended with status {process.returncode}, and returned nothing.", printed) from None
    if "error" in report:
        raise DataError(report["error"], printed, data=Place("script", report["line"]))
    return Outcome(ParquetFile(scratch / "result"), report["names"], list(log))


def _collect(output: IO[bytes], log: deque[str]) -> None:
    with output:
        while line := output.readline(_LOG_LINE_BYTES):
            log.append(line.decode(errors="replace").rstrip("\r\n"))


def _watch(process: subprocess.Popen[bytes], task: Task) -> None:
    """By resident memory: a limit on address space would stop libraries that only reserve it."""
    import psutil

    deadline, watched = time.monotonic() + task.seconds, psutil.Process(process.pid)
    while process.poll() is None:
        if time.monotonic() > deadline:
            raise DataError(f"The script was stopped after {task.seconds} s.", "Allow more with `time_limit`.")
        with suppress(psutil.Error):
            if (
                sum(one.memory_info().rss for one in [watched, *watched.children(recursive=True)])
                > task.megabytes * 1e6
            ):
                raise DataError(f"The script was stopped at {task.megabytes:,} MB.", "Allow more with `memory_limit`.")
        time.sleep(_POLL_SECONDS)
