"""Packed and encrypted files, in and out. Both sides keep every cell as text."""

import filecmp
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Bench, Command, Job, run, siftwell

PASSWORD = "only-a-benchmark"
KINDS = {  # the file, and its password
    "gz": ("customers.csv.gz", ""),
    "zip": ("customers.csv.zip", ""),
    "zip with a password": ("locked.csv.zip", PASSWORD),
    "aes": ("customers.csv.aes", PASSWORD),
    "gpg": ("customers.csv.gpg", PASSWORD),
}


def jobs(bench: Bench) -> Iterator[Job]:
    for kind, (name, password) in KINDS.items():
        yield from _both_ways(bench, kind, name, password)


def _both_ways(bench: Bench, kind: str, name: str, password: str) -> Iterator[Job]:
    plain, packed = bench.data / "customers.csv", bench.data / name

    def convert(source: Path, target: Path, password: str = password) -> Command:
        locking = ["--password", password] if password else []
        return siftwell("convert", source, target, "--as-text", "--exact", "--overwrite", *locking)

    def prepare() -> None:
        bench.make_data()
        if not packed.exists():
            run(convert(plain, packed))

    def same(output: str, password: str) -> None:
        copies = [bench.out(side) / "unpacked.csv" for side in ("ours", "peer")]
        for copy in copies:
            run(convert(copy.with_name(output), copy, password))
        assert filecmp.cmp(*copies, shallow=False)

    reading = convert(packed, bench.out("ours") / "customers.parquet")
    peer = bench.peer("packing_polars", "read", name, password)
    yield Job(f"packing: read {kind}", reading, 1.5, "Polars", peer, lambda: same("customers.parquet", ""), prepare)
    writing = convert(plain, bench.out("ours") / name)
    peer = bench.peer("packing_polars", "write", name, password)
    yield Job(f"packing: write {kind}", writing, 1.5, "Polars", peer, lambda: same(name, password), bench.make_data)
