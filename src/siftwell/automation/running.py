"""A queued run, in its worker."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from siftwell.automation import records
from siftwell.automation.models import Outcome, Output
from siftwell.automation.worker import Cancelled
from siftwell.catalog import database
from siftwell.datasets import storage
from siftwell.runs import run as runs
from siftwell.runs.preview.models import Draft, StepProblem
from siftwell.runs.preview.session import confined, opened
from siftwell.runs.result import GateClosed, Result
from siftwell.runs.workspace import file_errors
from siftwell.steps.context import Stored
from siftwell.workflow.graph import Workflow

_PROGRESS_SECONDS = 0.5


def execute(run_id: int, draft: Draft) -> None:
    confinement, reporter = confined(), _Reporter(run_id)
    files = records.folder(confinement.space_id, run_id)
    options = runs.Options(
        report=files / "report.html",
        watch=reporter.follow,
        space=confinement.space,
        workflow_key=Stored(str(draft.name), draft.document, confinement.space).key,
        trace=True,
        on_phase=reporter.enter,
    )
    gate: list[StepProblem] = []
    try:
        result = runs.run(Workflow.of(opened(draft), draft.parameters), options)
    except GateClosed as closed:
        result, gate = closed.result, StepProblem.all_of(closed)
    finally:
        reporter.over.set()
    with file_errors():
        outcome = _outcome(result, files)
    outcome.problems = gate
    with database.writing() as db:
        records.finish(db, run_id, result.status, outcome, "Stopped by a quality gate." if gate else "Done.")
        records.remove_old_files(db, confinement.space_id, str(draft.name))


class _Reporter:
    def __init__(self, run_id: int) -> None:
        self._run_id = run_id
        self.over = threading.Event()

    def enter(self, phase: str) -> None:
        with database.writing() as db:
            if not records.advance(db, self._run_id, f"{phase.capitalize()}.", publishing=phase == "publishing"):
                raise Cancelled

    def follow(self, progress: Callable[[], float | None]) -> None:
        def report() -> None:
            while not self.over.wait(_PROGRESS_SECONDS):
                with suppress(Exception):  # the engine may close at any moment
                    if (share := progress()) is not None:
                        with database.writing() as db:
                            records.set_progress(db, self._run_id, share)

        threading.Thread(target=report, daemon=True).start()


def _outcome(result: Result, files: Path) -> Outcome:
    own = {step: seconds for step, seconds in result.step_seconds.items() if "/" not in step}
    outputs = []
    for number, written in enumerate(result.outputs):
        size, file = None, Path(written.file)
        if file.is_absolute() and confined().reaches(file) and file.is_file():
            storage.duplicate(file, files / str(number))  # the next run may replace the file itself
            size = file.stat().st_size
        outputs.append(
            Output(number=number, step=written.step, name=_short(written.file), rows=written.rows, bytes=size)
        )
    return Outcome(
        trace=result.trace,
        step_seconds=own,
        shared_seconds=round(max(result.seconds - sum(own.values()), 0), 3),
        sources=[replace(read, file=_short(read.file)) for read in result.sources],
        outputs=outputs,
        rules=result.rules,
        groups=result.groups,
        notes=[replace(note, text=_short(note.text)) for note in result.notes],
        charts=result.charts,
        reports=result.reports,
    )


def _short(text: str) -> str:
    """Files as the workflow names them."""
    confinement = confined()
    for folder in (confinement.import_folder, confinement.export_folder):
        text = text.replace(f"{folder}{os.sep}", "")
    return text
