"""One attempt at a queued run, in its worker process."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, insert, select, update

from siftwell.access.confinement import shown
from siftwell.automation import dependencies, leases, queues, records, tables
from siftwell.automation.leases import Attempt
from siftwell.automation.models import Outcome, Output
from siftwell.automation.timing import local
from siftwell.automation.worker import Cancelled
from siftwell.catalog import database, events
from siftwell.catalog.tables import publications
from siftwell.datasets import storage
from siftwell.errors import SiftwellError
from siftwell.runs import run as runs
from siftwell.runs.preview.models import Draft, StepProblem
from siftwell.runs.preview.session import confined, opened
from siftwell.runs.result import GateClosed, Result
from siftwell.runs.workspace import Workspace
from siftwell.sql import defaults
from siftwell.steps.context import Intake
from siftwell.storage import kept
from siftwell.workflow import dates
from siftwell.workflow.graph import Workflow
from siftwell.workflow.renaming import lasting_key

_PROGRESS_SECONDS = 0.5


def execute(attempt: Attempt) -> None:
    with database.reading() as db:
        run = _held(db, attempt)
    if attempt.number > 1:
        finish_dead_runs()
    try:
        outcome = None
        while not outcome and not _is_published(run.key):
            outcome = _compute(attempt, run)
    except SiftwellError:
        if attempt.number == 1 or not _is_published(run.key):  # or else an earlier one was finished meanwhile
            raise
    with leases.writing() as db:
        run = _held(db, attempt)
        last_words = "" if outcome else "An earlier attempt had published it. "
        outcome = outcome or Outcome.model_validate(run.outcome)
        last_words += "Stopped by a quality gate." if outcome.problems else "Done."
        records.finish(db, run.id, "stopped" if outcome.problems else "done", outcome, last_words)
        if not outcome.problems:
            dependencies.after_success(db, run)
        records.remove_old_files(db, run.space_id, run.workflow)


def finish_dead_runs() -> None:
    """A new workspace publishes what they had begun to, and removes the rest."""
    Workspace().close()


def _held(db: Connection, attempt: Attempt) -> Row[Any]:
    if run := attempt.held(db):
        return run
    raise Cancelled


def _compute(attempt: Attempt, run: Row[Any]) -> Outcome | None:
    """None if all it did was to finish what another run or attempt had begun to publish."""
    space, files = confined().space, records.folder(run.space_id, run.id)
    reporter = _Reporter(attempt, Intake(dict(run.intake["taken"]), run.intake["only"]))
    with database.reading() as db:
        engine = queues.engine_of(db, run.queue)
    options = runs.Options(
        usual_engine=engine,
        report=files / "report.html",
        now=run.run_time,
        watch=reporter.follow,
        space=space,
        workflow_key=lasting_key(space, run.workflow, run.workflow_id),
        trace=True,
        refresh=run.refresh,
        intake=reporter.intake,
        on_phase=reporter.enter,
        on_ready=reporter.keep,
        key=run.key,
        fence=reporter.fence,
        receipt=(f"{__name__}:receipt", {"catalog": database.address(), "attempt": attempt}),
    )
    document = opened(Draft.model_construct(document=run.document, name=run.workflow))
    try:
        with dates.scheduled_for(local(run.scheduled_for, run.zone)), defaults.setting(events.during_run, run.id):
            result = runs.run(Workflow.of(document, run.parameters), options)
    except GateClosed as closed:
        result = closed.result
    finally:
        reporter.over.set()
    if result.repeated:  # what went out is what an earlier attempt had computed
        with leases.writing() as db:
            records.change(db, _held(db, attempt), [], outcome=run.outcome, batches=run.batches)
        return None
    return _outcome(result, files) if reporter.outcome else None


@contextmanager
def receipt(key: str, entries: Sequence[Mapping[str, Any]], resumed: bool) -> Iterator[list[None]]:
    """The first change of every queued run. Its transaction keeps the lease from being taken until all is out."""
    database.require_address(entries[0]["catalog"])
    attempt = Attempt(*entries[0]["attempt"])
    with defaults.setting(events.during_run, attempt.run_id), database.writing() as db:
        if not resumed:
            _held(db, attempt)
        if not _is_published(key):
            db.execute(insert(publications), {"run": f"{key} receipt", "time": database.now()})
        elif not resumed:
            raise Cancelled
        yield [None]


def _is_published(key: str) -> bool:
    with database.reading() as db:
        return db.scalar(select(publications.c.id).filter_by(run=f"{key} receipt")) is not None


class _Reporter:
    def __init__(self, attempt: Attempt, intake: Intake) -> None:
        self._attempt, self.intake = attempt, intake
        self.over = threading.Event()
        self.outcome: Outcome | None = None

    def keep(self, result: Result) -> None:
        self.outcome = _outcome(result, None)

    def enter(self, phase: str) -> None:
        """Once it is publishing, it cannot be cancelled. Its figures are kept first, in case it is then killed."""
        values = {"publishing": phase == "publishing", "batches": self.intake.taken}
        values |= {"outcome": self.outcome.model_dump(mode="json")} if self.outcome else {}
        with leases.writing() as db:
            records.change(db, _held(db, self._attempt), [records.line(f"{phase.capitalize()}.")], **values)

    def fence(self) -> None:
        with database.reading() as db:
            _held(db, self._attempt)

    def follow(self, progress: Callable[[], float | None]) -> None:
        own = update(tables.runs).filter_by(id=self._attempt.run_id, attempt=self._attempt.number, status="running")

        def report() -> None:
            while not self.over.wait(_PROGRESS_SECONDS):
                with suppress(Exception):  # the engine may close at any moment
                    if (share := progress()) is not None:
                        with leases.writing() as db:
                            db.execute(own.values(progress=share))

        threading.Thread(target=report, daemon=True).start()


def _outcome(result: Result, files: Path | None) -> Outcome:
    """Its files are kept in that folder, if one is given."""
    own = {step: seconds for step, seconds in result.step_seconds.items() if "/" not in step}
    outputs = []
    for number, written in enumerate(result.outputs):
        size, file = None, Path(written.file)
        if files and file.is_absolute() and confined().reaches(file) and file.is_file():
            with suppress(OSError, SiftwellError):  # the run has published, so it must not fail for want of a copy
                storage.duplicate(file, files / str(number))  # the next run may replace the file itself
                kept().save(files / str(number))
                size = file.stat().st_size
        outputs.append(
            Output(number=number, step=written.step, name=shown(written.file), rows=written.rows, bytes=size)
        )
    return Outcome(
        problems=StepProblem.all_of(GateClosed(result)) if result.closed_gates else [],
        trace=result.trace,
        step_seconds=own,
        shared_seconds=round(max(result.seconds - sum(own.values()), 0), 3),
        sources=[replace(read, file=shown(read.file)) for read in result.sources],
        outputs=outputs,
        rules=result.rules,
        groups=result.groups,
        notes=[replace(note, text=shown(note.text)) for note in result.notes],
        charts=result.charts,
        reports=result.reports,
    )
