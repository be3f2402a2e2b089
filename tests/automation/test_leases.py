"""Attempts that are retried, outlive their lease, or die while they publish."""

import json
import sqlite3
import threading
from contextlib import closing

import pytest
from unattended import copying, publish

from automation.conftest import TOUCH, column, history, load, tick, work
from siftwell import Dataset, Runs, Scheduler, Server, Space, System
from siftwell.automation import leases, running, supervising
from siftwell.automation.worker import Died
from siftwell.catalog import database
from siftwell.errors import ExternalError
from siftwell.home import home
from siftwell.runs import workspace

STEPS = copying(
    "orders",
    "copy",
    file={"type": "export", "input": "new", "file": "out.csv"},
    told={"type": "fire_event", "input": "new", "event": "Copied"},
    check={"type": "validate", "input": "new", "rules": [{"name": "r", "check": "n > 1"}]},
)


def once(monkeypatch, owner, name, before=lambda: None, after=lambda: None):
    real = getattr(owner, name)

    def replacement(*args):
        monkeypatch.setattr(owner, name, real)
        before()
        result = real(*args)
        after()
        return result

    monkeypatch.setattr(owner, name, replacement)


def die():
    raise Died


def assert_published_once():
    assert (history("status", "attempt"), column("copy")) == ([("done", 2)], [1])
    assert (home() / "spaces/1/export/out.csv").read_text() == "n\n1\n"
    kinds = [event.kind for event in Space().events()]
    assert [kinds.count(kind) for kind in ("run.started", "custom", "rules.red", "run.succeeded")] == [1] * 4
    assert [event.details["run"] for event in Space().events() if event.kind == "custom"] == history("id")


@pytest.mark.parametrize(
    ("owner", "name", "moment"),
    [
        (workspace.Workspace, "publish", "before"),
        (workspace.Workspace, "_mark", "after"),
        (workspace, "_complete", "after"),
        (workspace.Workspace, "publish", "after"),
    ],
)
def test_a_death_while_publishing(monkeypatch, owner, name, moment):
    publish("flow", STEPS)
    Runs().start("flow")
    once(monkeypatch, owner, name, **{moment: die})
    work()
    assert_published_once()


def test_a_table_gets_its_rows_once(monkeypatch, folder):
    (file := folder / "crm.db").touch()
    System("crm").create("sqlite", file=str(file))
    steps = STEPS | {"table": {"type": "export", "input": "new", "system": "crm", "table": "t", "create": True}}
    (folder / "flow.yaml").write_text(json.dumps({"steps": steps}))
    Space().save_workflow("flow.yaml")
    Runs().start("flow")
    once(monkeypatch, workspace, "_complete", before=die)
    work()
    assert_published_once()
    with closing(sqlite3.connect(file)) as crm:
        assert crm.execute("SELECT * FROM t").fetchall() == [(1,)]


def test_equal_rows_after_a_death_are_not_taken_for_a_retry(monkeypatch):
    publish("flow", TOUCH | {"kept": {"type": "snapshot", "input": "in", "dataset": "copy"}})
    once(monkeypatch, workspace.Workspace, "_mark", after=die)
    for _ in range(2):
        Runs().start("flow")
        work()
    assert column("copy") == [1, 1]


def test_what_another_run_finishes_publishing_is_still_the_first_ones(monkeypatch):
    publish("flow", STEPS), publish("other", TOUCH)
    Runs().start("flow"), Runs().start("other")
    once(monkeypatch, workspace.Workspace, "_mark", after=die)
    for ticket in tick():
        supervising.supervise(ticket, "this", threading.Event())
    assert (history("status"), column("copy")) == (["queued", "done"], [1])
    told = [event for event in Space().events() if event.subject in ("copy", "Copied")]
    assert [event.details["run"] for event in told] == [1] * 3


def test_a_run_is_not_done_while_its_batch_cannot_go_in(monkeypatch):
    publish("flow", copying("orders", "copy"))
    Runs().start("flow")
    once(monkeypatch, workspace.Workspace, "_mark", after=die)
    supervising.supervise(tick()[0], "this", threading.Event())
    Dataset("copy").create({"other": "text"})
    work()
    assert history("status") == ["failed"] and "columns differ" in Runs().get(1).problems[0].message


def test_a_run_outlasts_the_catalog_being_away_without_using_a_retry(monkeypatch):
    def away():
        raise database.CatalogAway("It is away.")

    publish("flow", STEPS)
    Scheduler().plan("flow", retries=0)
    Runs().start("flow")
    once(monkeypatch, workspace, "_complete", after=away)
    work()
    assert_published_once()


def test_a_worker_that_has_lost_its_lease_publishes_nothing(monkeypatch, clock):
    def freeze():
        clock("2024-03-01 12:01")
        with database.writing() as db:
            leases.take_back(db)
            assert leases.claim(db, leases.Attempt(1, 2), "other")

    publish("flow", STEPS)
    Runs().start("flow")
    once(monkeypatch, workspace.Workspace, "publish", before=freeze)
    work()
    assert history("status") == ["running"]
    assert (len(Space().datasets()), list(home().glob("spaces/1/export/*"))) == (1, [])


def test_retries_wait_longer_each_time_and_only_where_they_can_help(monkeypatch, clock):
    def unreachable(attempt):
        raise ExternalError("It is away.", retry=attempt.run_id == 1)

    monkeypatch.setattr(running, "execute", unreachable)
    publish("flow", TOUCH)
    Scheduler().plan("flow", retries=2)
    Runs().start("flow"), Runs().start("flow")
    for minute, attempt, status in [(0, 2, "queued"), (1, 3, "queued"), (2, 3, "queued"), (3, 3, "failed")]:
        clock(f"2024-03-01 12:0{minute}")
        work()
        assert history("attempt", "status") == [(attempt, status), (1, "failed")]


def test_a_run_that_kills_every_worker_is_given_up(monkeypatch):
    monkeypatch.setattr(running, "execute", lambda attempt: die())
    publish("flow", TOUCH)
    Runs().start("flow")
    work()
    assert "lost its worker 10 times" in Runs().get(1).problems[0].message


def test_a_cancelled_run_never_starts_and_a_deleted_workflow_does_not_run():
    publish("flow", copying("orders", "copy"))
    Runs().start("flow"), Runs().start("flow")
    tickets = tick()
    Runs().cancel(1)
    Space().delete_workflow("flow")
    load("orders", 2)
    for ticket in tickets:
        supervising.supervise(ticket, "this", threading.Event())
    assert (history("status"), len(Space().datasets())) == (["cancelled", "failed"], 1)


def test_a_run_takes_the_engine_of_its_queue(monkeypatch):
    monkeypatch.setattr("siftwell.engines.spark.session.find_spec", lambda name: None)
    publish("flow", TOUCH)
    Server().set_queue("big", 2)
    Server().set_queue("big", engine="spark")
    assert Server().queues()[-1].most_runs == 2
    Server().set_queue("big", 0)
    assert Server().queues()[-1].most_runs is None
    for queue in ("default", "big"):
        Scheduler().plan("flow", queue=queue)
        last = Runs().start("flow")
        work()
    assert history("status") == ["done", "failed"]
    assert "Spark engine is not installed" in Runs().get(last).model_dump_json()
