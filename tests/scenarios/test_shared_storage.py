"""Machines that share a PostgreSQL catalog and an object store. A machine is a home, which may be lost at any time."""

import itertools
import os
import shutil
import signal
import sqlite3
import sys
from contextlib import ExitStack, closing

import forking
import httpx
import numpy
import pyarrow
import pytest
from harness import write_sources, write_workflow
from pyarrow import parquet
from stores import HOST, SECRET, free_ports
from unattended import publish, until

import siftwell
from siftwell import Dataset, WorkflowError
from siftwell.access import sealing, tokens, users
from siftwell.api import dropzones
from siftwell.automation import plans
from siftwell.automation.running import finish_dead_runs
from siftwell.catalog import database
from siftwell.datasets import storage as batch_files
from siftwell.errors import ExternalError
from siftwell.home import files_in, space_folder
from siftwell.matching.secret import installation_key
from siftwell.runs import run as runs
from siftwell.runs import workspace
from siftwell.storage import bucket
from siftwell.workflow.document import Document, literal
from siftwell.workflow.graph import Workflow

service = pytest.mark.service
KEPT = {"type": "snapshot", "input": "in", "dataset": "out"}
PEOPLE = "id,name,email\n1,Ann Lee,ann.lee@example.com\n2,Ann Lee,ann.lee@example.com\n3,Bo Okafor,okafor@example.com\n"


@pytest.fixture
def new_machine(shared_storage, folder, monkeypatch):
    numbers = itertools.count()

    def move():
        monkeypatch.setenv("SIFTWELL_HOME", str(home := folder / f"machine {next(numbers)} é"))
        return home

    move()
    return move


def stored(*folders):
    store = bucket()
    return {file for name in folders for file in store.files(store.root / name)}


def litter():
    named = {batch.path for dataset in siftwell.Space().datasets() for batch in dataset.batches()}
    return stored("datasets", "runs", "running") - named


def numbers(dataset):
    return Dataset(dataset).read()["n"].to_pylist()


def run_on_server(steps):
    with database.reading() as db:
        confinement = plans.unattended(db, 1)
    with confinement.in_force():
        return runs.run(Workflow.of(Document.of(literal({"steps": steps})), {}), runs.Options(space="default/default"))


def killed_before_write(moment, function, *args):
    """To the object store, that is."""
    count = itertools.count(1)

    def tick(request, **_):
        if request.method not in ("GET", "HEAD") and next(count) == moment:
            forking.die()

    bucket()._client.meta.events.register("before-send", tick)
    function(*args)


@service
def test_a_run_that_is_killed_with_its_machine_is_finished_by_another_or_leaves_nothing(new_machine):
    Dataset("in").create(allow_batch_deletion=True)
    Dataset("out").create(auto_tag=False)
    steps = {
        "in": {"type": "source", "dataset": "in", "delete_batches": True},
        "kept": KEPT,
        "file": {"type": "export", "input": "in", "file": "out.csv", "overwrite": True},
    }
    done, seen = [], set()
    for moment in range(1, 50):
        if not Dataset("in").batches():
            Dataset("in").load(pyarrow.table({"n": [len(done)]}))
        doomed = new_machine()
        status = forking.status_of(killed_before_write, moment, run_on_server, steps)
        shutil.rmtree(doomed)
        new_machine()
        was_in = not Dataset("in").batches()
        finish_dead_runs()
        is_in = not Dataset("in").batches()
        done += [len(done)] if is_in else []
        seen.add((was_in, is_in))
        assert len(Dataset("out").batches()) == len(done)
        assert bucket().read(space_folder(1) / "export/out.csv") == (f"n\n{done[-1]}\n".encode() if done else None)
        batch_files.settle()
        assert litter() == set()
        if status != -signal.SIGKILL:
            break
    assert (status, numbers("out")) == (0, done)
    assert seen == {(False, False), (False, True), (True, True)}


def killed_after_its_first_database(flow):
    workspace.databases._committed = lambda journal, account: forking.die()
    siftwell.run(flow)


