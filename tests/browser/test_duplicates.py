from playwright.sync_api import expect
from ruamel.yaml import YAML

import siftwell
from browser.editing import SavedEditor

PEOPLE = """id,name,born,street,email,balance
1,Ida Voss,1984-05-14,3 Quay Street,ida.voss@example.com,10.50
2,I Voss,,3 Quay Street,,7.25
3,Rex Cole,1990-07-21,88 Mill Lane,rex.cole@example.com,1.00
4,Rex Coles,1990-07-21,88 Mill Ln,rex.cole@example.com,2.00
5,REX COLE,1990-07-12,<b>88 Mill Lane</b>,rex.cole@example.com,3.00
6,Jo Marsh,1962-01-30,17 Kiln Road,jo.marsh@example.com,4.00
7,Walter Field,1962-01-30,2 Fell View,wf@example.org,5.00
"""


def clusters(space):
    return {row["id"]: row["cluster_id"] for row in siftwell.DuplicateStore("people", space.path).records().to_pylist()}


def test_a_dataset_is_matched_and_reviewed_by_keyboard(page, space, shot):
    space.load("people", PEOPLE)
    page.goto(f"{space.url}/duplicates")
    page.get_by_role("button", name="Choose a dataset").click()
    page.get_by_role("combobox", name="Dataset").click()
    page.get_by_role("option", name="people").click()
    shot("duplicates-load")
    page.get_by_role("button", name="Find duplicates").click()

    expect(page.get_by_role("heading", name="Are 1 and 2 the same?")).to_be_visible(timeout=60_000)
    expect(page.locator("mark")).to_have_text(["da"])
    expect(page.locator("mark")).not_to_have_css("background-color", "rgba(0, 0, 0, 0)")
    page.keyboard.press("n")
    expect(page.get_by_role("cell", name="<b>88 Mill Lane</b>")).to_be_visible()
    expect(page.get_by_text("You said that 1 and 2 are not the same. Saved.")).to_be_visible()
    shot("duplicates-review")
    assert clusters(space)["1"] != clusters(space)["2"]

    page.keyboard.press("u")
    expect(page.get_by_role("heading", name="Are 1 and 2 the same?")).to_be_visible()
    page.keyboard.press("s")
    expect(page.get_by_text("You said that 1 and 2 are the same. Saved.")).to_be_visible()
    assert clusters(space)["1"] == clusters(space)["2"]
    page.keyboard.press("s")
    expect(page.get_by_text("2 decisions")).to_be_visible()
    expect(page.get_by_role("table", name="Records side by side")).to_contain_text("Rex Coles")
    page.keyboard.press("j")
    expect(page.get_by_text("Nothing more is in doubt")).to_be_visible()

    page.get_by_role("tab", name="Decisions").click()
    expect(page.get_by_role("row", name="1 2 Same admin")).to_be_visible()
    page.get_by_role("tab", name="Changes").click()
    expect(page.get_by_role("cell", name="Merge")).to_be_visible()
    page.get_by_role("link", name="1", exact=True).click()
    expect(page.get_by_role("cell", name="ida.voss@example.com")).to_be_visible()
    page.get_by_role("tab", name="Choices").click()
    expect(page.get_by_role("row", name="balance Left out")).to_be_visible()
    shot("duplicates-choices")


def test_records_are_found_joined_and_deleted(page, space, shot):
    (file := space.folder / "people.csv").write_text(PEOPLE)
    siftwell.DuplicateStore("people", space.path).load(file, id="id")
    page.goto(f"{space.url}/duplicates/people?tab=search")
    page.get_by_role("textbox", name="born").fill("30 Jan 1962")
    page.keyboard.press("Enter")
    expect(page.get_by_text("They are kept apart. By themselves")).to_be_visible()
    shot("duplicates-search")
    page.get_by_role("button", name="Same", exact=True).click()
    expect(page.get_by_text("They are in one cluster.")).to_be_visible()
    assert clusters(space)["6"] == clusters(space)["7"]

    page.get_by_role("button", name="Actions for 7").click()
    page.get_by_role("menuitem", name="Delete").click()
    page.get_by_role("button", name="Delete record").click()
    expect(page.get_by_text("6 records in")).to_be_visible()
    expect(page.get_by_text("Walter Field")).to_have_count(0)


def test_the_choices_of_a_step_are_saved_into_it(page, space, api, shot):
    space.load("people", PEOPLE)
    editor = SavedEditor(page, space, api)
    editor.open(
        "steps:\n  rows: {type: source, dataset: people}\n  match: {type: find_duplicates, input: rows, id: id}"
    )
    editor.step("match").click()
    editor.press("Choices: roles, weights and keys")
    expect(page.get_by_role("row", name="balance Left out")).to_be_visible(timeout=60_000)
    shot("step-choices")
    editor.press("Save all")
    expect(page.get_by_text("Saved as version 1")).to_have_count(0)
    page.keyboard.press("Control+s")
    step = YAML(typ="safe").load(editor.saved())["steps"]["match"]
    assert step["roles"]["born"] == "birth_date"
    assert step["elements"]["email"]["weights"]["same"]["exact"] > 10
    editor.press("Choices: roles, weights and keys")
    expect(page.get_by_role("row", name="born Birth date it is set so")).to_be_visible(timeout=60_000)
    page.keyboard.press("Escape")
    shot("step-saved")
