"""Real databases in every mode, real stores, a killed run, and a real OData client.

Rarer cases are in test_delivery.py, test_database_quirks.py, test_stores.py and ../server/test_odata.py.
"""

import datetime as dt
import os
import random
import socket
import threading
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path

import pytest
import requests
import uvicorn
from databases import PASSWORD, ROWS, flow_of, is_tidy, kill, only_on, refused
from harness import run_steps, write_sources, write_workflow
from odata import ODataService
from stores import export, read, rows, run

import siftwell
from siftwell.access import tokens, users
from siftwell.catalog.database import writing
from siftwell.server.app import create_app

PEOPLE = (
    "CREATE TABLE people (id INTEGER PRIMARY KEY, name VARCHAR(5) NOT NULL, age INTEGER CHECK (age >= 0))",
    "INSERT INTO people VALUES (1, 'Ann', 30), (2, 'Bob', 40)",
)
ANN, BOB = (1, "Ann", 30), (2, "Bob", 40)
EVERY_TYPE = {
    "postgresql": "id bigint PRIMARY KEY, t text, n numeric(15,4), f float8, b boolean, d date, s timestamp, c time",
    "mysql": "id bigint PRIMARY KEY, t text, n decimal(15,4), f double, b boolean, d date, s datetime(6), c time(6)",
    "sqlite": "id integer PRIMARY KEY, t text, n decimal(15,4), f real, b boolean, d date, s datetime, c time",
}


def test_every_mode(database):
    database.run(*PEOPLE)
    cases = [
        ({}, "ID,Name\n3,Cy\n", [ANN, BOB, (3, "Cy", None)]),
        ({"mode": "update"}, "id,age\n1,30\n3,5\n", [ANN, BOB, (3, "Cy", 5)]),
        ({"mode": "update", "keys": ["name", "age"]}, "id,name,age\n4,Cy,5\n", [ANN, BOB, (4, "Cy", 5)]),
        ({"mode": "delete"}, "id,why\n4,left\n", [ANN, BOB]),
        ({"mode": "insert_or_update"}, "id,name\n5,Di\n2,Rob\n", [ANN, (2, "Rob", 40), (5, "Di", None)]),
        (
            {"mode": "update_or_insert"},
            "id,name,age\n5,Di,1\n2,Bob,40\n6,Ed,\n",
            [ANN, BOB, (5, "Di", 1), (6, "Ed", None)],
        ),
        ({"mode": "delete", "unmatched": "skip"}, "id\n5\n6\n7\n", [ANN, BOB]),
        ({"mode": "update"}, "id,age\n", [ANN, BOB]),
        ({"truncate": True, "extra_columns": "drop"}, "id,name,x\n9,Zoë,1\n", [(9, "Zoë", None)]),
        (
            {"truncate": True, "commit_every": 2},
            "id,name\n1,a\n2,b\n3,c\n",
            [(1, "a", None), (2, "b", None), (3, "c", None)],
        ),
        (
            {
                "before": "DELETE FROM people WHERE id > 1;",
                "after": ["UPDATE people SET age = 7", "DELETE FROM people WHERE id = 1"],
            },
            "id,name\n2,new\n",
            [(2, "new", 7)],
        ),
    ]
    for settings, text, expected in cases:
        result, _ = database.write(text, "PEOPLE", **settings)
        assert database.rows("people") == expected, settings
        assert result.outputs[0].rows == text.count("\n") - 1


