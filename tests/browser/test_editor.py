import re

import pytest
from playwright.sync_api import expect
from ruamel.yaml import YAML

from browser.conftest import ADMINISTRATOR
from browser.editing import SavedEditor
from siftwell.steps.registry import step_types

CUSTOMERS = "customer_id,name,postcode,balance\n" + "".join(
    f"{number},{name},{postcode},{number}.10\n"
    for number, (name, postcode) in enumerate([("ann", "08748"), ("bob", "04101"), ("cy", "")] * 5, 1)
)
ORDERS = "order_id,customer_id,amount\n1,1,5\n2,1,7\n3,2,9\n4,99,1\n"
START = "# Kept by Sales.\nsteps:\n  customers:\n    type: source  # nightly\n    dataset: customers\n"


@pytest.fixture
def editor(page, space, api):
    space.load("customers", CUSTOMERS)
    return SavedEditor(page, space, api)


def steps_of(document):
    return YAML(typ="safe").load(document)["steps"]


def test_a_join_is_built_by_mouse(editor, page, space, shot):
    space.load("orders", ORDERS)
    page.goto(f"{space.url}/workflows")
    editor.press("New workflow")
    page.get_by_role("textbox", name="Name").fill("Flow")
    editor.press("Create")
    expect(page.get_by_text("Start with some rows")).to_be_visible()
    editor.add("orders")
    editor.add("customers")
    editor.shows("15 rows")
    editor.add("Join")
    expect(editor.step("join")).to_contain_text("missing")
    editor.connect("orders", "rows", "join", "right")
    editor.step("join").click()
    editor.press("customer_id")
    editor.shows("3 rows")
    editor.settings.locator('[data-name="Left rows without a match"]').click(position={"x": 10, "y": 24})
    editor.shows("16 rows")
    expect(page.locator(".react-flow__edge-text")).to_have_text(["15", "4"])
    expect(page.locator(".react-flow__edge-path").first).to_have_css("stroke", re.compile("^rgb"))
    shot("editor-join")
    editor.step("orders").click()
    editor.field("Name of the step").fill("sales")
    page.keyboard.press("Enter")
    join = {"type": "join", "left": "customers", "right": "sales", "keys": ["customer_id"], "how": "left"}
    assert steps_of(editor.saved())["join"] == join


def test_formulas_and_rules(editor, page, shot):
    editor.open(START)
    editor.add("Transform")
    editor.press("Add to Compute columns")
    page.keyboard.type("loud")
    page.keyboard.press("Tab")
    page.keyboard.type("uppe")
    page.get_by_role("option", name="upper").click()
    page.keyboard.type("nane")
    expect(editor.settings.get_by_role("alert").filter(has_text="Did you mean 'name'?")).to_be_visible()
    expect(editor.step("transform")).to_contain_text("Did you mean 'name'?")
    for key in ["Backspace", "Backspace", "m", "e"]:
        page.keyboard.press(key)
    expect(editor.settings.get_by_role("table", name="Result")).to_contain_text("ANN")
    shot("editor-formula")
    editor.add("Validate")
    editor.press("Add a rule")
    editor.pick("Column of Rules 1", "postcode")
    editor.press("Add a rule")
    editor.pick("Column of Rules 2", "balance")
    editor.pick("Test of Rules 2", "is at least")
    editor.field("Least").press_sequentially("2.10")
    editor.rows.get_by_role("tab", name="failing").click()
    editor.shows("6 rows")
    editor.rows.get_by_role("gridcell", name="1.10").first.click(button="right")
    expect(page.get_by_text("Fails balance_at_least")).to_be_visible()
    shot("editor-rules")
    assert steps_of(editor.saved())["validate"]["rules"] == [
        {"name": "postcode_present", "check": '"postcode" is not null'},
        {"name": "balance_at_least", "check": '"balance" >= 2.10'},
    ]


# For each test of the rule builder: its operands, a value that passes, and one that fails.
CHECKS = {
    "is not missing": ([], "x", ""),
    "is one of": (["o'neil"], "o'neil", "neil"),
    "is none of": (["007"], "7", "007"),
    "is between": (["1.5", "10"], "9", "11"),
    "is at most": (["2024-02-29"], "2024-01-31", "2024-03-01"),
    "has the length": (["5"], "08748", "8748"),
    "is no longer than": (["2"], "ab", "abc"),
    "looks like an e-mail": ([], "a@example.com", "a@example"),
    "matches a pattern": ([r"^\d'$"], "1'", "d'"),
    "is a number": ([], "1.5", "one"),
    "is a date": ([], "2024-02-29", "2023-02-29"),
    "is not in the future": ([], "2001-01-01", "2999-01-01"),
    "is an IBAN": ([], "DE89370400440532013000", "DE89370400440532013001"),
    "is a card number": ([], "4111111111111111", "4111111111111112"),
}


