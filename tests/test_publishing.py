"""Earlier outputs stay whole, however a run ends."""

import signal
import subprocess
import sys

import pytest
from harness import write_sources, write_workflow

import siftwell
from siftwell.home import home

OLD, NEW = "earlier\n", "a,b\n1,é\n2,x\n"
TARGETS = ("first.csv", "second.csv")

# The command, which sends itself a signal at the nth audit event of some name on a staged file.
CUT_SHORT = """
import os, sys
from siftwell.cli import main

name, nth, number = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
seen = []

def watch(event, arguments):
    writable = name != "open" or (event == "open" and arguments[2] & os.O_RDWR)
    if event == name and ".siftwell-" in str(arguments[0]) and writable:
        seen.append(arguments)
        if len(seen) == nth:
            os.kill(os.getpid(), number)

sys.addaudithook(watch)
sys.argv[1:] = ["run", "flow.yaml"]
main()
"""
ALL_COMPUTED = ("open", 2)  # to flush the second file
HALF_PUBLISHED = ("os.rename", 2)

signals = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


def workflow(folder, *, overwrite=True, last=None, **more):
    steps = write_sources(folder, {"in": NEW}) | more
    for name, settings in zip(TARGETS, [{}, last or {}], strict=True):
        steps[name[:-4]] = {"type": "export", "input": "in", "file": name, "overwrite": overwrite, **settings}
        if overwrite:
            (folder / name).write_text(OLD)
    return write_workflow(folder, steps)


def contents(folder):
    return [(folder / name).read_text(encoding="utf-8") for name in TARGETS]


def litter(folder):
    return [*folder.glob(".*"), *home().glob("runs/*")]


def cut_short(moment, number):
    command = [sys.executable, "-c", CUT_SHORT, *map(str, moment), str(int(number))]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done.returncode


def run_something_else(folder):
    (folder / "other.yaml").write_text("steps:\n  in: {type: source, file: in.csv}\n")
    return siftwell.run(folder / "other.yaml")


@pytest.mark.parametrize(
    ("last", "says"),
    [({"input": "broken"}, "not a number"), ({"encoding": "ascii"}, "lacks"), ({"overwrite": False}, "exists")],
)
def test_a_failure_in_the_last_output_publishes_none(folder, last, says):
    broken = {"type": "transform", "input": "in", "set": {"c": "b + 1"}}
    path = workflow(folder, last=last, **({"broken": broken} if "input" in last else {}))
    with pytest.raises(siftwell.DataError, match=says):
        siftwell.run(path)
    assert contents(folder) == [OLD, OLD]
    assert litter(folder) == []


def test_a_failed_run_makes_no_folders(folder):
    with pytest.raises(siftwell.DataError, match="lacks"):
        siftwell.run(workflow(folder, last={"file": "new/second.csv", "encoding": "ascii"}))
    assert not (folder / "new").exists()


@signals
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_things_as_they_were(folder, number):
    workflow(folder)
    assert cut_short(ALL_COMPUTED, number) == 130
    assert contents(folder) == [OLD, OLD]
    assert litter(folder) == []


@signals
def test_the_next_run_clears_up_after_a_killed_one(folder):
    workflow(folder)
    assert cut_short(ALL_COMPUTED, signal.SIGKILL) == -signal.SIGKILL
    assert litter(folder)
    run_something_else(folder)
    assert contents(folder) == [OLD, OLD]
    assert litter(folder) == []


@signals
def test_the_next_run_completes_a_publication(folder):
    workflow(folder)
    cut_short(HALF_PUBLISHED, signal.SIGKILL)
    assert contents(folder) == [NEW, OLD]
    notes = run_something_else(folder).notes
    assert contents(folder) == [NEW, NEW]
    assert any("second.csv" in note.text for note in notes)
    assert litter(folder) == []


@signals
def test_completing_a_publication_spares_a_newer_file(folder):
    workflow(folder)
    cut_short(HALF_PUBLISHED, signal.SIGKILL)
    (folder / "second.csv").write_text("edited since\n")
    run_something_else(folder)
    assert contents(folder) == [NEW, "edited since\n"]
    assert litter(folder) == []


@signals
def test_a_retry_is_not_refused_for_what_it_published_itself(folder):
    path = workflow(folder, overwrite=False)
    assert cut_short(HALF_PUBLISHED, signal.SIGKILL) == -signal.SIGKILL
    siftwell.run(path)
    assert contents(folder) == [NEW, NEW]
    with pytest.raises(siftwell.DataError, match="exists"):
        siftwell.run(path)
