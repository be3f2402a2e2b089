"""Review sets: values, layouts, checked edits, reruns and delivery."""

import datetime as dt
import random
import shlex
from decimal import Decimal
from pathlib import Path

import pytest
from harness import NOW, write_sources, write_workflow
from reviewing import add_users, deliver, failed, intake, notes

import siftwell
from siftwell import Dataset, ReviewSet, WorkflowError
from siftwell.catalog import database, spaces
from siftwell.review import erasing, values
from siftwell.review.layout import ReviewColumn
from siftwell.runs import workspace

INVOICES = ReviewSet("invoices")
ANYTHING = [{"name": "never", "check": "invoice = ''"}]


@pytest.mark.parametrize(
    ("type", "typed", "kept"),
    [
        ("integer", " -12 ", "-12"),
        ("integer", "1 234 567", "1234567"),
        ("integer", "9223372036854775807", "9223372036854775807"),
        ("integer", "9223372036854775808", WorkflowError),
        ("integer", "2.5", WorkflowError),
        ("integer", "007", WorkflowError),
        ("decimal", "1,234.50", "1234.50"),
        ("decimal", "1.234,50", "1234.50"),
        ("decimal", "(3.75)", "-3.75"),
        ("decimal", Decimal("1E+3"), "1000"),
        ("decimal", "1,234", WorkflowError),
        ("decimal", "9" * 22 + "." + "9" * 10, "9" * 22 + "." + "9" * 10),
        ("decimal", "9" * 23, WorkflowError),
        ("decimal", "0." + "1" * 11, WorkflowError),
        ("decimal", "NaN", WorkflowError),
        ("date", "31/01/2024", "2024-01-31"),
        ("date", "2024-01-31T17:30Z", "2024-01-31 17:30:00"),
        ("date", dt.datetime(2024, 1, 31, 1, 2, 3, 4000), "2024-01-31 01:02:03.004000"),
        ("date", "2024-01-31 01:02:03.0045", WorkflowError),
        ("date", "2023-02-29", WorkflowError),
        ("date", "0000-01-01", WorkflowError),
        ("date", "03/04/2024", WorkflowError),
        ("boolean", "Yes", "true"),
        ("boolean", "maybe", WorkflowError),
        ("boolean", " ", None),
        ("string", " =1+1 ", " =1+1 "),
        ("string", "a\0", WorkflowError),
        ("string", "\ud800", WorkflowError),
    ],
)
def test_typed_values(type, typed, kept):
    column = ReviewColumn(name="x", type=type)
    if kept is WorkflowError:
        with pytest.raises(WorkflowError, match="'x'"):
            values.typed_in(column, [typed])
    else:
        assert values.typed_in(column, [typed]) == [kept]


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


def test_edits_are_judged_by_the_workflows_own_rules(folder):
    top = {
        "parameters": {"most": 100},
        "functions": {"gross": {"parameters": ["net"], "formula": "net * 1.2"}},
        "rule_sets": {
            "code": {"parameters": ["text", "size"], "rules": [{"name": "long", "check": "length(text) = size"}]}
        },
    }
    rules = [
        {"name": "small", "check": "gross(amount) <= ${most}", "where": "kind <> 'free'"},
        {"name": "covered", "check": "amount >= paid"},
        {"name": "rising", "check": "amount > lag(amount)"},
    ]
    sets = {"checked": {"rule_sets": [{"use": "code", "columns": {"text": "zip"}, "values": {"size": 5}}]}}
    intake(folder, "invoice,amount,paid,kind,zip\nA,95.5,9,x,04101\nB,90,100,x,0410\n", rules, top=top, more=sets)
    shown = {one.rule: one.columns for one in INVOICES.row(2).problems}
    assert shown == {
        "small": ["amount", "kind"],
        "covered": ["amount", "paid"],
        "rising": ["amount"],
        "code_long": ["zip"],
    }

    def after(**cells):
        return set(failed(INVOICES.edit(2, cells, preview=True).rows[0])) - {"rising"}

    assert after(amount="83.33", paid="9") == {"code_long"}
    assert after(amount="83.34", zip="00001") == {"small", "covered"}
    assert after(kind="free", paid=None) == {"code_long"}
    assert "rising" in failed(INVOICES.edit(2, {"amount": "99"}).rows[0])
    assert failed(INVOICES.edit(1, {"amount": "8"}).rows[0]) == ["covered"]
    assert [(one.action, one.old, one.new) for one in INVOICES.history(2)] == [
        ("load", None, None),
        ("edit", "90", "99"),
    ]


