"""Datasets: their types, schema changes and commands."""

import csv
import datetime as dt
import hashlib
import io
import json
import os
from decimal import Decimal
from pathlib import Path

import pyarrow
import pytest
from batches import column, filled, load, stored_files, types
from harness import write_workflow
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

import siftwell
from siftwell import Dataset, Environment, SchemaChanged, Space, WorkflowError

pytestmark = pytest.mark.usefixtures("folder")


def test_types_are_pinned_and_stored(catalog):
    dataset = filled("i,p,d,t,b,z,e\n1,1.50,2024-01-31,2024-01-31T10:00:00,true,007,\n")
    assert types(dataset) == {
        "i": "integer", "p": "decimal", "d": "date", "t": "datetime", "b": "boolean", "z": "text", "e": "unknown"
    }  # fmt: skip
    expected = [1, Decimal("1.50"), dt.date(2024, 1, 31), dt.datetime(2024, 1, 31, 10), True, "007", None]
    assert list(dataset.read().to_pylist()[0].values()) == expected
    [batch] = dataset.batches()
    assert not any(part.as_written for part in batch.layout.parts)
    assert batch.content_hash == hashlib.sha256(Path("batch.csv").read_bytes()).hexdigest()


CELLS = ["", "1", "-7", "007", "+1", "1.1", "1.10", "0.5", "12.25", "1e5", "9" * 19, "x", "NA", "true", "2024-01-31"]


@settings(
    max_examples=10, phases=[Phase.generate], deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)
@given(
    st.lists(
        st.lists(st.lists(st.sampled_from(CELLS), min_size=6, max_size=6), min_size=1, max_size=2),
        min_size=1,
        max_size=3,
    )
)
def test_whatever_is_accepted_comes_back_as_it_was_written(batches):
    dataset, texts = Dataset(os.urandom(4).hex()), []
    for rows in batches:
        texts.append("".join(f"k,{','.join(row)}\n" for row in rows))
        load(dataset, "k,a,b,c,d,e,f\n" + texts[-1], accept=True, again=True, skip_rows=0)
    dataset.write("out.csv", overwrite=True)
    assert Path("out.csv").read_text() == "k,a,b,c,d,e,f\n" + "".join(texts)


def test_declared_types_convert_strictly(catalog):
    dataset = Dataset("d").create({"n": "integer", "p": "decimal(5,2)", "later": None})
    assert dataset.read().num_rows == 0
    load(dataset, "n,p,later\n007,1.5,3\n")
    assert dataset.read().to_pylist() == [{"n": 7, "p": Decimal("1.50"), "later": 3}]
    with pytest.raises(SchemaChanged, match=r"line 2.*'p' \(decimal\(5,2\) → decimal\).*'1.255'"):
        load(dataset, "n,p,later\n1,1.255,4\n", locale="en-GB")
    assert dataset.decide(accept="p") is None
    load(dataset, "n,p,later\n1,1.255,4\n", locale="en-GB")
    assert column(dataset.read(), "p") == [Decimal("1.5"), Decimal("1.255")]


def test_a_table_with_nested_values():
    table = pyarrow.table({"list": [[1, 2], None], "record": [{"x": "a"}, {"x": None}], "float": [0.1, 1e300]})
    dataset = Dataset("d")
    assert [len(dataset.load(table).outputs) for _ in range(2)] == [1, 0]
    assert dataset.read().to_pylist() == table.to_pylist()
    other = table.set_column(0, "list", pyarrow.array([["a"], []]))
    with pytest.raises(SchemaChanged):
        dataset.load(other)
    dataset.load(other, accept=True)
    assert column(dataset.read(), "list") == ["[1,2]", None, '["a"]', "[]"]


def test_numbers_inside_lists_and_records_widen_like_others(folder, engine):
    def load_json(price, count, **settings):
        Path("in.json").write_text(f'[{{"lines": [{{"price": {price}, "n": {count}}}]}}]')
        Dataset("d").load("in.json", **settings)

    for price in ("1.5", "2.25", "3"):
        load_json(price, 1)
    with pytest.raises(SchemaChanged):
        load_json("4", 0.5)
    load_json("4", 0.5, accept=True)
    flow = write_workflow(folder, {"it": {"type": "source", "dataset": "d"}})
    rows = column(siftwell.run(flow, outputs=["it"], engine=engine).to_arrow("it"), "lines")
    assert [(row["price"], row["n"]) for [row] in rows] == [(1.5, 1), (2.25, 1), (3, 1), (4, 0.5)]


