"""Loads and runs that are killed, or that race each other, in processes of their own."""

import itertools
import multiprocessing
import os
import signal
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import forking
import sqlalchemy
from harness import write_sources, write_workflow

import siftwell
from siftwell import Dataset
from siftwell.runs.workspace import Workspace


def dying_at(moment, function, *args):
    """Killed just before the nth time that it touches the disk or the catalog."""
    moments = itertools.count(1)

    def tick(*_):
        if next(moments) == moment:
            forking.die()

    sys.addaudithook(lambda event, _: event in ("os.link", "os.rename", "os.remove", "shutil.rmtree") and tick())
    sqlalchemy.event.listen(sqlalchemy.Engine, "commit", tick)
    function(*args)


def each_kill(prepare, function, *args):
    """Yields after each kill, and fails unless the function ends well once it is left alone."""
    for moment in range(1, 100):
        Workspace().close()
        if Dataset("d").exists():
            Dataset("d").delete()
        prepare()
        if (status := forking.status_of(dying_at, moment, function, *args)) != -signal.SIGKILL:
            break
        yield
    assert status == 0 and moment > 5


def load(file):
    Dataset("d").load(file, accept=True)


def load_together(barrier, file):
    barrier.wait()
    load(file)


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


def test_a_killed_load_leaves_the_dataset_as_it_was_or_is_complete(catalog, folder):
    (folder / "old.csv").write_text("a\n1\n")
    (folder / "new.csv").write_text("a,b\n2,x\n")
    seen = set()
    for _ in each_kill(lambda: Dataset("d").create(max_batches=1).load("old.csv"), load, "new.csv"):
        state = Dataset("d").read().to_pydict()
        assert state in ({"a": [1]}, {"a": [2], "b": ["x"]})
        seen.add(len(state))
        Dataset("d").load("new.csv", accept=True)
        assert [batch.number for batch in Dataset("d").batches()] == [2]
        assert litter() == set()
    assert seen == {1, 2}


def test_files_go_out_before_the_batch_and_a_second_attempt_does_not_double_it(catalog, folder):
    steps = write_sources(folder, {"in": "a\n1\n"}) | {
        "keep": {"type": "snapshot", "input": "in", "dataset": "d", "batch_time": "at"},
        "out": {"type": "export", "input": "in", "file": "out.csv", "overwrite": True},
    }
    flow, out, seen = write_workflow(folder, steps), folder / "out.csv", set()

    def prepare():
        Dataset("d").create()
        out.unlink(missing_ok=True)

    for _ in each_kill(prepare, siftwell.run, flow):
        state = (out.exists(), len(Dataset("d").batches()))
        if state != (True, 1) or is_cut_short():
            siftwell.run(flow)
        assert (out.read_text(), values()) == ("a\n1\n", [1])
        seen.add(state)
    assert seen == {(False, 0), (True, 0), (True, 1)}
    siftwell.run(flow)
    assert values() == [1, 1]


def test_a_batch_that_is_used_up_always_reaches_the_output(catalog, folder):
    (folder / "in.csv").write_text("a\n1\n")
    steps = {
        "in": {"type": "source", "dataset": "d", "delete_batches": True},
        "out": {"type": "export", "input": "in", "file": "out.csv", "overwrite": True},
    }
    flow, out = write_workflow(folder, steps), folder / "out.csv"

    def prepare():
        Dataset("d").create(allow_batch_deletion=True).load("in.csv")
        out.unlink(missing_ok=True)

    for _ in each_kill(prepare, siftwell.run, flow):
        if Dataset("d").batches() or is_cut_short():
            siftwell.run(flow)
        assert (out.read_text(), Dataset("d").batches()) == ("a\n1\n", [])


def test_loads_at_the_same_moment_into_a_catalog_that_does_not_exist(catalog, folder):
    for number in (1, 2, 3):
        (folder / f"{number}.csv").write_text(f"a\n{number}\n")
    barrier = multiprocessing.get_context("forkserver").Barrier(4)
    loads = [forking.start(load_together, barrier, f"{number}.csv") for number in (1, 2, 2, 3)]
    assert [(one.join(), one.exitcode)[1] for one in loads] == [0] * 4
    assert (sorted(values()), [batch.number for batch in Dataset("d").batches()]) == ([1, 2, 3], [1, 2, 3])
    assert litter() == set()
