"""Review sets: finding rows, layouts, exceptions, issues and the commands."""

import datetime as dt
import shlex
from pathlib import Path

import pytest
from harness import NOW
from reviewing import add_users, deliver, failed, intake, notes

from siftwell import ReviewSet, WorkflowError
from siftwell.catalog import database, spaces
from siftwell.review import erasing

INVOICES = ReviewSet("invoices")


ANYTHING = [{"name": "never", "check": "invoice = ''"}]


def test_filters_and_sorting_are_exact(folder, catalog):
    big = "1234567890123456789012.000000000"
    rows = [
        f"A,{big}2,2024-01-31 23:59:59.999,MÜLLER",
        f"B,{big}1,2024-02-01,50%",
        "C,-0.5,2024-01-30,Müller-Ost",
        "D,ten,,Möller",
        "E,-10,2024-01-31,a_b",
    ]
    intake(folder, "invoice,amount,day,name\n" + "\n".join(rows), ANYTHING)

    def found(*condition, **query):
        conditions = [dict(zip(("column", "test", "value"), condition, strict=False))] if condition else []
        return "".join(row.cells["invoice"] for row in INVOICES.rows(conditions=conditions, **query))

    assert (found(sort="amount"), found(sort="amount", descending=True)) == ("ECBAD", "ABCED")
    assert (found("amount", "more", f"{big}1"), found("amount", "equals", "-0.50")) == ("A", "C")
    assert (found("amount", "misfit"), found("amount", "equals", "ten"), found("day", "empty")) == ("D", "D", "D")
    assert (found("day", "equals", "2024-01-31"), found("day", "more", "2024-01-31")) == ("AE", "B")
    assert found("day", "differs", "2024-01-31") == "BCD"
    assert [found(search=text) for text in ("müller", "ÜLLER-o", "%", "_", "[ü")] == ["AC", "C", "B", "E", ""]
    assert found(offset=3, limit=5) == "DE"


def test_pages_from_either_end_give_every_row_once(folder, catalog):
    intake(
        folder,
        "invoice,amount,city\n" + "".join(f"K{n},-1,{'xy'[n % 2] * bool(n)}\n" for n in range(11)),
        send={"batch_by": "city"},
    )
    INVOICES.approve([2, 3], "Fine.")
    for descending in (False, True):
        pages = [INVOICES.rows(statuses=["new"], offset=at, limit=2, descending=descending) for at in range(0, 12, 2)]
        assert [row.id for page in pages for row in page] == sorted([1, *range(4, 12)], reverse=descending)
    batches = [(one.name, one.status, one.counts.new) for one in INVOICES.batches()]
    assert (batches, INVOICES.info().batches) == ([("", "new", 1), ("x", "in_progress", 4), ("y", "in_progress", 4)], 3)
    assert [row.id for row in INVOICES.rows(batch="")] == [1]


def test_a_type_can_widen_while_there_are_rows(folder, catalog):
    intake(folder, "invoice,amount,zip\nA,-1,90210\nB,-20,10001\nC,-3,10002\n")
    intake(folder, "invoice,amount,zip\nD,-2.5,n/a\n")
    with pytest.raises(WorkflowError, match="change the column's type"):
        INVOICES.edit(1, {"zip": "02134"})
    problems = lambda: len(next(row for row in INVOICES.rows() if row.cells["invoice"] == "D").problems)  # noqa: E731
    before = problems()
    invoice, amount, zip = INVOICES.definition().columns
    INVOICES.configure(columns=[invoice, amount.but(type="decimal"), zip.but(type="string")])
    INVOICES.edit(1, {"amount": "1.50", "zip": "02134"})
    assert problems() == before - 2
    assert [row.cells["amount"] for row in INVOICES.rows(sort="amount")] == ["-20", "-3", "-2.5", "1.50"]


