"""Profiling the customers. The peer gives fewer figures: no formats, common values, histograms or rules."""

import json
import math
import subprocess
from collections.abc import Iterator

from benchmarks.harness import Bench, Job, siftwell


def jobs(bench: Bench) -> Iterator[Job]:
    options = ["--memory-limit", "2GB"] if bench.scale >= 10 else []
    ours = siftwell("profile", bench.data / "customers.csv", "--json", *options)

    def same_figures() -> None:
        columns = json.loads(subprocess.check_output(ours))["profiles"][0]["columns"]
        peers = json.loads((bench.out("peer") / "profile.json").read_text())["columns"]
        for column, peer in zip(columns, peers, strict=True):
            figures = peer["statistics"]
            assert (column["name"], column["missing"]) == (peer["colname"], figures["n_missing"])
            assert column["distinct"] + bool(column["missing"]) == figures["n_unique"]  # it counts missing as a value
            if column["mean"] is not None:
                for name, theirs in {"mean": "mean", "deviation": "std", "median": "median"}.items():
                    assert math.isclose(float(column[name]), figures[theirs], rel_tol=1e-9)

    yield Job("profile", ours, 2, "pointblank", bench.peer("profile_pointblank"), same_figures, bench.make_data)
