"""Makes tests/stored/home-VERSION: a small home with one of everything that users store, for later releases to open.

    python tools/stored_home.py

Run it once for each release, and never for an earlier one. All its passwords and keys are made up.
"""

import datetime as dt
import json
import os
import shutil
import socket
import sqlite3
from contextlib import chdir, closing
from pathlib import Path
from tempfile import TemporaryDirectory

import siftwell
from siftwell import Dataset, ReviewSet, Scheduler
from siftwell.access import exposure, groups, keys, passwords, roles, settings, tokens, users
from siftwell.automation import service
from siftwell.catalog import database, spaces
from siftwell.home import files_in

STORED = Path(__file__).parents[1] / "tests" / "stored"
PASSWORD = "made up, and no secret"

ORDERS = (
    "invoice,amount,day,sku\nA1,10.50,2024-04-25,AB-1001\nA2,-3.00,2024-04-26,AB-1002\nA3,-4.00,2024-04-26,AB-1003\n"
)
PEOPLE = """\
id,name,email
1,Ann Lee,ann.lee@example.com
2,Ann Lee,ann.lee@example.com
3,Bo Roy,bo@example.com
4,Robert Roy,robert@example.org
5,Cy Gone,gone@example.com
"""
CHECK = {
    "new": {"type": "source", "dataset": "orders", "batches": "unprocessed"},
    "corrected": {"type": "apply_corrections", "input": "new", "review_set": "invoices"},
    "checked": {"type": "validate", "input": "corrected", "rules": [{"name": "positive", "check": "amount > 0"}]},
    "send": {"type": "send_to_review", "input": "checked.failing", "review_set": "invoices", "key": "invoice"},
    "issues": {"type": "record_issues", "input": "checked.failing", "review_set": "invoices", "key": "invoice"},
    "good": {"type": "snapshot", "input": "checked.passing", "dataset": "good"},
}
COUNT = {
    "all": {"type": "source", "dataset": "orders"},
    "checked": {**CHECK["checked"], "input": "all"},
    "file": {"type": "export", "input": "checked.passing", "file": "good.csv"},
}
GUARDED = {
    "in": {"type": "source", "system": "warehouse", "table": "orders"},
    "own": {"type": "script", "inputs": ["in"], "code": "def main(table):\n    return table\n"},
    "out": {"type": "export", "input": "own", "file": "orders.csv.zip", "password": {"stored": "supplier"}},
}


def written(name, text):
    Path(name).write_text(text if isinstance(text, str) else json.dumps({"steps": text}, indent=1))
    return name


def accounts():
    siftwell.Environment("test").create("For trying things")
    siftwell.Space("finance").create("Another team")
    with database.writing() as db:
        space = spaces.get(db, None)
        ada = users.create(db, "ada", passwords.hashed(PASSWORD), administrator=True)
        bo = users.create(db, "bo", passwords.hashed(PASSWORD))
        stewards = groups.change(db, groups.create(db, "stewards"), "stewards", ["keys"], [bo.id])
        roles.assign(db, space, roles.holder(db, "group", stewards.id), "designer")
        settings.change(db, settings.Settings(watershed=1930))
        keys.create(db, space, ada, "supplier", "For their files", keys.Material(password=PASSWORD))
        api_key = tokens.create_api_key(db, bo, "reports", None)
    siftwell.System("warehouse").create("postgresql", host="localhost", database="sales", user="etl", password=PASSWORD)
    siftwell.System("warehouse").grant(groups=["stewards"])
    return api_key


def data():
    Dataset("orders").load(written("orders.csv", ORDERS))
    Dataset("orders").set_source("shop", delimiter=";", locale="de-DE")
    Dataset("people").load(written("people.csv", PEOPLE))
    Dataset("codes").load(written("codes.csv", "sku\n" + "".join(f"AB-{1000 + number}\n" for number in range(40))))
    siftwell.Tags().create("sku")
    siftwell.Tags().train("sku", Dataset("codes"), "sku")
    siftwell.LabelRules("sizes").set(
        [{"label": "large", "conditions": {"column": "amount", "operator": ">", "value": 9}}]
    )
    everybody = {"people": {"type": "source", "dataset": "people"}}
    siftwell.View("everybody").save(written("view.yaml", everybody)).share("finance")
    store = siftwell.DuplicateStore("people")
    store.load_dataset("people", id="id")
    store.same("3", "4")
    with closing(sqlite3.connect("shop.db")) as shop:
        shop.executescript("CREATE TABLE sales (id INTEGER); INSERT INTO sales VALUES (7)")
    sales = {"type": "source", "database": "sqlite:///shop.db", "table": "sales", "watermark": "id"}
    siftwell.run(written("sales.yaml", {"in": sales, "kept": {"type": "snapshot", "input": "in", "dataset": "sales"}}))
    siftwell.Erasures().people("email", ["gone@example.com"], block=True, reference="Request 1")


def work():
    for name, steps in {"check": CHECK, "count": COUNT, "guarded": GUARDED}.items():
        siftwell.Space().save_workflow(written(f"{name}.yaml", steps))
        Scheduler().publish(name)
    with service.working():
        run = siftwell.Runs().wait(siftwell.Runs().start("count"))
        assert run.status == "done", run.problems
    siftwell.run(siftwell.Space().workflow("check"))
    invoices = ReviewSet("invoices")
    invoices.assign("bo", "approver")
    invoices.edit(1, {"amount": "3.00"})
    invoices.approve(1)
    invoices.accept("A3", "positive", "A credit note.", dt.date.today() + dt.timedelta(days=300))
    invoices.comment(1, "Asked the supplier.")
    siftwell.Server().set_queue("nightly", 1)
    siftwell.Server().set_mail("localhost", sender="siftwell@example.com", user="siftwell", password=PASSWORD)
    Scheduler().plan("guarded", queue="nightly", relies_on=["check"])
    Scheduler().schedule("check", "0 6 * * *")
    Scheduler().expect("orders", "0 5 * * *")
    siftwell.Automations().create_webhook("chat", "https://localhost/hook")
    siftwell.Automations().create("tell", "run.failed", webhook="chat")
    with database.writing() as db:
        exposure.expose(db, spaces.get(db, None), "view", "everybody", True)


def main():
    target = STORED / f"home-{siftwell.__version__}"
    for name in [name for name in os.environ if name.startswith("SIFTWELL_")]:
        del os.environ[name]
    with TemporaryDirectory() as folder, chdir(folder):
        os.environ["SIFTWELL_HOME"] = str(home := Path(folder, "home"))
        api_key = accounts()
        data()
        work()
        with closing(sqlite3.connect(home / "catalog.sqlite")) as catalog:
            dump = "\n".join(catalog.iterdump()).replace(folder, "/srv").replace(socket.gethostname(), "server")
            names = [name for (name,) in catalog.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
            print("Empty:", *(name for name in names if not catalog.execute(f'SELECT 1 FROM "{name}"').fetchone()))
        shutil.rmtree(target, ignore_errors=True)
        for file in [
            *home.glob("*.key"),
            *(one for part in ("datasets", "duplicates", "spaces") for one in files_in(home / part)),
        ]:
            (copy := target / file.relative_to(home)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    (target / "catalog.sql").write_text(f"{dump}\n", encoding="utf-8")
    (target / "api-key.txt").write_text(f"{api_key}\n")


if __name__ == "__main__":
    main()