def test_a_layout_changes_all_at_once(folder, catalog):
    intake(folder, "invoice,amount,Paid on,city\nA,-1,2024-01-01,x\nA,2,2024-01-02,y\n", send={"batch_by": "city"})
    INVOICES.edit(1, {"city": "y", "Paid on": "2024-01-03"})
    assert [(batch.name, batch.counts.new) for batch in INVOICES.batches()] == [("y", 2)]
    invoice, amount, paid, city = before = INVOICES.definition().columns
    with pytest.raises(WorkflowError, match="only while the set is empty"):
        INVOICES.configure(columns=[invoice, amount.but(type="date"), city])
    with pytest.raises(WorkflowError, match="no column 'invoice'"):
        INVOICES.configure(columns=[amount, paid, city])
    assert INVOICES.definition().columns == before

    layout = [amount.but(name="Sum", code="total"), invoice.but(code="number"), paid, {"name": "2nd note"}]
    assert INVOICES.configure(name="Bills", columns=layout, batch_by=None).key == ("number",)
    row = INVOICES.edit(1, {"total": 1, "2nd note": "x"}).rows[0]
    assert (row.cells, failed(row)) == (
        {"total": "1", "number": "A", "Paid_on": "2024-01-03", "_2nd_note": "x"},
        ["once"],
    )
    assert "city" not in {event.column for event in INVOICES.history(1)} | row.sent.keys()
    INVOICES.approve(1, "Fine.")
    assert deliver(folder) == "total,number,Paid on,_2nd_note\n1,A,2024-01-03,x\n"

    empty = ReviewSet("Empty one").create({"a": "string"})
    assert (empty.name, empty.configure_column("a", type="date").columns[0].type) == ("empty_one", "date")
    for name in ("bills", "INVOICES"):
        with pytest.raises(WorkflowError, match="already stands for"):
            ReviewSet(name).create({"a": "string"})


def test_a_deleted_column_leaves_no_value_behind(folder):
    intake(folder, "invoice,amount,note\nA,-1,confidential\n")
    INVOICES.act("delete", 1)
    INVOICES.approve(1)
    INVOICES.configure(columns=INVOICES.definition().columns[:2])
    assert b"confidential" not in Path(database.address()).read_bytes()
    assert "deleted in review: 1 row" in notes(intake(folder, "invoice,amount\nA,-1\n"))


def test_hidden_and_fixed_columns_are_enforced(folder):
    intake(folder, "invoice,amount,salary\nA,-1,7001\n", [{"name": "fair", "check": "salary < amount"}])
    INVOICES.edit(1, {"salary": 7002})
    INVOICES.configure_column("salary", visibility="always_hidden")
    INVOICES.configure_column("invoice", editable=False)
    assert INVOICES.rows(search="700") == []
    for refused in (
        lambda: INVOICES.edit(1, {"salary": 1}),
        lambda: INVOICES.rows(sort="salary"),
        lambda: INVOICES.count(conditions=[{"column": "salary", "test": "filled"}]),
        lambda: INVOICES.replace("salary", "7", "8", preview=True),
    ):
        with pytest.raises(WorkflowError, match="no column 'salary'"):
            refused()
    with pytest.raises(WorkflowError, match="cannot be edited"):
        INVOICES.edit(1, {"invoice": "B"})
    INVOICES.approve(1, "Fine.")
    assert "'700" not in repr([INVOICES.rows(), INVOICES.history(1), INVOICES.corrections()])
    assert "7002" in deliver(folder)


def test_exceptions_expire(folder):
    intake(folder, "invoice,amount\nA,-1\n")
    until = dt.date.today() + dt.timedelta(10)
    INVOICES.accept("A", "positive", "A credit note.", until)
    assert INVOICES.row(1).problems[0].accepted and INVOICES.approve(1) == 1

    def status(text, days):
        now = dt.datetime.combine(until, dt.time(12)) + dt.timedelta(days)
        result = intake(folder, f"invoice,amount\nZ,1\n{text}\n", more={"checked": {"exceptions": "invoices"}}, now=now)
        return result.rules[0].status

    assert [status("A,-1", 0), status("A,-1", 1), status("A,-1\nB,-1", 0)] == ["green", "red", "red"]


