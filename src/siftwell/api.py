"""The Python interface. The command line is a thin layer over it."""

from __future__ import annotations

import datetime as dt
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from siftwell.errors import SiftwellError
from siftwell.runs import run as runs
from siftwell.runs.result import Result
from siftwell.steps.registry import step_class
from siftwell.workflow.document import Document
from siftwell.workflow.graph import Workflow

File: TypeAlias = str | PathLike[str]
Watch: TypeAlias = Callable[[Callable[[], float | None]], None]


def run(
    path: File,
    parameters: Mapping[str, object] | None = None,
    *,
    sources: Mapping[str, object] | None = None,
    outputs: Sequence[str] = (),
    report: File | None = None,
    engine: str = "duckdb",
    memory_limit: str | None = None,
    now: dt.datetime | None = None,
    watch: Watch | None = None,
) -> Result:
    """Run a workflow file.

    `sources` gives pandas, Polars or Arrow tables to source steps, in place of their files.
    `outputs` names the ports (`step` or `step.port`) whose rows the result is to hold.
    `now` is the run time that formulas see. `watch` is called once, with a function that tells progress.

    Raises `WorkflowError` if the workflow is wrong, `DataError` if the data is, and `GateClosed` if a
    quality gate stops the run. All are kinds of `SiftwellError`.
    """
    workflow = Workflow.of(Document.open(Path(path)), parameters or {})
    wanted = [outputs] if isinstance(outputs, str) else outputs
    options = runs.Options(engine, Path(report) if report else None, memory_limit, now, sources or {}, wanted, watch)
    return runs.run(workflow, options)


def check(
    path: File, parameters: Mapping[str, object] | None = None, *, sources: Mapping[str, object] | None = None
) -> list[SiftwellError]:
    """Every problem of a workflow file that shows without reading all its data. Nothing is written."""
    try:
        return list(runs.check(Workflow.of(Document.open(Path(path)), parameters or {}), sources or {}))
    except SiftwellError as error:
        return list(error.problems)


def convert(
    source: File, target: File, *, memory_limit: str | None = None, watch: Watch | None = None, **settings: Any
) -> Result:
    """Turn one file into another. The settings are those of `source`, then those of `export`."""
    reading = step_class("source").model_fields
    steps: dict[str, dict[str, Any]] = {
        "read": {"type": "source", "file": str(source)},
        "write": {"type": "export", "input": "read", "file": str(target)},
    }
    for name, value in settings.items():
        if value is not None:
            steps["read" if name in reading else "write"][name] = value
    for step in steps.values():
        step["file"] = step["file"].replace("${", "$${")  # a name is no parameter
    try:
        workflow = Workflow.of(Document.of({"name": f"Convert {source}", "steps": steps}), {})
        return runs.run(workflow, runs.Options(memory_limit=memory_limit, watch=watch))
    except SiftwellError as error:
        for problem in error.problems:
            problem.place = None  # there is no workflow file to point at
        raise
