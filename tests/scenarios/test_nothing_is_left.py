"""A person is put everywhere that Siftwell keeps anything. A search of every byte finds them, and then does not."""

import gzip
import json
import zipfile
from contextlib import closing
from pathlib import Path

import pyarrow.parquet
import pytest
from fastapi.testclient import TestClient
from reviewing import add_users
from sqlalchemy import MetaData
from unattended import until

import siftwell
from siftwell.access import tokens, users
from siftwell.api import dropzones
from siftwell.automation import pool
from siftwell.automation.service import Service
from siftwell.catalog import database
from siftwell.home import home
from siftwell.server.app import create_app
from siftwell.server.dependencies import COOKIE

KEY, SPACE = "zq.vantongeren@example.org", "/api/spaces/1"
THEIRS = [KEY, "Vantongeren", "Quixotica", "Zenobia-Fay", "secret-diagnosis", "+44 7700 900731"]
PERSON = f"900,{KEY},Zenobia-Fay,Vantongeren,+44 7700 900731,-5,secret-diagnosis"
HEADER = "id,email,first_name,last_name,phone,amount,health"
OTHERS = [f"{n},p{n}@example.org,First{n},Last{n % 7}son,+44 7700 9001{n:02},{n - 2},fine" for n in range(40)]

CHECKED = {
    "in": {"type": "source", "dataset": "customers"},
    "checked": {"type": "validate", "input": "in", "rules": [{"name": "positive", "check": "amount > 0"}]},
    "send": {"type": "send_to_review", "input": "checked.failing", "review_set": "fixes", "key": "email"},
    "issues": {"type": "record_issues", "input": "checked.failing", "review_set": "fixes", "key": "email"},
    "twins": {"type": "find_duplicates", "input": "in", "id": "email", "store": "people"},
    "copy": {"type": "snapshot", "input": "checked.failing", "dataset": "failing"},
    "out": {"type": "export", "input": "in", "file": "all.xlsx", "overwrite": True},
    "shown": {"type": "report", "inputs": "checked.failing", "title": "Failing"},
}
FAILING = {
    "in": {"type": "source", "dataset": "customers"},
    "only": {"type": "filter", "input": "in", "where": "amount = -5"},
    "bad": {"type": "transform", "input": "only", "set": {"n": "last_name + 1"}},
    "out": {"type": "export", "input": "bad", "file": "never.csv"},
}


def contents(file):
    """Its bytes, and all that they decode to."""
    yield (raw := file.read_bytes())
    if raw.startswith(b"PAR1"):
        yield json.dumps(pyarrow.parquet.ParquetFile(file).read().to_pydict(), default=str).encode()
    elif raw.startswith(b"\x1f\x8b"):
        yield gzip.decompress(raw)
    elif raw.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(file) as archive:
            yield from map(archive.read, archive.namelist())


def places(skipping):
    """Each table of the catalog and of the queue, each file of the home, and each of PostgreSQL's for them."""
    folders = {"": home()}
    with database.maintaining() as db:
        schemas = [None]
        if db.dialect.name == "postgresql":
            schemas.append("dbos")
            db.exec_driver_sql("CHECKPOINT")
            own = "SELECT current_setting('data_directory'), oid FROM pg_database WHERE datname = current_database()"
            data, oid = db.exec_driver_sql(own).one()
            folders |= {"heap/": Path(data, "base", str(oid)), "wal/": Path(data, "pg_wal")}
        for schema in schemas:
            (tables := MetaData(schema=schema)).reflect(db)
            assert tables.tables
            yield from ((table.name, repr(db.execute(table.select()).all()).encode()) for table in tables.sorted_tables)
    for prefix in folders.keys() - skipping:
        for file in filter(Path.is_file, (folder := folders[prefix]).rglob("*")):
            yield from ((f"{prefix}{file.relative_to(folder)}", content) for content in contents(file))


def where(*texts, skipping=()):
    wanted = [text.lower().encode() for text in texts]
    return {name for name, content in places(skipping) if any(map(content.lower().__contains__, wanted))}


@pytest.fixture
def client(catalog, folder, monkeypatch):
    monkeypatch.setenv("SIFTWELL_DROPZONE_SECONDS", "0")
    monkeypatch.setattr(pool.Lane, "call", lambda _, confinement, function, *__: pool._confined(confinement, function))
    if catalog == "postgres":
        with database.maintaining() as db:  # as the manual says
            db.exec_driver_sql("ALTER SYSTEM SET wal_recycle = off")
            db.exec_driver_sql("SELECT pg_reload_conf()")
    add_users("root")
    made = TestClient(create_app(), base_url="http://localhost")
    with database.writing() as db:
        db.exec_driver_sql("UPDATE users SET administrator = true")
        made.cookies.set(COOKIE, tokens.start_session(db, users.named(db, "root")), "localhost.local", "/api")
    return made


def post(client, path, **request):
    answer = client.post(f"{SPACE}/{path}", **request)
    assert answer.is_success, answer.text
    return answer.json()


