"""How soon a worker has a dropped file's result, and how many small runs it finishes in a second."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.harness import Bench, Latency, Served, Times, seconds_of, siftwell

RUNS = 200
ROWS = 1000


def jobs(bench: Bench) -> Iterator[Served]:
    yield Served("automation", _latencies)


def _latencies() -> Iterator[Latency]:
    for job, name, limit in (("dropped", "a dropped file's result", 3), ("queued", f"{RUNS} small runs", RUNS // 3)):
        ours, floor = json.loads(subprocess.check_output([sys.executable, "-m", "benchmarks.jobs.automation", job]))
        yield Latency(Times(name, ours), Times("run from Python", floor), limit)


def _orders(first: int) -> str:
    return "id,amount\n" + "".join(f"{first + number},{number % 50}.50\n" for number in range(ROWS))


def _until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 600
    while not condition():
        assert time.monotonic() < deadline, "the worker did not get there"
        time.sleep(0.05)


def dropped(exports: Path) -> list[float]:
    """From the closing of the file to the checked rows in the export folder: five times, after one more."""
    from siftwell import Scheduler
    from siftwell.api import dropzones

    def is_out(first: int) -> Callable[[], bool]:
        return lambda: (file := exports / "good.csv").exists() and f"\n{first + 1}," in file.read_text()

    Scheduler().schedule("flow", "real time", parameters={"batches": "unprocessed"})
    _until(is_out(0))
    zone, times = dropzones.every(dataset="orders")[0].folder.path, []
    for first in range(ROWS, 7 * ROWS, ROWS):
        (zone / f"{first}.csv").write_text(_orders(first))
        started = time.perf_counter()
        _until(is_out(first))
        times.append(time.perf_counter() - started)
    return times[1:]


def queued(exports: Path) -> list[float]:
    """From the queueing of the first to the end of the last. Each checks the rows and writes a file and a report."""
    from siftwell import Runs

    started = time.perf_counter()
    ids = [Runs().start("flow", {"out": f"{number}.csv"}) for number in range(RUNS)]
    assert {Runs().wait(id, 600).status for id in reversed(ids)} == {"done"}
    seconds = time.perf_counter() - started
    assert len(list(exports.glob("*.csv"))) == RUNS
    return [seconds]


def main(job: Callable[[Path], list[float]], runs: int, folder: Path) -> None:
    """Prints the job's times, and those of as many runs with no worker or queue."""
    from siftwell import Dataset, Scheduler, Space, run

    os.environ["SIFTWELL_HOME"] = str(folder)
    steps = {
        "orders": {"type": "source", "dataset": "orders", "batches": "${batches}"},
        "checked": {"type": "validate", "input": "orders", "rules": [{"name": "not free", "check": "amount > 1"}]},
        "good": {"type": "export", "input": "checked.passing", "file": "${out}", "overwrite": True},
    }
    (folder / "flow.yaml").write_text(json.dumps({"parameters": {"batches": "all", "out": "good.csv"}, "steps": steps}))
    (folder / "orders.csv").write_text(_orders(0))
    Dataset("orders").load(folder / "orders.csv")
    Space().save_workflow(folder / "flow.yaml")
    Scheduler().publish("flow")
    run(folder / "flow.yaml")  # imports what a run needs
    floor = seconds_of(lambda: [run(folder / "flow.yaml") for _ in range(runs)])
    with subprocess.Popen(siftwell("worker"), stdout=subprocess.PIPE) as worker:
        try:
            assert worker.stdout and worker.stdout.readline(), "the worker did not start"
            print(json.dumps([job(folder / "spaces" / "1" / "export"), [floor]]))
        finally:
            worker.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(*{"dropped": (dropped, 1), "queued": (queued, RUNS)}[sys.argv[1]], Path(temporary))
