"""What is done to a home that holds the customers: reading them over OData, erasing one, backing up and restoring."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import Bench, Grid, run, seconds_of, siftwell
from benchmarks.jobs.studio import Studio, serving


def jobs(bench: Bench) -> Iterator[Grid]:
    yield Grid("upkeep", ("Once",), partial(_rows, bench))


def _rows(bench: Bench) -> Iterator[tuple[str, list[float]]]:
    bench.make_data()
    shutil.rmtree(folder := bench.folder / "upkeep", ignore_errors=True)
    folder.mkdir()
    rows, backup = round(1e6 * bench.scale), folder / "backup.zip"

    def command(home: str, *args: str | Path) -> list[float]:
        return [
            run(
                ["env", f"SIFTWELL_HOME={folder / home}", "SIFTWELL_PASSWORD=a benchmark passphrase", *siftwell(*args)]
            ).seconds
        ]

    yield "load the customers", command("home", "dataset", "load", "customers", bench.data / "customers.csv")
    command("home", "dataset", "edit", "customers", "--odata")
    command("home", "space", "odata", "default", "--on")
    with serving(os.environ | {"SIFTWELL_HOME": str(folder / "home")}, bench.seed) as studio:
        yield "read all over OData", [seconds_of(partial(_read, studio, rows))]
    yield "erase one", command("home", "erase", "people", str(rows // 2), "--column", "customer_id", "--yes")
    yield "back up", command("home", "backup", backup)
    yield "restore", command("restored", "restore", backup)
    listing = ["env", f"SIFTWELL_HOME={folder / 'restored'}", *siftwell("dataset", "list", "--json")]
    assert f": {rows - 1}" in subprocess.check_output(listing, text=True)


def _read(studio: Studio, rows: int) -> None:
    key = studio.client.post("/api/api-keys", json={"name": "benchmark"}).raise_for_status().json()["key"]
    page, read = {"@odata.nextLink": "/odata/default/customers"}, 0
    while link := page.get("@odata.nextLink"):
        page = studio.client.get(link, auth=("admin", key)).raise_for_status().json()
        read += len(page["value"])
    assert read == rows
