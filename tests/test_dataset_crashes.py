"""Loads and runs that are killed, or that race each other, in processes of their own."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from harness import write_sources, write_workflow

import siftwell
from siftwell import Dataset

# Forks for each moment at which the work touches the disk or the catalog, and kills the child just before it.
# The parent waits each time, so that the test can look at what is left.
KILLER = """
import os, signal, sys
import sqlalchemy, siftwell.api.datasets, siftwell.steps.io.load, siftwell.steps.io.snapshot
import siftwell.steps.io.export, siftwell.steps.io.source, siftwell.steps.io._kept, sqlalchemy.dialects.sqlite

def work(home, catalog, moment):
    os.environ.update(SIFTWELL_HOME=home, SIFTWELL_CATALOG=catalog)
    left = [int(moment)]
    def tick(*args):
        left[0] -= 1
        if left[0] == 0:
            os.kill(os.getpid(), signal.SIGKILL)
    sys.addaudithook(lambda event, args: event in ("os.link", "os.rename", "os.remove", "shutil.rmtree") and tick())
    sqlalchemy.event.listen(sqlalchemy.Engine, "commit", tick)
    exec(sys.argv[1])

for line in sys.stdin:
    if (child := os.fork()) == 0:
        work(*line.rstrip("\\n").split("|"))
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""


@pytest.fixture
def each_kill(catalog, folder, monkeypatch, request):
    """Yields after each kill of the code, and fails unless the code ends well once it is left alone."""

    def kills(prepare, code):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([sys.executable, "-c", KILLER, code], **pipes) as killer:
            for moment in range(1, 100):
                url = request.getfixturevalue("postgres")() if catalog == "postgres" else ""
                monkeypatch.setenv("SIFTWELL_HOME", home := str(folder / f"home{moment}"))
                monkeypatch.setenv("SIFTWELL_CATALOG", url)
                prepare()
                print(home, url, moment, sep="|", file=killer.stdin, flush=True)
                if (status := int(killer.stdout.readline())) != -signal.SIGKILL:
                    break
                yield
        assert status == 0 and moment > 5

    return kills


def values(name="d"):
    return Dataset(name).read()["a"].to_pylist() if Dataset(name).exists() else []


def is_cut_short():
    for journal in Path(os.environ["SIFTWELL_HOME"]).glob("runs/*/journal.sqlite"):
        with closing(sqlite3.connect(journal)) as connection:
            if connection.execute("SELECT * FROM changes").fetchall():
                return True
    return False


def litter():
    """Files in the home that no batch accounts for."""
    home = Path(os.environ["SIFTWELL_HOME"])
    kept = {batch.path for dataset in siftwell.Space().datasets() for batch in dataset.batches()}
    return {path for path in home.glob("[dr]*/**/*") if path.is_file()} - kept


def test_a_killed_load_leaves_the_dataset_as_it_was_or_is_complete(each_kill, folder):
    (folder / "old.csv").write_text("a\n1\n")
    (folder / "new.csv").write_text("a,b\n2,x\n")
    seen = set()
    code = "siftwell.Dataset('d').load('new.csv', accept=True)"
    for _ in each_kill(lambda: Dataset("d").create(max_batches=1).load("old.csv"), code):
        state = Dataset("d").read().to_pydict()
        assert state in ({"a": [1]}, {"a": [2], "b": ["x"]})
        seen.add(len(state))
        Dataset("d").load("new.csv", accept=True)
        assert [batch.number for batch in Dataset("d").batches()] == [2]
        assert litter() == set()
    assert seen == {1, 2}


def test_files_go_out_before_the_batch_and_a_second_attempt_does_not_double_it(each_kill, folder):
    steps = write_sources(folder, {"in": "a\n1\n"}) | {
        "keep": {"type": "snapshot", "input": "in", "dataset": "d", "batch_time": "at"},
        "out": {"type": "export", "input": "in", "file": "out.csv", "overwrite": True},
    }
    flow, out, seen = write_workflow(folder, steps), folder / "out.csv", set()

    def prepare():
        Dataset("d").create()
        out.unlink(missing_ok=True)

    for _ in each_kill(prepare, "siftwell.run('flow.yaml')"):
        state = (out.exists(), len(Dataset("d").batches()))
        if state != (True, 1) or is_cut_short():
            siftwell.run(flow)
        assert (out.read_text(), values()) == ("a\n1\n", [1])
        seen.add(state)
    assert seen == {(False, 0), (True, 0), (True, 1)}
    siftwell.run(flow)
    assert values() == [1, 1]


def test_a_batch_that_is_used_up_always_reaches_the_output(each_kill, folder):
    (folder / "in.csv").write_text("a\n1\n")
    steps = {
        "in": {"type": "source", "dataset": "d", "delete_batches": True},
        "out": {"type": "export", "input": "in", "file": "out.csv", "overwrite": True},
    }
    flow, out = write_workflow(folder, steps), folder / "out.csv"

    def prepare():
        Dataset("d").create(allow_batch_deletion=True).load("in.csv")
        out.unlink(missing_ok=True)

    for _ in each_kill(prepare, "siftwell.run('flow.yaml')"):
        if Dataset("d").batches() or is_cut_short():
            siftwell.run(flow)
        assert (out.read_text(), Dataset("d").batches()) == ("a\n1\n", [])


def test_loads_at_the_same_moment_into_a_catalog_that_does_not_exist(catalog, folder):
    for number in (1, 2, 3):
        (folder / f"{number}.csv").write_text(f"a\n{number}\n")
    script = "import siftwell.api.datasets, sys; print(flush=True); input(); siftwell.Dataset('d').load(sys.argv[1])"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    loads = [subprocess.Popen([sys.executable, "-c", script, f"{number}.csv"], **pipes) for number in (1, 2, 2, 3)]
    for load in loads:
        load.stdout.readline()
    for load in loads:
        os.write(load.stdin.fileno(), b"\n")
    assert [(load.communicate(), load.returncode)[1] for load in loads] == [0] * 4
    assert (sorted(values()), [batch.number for batch in Dataset("d").batches()]) == ([1, 2, 3], [1, 2, 3])
    assert litter() == set()
