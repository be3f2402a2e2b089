"""The steps that a document describes, checked and in the order in which they can be built."""

from __future__ import annotations

import graphlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from siftwell.errors import SiftwellError, WorkflowError, quoted, unknown
from siftwell.sql.definitions import Definitions, current_definitions
from siftwell.sql.expr import Scalar
from siftwell.steps.base import ANY_PORT, MAIN_PORT, Step
from siftwell.steps.registry import step_class
from siftwell.workflow import parameters
from siftwell.workflow.document import Document, Setting
from siftwell.workflow.outline import Outline
from siftwell.workflow.validation import validated

MAX_STEPS = 1000


class Port(NamedTuple):
    step: str
    name: str


@dataclass
class Workflow:
    """`problems` holds whatever is wrong; `steps` only those that could be understood."""

    document: Document
    name: str
    engine: str | None = None
    steps: dict[str, Step] = field(default_factory=dict)
    inputs: dict[str, list[Port]] = field(default_factory=dict)
    problems: list[SiftwellError] = field(default_factory=list)
    _classes: dict[str, type[Step] | None] = field(default_factory=dict)

    @classmethod
    def of(cls, document: Document, given: Mapping[str, object]) -> Workflow:
        if not isinstance(document.data, dict):
            raise WorkflowError("This is not a workflow: it has no `steps`.", place=document.place(()))
        outline = validated(Outline, document.data, document, ())
        if not 0 < len(outline.steps) <= MAX_STEPS:
            raise WorkflowError(f"A workflow has from 1 to {MAX_STEPS:,} steps.", place=document.place(("steps",)))
        values = parameters.resolve(document, outline.parameters, given)
        workflow = cls(document, outline.name or document.path.stem, outline.engine)
        workflow._classes = {name: workflow._class_of(name, settings) for name, settings in outline.steps.items()}
        with _definitions(document, outline, values).in_force():
            for name, settings in outline.steps.items():
                workflow._add(name, settings, values)
        workflow._sort()
        return workflow

    def port(self, reference: str) -> Port:
        """What `step` or `step.port` refers to."""
        step, dot, name = (reference, "", "") if reference in self._classes else reference.rpartition(".")
        if step not in self._classes:
            raise unknown("step", step or name, self._classes)
        port = Port(step, name if dot else MAIN_PORT)
        kind = self._classes[step]
        if kind is None or port.name in kind.ports or ANY_PORT in kind.ports:
            return port
        if not kind.ports:
            raise WorkflowError(f"The step {quoted(step)} has no output.")
        if not dot:
            choices = ", ".join(f"{step}.{name}" for name in kind.ports)
            raise WorkflowError(f"The step {quoted(step)} has several outputs.", f"Choose one of {choices}.")
        raise unknown("port", name, kind.ports)

    def output(self, name: str) -> Port:
        """The `output` step of this name. If there is just one, it needs no name."""
        outputs = [step for step, kind in self._classes.items() if kind is step_class("output")]
        if name in outputs or (name == MAIN_PORT and len(outputs) == 1):
            return Port(name if name in outputs else outputs[0], MAIN_PORT)
        if name == MAIN_PORT:
            choices = f"Choose one as a port: {', '.join(outputs)}." if outputs else None
            raise WorkflowError(f"{self.document.path.name} has {len(outputs) or 'no'} `output` steps.", choices)
        raise unknown("output", name, outputs)

    def _report(self, error: SiftwellError, *setting: str | int) -> None:
        error.place = error.place or self.document.place(("steps", *setting))
        self.problems.append(error)

    def _class_of(self, name: str, settings: Any) -> type[Step] | None:
        try:
            if not isinstance(settings, dict) or not isinstance(settings.get("type"), str):
                raise WorkflowError("The setting `type` is missing.")
            return step_class(settings["type"])
        except WorkflowError as error:
            self._report(error, name, "type")
            return None

    def _add(self, name: str, written: Any, values: Mapping[str, Scalar]) -> None:
        if (kind := self._classes[name]) is None:
            return
        unfilled: list[SiftwellError] = []
        settings = parameters.filled(self.document, ("steps", name), written, values, unfilled)
        del settings["type"]
        self.problems += unfilled
        self.inputs[name] = []
        complete = not unfilled
        for pattern in kind.input_settings:
            for setting, reference in _references(settings, pattern.split(".")):
                try:
                    self.inputs[name].append(self.port(reference))
                except WorkflowError as error:
                    self._report(error, name, *setting)
                    complete = False
        check = partial(validated, kind, settings, self.document, ("steps", name))
        try:
            step = check()
        except SiftwellError as error:
            self.problems += error.problems
            # If only formulas are at fault, building the step can still show what is wrong with the others.
            try:
                with replace(current_definitions(), deferring=True).in_force():
                    step = check()
            except SiftwellError:
                return
        if complete:
            self.steps[name] = step

    def _sort(self) -> None:
        """Put inputs first, and otherwise keep the document's order."""
        needs = {name: [port.step for port in ports] for name, ports in self.inputs.items()}
        try:
            graphlib.TopologicalSorter(needs).prepare()
        except graphlib.CycleError as error:
            cycle = error.args[1]
            self._report(WorkflowError(f"The steps form a cycle: {' → '.join(cycle)}."), cycle[0])
        ordered: dict[str, Step] = {}
        while (
            ready := next(
                (name for name in self.steps if name not in ordered and ordered.keys() >= set(needs[name])), None
            )
        ) is not None:
            ordered[ready] = self.steps[ready]
        self.steps = ordered


def _definitions(document: Document, outline: Outline, values: Mapping[str, Scalar]) -> Definitions:
    if not (outline.include or outline.functions or outline.rule_sets):
        return Definitions()
    from siftwell.workflow.library import read_definitions

    return read_definitions(document, outline, values)


def _references(value: Any, pattern: list[str], setting: Setting = ()) -> Iterator[tuple[Setting, str]]:
    """The inputs that a step's settings name at one of its `input_settings`."""
    if isinstance(value, str | int):
        yield setting, str(value)
    elif pattern and isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if pattern[0] in ("*", key):
                yield from _references(item, pattern[1:], (*setting, key))
