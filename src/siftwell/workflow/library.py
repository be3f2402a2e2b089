"""The functions and rule sets that a workflow defines, or includes from library files."""

from __future__ import annotations

import graphlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from siftwell.access.confinement import located
from siftwell.errors import Place, SiftwellError, WorkflowError, quoted, raise_all, unknown
from siftwell.sql.definitions import Definitions, UserFunction, measure
from siftwell.sql.expr import Scalar
from siftwell.sql.formula import Formula, fill
from siftwell.sql.formula_parser import is_free_name, names_in, own_calls, size
from siftwell.sql.relation import loosely
from siftwell.steps.quality._rules import Parametric, RuleSet
from siftwell.steps.settings import Expression
from siftwell.workflow import parameters
from siftwell.workflow.document import Document, Setting
from siftwell.workflow.outline import Library
from siftwell.workflow.validation import validated

MAX_FILES = 50


class Function(Parametric):
    """A formula with parameters, which other formulas can call."""

    formula: Expression
    """The result, from the parameters."""


class _Heading(Parametric):
    """A function whose formula is not yet read."""

    formula: Any


class _Written(NamedTuple):
    document: Document
    setting: Setting
    data: Any  # with the parameters put in

    @property
    def place(self) -> Place:
        return self.document.place(self.setting)


def read_definitions(document: Document, own: Library, values: Mapping[str, Scalar]) -> Definitions:
    """Raises one error for all that is wrong with them."""
    reader = _Reader()
    reader.gather(document, own, values)
    with reader.definitions.in_force():
        for stage in (reader.declare_functions, reader.read_functions, reader.measure_functions, reader.read_rule_sets):
            raise_all(reader.errors)
            stage()
    raise_all(reader.errors)
    return reader.definitions


class _Reader:
    def __init__(self) -> None:
        self.definitions = Definitions()
        self.errors: list[SiftwellError] = []
        self._functions: dict[str, _Written] = {}
        self._rule_sets: dict[str, _Written] = {}
        self._files: set[str] = set()

    @contextmanager
    def _at(self, place: Place) -> Iterator[None]:
        try:
            yield
        except SiftwellError as error:
            error.place = error.place or place
            self.errors.append(error)

    def gather(self, document: Document, library: Library, values: Mapping[str, Scalar]) -> None:
        """A library sees no parameters of a workflow, so that it means the same in each."""

        def written(data: Any, *setting: str | int) -> _Written:
            return _Written(document, setting, parameters.filled(document, setting, data, values, self.errors))

        for index, file in enumerate(library.include):
            with self._at((include := written(file, "include", index)).place):
                self._include(located(document.path.parent, include.data))
        for name, data in library.functions.items():
            self._add(self._functions, name.lower(), written(data, "functions", name))
        for name, data in library.rule_sets.items():
            self._add(self._rule_sets, name, written(data, "rule_sets", name))

    def _include(self, path: Path) -> None:
        if "\0" in str(path) or not os.path.isfile(path):
            raise WorkflowError(f"There is no library file {quoted(str(path), 300)}.")
        if (real := os.path.realpath(path)) in self._files:
            return
        self._files.add(real)
        if len(self._files) > MAX_FILES:
            raise WorkflowError(f"A workflow can include at most {MAX_FILES} files.")
        document = Document.open(path)
        self.gather(document, validated(Library, document.data or {}, document, ()), {})

    def _add(self, found: dict[str, _Written], name: str, written: _Written) -> None:
        if (first := found.setdefault(name, written)) is not written:
            self.errors.append(
                WorkflowError(f"{quoted(name)} is already defined ({first.place}).", place=written.place)
            )

    def declare_functions(self) -> None:
        for name, written in self._functions.items():
            with self._at(written.place):
                if not re.fullmatch(r"[^\W\d]\w*", name):
                    raise WorkflowError("The name of a function has letters, digits and underscores.")
                if not is_free_name(name):
                    raise WorkflowError(f"{quoted(name)} already has a meaning in formulas.", "Choose another name.")
                heading = validated(_Heading, written.data, written.document, written.setting)
                place = written.document.place((*written.setting, "formula"))
                self.definitions.functions[name] = UserFunction(name, heading.parameters, heading.defaults, place)

    def read_functions(self) -> None:
        for name, function in self.definitions.functions.items():
            written = self._functions[name]
            with self._at(function.place):
                function.body = validated(Function, written.data, written.document, written.setting).formula
                _check_names(_names(function.body), function.parameters)

    def measure_functions(self) -> None:
        functions = self.definitions.functions
        calls = {function: own_calls(function.body.tree, functions) for function in functions.values()}
        try:
            order = list(graphlib.TopologicalSorter(calls).static_order())
        except graphlib.CycleError as error:
            cycle = error.args[1][::-1]
            path = " → ".join(function.name for function in cycle)
            raise WorkflowError(f"A function cannot call itself: {path}.", place=cycle[0].place) from None
        for function in order:
            with self._at(function.place):
                parts, depth = measure(calls[function])
                function.parts, function.depth = parts + size(function.body.tree), depth + 1
            raise_all(self.errors)  # those that call it would only repeat the error

    def read_rule_sets(self) -> None:
        for name, (document, setting, data) in self._rule_sets.items():
            with self._at(document.place(setting)):
                rule_set = validated(RuleSet, data, document, setting)
                places = [document.place((*setting, "rules", index)) for index in range(len(rule_set.rules))]
                self.definitions.rule_sets[name] = rule_set, places
                names: set[str] = set()
                for index, rule in enumerate(rule_set.rules):
                    if rule.name in names:
                        self.errors.append(
                            WorkflowError(f"Two rules are named {quoted(rule.name)}.", place=places[index])
                        )
                    names.add(rule.name)
                    formulas = {"check": rule.check, "where": rule.where}
                    used = {"unique": rule.unique} | {
                        key: _names(formula) for key, formula in formulas.items() if formula
                    }
                    for key, columns in used.items():
                        with self._at(document.place((*setting, "rules", index, key))):
                            _check_names(columns, rule_set.parameters)


def _names(formula: Formula) -> list[str]:
    return [fill(name, formula.parameters) for name in names_in(formula.tree)]


def _check_names(used: Sequence[str], declared: Sequence[str]) -> None:
    known = set(map(loosely, declared))
    for name in used:
        if loosely(name) not in known:
            raise unknown("parameter", name, declared)
