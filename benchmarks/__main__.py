"""Times the jobs whose names start with one of NAMES, or all, and prints a Markdown table."""

import argparse
import os
import pkgutil
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks import jobs
from benchmarks.harness import Bench, Grid, Job, Requests, measure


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


def _report(chosen: list[Job | Requests], runs: int) -> int:
    print("| Job | Seconds | Peak MB | Peer | Seconds | Peak MB | Ratio | Limit |\n" + "|---" * 8 + "|")
    missed = 0
    for job in chosen:
        if isinstance(job, Requests):
            missed += _report_latencies(job)
            continue
        with job.server():
            timings, figure = measure(job, runs)
        ours, *peer = (f"{timing.seconds:.2f} | {timing.megabytes:.0f}" for timing in timings)
        against = f"{job.peer_name} | {peer[0]} | {figure:.2f} | {job.limit}" if peer else f"| | | | {job.limit} s"
        print(f"| {job.name} | {ours} | {against}{', missed' if figure > job.limit else ''} |", flush=True)
        missed += figure > job.limit
    return missed


def _report_latencies(job: Requests) -> int:
    missed = 0
    for one in job.latencies():
        is_missed = one.limit is not None and one.percentile > one.limit
        name = f"{job.name}: {one.name} (95th percentile of {len(one.seconds)}; slowest {max(one.seconds):.2f} s)"
        limit = f"{one.limit} s{', missed' if is_missed else ''}" if one.limit else ""
        print(f"| {name} | {one.percentile:.3f} | | | | | | {limit} |", flush=True)
        missed += is_missed
    return missed


if __name__ == "__main__":
    raise SystemExit(main())
