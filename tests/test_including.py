"""A step that builds another workflow's steps inside itself."""

from typing import ClassVar

import pytest
from harness import run_steps, write_sources, write_workflow

import siftwell
from siftwell.steps.base import Step
from siftwell.workflow import graph


class Include(Step):
    ports: ClassVar = {"rows": ""}
    input: str
    file: str
    port: str = "result"

    def summary(self):
        return ""

    def build(self, context):
        inputs = {"given": context.input(self.input)}
        return {"rows": context.include(context.path(self.file), {}, inputs, [self.port])[self.port]}


@pytest.fixture(autouse=True)
def _include_step(monkeypatch):
    known = graph.step_class
    monkeypatch.setattr(graph, "step_class", lambda name: Include if name == "include" else known(name))


def inner(folder, name, **steps):
    (folder / name).mkdir()
    write_workflow(folder / name, {"given": {"type": "source"}, **steps})
    return {"type": "include", "input": "in", "file": f"{name}/flow.yaml"}


DOUBLE = {"type": "transform", "input": "given", "set": {"n": "n * 2"}}


def test_one_workflow_is_included_twice_with_other_rows(folder, engine):
    step = inner(folder, "double", result=DOUBLE)
    sources = write_sources(folder, {"in": "n\n1\n", "other": "n\n1.5\n"})
    _, texts = run_steps(folder, sources | {"a": step, "b": step | {"input": "other"}}, ["a", "b"], engine)
    assert texts == {"a": "n\n2\n", "b": "n\n3.0\n"}


def test_an_inner_action_joins_the_run_and_its_path_is_its_own(folder):
    step = inner(folder, "double", result=DOUBLE, keep={"type": "export", "input": "result", "file": "kept.csv"})
    result, _ = run_steps(folder, write_sources(folder, {"in": "n\n1\n"}) | {"a": step}, ["a"])
    assert (folder / "double" / "kept.csv").read_text() == "n\n2\n"
    assert result.outputs[0].step == "a/keep"


def test_an_inner_error_names_both_steps_and_the_data(folder):
    step = inner(folder, "double", result=DOUBLE)
    with pytest.raises(siftwell.DataError, match=r"double/flow.yaml, line \d+ \(step a/result\): .*in.csv, line 3"):
        run_steps(folder, write_sources(folder, {"in": "n\n1\nx\n"}) | {"a": step}, ["a"])


def test_declared_types_hold_for_the_rows_that_stand_in(folder):
    step = inner(folder, "typed", given={"type": "source", "types": {"n": "integer"}}) | {"port": "given"}
    with pytest.raises(siftwell.DataError, match=r"'1\.5' in column 'n' does not fit"):
        run_steps(folder, write_sources(folder, {"in": "n\n1.5\n"}) | {"a": step}, ["a"])


def test_an_inner_gate_counts_before_a_later_inner_error(folder):
    gate = {"type": "validate", "input": "given", "rules": [{"name": "positive", "check": "n > 0"}], "gate": True}
    failing = {"type": "export", "input": "gate.failing", "file": "failing.csv", "on_gate": True}
    step = inner(folder, "gated", gate=gate, failing=failing, result=DOUBLE)
    with pytest.raises(siftwell.GateClosed, match="a/gate"):
        run_steps(folder, write_sources(folder, {"in": "n\n1\nx\n"}) | {"a": step}, ["a"])
    assert (folder / "gated" / "failing.csv").exists() and not (folder / "out0.csv").exists()


def test_a_cycle_is_refused(folder):
    step = inner(folder, "loop", result={"type": "include", "input": "given", "file": "flow.yaml"})
    with pytest.raises(siftwell.WorkflowError, match="include each other"):
        run_steps(folder, write_sources(folder, {"in": "n\n1\n"}) | {"a": step}, ["a"])


def test_depth_is_limited(folder):
    steps = [
        inner(folder, f"w{n}", result={"type": "include", "input": "given", "file": f"../w{n + 1}/flow.yaml"})
        for n in range(12)
    ]
    with pytest.raises(siftwell.WorkflowError, match="10 deep"):
        run_steps(folder, write_sources(folder, {"in": "n\n1\n"}) | {"a": steps[0]}, ["a"])
