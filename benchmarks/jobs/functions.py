"""Text functions and a window, from CSV to CSV."""

import filecmp
from collections.abc import Iterator

from benchmarks.harness import HERE, Bench, Job


def jobs(bench: Bench) -> Iterator[Job]:
    def agree() -> None:
        assert filecmp.cmp(bench.out("ours") / "functions.csv", bench.out("peer") / "functions.csv", shallow=False)

    ours = bench.workflow(HERE / "workflows" / "functions.yaml")
    yield Job("functions", ours, 1.5, "Polars", bench.peer("functions_polars"), agree, bench.make_data)
