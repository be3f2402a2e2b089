"""Queued runs, their records, and ad hoc SQL."""

import json
import sqlite3
import time
from contextlib import closing

import pyarrow
import pytest
from dbos import DBOS
from typer.testing import CliRunner
from unattended import until

import siftwell
from siftwell import Dataset, Scheduler, Server
from siftwell.access import exposure
from siftwell.automation.service import Service
from siftwell.catalog import database, spaces, workflows
from siftwell.cli.queries import commands

ENDLESS = "select sum(hash(range)) from range(1000000000000)"
CHECKED = {
    "in": {"type": "source", "dataset": "orders"},
    "v": {"type": "validate", "input": "in", "rules": [{"name": "small", "check": "n < ${most}"}]},
    "out": {"type": "export", "input": "v.passing", "file": "good.csv", "overwrite": True},
    "shown": {"type": "report", "inputs": "v.by_rule", "title": "Scores"},
}


@pytest.fixture
def start(designer, space):
    Dataset("orders").load(pyarrow.table({"n": [1, 2, 3, 4]}))

    def start(steps, **parameters):
        with database.writing() as db:
            workflows.save(db, spaces.get(db, None), "flow", json.dumps({"parameters": {"most": 4}, "steps": steps}))
        response = designer.post(f"{space}/runs", json={"workflow": "flow", "parameters": parameters})
        return f"{space}/runs/{response.json()['id']}"

    with closing(Service()):
        yield start


def when(client, address, until=lambda found: found["status"] not in ("queued", "running")):
    for _ in range(1200):
        if until(found := client.get(address).json()):
            return found
        time.sleep(0.05)
    raise AssertionError(found)


def test_a_run_is_recorded_with_its_own_files_scores_and_report(start, designer, consumer, space):
    run = when(designer, first := start(CHECKED, most="2"))
    assert (run["status"], run["version"], run["started_by"]) == ("done", 1, "designer"), run["problems"]
    assert run["trace"][1]["ports"]["failing"] == 3
    assert run["step_seconds"].keys() == CHECKED.keys()
    assert "Wrote 1 row to good.csv." in [line["text"] for line in run["log"]]
    when(designer, second := start(CHECKED))
    assert [designer.get(f"{one}/outputs/0").text for one in (first, second)] == ["n\n1\n", "n\n1\n2\n3\n"]
    assert "small" in designer.get(f"{first}/report").text
    assert designer.post(f"{first}/cancel").status_code == 409

    scores = {
        one["rule"]: [point["score"] for point in one["points"]] for one in designer.get(f"{space}/quality").json()
    }
    assert scores == {None: [0.25, 0.75], "small": [0.25, 0.75]}
    assert consumer.get(f"{space}/reports").json() == []
    with database.writing() as db:
        exposure.expose(db, spaces.get(db, None), "workflow", "flow", True)
    assert [(one["title"], one["run"]) for one in consumer.get(f"{space}/reports").json()] == [("Scores", 2)]


def test_runs_that_fail_stop_are_cancelled_or_wait_their_turn(start, designer, outsider, other_space):
    failed = when(designer, start({"in": {"type": "source", "dataset": "order"}}))
    assert (failed["status"], failed["problems"][0]["setting"]) == ("failed", ["dataset"])
    assert outsider.get(f"{other_space}/runs/{failed['id']}").status_code == 404
    stopped = when(designer, start(CHECKED | {"v": CHECKED["v"] | {"gate": True}}))
    assert (stopped["status"], stopped["outputs"], stopped["has_report"]) == ("stopped", [], True)

    endless = {"q": {"type": "sql", "query": ENDLESS}}
    Server().set_queue("narrow", 1)
    Scheduler().plan("flow", queue="narrow")
    when(designer, cancelled := start(endless), lambda run: run["status"] == "running")
    low = start(endless)
    Scheduler().plan("flow", priority=1, time_limit_minutes=0.005)
    high = start(endless)
    until(lambda: len(DBOS.list_workflows(status="ENQUEUED")) == 2)
    assert designer.post(f"{cancelled}/cancel").json()["status"] == "cancelled"
    low, high = when(designer, low), when(designer, high)
    assert "its time limit" in low["problems"][0]["message"]
    assert high["log"][-1]["time"] <= low["started_at"]  # one at a time, the higher first
    Scheduler().plan("flow", time_limit_minutes=10)
    assert when(designer, start(CHECKED))["status"] == "done"  # so their workers are free again


@pytest.fixture
def query(designer, space):
    Dataset("my orders").load(pyarrow.table({"n": [1, 2, 3], "code": ["007", "${x}", None]}))
    return lambda text: f"{space}/queries/{designer.post(f'{space}/queries', json={'query': text}).json()['id']}"


def test_a_starter_query_gives_rows_and_stays_private(query, designer, administrator, space):
    [table] = designer.get(f"{space}/queries/tables").json()
    assert when(designer, address := query(table["starter"]))["rows"] == 3
    assert designer.get(f"{address}/rows?offset=1").json()["rows"] == [["2", "${x}"], ["3", None]]
    assert designer.get(f"{address}/download").text == "n,code\n1,007\n2,${x}\n3,\n"
    assert [one["query"] for one in designer.get(f"{space}/queries").json()] == [table["starter"]]
    assert administrator.get(f"{address}/rows").status_code == 404


@pytest.mark.parametrize(
    ("text", "problem"),
    [('delete from "my orders"', "must be one SELECT"), ("from my_orders", "Did you mean 'my orders'?")],
)
def test_a_wrong_query_is_explained(query, designer, text, problem):
    assert problem in when(designer, query(text))["problem"]


@pytest.mark.parametrize("text", ['from "My orders" limit 2;', 'select n, code from "my orders" limit 2'])
def test_a_limit_gives_the_first_rows(query, designer, text):
    assert when(designer, address := query(text))["rows"] == 2
    assert designer.get(f"{address}/rows").json()["rows"] == [["1", "007"], ["2", "${x}"]]
    assert siftwell.query(text).to_pydict() == {"n": [1, 2], "code": ["007", "${x}"]}


def test_a_query_is_cancelled(query, designer):
    assert designer.post(f"{query(ENDLESS)}/cancel").json()["status"] == "cancelled"


def test_sql_on_the_command_line(query, folder):
    def cli(*args):
        return CliRunner().invoke(commands, args[1:], catch_exceptions=False)

    text = """with big as (from "My Orders" where code = '${x}') select n * 1.5 as x from big"""
    assert cli("sql", text).stdout.split() == ["x", "3.0"]
    cli("sql", text, "--out", "out.csv")
    assert (folder / "out.csv").read_text() == "x\n3.0\n"


def test_a_queued_run_writes_to_a_database(start, designer, folder):
    (folder / "shop.db").touch()
    siftwell.System("shop").create("sqlite", file=str(folder / "shop.db"))
    siftwell.System("shop").grant(users=["designer"])
    export = {"type": "export", "input": "in", "system": "shop", "table": "orders", "create": True}
    assert when(designer, start({"in": CHECKED["in"], "out": export}))["status"] == "done"
    with closing(sqlite3.connect(folder / "shop.db")) as db:
        assert db.execute("SELECT sum(n) FROM orders").fetchall() == [(10,)]