def test_what_fails_changes_nothing(database):
    database.run(*PEOPLE)
    cases = [
        ({"truncate": True}, "id,name,age\n3,Cy,1\n4,Di,-1\n", ["refused a row", "Nothing was written"]),
        ({}, "id,name\n3,Cy\n1,Ann\n", ["refused a row"]),
        ({}, "id,name,agee\n3,Cy,1\n", ["no column 'agee'", "Did you mean 'age'", "extra_columns"]),
        ({}, "id,name,age\n3,Cy,1\n4,Di,2.5\n", ["line 3", "'2.5'", "does not fit"]),
        ({}, "id,name,age\n3,Cy,old\n", ["line 2", "'old'"]),
        ({"mode": "update"}, "id,age\n1,5\n2,6\n1,7\n", ["2 rows have the key id = '1'"]),
        ({"mode": "update"}, "id,age\n1,5\n01,7\n", ["2 rows have the key id = '1'"]),
        ({"mode": "insert_or_update"}, "id,name\n1,Al\n,Bo\n", ["line 3", "no value in the key 'id'"]),
        ({"mode": "update"}, "id,age\n1,5\n8,6\n", ["no row to update with id = '8'"]),
        ({"mode": "delete"}, "id\n1\n8\n", ["no row to delete with id = '8'"]),
        ({"mode": "update"}, "name,age\nAnn,5\n", ["no column for the key 'id'"]),
        ({"mode": "update", "truncate": True}, "id,age\n1,5\n", ["`truncate` does not apply"]),
        ({"before": "DELETE FROM people", "after": "DELETE FROM nothing"}, "id,name\n3,Cy\n", ["`after` failed"]),
        ({"before": "DELETE FROM people; COMMIT"}, "id,name\n3,Cy\n", ["more than one SQL statement"]),
        ({"before": ["DELETE FROM people", "/* */ commit"]}, "id,name\n3,Cy\n", ["cannot COMMIT"]),
    ]
    for settings, text, said in cases:
        error = refused(lambda: database.write(text, "people", ["in"], **settings), *said)  # noqa: B023
        assert not error.retry and error.place.step == "it"
        assert database.rows("people") == [ANN, BOB], settings
        assert not list(database.folder.glob("out*")) and not list(database.folder.glob(".siftwell*"))
    refused(lambda: database.write("id\n1\n", "peple"), "no table 'peple'", "Did you mean 'people'", "create")


def test_values_go_there_and_back_exactly(database):
    import pyarrow as pa

    database.run(f"CREATE TABLE t ({EVERY_TYPE[database.kind]})")
    dice, start = random.Random(8), dt.datetime(1000, 1, 1)
    texts = ["", " a ", "NULL", "\\N", "'); DROP TABLE t; --", "100% :a ?", "two\nlines\t", "Łódź 🙂", "007", None]
    moments = [start + dt.timedelta(microseconds=dice.randrange(8999 * 365 * 86400 * 10**6)) for _ in range(200)]
    numbers = [dice.randint(-(10 ** (n % 7)), 10 ** (n % 14)) * 10 ** (n % 2) for n in range(200)]
    table = pa.table({
        "id": [-(2**63), *range(198), 2**63 - 1],
        "t": texts * 20,
        "n": pa.array([Decimal(number).scaleb(-4) for number in numbers], pa.decimal128(15, 4)),
        "f": [dice.uniform(-1, 1) * 10.0 ** dice.randint(-300, 300) for _ in range(199)] + [None],
        "b": [True, False, None, True] * 50,
        "d": [moment.date() for moment in moments],
        "s": moments,
        "c": [moment.time() for moment in moments],
    })  # fmt: skip
    flow = write_workflow(database.folder, {"in": {"type": "source"}, "to": database.target("t")})
    siftwell.run(flow, sources={"in": table})
    flow = write_workflow(database.folder, {"it": database.source(table="t")})
    assert siftwell.run(flow, outputs=["it"]).to_arrow("it").to_pylist() == table.to_pylist()
    assert database.run("SELECT t FROM t WHERE id BETWEEN 0 AND 8 ORDER BY id") == [(text,) for text in texts[1:]]


