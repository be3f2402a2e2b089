import openpyxl
from playwright.sync_api import expect

import siftwell

CUSTOMERS = """Customer list

Id;Name;Postcode;Email;Born;Balance
1;<b>Ada</b>;08748;ada@example.com;03/04/1990;1.234,50
2;Grace;10115;grace@example.com;05/06/1985;7,25
"""


def drop(page, name, text):
    data = page.evaluate_handle(
        "([name, text]) => { const data = new DataTransfer(); data.items.add(new File([text], name)); return data }",
        [name, text],
    )
    page.dispatch_event("main", "dragenter", {"dataTransfer": data})
    page.get_by_text("You will see a preview first.").dispatch_event("drop", {"dataTransfer": data})


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_a_dropped_file_is_loaded_with_one_click(page, space, shot):
    page.goto(space.url)
    expect(page.get_by_text("Drop a file here to begin")).to_be_visible()
    shot("datasets-empty")
    drop(page, "customers.csv", CUSTOMERS)
    expect(page.get_by_role("cell", name="<b>Ada</b>")).to_be_visible()
    expect(page.get_by_text("“03/04/1990” in Born can be read in two ways")).to_be_visible()
    expect(page.get_by_text("Cells are separated by semicolons.")).to_be_visible()
    shot("load")
    button(page, "Load").click()
    expect(page.get_by_text("2 rows in 1 batch")).to_be_visible()
    shot("dataset")
    assert siftwell.Dataset("customers", space.path).read()["Postcode"].to_pylist() == ["08748", "10115"]


def test_settings_and_overrides_reach_the_dataset(page, space, refusals):
    refusals.add(400)
    page.goto(space.url)
    expect(button(page, "Load files")).to_be_visible()
    drop(page, "customers.csv", CUSTOMERS)
    page.get_by_label("Type of Name").select_option("integer")
    expect(page.get_by_role("alert").first).to_contain_text("customers.csv, line 4")
    expect(page.get_by_role("alert").first).to_contain_text("under “Missing values”, or tick “Set aside lines")
    button(page, "Detect the types again").click()
    page.get_by_label("Type of Id").select_option("text")
    page.get_by_label("Load the column Email").uncheck()
    page.get_by_role("combobox", name="Locale").fill("de-DE")
    expect(page.get_by_role("cell", name="1990-04-03")).to_be_visible()
    button(page, "Load").click()
    expect(page.get_by_text("Loads leave out the column “Email”.")).to_be_visible()
    types = {column.name: column.shown_type for column in siftwell.Dataset("customers", space.path).columns()}
    assert types == {"Id": "text", "Name": "text", "Postcode": "text", "Born": "date", "Balance": "decimal"}


def test_the_sheets_of_a_locked_workbook_are_loaded_at_once(page, space, shot, tmp_path):
    from msoffcrypto.format.ooxml import OOXMLFile

    book = openpyxl.Workbook()
    for name in ("North", "South", "Notes"):
        sheet = book.create_sheet(name)
        sheet.append(["town", "sales", "remark"])
        for number in range(30):
            sheet.append([f"{name} {number}", number, "none"])
    book.save(tmp_path / "plain.xlsx")
    with (tmp_path / "plain.xlsx").open("rb") as plain, (tmp_path / "sales.xlsx").open("wb") as locked:
        OOXMLFile(plain).encrypt("open sesame", locked)

    page.goto(space.url)
    page.get_by_label("Files to load").set_input_files(tmp_path / "sales.xlsx")
    page.get_by_label("Password", exact=True).fill("open sesame")
    shot("locked")
    button(page, "Unlock").click()
    page.get_by_label("Load Notes").uncheck()
    page.get_by_role("button", name="South").click()
    expect(page.get_by_role("cell", name="South 29")).to_be_visible()
    shot("sheets")
    button(page, "Load 2 tables").click()
    expect(page.get_by_role("link", name="sales South", exact=True)).to_be_visible()
    shot("datasets")
    assert [dataset.name for dataset in siftwell.Space(space.path).datasets()] == ["sales North", "sales South"]


