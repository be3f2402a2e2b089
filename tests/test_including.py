"""One workflow as a step of another."""

import pytest
from harness import run_steps, write_sources, write_workflow

import siftwell


def using(file, rows):
    return {"type": "workflow", "file": file, "inputs": {"given": rows}}


def inner(folder, name, output="result", **steps):
    (folder / name).mkdir()
    write_workflow(folder / name, {"given": {"type": "source"}, **steps, "out": {"type": "output", "input": output}})
    return using(f"{name}/flow.yaml", "in")


DOUBLE = {"type": "transform", "input": "given", "set": {"n": "n * 2"}}


def test_one_workflow_is_included_twice_with_other_rows(folder, engine):
    step = inner(folder, "double", result=DOUBLE)
    sources = write_sources(folder, {"in": "n\n1\n", "other": "n\n1.5\n"})
    _, texts = run_steps(folder, sources | {"a": step, "b": using(step["file"], "other")}, ["a", "b"], engine)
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
    step = inner(folder, "typed", "given", given={"type": "source", "types": {"n": "integer"}})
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
    step = inner(folder, "loop", result=using("flow.yaml", "given"))
    with pytest.raises(siftwell.WorkflowError, match="include each other"):
        run_steps(folder, write_sources(folder, {"in": "n\n1\n"}) | {"a": step}, ["a"])


def test_depth_is_limited(folder):
    steps = [inner(folder, f"w{n}", result=using(f"../w{n + 1}/flow.yaml", "given")) for n in range(12)]
    with pytest.raises(siftwell.WorkflowError, match="10 deep"):
        run_steps(folder, write_sources(folder, {"in": "n\n1\n"}) | {"a": steps[0]}, ["a"])


def test_a_saved_workflow_is_used_by_its_name(folder):
    inner(folder, "double", result=DOUBLE)
    siftwell.Space().save_workflow(folder / "double" / "flow.yaml", "double")
    steps = write_sources(folder, {"in": "n\n4\n"}) | {
        "a": {"type": "workflow", "name": "double", "inputs": {"given": "in"}}
    }
    assert run_steps(folder, steps, ["a.out"])[1] == {"a.out": "n\n8\n"}
