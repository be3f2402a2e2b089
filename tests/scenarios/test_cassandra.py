"""Cassandra's tables, through the real driver and a stand-in for the server."""

import cassandra_stand_in
import pytest
from databases import Database, notes, refused
from harness import run_steps

import siftwell
from benchmarks.postgres import free_port


@pytest.fixture
def node(folder, monkeypatch):
    with cassandra_stand_in.running() as (running, port):
        monkeypatch.setenv("DB", f"cassandra://siftwell:hunter2@127.0.0.1:{port}/shop")
        running.port = port
        yield running


@pytest.fixture
def database(node, folder):
    return Database("cassandra", "sqlite://", folder)


def test_every_mode(node, database):
    text = "city,id,name\nUlm,1,Ann\nUlm,2,Bob\n"
    result, _ = database.write(text, "people", create=True, keys=["id", "city"], partition_key="city")
    assert "not written atomically: Cassandra has no transactions" in notes(result)
    assert node.tables["people"][1:3] == (["city"], ["city", "id"])
    database.write("city,id,name\nUlm,2,Rob\nRom,3,Cy\n", "people", mode="insert_or_update")
    database.write("id,city,name\n3,Rom,\n", "people", mode="update")
    database.write("id,city\n1,Ulm\n", "people", mode="delete")
    refused(lambda: database.write("id,city,name\n9,Ulm,Di\n", "people", mode="update"), "no row to update with city")
    refused(
        lambda: database.write("id,city,name\n2,Ulm,Di\n", "people"), "has a row with city = 'Ulm', id = '2' already"
    )
    refused(lambda: database.write("id,city\n7,Ulm\n7,Ulm\n", "people"), "2 rows have the key")
    refused(lambda: database.read(table="people", watermark="id"), "no `watermark`")
    assert database.read(table="PEOPLE") == "city,id,name\nUlm,2,Rob\nRom,3,\n"
    steps = {"it": database.source(query="SELECT name, id FROM people WHERE city = ${city}", fields="id")}
    assert run_steps(database.folder, steps, ["it"], parameters={"city": "Rom"})[1]["it"] == "id\n3\n"
    database.write(text, "people", truncate=True)
    assert database.read(table="people") == text


def test_values_and_pages(node, database, monkeypatch):
    monkeypatch.setattr("siftwell.connections.databases.cassandra._PAGE_ROWS", 2)
    types = ["int", "blob", "boolean", "date", "decimal", "float", "time", "timestamp", "uuid", "varint"]
    node.tables["t"] = ({f"c{n}": type for n, type in enumerate(types)}, ["c0"], ["c0"], {})
    head, key = ",".join(node.tables["t"][0]), "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
    row = f"\\x00ff,true,1969-12-31,0.10,0.1,10:00:00.000001,2024-01-31 10:00:00.123,{key},{'9' * 30}"
    text = f"{head}\n1,{row}\n" + "".join(f"{n},,,,,,,,,\n" for n in range(2, 6))
    database.write(text, "t")
    node.pages = 0
    assert database.read(table="t") == text and node.pages >= 2
    refused(
        lambda: database.write("c0,c7\n6,2024-01-31 10:00:00.1234\n", "t"), "does not fit the table's type timestamp"
    )
    refused(lambda: database.write("c0,c8\n6,nonsense\n", "t"), "'nonsense' in column 'c8' is no uuid")
    refused(lambda: database.write("c0,t\n6,2024-01-31 10:00:00.1234\n", "new", create=True, keys="c0"), "does not fit")


def test_signing_in_and_browsing(node):
    node.tables["t"] = ({"id": "int"}, ["id"], ["id"], {})
    system = siftwell.System("c")
    system.create("cassandra", host="127.0.0.1", port=node.port, keyspace="shop", user="siftwell", password="wrong-1")
    assert not refused(system.test, "password is incorrect").retry
    system.edit(password="hunter2")
    assert system.test() == "Connected to Cassandra 5.0.0."
    assert [(entry.path, entry.kind) for entry in system.browse()] == [("shop", "folder"), ("t", "table")]
    system.edit(port=free_port(), password="hunter2")
    assert refused(system.test, "Trying again may help").retry
