"""Times the jobs whose names start with one of NAMES, or all, and prints a Markdown table."""

import argparse
import os
import pkgutil
import tempfile
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from benchmarks import jobs
from benchmarks.harness import Bench, Grid, Job, Served, measure


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAMES", default=[""])
    parser.add_argument("--scale", type=float, default=1, help="1 is a million customers and five million orders")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--folder", type=Path, default=Path(tempfile.gettempdir()) / "siftwell-bench")
    args = parser.parse_args()
    bench = Bench(args.folder.absolute(), args.scale, args.seed)
    os.environ["SIFTWELL_HOME"] = str(bench.folder / "home")

    modules = [import_module(f"{jobs.__name__}.{module.name}") for module in pkgutil.iter_modules(jobs.__path__)]
    chosen = [job for module in modules for job in module.jobs(bench) if job.name.startswith(tuple(args.names))]
    if not chosen:
        parser.error("no job has such a name")
    grids = [job for job in chosen if isinstance(job, Grid)]
    limited = [job for job in chosen if job not in grids]
    missed = _report(limited, args.runs) if limited else 0
    for grid in grids:
        print(f"\n| {grid.name}: seconds | {' | '.join(grid.ways)} |\n|---" + "|---" * len(grid.ways) + "|")
        for name, seconds in grid.seconds():
            print(f"| {name} | {' | '.join(f'{one:.2f}' for one in seconds)} |", flush=True)
    return 1 if missed else 0


def _report(chosen: list[Job | Served], runs: int) -> int:
    print("| Job | Seconds | Peer or floor | Seconds | Ratio | Limit | MB of each |\n" + "|---" * 7 + "|")
    missed = 0
    for job in chosen:
        for cells, is_missed in _served_rows(job) if isinstance(job, Served) else [_row(job, runs)]:
            print(f"| {' | '.join(cells)} |{' missed' * is_missed}", flush=True)
            missed += is_missed
    return missed


def _row(job: Job, runs: int) -> tuple[list[str], bool]:
    with job.server():
        ours, peer, ratio = measure(job, runs)
    cells = [job.name, f"{ours.seconds:.2f}", job.peer_name, f"{peer.seconds:.2f}", f"{ratio:.2f}"]
    cells += [f"{job.limit:g}{' s' * job.in_seconds}", f"{ours.megabytes:.0f} / {peer.megabytes:.0f}"]
    return cells, (ours.seconds if job.in_seconds else ratio) > job.limit


def _served_rows(job: Served) -> Iterator[tuple[list[str], bool]]:
    for ours, floor, limit in job.latencies():
        cells = [f"{job.name}: {ours.name}", f"{ours.percentile:.3f}", floor.name, f"{floor.percentile:.3f}"]
        cells += [f"{ours.percentile / floor.percentile:.1f}", f"{limit:g} s" if limit else "", ""]
        yield cells, limit is not None and ours.percentile > limit


if __name__ == "__main__":
    raise SystemExit(main())
