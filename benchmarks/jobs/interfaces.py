"""Every step through each interface: the command, a Python process that is already running, the API and the studio."""

import hashlib
import json
import multiprocessing
import os
import shutil
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import step_jobs
from benchmarks.harness import Bench, Grid, run, seconds_of, siftwell
from benchmarks.jobs.studio import Studio, serving

_FLOOR: dict[str, Any] = {"step": {"input": "orders"}, "ports": ["first"]}
_LABELS = [
    {"label": "many", "conditions": [{"column": "quantity", "operator": ">", "value": 3}]},
    {"label": "dear", "conditions": [{"column": "unit_price", "operator": ">", "value": 200}]},
]


def jobs(bench: Bench) -> Iterator[Grid]:
    yield Grid("interfaces", ("Command", "Python", "API", "Studio"), partial(_rows, bench))


def _rows(bench: Bench) -> Iterator[tuple[str, list[float]]]:
    shutil.rmtree(home := bench.folder / "interfaces-home", ignore_errors=True)
    imports, exports = (home / "spaces" / "1" / name for name in ("import", "export"))
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SIFTWELL_")}
    environment["SIFTWELL_HOME"] = str(home)
    python = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    with python, serving(environment, bench.seed) as studio:
        python.submit(_prepare, bench, home, imports).result()

        def timed(name: str, job: dict[str, Any], title: str) -> tuple[str, list[float]]:
            files = step_jobs.outputs(name, job)
            (local := imports / "local.yaml").write_text(step_jobs.workflow(name, job, exports))
            document = step_jobs.workflow(name, job, Path())
            studio.ask("workflows", {"name": title, "document": document})
            ways: list[Callable[[], object]] = [
                lambda: run(["env", f"SIFTWELL_HOME={home}", *siftwell("run", local)]),
                lambda: python.submit(_run, local).result(),
                lambda: _queue(studio, title),
            ]
            seconds, written = [], set()
            for way in ways:
                seconds.append(seconds_of(way))
                written.add(tuple(_taken(exports / file) for file in files.values()))
            assert len(written) == 1, f"the interfaces disagree on {title}"
            return title, [*seconds, seconds_of(partial(_preview, studio, document, next(iter(files))))]

        timed("branch", _FLOOR, "warm-up")
        yield timed("branch", _FLOOR | {"step": {"input": "revised"}}, "none")
        for name, job in sorted((step_jobs.listed("steps.yaml") | step_jobs.listed("interfaces.yaml")).items()):
            yield timed(name, job, name)


def _prepare(bench: Bench, home: Path, imports: Path) -> None:
    from siftwell import Dataset, LabelRules

    os.environ["SIFTWELL_HOME"] = str(home)
    step_jobs.make_tables(bench)
    imports.mkdir(parents=True, exist_ok=True)
    for table in step_jobs.TABLES:
        (imports / f"{table}.csv").hardlink_to(bench.data / "steps" / f"{table}.csv")
    Dataset("orders").load(imports / "orders.csv")
    LabelRules("sizes").set(_LABELS)


def _run(workflow: Path) -> None:
    import siftwell

    siftwell.run(workflow)


def _queue(studio: Studio, workflow: str) -> None:
    route = f"runs/{studio.ask('runs', {'workflow': workflow})['id']}"
    while (found := studio.ask(route))["status"] in ("queued", "running"):
        time.sleep(0.03)
    assert found["status"] == "done", json.dumps(found)


def _preview(studio: Studio, document: str, port: str) -> None:
    """Until the editor shows the step's first rows."""
    for pace in ("hurried", "background"):
        if studio.ask("previews", {"document": document, "port": f"it.{port}", "limit": 200, "pace": pace})["page"]:
            return
    raise AssertionError("no preview")


def _taken(file: Path) -> bytes:
    """A digest of the file, which is then removed, so that the next interface must write it."""
    with file.open("rb") as content:
        digest = hashlib.file_digest(content, "sha1").digest()
    file.unlink()
    return digest
