"""Loading a CSV file into a new dataset of an existing catalog."""

import shutil
from collections.abc import Iterator

from benchmarks.harness import Bench, Job, run, siftwell

_MOST_OF_THE_FILE = 0.4


def jobs(bench: Bench) -> Iterator[Job]:
    for table in ("customers", "orders"):
        yield _load(bench, table)


def _load(bench: Bench, table: str) -> Job:
    file, home, empty = bench.data / f"{table}.csv", bench.folder / "dataset-home", bench.folder / "empty-home"

    def prepare() -> None:
        bench.make_data()
        shutil.rmtree(empty, ignore_errors=True)
        run(["env", "SIFTWELL_CATALOG=", f"SIFTWELL_HOME={empty}", *siftwell("space", "create", "default/bench")])

    def reset() -> None:
        shutil.rmtree(home, ignore_errors=True)
        shutil.copytree(empty, home)

    def agree() -> None:
        import duckdb

        [batch] = home.glob("datasets/*/*.parquet")
        ours, peer = (duckdb.read_parquet(str(path)) for path in (batch, bench.out("peer") / f"{table}.parquet"))
        assert ours.columns == peer.columns
        # The peer has floats where we have decimals.
        cells = ", ".join(f'CAST("{name}" AS {type})' for name, type in zip(peer.columns, peer.types, strict=True))
        digest = f"count(*), sum(hash({cells}))"
        assert ours.aggregate(digest).fetchall() == peer.aggregate(digest).fetchall()
        share = batch.stat().st_size / file.stat().st_size
        print(f"The batch of {table} is {1 - share:.0%} smaller than its file.")
        assert share <= _MOST_OF_THE_FILE or bench.scale < 0.1  # a tiny file is mostly its footer

    load = siftwell("dataset", "load", table, file, "--space", "default/bench")
    ours = ["env", "SIFTWELL_CATALOG=", f"SIFTWELL_HOME={home}", *load]
    return Job(f"dataset: load {table}", ours, 1.3, "DuckDB", bench.peer("load_duckdb", table), agree, prepare, reset)
