"""The pipeline on Spark, which both sides start on this machine."""

import filecmp
import sys
from collections.abc import Iterator

from benchmarks.harness import HERE, Bench, Command, Job
from benchmarks.jobs.core import PIPELINE


def jobs(bench: Bench) -> Iterator[Job]:
    def same_revenue() -> None:
        assert filecmp.cmp(bench.out("ours") / "revenue.csv", bench.out("peer") / "revenue.csv", shallow=False)

    def by_hand() -> Command:
        return [sys.executable, HERE / "peers" / "pipeline_pyspark.py", bench.data, bench.out("peer")]

    ours = bench.workflow(PIPELINE, "--engine", "spark")
    yield Job("spark", ours, 1.2, "PySpark", by_hand, same_revenue, bench.make_data)