@service
def test_another_machine_finishes_writing_to_databases(new_machine, folder):
    Dataset("in").load(pyarrow.table({"n": [1, 2]}))
    steps = {"in": {"type": "source", "dataset": "in", "batches": "unprocessed"}}
    for name in "ab":
        (folder / f"{name}.db").touch()
        target = {"database": f"sqlite:///{folder}/{name}.db", "table": "t", "create": True}
        steps[name] = {"type": "export", "input": "in", **target}
    flow, doomed = write_workflow(folder, steps), new_machine()
    assert forking.status_of(killed_after_its_first_database, flow) == -signal.SIGKILL
    shutil.rmtree(doomed)
    new_machine()
    assert "Finished writing" in str(siftwell.run(flow).notes)
    for name in "ab":
        with closing(sqlite3.connect(f"{name}.db")) as target:
            assert target.execute("SELECT n FROM t").fetchall() == [(1,), (2,)]
    assert litter() == set()


@service
def test_a_run_keeps_the_batches_that_another_machine_deletes(new_machine, folder, monkeypatch):
    Dataset("d").load(pyarrow.table({"n": [1, 2]}))
    Dataset("d").copy(name="held")
    [held] = Dataset("held").batches()
    flow = write_workflow(folder, {"in": {"type": "source", "dataset": "d"}})
    new_machine()

    def meanwhile(progress):
        with monkeypatch.context() as patch:
            patch.setenv("SIFTWELL_HOME", str(folder / "other"))
            Dataset("d").delete()

    result = runs.run(Workflow.of(Document.open(flow), {}), runs.Options(outputs=["in"], watch=meanwhile))
    assert result.tables["in"]["n"].to_pylist() == [1, 2]
    with closing(workspace.Workspace()) as cluster:  # whose executors read the store themselves
        cluster.hold(batch_files.hold_of(held.stored_as))
        Dataset("held").delete()
        assert bucket().exists(held.path)
    assert litter() == set()


@service
def test_a_run_that_was_taken_for_dead_still_publishes_everything(new_machine, folder, monkeypatch):
    """As when PostgreSQL restarts, and forgets its lock."""
    flow = write_workflow(folder, write_sources(folder, {"in": "n\n1\n"}) | {"kept": KEPT})

    def meanwhile(result):
        with database.maintaining() as db:
            others = "datname = current_database() AND pid <> pg_backend_pid()"
            db.exec_driver_sql(f"SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE {others}")
        with monkeypatch.context() as patch:
            patch.setenv("SIFTWELL_HOME", str(folder / "other"))
            assert stored("datasets")
            finish_dead_runs()
            assert not stored("datasets")

    runs.run(Workflow.of(Document.open(flow), {}), runs.Options(on_ready=meanwhile))
    new_machine()
    assert (numbers("out"), litter()) == ([1], set())


@service
def test_large_files_go_in_parts(new_machine, monkeypatch):
    monkeypatch.setattr("siftwell.storage.s3._PART_BYTES", 5 << 20)
    rows = pyarrow.table({"n": numpy.random.default_rng(1).integers(2**62, size=700_000)})
    Dataset("d").create(auto_tag=False).load(rows)
    Dataset("d").copy(name="copy")
    new_machine()
    source = {"type": "source", "dataset": "copy"}
    run_on_server({"in": source, "out": {"type": "export", "input": "in", "file": "é/a+b #1.parquet"}})
    new_machine()
    run_on_server({"load": {"type": "load", "file": "../export/é/a+b #1.parquet", "dataset": "again"}})
    assert Dataset("again").read() == rows and Dataset("again").batches()[0].bytes > 5 << 20