def test_repeats_are_judged_among_the_rows_of_the_set(folder, catalog):
    intake(folder, "invoice,amount\nA,1\nA,2\nB,-1\n")

    def repeats():
        return [row.id for row in INVOICES.rows(rule="once")]

    INVOICES.edit(2, {"invoice": "B"})
    assert repeats() == [2, 3]
    INVOICES.act("delete", 3)
    assert repeats() == []
    INVOICES.act("restore", 3)
    assert repeats() == [2, 3]
    assert INVOICES.count(problems=True) == 2


def test_rules_are_found_through_other_steps(folder):
    more = {
        "other": {
            "type": "validate",
            "input": "checked.passing",
            "rules": [{"name": "small, too", "check": "amount < 9"}],
        },
        "both": {"type": "union", "inputs": ["checked.failing", "other.failing"]},
        "noted": {"type": "transform", "input": "both", "add": {"note": "'x'"}},
    }
    intake(folder, "invoice,amount\nA,-1\nB,10\nC,5\n", more=more, send={"input": "noted"})
    assert [(failed(row), row.problems[0].columns) for row in INVOICES.rows()] == [
        (["positive"], ["amount"]),
        (["small, too"], ["amount"]),
    ]
    assert failed(INVOICES.edit(1, {"amount": 1}).rows[0]) == []


def test_a_datasets_spellings_are_made_plain(folder):
    (folder / "raw.csv").write_text("invoice;amount\nA;-1.234\nB;2,5\nC;open\nD;-7,25\n")
    Dataset("raw").load("raw.csv")
    source = {"in": {"file": None, "dataset": "raw", "locale": "de-DE"}}
    intake(folder, "", more=source)
    assert [row.cells["amount"] for row in INVOICES.rows()] == ["-1234", "open", "-7.25"]
    INVOICES.edit(2, {"amount": "1.5"})
    INVOICES.approve(2)
    passing = intake(folder, "", more=source).tables["checked.passing"]
    assert (passing["amount"].to_pylist(), INVOICES.count()) == (["2.5", "1.5"], 3)


def test_lookups_and_wrong_types(folder):
    (folder / "codes.csv").write_text("code\nEUR\nUSD\n")
    Dataset("currencies").load("codes.csv")
    currency = {"name": "currency", "lookup": {"dataset": "currencies", "column": "code"}}
    INVOICES.create([{"name": "invoice"}, {"name": "amount", "type": "integer"}, currency])
    intake(folder, "invoice,amount,currency\nA,1.5,EURO\nB,2,USD\n", [{"name": "n", "check": "true"}], port="all")
    wrong = ["This is not in the lookup 'currencies'.", "This is not a whole number."]
    assert [failed(row) for row in INVOICES.rows()] == [wrong, []]
    with pytest.raises(WorkflowError, match="'GBP' in column 'currency' is not in the lookup"):
        INVOICES.edit(1, {"amount": 1, "currency": "GBP"})
    fixed = INVOICES.edit(1, {"amount": 1, "currency": "EUR"})
    assert (failed(fixed.rows[0]), fixed.rows[0].sent) == ([], {"amount": "1.5", "currency": "EURO"})
    [row] = INVOICES.undo(fixed.change).rows
    assert (sorted(failed(row)), row.sent, row.cells["amount"]) == (sorted(wrong), {}, "1.5")


def test_replacing_has_a_preview_and_an_undo(folder):
    intake(folder, "invoice,amount,city\nA,-1,St Paul\nB,-2,st. louis\nC,-3,St Ives\nD,-4,\n")
    INVOICES.approve(3, "Fine.")

    def cities():
        return [row.cells["city"] for row in INVOICES.rows()]

    before, preview = cities(), INVOICES.replace("city", "st", r"Saint\1", preview=True)
    assert ([row.cells["city"] for row in preview.rows], cities()) == ([r"Saint\1 Paul", r"Saint\1. louis"], before)
    assert INVOICES.replace("city", "St", "x", whole_cell=True).count == 0
    done = INVOICES.replace("amount", "-", "")
    assert (done.count, INVOICES.count(problems=True)) == (3, 1)
    INVOICES.undo(done.change)
    assert (INVOICES.count(problems=True), INVOICES.count(changed=True)) == (4, 0)
    filled = INVOICES.replace("city", "", "Rome")
    INVOICES.edit(4, {"city": "Pisa"})
    with pytest.raises(WorkflowError, match="Row 4 changed again"):
        INVOICES.undo(filled.change)
    with pytest.raises(WorkflowError, match="'x1' in column 'amount' is not"):
        INVOICES.replace("amount", "-", "x")


