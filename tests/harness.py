"""Runs the cases in `cases/`. Their format is described in docs/architecture.md."""

import csv
import datetime as dt
import io
from pathlib import Path

import pytest
from ruamel.yaml import YAML

import siftwell
from siftwell.steps.registry import step_class
from siftwell.workflow.document import Document

CASES = Path(__file__).parent / "cases"
NOW = dt.datetime(2024, 6, 15, 12, 30)


def load_cases(path):
    """Read as a workflow is, so that values keep their spelling."""
    return Document.open(path).data


def write_workflow(folder, steps, **top):
    path = folder / "flow.yaml"
    path.write_text("")
    document = Document.open(path)
    with document.editing() as tree:
        tree.update({**top, "steps": _plain(steps)})
    document.save()
    return path


def _plain(value):
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, str | int | None):
        return value
    return YAML().load(str(value))  # a decimal, spelled as it was


def run_steps(folder, steps, ports, engine="duckdb", **top):
    """The result, and the CSV text of each port."""
    exports = {
        f"export_{number}": {"type": "export", "input": port, "file": f"out{number}.csv", "overwrite": True}
        for number, port in enumerate(ports)
    }
    result = siftwell.run(write_workflow(folder, steps | exports, **top), engine=engine, now=NOW)
    return result, {port: (folder / f"out{number}.csv").read_bytes().decode() for number, port in enumerate(ports)}


def write_sources(folder, given):
    """Each table is CSV text, or the settings of a source with that text as `text`."""
    sources = {}
    for name, table in given.items():
        settings = dict(table) if isinstance(table, dict) else {"text": table}
        (folder / f"{name}.csv").write_bytes(settings.pop("text").encode())
        sources[name] = {"type": "source", "file": f"{name}.csv", **settings}
    return sources


def step_settings(kind, case):
    """The step under test. One with a single input reads the table `in`."""
    reads = {"input": "in"} if "input" in step_class(kind).model_fields else {}
    if kind == "load" or (kind == "source" and "dataset" not in case.get("step", {})):
        reads["file"] = "in.csv"
    return {"type": kind, **reads, **case.get("step", {})}


def check_step_case(kind, case, folder, engine):
    given = case.get("given", {})
    steps = write_sources(folder, given if isinstance(given, dict) and "text" not in given else {"in": given})
    for name, text in case.get("files", {}).items():
        (folder / name).write_bytes(text.encode())
    for name, batches in case.get("datasets", {}).items():
        for text in [batches] if isinstance(batches, str) else batches:
            (folder / "batch.csv").write_bytes(text.encode())
            siftwell.Dataset(name).load("batch.csv", now=NOW)
    for name, rules in case.get("labels", {}).items():
        siftwell.LabelRules(name).set(Document(rules, Path(name)).data)
    if "reviewed" in case:
        review_rows(folder, case["reviewed"])
    steps = ({} if kind == "source" else steps) | {"it": step_settings(kind, case)} | case.get("more", {})
    expected = case.get("gives", {})
    expected = {"it": expected} if isinstance(expected, str) else expected
    top = {"parameters": case["parameters"]} if "parameters" in case else {}
    if "error" in case:
        ports = [f"it.{port}" for port in step_class(kind).ports if port != "rejected"][:1]
        ports = ["it"] if ports == ["it.*"] else ports
        with pytest.raises(siftwell.SiftwellError) as raised:
            run_steps(folder, steps, case.get("ports", ports), engine, **top)
        assert_says(str(raised.value), case["error"])
        assert not list(folder.glob("out*"))
        return
    assert expected or {"writes", "holds", "notes"} & case.keys(), "the case checks nothing"
    result, texts = run_steps(folder, steps, expected, engine, **top)
    assert texts == expected
    for name, text in case.get("writes", {}).items():
        assert (folder / name).read_bytes().decode() == text
    for name, text in case.get("holds", {}).items():
        assert run_steps(folder, {"held": {"type": "source", "dataset": name}}, ["held"])[1]["held"] == text
    assert_says(" ".join(note.text for note in result.notes), case.get("notes", []))


def review_rows(folder, reviewed):
    """Sends rows to the set `invoices`, keyed by their first column, and has people work on them."""
    send = {"type": "send_to_review", "input": "sent", "review_set": "invoices"}
    send["key"] = reviewed["sent"].partition(",")[0]
    run_steps(folder, write_sources(folder, {"sent": reviewed["sent"]}) | {"send": send}, [])
    invoices = siftwell.ReviewSet("invoices")
    for row, cells in reviewed.get("edited", {}).items():
        invoices.edit(int(row), cells)
    for action, rows in (("delete", reviewed.get("deleted")), ("approve", reviewed.get("approved"))):
        if rows:
            invoices.act(action, map(int, rows), "It is so.")
    for key, rule in reviewed.get("accepted", {}).items():
        invoices.accept(key, rule, "It is so.", dt.date(2999, 1, 1))


def assert_says(message, parts):
    for part in [parts] if isinstance(parts, str) else parts:
        assert str(part) in message


def _text(value):
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def check_function_case(case, folder, engine, *, aggregates):
    columns = {name: cells for name, cells in case.items() if name not in ("formula", "gives", "error", "types")}
    rows = len(next(iter(columns.values()), [None]))
    table = io.StringIO()
    cells = zip(range(rows), *columns.values(), strict=True)
    csv.writer(table).writerows([["row", *columns], *(map(_text, row) for row in cells)])
    source = {"text": table.getvalue(), "delimiter": ",", "skip_rows": 0, "types": case.get("types", {})}
    steps = write_sources(folder, {"in": source})
    kind, setting = ("group", "aggregates") if aggregates else ("transform", "set")
    # A missing result and an empty text would look alike in the file.
    formulas = {"result": case["formula"], "is_missing": f"({case['formula']}) is null"}
    steps["it"] = {"type": kind, "input": "in", setting: formulas}
    if "error" in case:
        with pytest.raises(siftwell.SiftwellError) as raised:
            run_steps(folder, steps, ["it"], engine)
        assert_says(str(raised.value), case["error"])
        return
    written = csv.DictReader(io.StringIO(run_steps(folder, steps, ["it"], engine)[1]["it"], newline=""))
    results = [None if row["is_missing"] == "true" else row["result"] for row in written]
    expected = [case["gives"]] if aggregates else case["gives"]
    assert results == [None if value is None else _text(value) for value in expected]