def test_a_batch_with_other_columns_is_decided_on_the_spot(page, space, shot):
    dataset = space.load("50% & more?", "id,size,colour\n1,2,red\n")
    page.goto(space.url)
    page.get_by_role("link", name=dataset.name, exact=True).click()
    expect(button(page, "Add batch")).to_be_visible()
    drop(page, "next.csv", "id,size,weight\n2,large,7\n")
    expect(page.get_by_text("A batch will be added to it.")).to_be_visible()
    button(page, "Load").click()
    page.get_by_label("Decision for weight").select_option("exclude")
    shot("schema-change")
    button(page, "Decide and load").click()
    expect(page.get_by_text("2 rows in 2 batches")).to_be_visible()
    assert dataset.read().to_pydict() == {"id": [1, 2], "size": ["2", "large"], "colour": ["red", None]}

    page.get_by_role("tab", name="Batches").click()
    page.get_by_label("Actions for batch 1").click()
    page.get_by_role("menuitem", name="Delete").click()
    button(page, "Delete batch").click()
    expect(page.get_by_text("1 row in 1 batch")).to_be_visible()
    page.get_by_role("tab", name="Sources").click()
    page.get_by_label("Actions for default").click()
    page.get_by_role("menuitem", name="Edit").click()
    page.get_by_label("Lines below").fill("1")
    shot("source")
    button(page, "Save").click()
    expect(page.get_by_text("footer rows: 1")).to_be_visible()
    page.get_by_role("tab", name="History").click()
    expect(page.get_by_role("cell", name="Batches deleted")).to_be_visible()
    shot("history")
    page.get_by_role("tab", name="Settings").click()
    page.get_by_role("textbox", name="Name").fill("stock")
    shot("dataset-settings")
    button(page, "Save").click()
    expect(page.get_by_role("heading", name="stock", exact=True)).to_be_visible()


def test_a_tag_is_trained_and_a_view_is_shared(page, space, api, shot):
    space.load("parts", "code\n" + "".join(f"AB-{1000 + number * 37}\n" for number in range(40)))
    page.goto(f"{space.url}/tags")
    button(page, "New tag").click()
    page.get_by_role("textbox", name="Name").fill("part number")
    button(page, "Create").click()
    page.get_by_label("Actions for part number").click()
    page.get_by_role("menuitem", name="Train").click()
    page.get_by_role("combobox", name="Dataset").select_option("parts")
    page.get_by_label("Example column").select_option("code")
    button(page, "Train").click()
    page.get_by_label("Use part number 1").click()
    expect(page.get_by_label("Use part number 1")).not_to_be_checked()
    shot("tags")

    view = {"name": "all parts", "document": "steps: {read: {type: source, dataset: parts}}"}
    api.post(f"{space.api}/views", json=view).raise_for_status()
    page.get_by_role("link", name="Views").click()
    page.get_by_label("Actions for all parts").click()
    page.get_by_role("menuitem", name="Share").click()
    page.get_by_role("checkbox", name="default").check()
    button(page, "Save").click()
    expect(page.get_by_text("With default")).to_be_visible()
    shot("views")
    assert siftwell.View("all parts", "default").read().num_rows == 40
    page.get_by_label("Actions for all parts").click()
    page.get_by_role("menuitem", name="Edit").click()
    page.get_by_label("Summary").fill("Only the first")
    page.get_by_label("Steps").fill(
        view["document"][:-1] + ", one: {type: filter, input: read, where: code = 'AB-1000'}}"
    )
    page.get_by_label("Rows from").fill("")
    shot("view-form")
    button(page, "Save").click()
    expect(page.get_by_role("cell", name="Only the first")).to_be_visible()
    assert siftwell.View("all parts", "default").read().num_rows == 1
