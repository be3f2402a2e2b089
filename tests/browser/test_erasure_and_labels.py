import json

import pytest
from playwright.sync_api import expect

import siftwell

pytestmark = pytest.mark.service

PEOPLE = "email,name,age\nann@example.org,Ann,34\nbob@example.org,Bob,12\n"


def choose(scope, page, label, option):
    scope.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()


def test_an_erasure_is_shown_first_and_leaves_a_receipt(page, space, shot):
    people = space.load("people", PEOPLE)
    space.load("orders", "buyer,item\nann@example.org,pen\n")
    page.goto(f"{space.url}/administration/erasure")
    page.get_by_role("button", name="Erase people").click()
    page.get_by_role("textbox", name="Keys", exact=True).fill("Ann@example.org\n")
    choose(page, page, "Key columns", "email")
    page.keyboard.press("Tab")
    page.get_by_label("Keep these keys from being loaded again").check()
    shot("erasure-form")
    page.get_by_role("button", name="Show what would go").click()
    expect(page.get_by_role("region", name="To be erased")).to_contain_text("rows: 1, batches: 1")
    expect(page.get_by_role("region", name="Not reached")).to_contain_text("orders: buyer")
    shot("erasure-plan")
    assert len(people.read()) == 2
    page.get_by_role("button", name="Erase for good").click()
    expect(page.get_by_role("region", name="Erased", exact=True)).to_contain_text("people", timeout=90_000)
    page.keyboard.press("Escape")
    expect(page.get_by_role("row", name="Receipt")).to_have_count(2)
    shot("erasure-receipts")
    assert people.read()["name"].to_pylist() == ["Bob"]
    assert siftwell.Erasures(space.path).receipts()[0].blocked == 1


def test_label_rules_are_edited_apart_from_the_workflow(page, api, space, shot):
    space.load("people", PEOPLE)
    steps = {
        "in": {"type": "source", "dataset": "people"},
        "it": {"type": "label", "input": "in", "indicators": ["age", "name"], "rules": "members"},
    }
    api.post(f"{space.api}/workflows", json={"name": "Label people", "document": json.dumps({"steps": steps})})
    page.goto(f"{space.url}/labels")
    page.get_by_role("link", name="members").click()
    page.get_by_role("button", name="Add a rule").click()
    rule = page.get_by_role("group", name="Rule 1")
    rule.get_by_label("Label").fill("adult")
    choose(rule, page, "Test", "is at least")
    rule.get_by_label("Value").fill("18")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("The next run uses these rules")).to_be_visible()
    shot("label-rules")
    result = siftwell.run(siftwell.Space(space.path).workflow("Label people"), outputs=["it"])
    assert result.to_arrow("it")["labels"].to_pylist() == ["adult", None]


def test_a_workflow_starts_from_a_template(page, space, shot):
    space.load("people", PEOPLE)
    page.goto(f"{space.url}/workflows")
    page.get_by_role("button", name="New workflow").first.click()
    page.get_by_role("textbox", name="Name").fill("Adults")
    choose(page, page, "Template", "Extract")
    choose(page, page, "Main table", "people")
    page.get_by_label("Filter").fill("age >= 18")
    page.get_by_role("combobox", name="Dataset for the result").fill("adults")
    shot("template")
    page.get_by_role("button", name="Create").click()
    expect(page.get_by_text("Keep rows where age >= 18")).to_be_visible()
    shot("template-canvas")
    siftwell.run(siftwell.Space(space.path).workflow("Adults"))
    assert siftwell.Dataset("adults", space.path).read()["name"].to_pylist() == ["Ann"]
