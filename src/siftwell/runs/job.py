"""Builds a workflow's steps into the queries and deliveries of one attempt."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from siftwell.access import confinement
from siftwell.engines import Answer
from siftwell.errors import Place, SiftwellError, WorkflowError, quoted, raise_all, unknown
from siftwell.formats.reader import Tools
from siftwell.formats.writer import in_proven_types
from siftwell.sql.expr import call
from siftwell.sql.knowledge import Knowledge, Rows
from siftwell.sql.nodes import Node, Scan, ancestry
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation
from siftwell.sql.scope import Scope
from siftwell.steps.base import Action, Step
from siftwell.steps.context import Delivery, Matches, Stored
from siftwell.steps.findings import Findings
from siftwell.workflow.document import Document
from siftwell.workflow.graph import Port, Workflow

T = TypeVar("T")

MAX_DEPTH = 10
MAX_INCLUDED_STEPS = 10_000


class Observation(NamedTuple):
    query: Query
    record: Callable[[Rows, Findings], None]


@dataclass(frozen=True, eq=False)
class Pending:
    step: str
    place: Place | None
    delivery: Delivery
    on_gate: bool


class _Unbuilt(Exception):
    """A step cannot be built in this job: it needs rows and the job only checks, or steps that are left out."""


@dataclass
class _Level:
    """The run's own workflow, or one that a step includes."""

    workflow: Workflow
    key: str
    space: str | None
    tables: Mapping[str, object]
    wanted: Collection[Port]
    outer: _Level | None = None
    prefix: str = ""
    sealed: bool = False
    in_view: bool = False
    step: str = ""  # the one that is being built, without the prefix
    relations: dict[Port, Relation] = field(default_factory=dict)

    @property
    def chain(self) -> list[_Level]:
        return [*self.outer.chain, self] if self.outer else [self]

    def needs(self, step: str) -> set[str]:
        """The steps whose rows this one may read, by their full names."""
        own = {self.prefix + port.step for port in self.workflow.inputs[step]}
        return own | (self.outer.needs(self.outer.step) if self.outer else set())


