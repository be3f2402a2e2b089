"""Each format, read into Parquet and written from it. No Python library reads Metro 2."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import HERE, Bench, Job, script, siftwell

READERS = {
    "csv": "Polars",
    "parquet": "Polars",
    "json": "Polars",
    "jsonl": "Polars",
    "xlsx": "fastexcel",
    "xls": "fastexcel",
    "sas7bdat": "polars-readstat",
    "dat": "Polars",
}
WRITERS = {"csv": "Polars", "json": "Polars", "jsonl": "Polars", "xlsx": "rustpy-xlsxwriter", "xls": "xlwt"}
MOST_ROWS = {"xlsx": 300_000, "xls": 65_535}


def jobs(bench: Bench) -> Iterator[Job]:
    for ending, peer in READERS.items():
        name = {"dat": "read fixed width", "parquet": "read and write parquet"}.get(ending, f"read {ending}")
        yield _job(bench, name, peer, ending, "parquet")
    for ending, peer in WRITERS.items():
        yield _job(bench, f"write {ending}", peer, "parquet", ending)


def _job(bench: Bench, name: str, peer_name: str, source_ending: str, target_ending: str) -> Job:
    rows = MOST_ROWS.get(source_ending) or MOST_ROWS.get(target_ending)
    source = bench.data / "formats" / f"customers{rows or ''}.{source_ending}"
    ours, theirs = (bench.out(side) / f"converted.{target_ending}" for side in ("ours", "peer"))

    def prepare() -> None:
        bench.make_data()
        source.parent.mkdir(exist_ok=True)
        from benchmarks.make_files import make

        make(bench.data, source, rows)

    def reset() -> None:
        for path in (ours, theirs):
            path.unlink(missing_ok=True)

    layout: list[str | Path] = ["--layout", source.with_name("layout.csv")] if source_ending == "dat" else []
    command = siftwell("convert", source, ours, *layout)
    peer = partial(script, HERE / "peers" / "formats_fastest.py", source, theirs)
    return Job(f"formats: {name}", command, 1.5, peer_name, peer, partial(_agree, ours, theirs), prepare, reset)


def _agree(*paths: Path) -> None:
    import polars as pl

    from benchmarks.peers.formats_fastest import customer_types, read

    ours, theirs = (read(path).lazy().with_columns(pl.col("balance").cast(float).round(2)) for path in paths)
    types = customer_types() | {"balance": pl.Float64}
    assert (rows := ours.cast(types).collect()).height and rows.equals(theirs.cast(types).collect())