def test_each_built_rule_tells_a_good_value_from_a_bad_one(editor, page, space):
    _, good, bad = zip(*CHECKS.values(), strict=True)
    space.load("samples", "".join(f"{','.join(row)}\n" for row in [CHECKS, good, good, bad]))
    rules = ", ".join(f"""{{name: r{n}, check: '"{column}" is not null'}}""" for n, column in enumerate(CHECKS))
    source = "  samples: {type: source, dataset: samples}\n"
    editor.open(f"steps:\n{source}  rules: {{type: validate, input: samples, rules: [{rules}]}}\n")
    for n, (test, (operands, _, _)) in enumerate(CHECKS.items()):
        editor.settings.get_by_text(f"r{n}", exact=True).click()
        editor.pick(f"Test of Rules {n + 1}", test)
        fields = editor.settings.locator("[data-card] input:visible")
        for place, operand in enumerate(operands, 4):  # after the name, group, column and test
            fields.nth(place).fill(operand)
            page.keyboard.press("Enter")
        expect(editor.field(f"Test of Rules {n + 1}")).to_have_value(test)
    body = {"document": editor.saved(), "port": "rules.all"}
    failed = editor.api.post(f"{space.api}/previews", json=body).json()["page"]["failed"]
    assert failed == [[], [], [f"r{n}" for n in range(len(CHECKS))]]


def test_a_form_has_the_settings_of_what_is_read(editor, page):
    editor.open(START + "    batches: latest\n")
    editor.press("More settings")
    expect(editor.field("Delimiter")).to_have_count(0)
    editor.settings.get_by_role("radio", name="Dataset").press("ArrowRight")
    page.keyboard.press("ArrowRight")
    editor.field("Delimiter").fill(";")
    assert steps_of(editor.saved())["customers"] == {"type": "source", "delimiter": ";"}


def test_an_exports_problem_stays_once_the_rows_are_counted(editor, page):
    editor.open(START + "  out: {type: export, input: customers, file: a.cvs}\n")
    expect(page.locator(".react-flow__edge-text")).to_have_text("15")
    expect(editor.settings.get_by_role("alert")).to_contain_text("cvs")
    editor.shows("15 rows going in")


def test_a_group_opens_its_rows_through_later_steps(editor, page, shot):
    later = "  counts: {type: group, input: customers, by: [postcode], aggregates: {n: sum(customer_id)}}\n"
    later += "  keyless: {type: transform, input: counts, drop: [postcode]}\n"
    editor.open(START + later)
    editor.step("keyless").click()
    editor.shows("3 rows")
    editor.rows.get_by_role("gridcell", name="45", exact=True).dblclick()
    group = page.get_by_role("dialog", name="Rows of the group where postcode is missing")
    expect(group.get_by_role("status").first).to_have_text("5 rows")
    expect(group.get_by_role("gridcell", name="cy", exact=True)).to_have_count(5)
    shot("editor-group")


def test_sums_need_no_formula(editor):
    editor.open(START + "  totals:\n    type: group\n    input: customers\n    by: name\n")
    editor.press("Add to Aggregates")
    editor.press("Add to Aggregates")
    editor.pick("Kind of Value 2 of Aggregates", "Sum of")
    expect(editor.rows.get_by_role("gridcell", name="35.50")).to_be_visible()
    assert steps_of(editor.saved())["totals"]["aggregates"] == {"rows": "count(*)", "sum balance": 'sum("balance")'}


