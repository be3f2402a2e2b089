"""Review sets: rows arrive, are delivered and committed, each once."""

import datetime as dt
import sqlite3
from contextlib import closing

import pytest
from harness import write_sources, write_workflow
from reviewing import deliver, failed, intake, notes

import siftwell
from siftwell import ReviewSet, WorkflowError
from siftwell.runs import workspace

INVOICES = ReviewSet("invoices")


def test_a_rerun_keeps_peoples_work(folder, catalog):
    intake(folder, "invoice,amount,city\nA,-1,x\nB,-2,x\nC,-3,x\nD,-4,x\nE,-5,x\n,-6,x\n,-6,x\n", correct=False)
    for row in (1, 2, 3):
        INVOICES.edit(row, {"amount": row})
    INVOICES.approve([3, 4], "Fine.")
    again = "invoice,amount,city\nA,-1,y\nB,-9,x\nC,-3,y\nD,-4,x\nE,5,x\n,-6,x\n,-6,x\n,-6,x\n"
    result = intake(folder, again, correct=False)
    found = [(row.status, row.cells["amount"], row.cells["city"], failed(row)[-1:]) for row in INVOICES.rows()]
    assert found == [
        ("new", "1", "y", []),
        ("new", "2", "x", ["The source has changed this value since it was edited."]),
        ("edited", "3", "y", []),
        ("approved", "-4", "x", ["positive"]),
        ("new", "-5", "x", ["A later run has let this row pass, so it may have been delivered already."]),
        *[("new", "-6", "x", ["positive"])] * 3,
    ]
    assert (result.outputs[0].rows, INVOICES.corrections()) == (1, [])
    assert "approved again, since the source has changed them: 1 row" in notes(result)
    before = INVOICES.rows()
    intake(folder, again, correct=False)
    assert INVOICES.rows() == before


def test_a_further_row_of_a_shared_key_overwrites_no_other(folder):
    rules = [{"name": "positive", "check": "amount > 0"}]
    intake(folder, "invoice,amount\nA,-1\nA,-2\n", rules)
    intake(folder, "invoice,amount\nA,-1\nA,-3\n", rules)
    INVOICES.approve(1, "Fine.")
    deliver(folder)
    intake(folder, "invoice,amount\nA,-4\n", rules)
    assert [row.cells["amount"] for row in INVOICES.rows()] == ["-1", "-3", "-4"]


def test_a_delivered_row_comes_back_only_with_other_values(folder):
    intake(folder, "invoice,amount,at\nA,-1,1\nB,-2,1\n", send={"ignore_changes": "at"})
    INVOICES.edit(1, {"invoice": "A1"})
    INVOICES.approve({}, "Fine.")
    deliver(folder)
    for days in (0, 31):
        INVOICES.purge(dt.datetime.now() + dt.timedelta(days))
        intake(folder, "invoice,amount,at\nA,-1,2\nB,-2,2\n", send={"ignore_changes": "at"})
        assert INVOICES.count() == (0 if days else 2)
    intake(folder, "invoice,amount,at\nA,-1,3\nB,-3,3\n", send={"ignore_changes": "at"})
    assert [(row.id, row.cells["invoice"]) for row in INVOICES.rows()] == [(3, "B")]


@pytest.mark.parametrize("changed", ["stop", "skip"])
def test_a_row_that_changes_during_delivery_is_not_committed(folder, monkeypatch, changed):
    intake(folder, "invoice,amount\nA,-1\nB,-2\n")
    INVOICES.approve({}, "Fine.")
    publish = workspace.Workspace.publish

    def meanwhile(*args):
        INVOICES.act("unapprove", 2)
        INVOICES.edit(2, {"amount": 2})
        INVOICES.approve(2)
        publish(*args)

    monkeypatch.setattr(workspace.Workspace, "publish", meanwhile)
    if changed == "stop":
        with pytest.raises(WorkflowError, match=r"Row 2 .* changed after this run had read"):
            deliver(folder)
        assert not (folder / "fixed.csv").exists()
    else:
        deliver(folder, commit={"changed": "skip"})
    assert [row.status for row in INVOICES.rows()] == ["approved" if changed == "stop" else "committed", "approved"]


def test_a_delivery_that_is_cut_short_is_finished_once(folder, monkeypatch):
    intake(folder, "invoice,amount\nA,-1\n")
    INVOICES.approve({}, "Fine.")
    complete = workspace._complete

    def dying(journal):
        complete(journal)
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(workspace, "_complete", dying)
        deliver(folder)
    assert INVOICES.row(1).status == "approved"
    assert deliver(folder) == "invoice,amount\nA,-1\n"
    assert [event.action for event in INVOICES.history(1)] == ["load", "approve", "commit"]


def test_a_failed_run_sends_nothing(folder):
    with pytest.raises(siftwell.GateClosed):
        intake(folder, "invoice,amount\nA,-1\n", more={"checked": {"gate": True}})
    assert ReviewSet.every() == []
    with pytest.raises(siftwell.GateClosed):
        intake(folder, "invoice,amount\nA,-1\n", more={"checked": {"gate": True}}, send={"on_gate": True})
    assert INVOICES.count() == 1


def test_a_disabled_set_stops_workflows(folder):
    intake(folder, "invoice,amount\nA,-1\n")
    INVOICES.disable()
    for run in (lambda: intake(folder, "invoice,amount\nB,-1\n", correct=False), lambda: deliver(folder)):
        with pytest.raises(WorkflowError, match="is disabled"):
            run()


