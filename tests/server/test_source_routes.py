from pathlib import Path

import pytest
from harness import write_workflow
from stores import Store

import siftwell
from siftwell import Dataset
from siftwell.access import roles, users
from siftwell.api import dropzones
from siftwell.api.workflows import run_steps
from siftwell.automation import pool
from siftwell.catalog import database
from siftwell.runs.run import Options
from siftwell.steps.io import _remote_files

ORIGIN = {"system": "files", "file": "in/*.csv"}


@pytest.fixture
def store(app, hdfs_server, folder, monkeypatch):
    monkeypatch.setattr(_remote_files, "_WATCH_SECONDS", 0)
    monkeypatch.setattr(_remote_files, "_SETTLING_SECONDS", 0)
    monkeypatch.setattr(pool, "call_slow", lambda confinement, function: function())
    made = Store("hdfs", hdfs_server)
    made.put("in/a.csv", "id\n1\n")
    return made


def test_saving_a_source_needs_the_grant_and_refreshing_it_does_not(store, administrator, designer, space):
    new = {"name": "orders", "origin": ORIGIN, "refresh_seconds": 600}
    assert designer.post(f"{space}/datasets", json=new).status_code == 403
    assert administrator.post(f"{space}/datasets", json=new | {"origin": ORIGIN | {"file": "x"}}).status_code == 400
    assert not Dataset("orders").exists()
    assert administrator.post(f"{space}/datasets", json=new).json()["rows"] == 1

    store.put("in/b.csv", "id,more\n2,x\n")
    address = f"{space}/datasets/orders/sources/files"
    assert designer.post(f"{address}/refresh", json={}).json()["change"]["new"] == {"more": "text"}
    assert designer.post(f"{address}/refresh", json={"accept": True}).json()["rows"] == 1
    [source] = designer.get(f"{space}/datasets/orders").json()["sources"]
    edit = {name: source[name] for name in ("settings", "origin", "refresh_seconds")}
    assert designer.put(address, json=edit).status_code == 204 and source["refresh_error"] is None
    assert designer.put(address, json=edit | {"origin": ORIGIN | {"file": "**/*"}}).status_code == 403
    assert designer.put(address, json={"settings": {}}).status_code == 204
    assert Dataset("orders").sources()[0].settings == {} and len(dropzones.every()) == 1


def test_a_stored_key_opens_a_shared_views_source_for_a_user_who_holds_nothing(store, administrator, space):
    key = administrator.post(f"{space}/keys", json={"name": "ours", "password": "a long password"})
    assert key.is_success, key.text
    Path("t.csv").write_text("id\n7\n")
    siftwell.convert("t.csv", "t.csv.aes", password="a long password")
    store.put("t.csv.aes", Path("t.csv.aes").read_bytes())
    Dataset("orders").create({"id": None}, auto_refresh=True).set_source(
        "lake", system="files", file="t.csv.aes", password={"stored": "ours"}
    )
    siftwell.View("public").save(write_workflow(Path.cwd(), {"rows": {"type": "source", "dataset": "orders"}}))
    siftwell.View("public").share("other")
    with database.reading() as db:
        outsider = roles.member(db, users.named(db, "outsider"), 2, "designer")
    steps = {"it": {"type": "source", "view": "public", "auto_refresh": True}}
    with outsider.confinement.in_force():
        result = run_steps("Read", steps, Options(outputs=["it"], refresh=True))
    assert result.to_arrow("it").to_pylist() == [{"id": 7}]


def test_failed_files_are_listed_retried_and_discarded(designer, space, monkeypatch):
    monkeypatch.setenv("SIFTWELL_DROPZONE_SECONDS", "0")
    Dataset("orders").create().set_source("shop", external_label="shop")
    for name in ("a.csv", "b.csv"):
        Path(dropzones.every()[0].folder.path, name).touch()
    dropzones.scan()
    address = f"{space}/datasets/orders/dropzones"
    [zone] = designer.get(address).json()
    assert zone["folder"] == "dropzones/shop" and "empty" in zone["failed"][0]["reason"]
    assert designer.post(f"{address}/shop/discard", json={"file": "../../../catalog.sqlite"}).status_code == 400
    designer.post(f"{address}/shop/discard", json={"file": "a.csv"})
    designer.post(f"{address}/shop/retry", json={"file": "b.csv"})
    assert designer.get(address).json() == [zone | {"waiting": 1, "failed": []}]
