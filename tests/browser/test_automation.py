import unattended
from playwright.sync_api import expect

import siftwell
from siftwell.api import dropzones

CHECKS = """
parameters: {pt: "${yyyy-MM-dd-1}"}
steps:
  orders: {type: source, dataset: orders, batches: unprocessed}
  checks: {type: validate, input: orders, gate: true, rules: [{name: positive, check: amount > 0}]}
  good: {type: export, input: checks.passing, file: "orders-${pt}.csv", overwrite: true}
"""


def choose(page, label, option):
    page.get_by_role("dialog").get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()


def submit(page, action):
    page.get_by_role("dialog").get_by_role("button", name=action, exact=True).click()


def act(page, row, action):
    page.get_by_role("button", name=f"Actions for {row}").click()
    page.get_by_role("menuitem", name=action).click()


def save_workflows(api, space):
    space.load("orders", "id,amount\n1,5\n2,-3\n")
    for name in ("Check orders", "Daily report"):
        api.post(f"{space.api}/workflows", json={"name": name, "document": CHECKS}).raise_for_status()


def test_schedules_dependencies_and_queues(page, space, api, shot, refusals):
    refusals.add(400)
    save_workflows(api, space)
    page.goto(f"{space.url}/schedules")
    page.get_by_role("button", name="New schedule").click()  # 1
    page.get_by_role("option", name="Check orders").click()  # 2
    page.get_by_label("When").fill("every weekday at 6:30 pm")  # 3
    expect(page.get_by_role("status", name="Meaning")).to_contain_text("At 18:30 on Monday through Friday")
    expect(page.get_by_label("Parameter pt")).to_have_attribute("placeholder", "${yyyy-MM-dd-1}")
    shot("schedule-new")
    submit(page, "Publish and schedule")  # 4
    expect(page.get_by_role("row", name="Check orders")).to_contain_text("Version 1")
    shot("schedules")

    act(page, "schedule", "Edit")
    page.get_by_label("When").fill("every 7 minutes")
    expect(page.get_by_role("status", name="Meaning")).to_contain_text("do not divide an hour")
    page.get_by_text("Monthly").click()
    submit(page, "Save")
    expect(page.get_by_role("row", name="Check orders")).to_contain_text("first day of every month")

    page.get_by_role("tab", name="Queues").click()
    page.get_by_role("button", name="New queue").click()
    page.get_by_label("Name").fill("nightly")
    page.get_by_label("Runs at once").fill("1")
    page.get_by_label("Engine").select_option("Spark")
    submit(page, "Save")
    expect(page.get_by_role("row", name="nightly")).to_contain_text("Spark")
    shot("queues")

    page.get_by_role("tab", name="Versions and dependencies").click()
    act(page, "Daily report", "Edit")
    page.get_by_label("Queue").select_option("nightly")
    choose(page, "Relies on", "Check orders")
    shot("dependency-form")
    page.get_by_label("Priority").click()
    submit(page, "Publish and save")
    expect(page.get_by_role("row", name="nightly")).to_contain_text("Check orders for the same day")
    shot("dependencies")

    page.get_by_role("tab", name="Expected files").click()
    page.get_by_role("button", name="Expect a file").click()
    choose(page, "Dataset", "orders")
    submit(page, "Save")
    expect(page.get_by_role("row", name="orders")).to_contain_text("At 09:00 every day")


def test_an_automation_tells_of_what_the_home_page_shows(page, space, api, shot):
    save_workflows(api, space)
    scheduler = siftwell.Scheduler(space.path)
    with unattended.mail_server() as box:
        page.goto(f"{space.url}/automations/mail")
        page.get_by_label("Host").fill("127.0.0.1")
        page.get_by_label("Port", exact=True).fill(str(box.port))
        page.get_by_label("Encryption", exact=True).select_option("none")
        page.get_by_label("Sender").fill("siftwell@example.com")
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_role("button", name="Send a test")).to_be_enabled()
        shot("mail")

        page.get_by_role("tab", name="Automations").click()
        page.get_by_role("button", name="New automation").click()
        page.get_by_label("Name").fill("Tell Ada")
        page.get_by_role("combobox", name="To", exact=True).fill("ada@example.com")
        shot("automation-new")
        submit(page, "Create")
        expect(page.get_by_role("row", name="Tell Ada")).to_contain_text("E-mail ada@example.com")
        shot("automations")

        for name, when in {"Check orders": "real time", "Daily report": "every month"}.items():
            scheduler.publish(name)
            scheduler.schedule(name, when)
        (dropzones.every(space.path)[0].folder.path / "other.csv").write_text("id,price\n1,2\n")
        [message] = unattended.until(lambda: box.messages)
        page.get_by_role("tab", name="Deliveries").click()
        expect(page.get_by_role("row", name="Tell Ada")).to_contain_text("Delivered")
        shot("deliveries")
    assert f"{space.url}/runs/" in message.get_content()

    page.get_by_role("tab", name="Webhooks").click()
    page.get_by_role("button", name="New webhook").click()
    page.get_by_label("Name").fill("Tickets")
    page.get_by_label("Address").fill(f"http://127.0.0.1:{box.port}/")
    submit(page, "Create")
    assert page.get_by_role("textbox", name="Secret").input_value().startswith("whsec_")

    unattended.until(lambda: len(api.get(f"{space.api}/attention").json()["datasets"]) == 2)
    page.goto(space.url)
    expect(page.get_by_role("region", name="Runs that failed")).to_contain_text("A quality gate stopped the run")
    expect(page.get_by_role("region", name="Red rule groups")).to_contain_text("50.00%")
    expect(page.get_by_role("region", name="Datasets that need attention")).to_contain_text("other.csv")
    expect(page.get_by_role("region", name="Coming up")).to_contain_text("Daily report")
    shot("home")

    assert api.get("/api/health").json() == {"catalog": True, "workers": True}
    counted = f'siftwell_runs_total{{space="{space.path}",status="stopped",workflow="Check orders"}} 1.0'
    assert counted in api.get("/api/metrics").text
