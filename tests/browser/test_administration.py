import datetime as dt

import httpx
from playwright.sync_api import expect

import siftwell

PASSWORD = "a password for a test"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def act(page, on, action):
    page.get_by_label(f"Actions for {on}", exact=True).click()
    page.get_by_role("menuitem", name=action).click()


def choose(page, field, option):
    page.get_by_role("combobox", name=field).click()
    page.get_by_role("option", name=option, exact=True).click()
    page.get_by_role("dialog").get_by_role("heading").click()  # closes the list


def signed_in(new_page, space, name):
    page = new_page()
    page.goto(space.url)
    page.get_by_label("User name").fill(name)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.keyboard.press("Enter")
    return page


def test_a_new_user_gets_a_role_through_a_group_and_minds_their_account(page, new_page, server, space, shot):
    page.goto(f"{space.url}/administration/users")
    button(page, "New user").click()
    page.get_by_label("User name").fill("maya")
    page.get_by_label("Full name").fill("<i>Maya</i>")
    page.get_by_role("textbox", name="Password").fill(PASSWORD)
    page.get_by_label("Role in").select_option("consumer")
    shot("user-form")
    button(page, "Create").click()
    expect(page.get_by_text("<i>Maya</i>")).to_be_visible()
    hers = signed_in(new_page, space, "maya")
    expect(hers.get_by_role("link", name="Views")).to_be_visible()
    expect(hers.get_by_role("link", name="Datasets")).to_have_count(0)

    page.get_by_role("tab", name="Groups").click()
    button(page, "New group").click()
    page.get_by_role("textbox", name="Name").fill("Stewards")
    choose(page, "Members", "maya")
    page.get_by_label("Encryption keys").last.check()
    button(page, "Create").click()
    expect(page.get_by_role("row", name="Stewards")).to_contain_text("maya")
    shot("groups")
    page.get_by_role("tab", name="Members").click()
    button(page, "Add members").click()
    choose(page, "Users and groups", "Stewards")
    shot("member-form")
    button(page, "Add").click()
    page.get_by_label("Role of Stewards").select_option("administrator")
    expect(page.get_by_role("row", name="Stewards")).to_contain_text("Also gives roles")
    shot("members")

    hers.goto(f"{space.url}/administration/audit")
    expect(hers.get_by_role("tab")).to_have_text(["Members", "BI tools", "Erasure", "Audit log"])
    expect(hers.get_by_role("cell", name="Role assigned")).to_have_count(3)
    button(hers, "Your account").click()
    hers.get_by_role("menuitem", name="Password and API keys").click()
    hers.get_by_label("Current password").fill(PASSWORD)
    for label in ("New password", "New password again"):
        hers.get_by_label(label, exact=True).fill(PASSWORD + "!")
    button(hers, "Change password").click()
    expect(hers.get_by_text("Your password is changed.")).to_be_visible()
    button(hers, "New API key").click()
    hers.get_by_role("textbox", name="Name").fill("nightly")
    button(hers, "Create").click()
    key = hers.get_by_role("textbox", name="API key").input_value()
    shot("api-key", hers)
    hers.keyboard.press("Escape")
    shot("account", hers)
    with httpx.Client(base_url=server.url, headers={"Authorization": f"Bearer {key}"}, trust_env=False) as program:
        assert program.get("/api/session", timeout=60).json()["user"]["rights"] == ["keys"]
        page.get_by_role("tab", name="Users").click()
        act(page, "maya", "API keys")
        act(page, "nightly", "Revoke")
        button(page, "Revoke key").click()
        expect(page.get_by_role("dialog")).to_have_count(0)
        assert program.get("/api/spaces", timeout=60).status_code == 401
    hers.close()
    act(page, "maya", "Disable")
    expect(page.get_by_role("row", name="maya")).to_contain_text("Disabled")
    shot("users")
    page.get_by_role("tab", name="Audit log").click()
    expect(page.get_by_role("cell", name="API key revoked")).to_be_visible()
    shot("audit")
    page.get_by_label("Search the log").fill("password changed")
    expect(page.get_by_role("cell", name="API key revoked")).to_have_count(0)
    expect(page.get_by_role("row", name="User password changed")).to_contain_text("maya")


