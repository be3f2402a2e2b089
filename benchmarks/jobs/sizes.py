"""A table of 1,000 columns and a workflow of 200 steps, from CSV to CSV, beside the same work in Polars."""

import filecmp
import json
from collections.abc import Iterator
from functools import partial
from typing import Any

from benchmarks.harness import Bench, Job, siftwell

LIMIT = 10  # against time that grows with the product of columns and steps
SIZES = {"wide": (20_000, 1000, 2), "long": (1_000_000, 10, 200), "wide and long": (20_000, 1000, 200)}


def jobs(bench: Bench) -> Iterator[Job]:
    def agree() -> None:
        ours, peer = (bench.out(side) / "sized.csv" for side in ("ours", "peer"))
        assert filecmp.cmp(ours, peer, shallow=False) and ours.read_bytes().count(b"\n") > 1

    for name, (rows, columns, steps) in SIZES.items():
        table, workflow = f"columns{columns}.csv", bench.data / f"{name}.yaml"
        peer = bench.peer("sizes_polars", table, str(steps))
        prepare = partial(_prepare, bench, table, workflow.name, round(rows * bench.scale), columns, steps)
        yield Job(name, siftwell("run", workflow), LIMIT, "Polars", peer, agree, prepare)


def _prepare(bench: Bench, table: str, workflow: str, rows: int, columns: int, count: int) -> None:
    """Whole numbers and words by turns. The steps compute a column and filter by it, again and again."""
    import numpy as np
    import polars as pl

    bench.data.mkdir(parents=True, exist_ok=True)
    numbers = pl.DataFrame(np.random.default_rng(bench.seed).integers(100_000, size=(rows, columns)))
    cells = {f"c{n}": "w" + one.cast(str) if n % 2 else one for n, one in enumerate(numbers)}
    pl.DataFrame(cells).write_csv(bench.data / table)

    steps: dict[str, Any] = {"s0": {"type": "source", "file": table}}
    for n in range(1, count + 1):
        computed = {"score": "c0 + c2" if n == 1 else f"(score + c2 + {n}) % 1000"}
        step = {"type": "transform", "set": computed} if n % 2 else {"type": "filter", "where": f"score <> {n}"}
        steps[f"s{n}"] = {"input": f"s{n - 1}", **step}
    steps["out"] = {"type": "export", "input": f"s{count}", "file": str(bench.out("ours") / "sized.csv")}
    steps["out"]["overwrite"] = True
    (bench.data / workflow).write_text(json.dumps({"steps": steps}))