@service
def test_a_backup_goes_to_a_disk_and_back_to_another_bucket(new_machine, shared_storage, postgres, monkeypatch):
    Dataset("d").load(pyarrow.table({"n": [1, 2]}))
    layout = b"COLUMN,START_POSITION,END_POSITION,LENGTH,TYPE\nn,1,3,3,NUMERIC\n"
    for name, content in {"layout.csv": layout, "a.txt": b"  3\n", "b.txt": b"  4\n"}.items():
        bucket().write(space_folder(1) / "import" / name, content)
    run_on_server(
        {"load": {"type": "load", "file": "a.txt", "layout": "layout.csv", "dataset": "d", "source": "fixed"}}
    )
    key, sealed = installation_key(), sealing.seal(b"secret", first=True)
    for number, (place, catalog) in enumerate([("", ""), (shared_storage["SIFTWELL_STORAGE"] + "/again", postgres())]):
        if os.environ["SIFTWELL_STORAGE"]:
            new_machine()
        siftwell.backup(f"{number}.zip", passphrase="correct horse battery")
        monkeypatch.setenv("SIFTWELL_STORAGE", place)
        monkeypatch.setenv("SIFTWELL_CATALOG", catalog)
        new_machine()
        siftwell.restore(f"{number}.zip", passphrase="correct horse battery")
    new_machine()
    assert (numbers("d"), installation_key(), sealing.unseal(sealed)) == ([1, 2, 3], key, b"secret")
    run_on_server({"load": {"type": "load", "file": "b*.txt", "dataset": "d", "source": "fixed"}})
    assert numbers("d") == [1, 2, 3, 4]


@service
def test_wrong_settings_are_named_without_a_key(new_machine, monkeypatch):
    Dataset("d").load(pyarrow.table({"n": [1]}))
    Dataset("d").set_source("shop", default=True)
    monkeypatch.setattr("botocore.endpoint.time.sleep", lambda seconds: None)
    [closed_port] = free_ports(1)
    for name, value, words in [
        ("SIFTWELL_STORAGE", "", "Set SIFTWELL_STORAGE=s3://data/"),
        ("SIFTWELL_STORAGE", "s3://data/other", "has its files in s3://data/installation"),
        ("SIFTWELL_STORAGE", f"s3://test:{SECRET}@data", "is not like s3://BUCKET/FOLDER"),
        ("SIFTWELL_CATALOG", "", "has to be on PostgreSQL"),
        ("AWS_SECRET_ACCESS_KEY", "", "needs AWS_ACCESS_KEY_ID"),
        ("AWS_SECRET_ACCESS_KEY", f"{SECRET}x", "Check AWS_ACCESS_KEY_ID"),
        ("AWS_ENDPOINT_URL", f"http://test:{SECRET}@{HOST}", "is not like https://HOST:PORT"),
        ("AWS_ENDPOINT_URL", f"http://{HOST}:{closed_port}", "Trying again may help"),
    ]:
        with monkeypatch.context() as patch, pytest.raises((WorkflowError, ExternalError)) as raised:
            patch.setenv(name, value)
            Dataset("d").load(pyarrow.table({"n": [2]}))
        assert words in str(raised.value) and SECRET not in str(raised.value)
    assert numbers("d") == [1]
    assert dropzones.every() == []
    monkeypatch.setenv("SIFTWELL_DROPZONES", "shared")
    assert "shop" in [zone.source for zone in dropzones.every()]


def convert_and_list_imports():
    sys.modules.update(dict.fromkeys(["boto3", "siftwell.catalog", "siftwell.storage", "siftwell.runs.mirror"]))
    siftwell.convert("in.csv", "out.csv")


def test_a_run_from_files_to_files_needs_neither_store_nor_catalog(folder, monkeypatch):
    (folder / "in.csv").write_text("n\n1\n")
    monkeypatch.setenv("SIFTWELL_STORAGE", "s3://data")
    assert forking.status_of(convert_and_list_imports) == 0
    assert (folder / "out.csv").read_text() == "n\n1\n"


class Machine:
    def __init__(self, home, port=None):
        self.home, self.port = home, port

    def start(self):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("SIFTWELL_HOME", str(self.home))
            self._process = forking.start(serve, self.port)
        return self

    def lose(self):
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.join()
        shutil.rmtree(self.home, ignore_errors=True)

    def holds(self, text):
        for file in files_in(self.home):
            try:
                content = file.read_bytes()
            except FileNotFoundError:
                continue
            if content.startswith(b"PAR1") and content.endswith(b"PAR1"):
                content = str(parquet.read_table(pyarrow.BufferReader(content)).to_pydict()).encode()
            if text.encode() in content:
                return True
        return False


def serve(port):
    os.setsid()
    forking.worker(*(["serve", "--port", str(port)] if port else []))


