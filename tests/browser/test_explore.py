import csv
import io
import re

import pytest
from playwright.sync_api import expect

from tests.browser.grids import cell, choose, download, expect_rows, heading

MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>'
AWKWARD = [MARKUP, "it's", 'say "no"', "${price}", "$${price}", " padded ", "a\u2028b\x85c\x7f", "😀 back\\slash"]


def as_csv(header, rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *rows])
    return text.getvalue()


def customers(count=400):
    def row(n):
        email = "not an address" if n % 100 == 7 else f"person{n}@example.com"
        country = "" if n % 40 == 0 else ["DE", "US", "US", "GB"][n % 4]
        age = {5: "n/a", 6: "ten", 8: "007", 9: "640"}.get(n, 20 + n * 7 % 50)
        city = {3: " Leeds", 4: "  "}.get(n, ["Berlin", "Boston", "Hopkinton", "Leeds"][n % 4])
        joined = "1900-01-01" if n in (11, 12) else f"20{18 + n % 6}-{1 + n % 12:02}-{1 + n % 28:02}"
        return n, email, country, city, f"{8748 + n % 9:05}", age, joined, "9000.00" if n == 2 else f"{n * 37 % 300}.50"

    header = ["id", "email", "country", "city", "postcode", "age", "joined", "spend"]
    return as_csv(header, map(row, range(1, count + 1)))


def explore(page, space, text):
    space.load("customers", text)
    page.goto(f"{space.url}/explore?dataset=customers")


def tab(page, name):
    page.get_by_role("radiogroup").get_by_text(name, exact=True).click()


def save(page, kind, name):
    page.get_by_role("button", name="Save").click()
    page.get_by_role("menuitem", name=f"As a {kind}").click()
    page.get_by_role("dialog").get_by_label("Name").fill(name)
    page.keyboard.press("Enter")


def test_a_profile_follows_new_batches(page, space):
    explore(page, space, "id,name\n1,\n2,b\n")
    tab(page, "Profile")
    page.get_by_role("button", name="1 missing").click()
    expect_rows(page, 1)
    space.load("customers", "id,name\n3,\n4,d\n")
    page.go_back()
    expect(page.get_by_role("button", name="2 missing")).to_be_visible()


def test_suggested_rules_become_a_workflow(page, space, api, shot):
    explore(page, space, customers())
    expect(cell(page, 0, "postcode")).to_have_text("08749")
    shot("explore")
    tab(page, "Profile")
    page.get_by_role("button", name="spend").click()
    shot("profile")
    tab(page, "Suggested rules")
    page.get_by_role("checkbox", name="id_unique").uncheck()
    expect(page.get_by_role("row", name="id_present")).to_contain_text("100% of the rows have a value.")
    shot("rules")
    page.get_by_role("button", name=re.compile(r"Check \d+ rules")).click()
    expect(cell(page, 6, "email")).to_have_class(re.compile("failing"))
    expect(cell(page, 6, "id")).not_to_have_class(re.compile("failing"))
    cell(page, 6, "email").click(button="right")
    expect(page.get_by_role("menu")).to_contain_text("Fails email_")
    shot("failing")
    page.keyboard.press("Escape")
    page.get_by_role("switch", name="Only failing rows").click()
    expect_rows(page, 12)

    save(page, "workflow", "Customer checks")
    page.wait_for_url("**/workflows/Customer%20checks")
    document = api.get(f"{space.api}/workflows/Customer checks").json()["document"]
    assert "type: validate" in document and "name: email_" in document and "id_unique" not in document
    assert "description: id has a value." in document and "of the rows" not in document


def test_keep_remove_sort_and_undo(page, space):
    explore(page, space, customers())
    choose(page, cell(page, 0, "country"), "Remove these rows")
    expect_rows(page, 200)  # the rows without a country stay
    choose(page, cell(page, 1, "city"), "Keep these rows")
    expect_rows(page, 1)
    page.get_by_role("button", name="Undo: Keep rows where city").click()
    expect_rows(page, 200)
    for direction, first in [("ascending", "3"), ("descending", "400")]:
        heading(page, "id").click()
        expect(page.get_by_role("img", name=direction)).to_be_visible()
        expect(page.locator('[aria-busy="false"]')).to_be_visible()
        expect(cell(page, 0, "id")).to_have_text(first)
    expect(cell(page, 0, "country")).to_have_text("missing")
    choose(page, cell(page, 0, "country"), "Keep these rows")
    page.reload()
    expect_rows(page, 10)
    assert download(page, "CSV").read_text().splitlines()[1].startswith("400,person400@example.com,,Berlin,08752,")
    page.go_back()
    expect_rows(page, 200)
    choose(page, heading(page, "age"), "Sort descending")  # numbers as numbers, though there are words among them
    expect(cell(page, 0, "age")).to_have_text("69")


def test_a_group_opens_its_rows_after_later_steps(page, space, shot):
    explore(page, space, customers())
    page.get_by_role("button", name="Group", exact=True).click()
    for field, option in [("Group by", "country"), ("Figures", "sum spend")]:
        page.get_by_role("dialog").get_by_role("combobox", name=field).fill(option)
        page.get_by_role("option", name=option).click()
        page.get_by_text("Group the rows").click()
    page.get_by_role("dialog").get_by_role("button", name="Group", exact=True).click()
    expect_rows(page, 4)
    choose(page, cell(page, 0, "country"), "Remove these rows")
    expect_rows(page, 3)
    choose(page, cell(page, 0, "rows"), "Sort ascending")
    expect(cell(page, 0, "rows")).to_have_text("10")
    shot("groups")
    choose(page, cell(page, 0, "sum spend"), "Show the rows of this group")
    expect_rows(page, 10)
    expect(cell(page, 0, "id")).to_have_text("40")

    save(page, "view", "No country")
    expect(page.get_by_role("heading", name="No country")).to_be_visible()
    expect_rows(page, 10)


def test_values_stay_text_and_values(page, space):
    explore(page, space, as_csv(["n", "<i>note</i> ${x}"], enumerate(AWKWARD)))
    expect(cell(page, 0, "<i>note</i> ${x}")).to_have_text(MARKUP)
    heading(page, "<i>note</i> ${x}").click()
    expect(cell(page, 0, "<i>note</i> ${x}")).to_contain_text("padded")
    for left in reversed(range(len(AWKWARD))):
        choose(page, cell(page, 0, "<i>note</i> ${x}"), "Remove these rows")
        expect_rows(page, left)
    assert page.locator("main").locator("img, b, i").count() == 0


def test_later_pages_come_with_scrolling(page, space):
    explore(page, space, as_csv(["n", "square"], ((n, n * n) for n in range(30_000))))

    def expect_last(number):
        expect_rows(page, 30_000)
        cell(page, 0, "n").click()
        page.keyboard.press("Control+ArrowDown")
        expect(cell(page, 29_999, "square")).to_have_text(str(number**2))

    expect_last(29_999)
    choose(page, heading(page, "n"), "Sort descending")
    expect(cell(page, 0, "n")).to_have_text("29999")
    expect_last(0)


@pytest.mark.parametrize("column", ["age", "city", "joined"])
def test_each_figure_of_a_profile_opens_as_many_rows(page, space, column):
    explore(page, space, customers())
    tab(page, "Profile")
    row = page.get_by_role("row").filter(has=page.get_by_role("button", name=column, exact=True))
    row.get_by_role("button").first.click()
    detail = page.get_by_role("complementary", name=f"Profile of {column}")
    expect(detail).to_be_visible()
    findings = [(one, one.inner_text().split()[0]) for one in row.get_by_role("button").all()[1:]]
    assert findings
    for part in detail.get_by_role("region").all():
        first = part.get_by_role("button").first
        label = first.get_attribute("aria-label") or first.inner_text()
        findings.append((first, label.split()[-2]))
    for button, rows in findings:
        button.click()
        expect_rows(page, int(rows))
        page.go_back()
