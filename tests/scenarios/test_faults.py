"""Processes are killed, the disk fills, the database stops, files are cut short, and many people work at once.

Each time, nothing that was acknowledged is lost, nothing half-written is visible, and the next attempt works.
../test_dataset_crashes.py tries every moment of a publication, and test_unattended.py kills workers.

For a long run, set FAULTS_SECONDS=120 and FAULTS_EFFORT=10. FAULTS_SEED gives other moments.
"""

import errno
import itertools
import json
import multiprocessing
import os
import random
import resource
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from unittest.mock import Mock

import forking
import httpx
import psycopg
import pyarrow
import pytest
import sqlalchemy
from alembic import command
from alembic.config import Config
from reviewing import add_users
from unattended import publish, until

import siftwell
from benchmarks import postgres
from siftwell import Dataset, ReviewSet, Runs, Scheduler, SiftwellError
from siftwell.access import tokens, users
from siftwell.api import dropzones
from siftwell.api.workflows import run_steps
from siftwell.catalog import database, spaces, workflows
from siftwell.home import home
from siftwell.runs.workspace import Workspace

SEED = int(os.environ.get("FAULTS_SEED", "11"))
EFFORT = int(os.environ.get("FAULTS_EFFORT", "1"))  # how many times as many kills, stops and cuts
SECONDS = float(os.environ.get("FAULTS_SECONDS", "0"))  # for which the users go on, beyond two turns each

REVIEWED = {
    "checked": {"type": "validate", "input": "in", "rules": [{"name": "positive", "check": "n > 0"}]},
    "send": {"type": "send_to_review", "input": "checked.failing", "review_set": "fixes", "key": "id"},
}


def run(steps):
    return run_steps("flow", steps)


def column(dataset, name="id"):
    return Dataset(dataset).read()[name].to_pylist() if Dataset(dataset).exists() else []


def send_to_review(count):
    Dataset("wrong").create(auto_tag=False).load(pyarrow.table({"id": range(count), "n": [0] * count}))
    run({"in": {"type": "source", "dataset": "wrong"}, **REVIEWED})


def litter():
    """What the next run would not clear away. A folder with nothing in it yet is given an hour."""
    Workspace().close()
    begun = [file for file in home().glob("runs/*/*") if file.stat().st_size and file.name != "journal.sqlite-journal"]
    return [*Path().glob(".siftwell-*"), *begun]


# Killed at random


def load(number):
    Dataset("loaded").load(pyarrow.table({"id": [number] * 3}))


def deliver(number):
    Path("in.csv").write_text(f"id\n{number}\n{number}\n{number}\n")
    files = {name: {"type": "export", "input": "in", "file": f"{name}.csv", "overwrite": True} for name in "ab"}
    kept = {"type": "snapshot", "input": "in", "dataset": "delivered"}
    run({"in": {"type": "source", "file": "in.csv"}, "kept": kept, **files})


def edit(number):
    ReviewSet("fixes").edit(1, {"n": number})
    with database.writing() as db:
        workflows.save(db, spaces.get(db, None), "edited", f"name: {number}")


def fatal(function, share):
    """Its third call ends the process as a kill does, after this share of the time that the second took."""
    seconds = []

    def timed(*args):
        if len(seconds) == 2:
            signal.setitimer(signal.ITIMER_REAL, share * seconds[1])
        started = time.monotonic()
        function(*args)
        seconds.append(time.monotonic() - started)

    return timed


def go_on(work, first, share, while_publishing, pipe):
    if while_publishing:
        Workspace.publish = fatal(Workspace.publish, share)
    else:
        work = fatal(work, share)
    for number in itertools.count(first):
        work(number)
        pipe.send(number)


def kills(work, acknowledged, may_publish=True):
    """Yields after each kill, with the number that was under way. Every other one is aimed at a publication."""
    chance = random.Random(SEED)
    for kill in range(4 * EFFORT):
        ours, theirs = multiprocessing.Pipe(duplex=False)
        moment = chance.uniform(0.01, 1), may_publish and kill % 2
        assert forking.status_of(go_on, work, 1000 + 100 * kill, *moment, theirs) == -signal.SIGALRM
        while ours.poll():  # at least two, so each also shows that the attempt after a kill works
            acknowledged.append(ours.recv())
        yield acknowledged[-1] + 1


