"""What is done to a home that holds the customers: reading them over OData, erasing one, backing up and restoring."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import Bench, Command, Latency, Served, Times, run, seconds_of, siftwell
from benchmarks.jobs.studio import Studio, serving


def jobs(bench: Bench) -> Iterator[Served]:
    yield Served("upkeep", partial(_latencies, bench))


def _latencies(bench: Bench) -> Iterator[Latency]:
    bench.make_data()
    shutil.rmtree(folder := bench.folder / "upkeep", ignore_errors=True)
    folder.mkdir()
    rows, backup = round(1e6 * bench.scale), folder / "backup.zip"

    def command(home: str, *args: str | Path) -> float:
        variables = [f"SIFTWELL_HOME={folder / home}", "SIFTWELL_PASSWORD=a benchmark passphrase"]
        return run(["env", *variables, *siftwell(*args)]).seconds

    def beside(name: str, seconds: float, floor_name: str, floor: Command) -> Latency:
        return Latency(Times(name, [seconds]), Times(floor_name, [run(floor).seconds]))

    command("home", "dataset", "load", "customers", bench.data / "customers.csv")
    command("home", "dataset", "edit", "customers", "--odata")
    command("home", "space", "odata", "default", "--on")
    [batch] = (folder / "home").rglob("*.parquet")
    shutil.copy(batch, table := folder / "customers.parquet")
    with serving(os.environ | {"SIFTWELL_HOME": str(folder / "home")}, bench.seed) as studio:
        seconds = seconds_of(partial(_read, studio, rows))
    yield beside("read all over OData", seconds, "convert", bench.convert(table, "json"))
    seconds = command("home", "erase", "people", str(rows // 2), "--column", "customer_id", "--yes")
    yield beside("erase one person", seconds, "convert", bench.convert(table, "parquet"))
    plain, zipfile = folder / "plain.zip", [sys.executable, "-m", "zipfile"]
    yield beside("back up", command("home", "backup", backup), "zipfile", [*zipfile, "-c", plain, folder / "home"])
    yield beside(
        "restore", command("restored", "restore", backup), "zipfile", [*zipfile, "-e", plain, folder / "plain"]
    )
    listing = ["env", f"SIFTWELL_HOME={folder / 'restored'}", *siftwell("dataset", "list", "--json")]
    assert f": {rows - 1}" in subprocess.check_output(listing, text=True)


def _read(studio: Studio, rows: int) -> None:
    key = studio.client.post("/api/api-keys", json={"name": "benchmark"}).raise_for_status().json()["key"]
    page, read = {"@odata.nextLink": "/odata/default/customers"}, 0
    while link := page.get("@odata.nextLink"):
        page = studio.client.get(link, auth=("admin", key)).raise_for_status().json()
        read += len(page["value"])
    assert read == rows
