"""The home of each release, as tools/stored_home.py made it, is opened by this one."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from stored_home import PASSWORD, STORED

import siftwell
from siftwell import Dataset, ReviewSet, Scheduler
from siftwell.access import keys, passwords, roles, settings, systems, tables, tokens
from siftwell.backups import copying
from siftwell.catalog import database, spaces
from siftwell.home import home


def counts():
    with closing(sqlite3.connect(home() / "catalog.sqlite")) as catalog:
        names = [name for (name,) in catalog.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: catalog.execute(f'SELECT count(*) FROM "{name}"').fetchone()[0] for name in names}


@pytest.mark.parametrize("stored", sorted(STORED.glob("home-*")), ids=lambda path: path.name)
def test_an_earlier_home_opens_whole(stored, folder):
    shutil.copytree(stored, home(), dirs_exist_ok=True)
    with closing(sqlite3.connect(home() / "catalog.sqlite")) as catalog:
        catalog.executescript((stored / "catalog.sql").read_text("utf-8"))
    before = counts()

    with database.reading() as db:
        for table in copying.tables():
            assert len(db.execute(table.select()).all()) >= before.get(table.name, 0), table.name
        space, bo = spaces.get(db, None), tokens.bearer(db, (stored / "api-key.txt").read_text().strip())
        assert [member.role for member in roles.memberships(db, bo)] == ["designer"]
        assert passwords.matches(PASSWORD, db.execute(tables.users.select()).first().password_hash)
        assert keys.material(db, keys.named(db, space, "supplier")).password == PASSWORD
        assert systems.credentials(db, siftwell.System("warehouse").info()) == {"password": PASSWORD}
        assert settings.read(db).watershed == 1930
    assert {one.name: one.read().num_rows for one in siftwell.Space().datasets()} == {
        "codes": 40, "good": 1, "orders": 3, "people": 4, "sales": 1,
    }  # fmt: skip
    assert siftwell.View("everybody", "finance").read()["id"].to_pylist() == [1, 2, 3, 4]
    assert [one.tag for one in siftwell.Tags().trainings()] == ["sku"]
    assert [rule["label"] for rule in siftwell.LabelRules("sizes").info().rules] == ["large"]
    assert [one.reference for one in siftwell.Erasures().receipts()] == ["Request 1"]
    assert [one.enabled for one in Scheduler().schedules()] == [True]
    assert (len(Scheduler().plans()), len(Scheduler().deadlines())) == (3, 1)
    assert [one.webhook for one in siftwell.Automations().all()] == ["chat"]
    assert siftwell.Server().mail().user == "siftwell"
    assert siftwell.Runs().get(1).rules[0].failed == 2
    invoices = ReviewSet("invoices")
    assert [row.cells["amount"] for row in invoices.rows()] == ["3.00", "-4.00"]
    assert (len(invoices.exceptions()), len(invoices.issues())) == (1, 2) and invoices.history(1)

    # Work goes on where it was left.
    Path("people.csv").write_text("id,name,email\n5,Cy Gone,gone@example.com\n6,Ann Lee,ann.lee@example.com\n")
    Dataset("people").load("people.csv")
    (store := siftwell.DuplicateStore("people")).load_dataset("people", id="id")
    clusters = {str(row["id"]): row["cluster_id"] for row in store.records().to_pylist()}
    assert clusters.keys() == set("12346") and clusters["1"] == clusters["6"] != clusters["3"] == clusters["4"]
    Path("shop.csv").write_text("invoice;amount;day;sku\nA2;-3,00;26.04.2024;AB-1002\n")
    Dataset("orders").load("shop.csv", source="shop")
    siftwell.run(siftwell.Space().workflow("check"))
    assert [str(amount) for amount in Dataset("good").read()["amount"].to_pylist()] == ["10.50", "3.00"]
