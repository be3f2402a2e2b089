"""Builds the part of a workflow that is looked at. It has no way to publish, so no action can happen."""

from __future__ import annotations

import datetime as dt
import os
import time
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from siftwell.access.confinement import Confinement, current
from siftwell.datasets.reading import StoredColumn
from siftwell.engines import Answer, PlanAgain
from siftwell.engines.attempts import attempt, plans
from siftwell.engines.duckdb import DuckDBEngine
from siftwell.errors import DataError, Place, SiftwellError, WorkflowError, quoted, raise_all
from siftwell.formats.reader import Tools
from siftwell.runs.job import Job
from siftwell.runs.limits import memory_bytes
from siftwell.runs.preview import checkpoints
from siftwell.runs.preview.cache import Kept, Sources, digest, find, folder
from siftwell.runs.preview.models import Draft, SettingPlace
from siftwell.runs.sweeper import Sweeper
from siftwell.runs.workspace import file_errors
from siftwell.sql.expr import Expr, Operand
from siftwell.sql.knowledge import Ask, Knowledge, Rows
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation
from siftwell.sql.tables import Input, ParquetFile
from siftwell.sql.text.origin import Evidence
from siftwell.steps.base import Action, Step
from siftwell.steps.context import Glimpse, Stored
from siftwell.steps.findings import Findings
from siftwell.workflow.document import Document, Setting
from siftwell.workflow.graph import Port, Workflow
from siftwell.workflow.renaming import lasting_key

T = TypeVar("T")
_QUICK_SECONDS = 0.3
DATABASE_ROWS = 50_000  # of each table, or every edit would have its database send them all


Given = Mapping[str, Stored | Path]  # a view or a Parquet file, in place of the source step of that name


class _Document(Document):
    """Its places lead to a form's field, as well as to a line."""

    def place(self, setting: Setting) -> Place:
        return SettingPlace(**vars(super().place(setting)), setting=setting)


def confined() -> Confinement:
    confinement = current()
    assert confinement, "a preview is always made for somebody"
    return confinement


def opened(draft: Draft) -> Document:
    return _Document(draft.document.encode(errors="replace"), Path(draft.name or "workflow"))


class _Knowledge(Knowledge):
    may_stop = False

    def alarm(self, shown: Operand, handler: Callable[[str, Ask], None]) -> Expr:
        self.may_stop = True
        return super().alarm(shown, handler)

    def remembering(self, key: Hashable, first: Callable[[], T]) -> Callable[[], T]:
        is_lasting = isinstance(key, StoredColumn) and first is Evidence
        return super().remembering(key, partial(_lasting, key, first) if is_lasting else first)


@lru_cache(maxsize=500)
def _lasting(key: Hashable, first: Callable[[], Any]) -> Any:
    """A worker surveys a dataset's column once, and not again for each preview."""
    return first()


