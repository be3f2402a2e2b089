"""Loads one file as a source does, for the tests of formats."""

import pytest
from harness import assert_says, run_steps, write_workflow

import siftwell


def source(file, **settings):
    return {"it": {"type": "source", "file": file.name, **settings}}


def as_csv(file, engine="duckdb", **settings):
    return run_steps(file.parent, source(file, **settings), ["it"], engine)[1]["it"]


def with_rejected(file, engine="duckdb", **settings):
    """The CSV of the rows that fit, and the line and reason of the others."""
    result = siftwell.run(write_workflow(file.parent, source(file, **settings)), outputs=["it.rejected"], engine=engine)
    rejected = [(row["line"], row["reason"]) for row in result.to_arrow("it.rejected").to_pylist()]
    return run_steps(file.parent, source(file, **settings), ["it", "it.rejected"], engine)[1]["it"], rejected


def loaded(file, engine="duckdb", **settings):
    """The run, whose table is `it`."""
    return siftwell.run(write_workflow(file.parent, source(file, **settings)), outputs=["it"], engine=engine)


def table(file, engine="duckdb", **settings):
    return loaded(file, engine, **settings).to_arrow("it")


def notes(file, **settings):
    return " ".join(note.text for note in loaded(file, **settings).notes)


def assert_refused(file, *parts, **settings):
    with pytest.raises(siftwell.SiftwellError) as raised:
        loaded(file, **settings)
    assert_says(str(raised.value), parts)


def export(folder, rows, name, **settings):
    steps = {"rows": {"type": "source"}, "out": {"type": "export", "input": "rows", "file": name, **settings}}
    steps["out"]["overwrite"] = True
    siftwell.run(write_workflow(folder, steps), sources={"rows": rows})
    return folder / name
