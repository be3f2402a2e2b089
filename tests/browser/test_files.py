from playwright.sync_api import expect

FLOW = """steps:
  orders: {type: source, file: in/orders.csv}
  copy: {type: export, input: orders, file: copy.csv}
"""


def test_a_workflow_file_runs_as_it_is(page, space, shot):
    def choose(name, text):
        page.get_by_role("dialog").locator("input[type=file]").set_input_files(
            {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
        )

    def press(name):
        page.get_by_role("dialog").get_by_role("button", name=name, exact=True).click()

    def act(workflow, action):
        page.get_by_label(f"Actions for {workflow}").click()
        page.get_by_role("menuitem", name=action).click()

    page.goto(f"{space.url}/files")
    page.get_by_role("button", name="Upload files").click()
    choose("orders.csv", "id;total\n007;1,50\n")
    page.get_by_role("combobox", name="Folder").fill("in")
    press("Upload")
    expect(page.get_by_role("link", name="in/orders.csv")).to_be_visible()

    page.get_by_role("link", name="Workflows").click()
    page.get_by_role("button", name="Import").click()
    choose("flow.yaml", FLOW)
    press("Import")
    act("flow", "Rename")
    page.get_by_role("dialog").get_by_label("Name").fill("Orders")
    press("Rename")
    act("Orders", "Run")
    press("Run")
    expect(page.get_by_role("link", name="Download copy.csv")).to_be_visible(timeout=90_000)

    page.get_by_role("link", name="Files", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="copy.csv", exact=True).click()
    assert download.value.path().read_text() == "id,total\n007,1.50\n"
    shot("files")