@pytest.mark.parametrize(("work", "dataset"), [(load, "loaded"), (deliver, "delivered")])
def test_kills_during_loads_and_runs(catalog, folder, work, dataset):
    Dataset(dataset).create(auto_tag=False)
    acknowledged = []
    for open_one in kills(work, acknowledged):
        thrice = [f"id\n{one}\n{one}\n{one}\n" for one in (open_one - 1, open_one)]
        assert all(file.read_text() in thrice for file in folder.glob("[ab].csv"))
        assert litter() == []
        if open_one in (held := column(dataset)):
            acknowledged.append(open_one)
        assert held == sorted(acknowledged * 3)
        assert all(file.read_text() == thrice[open_one in held] for file in folder.glob("[ab].csv"))


def test_kills_during_edits(catalog, folder):
    send_to_review(1)
    acknowledged = []
    for open_one in kills(edit, acknowledged, may_publish=False):
        with database.reading() as db:
            space = spaces.get(db, None)
            versions = [workflows.get(db, space, "edited", one[0]) for one in workflows.history(db, space, "edited")]
        saved = [int(version.document.split()[1]) for version in versions]
        audited = [int(event.new) for event in ReviewSet("fixes").history(1) if event.action == "edit"]
        assert set(acknowledged) <= set(saved) <= set(audited)
        assert int(ReviewSet("fixes").row(1).cells["n"]) == max(audited) <= open_one


def open_catalog(last_statement):
    statements = itertools.count(1)
    sqlalchemy.event.listen(
        sqlalchemy.Engine, "after_cursor_execute", lambda *_: next(statements) == last_statement and forking.die()
    )
    siftwell.Space().datasets()


def test_kills_during_a_migration(catalog):
    with database._engine(database._url()).begin() as db:
        config = Config(attributes={"connection": db})
        config.set_main_option("script_location", str(database._MIGRATIONS))
        command.upgrade(config, "0001")
        db.exec_driver_sql(
            "INSERT INTO workflows (space_id, name, version, document, saved_at) "
            "VALUES (1, 'old', 1, 'steps: {}', '2024-01-01 00:00:00')"
        )
    chance = random.Random(SEED)
    for _ in range(3 * EFFORT):
        assert forking.status_of(open_catalog, chance.randrange(10, 70)) < 0
        with database.snapshot() as db:
            assert (database._revision(db), sqlalchemy.inspect(db).has_table("users")) == ("0001", False)
    assert [one.name for one in siftwell.Space().workflows()] == ["old"]


# A full disk

ROWS = 8000
TARGETS = ["out.csv", "out.parquet", "out.xlsx", "out.json.zip"]
WRITING = {
    "a load": lambda: Dataset("people").load("big.csv"),
    **{
        file: lambda file=file: run(BIG | {"out": {"type": "export", "input": "in", "file": file, "overwrite": True}})
        for file in TARGETS
    },
    "a backup": lambda: siftwell.backup("out.zip", without_keys=True, overwrite=True),
}
BIG = {"in": {"type": "source", "file": "big.csv"}}


def visible():
    return column("people"), {file.name: file.read_bytes() for file in Path().glob("out.*")}


def write(name):
    WRITING[name]()


def tell_failure(work, most_bytes, pipe):
    resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
    with pytest.raises(SiftwellError) as raised:
        work()
    pipe.send((raised.value.retry, str(raised.value)))


def in_little_room(work, most_bytes):
    ours, theirs = multiprocessing.Pipe(duplex=False)
    assert forking.status_of(tell_failure, work, most_bytes, theirs) == 0
    return ours.recv()


@pytest.mark.parametrize("name", WRITING)
def test_a_full_disk(folder, name):
    chance = random.Random(SEED)
    Path("big.csv").write_text("id,n\n" + "".join(f"{id},x{chance.getrandbits(96):x}\n" for id in range(ROWS)))
    Dataset("people").create(auto_tag=False).load(pyarrow.table({"id": [-1], "n": ["x"]}))
    for file in (*TARGETS, "out.zip"):
        Path(file).write_text("earlier")
    before = visible()
    for most_bytes in (chance.choice([0, 10_000]), *(chance.randrange(50_000, 90_000) for _ in range(EFFORT))):
        retry, message = in_little_room(partial(write, name), most_bytes)
        assert retry and "disk" in message, message
        assert (litter(), visible()) == ([], before)
    WRITING[name]()
    assert visible() != before


def test_an_edit_that_finds_the_catalog_full(folder):
    send_to_review(1)
    size = (home() / "catalog.sqlite").stat().st_size
    for most_bytes in (0, *random.Random(SEED).sample(range(size), EFFORT)):
        retry, message = in_little_room(long_edit, most_bytes)
        assert retry and "disk" in message, message
        assert (ReviewSet("fixes").row(1).cells["n"], siftwell.Space().workflows()) == ("0", [])
    long_edit()
    assert (ReviewSet("fixes").row(1).cells["n"], len(siftwell.Space().workflows())) == ("1", 1)


