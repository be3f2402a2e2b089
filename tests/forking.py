"""Processes to kill. They are forked from one that has imported everything, which is most of the cost of a start."""

import gc
import multiprocessing
import os
import signal
import sys
import threading

from siftwell.automation import pool
from siftwell.cli import main

_IMPORTED = [
    "pytest",
    "alembic.command",
    "alembic.config",
    "boto3",
    "dbos",
    "httpx",
    "psycopg",
    "pyarrow.parquet",
    "sqlalchemy.dialects.postgresql",
    "sqlalchemy.dialects.sqlite",
    "siftwell.access.permits",
    "siftwell.access.systems",
    "siftwell.api.datasets",
    "siftwell.api.review",
    "siftwell.automation.service",
    "siftwell.cli",
    "siftwell.runs.preview.whole",
    "siftwell.runs.report",
    "siftwell.sql.formula_parser",
    "siftwell.steps.io._kept",
    "siftwell.steps.review._rulebook",
    *(f"siftwell.steps.io.{step}" for step in ("export", "fire_event", "load", "snapshot", "source")),
]
_context = multiprocessing.get_context("forkserver")


def start(function, *args):
    """In the current folder and environment. The function is one of a module."""
    _context.set_forkserver_preload(_IMPORTED)
    (process := _context.Process(target=_call, args=(dict(os.environ), function, args))).start()
    return process


def status_of(function, *args):
    (process := start(function, *args)).join()
    return process.exitcode


def _call(environment, function, args):
    gc.freeze()  # a collection would copy all the memory that was inherited
    os.nice = lambda _: 0  # or else other tests would starve this one's runs
    os.environ.clear()
    os.environ.update(environment)
    function(*args)


def command(*args):
    sys.argv[1:] = args
    main()


def _forking_while_it_is_safe():
    context_of = multiprocessing.get_context
    multiprocessing.get_context = lambda method: context_of("fork" if threading.active_count() == 1 else method)


def worker(*args):
    """`siftwell worker` or `serve`, which also forks its own processes for as long as it has no threads."""
    _forking_while_it_is_safe()
    pool.RUNS.most = 1
    command(*args or ["worker"])


def server(port):
    _forking_while_it_is_safe()
    pool.QUICK.start(pool.QUICK.most)
    pool.start()
    command("serve", "--port", str(port))


def die():
    os.kill(os.getpid(), signal.SIGKILL)
