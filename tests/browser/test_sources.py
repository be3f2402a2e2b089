from playwright.sync_api import expect
from stores import Store

import siftwell
from browser.test_datasets import button
from siftwell.api import dropzones


def test_a_dataset_is_loaded_from_a_system_and_refreshed(page, space, shot, hdfs_server, folder):
    store = Store("hdfs", hdfs_server, "lake")
    store.put("in/orders.csv", "id\n1\n2\n")
    page.goto(f"{space.url}/datasets")
    button(page, "Load from a system").click()
    page.get_by_label("Reads from").select_option("lake")
    page.get_by_role("dialog").get_by_text("in", exact=True).click()
    page.get_by_role("dialog").get_by_text("orders.csv").click()
    expect(page.get_by_label("Name of the dataset")).to_have_value("orders")
    shot("sources-new")
    button(page, "Load").click()
    expect(page.get_by_text("2 rows in 1 batch")).to_be_visible()

    store.put("in/orders.csv", "id\n1\n2\n3\n")
    page.get_by_role("tab", name="Sources").click()
    button(page, "Refresh lake").click()
    expect(page.get_by_text("3 rows in 1 batch")).to_be_visible()
    shot("sources-external")
    siftwell.System("lake").delete()  # the environment is that of all the tests


def test_the_server_loads_a_dropped_file_and_shows_one_that_failed(page, space, shot):
    orders = space.load("orders", "id\n1\n")
    [zone] = dropzones.every(space.path)
    (zone.folder.path / "wider.csv").write_text("id,more\n2,x\n")
    page.goto(f"{space.url}/datasets/orders?tab=sources")
    expect(page.get_by_text("The columns differ from those")).to_be_visible(timeout=60_000)
    shot("sources-failed")
    orders.decide(accept=True)
    button(page, "Actions for wider.csv of default").click()
    page.get_by_role("menuitem", name="Try again").click()
    expect(page.get_by_text("2 rows in 2 batches")).to_be_visible(timeout=60_000)


def test_a_space_is_published_to_bi_tools(page, space, shot):
    space.load("orders", "id\n1\n")
    page.goto(f"{space.url}/administration/odata")
    page.get_by_role("switch").click()
    expect(page.get_by_role("switch")).to_be_checked()
    shot("odata")
    page.goto(f"{space.url}/datasets/orders?tab=settings")
    expect(page.get_by_text("/odata/default/Team_")).to_be_visible()
    shot("odata-dataset")