def long_edit():
    with database.writing() as db:
        ReviewSet("fixes").edit(1, {"n": 1})
        workflows.save(db, spaces.get(db, None), "edited", "name: " + "x" * 50_000)


def test_a_dropped_file_waits_for_room(folder, monkeypatch):
    monkeypatch.setenv("SIFTWELL_DROPZONE_SECONDS", "0")
    Dataset("people").create(auto_tag=False).load(pyarrow.table({"id": [-1]}))
    [zone] = dropzones.every()
    (zone.folder.path / "new.csv").write_text("id\n1\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", Mock(side_effect=OSError(errno.ENOSPC, "No space left on device")))
        for _ in range(4):
            with pytest.raises(SiftwellError, match="No space left"):
                zone.load()
    assert ([one.rows for one in zone.load()], column("people"), zone.folder.failures()) == ([1], [-1, 1], [])


# Files that are cut short


def cuts(file):
    """Leaves the file whole at the end."""
    whole = file.read_bytes()
    for size in (10, len(whole) - 6, *random.Random(SEED).sample(range(10, len(whole) - 6), 2 * EFFORT)):
        file.write_bytes(whole[:size])
        yield
    file.write_bytes(whole)


@pytest.mark.parametrize("name", ["in.csv.gz", "in.csv.zip", "in.json", "in.parquet", "in.xlsx"])
def test_a_file_that_is_cut_short_adds_nothing(folder, name):
    Dataset("whole").create(auto_tag=False).load(pyarrow.table({"id": range(500), "n": ["some text"] * 500}))
    Dataset("whole").write(name)
    Dataset("people").create(auto_tag=False)
    for _ in cuts(folder / name):
        with pytest.raises(siftwell.DataError, match=name):
            Dataset("people").load(name)
    Dataset("people").load(name)
    assert (column("people"), litter()) == (list(range(500)), [])


def test_a_stored_batch_that_is_cut_short_is_named_and_not_backed_up(folder):
    Dataset("people").create(auto_tag=False).load(pyarrow.table({"id": range(500)}))
    for _ in cuts(Dataset("people").batches()[0].path):
        for use in (Dataset("people").read, lambda: siftwell.backup("out.zip", without_keys=True)):
            with pytest.raises(SiftwellError, match=r"batch 1 of the dataset 'people'"):
                use()
    assert column("people") == list(range(500))


def test_a_backup_that_is_cut_short_restores_nothing(folder, monkeypatch):
    Dataset("people").create(auto_tag=False).load(pyarrow.table({"id": [1]}))
    siftwell.backup("out.zip", without_keys=True)
    monkeypatch.setenv("SIFTWELL_HOME", str(folder / "new"))
    for _ in cuts(folder / "out.zip"):
        with pytest.raises(SiftwellError, match="damaged"):
            siftwell.restore("out.zip")
    siftwell.restore("out.zip")
    assert column("people") == [1]


