import re

import openpyxl
from playwright.sync_api import expect

from browser.editing import Editor

POSTCODES = ["08748", "04101", "94110"]
WITHOUT_ADDRESS = (7, 107)
PEOPLE = [
    (n, "not an address" if n in WITHOUT_ADDRESS else f"person{n}@example.com", POSTCODES[n % 3]) for n in range(1, 201)
]


def test_from_the_first_start_to_an_excel_file(serve, new_page, tmp_path):
    customers = tmp_path / "customers.csv"
    customers.write_text("id,email,postcode\n" + "".join(f"{n},{email},{code}\n" for n, email, code in PEOPLE))
    page = new_page()
    editor = Editor(page)
    with serve() as server:
        page.goto(server.setup_link)
        page.get_by_label("User name").fill("steward")
        page.get_by_label("Password", exact=True).fill("a long first password")
        page.get_by_label("Password again").fill("a long first password")
        editor.press("Create administrator")

        page.get_by_role("link", name="Datasets", exact=True).first.click()
        page.get_by_label("Files to load").first.set_input_files(customers)
        editor.press("Load")
        expect(page.get_by_text("200 rows in 1 batch")).to_be_visible()
        page.get_by_role("link", name="Explore").click()
        page.get_by_role("radiogroup").get_by_text("Profile").click()
        expect(page.get_by_role("button", name="postcode", exact=True)).to_be_visible()
        page.get_by_role("radiogroup").get_by_text("Suggested rules").click()
        page.get_by_role("button", name=re.compile(r"Check \d+ rules")).click()
        editor.press("Save")
        page.get_by_role("menuitem", name="As a workflow").click()
        page.get_by_role("dialog").get_by_label("Name").fill("Clean customers")
        editor.press("Save")

        editor.rows.get_by_role("tab", name="passing").click()
        editor.shows("198 rows")
        editor.add("Filter")
        editor.press("Add a condition")
        editor.pick("Column of Conditions 1", "postcode")
        editor.field("Value of Conditions 1").fill("08748")
        editor.shows("66 rows")
        canvas = page.locator(".react-flow__pane")
        canvas.click(position={"x": 20, "y": 20})
        editor.offer("Export").drag_to(canvas, target_position={"x": 600, "y": 60})
        editor.connect("filter", "rows", "export", "input")
        editor.step("export").click()
        editor.pick("File", "result.xlsx")
        editor.shows("66 rows going in")
        editor.press("Run")
        page.get_by_role("dialog").get_by_role("button", name="Run").click()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download result.xlsx").click(timeout=90_000)
        download.value.save_as(tmp_path / "result.xlsx")
        page.close()

    headings, *rows = map(list, openpyxl.load_workbook(tmp_path / "result.xlsx").active.values)
    assert headings == ["id", "email", "postcode"]
    assert rows == [[n, f"person{n}@example.com", "08748"] for n in range(3, 201, 3)]
