"""Label rules, templates and `erase` steps, as the API takes them."""

import json
import sqlite3
from contextlib import closing

import pyarrow
import pytest
from typer.testing import CliRunner

import siftwell
from siftwell import Dataset, WorkflowError
from siftwell.access.refusals import Forbidden
from siftwell.cli import labels, saved_workflows

LABELLING = {
    "in": {"type": "source", "dataset": "people"},
    "it": {"type": "label", "input": "in", "indicators": ["age"], "rules": "members"},
}


def adult(age, column="age"):
    return [{"label": "adult", "conditions": [{"column": column, "operator": ">=", "value": age}]}]


def save(client, space, steps):
    return client.post(f"{space}/workflows", json={"name": "flow", "document": json.dumps({"steps": steps})})


def test_another_system_sets_the_rules_and_the_workflow_stays(designer, space, run_as, no_workers):
    Dataset("people").load(pyarrow.table({"age": [17, 18, 30]}))
    save(designer, space, LABELLING)
    [waiting] = designer.get(f"{space}/label-rules").json()
    assert [waiting[name] for name in ("name", "version", "indicators", "used_by")] == ["members", 0, ["age"], ["flow"]]
    address, shown = f"{space}/label-rules/members", {"document": json.dumps({"steps": LABELLING}), "port": "it"}
    for age, expected in [(18, [None, "adult", "adult"]), (18.5, [None, None, "adult"])]:
        assert designer.put(address, json={"rules": adult(age)}).json()["changed_by"] == "designer"
        assert run_as("designer", LABELLING)["labels"] == expected
        designer.post(f"{space}/previews", json={**shown, "offset": 5000})  # which has the rows kept
        assert [row[1] for row in designer.post(f"{space}/previews", json=shown).json()["page"]["rows"]] == expected
    assert designer.put(address, json={"rules": [], "version": 1}).status_code == 409
    assert "'health' is no indicator" in designer.put(address, json={"rules": adult(1, "health")}).text
    assert "without commas" in designer.put(address, json={"rules": [adult(1)[0] | {"label": "a, b"}]}).text
    assert designer.delete(address).status_code == 204
    assert run_as("designer", LABELLING)["labels"] == [None] * 3


def test_the_commands_take_what_they_show(folder):
    siftwell.LabelRules("members").set(adult(18.5))
    (folder / "rules.json").write_text(CliRunner().invoke(labels.commands, ["show", "members"]).stdout)
    assert "has 1 rule" in CliRunner().invoke(labels.commands, ["set", "copy", "rules.json"]).stdout
    assert siftwell.LabelRules("copy").info().rules == siftwell.LabelRules("members").info().rules


def test_only_an_administrator_puts_an_erase_step_in_a_workflow(designer, administrator, space, run_as):
    Dataset("people").load(pyarrow.table({"id": [1]}))
    steps = {"in": LABELLING["in"], "gone": {"type": "erase", "input": "in", "key": "id"}}
    assert save(designer, space, steps).status_code == 403
    with pytest.raises(Forbidden):
        run_as("designer", steps)
    assert save(administrator, space, steps).is_success
    with pytest.raises(Forbidden):
        run_as("designer", steps | {"gone": steps["gone"] | {"also_named": "other"}})
    run_as("designer", steps)
    assert len(Dataset("people").read()) == 0


def run(folder, template, **answers):
    (folder / "flow.yaml").write_text(siftwell.from_template(template, **answers))
    return siftwell.run(folder / "flow.yaml")


def test_the_four_templates_take_a_table_in_and_out_again(folder):
    with closing(sqlite3.connect(folder / "crm.db")) as crm:
        crm.executescript(
            "CREATE TABLE orders (id INTEGER, buyer INTEGER, amount INTEGER, note TEXT);"
            "INSERT INTO orders VALUES (1, 7, 5, 'a'), (2, 8, 0, 'b'), (3, 8, 9, 'c'), (4, 7, 2, 'd');"
            "CREATE TABLE report (id INTEGER PRIMARY KEY, name TEXT)"
        )
        siftwell.System("crm").create("sqlite", file=str(folder / "crm.db"))
        Dataset("buyers").load(pyarrow.table({"n": [7, 8], "name": ["Ann", "Bob"], "home town": ["York", "Bath"]}))
        cleaning = {"filter": "amount > 0", "related": "buyers", "on": "buyer = n", "partition_key": ["home town"]}
        for _ in range(2):
            run(folder, "integrate", system="crm", table="orders", primary_key="id", watermark="id", into="raw")
            run(folder, "clean", main="raw", fields="id, name", into="clean ${x}", **cleaning)
            run(folder, "extract", main="clean ${x}", filter="id > 1", fields="id, name", into="some")
            run(folder, "output", main="some", system="crm", table="report", keys="id")
        assert Dataset("clean ${x}").read().to_pydict() == {
            "id": [3, 1, 4],
            "name": ["Bob", "Ann", "Ann"],
            "home town": ["Bath", "York", "York"],
        }
        assert crm.execute("SELECT * FROM report").fetchall() == [(3, "Bob"), (4, "Ann")]


def test_a_table_that_is_read_whole_again_is_not_doubled(folder):
    with closing(sqlite3.connect(folder / "crm.db")) as crm:
        crm.executescript("CREATE TABLE orders (id INTEGER); INSERT INTO orders VALUES (1), (2)")
    siftwell.System("crm").create("sqlite", file=str(folder / "crm.db"))
    for _ in range(2):
        run(folder, "integrate", system="crm", table="orders", into="raw")
        run(folder, "extract", main="raw", into="some")
    assert Dataset("some").read()["id"].to_pylist() == [1, 2]


def test_one_missing_partition_key_stops_a_cleaning(folder):
    Dataset("raw").load(pyarrow.table({"region": ["a"] * 9999 + [None]}))
    with pytest.raises(siftwell.GateClosed):
        run(folder, "clean", main="raw", partition_key="region", into="clean")
    assert not Dataset("clean").exists()


@pytest.mark.parametrize(
    ("template", "answers", "message"),
    [
        ("claen", {}, "Did you mean 'clean'"),
        ("clean", {"main": "a", "into": "b"}, "needs `partition_key`"),
        ("extract", {"main": "a", "into": "b", "feilds": "x"}, "Did you mean 'fields'"),
        ("extract", {"main": "a", "into": "b", "related": "c"}, "go together"),
        ("extract", {"main": "a", "into": "b", "batches": "some"}, "choice of `batches`"),
    ],
)
def test_wrong_answers(template, answers, message):
    with pytest.raises(WorkflowError, match=message):
        siftwell.from_template(template, **answers)


def test_the_command_writes_a_new_file_only(folder):
    command = ["new", "flow.yaml", "--template", "extract", "--set", "main=a", "--set", "into=b"]
    assert [CliRunner().invoke(saved_workflows.workflows, command).exit_code for _ in range(2)] == [0, 2]
    assert (folder / "flow.yaml").read_text() == siftwell.from_template("extract", main="a", into="b")
    assert "partition_key*" in CliRunner().invoke(saved_workflows.workflows, ["templates"]).stdout
