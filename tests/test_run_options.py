"""What Python callers pass to a run, and targets that get in each other's way."""

import pytest
from harness import write_sources, write_workflow

import siftwell
from siftwell.engines import duckdb


def exporting(folder, *files):
    steps = {f"out{number}": {"type": "export", "input": "in", "file": file} for number, file in enumerate(files)}
    return write_workflow(folder, write_sources(folder, {"in": "a\n1\n"}) | steps)


@pytest.mark.parametrize("files", [("o.csv/b.csv", "o.csv"), ("o.csv", "o.csv/b.csv")])
def test_one_name_cannot_be_a_file_and_a_folder(folder, files):
    [problem] = siftwell.check(exporting(folder, *files))
    assert "both a file and a folder" in str(problem)


def test_a_file_that_gave_way_to_another_is_not_reported_as_written(folder, monkeypatch):
    from siftwell.runs.workspace import Workspace

    mark = Workspace._mark
    monkeypatch.setattr(Workspace, "_mark", lambda *args: (mark(*args), (folder / "o.csv").write_text("theirs")))
    with pytest.raises(siftwell.DataError, match="Something else wrote the file"):
        siftwell.run(exporting(folder, "o.csv"))
    assert (folder / "o.csv").read_text() == "theirs"


def test_options_in_other_forms(folder):
    flow = exporting(folder, "o.csv")
    with pytest.raises(siftwell.WorkflowError, match="`now` must be a datetime"):
        siftwell.run(flow, now="2020-01-01")
    assert siftwell.run(flow, memory_limit=10**9, outputs=None).outputs[0].rows == 1


def test_a_table_too_large_to_hold_is_counted_apart_from_its_join(folder, monkeypatch):
    steps = write_sources(folder, {"orders": "id,n\n" + "1,2\n2,3\n" * 9, "people": "id,name\n1,Ann\n"})
    steps["joined"] = {"type": "join", "left": "orders", "right": "people", "keys": "id"}
    steps["out"] = {"type": "export", "input": "joined", "file": "out.csv"}
    statements, plan = [], duckdb.plan
    monkeypatch.setattr(duckdb, "_ROW_BYTES", 10**12)
    monkeypatch.setattr(
        duckdb, "plan", lambda queries, *more, **named: statements.append(queries) or plan(queries, *more, **named)
    )
    result = siftwell.run(write_workflow(folder, steps))
    assert [[bool(query.output) for query in queries] for queries in statements] == [[False], [False, True]]
    assert [source.rows for source in result.sources] == [18, 1]
    assert (folder / "out.csv").read_text() == "id,n,name\n" + "1,2,Ann\n" * 9