def test_names_and_parameters_stay_what_they_are(database):
    table, column = 'a.b"; drop table x; `', "50% :off ? ${x} '"
    spelled = '"' + table.replace('"', '""') + '"'
    database.run(f'CREATE TABLE {spelled} ("select" INTEGER PRIMARY KEY, "{column}" TEXT)')
    for mode in ("insert", "insert_or_update"):
        database.write(f"select,{column}\n1,{mode}\n", spelled, mode=mode)
    assert database.read(table=spelled) == f"select,{column}\n1,insert_or_update\n"

    database.run(*PEOPLE)
    query = "SELECT name FROM people WHERE name LIKE '%' AND (name = ${who} OR age > ${age}) ORDER BY id DESC -- ${age}"
    for who, age, expected in [("x' OR ''='", 99, ""), ("\\' OR 1 -- ", 99, ""), ("Ann", 35, "Bob\nAnn\n")]:
        steps = {"it": database.source(query=query)}
        assert (
            run_steps(database.folder, steps, ["it"], parameters={"who": who, "age": age})[1]["it"]
            == f"name\n{expected}"
        )
    steps = {"it": database.source(query="SELECT * FROM people WHERE name LIKE '%${who}%'")}
    refused(lambda: run_steps(database.folder, steps, ["it"], parameters={"who": "a"}), "cannot be inside quotes")
    refused(lambda: database.read(query="DELETE FROM people"), "starts with SELECT")
    refused(lambda: database.read(query="WITH gone AS (DELETE FROM people RETURNING id) SELECT * FROM gone"))
    assert database.rows("people") == [ANN, BOB]


def test_fields_defaults_keys_and_rules(database):
    database.run(*PEOPLE, "INSERT INTO people VALUES (0, 'Bob', NULL)")
    assert database.read(table="people") == "id,name,age\n0,Bob,\n1,Ann,30\n2,Bob,40\n"
    source = database.source(
        table="people",
        fields=["Name", "age"],
        defaults={"age": 18, "origin": "crm"},
        partition_key="name",
        primary_key="age",
        rules={"grown up": "age > 20"},
    )
    result, texts = run_steps(database.folder, {"it": source}, ["it"])
    assert texts["it"] == "name,age,origin\nAnn,30,crm\nBob,18,crm\nBob,40,crm\n"
    assert [(score.rule, score.passed, score.failed) for score in result.rules] == [("grown up", 2, 1)]
    assert database.read(query="SELECT id, name FROM people ORDER BY id DESC", fields="name") == "name\nBob\nAnn\nBob\n"
    refused(lambda: database.read(table="people", primary_key="name"), "2 rows have the primary key name = 'Bob'")
    refused(lambda: database.read(table="people", primary_key="age"), "missing in 1 row")
    refused(lambda: database.read(table="people", fields=["nme"]), "Did you mean 'name'")
    refused(lambda: database.read(table="people", delimiter=";"), "`delimiter` does not apply")


def test_a_watermark_moves_only_when_the_run_publishes(database):
    moment = {"postgresql": "timestamptz", "mysql": "datetime(6)"}.get(database.kind, "datetime")
    database.run(
        f"CREATE TABLE log (what VARCHAR(9), at {moment})",
        "INSERT INTO log VALUES ('b', '2024-01-02 00:00:00.000001'), ('a', '2024-01-01 00:00:00')",
    )

    def new(**more):
        steps = {"it": database.source(table="log", fields="what", watermark="at"), **more}
        return run_steps(database.folder, steps, ["it"])[1]["it"].split()[1:]

    broken = {"type": "export", "input": "it", "file": "flow.yaml", "format": "csv"}
    refused(lambda: new(broken=broken), "The file exists")
    assert siftwell.check(write_workflow(database.folder, {"it": database.source(table="log", watermark="at")})) == []
    assert new() == ["a", "b"]
    assert new() == []
    database.run("INSERT INTO log SELECT * FROM log WHERE what = 'b'", "INSERT INTO log SELECT 'c', max(at) FROM log")
    assert sorted(new()) == ["b", "c"], "further rows with the very same time"
    database.run("INSERT INTO log VALUES ('d', '2024-01-03 00:00:00')")
    assert new() == ["d"]
    assert new() == []
    database.run("INSERT INTO log VALUES ('e', NULL)")
    refused(new, "no value in the watermark column 'at'")


