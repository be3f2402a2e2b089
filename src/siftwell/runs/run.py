"""One run of a workflow: plan, compute until every assumption holds, then publish."""

from __future__ import annotations

import datetime as dt
import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Literal, TypeAlias

from siftwell.access import confinement
from siftwell.engines import ENGINES, Answer, Engine, PlanAgain, QueryFailed
from siftwell.engines.attempts import attempt, plans
from siftwell.engines.duckdb import DuckDBEngine
from siftwell.errors import DataError, Overtaken, Place, SiftwellError, WorkflowError, unknown
from siftwell.formats.reader import Tools
from siftwell.runs.job import Job, Observation, Pending, require_sources
from siftwell.runs.limits import memory_bytes
from siftwell.runs.result import GateClosed, Result
from siftwell.runs.sweeper import Sweeper
from siftwell.runs.targets import check_target
from siftwell.runs.workspace import Workspace, file_errors
from siftwell.sql.knowledge import Knowledge
from siftwell.sql.planner import Query
from siftwell.steps.context import LEFTOVERS, REFRESHING, FileDelivery, Intake, StartAgain
from siftwell.steps.findings import Note
from siftwell.workflow.graph import Workflow

_REPORT_ROWS = 50
_FURTHER_ATTEMPTS = 3

_Asker: TypeAlias = Observation | Pending | Query  # the last is one whose rows go back to Python
_Answers: TypeAlias = Mapping[_Asker, Sequence[Answer]]


@dataclass(frozen=True)
class Options:
    engine: str | None = None  # it goes before the workflow's own
    report: Path | None = None
    memory_limit: str | None = None
    now: dt.datetime | None = None
    tables: Mapping[str, object] = field(default_factory=dict)
    outputs: Sequence[str] = ()
    watch: Callable[[Callable[[], float | None]], None] | None = None  # is given a way to ask for progress
    space: str | None = None
    workflow_key: str | None = None  # if it is not the path of the workflow's file
    row_limit: int | None = None  # of the `outputs`
    trace: bool = False
    refresh: bool = False  # whether steps with `auto_refresh` may refresh their datasets
    intake: Intake = field(default_factory=Intake)
    on_phase: Callable[[Literal["computing", "publishing"]], None] = lambda phase: None  # may raise, to stop the run
    on_ready: Callable[[Result], None] = lambda result: None  # all is computed, and nothing is published yet
    receipt: tuple[str, Mapping[str, object]] | None = None  # a publisher and its entry, to go before all others
    key: str | None = None  # the same for every attempt of one run, which is then published once
    fence: Callable[[], None] = lambda: None  # raises if the run may no longer publish
    usual_engine: str | None = None  # for a workflow that names none


class Checked(list[SiftwellError]):
    """The problems of a workflow. `notes` names its targets that cannot be written atomically."""

    def __init__(self, problems: Iterable[SiftwellError] = ()) -> None:
        super().__init__(problems)
        self.notes: list[Note] = []


def check(workflow: Workflow, options: Options) -> Checked:
    """Every problem that shows in the workflow and the start of its files. Nothing is written."""
    from tempfile import TemporaryDirectory

    options = _with_engine(workflow, options)
    # A packed or encrypted file cannot be looked into without a copy.
    with (
        closing(Sweeper()) as sweeper,
        TemporaryDirectory(prefix="siftwell-") as folder,
        closing(DuckDBEngine()) as local,
    ):
        tools = Tools(lambda: Path(folder, os.urandom(8).hex()), local.describe, partial(sweeper.start, Path(folder)))
        job = replace(_job(workflow, options, local, tools), checking=True)
        problems = Checked()
        try:
            job.build()
        except SiftwellError as error:
            job.conceal(error)
            problems += error.problems
        for foreseen in {str(error): error for error in job.knowledge.foreseen}.values():
            job.conceal(foreseen)
            problems.append(foreseen)
        if options.engine == "spark":
            _check_spark(job, problems)
        for pending in job.deliveries:
            if caveat := getattr(pending.delivery, "caveat", None):
                problems.notes.append(Note(pending.step, caveat))
            try:
                with _at(pending.place):
                    pending.delivery.check(lambda target, overwrite: check_target(target, overwrite=overwrite))
            except SiftwellError as error:
                problems.append(error)
    return problems


def _check_spark(job: Job, problems: Checked) -> None:
    from siftwell.engines.spark.session import require_available

    problems.notes += [Note(step, f"Its rows are gathered in one place: {why}.") for step, why in job.gathering.items()]
    try:
        require_available()
    except SiftwellError as error:
        problems.append(error)


def _with_engine(workflow: Workflow, options: Options) -> Options:
    engine = options.engine or workflow.engine or options.usual_engine or ENGINES[0]
    if engine not in ENGINES:
        raise unknown("engine", engine, ENGINES)
    return replace(options, engine=engine)


def run(workflow: Workflow, options: Options) -> Result:
    """One that is overtaken before it has published anything begins again. The queue retries its own runs."""
    options, started = _with_engine(workflow, options), time.perf_counter()
    for _ in range(0 if options.key else _FURTHER_ATTEMPTS):
        with suppress(StartAgain):
            return _attempt(workflow, options, started, is_last=False)
    return _attempt(workflow, options, started, is_last=True)


