"""An editor and an approver work through failing rows."""

import json

import pytest
from playwright.sync_api import expect
from reviewing import deliver, intake

from siftwell import ReviewSet
from siftwell.access import passwords, roles, tokens, users
from siftwell.catalog import database, spaces
from siftwell.server.dependencies import COOKIE
from tests.browser.grids import cell

INVOICES = """invoice,customer,office,issued,amount,currency
R-1001,Huber & Söhne,Graz,2024-03-01,-120.50,EUR
R-1002,<b>Meridian</b> Ltd,Graz,2024-03-02,see letter,EUR
R-1003,Okafor Trading,Graz,2024-03-02,87.00,EURO
R-1004,Lindqvist AB,Graz,2024-03-04,1450.00,EURO
R-1005,Baptiste SARL,Graz,2024-02-30,310.20,USD
R-1006,Tanaka KK,Graz,2024-03-05,-45.00,USD
R-1007,Novak d.o.o.,Linz,2024-03-06,99.90,EUR
R-1007,Novak d.o.o.,Linz,2024-03-06,99.90,EUR
R-1008,Rossi SpA,Linz,2024-03-07,15.00,EUR
"""
RULES = [
    {"name": "positive", "check": "amount > 0", "description": "An amount is above zero."},
    {"name": "once", "unique": ["invoice"], "description": "An invoice comes only once."},
    {"name": "known_currency", "check": "currency in ('EUR', 'USD')"},
    {"name": "dated", "check": "issued <= today()"},
]


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


@pytest.fixture
def page_of(new_page, server, space):
    """A new consumer of the space, signed in."""

    def signed_in(name):
        with database.writing() as db:
            user = users.create(db, name, passwords.hashed("correct horse battery"))
            roles.assign(db, spaces.get(db, space.path), roles.holder(db, "user", user.id), "consumer")
            token = tokens.start_session(db, user)
        page = new_page(permissions=["clipboard-read", "clipboard-write"])
        page.context.add_cookies([{"name": COOKIE, "value": token, "url": server.url}])
        return page

    return signed_in


def test_an_editor_fixes_rows_and_an_approver_approves_them(page_of, space, monkeypatch, refusals, shot):
    monkeypatch.setenv("SIFTWELL_SPACE", space.path)
    refusals |= {400, 409}
    record = {"type": "record_issues", "input": "checked.failing", "review_set": "invoices", "key": "invoice"}
    intake(space.folder, INVOICES, RULES, send={"batch_by": "office"}, more={"record": record})
    edna, abe, invoices = page_of("edna"), page_of("abe"), ReviewSet("invoices")
    invoices.assign("edna", "editor")
    invoices.assign("abe", "approver")

    edna.goto(f"{space.url}/review")
    expect(edna.get_by_text("8 new")).to_be_visible()
    shot("review-sets", edna)
    edna.get_by_role("link", name="invoices").click()
    expect(edna.get_by_role("link", name="Linz")).to_be_visible()
    shot("review-batches", edna)
    edna.get_by_role("link", name="Graz").click()
    expect(cell(edna, 1, "customer")).to_have_text("<b>Meridian</b> Ltd")
    expect(button(edna, "Approve row 1")).to_have_count(0)
    abe.goto(f"{space.url}/review/invoices?tab=rows")
    expect(cell(abe, 0, "amount")).to_have_text("-120.50")

    # A fix is a click, the value and Enter. It is checked on the way.
    check = edna.get_by_role("status", name="Check")
    cell(edna, 0, "amount").click()
    edna.keyboard.type("-0.50")
    expect(edna.get_by_role("textbox", name="amount")).to_have_value("-0.50")
    expect(edna.get_by_role("textbox", name="amount")).to_be_focused()
    expect(check).to_have_text("An amount is above zero.")
    edna.get_by_role("textbox", name="amount").fill("12x")
    edna.keyboard.press("Enter")
    expect(check).to_contain_text("'12x' in column 'amount' is not a number")
    shot("review-refused", edna)
    edna.get_by_role("textbox", name="amount").fill("120.50")
    expect(check).to_have_text("No errors in this cell.")
    edna.keyboard.press("Enter")
    expect(edna.get_by_role("complementary")).to_contain_text("amount: -120.50 → 120.50")

    # Leaving the cell saves too.
    cell(edna, 4, "issued").click()
    edna.keyboard.type("29/02/2024")  # faster than the editor opens
    cell(edna, 2, "currency").click()
    expect(cell(edna, 4, "issued")).to_have_text("2024-02-29")

    button(edna, "Replace").click()
    edna.get_by_label("Replace with").fill("USD")
    expect(edna.get_by_role("dialog")).to_contain_text("EURO → USD")
    shot("review-replace", edna)
    edna.keyboard.press("Enter")
    expect(cell(edna, 3, "currency")).to_have_text("USD")
    edna.get_by_role("button", name="Undo").first.click()
    expect(cell(edna, 3, "currency")).to_have_text("EURO")

    cell(edna, 1, "amount").click()
    edna.evaluate("text => navigator.clipboard.writeText(text)", "1,200.00\tEUR\r\n87.00\tEUR\r\n1450.00\tEUR\r\n")
    edna.keyboard.press("ControlOrMeta+v")
    expect(cell(edna, 1, "amount")).to_have_text("1200.00")
    shot("review-rows", edna)

    button(edna, "Show all batches").click()
    button(edna, "Delete row 8").click()
    expect(button(edna, "Restore row 8")).to_be_visible()
    edna.get_by_label("Select all rows that match").click()
    button(edna, "Mark as edited").click()
    expect(edna.get_by_role("dialog")).to_contain_text("applies to 8 rows")
    edna.get_by_role("dialog").get_by_role("button", name="Mark as edited").click()
    expect(edna.locator("header").first).to_contain_text("8 edited")

    # He still sees the rows as they were sent, and must not overwrite her work.
    cell(abe, 0, "amount").dblclick()
    abe.get_by_role("textbox", name="amount").fill("1")
    abe.keyboard.press("Enter")
    expect(abe.get_by_role("alert")).to_contain_text("edna has changed row 1")
    abe.keyboard.press("Escape")
    expect(cell(abe, 0, "amount")).to_have_text("120.50")

    button(abe, "Approve row 6").click()
    expect(abe.get_by_role("dialog")).to_contain_text("a reason is needed")
    abe.get_by_label("Reason").fill("A credit note.")
    abe.get_by_label("Also accept").fill("2999-01-01")
    shot("review-approve", abe)
    button(abe, "Approve").click()
    expect(abe.get_by_role("toolbar")).to_contain_text("7 rows")
    abe.get_by_label("Select row 1").click()
    abe.get_by_label("Select row 8").click(modifiers=["Shift"])
    shot("review-selection", abe)
    button(abe, "Approve").click()
    expect(abe.get_by_text("No rows match.")).to_be_visible()

    abe.get_by_role("tab", name="Corrections").click()
    expect(abe.get_by_role("row").filter(has_text="see letter")).to_contain_text("1200.00")
    shot("review-corrections", abe)
    abe.get_by_role("tab", name="Issues").click()
    button(abe, "R-1006").click()
    abe.get_by_label("Owner").fill("Accounts")
    abe.get_by_label("Comment").fill("Asked for the credit note.")
    button(abe, "Save").click()
    expect(abe.get_by_role("row").filter(has_text="Accounts")).to_contain_text("Accepted")
    shot("review-issues", abe)

    amounts = [line.split(",")[-2] for line in deliver(space.folder).splitlines()[1:]]
    assert amounts == ["120.50", "1200.00", "87.00", "1450.00", "310.20", "-45.00", "99.90"]
    assert (invoices.row(6).approver, invoices.row(6).reason) == ("abe", "A credit note.")


