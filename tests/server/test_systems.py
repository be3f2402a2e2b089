"""External systems on the server: who may use one, and that nobody is shown its credentials."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import siftwell
from siftwell.access.refusals import Forbidden
from siftwell.catalog import database

READ = {"it": {"type": "source", "system": "crm", "table": "people"}}


@pytest.fixture
def crm(app, folder):
    with closing(sqlite3.connect(folder / "crm.db")) as db:
        db.executescript("CREATE TABLE people AS SELECT 'Ann' AS name; CREATE TABLE pay AS SELECT 1 AS amount")
    siftwell.System("crm").create("sqlite", file=str(folder / "crm.db"))
    return siftwell.System("crm")


def test_credentials_are_sealed_and_go_only_where_they_were_meant_to(administrator, space):
    settings = {"host": "127.0.0.1", "database": "d", "user": "u", "password": "sésame-42"}
    made = administrator.post(f"{space}/systems", json={"name": "pg", "kind": "postgresql", "settings": settings})
    address = f"{space}/systems/{made.raise_for_status().json()['id']}"
    moved = administrator.patch(address, json={"settings": {"port": 1234}})
    assert moved.status_code == 400 and "give the `password` again" in moved.text
    administrator.patch(address, json={"settings": {"timeout": 5}}).raise_for_status()
    wrong = administrator.patch(address, json={"settings": {"options": "password=sésame-42", "password": "x"}})
    assert wrong.status_code == 400
    shown = administrator.get(address)
    assert shown.json()["credentials"] == ["password"] and shown.json()["settings"]["timeout"] == 5
    answers = [made, moved, wrong, shown, administrator.get(f"{space}/systems"), administrator.get(f"{space}/audit")]
    assert not any("same-42" in answer.text for answer in answers)
    assert b"same-42" not in Path(database.address()).read_bytes()


def test_using_a_system_needs_its_grant(crm, designer, space, run_as, no_workers):
    address = f"{space}/systems/{crm.info().id}"
    assert designer.get(f"{space}/systems").json() == []
    assert designer.post(f"{address}/test").status_code == designer.get(f"{address}/entries").status_code == 404
    with pytest.raises(Forbidden, match="'crm' is not granted to you"):
        run_as("designer", READ)
    with pytest.raises(siftwell.WorkflowError, match=r"cannot come from a parameter|no external system"):
        run_as("designer", {"it": READ["it"] | {"system": "${name}"}}, parameters={"name": "crm"})
    crm.grant(users=["designer"])
    assert run_as("designer", READ) == {"name": ["Ann"]}
    assert "SQLite" in designer.post(f"{address}/test").json()["message"]
    assert [entry["path"] for entry in designer.get(f"{address}/entries").json()["entries"]] == ["pay", "people"]


def test_a_saved_step_works_for_others_while_its_author_holds_the_grant(crm, designer, space, run_as):
    def save(name, steps):
        return designer.post(f"{space}/workflows", json={"name": name, "document": json.dumps({"steps": steps})})

    assert save("early", READ).status_code == 403
    crm.grant(users=["designer"])
    save("read", READ).raise_for_status()
    assert run_as("consumer", READ) == {"name": ["Ann"]}
    for steps, space_id, user in [({"it": READ["it"] | {"table": "pay"}}, 1, "consumer"), (READ, 2, "outsider")]:
        with pytest.raises(Forbidden):
            run_as(user, steps, space_id)
    crm.revoke(users=["designer"])
    with pytest.raises(Forbidden):
        run_as("consumer", READ)


def test_a_preview_tries_nothing_in_the_database(crm, administrator, space, no_workers, folder):
    export = {"type": "export", "input": "it", "system": "crm", "table": "people", "before": "DELETE FROM nowhere"}
    document = json.dumps({"steps": READ | {"to": export}})
    page = administrator.post(f"{space}/previews", json={"document": document, "port": "to.rejected"}).json()
    assert page["problems"] == [] and "reason" in json.dumps(page)


def test_a_preview_reads_only_the_start_of_a_large_table(crm, administrator, space, no_workers, monkeypatch):
    monkeypatch.setattr("siftwell.runs.preview.session.DATABASE_ROWS", 3)
    counting = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n%s) SELECT i FROM n"

    def ask(route, end, **more):
        steps = {"it": {"type": "source", "system": "crm", "query": counting % end}}
        body = {"document": json.dumps({"steps": steps}), "port": "it", **more}
        return administrator.post(f"{space}/{route}", json=body).json()

    endless, small = (ask("previews", end)["page"] for end in ("", " WHERE i < 2"))
    assert (endless["rows"], endless["first_rows_only"]) == ([["1"], ["2"], ["3"]], 3)
    assert (small["total"], small["first_rows_only"]) == (2, None)
    assert ask("previews/profile", " WHERE i < 9")["rows"] == 9


def test_the_commands(cli, folder, monkeypatch):
    (folder / "empty.db").touch()
    assert cli("system", "add", "mine", "sqlite", f"file={folder}/empty.db").returncode == 0
    assert "Connected to SQLite" in cli("system", "test", "mine").stdout
    address = ["host=127.0.0.1", "database=d", "user=u"]
    refused = cli("system", "add", "pg", "postgresql", *address, "password=sesame-42")
    assert refused.returncode == 2 and "sesame-42" not in refused.stderr
    assert cli("system", "add", "pg", "postgresql", *address, "password", input="sesame-42\n").returncode == 0
    listed = cli("system", "list").stdout
    assert "password" in listed and "sesame-42" not in listed