def test_by_keyboard_alone_with_undo_copy_and_paste(editor, page):
    editor.open(START)
    page.keyboard.press("/")
    expect(page.get_by_label("Find a step")).to_be_focused()
    page.keyboard.type("limit\n")
    expect(page.locator("#step-settings")).to_be_focused()
    for _ in range(8):
        if not editor.field("Limit").evaluate("field => field === document.activeElement"):
            page.keyboard.press("Tab")
    page.keyboard.type("4")
    editor.shows("4 rows")
    page.keyboard.press("Escape")
    page.keyboard.press("Control+c")
    page.keyboard.press("Control+v")
    expect(editor.step("sample_2")).to_be_visible()
    page.keyboard.press("Control+z")
    expect(editor.step("sample_2")).to_be_hidden()
    page.keyboard.press("Control+y")
    assert steps_of(editor.saved())["sample_2"] == {"type": "sample", "input": "customers", "limit": 4}
    page.keyboard.press("[")
    page.keyboard.press("Delete")
    expect(editor.step("sample")).to_be_hidden()

    page.keyboard.press("Control+a")
    page.keyboard.press("Control+c")
    page.keyboard.press("Control+v")
    expect(editor.step("customers_2")).to_be_visible()
    inputs = {name: step.get("input") for name, step in steps_of(editor.saved()).items()}
    assert inputs == {"customers": None, "sample_2": "customers", "customers_2": None, "sample_2_2": "customers_2"}
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("dialog").get_by_role("button", name="Run")).to_be_focused()
    page.keyboard.press("Enter")
    page.wait_for_url("**/runs/*")


# Unfolds all that there is, and gives each list an entry.
UNFOLD = """async form => {
    for (const selector of ["[aria-expanded=false]:not([aria-haspopup])", ":has(.tabler-icon-plus)"]) {
        for (const button of form.querySelectorAll(`button${selector}`)) { button.click(); await null; }
    }
}"""


def test_every_form_opens_edits_and_saves(editor, page):
    editor.open(START + "".join(f"  {name}_step: {{type: {name}}}\n" for name in step_types()))
    form = page.locator("#step-settings")
    edits = {}
    for name in reversed(step_types()):
        expect(editor.field("Name of the step")).to_have_value(f"{name}_step")
        form.evaluate(UNFOLD)
        typed = form.locator("input[spellcheck=false], [contenteditable=true]")
        if typed.count():
            typed.last.fill(edits.setdefault(name, f"typed_into_{name}"))
        else:
            chooser = form.locator("[data-setting] input").first
            chooser.press("ArrowDown")
            expect(page.locator("[data-combobox-option]:visible").first).to_be_visible()
            chooser.press("ArrowDown")
            chooser.press("Enter")
            expect(chooser).not_to_have_value("")
            edits[name] = repr(chooser.input_value())
        form.focus()
        page.keyboard.press("[")
    saved = steps_of(editor.saved())
    assert [name for name, text in edits.items() if text not in str(saved[f"{name}_step"])] == []


def test_the_engine_is_chosen(editor, page, shot):
    editor.open(START)
    editor.press("Parameters")
    page.get_by_role("combobox", name="Engine").select_option("Spark")
    expect(page.get_by_text("Saved as version 2")).to_be_visible()
    assert "engine: spark\nsteps:" in editor.saved()
    shot("engine")


def test_a_parameter_is_picked_and_asked_for(editor, page, space, api):
    condition = "{column: postcode, operator: '='}"
    editor.open(START + f"  near:\n    type: filter\n    input: customers\n    conditions: [{condition}]\n")
    editor.press("Parameters")
    editor.field("Name of a new parameter").fill("code")
    editor.press("Add the parameter")
    editor.field("Default of code").fill("10115")
    editor.field("code is a text").check()
    editor.step("near").click()
    editor.press("Use a parameter for Value of Conditions 1")
    page.get_by_role("menuitem", name="code").click()
    editor.shows("0 rows")
    editor.press("Run")
    expect(page.get_by_role("textbox", name="code")).to_have_value("10115")
    page.get_by_role("textbox", name="code").fill("08748")
    page.keyboard.press("Enter")
    page.wait_for_url("**/runs/*")
    assert api.get(f"{space.api}/runs/{page.url.rpartition('/')[2]}").json()["parameters"] == {"code": "08748"}


def test_yaml_versions_and_restore(editor, page, refusals, shot):
    refusals.add(400)
    added = "  odd: {type: unheard_of, a: 1.0}\n  more:\n    type: add_column\n    input: customers\n"
    added += "    columns: {2024: 1.10, 2023: 04101, big: 1234567890123456789}\n"
    editor.open(START + added)
    expect(editor.rows.get_by_role("gridcell", name="1234567890123456789").first).to_be_visible()
    long_number = editor.rows.get_by_role("gridcell", name="1234567890123456789").first
    assert long_number.evaluate("cell => cell.scrollWidth <= cell.clientWidth"), "its last digits are cut off"
    editor.field("Value 1 of Columns").fill("2.20")
    assert editor.saved() == START + added.replace("1.10", "2.20")
    page.get_by_text("YAML", exact=True).click()
    expect(page.locator(".cm-line:has(.cm-lintRange-error)")).to_contain_text("unheard_of")
    page.get_by_label("The workflow as YAML").click()
    page.keyboard.press("Control+End")
    page.keyboard.insert_text("name: a: b")
    expect(page.get_by_text("not valid YAML")).to_be_visible()
    shot("editor-yaml")
    assert not page.evaluate("dispatchEvent(new Event('beforeunload', {cancelable: true}))"), "a reload would lose it"
    for _ in ": b":
        page.keyboard.press("Backspace")
    assert editor.saved().endswith("name: a")
    editor.press("Versions")
    page.get_by_role("dialog").get_by_text("Version 1", exact=True).click()
    expect(page.locator(".cm-deletedChunk").filter(has_text="1.10")).to_be_visible()
    shot("editor-versions")
    editor.press("Restore version 1")
    expect(editor.step("more")).to_be_visible()
    assert editor.saved() == START + added


