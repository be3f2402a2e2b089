"""Each step on a million rows, from CSV to CSV, beside the same work in Polars."""

import filecmp
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from benchmarks import step_jobs
from benchmarks.harness import Bench, Job, siftwell


def jobs(bench: Bench) -> Iterator[Job]:
    for name, job in step_jobs.listed("steps.yaml").items():
        workflow = bench.data / "steps" / f"{name}.yaml"
        yield Job(
            f"step: {name}",
            siftwell("run", workflow),
            1.5,
            "Polars",
            bench.peer("steps_polars", name),
            partial(_agree, bench, list(step_jobs.outputs(name, job).values())),
            partial(_prepare, bench, workflow, step_jobs.workflow(name, job, bench.out("ours"))),
        )


def _agree(bench: Bench, files: list[str]) -> None:
    for file in files:
        ours, peer = (bench.out(side) / file for side in ("ours", "peer"))
        assert filecmp.cmp(ours, peer, shallow=False), file
        with ours.open() as lines:
            assert len(list(islice(lines, 2))) == 2, f"{file} has no rows"


def _prepare(bench: Bench, workflow: Path, text: str) -> None:
    step_jobs.make_tables(bench)
    workflow.write_text(text)