def test_an_edit_that_is_overtaken_while_it_is_checked_is_refused(folder, monkeypatch):
    from siftwell.review import checking

    intake(folder, "invoice,amount\nA,-1\n")
    recheck = checking.recheck

    def overtaken(*args):
        monkeypatch.setattr(checking, "recheck", recheck)
        INVOICES.edit(1, {"amount": 2})
        return recheck(*args)

    monkeypatch.setattr(checking, "recheck", overtaken)
    with pytest.raises(WorkflowError, match="has changed row 1 since you saw it"):
        INVOICES.edit(1, {"amount": 3})
    assert INVOICES.row(1).cells["amount"] == "2"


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


def test_a_layout_changes_all_at_once(folder, catalog):
    intake(folder, "invoice,amount,Paid on,city\nA,-1,2024-01-01,x\nA,2,2024-01-02,y\n", send={"batch_by": "city"})
    INVOICES.edit(1, {"city": "y", "Paid on": "2024-01-03"})
    assert [(batch.name, batch.counts.new) for batch in INVOICES.batches()] == [("y", 2)]
    invoice, amount, paid, city = before = INVOICES.definition().columns
    with pytest.raises(WorkflowError, match="only while the set is empty"):
        INVOICES.configure(columns=[invoice, amount.but(type="string"), city])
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


def test_a_disabled_set_stops_workflows(folder):
    intake(folder, "invoice,amount\nA,-1\n")
    INVOICES.disable()
    for run in (lambda: intake(folder, "invoice,amount\nB,-1\n", correct=False), lambda: deliver(folder)):
        with pytest.raises(WorkflowError, match="is disabled"):
            run()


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


def test_check_reads_and_writes_no_rows(folder):
    steps = write_sources(folder, {"in": "invoice,amount\nA,1\n"})
    send = {"type": "send_to_review", "input": "in", "review_set": "invoices", "key": "invoice", "batch_by": "nope"}
    [problem] = siftwell.check(write_workflow(folder, steps | {"send": send}))
    assert "no column 'nope'" in problem.message and ReviewSet.every() == []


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


def test_a_checked_edit_agrees_with_validate(folder):
    checks = [
        "amount between 1 and 100.5",
        "amount * count > 100",
        "amount >= count",
        "round(amount, 1) = amount",
        "count in (1, 2, 30)",
        "year(day) = 2024 and day <= date '2024-06-15'",
        "day < due",
        "paid or amount < 50",
        "matches(code, '^[0-9]{3}$')",
        "try_number(left(code, 2)) > 5",
        "code > '100'",
        "code is not null or count is null",
    ]
    choices = {
        "amount": ["0.5", "100.50", "100.51", "9", "-3.25", ""],
        "count": ["1", "30", "-2", "10", ""],
        "day": ["2024-01-31", "2024-12-01", "2023-05-05 10:00:00", ""],
        "due": ["2024-01-31", "2024-02-01 08:30:00", ""],
        "paid": ["true", "false", ""],
        "code": ["007", "abc", "990", "12", ""],
    }
    chance = random.Random(1)
    rules = [{"name": f"r{index}", "check": check} for index, check in enumerate(checks)]
    before, after = ([{name: chance.choice(some) for name, some in choices.items()} for _ in range(25)] for _ in "ab")

    def sent(rows, name):
        lines = [",".join(["invoice", *choices]), *(",".join([f"K{at}", *row.values()]) for at, row in enumerate(rows))]
        intake(folder, "\n".join(lines), rules, port="all", send={"review_set": name}, correct=False)
        return ReviewSet(name)

    edited, validated = sent(before, "edited"), sent(after, "validated")
    found = [sorted(failed(edited.edit(at + 1, cells).rows[0])) for at, cells in enumerate(after)]
    assert found == [sorted(failed(row)) for row in validated.rows()]
    assert {rule for row in found for rule in row} == {rule["name"] for rule in rules}


def test_rules_that_name_the_files_spelling_accept_corrections(folder):
    rules = [
        {"name": "dated", "check": "is_date(day, '%d/%m/%Y')"},
        {"name": "positive", "check": "number(amount, ',') > 1"},
    ]
    text = "invoice;day;amount\nA;31/01/2024;1.000,5\nB;soon;0,5\n"
    intake(folder, text, rules)
    assert failed(INVOICES.edit(1, {"day": "13/02/2024", "amount": "2,5"}).rows[0]) == []
    INVOICES.approve(1)
    passing = intake(folder, text, rules).tables["checked.passing"].to_pydict()
    assert passing["day"] == [dt.date(2024, 1, 31), dt.date(2024, 2, 13)]
    assert passing["amount"] == [Decimal("1000.5"), Decimal("2.5")]
