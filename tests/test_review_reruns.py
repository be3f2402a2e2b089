"""Review sets, when the source sends its rows again in another way."""

import datetime as dt

import pytest
from reviewing import RULES, add_users, deliver, failed, intake

from siftwell import Dataset, ReviewSet, WorkflowError

INVOICES = ReviewSet("invoices")
PASSES = "A later run has let this row pass, so it may have been delivered already."
HEAD = "invoice,amount,at,paid\n"


@pytest.mark.parametrize("stage", ["approved", "committed", "purged"])
def test_values_that_are_only_spelled_otherwise_are_the_same(folder, stage):
    rows = "A,-1.50,{at},true\nB,-2.00,{at},true\nC,-3.10,{at},true\n,-4.50,{at},true\n"
    intake(folder, HEAD + rows.format(at="2024-01-31 10:00:00.000"))
    INVOICES.edit(1, {"amount": "1.50"})
    INVOICES.edit(4, {"amount": "4.50", "invoice": "D"})
    INVOICES.act("delete", 3)
    INVOICES.approve({}, "Fine.")
    if stage != "approved":
        deliver(folder, read={"deleted": "include"})
    if stage == "purged":
        INVOICES.purge(dt.datetime(2999, 1, 1))
    before = INVOICES.rows()
    saved = "A,-1.5,{at},TRUE\nB,-2,{at},TRUE\nC,-3.1,{at},TRUE\n,-4.5,{at},TRUE\n"
    passing = intake(folder, HEAD + saved.format(at="2024-01-31 10:00")).tables["checked.passing"]
    assert (passing["invoice"].to_pylist(), INVOICES.rows()) == (["A", "D"], before)


def test_an_approved_row_is_not_delivered_over_newer_values_that_passed(folder):
    intake(folder, "invoice,amount\nA,-1\nB,-2\nC,-3\n")
    INVOICES.replace("amount", "-", "")
    INVOICES.approve({})
    intake(folder, "invoice,amount\nA,5\nB,-2\nC,3\n")
    assert [(row.status, failed(row)) for row in INVOICES.rows()] == [("edited", [PASSES]), *[("approved", [])] * 2]
    assert deliver(folder) == "invoice,amount\nB,2\nC,3\n"
    INVOICES.approve(1, "Ours is right.")
    assert len(INVOICES.corrections()) == 3


def test_a_row_is_not_overwritten_by_another_with_the_key_that_it_was_given(folder):
    intake(folder, "invoice,amount,customer\nA,-1,Ann\n")
    INVOICES.edit(1, {"invoice": "B"})
    intake(folder, "invoice,amount,customer\nB,-7,Bob\n")
    assert [row.cells["customer"] for row in INVOICES.rows()] == ["Ann", "Bob"]


def test_corrections_that_were_made_under_a_corrected_key_apply(folder):
    intake(folder, "invoice,amount\na 1,-1\n")
    INVOICES.edit(1, {"invoice": "A1", "amount": 1})
    INVOICES.approve(1)
    deliver(folder)
    intake(folder, "invoice,amount\na 1,-2\n")
    INVOICES.edit(2, {"amount": 2})
    INVOICES.approve(2)
    passing = intake(folder, "invoice,amount\na 1,-2\n").tables["checked.passing"]
    assert passing.to_pylist() == [{"invoice": "A1", "amount": 2}]


def test_an_undo_does_not_bring_back_a_value_that_the_source_has_replaced(folder):
    intake(folder, "invoice,amount\nA,-1\n")
    edited = INVOICES.edit(1, {"amount": 1})
    intake(folder, "invoice,amount\nA,-9\n")
    [row] = INVOICES.undo(edited.change).rows
    assert (row.cells["amount"], row.sent) == ("-9", {})


def test_python_approves_only_the_rows_as_they_were_seen(folder):
    add_users("ann")
    intake(folder, "invoice,amount\nA,-1\nB,-2\n")
    INVOICES.assign("ann", "editor")
    seen = INVOICES.rows()
    ReviewSet("invoices", user="ann").edit(2, {"amount": 2000})
    with pytest.raises(WorkflowError, match="Row 2 changed since you looked"):
        INVOICES.approve(seen, "Fine.")
    assert (INVOICES.count(statuses=["approved"]), INVOICES.approve(seen[0], "Fine.")) == (0, 1)