@dataclass
class _Job(Job):
    identify: Callable[[str], str] = field(kw_only=True)  # a step, by all that it depends on
    sources: Sources = field(default_factory=Sources)
    states: dict[str, str | None] = field(default_factory=dict)  # of the sources, when each set was first known
    askers: set[str] = field(default_factory=set)  # the steps that need rows in order to be built

    @property
    def is_slow(self) -> bool:
        return sum(self.seconds.get(step, 0) for step in self.askers) > _QUICK_SECONDS

    def datasets(self) -> dict[tuple[str, ...], Callable[[], Any]]:
        return {key[1:]: read for key, read in self.kept.items() if isinstance(key, tuple) and key[0] == "dataset"}

    def read_so_far(self) -> Kept:
        sources = self.sources.model_copy(update={"datasets": [*self.sources.datasets, *self.datasets()]}, deep=True)
        key = repr([sorted(set(map(str, one))) for one in (sources.spaces, sources.datasets, sources.files)])
        if key not in self.states:
            self.states[key] = sources.state()
        return Kept(sources=sources, state=self.states[key])

    def ask(self, key: Hashable, *queries: Query) -> list[Answer]:
        if self.compute:
            self.read_so_far()
            self.askers.add(self.step.partition("/")[0])
        return super().ask(key, *queries)

    def _built(self, step: Step) -> Mapping[str, Relation]:
        if self._level.outer or not step.input_settings or isinstance(step, Action):
            return step.build(self)
        key, started = digest("checkpoint", self.identify(self.step)), time.perf_counter()
        kept = find(key, checkpoints.Checkpoint)
        if not kept or not kept.ports.keys() >= set(self.connected_ports()):
            ports = step.build(self)
            seconds = self.seconds.get(self.step, 0) + time.perf_counter() - started
            is_slow = self.step in self.askers and seconds >= checkpoints.SLOW_SECONDS
            if not (is_slow and self.compute and checkpoints.can_keep(ports)):
                return ports
            try:
                kept = checkpoints.keep(key, ports, self.read_so_far(), self.compute, self.tools.scratch_file)
            except DataError:  # it may be at a port that nobody looks at
                return ports
        self.askers.discard(self.step)
        self.sources.files += kept.sources.files
        self.sources.spaces += kept.sources.spaces
        self.sources.datasets += kept.sources.datasets
        self.sources.saved_workflows |= kept.sources.saved_workflows
        return kept.relations()

    def _prepare_returns(self) -> None:
        pass

    def _is_asked_for(self) -> bool:
        return self._level.outer is not None or super()._is_asked_for()

    def observe(self, query: Query, record: Callable[[Rows, Findings], None]) -> None:
        pass

    def path(self, file: str) -> Path:
        path = super().path(file)
        self.sources.files.append(str(path))
        return path

    def include(
        self,
        document: Path | Stored,
        parameters: Mapping[str, object],
        inputs: Mapping[str, Relation],
        port: str | None,
    ) -> Mapping[str, Relation]:
        if isinstance(document, Stored):
            self.sources.spaces.append(document.space)
            self.sources.saved_workflows |= document.output is None
        return super().include(document, parameters, inputs, port)


class Session:
    def __init__(self, job: _Job, engine: DuckDBEngine) -> None:
        self.job, self.workflow, self._engine = job, job.workflow, engine
        self.knowledge = job.knowledge

    @property
    def may_stop(self) -> bool:
        """Whether some value could stop the plan, or disprove it."""
        return isinstance(self.knowledge, _Knowledge) and self.knowledge.may_stop

    def batches(self) -> dict[Input, object]:
        """For each table that is a batch, what decides its rows: its stored file and its dataset's schema."""
        return {
            ParquetFile(link): (contents.batches[number].stored_as, contents.dataset.schema)
            for contents in (read() for read in self.job.datasets().values())
            for number, link in contents.held.items()
        }

    def first_rows_only(self, step: str) -> int | None:
        """How many rows were read of a database's table that this step depends on, if it has more."""
        glimpse = self.job.shared(Glimpse, Glimpse)
        return glimpse.rows if {one.partition("/")[0] for one in glimpse.cut} & upstream(self.workflow, step) else None

    def port(self, reference: str) -> Port:
        return shown_port(self.workflow, reference)

    def compute(self, *queries: Query) -> list[Answer]:
        return attempt(self._engine, self.knowledge, queries)

    def build(self, steps: Collection[str], ports: Sequence[Port] = (), *, rows: bool = True) -> list[SiftwellError]:
        """As many of these steps as can be built, and the problems of all steps."""

        def ask(queries: Sequence[Query]) -> list[Answer]:
            return self.compute(*queries)

        wanted = {".".join(port): port for port in ports}
        self.job = replace(self.job, wanted=wanted, compute=ask if rows else None, checking=not rows)
        try:
            self.job.build(steps)
        except SiftwellError as error:
            self.job.conceal(error)
            return list(error.problems)
        return []

    def settled(self, work: Callable[[], T]) -> T:
        """The work builds what it needs, since it is done again whenever an assumption fails."""
        for _ in plans():
            with suppress(PlanAgain):
                return work()
        raise AssertionError("plans never run out quietly")

    def at_port(self, port: Port, work: Callable[[Relation], T]) -> T:
        steps = upstream(self.workflow, port.step)

        def build_and_work() -> T:
            problems = self.build(steps, [port])
            raise_all(problem for problem in problems if step_of(problem, self.workflow) in steps)
            if port not in self.job.relations:
                raise_all(problems)
                raise WorkflowError(f"The step {quoted(port.step)} has no output {quoted(port.name)}.")
            return work(self.job.relations[port])

        return self.settled(build_and_work)


