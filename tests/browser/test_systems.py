"""Defining, trying, granting and browsing an external system."""

import psycopg
import pytest
from playwright.sync_api import expect
from sqlalchemy import make_url

import siftwell

pytestmark = pytest.mark.service


def test_from_a_new_system_to_a_workflow(page, space, api, postgres, refusals, shot):
    refusals.add(400)
    url = make_url(postgres())
    with psycopg.connect(url.render_as_string(hide_password=False)) as db:
        db.execute("CREATE ROLE studio LOGIN PASSWORD 'open sesame' IN ROLE pg_read_all_data; CREATE SCHEMA sales")
        db.execute("CREATE TABLE sales.orders AS SELECT 'A-17' AS code; CREATE VIEW today AS SELECT 1")
    api.post("/api/groups", json={"name": "Analysts of CRM"}).raise_for_status()

    page.goto(f"{space.url}/systems")
    page.get_by_role("button", name="New system").click()
    dialog = page.get_by_role("dialog")
    typed = {"Name": "CRM", "Host": url.host, "Port": url.port, "Database": url.database, "User": "studio"}
    for label, value in (typed | {"Password": "a wrong one"}).items():
        dialog.get_by_role("textbox", name=label).fill(str(value))
    dialog.get_by_role("button", name="Test connection").click()
    expect(dialog.get_by_role("alert")).to_contain_text("password authentication failed")
    expect(dialog.get_by_role("alert")).to_contain_text("Trying again will not help")
    shot("system-new")
    dialog.get_by_role("textbox", name="Password").fill("open sesame")
    dialog.get_by_role("button", name="Test connection").click()
    expect(dialog.get_by_role("alert")).to_contain_text("Connected to PostgreSQL")
    dialog.get_by_role("button", name="Create").click()

    expect(page.get_by_role("region", name="Settings")).to_contain_text("Stored, and not shown")
    page.get_by_role("button", name="Grant").click()
    dialog.get_by_label("Users and groups").first.click()
    page.get_by_role("option", name="Analysts of CRM").click()
    dialog.get_by_role("heading").click()
    dialog.get_by_role("button", name="Save").click()
    expect(page.get_by_role("region", name="Granted to")).to_contain_text("Analysts of CRM")
    page.get_by_role("button", name="Edit").click()
    dialog.get_by_role("textbox", name="Timeout", exact=True).fill("20")
    dialog.get_by_role("button", name="Save").click()
    expect(dialog).to_have_count(0)
    assert siftwell.System("crm").info().settings["timeout"] == 20
    page.get_by_role("button", name="Test connection").click()
    expect(page.get_by_role("alert")).to_contain_text("Connected to PostgreSQL")
    shot("system")

    page.get_by_role("button", name="sales").click()
    page.get_by_role("button", name="orders").click()
    dialog.get_by_role("button", name="Create").click()
    page.locator(".react-flow__node").first.click()
    expect(page.get_by_role("region", name="Rows")).to_contain_text("A-17")
    shot("system-workflow")
