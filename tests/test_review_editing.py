"""Review sets: typed values, and edits that are checked by the workflow's rules."""

import datetime as dt
import random
from decimal import Decimal

import pytest
from reviewing import failed, intake

from siftwell import Dataset, ReviewSet, WorkflowError
from siftwell.review import values
from siftwell.review.layout import ReviewColumn

INVOICES = ReviewSet("invoices")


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


def test_no_edit_tells_anything_about_an_always_hidden_column(folder):
    rules = [{"name": "fair", "check": "amount <= salary"}, {"name": "once", "unique": ["amount", "salary"]}]
    intake(folder, "invoice,amount,salary\nA,10,7000\nB,20,7000\nC,30,5\n", rules, port="all")
    INVOICES.configure_column("salary", visibility="always_hidden")
    for amount in (1, 20, 9000):
        for preview in (True, False):
            assert failed(INVOICES.edit(1, {"amount": amount}, preview=preview).rows[0]) == ["fair", "once"]
        assert [failed(row) for row in INVOICES.rows()[1:]] == [[], ["fair"]]
    assert "an edit cannot clear it" in INVOICES.row(1).problems[0].message
    assert "fair" not in failed(INVOICES.edit(1, {"amount": 10}).rows[0])
