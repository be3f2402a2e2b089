"""Invoices are loaded, some fail, people fix and approve them, they are delivered, and the same file comes again."""

import csv
import datetime as dt
import random
from decimal import Decimal

import pytest
from reviewing import add_users

import siftwell
from siftwell import ReviewSet

INTAKE = """
steps:
  invoices: {type: source, file: invoices.csv}
  corrected: {type: apply_corrections, input: invoices, review_set: Invoices to fix}
  checked:
    type: validate
    input: corrected
    exceptions: Invoices to fix
    rules:
      - {name: numbered, check: '"Invoice No" is not null'}
      - {name: once, unique: [Invoice No]}
      - {name: positive, check: Amount > 0, description: An amount is above zero.}
      - {name: known_currency, check: "Currency in ('EUR', 'USD')"}
      - {name: dated, check: "Issued <= date '2024-12-31'"}
  good: {type: export, input: checked.passing, file: good.csv, overwrite: true}
  total: {type: group, input: checked.passing, aggregates: {total: sum(Amount), rows: count(*)}}
  send: {type: send_to_review, input: checked.failing, review_set: Invoices to fix, key: Invoice No, batch_by: Office}
"""
DELIVERY = """
steps:
  approved: {type: read_reviewed, review_set: invoices_to_fix, deleted: include, complete_batches: true}
  kept: {type: filter, input: approved, where: not review_deleted}
  plain: {type: transform, input: kept, drop: [review_id, review_version, review_deleted]}
  fixed: {type: export, input: plain, file: fixed.csv, overwrite: true}
  commit: {type: commit_reviewed, input: approved, review_set: invoices_to_fix}
"""
HEADINGS = ["Invoice No", "Office", "Issued", "Amount", "Currency"]


def true_invoices():
    chance = random.Random(7)
    return [
        [
            f"R-{number:04}",
            chance.choice(["Graz", "Linz"]),
            str(dt.date(2024, 1, 1) + dt.timedelta(chance.randrange(300))),
            str(Decimal(chance.randrange(100, 9_000_000)).scaleb(-2)),
            chance.choice(["EUR", "USD"]),
        ]
        for number in range(1000)
    ]


def as_exported(invoices):
    """With the spellings of an Austrian program, and seven kinds of mistake."""
    rows = [
        [number, office, dt.date.fromisoformat(day).strftime("%d.%m.%Y"), f"{Decimal(amount):,}", currency]
        for number, office, day, amount, currency in invoices
    ]
    for row in rows:
        row[3] = row[3].translate(str.maketrans(".,", ",."))
    rows[10][3], rows[400][3], rows[500][2] = f"-{rows[10][3]}", "see letter", "30.02.2024"
    rows[600][0], rows[700][0] = "", rows[699][0]
    for row in rows[800:820]:
        row[4] = row[4].replace("EUR", "EURO")
    return [*rows, rows[900]]


def read(path):
    with path.open(newline="") as file:
        return list(csv.reader(file))[1:]


def test_the_same_file_needs_no_second_review(folder, catalog):
    truth = true_invoices()
    truth[20][3] = "-150.00"  # a credit note, which is right as it is
    with (folder / "invoices.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows([HEADINGS, *as_exported(truth)])
    (folder / "intake.yaml").write_text(INTAKE)
    (folder / "delivery.yaml").write_text(DELIVERY)
    siftwell.run("intake.yaml")
    good = read(folder / "good.csv")

    add_users("edna", "abe")
    admin, editor, approver = (ReviewSet("Invoices to fix", user=name) for name in (None, "edna", "abe"))
    admin.assign("edna", "editor")
    admin.assign("abe", "approver")
    admin.configure(own_approval=False)
    assert [one.type for one in admin.definition().columns] == ["string", "string", "date", "decimal", "string"]
    assert editor.count(problems=True) + len(good) == 1001

    def one(**where):
        return editor.rows(conditions=[{"column": name, "value": value} for name, value in where.items()])[-1]

    editor.edit(one(Invoice_No="R-0010"), {"Amount": truth[10][3]})
    editor.edit(one(Amount="see letter"), {"Amount": truth[400][3]})
    editor.edit(one(Issued="30.02.2024"), {"Issued": truth[500][2]})
    editor.edit(one(Amount=truth[600][3]), {"Invoice No": "R-0600"})
    editor.edit(one(Invoice_No="R-0699"), {"Invoice No": "R-0700"})
    editor.replace("Currency", "EURO", "EUR")
    editor.act("delete", one(Invoice_No="R-0900").id)
    editor.act("mark_edited", {})

    [credit] = approver.rows(problems=True)
    assert [(one.message, one.columns) for one in credit.problems] == [("An amount is above zero.", ["Amount"])]
    with pytest.raises(siftwell.WorkflowError, match="without a reason"):
        approver.approve({})
    approver.approve({"problems": False})
    siftwell.run("delivery.yaml")
    fixed = read(folder / "fixed.csv")
    assert {row[1] for row in fixed} == {"Graz", "Linz"} - {credit.cells["Office"]}
    approver.approve(credit.id, "A credit note.", accept_until=dt.date.today() + dt.timedelta(30))
    siftwell.run("delivery.yaml")
    fixed += read(folder / "fixed.csv")
    assert [batch.status for batch in admin.batches()] == ["committed", "committed"]
    total = sum(Decimal(row[3]) for row in truth)
    assert (
        sum(Decimal(row[3].replace(".", "").replace(",", ".") if "," in row[3] else row[3]) for row in good + fixed)
        == total
    )

    reviewed = admin.count()
    for purged in (0, reviewed):
        assert admin.purge(dt.datetime.now() + dt.timedelta(31 * bool(purged))) == purged
        again = siftwell.run("intake.yaml", outputs=["total"])
        assert admin.count(statuses=["new", "edited", "approved"]) == 0
        assert {score.status for score in again.rules} == {"green"}
        assert again.tables["total"].to_pylist() == [{"total": total, "rows": 1000}]
        assert read(folder / "good.csv") == truth