def test_a_good_row_that_shares_its_key_with_a_corrected_one_is_left_alone(folder):
    rules, text = [{"name": "positive", "check": "amount > 0"}], "invoice,amount\nA,10\nA,-1\n"
    intake(folder, text, rules)
    INVOICES.edit(1, {"invoice": "B", "amount": 1})
    INVOICES.approve(1)
    assert intake(folder, text, rules).tables["checked.passing"]["invoice"].to_pylist() == ["A", "B"]
    assert INVOICES.row(1).status == "approved"


def test_a_corrected_row_that_passes_stays_approved(folder):
    text = "invoice;amount;day;code\nA;-1.000,5;31/01/2024;x\nB;2,5;01/02/2024;y\nC;ten;soon;z\n"
    rules = [{"name": "positive", "check": "try_number(amount, ',') > 0 and is_date(day, '%d/%m/%Y')"}]
    intake(folder, text, rules, send={"types": {"amount": "decimal", "day": "date"}})
    for row in (1, 2):
        INVOICES.edit(row, {"amount": "1.125000", "day": "2024-02-03", "code": " 1,5 "})
    INVOICES.approve({})
    assert len(intake(folder, text, rules).tables["checked.passing"]) == 3
    assert [row.status for row in INVOICES.rows()] == ["approved"] * 2


def test_a_new_lookup_judges_the_rows_that_are_there(folder):
    (folder / "codes.csv").write_text("code\nEUR\n")
    Dataset("currencies").load("codes.csv")
    intake(folder, "invoice,amount,currency\nA,1,EURO\nB,1,EUR\nC,1,\n", port="all")
    INVOICES.configure_column("currency", lookup={"dataset": "currencies", "column": "code"})
    assert [row.id for row in INVOICES.rows(problems=True)] == [1]
    INVOICES.configure_column("currency", lookup=None)
    assert INVOICES.count(problems=True) == 0


@pytest.mark.parametrize("stage", ["committed", "purged"])
def test_delivered_rows_come_back_for_a_new_column_only_if_it_fails_a_rule(folder, stage):
    intake(folder, "invoice,amount\nA,-1\n,-2\nC,-3\n")
    INVOICES.approve({}, "Fine.")
    deliver(folder)
    if stage == "purged":
        INVOICES.purge(dt.datetime(2999, 1, 1))
    INVOICES.configure(columns=[*INVOICES.definition().columns, {"name": "city"}])
    rules = [*RULES, {"name": "known", "check": "city <> '?'"}]
    intake(folder, "invoice,amount,city\nA,-1,Graz\n,-2,Linz\nC,-3,?\n", rules)
    assert [row.cells["invoice"] for row in INVOICES.rows(statuses=["new"])] == ["C"]


@pytest.mark.parametrize(
    ("first", "again"),
    [("1001", "1001.0"), ("2.50", "2.5"), ("2024-01-31", "2024-01-31T00:00:00Z"), ("TRUE", "true")],
)
def test_keys_are_compared_by_value(folder, first, again):
    def run(key, note="x"):
        more = {"checked": {"exceptions": "invoices"}}
        rules = [RULES[0], {"name": "noted", "check": "note = 'ok'"}]
        return intake(folder, f"invoice,amount,note\n{key},-1,{note}\n", rules, more=more)

    run(first)
    run(again, "y")
    assert [row.cells["note"] for row in INVOICES.rows()] == ["y"]
    INVOICES.edit(1, {"amount": 1})
    INVOICES.approve(1, "Fine.", dt.date(2999, 1, 1))
    for key in (first, again):
        assert run(key, "y").tables["checked.passing"]["amount"].to_pylist() == [1]


def test_keys_that_differ_only_as_text_are_kept_apart(folder):
    intake(folder, "invoice,amount\n1.1,-1\n1.10,-2\n", RULES[:1])
    intake(folder, "invoice,amount\n1.10,-3\n", RULES[:1])
    assert [row.cells["amount"] for row in INVOICES.rows()] == ["-1", "-3"]
