"""One run of a workflow: plan, compute until every assumption holds, then publish."""

from __future__ import annotations

import datetime as dt
import os
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from siftwell.engines import Answer, Engine, PlanAgain, QueryFailed
from siftwell.engines.duckdb import DuckDBEngine
from siftwell.errors import DataError, Place, SiftwellError, WorkflowError, raise_all, unknown
from siftwell.formats.reader import Tools
from siftwell.runs.job import Job
from siftwell.runs.limits import memory_bytes
from siftwell.runs.result import GateClosed, Result
from siftwell.runs.workspace import Workspace, check_target
from siftwell.sql.knowledge import Knowledge, Rows
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation
from siftwell.steps.base import Action
from siftwell.steps.findings import Note, Written
from siftwell.workflow.graph import Workflow

ENGINES = ("duckdb", "spark")
_REPORT_ROWS = 50
_MOST_PLANS = 20_000  # each one learns something, so only a fault in Siftwell could use them up


@dataclass(frozen=True)
class Options:
    engine: str = "duckdb"
    report: Path | None = None
    memory_limit: str | None = None
    now: dt.datetime | None = None
    tables: Mapping[str, object] = field(default_factory=dict)
    outputs: Sequence[str] = ()
    watch: Callable[[Callable[[], float | None]], None] | None = None  # is given a way to ask for progress


def check(workflow: Workflow, tables: Mapping[str, object]) -> Sequence[SiftwellError]:
    """Every problem that shows in the workflow and the start of its files. Nothing is written."""
    from tempfile import TemporaryDirectory

    # A packed or encrypted file cannot be looked into without a copy.
    with TemporaryDirectory(prefix="siftwell-") as folder, closing(DuckDBEngine()) as local:
        job = _job(workflow, Options(tables=tables), local, lambda: Path(folder, os.urandom(8).hex()))
        problems: list[SiftwellError] = []
        try:
            job.build()
        except SiftwellError as error:
            problems += error.problems
        for delivery in job.deliveries:
            try:
                with _at(delivery.place):
                    check_target(delivery.file.target, overwrite=delivery.file.overwrite)
            except SiftwellError as error:
                problems.append(error)
    return problems


def run(workflow: Workflow, options: Options) -> Result:
    if options.engine not in ENGINES:
        raise unknown("engine", options.engine, ENGINES)
    started = time.perf_counter()
    memory = memory_bytes(options.memory_limit)
    try:
        with closing(Workspace()) as workspace, closing(DuckDBEngine(workspace.folder / "spill", memory)) as local:
            result = _Run(workflow, options, workspace, local).finish(started)
    except OSError as error:
        place = Place(os.fsdecode(error.filename)) if error.filename else None
        raise SiftwellError(f"{error.strerror or error}.", data=place) from None
    if result.closed_gates:
        raise GateClosed(result)
    return result


def _job(workflow: Workflow, options: Options, local: DuckDBEngine, scratch_file: Callable[[], Path]) -> Job:
    sources = [name for name, step in workflow.steps.items() if not step.input_settings]
    if not workflow.problems:
        raise_all(unknown("source", name, sources) for name in options.tables if name not in sources)
    now = options.now or dt.datetime.now(dt.UTC)
    now = now.astimezone(dt.UTC).replace(tzinfo=None) if now.tzinfo else now
    return Job(
        workflow,
        Knowledge(now, local.evaluate),
        Tools(scratch_file, local.describe),
        options.tables,
        {reference: workflow.port(reference) for reference in options.outputs},
        _REPORT_ROWS if options.report else 0,
    )


@contextmanager
def _at(place: Place | None) -> Iterator[None]:
    try:
        yield
    except SiftwellError as error:
        error.place = error.place or place
        raise