def test_a_set_is_made_in_the_wizard_and_configured(page, api, space, monkeypatch, shot):
    space.load("currencies", "code\nEUR\nUSD\n")
    space.load("sample", INVOICES.partition("R-1002")[0])
    steps = {
        "in": {"type": "source", "dataset": "sample"},
        "checked": {"type": "validate", "input": "in", "rules": RULES},
    }
    api.post(
        f"{space.api}/workflows", json={"name": "intake", "document": json.dumps({"steps": steps})}
    ).raise_for_status()
    page.goto(f"{space.url}/review")
    page.get_by_role("link", name="New review set").click()
    page.get_by_label("Name").fill("Invoices")
    button(page, "Next").click()
    page.get_by_role("combobox", name="Workflow").click()
    page.get_by_role("option", name="intake").click()
    page.get_by_role("combobox", name="Add the columns of a step").click()
    page.get_by_role("option", name="checked.failing").click()
    page.get_by_role("combobox", name="Lookup of column 6").click()
    page.get_by_role("option", name="currencies/code").click()
    page.get_by_label("Visibility of column 2").select_option("hidden")
    shot("review-wizard")
    for name in ("Next", "Next", "Create"):
        button(page, name).click()
    expect(page.get_by_text("No rows match.")).to_be_visible()

    monkeypatch.setenv("SIFTWELL_SPACE", space.path)
    intake(space.folder, INVOICES, RULES)
    page.reload()
    page.get_by_label("Search rows").fill("okafor")
    expect(page.get_by_role("toolbar")).to_contain_text("1 row")
    expect(cell(page, 0, "customer")).to_have_count(0)
    button(page, "Columns").click()
    page.get_by_label("customer").check()
    cell(page, 0, "currency").dblclick()
    expect(button(page, "USD")).to_be_visible()
    shot("review-lookup")
    button(page, "EUR").click()
    expect(cell(page, 0, "currency")).to_have_text("EUR")
    expect(cell(page, 0, "customer")).to_have_text("Okafor Trading")

    page.get_by_label("Search rows").fill("")
    button(page, "Filter").click()
    page.get_by_label("Column", exact=True).select_option("amount")
    page.get_by_label("Test").select_option("less")
    page.get_by_label("Value").fill("0")
    button(page, "Add filter").click()
    page.get_by_role("columnheader", name="amount").click()
    page.get_by_role("columnheader", name="amount").click()
    expect(page.get_by_role("toolbar")).to_contain_text("2 rows")
    expect(cell(page, 0, "amount")).to_have_text("-45.00")

    page.get_by_role("tab", name="Settings").click()
    page.get_by_label("Name of column 5", exact=True).fill("Net amount")
    button(page, "Delete column 3").click()
    shot("review-settings")
    button(page, "Save").click()
    button(page, "Delete and save").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    names = [column.name for column in ReviewSet("invoices").definition().columns]
    assert names == ["invoice", "customer", "issued", "Net amount", "currency"]
    button(page, "Disable set").click()
    expect(page.get_by_role("tab")).to_have_text(["Settings"])