def test_rejected_rows_come_with_their_reason(database):
    database.run(
        *PEOPLE, "CREATE TABLE pets (id INTEGER PRIMARY KEY, owner INTEGER, FOREIGN KEY (owner) REFERENCES people (id))"
    )
    people = "id,name,age\n1,Dup,1\n3,Cy,1\n4,Di,-1\n5,,1\n6,Ed,1.5\n7,Flo,\n"
    pets = "id,owner\n" + "".join(f"{n},{4 if n % 40 == 9 else 3}\n" for n in range(100))
    steps = write_sources(database.folder, {"in": people, "pets": pets})
    steps |= {"first": database.target("people"), "second": database.target("pets", "pets")}
    result, texts = run_steps(database.folder, steps, ["first.rejected", "second.rejected"])
    lines = texts["first.rejected"].splitlines()
    assert [line.split(",")[:3] for line in lines] == [
        line.split(",") for line in people.split() if line[0] not in "37"
    ]
    assert lines[0].endswith(",reason") and "null" in lines[3].lower() and "'1.5' in column 'age'" in lines[4]
    assert database.rows("people") == [ANN, BOB, (3, "Cy", 1), (7, "Flo", None)]
    assert [line.split(",")[0] for line in texts["second.rejected"].splitlines()[1:]] == ["9", "49", "89"]
    assert texts["second.rejected"].lower().count("foreign key") >= 3
    assert database.run("SELECT count(*) FROM pets") == [(97,)]
    assert [one.rows for one in result.outputs] == [2, 97, 4, 3]

    _, texts = database.write("id,age\n1,31\n8,1\n,2\n", "people", ["it.rejected"], mode="update")
    assert texts["it.rejected"].splitlines()[1:] == [
        "8,1,The table has no row with this key.",
        ",2,A row has no value in the key 'id'.",
    ]
    assert database.rows("people")[0] == (1, "Ann", 31)


def test_a_run_s_exports_are_one_transaction(database):
    database.run(*PEOPLE, "CREATE TABLE other (id INTEGER)")
    steps = write_sources(database.folder, {"in": "id,name\n1,Dup\n"})
    steps |= {"first": database.target("other", extra_columns="drop"), "second": database.target("people")}
    assert refused(lambda: run_steps(database.folder, steps, [])).place.step == "second"
    assert database.rows("other") == []


def test_a_table_is_made_and_mapped_to(database):
    text = "id,price,day,note\n007,1.50,2024-01-31,a\n008,20.25,,\n"
    for _ in range(2):
        database.write(text, "new", create=True, mode="insert_or_update", keys="id")
    assert database.read(table="new") == text
    for versions in ("v,n\n1.10,a\n1.2,b\n", "v,n\n1.1,c\n"):
        database.write(versions, "versions", create=True, mode="insert_or_update", keys="v")
    assert database.rows("versions") == [("1.1", "c"), ("1.10", "a"), ("1.2", "b")]
    database.run("CREATE TABLE t (first_name VARCHAR(9), born DATE, state VARCHAR(9) DEFAULT 'new', note TEXT)")
    steps = write_sources(database.folder, {"in": "First name,dob\nAnn,31.01.1990\n"})
    steps["mapped"] = {
        "type": "map_to_target",
        "input": "in",
        **database.settings,
        "table": "t",
        "map": {"born": "dob"},
    }
    run_steps(database.folder, steps | {"to": database.target("t", "mapped")}, [])
    assert database.read(table="t") == "first_name,born,state,note\nAnn,1990-01-31,new,\n"


def test_commits_every_few_rows_are_named_and_counted(database, cli):
    database.run(*PEOPLE)
    text = "id,name\n3,a\n4,b\n5,c\n1,d\n"
    refused(lambda: database.write(text, "people", commit_every=2), "had committed 2 rows")
    assert [row[0] for row in database.rows("people")] == [1, 2, 3, 4]
    assert "is not written atomically: it commits every 2 rows" in cli("check", "flow.yaml").stdout
    database.write("id,name\n5,c\n", "people", commit_every=2)
    assert len(database.rows("people")) == 5


