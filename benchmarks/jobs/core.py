"""The main jobs, and start-up."""

import csv
import filecmp
import sys
from collections.abc import Iterator
from dataclasses import replace

from benchmarks.harness import HERE, Bench, Job, siftwell

VALIDATE, PIPELINE = (HERE / "workflows" / f"{name}.yaml" for name in ("validate", "pipeline"))


def jobs(bench: Bench) -> Iterator[Job]:
    def same_failing_rows() -> None:
        ids = []
        for side in ("ours", "peer"):
            with (bench.out(side) / "failing.csv").open(encoding="utf-8", newline="") as file:
                ids.append([row["customer_id"] for row in csv.DictReader(file)])
        assert ids[0] == ids[1] != []

    def same_revenue() -> None:
        assert filecmp.cmp(bench.out("ours") / "revenue.csv", bench.out("peer") / "revenue.csv", shallow=False)

    # The claim is that ten times the usual size fits in 2 GB, and twenty times in 4.
    options = ["--memory-limit", f"{bench.scale / 5:g}GB"] if bench.scale >= 10 else []
    pandera, polars = bench.peer("validate_pandera"), bench.peer("pipeline_polars")
    yield Job("validate", bench.workflow(VALIDATE, *options), 1, "pandera", pandera, same_failing_rows, bench.make_data)
    yield Job("pipeline", bench.workflow(PIPELINE, *options), 0.9, "Polars", polars, same_revenue, bench.make_data)
    yield Job("start: --help", siftwell("--help"), 0.3, "Python", lambda: [sys.executable, "-c", ""], in_seconds=True)
    small = replace(bench, scale=0.0001)
    ours, peer = small.workflow(VALIDATE), small.peer("validate_pandera")
    yield Job(
        "start: validate 100 rows", ours, 0.8, "pandera", peer, same_failing_rows, small.make_data, in_seconds=True
    )
