"""Builds a workflow's steps into the queries and deliveries of one attempt."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from siftwell.engines import Answer
from siftwell.errors import Place, SiftwellError, WorkflowError, quoted, raise_all
from siftwell.formats.reader import Tools
from siftwell.formats.writer import in_proven_types
from siftwell.sql.expr import call
from siftwell.sql.knowledge import Knowledge, Rows
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation
from siftwell.sql.scope import Scope
from siftwell.steps.base import Action
from siftwell.steps.context import FileDelivery
from siftwell.steps.findings import Findings
from siftwell.workflow.graph import Port, Workflow


class Observation(NamedTuple):
    query: Query
    record: Callable[[Rows, Findings], None]


class Delivery(NamedTuple):
    step: str
    place: Place | None
    file: FileDelivery
    on_gate: bool


class _NeedsRows(Exception):
    """A step asked a question of a job that only checks."""


@dataclass
class Job:
    """The context in which steps are built, and what they asked of it."""

    workflow: Workflow
    knowledge: Knowledge
    tools: Tools
    tables: Mapping[str, object] = field(default_factory=dict)  # given from Python, by step
    wanted: Mapping[str, Port] = field(default_factory=dict)  # to hand back to Python
    sample_rows: int = 0
    compute: Callable[[Sequence[Query]], list[Answer]] | None = None  # without it, no rows are read

    step: str = field(default="", init=False)
    relations: dict[Port, Relation] = field(default_factory=dict, init=False)
    observations: list[Observation] = field(default_factory=list, init=False)
    deliveries: list[Delivery] = field(default_factory=list, init=False)
    returns: dict[str, Query] = field(default_factory=dict, init=False)
    gates: list[str] = field(default_factory=list, init=False)
    needs_rows: bool = field(default=False, init=False)

    def build(self, only: Collection[str] | None = None) -> None:
        """Raises one error for every problem that shows without reading rows."""
        problems = list(self.workflow.problems)
        self.knowledge.checks, self.knowledge.shortcuts_taken = {}, False
        for name, step in self.workflow.steps.items():
            self.step = name
            ready = all(port in self.relations for port in self.workflow.inputs[self.step])
            if ready and (only is None or self.step in only):
                try:
                    with self.at():
                        built = step.build(self)
                        self.relations.update({Port(name, port): rows for port, rows in built.items()})
                        self._prepare_returns()
                except _NeedsRows:
                    self.needs_rows = True
                except SiftwellError as error:
                    problems.append(error)
        raise_all(problems)

    def _prepare_returns(self) -> None:
        for reference, port in self.wanted.items():
            if port.step == self.step:
                with self.at("returned", reference):
                    scope = Scope(self.relations[port], self.knowledge)
                    self.returns[reference] = Query(scope.relation(in_proven_types(scope)))

    @property
    def given_table(self) -> object | None:
        return self.tables.get(self.step)

    def input(self, reference: str) -> Relation:
        return self.relations[self.workflow.port(reference)]

    def is_connected(self, port: str) -> bool:
        consumers = [*self.workflow.inputs.values(), self.wanted.values()]
        return any(Port(self.step, port) in ports for ports in consumers)

    def path(self, file: str) -> Path:
        return self.workflow.document.path.parent / os.path.expanduser(file)

    @contextmanager
    def at(self, *setting: str | int) -> Iterator[None]:
        knowledge = self.knowledge
        outer = knowledge.setting, knowledge.place
        knowledge.setting += setting
        knowledge.place = self.workflow.document.place(("steps", self.step, *knowledge.setting))
        try:
            yield
        except SiftwellError as error:
            error.place = error.place or knowledge.place
            raise
        finally:
            knowledge.setting, knowledge.place = outer

    def ask(self, key: Hashable, *queries: Query) -> list[Answer]:
        if self.compute is None:
            raise _NeedsRows
        answers = self.knowledge.remember("answers", dict[Hashable, list[Answer]])
        if key not in answers:
            # A limit ends a scan early, before the later values have proved their column's type.
            proofs = [Query(_counted(query.relation)) for query in queries if query.limit is not None]
            answers[key] = self.compute([*queries, *proofs])[: len(queries)]
        return answers[key]

    def observe(self, query: Query, record: Callable[[Rows, Findings], None]) -> None:
        self.observations.append(Observation(query, record))

    def guard(self) -> None:
        self.gates.append(self.step)

    def deliver(self, delivery: FileDelivery) -> None:
        for other in self.deliveries:
            if os.path.realpath(other.file.target) == os.path.realpath(delivery.target):
                raise WorkflowError(f"The step {quoted(other.step)} writes the same file.")
        step = self.workflow.steps[self.step]
        on_gate = isinstance(step, Action) and step.on_gate
        self.deliveries.append(Delivery(self.step, self.knowledge.place, delivery, on_gate))


def _counted(relation: Relation) -> Relation:
    return relation.totals(
        **{f"n{index}": call("count", value) for index, value in enumerate(relation.columns.values())}
    )