def test_issues_are_followed_from_run_to_run(folder, catalog):
    def run(day, rows, **settings):
        record = {"type": "record_issues", **settings}
        intake(folder, "invoice,amount\n" + rows, send=record, now=NOW + dt.timedelta(day))
        found = INVOICES.issues(statuses=["open", "fixed", "reopened"])
        return {one.key[0]: (one.status, one.first_seen.day - NOW.day, one.last_seen.day - NOW.day) for one in found}

    assert run(0, "A,-1\nB,-1\nC,-1\n") == dict.fromkeys("ABC", ("open", 0, 0))
    INVOICES.assign_issue(1, "Ann")
    INVOICES.comment(1, "Asked the supplier.")
    assert run(1, "A,1\nB,-1\n") == {"A": ("fixed", 0, 0), "B": ("open", 0, 1), "C": ("open", 0, 0)}
    assert run(2, "A,-1\nB,-1\n", complete=True) == {"A": ("reopened", 0, 2), "B": ("open", 0, 2), "C": ("fixed", 0, 0)}
    [issue] = INVOICES.issues(owner="Ann")
    assert (issue.rule, [one.text for one in issue.comments], INVOICES.count()) == (
        "positive",
        ["Asked the supplier."],
        0,
    )


def test_a_person_is_erased_from_everything(folder, catalog, tmp_path):
    record = {"type": "record_issues", "input": "checked.failing", "review_set": "invoices", "key": "invoice"}
    intake(folder, "invoice,amount,email\nK71,-1,ann@x\nK72,-2,ann@\nK73,-3,bob@x\n", more={"record": record})
    INVOICES.edit(1, {"email": "ann@y"})
    INVOICES.edit(2, {"email": "ann@x"})
    INVOICES.approve([2, 3], "Fine.", dt.date(2999, 1, 1))
    deliver(folder)
    INVOICES.purge(dt.datetime(2999, 1, 1))

    def erase(dry_run):
        with database.writing() as db:
            return erasing.erase(db, spaces.get(db, None), "email", ["ann@x"], dry_run=dry_run)

    assert erase(True) == erase(False) == [("invoices", 1, 1, 1, 1, 2, 1)]
    assert (erase(True), INVOICES.count(), [one.key for one in INVOICES.issues()]) == ([], 0, [["K73"]])
    if catalog == "sqlite":
        stored = Path(database.address()).read_bytes()
        assert b"K73" in stored and not any(text in stored for text in (b"ann@", b"K71", b"K72"))


def test_the_commands(folder):
    from typer.testing import CliRunner

    from siftwell.cli import app

    def review(line, status=0):
        done = CliRunner().invoke(app, ["review", *shlex.split(line)], catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done.output

    add_users("ann")
    review("create Invoices --column invoice=string --column amount=decimal --no-own-approval")
    record = {"type": "record_issues", "input": "checked.failing", "review_set": "invoices", "key": "invoice"}
    intake(folder, "invoice,amount\nA,-1\nB,-2\n", more={"record": record})
    review("role invoices ann approver")
    review("configure invoices --batch-by invoice --column note=string --retention 5")
    review("column invoices note --read-only")
    assert "ann: approver" in review("show invoices") and "new: 2" in review("list")
    assert "2 rows would change" in review("replace invoices amount - '' --preview")
    assert "1 row changed" in review("edit invoices 1 amount=1,234.50 --user ann")
    assert "by someone else" in review("approve invoices 1 --user ann", 2)
    assert "Approved: 1 row" in review("approve invoices --all --no-problems")
    assert "1 of 1 row" in review("rows invoices --rule positive") and "approved" in review("batches invoices")
    assert "1234.50" in review("corrections invoices") and "ann" in review("history invoices 1")
    review("accept invoices positive B --reason Credit --until 2999-01-01")
    review("issue invoices 2 --owner Bo --comment Asked")
    assert "Asked" in review("issues invoices --owner Bo") and "Credit" in review("exceptions invoices --json")
    review("forget invoices exception 1")
    assert "without a reason" in review("approve invoices 2", 2) and "either" in review("approve invoices", 2)
    assert "--yes" in review("drop invoices", 2) and "Deleted" in review("drop invoices --yes")