def test_a_catalog_that_is_cut_short_is_left_as_it_is(folder):
    Dataset("people").create(auto_tag=False).load(pyarrow.table({"id": [1]}))
    whole = (file := home() / "catalog.sqlite").read_bytes()
    for size in (100, 4096, len(whole) // 2):
        file.write_bytes(whole[:size])
        with pytest.raises(SiftwellError, match=r"The catalog .* cannot be used"):
            Dataset("other").create()
        assert file.read_bytes() == whole[:size]
    file.write_bytes(whole)
    assert column("people") == [1]


# A server, under stress


@contextmanager
def serving(*names):
    """Gives a client for each of these administrators."""
    add_users(*names)
    with database.writing() as db:
        db.exec_driver_sql("UPDATE users SET administrator = true")
        keys = [tokens.create_api_key(db, users.named(db, name), "test", None) for name in names]
    address = f"http://127.0.0.1:{(port := postgres.free_port())}/api"
    server = forking.start(forking.server, port)
    common = {"base_url": f"{address}/spaces/1/", "timeout": 300, "verify": False, "trust_env": False}
    clients = [httpx.Client(headers={"Authorization": f"Bearer {key}"}, **common) for key in keys]

    def is_up():
        assert server.is_alive()
        with suppress(httpx.TransportError):
            return clients[0].get(f"{address}/health").is_success

    try:
        until(is_up)
        yield clients
    finally:
        for client in clients:
            client.close()
        server.kill()
        server.join()


@pytest.mark.service
def test_the_database_stops_under_a_server(folder, monkeypatch):
    """It has both the catalog and the table that the runs write to."""
    url = f"postgresql://{postgres.USER}@{postgres.HOST}:{(port := postgres.free_port())}/postgres"
    for name, value in {"CATALOG": url, "LEASE_SECONDS": "2", "DROPZONE_SECONDS": "0"}.items():
        monkeypatch.setenv(f"SIFTWELL_{name}", value)
    chance, numbers = random.Random(SEED), range(2 * EFFORT * 2 + 1)

    def arrived():
        with psycopg.connect(url) as db:
            return [id for (id,) in db.execute("SELECT id FROM arrived ORDER BY id")]

    def settled(count):
        statuses = [run.status for run in Runs().latest()]
        assert "failed" not in statuses, Runs().get(Runs().latest()[statuses.index("failed")].id).log
        return statuses == ["done"] * count

    with postgres.running(port, "-F") as stopped:
        siftwell.System("target").create(
            "postgresql", host=postgres.HOST, port=port, database="postgres", user=postgres.USER
        )
        Dataset("orders").create(auto_tag=False).load(pyarrow.table({"id": [0]}))
        [zone] = dropzones.every()
        steps = {
            "new": {"type": "source", "dataset": "orders", "batches": "unprocessed"},
            "out": {"type": "export", "input": "new", "system": "target", "table": "arrived", "create": True},
            "kept": {"type": "snapshot", "input": "new", "dataset": "copy"},
        }
        with serving("ada") as [client]:
            client.post("workflows", json={"name": "flow", "document": json.dumps({"steps": steps})}).raise_for_status()
            Scheduler().publish("flow")
            Scheduler().plan("flow", retry_seconds=0.5, retries=10)
            Scheduler().schedule("flow", "real time")
            until(lambda: settled(1))
            for number in numbers[1:]:
                (zone.folder.path / "next.tmp").write_text(f"id\n{number}\n")
                (zone.folder.path / "next.tmp").rename(zone.folder.path / f"{number}.csv")
                if number % 2:  # aimed at a run. The others meet the load.
                    until(lambda: [run for run in Runs().latest()[:-number] if run.status != "queued"])  # noqa: B023
                time.sleep(chance.uniform(0, 0.3))
                with stopped():
                    assert client.get("workflows").status_code == 503
                until(lambda: settled(number + 1), 300)  # noqa: B023
            assert client.get("workflows").is_success
        assert arrived() == column("copy") == column("orders") == list(numbers)


def work_among_others(client, chance, enough):
    """Adds one to numbers that the others add to as well. Gives how often each was acknowledged."""
    added = {"workflow": 0, 1: 0, 2: 0, 3: 0}

    def answer(method, path, **body):
        got = client.request(method, path, json=body or None)
        assert got.status_code in (200, 409), got.text
        return got.status_code == 200 and got.json()

    for turn in itertools.takewhile(lambda turn: not enough(turn), itertools.count()):
        saved = answer("GET", "workflows/shared")
        flow = json.loads(saved["document"])
        flow["parameters"]["count"] += 1
        if turn % 2:
            page = answer("POST", "previews", document=json.dumps(flow), port="it")["page"]
            assert page["rows"][0][-1] == str(flow["parameters"]["count"])
        added["workflow"] += bool(
            answer("PUT", "workflows/shared", document=json.dumps(flow), version=saved["version"])
        )
        row = chance.choice(answer("POST", "review-sets/fixes/rows", limit=10)["rows"])
        change = {"row": row["id"], "version": row["version"], "cells": {"n": int(row["cells"]["n"]) + 1}}
        added[row["id"]] += bool(answer("POST", "review-sets/fixes/edits", edits=[change]))
    return added


@pytest.mark.service
def test_twenty_users_lose_no_update(catalog, folder):
    send_to_review(3)
    counting = {"type": "transform", "input": "in", "set": {"count": "${count}"}}
    publish("shared", {"in": {"type": "source", "dataset": "wrong"}, "it": counting}, count=0)
    with serving(*(f"user{number}" for number in range(20))) as clients, ThreadPoolExecutor(20) as people:
        end = time.monotonic() + SECONDS

        def one_user(number):
            chance = random.Random(SEED + number)
            return work_among_others(clients[number], chance, lambda turn: turn > 1 and time.monotonic() > end)

        added = list(people.map(one_user, range(20)))
        flow = json.loads(clients[0].get("workflows/shared").json()["document"])
    found = {"workflow": flow["parameters"]["count"]} | {
        row.id: int(row.cells["n"]) for row in ReviewSet("fixes").rows()
    }
    assert found == {what: sum(one[what] for one in added) for what in found} and all(found.values())
    print(found)