def test_a_schema_change_waits_and_each_outcome_is_an_event(catalog):
    dataset = filled("a,b,secret\n1,2,3\n")
    changed = "a,c,d\nx,5,6\n"
    with pytest.raises(SchemaChanged) as raised:
        load(dataset, changed)
    assert raised.value.change == dataset.info().change
    assert (len(dataset.batches()), len(stored_files())) == (1, 1)
    rest = dataset.decide(accept=["a", "c"], exclude=["d"])
    assert (rest.new, rest.missing, rest.retyped) == ({}, ("b", "secret"), {})
    assert dataset.decide(optional="b", exclude="secret") is None
    load(dataset, changed)
    assert dataset.read().to_pydict() == {"a": ["1", "x"], "b": [2, None], "c": [None, 5]}
    log = [(event.kind.removeprefix("dataset."), event.details) for event in dataset.events()][-5:]
    kinds = ["schema_change_waiting", "load_failed", "schema_changed", "schema_changed", "loaded"]
    assert [kind for kind, _ in log] == kinds
    assert log[2][1] == {"added": ["c"], "retyped": ["a"], "excluded": ["d"]}
    assert log[4][1]["missing_optional"] == ["b"]
    load(dataset, "a,c,secret\ny,1,new\n", accept=["secret"])
    assert column(dataset.read(), "secret") == [None, None, "new"]  # what was removed does not come back


def test_a_type_changes_only_to_one_that_takes_the_stored_values():
    dataset = filled("a\n1.1\n1.25\n")
    with pytest.raises(WorkflowError, match="Batch 1 holds 'a' as decimal"):
        dataset.edit_column("a", type="integer")
    dataset.edit_column("A", type="text", summary="Version", optional=True)
    assert column(dataset.read()) == ["1.1", "1.25"]
    assert (dataset.columns()[0].summary, dataset.columns()[0].optional) == ("Version", True)


def test_compression_is_the_datasets_own():
    text = "a\n" + "".join(f"customer number {number}\n" for number in range(3000))
    plain, packed = (filled(text, name=f"d{level}", compression=level).batches()[0].bytes for level in (0, 9))
    assert packed < plain / 4


PEOPLE = {"people": {"type": "source", "dataset": "d"}}


def test_the_commands(folder):
    from typer.testing import CliRunner

    from siftwell.cli import app

    def cli(line, status=0):
        done = CliRunner().invoke(app, next(csv.reader(io.StringIO(line), delimiter=" ")))
        assert (done.exit_code, "fault in Siftwell" in done.output) == (status, False), done.output
        return done.stdout if "--json" in line else done.output

    (folder / "1.csv").write_text("a;b\n" + "".join(f"1,{n};AB-{n}\n" for n in range(12)))
    (folder / "2.csv").write_text("a,c\nNA,x\n")
    write_workflow(folder, PEOPLE)
    cli("dataset create d --column a --column b=text --max-batches 5 --summary Ours")
    assert "batch 1 of the dataset 'd'" in cli("dataset load d 1.csv")
    failure = json.loads(cli("dataset load d 2.csv --set null_markers=[NA] --json", 1))
    assert failure["errors"][0]["schema_change"]["new"] == {"c": "text"}
    assert "Missing: 'b'" in cli("dataset show d") and "Still to decide" in cli("dataset decide d --exclude c")
    cli("dataset load d 2.csv --source other --set null_markers=NA --optional b")
    assert cli("dataset read d --rows 11").splitlines()[-1].split() == ["1.10", "AB-10"]
    cli("dataset read d out.csv --last 1")
    assert (folder / "out.csv").read_text() == "a,b\n,\n"
    for line in [
        "environment create live", "space create live/sales", "space create guests",
        "dataset edit d --max-batches 0 --no-auto-tag", "dataset set-source d other --default --set null_markers=",
        "dataset delete-source d default", "dataset export d d.dataset", "dataset import d.dataset --space live/sales",
        "dataset copy d --as e", "dataset delete-batches e 1", "dataset purge", "view save v flow.yaml",
        "view share v guests", "workflow save flow.yaml", "workflow run flow", "tag create sku --parent id",
        "tag train sku d b --as t", "dataset auto-tag d", "tag edit-training t --off", "dataset column d a --tag id",
    ]:  # fmt: skip
        cli(line)
    shown = json.loads(cli("dataset show d --json"))
    assert (shown["max_batches"], shown["auto_tag"], shown["summary"]) == (None, False, "Ours")
    assert [one["tags"] for one in shown["columns"]] == [["id"], ["sku"]]
    for line, expected in {
        "dataset list --space live/sales": "13", "dataset batches e": "2.csv", "dataset sources d": "other",
        "dataset events d": "dataset.loaded", "view read v --space guests": "AB-0", "view list": "default/guests",
        "view show v": "dataset: d", "workflow show flow": "dataset: d", "workflow list": "flow", "tag list": "sku",
        "tag trainings": "sku", "space list": "live/sales", "environment list": "live",
    }.items():  # fmt: skip
        assert expected in cli(line)
    assert "no setting 'data'" in cli("dataset load d 1.csv --set data=1", 2)
    assert "No schema change" in cli("dataset decide d --accept a", 2)
    assert "--yes" in cli("dataset delete d", 2)
    assert "hunter2" not in cli("dataset set-source d other --set password=hunter2", 2)
    for line in [
        "view unshare v guests", "view delete v", "workflow delete flow", "tag delete-training t", "tag delete sku",
        "dataset delete d --yes --space live/sales", "space delete live/sales", "environment delete live",
    ]:  # fmt: skip
        cli(line)
    assert (Space().views(), Space().workflows(), list(Environment.all())) == ([], [], ["default"])