class _Run:
    def __init__(self, workflow: Workflow, options: Options, workspace: Workspace, local: DuckDBEngine) -> None:
        self._options, self._workspace = options, workspace
        self._job = _job(workflow, options, local, workspace.scratch_file)
        self._job.build()
        self._engine: Engine = local
        if options.engine == "spark":
            from siftwell.engines.spark import SparkEngine

            self._engine = SparkEngine(local, workspace.folder)
        if options.watch:
            options.watch(self._engine.progress)

    def finish(self, started: float) -> Result:
        report = self._options.report
        staged_report = self._stage_report(report) if report else None
        answers = self._compute_to_gate()
        result = self._result(answers)
        targets = []
        for delivery in self._job.deliveries:
            if delivery.on_gate or not result.closed_gates:
                file, rows = delivery.file, answers[delivery.step].count
                with _at(delivery.place):
                    file.writing.finish(self._workspace.stage(file.target, overwrite=file.overwrite), rows)
                result.outputs.append(Written(delivery.step, str(file.target), rows))
                targets.append(file.target)
            else:
                result.notes = [note for note in result.notes if note.step != delivery.step]
        result.seconds = round(time.perf_counter() - started, 3)
        if report and staged_report:
            from siftwell.runs.report import render

            result.report = str(report)
            staged_report.write_text(render(result), encoding="utf-8", errors="replace")
            targets.append(report)
        self._workspace.publish(targets)
        return result

    def _stage_report(self, report: Path) -> Path:
        if report.suffix.lower() not in (".html", ".htm"):
            raise WorkflowError("The name of a report ends in .html.", data=Place(str(report)))
        if any(os.path.realpath(report) == os.path.realpath(one.file.target) for one in self._job.deliveries):
            raise WorkflowError("A step writes the same file as the report.", data=Place(str(report)))
        return self._workspace.stage(report, overwrite=True)

    def _compute_to_gate(self) -> dict[object, Answer]:
        """If the bad rows that close a gate also break a later step, the gate is what counts."""
        try:
            return self._compute()
        except DataError:
            job = self._job
            if not job.gates:
                raise
            steps = job.workflow.steps.items()
            marked = [name for name, step in steps if isinstance(step, Action) and step.on_gate]
            only = job.workflow.upstream([*job.gates, *marked])
            answers = self._compute(only)
            if not self._result(answers).closed_gates:
                raise
            return answers

    def _compute(self, only: Collection[str] | None = None) -> dict[object, Answer]:
        for attempt in range(_MOST_PLANS):
            with suppress(PlanAgain):
                if attempt or only or self._job.needs_rows:
                    self._job = replace(self._job, compute=self._attempt)
                    self._job.build(only)
                queries = self._queries()
                return dict(zip(queries, self._attempt(list(queries.values())), strict=True))
        raise SiftwellError("The run did not settle on a plan. This is a fault in Siftwell.")

    def _attempt(self, queries: Sequence[Query]) -> list[Answer]:
        """The answers, if all that the plan assumes holds. Otherwise it learns, and raises `PlanAgain`."""
        checks = list(self._job.knowledge.checks.values())
        try:
            answers = self._engine.compute([*(check.query for check in checks), *queries])
        except QueryFailed as failure:
            self._learn(failure)
            raise PlanAgain from None
        outcomes = [check.holds(answer.rows()) for check, answer in zip(checks, answers, strict=False)]
        if not all(outcomes):
            raise PlanAgain
        self._job.knowledge.checks.clear()
        return answers[len(checks) :]

    def _queries(self) -> dict[object, Query]:
        """By what they answer: an observation, the name of a delivering step, or a query to return."""
        job = self._job
        queries: dict[object, Query] = {observation: observation.query for observation in job.observations}
        queries.update({query: query for query in job.returns.values()})
        for delivery in job.deliveries:
            with _at(delivery.place):
                staged = self._workspace.stage(delivery.file.target, overwrite=delivery.file.overwrite)
            queries[delivery.step] = Query(delivery.file.writing.relation, delivery.file.writing.output(staged))
        return queries

    def _learn(self, failure: QueryFailed | PlanAgain) -> None:
        """Looking into one alarm may set off another, further up. That one is then dealt with first."""
        while isinstance(failure, QueryFailed):
            try:
                if self._job.knowledge.answer_alarm(failure.detail, self._ask):
                    return
            except (QueryFailed, PlanAgain) as earlier:
                failure = earlier
            else:
                raise failure

    def _ask(self, relations: list[Relation]) -> list[Rows]:
        return [answer.rows() for answer in self._engine.compute([Query(relation) for relation in relations])]

    def _result(self, answers: Mapping[object, Answer]) -> Result:
        job = self._job
        started = job.knowledge.now.isoformat(timespec="seconds") + "Z"
        result = Result(name=job.workflow.name, engine=self._options.engine, started=started)
        for target in self._workspace.completed:
            result.notes.append(Note("", f"Finished publishing {target} for an earlier run that was cut short."))
        for observation in job.observations:
            observation.record(answers[observation].rows(), result)
        if not result.closed_gates:
            result.tables = {reference: answers[query].arrow() for reference, query in job.returns.items()}
        return result
