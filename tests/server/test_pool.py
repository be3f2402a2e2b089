"""Worker processes: their limits, and their ends."""

import os
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

from siftwell import SiftwellError
from siftwell.access import roles, users
from siftwell.automation import pool
from siftwell.automation.worker import Watch
from siftwell.catalog import database


@pytest.fixture
def confinement(app):
    with database.reading() as db:
        return roles.member(db, users.named(db, "designer"), 1, "designer").confinement


@pytest.mark.parametrize(
    ("work", "seconds", "message"),
    [
        (partial(time.sleep, 60), 0.1, "stopped after 0.1 seconds"),
        (partial(os._exit, 1), None, "has died"),
        (partial(exec, "import time; held = b'x' * 500_000_000; time.sleep(60)", {}), None, "more than the 400 MB"),
    ],
)
def test_a_worker_that_is_ended_is_replaced(confinement, monkeypatch, work, seconds, message):
    monkeypatch.setenv("SIFTWELL_MEMORY_LIMIT", "400MB")
    with pytest.raises(SiftwellError, match=message):
        pool.QUICK.call(confinement, work, Watch(seconds))
    assert pool.call(confinement, os.getppid) == os.getpid()


def test_a_busy_worker_ends_with_a_killed_server():
    code = (
        "import functools, os, time; from siftwell.automation.worker import *; worker = Worker(0);"
        "print(worker.call(os.getpid, 10**10, Watch()), flush=True);"
        "worker.call(functools.partial(time.sleep, 600), 10**10, Watch())"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as server:
        worker = psutil.Process(int(server.stdout.readline()))
        server.kill()
        server.communicate(timeout=30)  # the worker holds this pipe for as long as it lives
    psutil.wait_procs([worker], timeout=0.5)
    assert not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE
