import datetime as dt
import re

from playwright.sync_api import expect

from tests.browser.grids import cell, choose, download, expect_rows
from tests.browser.test_explore import MARKUP, customers

CHECKS = """
steps:
  customers: {type: source, dataset: customers}
  checks:
    type: validate
    input: customers
    groups: [{name: contact, pass_threshold: 98%, fail_threshold: 95%}]
    rules:
      - {name: has_country, check: country is not null}
      - {name: email_has_at, group: contact, check: "contains(email, '@')"}
  clean: {type: export, input: checks.passing, file: clean.csv, overwrite: true}
  by_country: {type: chart, input: customers, x: country, y: spend, title: Spend by country}
  by_city: {type: chart, input: customers, x: city, kind: pie}
  by_day: {type: chart, input: customers, x: postcode, y: spend, kind: line, title: Spend by postcode}
  overview: {type: report, title: Overview, inputs: [by_country, by_city, checks.by_rule]}
"""
ENDLESS = "select sum(hash(range)) from range(1000000000000)"


def start(api, space, name, document, **parameters):
    api.post(f"{space.api}/workflows", json={"name": name, "document": document}).raise_for_status()
    return (
        api.post(f"{space.api}/runs", json={"workflow": name, "parameters": parameters}).raise_for_status().json()["id"]
    )


def expect_status(page, status):
    expect(page.locator("main header")).to_contain_text(status)


def test_a_run_gives_its_files_scores_and_reports(page, space, api, shot):
    space.load("customers", customers())
    run = start(api, space, "Checks", CHECKS)
    page.goto(f"{space.url}/runs")
    page.get_by_role("link", name=f"Checks #{run}").click()
    expect_status(page, "Done")
    expect(page.get_by_role("region", name="Steps")).to_contain_text("386 passing")
    expect(page.get_by_role("region", name="Rules", exact=True).get_by_role("row", name="has_country")).to_contain_text(
        "97.50%"
    )
    shot("run")
    with page.expect_download() as started:
        page.get_by_role("link", name="Download clean.csv").click()
    assert len(started.value.path().read_text().splitlines()) == 1 + 386

    space.load("customers", customers(39))
    page.get_by_role("button", name="Run again").click()
    page.get_by_role("menuitem", name="The latest version").click()
    expect_status(page, re.compile(f"#{run + 1}.*Done"))
    page.get_by_role("navigation").get_by_role("link", name="Runs").click()
    expect(page.get_by_role("row")).to_have_count(3)
    shot("runs")
    page.get_by_role("link", name="Quality").click()
    expect(page.get_by_role("img", name="Scores of Checks")).to_contain_text("contact")
    shot("quality")
    page.get_by_role("button", name="contact").click()
    expect(page.get_by_role("img", name="Scores of Checks")).to_contain_text("email_has_at")
    page.get_by_role("link", name="Reports").click()
    expect(page.get_by_role("img", name="Spend by country")).to_contain_text("(missing)")
    shot("reports")


def test_a_run_shows_the_parameters_that_it_used_and_takes_no_secret(page, space, api, shot):
    document = """
parameters: {day: "${yyyy-MM-dd-1}", most: 4, city: Bonn, api_token: "", address: "", word: ""}
steps:
  rows: {type: sql, query: select 1 as n}
  with_link: {type: add_column, input: rows, columns: {link: "ftp://ann:${word}@files"}}
"""
    given = {"city": "Köln"}
    run = start(api, space, "Daily", document, **given)
    for secret in ({"api_token": "sesame"}, {"address": "ftp://ann:sesame@files"}, {"word": "sesame"}):
        refusal = api.post(f"{space.api}/runs", json={"workflow": "Daily", "parameters": secret})
        assert "looks like a secret" in refusal.text and "sesame" not in refusal.text
    page.goto(f"{space.url}/runs/{run}")
    expect_status(page, "Done")
    day = dt.datetime.fromisoformat(api.get(f"{space.api}/runs/{run}").json()["scheduled_for"]) - dt.timedelta(1)
    shown = {"day": f"{day:%Y-%m-%d}", "most": "4", "city": "Köln"}
    for name, value in shown.items():
        expect(page.get_by_text(f"Parameter {name}").locator("+ *")).to_have_text(value)
    shot("run-parameters")

    page.get_by_role("button", name="Run again").click()
    page.get_by_role("menuitem", name="The latest version").click()
    expect_status(page, re.compile(f"#{run + 1}.*Done"))
    assert api.get(f"{space.api}/runs/{run + 1}").json()["parameters"] == given  # so `day` is worked out anew


def test_a_report_cuts_no_number_without_a_sign(page, server, space, api, shot):
    space.load("totals", "fate,kind of account,rows,balance\ncompared.unchanged,Thompson Inc ,469,2321707.02\nx,y,5,\n")
    space.load("wide", ",".join(f"month_{n}" for n in range(20)) + "\n" + ",".join(["2321707.02"] * 20) + "\n")
    document = """
steps:
  totals: {type: source, dataset: totals}
  wide: {type: source, dataset: wide}
  by_fate: {type: chart, input: totals, x: fate, y: rows}
  three: {type: report, title: Three, inputs: [totals, totals, totals]}
  two: {type: report, title: Two, inputs: [by_fate, wide]}
"""
    run = start(api, space, "Totals", document)
    page.goto(f"{space.url}/runs/{run}")
    balances = page.get_by_role("table", name="totals").get_by_role("cell", name="2321707.02")
    expect(balances).to_have_count(3)
    for balance in balances.all():
        expect(balance).to_be_in_viewport(ratio=0.99)
        expect(balance).to_have_css("text-align", "right")

    wide = page.get_by_role("table", name="wide")

    def expect_signs(*signs):
        page.wait_for_function(
            """([row, signs]) => [row.firstChild, row.lastChild]
                .every((edge, side) => getComputedStyle(edge, '::after').content === signs[side])""",
            arg=[wide.get_by_role("row").last.element_handle(), signs],
        )

    expect_signs("none", '"…"')
    wide.get_by_role("columnheader", name="month_14").scroll_into_view_if_needed()
    shot("run-tables")
    wide.locator("..").evaluate("frame => frame.scrollTo(frame.scrollWidth, 0)")
    expect_signs('"…"', "none")

    page.goto(f"{server.url}{space.api}/runs/{run}/report")
    balances = page.locator(".side_by_side").first.get_by_role("cell", name="2321707.02")
    expect(balances).to_have_count(3)
    for balance in balances.all():
        balance.locator("..").get_by_role("cell").first.scroll_into_view_if_needed()
        expect(balance).to_be_in_viewport(ratio=0.99)
    shot("report-tables")


def test_a_run_can_be_cancelled_and_says_why_it_failed(page, space, api, shot):
    endless = f"steps: {{slow: {{type: sql, query: '{ENDLESS}'}}, out: {{type: export, input: slow, file: a.csv}}}}"
    page.goto(f"{space.url}/runs/{start(api, space, 'Endless', endless)}")
    expect_status(page, "Running")
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    expect_status(page, "Cancelled")

    space.load("customers", customers())
    page.goto(f"{space.url}/runs/{start(api, space, 'Wrong', CHECKS.replace('y: spend', 'y: age'))}")
    expect_status(page, "Failed")
    expect(page.get_by_role("alert")).to_contain_text("n/a")
    shot("run-failed")


def test_a_consumer_sees_only_what_is_exposed(page, new_page, server, space, api, shot):
    space.load("customers", customers().replace("DE", MARKUP.replace('"', "'")))
    for name in ("Private", "Checks"):
        page.goto(f"{space.url}/runs/{start(api, space, name, CHECKS)}")
        expect_status(page, "Done")
    page.get_by_role("link", name="Reports").click()
    with page.expect_response("**/exposed"):
        page.get_by_role("region", name="Checks", exact=True).get_by_role("switch").click()
    view = {"name": "Everyone", "document": "steps: {rows: {type: source, dataset: customers}}"}
    api.post(f"{space.api}/views", json=view).raise_for_status()
    api.put(f"{space.api}/exposed", json={"kind": "view", "name": "Everyone", "exposed": True}).raise_for_status()
    account = {"name": f"reader{space.id}", "password": "a long enough password"}
    user = api.post("/api/users", json=account).raise_for_status().json()
    api.put(f"{space.api}/roles/user/{user['id']}", json={"role": "consumer"}).raise_for_status()
    reader = new_page()
    reader.request.post(f"{server.url}/api/session", data=account)
    reader.goto(f"{space.url}/reports")
    chart = reader.get_by_role("img", name="Spend by country")
    chart.hover(position={"x": chart.bounding_box()["width"] * 0.67, "y": 150})
    expect(chart).to_contain_text("<b>bold</b>")
    assert reader.locator("main").locator("img, b").count() == 0
    expect(reader.get_by_text("Private")).to_have_count(0)
    shot("consumer", reader)
    reader.get_by_role("link", name="Views").click()
    reader.get_by_role("link", name="Everyone").click()
    choose(reader, cell(reader, 0, "country"), "Keep these rows")
    expect_rows(reader, 200)
    assert len(download(reader, "CSV").read_text().splitlines()) == 1 + 200


def test_sql(page, space, shot):
    space.load("customers", customers())
    page.goto(f"{space.url}/sql?dataset=customers")
    editor = page.get_by_role("textbox", name="Query")

    def run(query):
        editor.fill(query)
        page.get_by_role("button", name="Run", exact=True).click()

    expect(editor).to_contain_text("customers")
    page.keyboard.press("Control+Enter")
    expect(cell(page, 0, "postcode")).to_have_text("08749")
    editor.fill("from customers select ")
    editor.press_sequentially("postc")
    expect(page.get_by_role("option", name="postcode")).to_be_visible()
    shot("sql")

    run("select '' as empty, null::text as absent, count(*) as n from customers")
    expect(cell(page, 0, "n")).to_have_text("400")
    expect(cell(page, 0, "empty")).to_have_text("empty text")
    expect(cell(page, 0, "absent")).to_have_text("missing")
    run("select nonsense from customers")
    expect(page.get_by_role("alert")).to_contain_text("nonsense")
    run(ENDLESS)
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Cancelled").first).to_be_visible()
    page.get_by_role("tab", name="History").click()
    page.get_by_role("button", name="as empty").click()
    expect(cell(page, 0, "n")).to_have_text("400")
    shot("sql-history")


def test_an_empty_space_says_what_to_do(page, space, shot):
    hints = {"runs": "Nothing has run yet", "quality": "No rules were checked", "reports": "no reports", "sql": "Ask"}
    for screen, hint in hints.items():
        page.goto(f"{space.url}/{screen}")
        expect(page.get_by_role("heading", name=hint)).to_be_visible()
        shot(f"empty-{screen}")