@dataclass
class Job:
    """The context in which steps are built, and what they asked of it."""

    workflow: Workflow
    knowledge: Knowledge
    tools: Tools
    tables: Mapping[str, object] = field(default_factory=dict)  # given from Python, by step
    wanted: Mapping[str, Port] = field(default_factory=dict)  # to hand back to Python
    sample_rows: int = 0
    workflow_key: str = ""
    own_space: str | None = None
    memory_bytes: int | None = None
    tracing: bool = False
    checking: bool = False
    will_publish: bool = False
    compute: Callable[[Sequence[Query]], list[Answer]] | None = None  # without it, no rows are read
    kept: dict[Hashable, Callable[[], Any]] = field(default_factory=dict)
    sealed: set[str] = field(default_factory=set)  # the steps that include a sealed workflow
    seconds: dict[str, float] = field(default_factory=dict)  # by step, over all plans

    observations: list[Observation] = field(default_factory=list, init=False)
    answered: dict[Observation, Answer] = field(default_factory=dict, init=False)  # beside a step's question
    deliveries: list[Pending] = field(default_factory=list, init=False)
    returns: dict[str, Query] = field(default_factory=dict, init=False)
    gates: list[str] = field(default_factory=list, init=False)
    gathering: dict[str, str] = field(default_factory=dict, init=False)  # the reason, by step
    needs_rows: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        space = confinement.own_space(self.own_space)
        self._level = _Level(self.workflow, self.workflow_key, space, self.tables, self.wanted.values())
        self._only: Collection[str] | None = None
        self._needs: dict[str, set[str]] = {}
        self._on_gate: set[str] = set()
        self._matches: dict[str, Matches] = {}
        self._traced = {"": (self.workflow, self._level.relations)}

    def build(self, only: Collection[str] | None = None) -> None:
        """Raises one error for every problem that shows without reading rows."""
        self.knowledge.checks, self.knowledge.shortcuts_taken = {}, False
        self._only = only
        self._build_level()
        if self.tracing and only is None:
            from siftwell.runs.trace import trace

            trace(self._traced, self._matches, self.wanted.values(), self.observe)

    def _build_level(self) -> None:
        level = self._level
        problems = list(level.workflow.problems)
        for name, step in level.workflow.steps.items():
            level.step = name
            self._needs[self.step] = level.needs(level.step)
            if self.checking and (reason := step.gathering()):
                self.gathers(reason)
            if isinstance(step, Action) and step.on_gate:
                self._on_gate.add(self.step)
            if self._is_asked_for() and all(port in level.relations for port in level.workflow.inputs[level.step]):
                written = level.workflow.document.data["steps"][name]
                try:
                    building = confinement.building(written, level.space, included=level.outer is not None)
                    with self.at(), building, self.timing(self.step):
                        built = self._built(step)
                        level.relations.update({Port(level.step, port): rows for port, rows in built.items()})
                        self._prepare_returns()
                except _Unbuilt:
                    self.needs_rows = True
                except SiftwellError as error:
                    problems.append(error)
        raise_all(problems)

    @contextmanager
    def timing(self, step: str) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        finally:
            self.seconds[step] = self.seconds.get(step, 0) + time.perf_counter() - started

    def _built(self, step: Step) -> Mapping[str, Relation]:
        return step.build(self)

    def _is_asked_for(self) -> bool:
        return self._only is None or any(f"{name}/".startswith(f"{self.step}/") for name in self._only)

    def _prepare_returns(self) -> None:
        for reference, port in self.wanted.items():
            if port.step == self.step and self._level.outer is None:
                with self.at("returned", reference):
                    scope = Scope(self._level.relations[port], self.knowledge)
                    self.returns[reference] = Query(scope.relation(in_proven_types(scope)))

    def up_to_gates(self) -> set[str]:
        """The gates, the actions that are published in spite of them, and all that those depend on."""
        return self._with_all_they_need([*self.gates, *self._on_gate])

    def upstream(self) -> set[str]:
        return self._with_all_they_need([self.step])

    def _with_all_they_need(self, waiting: list[str]) -> set[str]:
        found: set[str] = set()
        while waiting:
            if (step := waiting.pop()) not in found:
                found.add(step)
                waiting += self._needs.get(step, ())
        return found

    def conceal(self, error: SiftwellError) -> None:
        """Take out of an error whatever it says about the inside of a sealed workflow."""
        for problem in error.problems:
            inner = (problem.place and problem.place.step) or ""
            if outer := min((step for step in self.sealed if inner.startswith(f"{step}/")), default=None):
                problem.message = "The view cannot be computed."
                problem.hint = "A designer of its own space can see why."
                problem.place, problem.data = self.workflow.document.place(("steps", outer.partition("/")[0])), None
                problem.args = (problem.message,)

    @property
    def relations(self) -> Mapping[Port, Relation]:
        """At the ports that were built."""
        return self._level.relations

    @property
    def step(self) -> str:
        return self._level.prefix + self._level.step

    @property
    def space(self) -> str | None:
        return self._level.space

    @property
    def given_table(self) -> object | None:
        return self._level.tables.get(self._level.step)

    def input(self, reference: str) -> Relation:
        return self._level.relations[self._level.workflow.port(reference)]

    def is_connected(self, port: str) -> bool:
        return port in self.connected_ports()

    def connected_ports(self) -> list[str]:
        level = self._level
        consumers = [*level.workflow.inputs.values(), level.wanted]
        return list(dict.fromkeys(port.name for ports in consumers for port in ports if port.step == level.step))

    def neighbours(self, port: str | None = None, through: Collection[str] = ()) -> list[Step]:
        workflow = self._level.workflow
        reached, passing_on = [], set[str]()
        for name, step in workflow.steps.items():  # inputs come first
            inputs = workflow.inputs[name]
            if port is None or Port(self._level.step, port) in inputs or any(one.step in passing_on for one in inputs):
                reached.append(step)
                passing_on |= {name} if workflow.document.data["steps"][name]["type"] in through else set()
        return reached

    def path(self, file: str) -> Path:
        self.refuse_in_view("use a file")
        return confinement.located(self._level.workflow.document.path.parent, file)

    def include(
        self,
        document: Path | Stored,
        parameters: Mapping[str, object],
        inputs: Mapping[str, Relation],
        port: str | None,
    ) -> Mapping[str, Relation]:
        outer, knowledge, step = self._level, self.knowledge, self.step
        stored = document if isinstance(document, Stored) else None
        if stored and stored.sealed:
            self.sealed.add(step)
        key = os.path.realpath(document) if isinstance(document, Path) else document.key
        workflow = knowledge.remember((key, repr(parameters)), lambda: _opened(document, parameters, step))
        self._refuse_endless(key, workflow)
        require_sources(workflow, inputs)
        wanted = (
            {port: workflow.port(port)} if port else {name: workflow.output(name) for name in self.connected_ports()}
        )
        self._needs[step] |= {f"{step}/{port.step}" for port in wanted.values()}
        space, sealed = stored.space if stored else outer.space, outer.sealed or step in self.sealed
        in_view = outer.in_view or bool(stored and stored.output)
        inner = self._level = _Level(workflow, key, space, inputs, wanted.values(), outer, f"{step}/", sealed, in_view)
        setting, knowledge.setting = knowledge.setting, ()
        try:
            self._build_level()
        finally:
            self._level, knowledge.setting = outer, setting
        if not all(port in inner.relations for port in wanted.values()):
            raise _Unbuilt
        if port is None and not sealed:  # a view is traced as a source
            self._traced[inner.prefix] = workflow, inner.relations
        return {reference: inner.relations[port] for reference, port in wanted.items()}

    def _refuse_endless(self, key: str, workflow: Workflow) -> None:
        chain = self._level.chain
        keys = [level.key for level in chain]
        if key in keys:
            circle = [*(level.workflow for level in chain[keys.index(key) :]), workflow]
            raise WorkflowError(f"These include each other: {' → '.join(one.document.path.name for one in circle)}.")
        if len(chain) > MAX_DEPTH or len(self._needs) > MAX_INCLUDED_STEPS:
            limits = f"{MAX_DEPTH} deep, with {MAX_INCLUDED_STEPS:,} steps in all"
            raise WorkflowError(f"Workflows and views can include each other {limits}.")

    @contextmanager
    def at(self, *setting: str | int) -> Iterator[None]:
        knowledge, level = self.knowledge, self._level
        outer = knowledge.setting, knowledge.place
        knowledge.setting += setting
        place = level.workflow.document.place(("steps", level.step, *knowledge.setting))
        knowledge.place = replace(place, step=self.step)
        try:
            yield
        except SiftwellError as error:
            error.place = error.place or knowledge.place
            raise
        finally:
            knowledge.setting, knowledge.place = outer

    def ask(self, key: Hashable, *queries: Query) -> list[Answer]:
        if self.compute is None:
            raise _Unbuilt
        answers = self.knowledge.remember("answers", dict[Hashable, list[Answer]])
        if key not in answers:
            # A limit ends a scan early, before the later values have proved their column's type.
            proofs = [Query(_counted(query.relation)) for query in queries if query.limit is not None]
            # What waits to be observed of the same tables is computed too, which saves reading them again.
            read = _scans(queries)
            riders = [one for one in self.observations if one not in self.answered and _scans([one.query]) <= read]
            computed = self.compute([*queries, *(one.query for one in riders), *proofs])
            answers[key] = computed[: len(queries)]
            self.answered.update(zip(riders, computed[len(queries) :], strict=False))
        return answers[key]

    def shared(self, key: Hashable, first: Callable[[], T]) -> T:
        kept: T = self.kept.setdefault(key, cache(first))()
        return kept

    def observe(self, query: Query, record: Callable[[Rows, Findings], None]) -> None:
        self.observations.append(Observation(query, (lambda rows, findings: None) if self._level.sealed else record))

    def gathers(self, reason: str) -> None:
        if not self._level.sealed:
            self.gathering.setdefault(self.step, reason)

    def account(self, matches: Matches) -> None:
        self._matches[self.step] = matches

    def refuse_in_view(self, deed: str) -> None:
        if self._level.in_view:
            raise WorkflowError(f"A view cannot {deed}.", "It only reads the datasets and views of its space.")

    def guard(self) -> None:
        self.refuse_in_view("have a gate")
        self.gates.append(self.step)

    def deliver(self, delivery: Delivery) -> None:
        self.refuse_in_view("change anything")
        if delivery.claim and delivery.claim[0] == "file":
            target = Path(delivery.claim[1])
            confinement.require_reachable(target, target.name, writing=True)
        for other in self.deliveries:
            if delivery.claim and other.delivery.claim == delivery.claim:
                raise WorkflowError(f"The step {quoted(other.step)} writes the same {delivery.claim[0]}.")
            if _one_inside_other(delivery.claim, other.delivery.claim):
                raise WorkflowError(f"This step and {quoted(other.step)} need one name as both a file and a folder.")
        self.deliveries.append(Pending(self.step, self.knowledge.place, delivery, self.step in self._on_gate))


def require_sources(workflow: Workflow, given: Iterable[str]) -> None:
    """Tables can be given only to steps that have no input."""
    sources = [name for name, step in workflow.steps.items() if not step.input_settings]
    if not workflow.problems:
        raise_all(unknown("source", name, sources) for name in given if name not in sources)


def _opened(document: Path | Stored, parameters: Mapping[str, object], step: str) -> Workflow:
    opened = Document.open(document) if isinstance(document, Path) else Document(document.text, Path(document.title))
    workflow = Workflow.of(opened, parameters)
    for problem in workflow.problems:
        if problem.place:
            problem.place = replace(problem.place, step=f"{step}/{problem.place.step}")
    return workflow


def _one_inside_other(*claims: tuple[str, str] | None) -> bool:
    paths = [Path(claim[1]) for claim in claims if claim and claim[0] == "file"]
    return any(outer in inner.parents for outer in paths for inner in paths)


def _scans(queries: Sequence[Query]) -> set[Node]:
    return {node for node in ancestry(query.relation.node for query in queries) if isinstance(node, Scan)}


def _counted(relation: Relation) -> Relation:
    return relation.totals(
        **{f"n{index}": call("count", value) for index, value in enumerate(relation.columns.values())}
    )