def test_environments_and_spaces_come_and_go(page, space, shot):
    page.goto(f"{space.url}/administration/spaces")
    button(page, "New environment").click()
    page.get_by_role("textbox", name="Name").fill("Trial")
    button(page, "Create").click()
    button(page.get_by_role("region", name="Environment Trial"), "New space").click()
    page.get_by_role("textbox", name="Name").fill("Finance")
    page.get_by_label("Description").fill("Ledgers and suppliers")
    button(page, "Create").click()
    expect(page.get_by_role("cell", name="Ledgers and suppliers")).to_be_visible()
    shot("spaces")
    act(page, "Finance", "Members")
    expect(button(page, "Switch space")).to_contain_text("Finance")
    page.get_by_role("tab", name="Spaces").click()
    act(page, "the environment Trial", "Delete")
    button(page, "Delete").click()
    expect(button(page, "Switch space")).to_contain_text("default environment")
    assert "Trial" not in siftwell.Environment.all()


def test_the_settings_take_effect_on_the_next_load(page, space, api, shot, tmp_path):
    usual = api.get("/api/settings").json()
    page.goto(f"{space.url}/administration/settings")
    page.get_by_label("Watershed").fill("1900")
    page.get_by_label("Compression").fill("7")
    expect(page.get_by_text("00 means 1900, and 99 means 1999.")).to_be_visible()
    shot("settings")
    try:
        button(page, "Save").click()
        expect(page.get_by_text("Saved.")).to_be_visible()
        (tmp_path / "people.csv").write_text("name,born\nAda,25-Jan-05\n")
        page.get_by_role("link", name="Datasets").click()
        page.get_by_label("Files to load").set_input_files(tmp_path / "people.csv")
        button(page, "Load").click()
        expect(page.get_by_text("1 row in 1 batch")).to_be_visible()
    finally:
        api.patch("/api/settings", json=usual)
    people = siftwell.Dataset("people", space.path)
    assert people.read()["born"].to_pylist() == [dt.date(1905, 1, 25)] and people.info().details.compression == 7


def test_a_key_is_made_granted_pinned_exported_and_imported(page, space, api, shot, tmp_path):
    api.post("/api/groups", json={"name": "Loaders"})
    dataset = space.load("orders", "id\n1\n", null_markers=["NA"])
    page.goto(f"{space.url}/keys")
    button(page, "New key").click()
    page.get_by_role("textbox", name="Name").fill("Supplier")
    page.get_by_label("Description").fill("For the monthly order files")
    shot("key-form")
    page.get_by_label("A new OpenPGP key pair").check()
    button(page, "Create").click()
    expect(page.get_by_text("BEGIN PGP PUBLIC KEY BLOCK")).to_be_visible()
    button(page, "Grant").click()
    choose(page, "Users and groups", "Loaders")
    button(page, "Save").click()
    expect(page.get_by_role("cell", name="Loaders")).to_be_visible()
    button(page, "Pin to a source").click()
    expect(page.get_by_role("combobox", name="Source")).to_have_value("default")
    button(page, "Pin").click()
    expect(page.get_by_role("cell", name="orders · default", exact=True)).to_be_visible()
    shot("key")
    [source] = dataset.sources()
    assert source.settings["key"]["stored"] == "Supplier" and source.settings["null_markers"] == ["NA"]
    act(page, "orders · default", "Unpin")
    button(page, "Unpin").click()
    expect(page.get_by_text("Nowhere yet.")).to_be_visible()

    button(page, "Export").click()
    page.get_by_role("textbox", name="Passphrase").first.fill(PASSWORD)
    page.get_by_role("textbox", name="Passphrase again").fill(PASSWORD)
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    download.value.save_as(tmp_path / "supplier.key")
    page.get_by_label("More actions").click()
    page.get_by_role("menuitem", name="Delete").click()
    button(page, "Delete key").click()
    button(page, "Import").click()
    page.locator("input[type=file]").set_input_files(tmp_path / "supplier.key")
    page.get_by_role("textbox", name="Passphrase").fill(PASSWORD)
    page.keyboard.press("Enter")
    button(page, "Edit").click()
    expect(page.get_by_label("Description")).to_have_value("For the monthly order files")
    page.get_by_label("Description").fill("Restored")
    button(page, "Save").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.get_by_role("link", name="Encryption keys").first.click()
    expect(page.get_by_role("row", name="Supplier")).to_contain_text("Restored")
    shot("keys")
