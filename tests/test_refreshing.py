import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from harness import write_workflow
from stores import Store

import siftwell
from siftwell import Dataset, Space, View
from siftwell.steps.io import _remote_files

ORDERS = {"type": "source", "dataset": "orders"}
FRESH = ORDERS | {"auto_refresh": True}


@pytest.fixture
def store(hdfs_server, folder, monkeypatch):
    """The dataset `orders` holds 1, and its source has 22 by now."""
    monkeypatch.setattr(_remote_files, "_WATCH_SECONDS", 0)
    made = Store("hdfs", hdfs_server)
    made.put("orders.csv", "id\n1\n")
    Dataset("orders").create(single_batch=True, auto_refresh=True, auto_tag=False).load("orders.csv", system="files")
    made.put("orders.csv", "id\n22\n")
    return made


def run(refresh=True, space=None, **steps):
    result = siftwell.run(write_workflow(Path.cwd(), steps), outputs=list(steps), refresh=refresh, space=space)
    return [result.to_arrow(name)["id"][0].as_py() for name in steps], " ".join(note.text for note in result.notes)


def test_the_dataset_the_step_and_the_run_must_all_allow_it(store):
    assert run(it=ORDERS) == run(refresh=False, it=FRESH) == ([1], "")
    Dataset("orders").edit(auto_refresh=False)
    assert run(it=FRESH) == ([1], "The dataset 'orders' was not refreshed, since it does not allow that.")
    Dataset("orders").edit(auto_refresh=True)
    assert run(earlier=ORDERS, it=FRESH, later=FRESH)[0] == [22, 22, 22]
    assert run(it=FRESH) == ([22], "Refreshed the dataset 'orders': nothing new.")


def test_a_failure_stops_the_run_unless_the_step_goes_on(store):
    store.put("orders.csv", "other\nx\n")
    with pytest.raises(siftwell.SiftwellError, match=r"could not be refreshed.*columns differ"):
        run(it=FRESH)
    rows, notes = run(it=FRESH | {"on_refresh_failure": "go_on"})
    assert rows == [1] and "Went on with the old rows" in notes
    assert Dataset("orders").events()[-1].kind == "dataset.refresh_failed"
    assert "columns differ" in Dataset("orders").sources()[0].refresh_error


def test_through_a_shared_view_which_tells_nothing_of_its_space(store):
    Space("partner").create()
    View("public").save(write_workflow(Path.cwd(), {"rows": FRESH}))
    View("public").share("partner")
    view = {"type": "source", "view": "public"}
    assert run(space="partner", it=view)[0] == [1]
    rows, notes = run(space="partner", it=view | {"auto_refresh": True})
    assert rows == [22] and "orders" not in notes
    store.put("orders.csv", "id\nconfidential\n")
    with pytest.raises(siftwell.SiftwellError, match="behind the view could not be refreshed") as failure:
        run(space="partner", it=view | {"auto_refresh": True})
    assert "confidential" not in str(failure.value) and "orders" not in str(failure.value)


def test_a_table_is_refreshed_by_its_watermark(folder):
    with closing(sqlite3.connect("crm.db", isolation_level=None)) as crm:
        crm.executescript("CREATE TABLE orders (id INTEGER); INSERT INTO orders VALUES (1)")
        siftwell.System("crm").create("sqlite", file=str(folder / "crm.db"))
        orders = Dataset("orders").create(auto_refresh=True, auto_tag=False)
        orders.set_source("crm", system="crm", query="SELECT id FROM orders WHERE '${x}' <> ''", watermark="id")
        orders.refresh()
        crm.execute("INSERT INTO orders VALUES (2)")
    assert run(it=FRESH | {"batches": "latest"})[0] == [2]
    assert not orders.refresh().outputs and orders.read()["id"].to_pylist() == [1, 2]


def test_a_polled_source_leaves_a_file_that_may_still_grow(store, monkeypatch):
    orders = Dataset("daily").create(auto_tag=False)
    orders.set_source("lake", system="files", file="*.csv", refresh_seconds=5)
    monkeypatch.setattr(_remote_files, "_SETTLING_SECONDS", 3600)
    assert "may still be growing" in orders.refresh().notes[0].text and not orders.batches()
    monkeypatch.setattr(_remote_files, "_SETTLING_SECONDS", 0)
    assert orders.refresh().outputs[0].rows == 1


def test_a_saved_system_is_never_joined_with_a_loads_own_settings(store):
    Path("local.csv").write_text("id\n5\n")
    store.put("local.csv", "id\n666\n")
    Dataset("orders").refresh()
    Dataset("orders").load("local.csv")
    assert run(it=ORDERS)[0] == [5]
    with pytest.raises(siftwell.WorkflowError, match="`skip_rows` cannot be given"):
        Dataset("orders").refresh(skip_rows=1)
    assert run(it=FRESH)[0] == [22]
