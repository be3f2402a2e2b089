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
        peer = json.loads((bench.out("peer") / "profile.json").read_text())
        peer = json.loads(peer) if isinstance(peer, str) else peer
        assert [column["name"] for column in columns] == peer["colname"]
        for index, column in enumerate(columns):
            assert column["missing"] == peer["n_missing"][index]
            assert column["distinct"] + bool(column["missing"]) == peer["n_unique"][index]  # it counts missing as one
            if column["mean"] is not None:
                assert math.isclose(column["mean"], peer["mean"][index], rel_tol=1e-9)
                assert math.isclose(column["deviation"], peer["std"][index], rel_tol=1e-9)

    yield Job("profile", ours, 2, "pointblank", bench.peer("profile_pointblank"), same_figures, bench.make_data)
