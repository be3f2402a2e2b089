"""Running and checking workflows."""

from __future__ import annotations

import datetime as dt
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from siftwell.errors import SiftwellError, WorkflowError
from siftwell.runs import run as runs
from siftwell.runs.result import GateClosed, Result
from siftwell.steps.context import Stored
from siftwell.workflow import dates
from siftwell.workflow.document import Document, literal
from siftwell.workflow.graph import Workflow
from siftwell.workflow.validation import Model, validated

File: TypeAlias = str | PathLike[str]
Watch: TypeAlias = Callable[[Callable[[], float | None]], None]


def run(
    path: File | Stored,
    parameters: Mapping[str, object] | None = None,
    *,
    sources: Mapping[str, object] | None = None,
    outputs: Sequence[str] = (),
    report: File | None = None,
    engine: str | None = None,
    memory_limit: str | None = None,
    now: dt.datetime | None = None,
    at: dt.datetime | None = None,
    watch: Watch | None = None,
    space: str | None = None,
    trace: bool = False,
    refresh: bool = False,
) -> Result:
    """Run a workflow file, or one that `Space.workflow` gives.

    `sources` gives pandas, Polars or Arrow tables to source steps, in place of their files.
    `outputs` names the ports (`step` or `step.port`) whose rows the result is to hold.
    `engine` is `duckdb` or `spark`, in place of the workflow's own.
    `now` is the run time that formulas see. `watch` is called once, with a function that tells progress.
    `at` is the time, with its zone, that date parameters count from, if not the run time.
    `space` is where the workflow finds its datasets and views: `SPACE` or `ENVIRONMENT/SPACE`.
    `trace` counts the rows at every port, for `Result.trace` and `Result.balance`.
    `refresh` lets the source steps that have `auto_refresh` refresh their datasets first.

    Raises `WorkflowError` if the workflow is wrong, `DataError` if the data is, and `GateClosed` if a
    quality gate stops the run. All are kinds of `SiftwellError`.
    """
    document, key = _document(path)
    if not isinstance(at or now, dt.datetime | None):
        raise WorkflowError(f"`{'at' if at else 'now'}` must be a datetime.")
    wanted = [outputs] if isinstance(outputs, str) else outputs or ()
    options = runs.Options(
        engine,
        Path(report) if report else None,
        memory_limit,
        now,
        sources or {},
        wanted,
        watch,
        _space_of(path, space),
        key,
        trace=trace,
        refresh=refresh,
    )
    try:
        with dates.scheduled_for(at or now):
            result = runs.run(Workflow.of(document, parameters or {}), options)
    except GateClosed as closed:
        note_outputs(document.path.name, closed.result, options)
        raise
    note_outputs(document.path.name, result, options)
    return result


def note_outputs(workflow: str, result: Result, options: runs.Options) -> None:
    """Where a dataset's rows may have gone, for the receipt of a later erasure."""
    if options.intake.taken and (written := [one.file for one in result.outputs if one.rows]):
        from siftwell.catalog import database, events, names, spaces

        with suppress(SiftwellError), database.writing() as db:  # it has published, so it must not fail now
            targets = [names.storable(os.path.abspath(one) if os.path.exists(one) else one) for one in written]
            events.record(db, spaces.get(db, options.space).id, "rows.written", names.storable(workflow), to=targets)


def check(
    path: File | Stored,
    parameters: Mapping[str, object] | None = None,
    *,
    sources: Mapping[str, object] | None = None,
    space: str | None = None,
    engine: str | None = None,
    at: dt.datetime | None = None,
) -> runs.Checked:
    """Every problem of a workflow file that shows without reading all its data. Nothing is written.

    The list's `notes` name the targets that cannot be written atomically and, for Spark, the steps that gather
    their rows in one place.
    """
    try:
        document, key = _document(path)
        options = runs.Options(engine, tables=sources or {}, space=_space_of(path, space), workflow_key=key)
        with dates.scheduled_for(at):
            return runs.check(Workflow.of(document, parameters or {}), options)
    except SiftwellError as error:
        return runs.Checked(error.problems)


def _document(path: File | Stored) -> tuple[Document, str | None]:
    if isinstance(path, Stored):
        return Document(path.text, Path(path.title)), path.key
    return Document.open(Path(path)), None


def _space_of(path: File | Stored, space: str | None) -> str | None:
    return space or (path.space if isinstance(path, Stored) else None)


def run_steps(name: str, steps: dict[str, dict[str, Any]], options: runs.Options | None = None) -> Result:
    """Run a small workflow that a command has put together. Its settings are taken literally."""
    try:
        workflow = Workflow.of(Document.of({"name": name, "steps": literal(steps)}), {})
        return runs.run(workflow, options or runs.Options())
    except SiftwellError as error:
        for problem in error.problems:
            if problem.place and problem.place.file == "workflow":  # there is no such file to point at
                problem.place = None
        raise


def checked_settings(kind: type[Model], settings: Mapping[str, Any]) -> Model:
    """Settings that a caller gave, with a workflow's messages for those that are wrong."""
    try:
        return validated(
            kind,
            {name: os.fspath(value) if isinstance(value, PathLike) else value for name, value in settings.items()},
            Document.of({}),
            (),
        )
    except SiftwellError as error:
        for problem in error.problems:
            problem.place = None
        raise