def _attempt(workflow: Workflow, options: Options, started: float, *, is_last: bool) -> Result:
    memory = memory_bytes(options.memory_limit)
    with (
        _telling_steps(workflow, options),
        file_errors(),
        closing(Sweeper()) as sweeper,
        closing(Workspace(options.key, options.fence, may_stay_local=confinement.current() is None)) as workspace,
        closing(DuckDBEngine(workspace.folder / "spill", memory)) as local,
    ):
        tools = Tools(workspace.scratch_file, local.describe, partial(sweeper.start, workspace.folder))
        tools = replace(tools, join=workspace.join, hold=workspace.hold)
        refreshing, result = None, None
        if options.refresh:
            from siftwell.runs.refresh import before_run
            from siftwell.steps.io._refreshing import Refreshing

            refreshing = Refreshing(before_run, options.intake)
        while result is None:
            job = replace(_job(workflow, options, local, tools), will_publish=True)
            job.shared(REFRESHING, lambda: refreshing)
            try:
                with suppress(StartAgain):
                    result = _Run(job, options, workspace, local).finish(started)
            except Overtaken as error:
                raise error if is_last or workspace.has_begun else StartAgain from None
    if result.closed_gates:
        raise GateClosed(result)
    return result


@contextmanager
def _telling_steps(workflow: Workflow, options: Options) -> Iterator[None]:
    try:
        yield
    except DataError as error:
        blamed = {problem.place and problem.place.step for problem in error.problems}
        for name, step in workflow.steps.items():
            if blamed & {name, None}:
                with suppress(SiftwellError):  # which must not hide the first
                    step.failed(error, options.space, options.tables.get(name))
        raise


def _job(workflow: Workflow, options: Options, local: DuckDBEngine, tools: Tools) -> Job:
    require_sources(workflow, options.tables)
    now = options.now or dt.datetime.now(dt.UTC)
    if not isinstance(now, dt.datetime):
        raise WorkflowError("`now` must be a datetime.")
    now = now.astimezone(dt.UTC).replace(tzinfo=None) if now.tzinfo else now
    return Job(
        workflow,
        Knowledge(now, local.evaluate),
        replace(tools, distributed=options.engine == "spark"),
        options.tables,
        {reference: workflow.port(reference) for reference in options.outputs},
        _REPORT_ROWS if options.report else 0,
        options.workflow_key or os.path.realpath(workflow.document.path),
        options.space,
        memory_bytes(options.memory_limit),
        options.trace,
        kept={Intake: lambda: options.intake},
    )


@contextmanager
def _at(place: Place | None) -> Iterator[None]:
    try:
        yield
    except SiftwellError as error:
        error.place = error.place or place
        raise