@contextmanager
def session(draft: Draft, given: Given, workflow: Workflow | None = None, *, whole: bool = False) -> Iterator[Session]:
    space = confined().space
    workflow = workflow or Workflow.of(opened(draft), draft.parameters)
    memory = memory_bytes(None)
    with (
        file_errors(),
        closing(Sweeper()) as sweeper,
        TemporaryDirectory(dir=folder()) as scratch,
        closing(DuckDBEngine(Path(scratch, "spill"), memory)) as engine,
    ):
        tools = Tools(
            lambda: Path(scratch, os.urandom(8).hex()), engine.describe, partial(sweeper.start, Path(scratch))
        )
        knowledge = _Knowledge(dt.datetime.now(dt.UTC).replace(tzinfo=None), engine.evaluate)
        tables = {step: _table(one, engine) for step, one in given.items()}
        key = lasting_key(space, str(workflow.document.path))
        glimpse = Glimpse(None if whole else DATABASE_ROWS)
        job = _Job(
            workflow,
            knowledge,
            tools,
            tables,
            workflow_key=key,
            own_space=space,
            memory_bytes=memory,
            kept={Glimpse: lambda: glimpse},
            identify=lambda step: digest(identity(workflow, step, draft, given), glimpse.rows if glimpse.cut else None),
        )
        job.sources.spaces.append(space)
        opened_session = Session(job, engine)
        try:
            yield opened_session
        except SiftwellError as error:
            opened_session.job.conceal(error)
            raise


def _table(given: Stored | Path, engine: DuckDBEngine) -> Stored | Relation:
    if isinstance(given, Stored):
        return given
    return Relation.stored(ParquetFile(given), dict(engine.describe(ParquetFile(given))), given.stat().st_size / 40)


def identity(workflow: Workflow, step: str, draft: Draft, given: Given) -> str:
    """A hash of what the step depends on, which a change elsewhere in the document leaves as it is."""
    data, steps = workflow.document.data, upstream(workflow, step)
    used = {name: settings for name, settings in data["steps"].items() if name in steps}
    # A connected port can change its step: a source then rejects lines instead of stopping.
    connected = {one for ports in workflow.inputs.values() for one in ports if one.step in steps and one.name != "rows"}
    rest = {name: value for name, value in data.items() if name not in ("steps", "layout")}
    return digest(step, used, sorted(connected), rest, draft.parameters, draft.name, given, confined())


def shown_port(workflow: Workflow, reference: str) -> Port:
    if isinstance(workflow.steps.get(reference), Action) and workflow.inputs[reference]:
        return workflow.inputs[reference][0]
    return workflow.port(reference)


def upstream(workflow: Workflow, step: str) -> set[str]:
    """The step, and all that it depends on."""
    found: set[str] = set()
    waiting = [step]
    while waiting:
        if (step := waiting.pop()) not in found:
            found.add(step)
            waiting += [port.step for port in workflow.inputs.get(step, ())]
    return found


def step_of(problem: SiftwellError, workflow: Workflow) -> str | None:
    step = problem.place.step if problem.place else None
    return step if not step or step in workflow.document.data["steps"] else step.partition("/")[0]
