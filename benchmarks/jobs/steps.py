"""Each step on a million rows, from CSV to CSV, beside the same work in Polars."""

import filecmp
import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from benchmarks.harness import HERE, Bench, Job, siftwell

TABLES = ("orders", "revised", "customers", "discounts")


def jobs(bench: Bench) -> Iterator[Job]:
    for name, job in YAML(typ="safe").load(HERE / "jobs" / "steps.yaml").items():
        files = {port: f"{name}.{port}.csv" for port in job.get("ports", ["rows"])}
        workflow = bench.data / "steps" / f"{name}.yaml"
        yield Job(
            f"step: {name}",
            siftwell("run", workflow),
            1.5,
            "Polars",
            bench.peer("steps_polars", name),
            partial(_agree, bench, list(files.values())),
            partial(_prepare, bench, workflow, {"type": name, **job["step"]}, files),
        )


def _agree(bench: Bench, files: list[str]) -> None:
    for file in files:
        ours, peer = (bench.out(side) / file for side in ("ours", "peer"))
        assert filecmp.cmp(ours, peer, shallow=False), file
        with ours.open() as lines:
            assert len(list(islice(lines, 2))) == 2, f"{file} has no rows"


def _prepare(bench: Bench, workflow: Path, step: dict[str, Any], files: dict[str, str]) -> None:
    _make_tables(bench, workflow.parent)
    read = [table for table in TABLES if re.search(f'[^_]"{table}"[^:]', json.dumps(step))]
    steps: dict[str, Any] = {table: {"type": "source", "file": f"{table}.csv"} for table in read} | {"it": step}
    for port, file in files.items():
        steps[port] = {
            "type": "export",
            "input": f"it.{port}",
            "file": str(bench.out("ours") / file),
            "overwrite": True,
        }
    workflow.write_text(json.dumps({"steps": steps}))


def _make_tables(bench: Bench, folder: Path) -> None:
    """As many orders as there are customers, a revision of them, four columns of the customers, and some rates."""
    if (done := folder / "done").exists():
        return
    import polars as pl

    bench.make_data()
    folder.mkdir(exist_ok=True)
    customers = pl.read_csv(bench.data / "customers.csv", infer_schema=False)
    customers.select("customer_id", "last_name", "city", "segment").write_csv(folder / "customers.csv")
    orders = pl.read_csv(bench.data / "orders.csv", infer_schema=False, n_rows=len(customers))
    orders.write_csv(folder / "orders.csv")
    # Of every hundred orders one is removed, one is added and five change.
    lot = pl.int_range(pl.len()) % 100
    orders.with_columns(
        order_id=pl.when(lot == 0).then("9000" + pl.col("order_id").str.zfill(9)).otherwise("order_id"),
        status=pl.when(lot.is_between(1, 5)).then(pl.lit("lost")).otherwise("status"),
    ).write_csv(folder / "revised.csv")
    codes = orders["discount_code"].drop_nulls().unique().sort()[1:]
    pl.DataFrame({"code": codes, "rate": [f"0.{10 + n}" for n in range(len(codes))]}).write_csv(
        folder / "discounts.csv"
    )
    done.touch()