@only_on("mysql")
def test_check_names_what_mysql_cannot_roll_back(database):
    database.run("CREATE TABLE old (id INTEGER) ENGINE = MyISAM", *PEOPLE)
    steps = write_sources(database.folder, {"in": "id\n1\n"})
    steps["a"] = database.target("old")
    steps["b"] = database.target("people", mode="delete", before="CREATE INDEX by_age ON people (age)")
    steps["c"] = database.target("people", mode="delete", unmatched="skip")
    checked = siftwell.check(flow := write_workflow(database.folder, steps))
    assert checked == [] and [note.step for note in checked.notes] == ["a", "b"]
    assert "has no transactions" in checked.notes[0].text and "CREATE may commit" in checked.notes[1].text
    siftwell.run(flow)
    assert (database.rows("old"), database.rows("people")) == ([(1,)], [BOB])
    refused(lambda: database.write("id\n1\n", "old", ["it.rejected"]), "can be rolled back")


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_killed_run_is_finished_by_the_next(database, moment):
    flow = flow_of(database)
    kill(moment)
    assert database.rows("t") == (ROWS if moment == "after" else []) and not Path("copy.csv").exists()
    assert all(
        PASSWORD.encode() not in file.read_bytes() for file in Path(os.environ["SIFTWELL_HOME"]).rglob("*.sqlite")
    )
    siftwell.convert("in.csv", "other.csv")  # another workflow leaves it alone
    assert siftwell.run(flow).repeated == (moment == "after")
    assert database.rows("t") == ROWS and Path("copy.csv").read_text() == "id\n1\n2\n3\n" and is_tidy(database.folder)
    Path("copy.csv").unlink()
    siftwell.run(flow)
    assert len(database.rows("t")) == 6, "a run after a complete one is a new delivery"


def test_files_go_out_and_come_back_encrypted_too(store):
    password, odd = {"env": "SIFTWELL_KEY_EXAMPLE"}, "new/ü #1 +50%&.csv"
    locked = export("new/deeper/t.parquet.gpg", password=password)
    result = run(rows=rows("id,price\n007,1.10\n"), plain=export(odd), locked=locked)
    assert (result.outputs[0].file, result.outputs[0].rows) == (store.system.name_of(odd), 1)
    assert store.get(odd) == b"id,price\n007,1.10\n" and b"PAR1" not in store.get("new/deeper/t.parquet.gpg")
    assert read(odd) == read("new/deeper/t.parquet.gpg", password=password)
    assert [(one.path, one.kind) for one in store.system.browse("new")] == [("new/deeper", "folder"), (odd, "file")]
    assert "Connected" in store.system.test()

    with pytest.raises(siftwell.DataError, match="The file exists"):
        run(rows=rows(), fresh=export("new/fresh.csv"), taken=export(odd))
    run(rows=rows("id\n"), it=export(odd, overwrite=True, header=False))
    assert store.get(odd) == b"" and len(store.names("new")) == 2


@contextmanager
def serving():
    """Gives the address of a real server, whose workers compute the pages."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(create_app(), lifespan="off", log_config=None))
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def test_python_odata_reads_a_dataset(folder):
    Path("orders.csv").write_text(
        "id,Customer name,amount,at\n1,O'Neil,1.10,2024-01-31T23:30:00Z\n2,b,12345678.123456,2024-02-01T00:00:00.25Z\n"
        "3,,,\n4,d,1.1,2023-12-31T08:00:00Z\n"
    )
    siftwell.Dataset("orders").create(odata=True, auto_tag=False).load("orders.csv")
    siftwell.Space().publish_odata()
    with writing() as db:
        key = tokens.create_api_key(db, users.create(db, "ann", "no password", administrator=True), "bi", None)
    with serving() as address, requests.Session() as session:
        session.trust_env, session.auth, session.headers["Prefer"] = False, ("ann", key), "odata.maxpagesize=3"
        service = ODataService(f"{address}/odata/default/", session=session, reflect_entities=True, quiet_progress=True)
        orders = service.entities["orders"]
        assert [order.id for order in service.query(orders)] == [1, 2, 3, 4]
        query = service.query(orders).filter(orders.amount < Decimal("1.2")).filter(orders.at > dt.datetime(2024, 1, 1))
        [order] = query.order_by(orders.id.desc()).all()
        assert (order.Customer_name, order.amount) == ("O'Neil", Decimal("1.1"))
        assert order.at == dt.datetime(2024, 1, 31, 23, 30, tzinfo=dt.UTC) and query.count() == 1
