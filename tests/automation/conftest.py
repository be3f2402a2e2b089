"""A worker's duties, done one after another in this process, under a clock that the test sets."""

import datetime as dt
import shutil
import threading
from types import SimpleNamespace

import pyarrow
import pytest

import siftwell
from siftwell.automation import deliveries, leases, pool, service, supervising
from siftwell.catalog import database
from siftwell.home import home

TOUCH = {"in": {"type": "source", "dataset": "orders"}}


@pytest.fixture(scope="session")
def _first_home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SIFTWELL_HOME", str(first := tmp_path_factory.mktemp("first")))
        patch.delenv("SIFTWELL_CATALOG", raising=False)
        siftwell.Dataset("orders").load(pyarrow.table({"n": [1]}), now=dt.datetime(2024, 1, 1))
    return first


@pytest.fixture(autouse=True)
def clock(_first_home, _own_home, monkeypatch):
    """Sets the time, in UTC. The dataset `orders` has one batch."""
    shutil.copytree(_first_home, home(), dirs_exist_ok=True)
    monkeypatch.setattr(pool.Lane, "call", lambda _, confinement, function, *__: pool._confined(confinement, function))

    def set_to(text):
        time = SimpleNamespace(now=lambda zone: dt.datetime.fromisoformat(text))
        monkeypatch.setattr(database, "dt", SimpleNamespace(datetime=time, UTC=dt.UTC))

    set_to("2024-03-01 12:00")
    return set_to


def tick():
    """Gives the runs that are then ready."""
    with database.writing() as db:
        for due, act in service._DUTIES:
            for item in due(db):
                act(db, item)
        messages = deliveries.claim(db, 100)
        ready = leases.ready(db)
    for message in messages:
        deliveries.send(message)
    return [leases.Attempt(run.id, run.attempt) for run in ready]


def work():
    while ready := tick():
        supervising.supervise(ready[0], "this", threading.Event())


def history(*facts, workflow=None):
    """Oldest first."""
    rows = [[getattr(run, fact) for fact in facts] for run in reversed(siftwell.Runs().latest(workflow, 1000))]
    rows = [[f"{one:%m-%d %H:%M}" if isinstance(one, dt.datetime) else one for one in row] for row in rows]
    return [tuple(row) if len(facts) > 1 else row[0] for row in rows]


def column(dataset, name="n"):
    return siftwell.Dataset(dataset).read()[name].to_pylist()


def load(dataset, *values):
    siftwell.Dataset(dataset).load(pyarrow.table({"n": values}), now=database.now())