class _Run:
    def __init__(self, job: Job, options: Options, workspace: Workspace, local: DuckDBEngine) -> None:
        self._job, self._options, self._workspace = job, options, workspace
        self._local = local
        self._engine: Engine = local
        self._ending = ExitStack()

    def finish(self, started: float) -> Result:
        try:
            self._build()
            if not self._options.key and self._would_undo_recovery():
                return self._only_recovered()
            with self._ending:
                self._start_engine()
                return self._compute_and_publish(started)
        except QueryFailed as failure:
            raise DataError(failure.message, failure.hint, place=failure.place, data=failure.data) from None
        except SiftwellError as error:
            self._job.conceal(error)
            raise

    def _build(self) -> None:
        taken, notes = dict(self._options.intake.taken), len(self._workspace.recovered.notes)
        self._job.build()
        self._join()
        if len(self._workspace.recovered.notes) > notes:  # steps may have seen the catalog before that was finished
            self._options.intake.taken.clear()
            self._options.intake.taken.update(taken)
            raise StartAgain

    def _join(self) -> None:
        if not all(isinstance(pending.delivery, FileDelivery) for pending in self._job.deliveries):
            self._workspace.join()

    def _repeated(self) -> Result:
        result = replace(self._bare_result(), repeated=True)
        result.notes.append(Note("", "An earlier attempt has published this run, so nothing was written again."))
        return result

    def _would_undo_recovery(self) -> bool:
        """Whether it would replace a file that was published just now, from input that is used up."""
        return any(
            pending.delivery.claim in self._workspace.recovered.irreplaceable for pending in self._job.deliveries
        )

    def _only_recovered(self) -> Result:
        result = self._bare_result()
        result.notes.append(Note("", "That is all for this attempt. Run the workflow again for any new batches."))
        return result

    def _start_engine(self) -> None:
        if self._options.engine == "spark":
            from siftwell.engines.spark.engine import SparkEngine

            spark = SparkEngine(self._local, self._workspace.scratch_file, self._workspace.scratch_remote)
            self._engine = self._ending.enter_context(closing(spark))
            self._ending.callback(lambda: [remove() for remove in self._leftovers().values()])
        if self._options.watch:
            self._options.watch(self._engine.progress)

    def _leftovers(self) -> dict[str, Callable[[], None]]:
        return self._job.shared(LEFTOVERS, dict)

    def _compute_and_publish(self, started: float) -> Result:
        report = self._options.report
        staged_report = self._stage_report(report) if report else None
        if self._options.receipt:
            self._workspace.send(*self._options.receipt, lambda outcome: None)
        self._options.on_phase("computing")
        answers = self._compute_to_gate()
        result = self._result(answers)
        for pending in self._job.deliveries:
            if pending.on_gate or not result.closed_gates:
                with _at(pending.place), self._job.timing(pending.step):
                    pending.delivery.finish(pending.step, answers[pending], self._workspace, result)
            elif answers[pending]:  # its notes tell of rows that stay unwritten
                result.notes = [note for note in result.notes if note.step != pending.step]
        result.step_seconds = {step: round(seconds, 3) for step, seconds in self._job.seconds.items()}
        result.seconds = round(time.perf_counter() - started, 3)
        if report and staged_report:
            from siftwell.runs.report import render

            result.report = str(report)
            staged_report.write_text(render(result), encoding="utf-8", errors="replace")
            self._workspace.send_file(report)
        self._options.on_ready(result)
        self._options.on_phase("publishing")
        return self._after_earlier_runs() or self._publish(result)

    def _after_earlier_runs(self) -> Result | None:
        """A result, if finishing a dead run's writes to a database leaves nothing for this one to do."""
        key = self._options.key
        finished = self._workspace.finish_earlier(self._job.workflow_key)
        if any(earlier.key == key or (earlier.same_rows and not key) for earlier in finished):
            return self._repeated()
        if finished and not key and finished[-1].used_up:
            return self._only_recovered()
        if any(earlier.used_up or not key for earlier in finished):
            error = SiftwellError(
                "An earlier run was cut short, and has now been finished. This one has other rows, and wrote none.",
                "If they are new, and not the same with another time in them, run the workflow again.",
            )
            error.retry = key is not None
            raise error
        return None

    def _publish(self, result: Result) -> Result:
        told = {note.text for note in result.notes}
        result.notes += [Note("", text) for text in self._workspace.recovered.notes if text not in told]
        started = time.perf_counter()
        leftovers = self._leftovers().copy()
        self._leftovers().clear()  # if publishing is cut short, the next run needs them
        self._workspace.publish(self._job.workflow_key)
        self._leftovers().update(leftovers)
        result.seconds = round(result.seconds + time.perf_counter() - started, 3)
        return result

    def _stage_report(self, report: Path) -> Path:
        if report.suffix.lower() not in (".html", ".htm"):
            raise WorkflowError("The name of a report ends in .html.", data=Place(str(report)))
        if any(one.delivery.claim == ("file", os.path.realpath(report)) for one in self._job.deliveries):
            raise WorkflowError("A step writes the same file as the report.", data=Place(str(report)))
        return self._workspace.stage(report, overwrite=True)

    def _compute_to_gate(self) -> _Answers:
        """If the bad rows that close a gate also break a later step, the gate is what counts."""
        try:
            return self._compute()
        except DataError:
            if not self._job.gates:
                raise
            answers = self._compute(self._job.up_to_gates())
            if not self._result(answers).closed_gates:
                raise
            return answers

    def _compute(self, only: Collection[str] | None = None) -> _Answers:
        for number in plans():
            with suppress(PlanAgain):
                if number or only or self._job.needs_rows:
                    self._job = replace(self._job, compute=self._attempt)
                    self._job.build(only)
                    self._join()
                queries = self._queries()
                answers = iter(self._attempt([query for some in queries.values() for query in some]))
                computed = {asker: [next(answers) for _ in some] for asker, some in queries.items()}
                return computed | {observation: [answer] for observation, answer in self._job.answered.items()}
        raise AssertionError("plans never run out quietly")

    def _attempt(self, queries: Sequence[Query]) -> list[Answer]:
        return attempt(self._engine, self._job.knowledge, queries)

    def _queries(self) -> dict[_Asker, Sequence[Query]]:
        job = self._job
        queries: dict[_Asker, Sequence[Query]] = {
            one: [one.query] for one in job.observations if one not in job.answered
        }
        queries.update({query: [replace(query, limit=self._options.row_limit)] for query in job.returns.values()})
        for pending in job.deliveries:
            with _at(pending.place):
                queries[pending] = pending.delivery.queries(self._workspace)
        return queries

    def _bare_result(self) -> Result:
        job = self._job
        started = job.knowledge.now.isoformat(timespec="seconds") + "Z"
        result = Result(name=job.workflow.name, engine=str(self._options.engine), started=started)
        result.notes += [Note("", text) for text in self._workspace.recovered.notes]
        return result

    def _result(self, answers: _Answers) -> Result:
        job, result = self._job, self._bare_result()
        for observation in job.observations:
            observation.record(answers[observation][0].rows(), result)
        if not result.closed_gates:
            result.tables = {reference: answers[query][0].arrow() for reference, query in job.returns.items()}
        return result