def test_leaving_at_once_loses_nothing(editor, page, space, api):
    name = "50% of #1?"
    api.post(f"{space.api}/workflows", json={"name": name, "document": START}).raise_for_status()
    page.goto(f"{space.url}/workflows")
    page.get_by_role("link", name=name).click()
    editor.add("Distinct")
    page.go_back()
    page.get_by_role("link", name=name).click()
    expect(editor.step("distinct")).to_be_visible()


def test_an_edit_outlasts_the_end_of_a_session(editor, page, refusals, shot):
    refusals.add(401)
    editor.open(START)
    editor.shows("15 rows")
    page.context.clear_cookies()
    editor.add("Distinct")
    page.get_by_label("User name").fill(ADMINISTRATOR["name"])
    page.get_by_label("Password", exact=True).fill(ADMINISTRATOR["password"])
    shot("sign-in-again")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.keyboard.press("Control+s")
    assert "distinct" in steps_of(editor.saved())


def test_a_stale_save_is_refused(editor, page, space, api, refusals, shot):
    refusals.add(409)
    editor.open(START)
    theirs = START + "name: Theirs\n"
    api.put(f"{space.api}/workflows/Flow", json={"version": 1, "document": theirs}).raise_for_status()
    editor.add("Distinct")
    expect(page.get_by_text("admin has saved version 2")).to_be_visible()
    shot("editor-stale")
    editor.press("Keep mine as a copy")
    editor.press("Create")
    expect(page.get_by_role("heading", name="Flow (copy)")).to_be_visible()
    expect(editor.step("distinct")).to_be_visible()
    assert editor.saved() == theirs


def test_folders_export_and_import(page, space, api, shot):
    for name, folder in [("Revenue", "Finance/Monthly"), ("Ledger", "Finance"), ("Phones", "")]:
        api.post(f"{space.api}/workflows", json={"name": name, "folder": folder, "document": START})
    page.goto(f"{space.url}/workflows")
    page.get_by_role("navigation", name="Folders").get_by_text("Finance").click()
    expect(page.get_by_role("link", name="Phones")).to_be_hidden()
    page.get_by_label("Select all").check()
    shot("workflows")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
    download.value.save_as(file := space.folder / download.value.suggested_filename)
    for name in ["Revenue", "Ledger"]:
        api.delete(f"{space.api}/workflows/{name}")
    page.get_by_role("button", name="Import").click()
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_role("dialog").get_by_role("button", name="Import").click()
    expect(page.get_by_text("Imported 2 workflows.")).to_be_visible()
    assert [one["folder"] for one in api.get(f"{space.api}/workflows").json()] == ["Finance", "", "Finance/Monthly"]


def test_a_new_source_says_what_it_needs(editor, shot, refusals):
    refusals.add(422)
    editor.open(START)
    editor.add("Source")
    alert = editor.rows.get_by_role("alert")
    expect(alert).to_contain_text("A source needs a file, dataset, view or table.")
    expect(alert.locator("code")).to_have_text(["file", "dataset", "view", "table"])
    expect(editor.settings.locator('[data-setting="dataset"]')).to_have_text("Dataset")
    shot("editor-new-source")


def test_suggested_rules_are_saved_with_what_they_require(editor, page):
    editor.open(START + "  checks: {type: validate, input: customers, rules: [{name: any, check: 'true'}]}\n")
    editor.step("checks").click()
    editor.press("Suggest rules")
    expect(page.get_by_text("Saved as version 2")).to_be_visible()
    described = {rule["name"]: rule.get("description") for rule in steps_of(editor.saved())["checks"]["rules"]}
    assert described["customer_id_unique"] == "customer_id is unique."
