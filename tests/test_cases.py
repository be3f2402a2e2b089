"""Every case of every step and function, on each engine."""

import pytest
from harness import CASES, check_function_case, check_step_case, load_cases

from siftwell.formats.delimited import head
from siftwell.sql.functions import FUNCTIONS
from siftwell.steps.registry import step_types

STEPS = {path.stem: load_cases(path) for path in sorted(CASES.glob("steps/*.yaml"))}
FORMULAS = {name: cases for path in sorted(CASES.glob("functions/*.yaml")) for name, cases in load_cases(path).items()}

each_step_case = pytest.mark.parametrize(
    ("kind", "case"),
    [pytest.param(kind, case, id=f"{kind}: {name}") for kind, cases in STEPS.items() for name, case in cases.items()],
)
each_function_case = pytest.mark.parametrize(
    ("name", "case"),
    [pytest.param(name, case, id=f"{name}: {case['formula']}") for name, cases in FORMULAS.items() for case in cases],
)


def aggregates(name):
    return name in FUNCTIONS and FUNCTIONS[name].aggregates


@each_step_case
def test_step(kind, case, folder, engine):
    check_step_case(kind, case, folder, engine)


@each_function_case
def test_function(name, case, folder, engine):
    check_function_case(case, folder, engine, aggregates=aggregates(name))


@each_step_case
def test_step_does_not_depend_on_the_sample(kind, case, folder, monkeypatch):
    monkeypatch.setattr(head, "SAMPLE_ROWS", 1)
    check_step_case(kind, case, folder, "duckdb")


@each_function_case
def test_function_does_not_depend_on_the_sample(name, case, folder, monkeypatch):
    monkeypatch.setattr(head, "SAMPLE_ROWS", 1)
    check_function_case(case, folder, "duckdb", aggregates=aggregates(name))


def test_every_step_has_cases():
    assert [name for name in step_types() if not STEPS.get(name)] == []


def test_every_function_has_cases():
    assert [name for name in FUNCTIONS if not FORMULAS.get(name)] == []
