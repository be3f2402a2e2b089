"""The tables and the workflows with which single steps are timed."""

import json
import re
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from benchmarks.harness import HERE, Bench

TABLES = ("orders", "revised", "customers", "discounts", "people")


def listed(file: str) -> dict[str, dict[str, Any]]:
    return dict(YAML(typ="safe").load(HERE / "jobs" / file))


def outputs(name: str, job: dict[str, Any]) -> dict[str, str]:
    """The file of each port."""
    return {port: f"{name}.{port}.csv" for port in job.get("ports", ["rows"])}


def workflow(name: str, job: dict[str, Any], out: Path) -> str:
    """Reads the tables that the step names, and writes its ports to the folder `out`."""
    steps: dict[str, Any] = job.get("more", {}) | {"it": {"type": name, **job["step"]}}
    read = [table for table in TABLES if re.search(f'[^_]"{table}"[^:]', json.dumps(steps))]
    sources = {table: {"type": "source", "file": f"{table}.csv"} for table in read}
    exports = {
        port: {"type": "export", "input": f"it.{port}", "file": str(out / file), "overwrite": True}
        for port, file in outputs(name, job).items()
    }
    return json.dumps({"steps": sources | steps | exports})


def make_tables(bench: Bench) -> None:
    """As many orders as there are customers, a revision of them, the customers whole and in part, and some rates."""
    folder = bench.data / "steps"
    if (done := folder / "done").exists():
        return
    import polars as pl

    bench.make_data()
    folder.mkdir(exist_ok=True)
    (folder / "people.csv").unlink(missing_ok=True)
    (folder / "people.csv").hardlink_to(bench.data / "customers.csv")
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