def ended(client, path):
    return until(lambda: (one := client.get(f"{SPACE}/{path}").json())["status"] not in ("queued", "running") and one)


def spread(client, folder):
    customers = siftwell.Dataset("customers")
    (folder / "first.csv").write_text("\n".join([HEADER, *OTHERS[:20], PERSON, *OTHERS[20:]]))
    customers.load("first.csv")
    customers.decide(exclude="health")
    with closing(Service()):
        for name, steps, status in [("checked", CHECKED, "done"), ("failing", FAILING, "failed")]:
            post(client, "workflows", json={"name": name, "document": json.dumps({"steps": steps})})
            run = ended(client, f"runs/{post(client, 'runs', json={'workflow': name})['id']}")
            assert run["status"] == status, run["problems"]
    fixes = siftwell.ReviewSet("fixes")
    [row] = [row for row in fixes.rows() if KEY in row.cells.values()]
    fixes.edit(row.id, {"last_name": "Quixotica", "amount": "5"})
    fixes.act("approve", [row.id], "It is so.")
    siftwell.DuplicateStore("people").not_same(KEY, "p3@example.org")
    query = post(client, "queries", json={"query": f"select * from customers where email = '{KEY}'"})
    assert ended(client, f"queries/{query['id']}")["rows"] == 1
    table = {"document": json.dumps({"steps": {"in": CHECKED["in"]}}), "port": "in"}
    post(client, "previews", json={**table, "offset": 5000, "pace": "background"})
    post(client, "uploads", params={"name": "more.csv"}, content=f"{HEADER}\n{PERSON}\n".encode())
    [zone] = dropzones.every(dataset="customers")
    (zone.folder.path / "theirs.csv.gz").write_bytes(gzip.compress(f"mail,name\n{KEY.upper()},Vantongeren\n".encode()))
    (zone.folder.path / "others.csv").write_text("mail,name\nother@example.org,Other\n")
    while zone.folder.arrivals():
        zone.load()
    if database.postgresql_url():
        with database.maintaining() as db:  # as autovacuum does, which samples values
            db.exec_driver_sql("ANALYZE")


def test_a_person_is_found_everywhere_and_then_nowhere(client, catalog, folder):
    spread(client, folder)
    before = where(*THEIRS)
    expected = [
        "datasets/",
        "duplicates/",
        "dropzones/",
        "previews/",
        "uploads/",
        "spaces/1/queries/",
        "spaces/1/runs/",
    ]
    expected += ["spaces/1/export/", "runs", "queries", "duplicate_decisions", "review_rows_1", "review_history"]
    expected += ["review_corrections", "review_issues", *(["heap/", "wal/"] if catalog == "postgres" else ["catalog."])]
    assert [place for place in expected if not any(found.startswith(place) for found in before)] == []

    request = {"columns": ["email"], "keys": [KEY], "block": True, "reference": f"Ticket 7, from {KEY}"}
    plan = post(client, "erasures/plan", json=request)
    assert {one for one in before if "/" not in one} <= where(*THEIRS, skipping=["heap/", "wal/"])
    receipt = post(client, "erasures", json=request)

    assert where(*THEIRS) == set()
    assert {(one["name"], *one["counts"].items()) for one in receipt["removed"]} == {
        (one["name"], *one["counts"].items()) for one in plan["removed"]
    }
    assert (receipt["reference"], receipt["blocked"], receipt["by"]) == ("Ticket 7, from [erased]", 1, "root")
    left = {(one["kind"], one["name"]) for one in receipt["left"]}
    assert left >= {("source", str(folder / "first.csv")), ("export", "all.xlsx (workflow checked)")}
    assert ("catalog" in dict(left)) == (catalog == "postgres")

    rows = siftwell.Dataset("customers").read(lineage="line")
    assert rows["id"].to_pylist() == list(range(40))
    assert rows["source_line"].to_pylist() == [*range(2, 22), *range(23, 43)]
    assert siftwell.DuplicateStore("people").info()["records"] == 40
    assert len(siftwell.ReviewSet("fixes").rows()) == 3
    assert [one.file for one in dropzones.every(dataset="customers")[0].folder.failures()] == ["others.csv"]
    assert [run["status"] for run in client.get(f"{SPACE}/runs").json()] == ["failed", "done"]
    assert "[erased]" in client.get(f"{SPACE}/runs/2").json()["problems"][0]["message"]

    steps = {name: CHECKED[name] for name in ("checked", "send", "issues", "twins", "copy")}
    steps["in"] = {"type": "source", "file": "again.csv"}
    (folder / "again.csv").write_text(
        "\n".join([HEADER, *OTHERS, PERSON]).replace(",health", ",x").replace(KEY, KEY.title())
    )
    steps |= {"file": steps["in"], "in": {"type": "transform", "input": "file", "drop": "x"}}
    (folder / "again.yaml").write_text(json.dumps({"steps": steps}))
    notes = siftwell.run("again.yaml").notes
    assert {note.step for note in notes if "Left out 1 row" in note.text} == {"send", "issues", "twins", "copy"}
    assert where(*THEIRS) == set()
