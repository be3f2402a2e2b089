"""Finding duplicates: all at once beside Splink, and a day's load into a store beside the load of all."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Bench, Command, Job, siftwell

LEAST_F1 = 0.97
DAILY_SHARE = 0.02


def f1(clusters: Path, truth: Path) -> float:
    """Of the pairs of rows in one cluster."""
    import duckdb

    db = duckdb.connect()
    rows = "FROM read_csv(?) AS found JOIN read_csv(?) AS truth USING (customer_id)"
    db.execute(f"CREATE TABLE rows AS SELECT cluster_id, person {rows}", [str(clusters), str(truth)])

    def pairs(key: str) -> int:
        return db.sql(f"SELECT sum(n * (n - 1)) FROM (SELECT count(*) AS n FROM rows GROUP BY {key})").fetchall()[0][0]

    return 2 * pairs("cluster_id, person") / (pairs("cluster_id") + pairs("person"))


def jobs(bench: Bench) -> Iterator[Job]:
    customers, truth, ours = bench.data / "customers.csv", bench.data / "truth.csv", bench.out("ours") / "clusters.csv"

    def dedupe(file: Path, *options: str) -> Command:
        return siftwell("dedupe", file, "--id", "customer_id", "--out", ours, "--overwrite", *options)

    def accurate() -> None:
        scores = [f1(path, truth) for path in (ours, bench.out("peer") / "clusters.csv")]
        print(f"match: F1 {scores[0]:.4f}, Splink's {scores[1]:.4f}")
        assert scores[0] >= LEAST_F1

    yield Job("match", dedupe(customers), 0.5, "Splink", bench.peer("match_splink"), accurate, bench.make_data)

    folder = bench.data / "store"
    earlier, today, loaded, home = folder / "earlier.csv", folder / "today.csv", folder / "loaded", folder / "home"

    def at(home: Path, command: Command) -> Command:
        return ["env", f"SIFTWELL_HOME={home}", *command]

    def load_earlier_days() -> None:
        bench.make_data()
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        header, *lines = customers.read_bytes().splitlines(keepends=True)
        daily = round(len(lines) * DAILY_SHARE)
        earlier.write_bytes(b"".join([header, *lines[daily:]]))
        today.write_bytes(b"".join([header, *lines[:daily]]))
        subprocess.run(at(loaded, dedupe(earlier, "--store", "customers")), check=True, stdout=subprocess.DEVNULL)

    def reset() -> None:
        shutil.rmtree(home, ignore_errors=True)
        shutil.copytree(loaded, home, copy_function=_link_unless_catalog)

    def store_is_accurate() -> None:
        everything = folder / "all.csv"
        write = siftwell("duplicates", "write", "customers", everything, "--overwrite")
        subprocess.run(at(home, write), check=True, stdout=subprocess.DEVNULL)
        assert f1(everything, truth) >= LEAST_F1

    def all_at_once() -> Command:
        return at(home, dedupe(customers, "--store", "all"))

    daily_load = at(home, dedupe(today, "--store", "customers"))
    yield Job("match_daily", daily_load, 0.2, "a full load", all_at_once, store_is_accurate, load_earlier_days, reset)


def _link_unless_catalog(source: str, target: str) -> None:
    """A store's files never change, and a fresh copy would have to be flushed to disk beside the timed run."""
    (os.link if source.endswith(".arrow") else shutil.copy)(source, target)