@service
def test_two_servers_and_a_worker_lose_nothing_with_a_home(new_machine, folder, monkeypatch):
    monkeypatch.setenv("SIFTWELL_LEASE_SECONDS", "10")
    with database.writing() as db:
        key = tokens.create_api_key(db, users.create(db, "ada", "no password", administrator=True), "test", None)
    steps = {
        "people": {"type": "source", "dataset": "people"},
        "more": {"type": "source", "file": "more/*.csv"},
        "all": {"type": "union", "inputs": ["people", "more"]},
        "same": {"type": "find_duplicates", "input": "all", "id": "id", "store": "people"},
        "kept": {"type": "snapshot", "input": "all", "dataset": "everybody"},
        "file": {"type": "export", "input": "all", "file": "all.csv", "overwrite": True},
    }
    everybody = PEOPLE + "4,Dan Roe,dan@example.com\n"
    first, second, worker = map(Machine, (folder / name for name in "abc"), [*free_ports(2), None])

    def ask(server, path, **sent):
        url, headers = f"http://{HOST}:{server.port}/api/spaces/1/{path}", {"Authorization": f"Bearer {key}"}
        answer = httpx.request("POST" if sent else "GET", url, headers=headers, timeout=300, **sent)
        assert answer.is_success, answer.text
        return answer

    def is_up(server):
        try:
            return ask(server, "datasets")
        except httpx.ConnectError:
            return False

    def ended(server, path):
        found = until(lambda: (one := ask(server, path).json())["status"] not in ("queued", "running") and one, 300)
        assert found["status"] == "done", found
        return found

    with ExitStack() as running:
        for machine in (first, second, worker):
            running.callback(machine.start().lose)
        until(lambda: is_up(first) and is_up(second), 300)
        upload = ask(first, "uploads?name=people.csv", content=PEOPLE).json()["id"]
        assert ask(second, f"uploads/{upload}/loads", json={"dataset": "people"}).json()["rows"] == 3
        upload = ask(second, "uploads?name=x", content="id,name,email\n4,Dan Roe,dan@example.com\n").json()["id"]
        ask(first, "files", json={"upload": upload, "name": "more/dan.csv"})
        publish("flow", steps)
        run = f"runs/{ask(first, 'runs', json={'workflow': 'flow'}).json()['id']}"
        query = f"queries/{ask(second, 'queries', json={'query': 'select * from people'}).json()['id']}"
        ended(first, query)
        assert ended(second, run)["has_report"]

        again = f"runs/{ask(first, 'runs', json={'workflow': 'flow'}).json()['id']}"
        second.lose()
        second.start()
        ended(first, again)
        until(lambda: is_up(second), 300)
        [output] = (one["number"] for one in ended(second, run)["outputs"] if one["bytes"])
        for server in (first, second):
            assert ask(server, f"{run}/outputs/{output}").text == everybody
            assert "<html" in ask(server, f"{run}/report").text
            assert ask(server, f"{query}/download").text == PEOPLE
            assert {one["name"] for one in ask(server, "files").json()} == {"more/dan.csv", "../export/all.csv"}
            assert ask(server, "file?name=../export/all.csv").text == everybody
        assert [batch.rows for batch in Dataset("everybody").batches()] == [4, 4]
        assert siftwell.DuplicateStore("people").records().num_rows == 4

        everywhere = Machine(folder / "bucket")

        def is_in_bucket():
            shutil.rmtree(everywhere.home, ignore_errors=True)
            everywhere.home.mkdir()
            for number, file in enumerate(stored("")):
                (everywhere.home / str(number)).write_bytes(bucket().read(file) or b"")
            return everywhere.holds("okafor@")

        assert is_in_bucket() and first.holds("okafor@") and second.holds("okafor@")
        receipt = siftwell.Erasures().people("email", ["okafor@example.com"])
        assert [one.kind for one in receipt.left if one.kind not in ("catalog", "export", "source")] == []
        assert not is_in_bucket()
        until(lambda: not any(machine.holds("okafor@") for machine in (first, second, worker)))
        assert Dataset("everybody").read()["id"].to_pylist() == [1, 2, 4] * 2