def test_check_reads_and_writes_no_rows(folder):
    steps = write_sources(folder, {"in": "invoice,amount\nA,1\n"})
    send = {"type": "send_to_review", "input": "in", "review_set": "invoices", "key": "invoice", "batch_by": "nope"}
    [problem] = siftwell.check(write_workflow(folder, steps | {"send": send}))
    assert "no column 'nope'" in problem.message and ReviewSet.every() == []


GOOD = {"good": {"type": "export", "input": "checked.passing", "file": "good.csv", "overwrite": True}}
SENT = "invoice,amount\nA,-1\n,-2\nC,3\nC,4\nD,5\n"


def corrected_and_approved(folder):
    intake(folder, SENT)
    for row, cells in {1: {"amount": 1}, 2: {"amount": 2}, 4: {"invoice": "E"}}.items():
        INVOICES.edit(row, cells)
    assert INVOICES.approve({}) == 4


def test_approved_rows_that_a_run_passes_on_are_not_delivered_again(folder, catalog):
    corrected_and_approved(folder)
    assert "passed them on: 4 rows" in notes(intake(folder, SENT, more=GOOD))
    assert (folder / "good.csv").read_text() == "invoice,amount\nA,1\n,2\nC,3\nE,4\nD,5\n"
    assert deliver(folder) == "invoice,amount\n"


@pytest.mark.parametrize("why", ["nothing takes them", "only their total is written", "a gate stops the run"])
def test_approved_rows_that_pass_but_are_not_written_are_still_to_be_delivered(folder, why):
    corrected_and_approved(folder)
    if why == "a gate stops the run":
        with pytest.raises(siftwell.GateClosed):
            intake(folder, SENT + "F,-1\n", more=GOOD | {"checked": {"gate": True}}, send={"on_gate": True})
    else:
        total = {"type": "group", "input": "checked.passing", "aggregates": {"n": "count(*)"}}
        more = {"total": total, "good": GOOD["good"] | {"input": "total"}} if "total" in why else {}
        intake(folder, SENT, more=more)
    assert deliver(folder) == "invoice,amount\nA,1\n,2\nC,3\nE,4\n"


def test_a_workflow_that_both_corrects_and_delivers_writes_each_row_once(folder):
    corrected_and_approved(folder)
    more = {
        "approved": {"type": "read_reviewed", "review_set": "invoices"},
        "plain": {"type": "transform", "input": "approved", "keep": ["invoice", "amount"]},
        "both": {"type": "union", "inputs": ["plain", "checked.passing"]},
        "good": GOOD["good"] | {"input": "both"},
        "commit": {"type": "commit_reviewed", "input": "approved", "review_set": "invoices"},
    }
    for _ in range(2):
        intake(folder, SENT, more=more)
        assert (folder / "good.csv").read_text() == "invoice,amount\nA,1\n,2\nC,3\nE,4\nD,5\n"
        assert INVOICES.count() == INVOICES.count(statuses=["committed"]) == 4


@pytest.fixture
def to_table(folder):
    """An export to a table that refuses large amounts, with A and B approved and B too large."""
    with closing(sqlite3.connect(folder / "accounts.db")) as db:
        db.execute("CREATE TABLE invoices (invoice TEXT PRIMARY KEY, amount INTEGER CHECK (amount < 100))")
    intake(folder, "invoice,amount\nA,-1\nB,-2\n")
    INVOICES.edit(1, {"amount": 1})
    INVOICES.edit(2, {"amount": 200})
    INVOICES.approve([1, 2])
    table = {"database": "sqlite:///accounts.db", "table": "invoices", "extra_columns": "drop"}
    return lambda input: {
        "out": {"type": "export", "input": input, **table},
        "refused": {"type": "export", "input": "out.rejected", "file": "refused.csv"},
    }


def test_a_row_that_passes_but_that_a_table_refuses_stays_approved(folder, to_table):
    intake(folder, "invoice,amount\nA,-1\nB,-2\n", more=to_table("checked.passing"))
    assert [row.status for row in INVOICES.rows()] == ["committed", "approved"]


def test_a_reviewed_row_that_a_table_refuses_is_not_committed(folder, to_table):
    steps = {
        "approved": {"type": "read_reviewed", "review_set": "invoices"},
        "commit": {"type": "commit_reviewed", "input": "approved", "review_set": "invoices"},
        "plain": {"type": "transform", "input": "approved", "drop": ["review_id"]},
        "again": {"type": "read_reviewed", "review_set": "invoices"},
        "queried": {"type": "sql", "inputs": "again", "query": "select * from again"},
    }
    with pytest.raises(WorkflowError, match="without their `review_id`"):
        siftwell.run(write_workflow(folder, steps | to_table("plain")))
    assert [row.status for row in INVOICES.rows()] == ["approved", "approved"]
    result = siftwell.run(write_workflow(folder, steps | to_table("queried")))
    assert [row.status for row in INVOICES.rows()] == ["committed", "approved"]
    assert "a table has refused them: 1 row" in notes(result)


def test_a_purged_row_is_still_known_after_its_column_has_another_type(folder):
    intake(folder, "invoice,amount,fee\nA,-1,1.50\n")
    INVOICES.approve([1], "Fine.")
    deliver(folder)
    assert INVOICES.purge(dt.datetime(2999, 1, 1)) == 1
    invoice, amount, fee = INVOICES.definition().columns
    INVOICES.configure(columns=[invoice, amount, fee.but(type="string")])
    intake(folder, "invoice,amount,fee\nA,-1,1.50\n")
    assert INVOICES.rows() == []
