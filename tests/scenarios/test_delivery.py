"""Each row once, whatever cuts a run short; and clear errors from a database that cannot be reached."""

import socket
import sqlite3
import threading
from contextlib import closing, suppress
from pathlib import Path

import pytest
import sqlalchemy as sa
from databases import PASSWORD, ROWS, flow_of, is_tidy, kill, notes, only_on, refused
from harness import write_sources, write_workflow

import siftwell
from benchmarks.postgres import free_port
from siftwell.connections.databases.delivery import Transaction
from siftwell.home import home
from siftwell.runs import run as runs
from siftwell.workflow.document import Document
from siftwell.workflow.graph import Workflow


@pytest.fixture
def lose_answer(monkeypatch):
    """The next commit goes through, but the run hears only that the connection is lost."""
    commit = Transaction.commit

    def lost(self):
        monkeypatch.setattr(Transaction, "commit", commit)
        commit(self)
        raise siftwell.ExternalError("The connection is lost.", retry=True)

    return lambda: monkeypatch.setattr(Transaction, "commit", lost)


def test_new_rows_arrive_once_across_a_kill_before_the_catalog_s_commit(database):
    database.run("CREATE TABLE log (id INTEGER)", "CREATE TABLE t (id INTEGER)", "INSERT INTO log VALUES (1), (2)")
    steps = {"in": database.source(table="log", watermark="id"), "to": database.target("t")}
    flow = write_workflow(database.folder, steps | {"keep": {"type": "snapshot", "input": "in", "dataset": "d"}})
    kill("after")
    assert database.rows("t") == ROWS[:2] and not siftwell.Dataset("d").exists()
    database.run("INSERT INTO log VALUES (3)")
    assert "Run the workflow again" in notes(siftwell.run(flow))
    for _ in range(2):
        siftwell.run(flow)
    assert database.rows("t") == ROWS and siftwell.Dataset("d").read()["id"].to_pylist() == [1, 2, 3]


@only_on("sqlite")
def test_other_rows_are_neither_dropped_quietly_nor_taken_for_new(database, lose_answer):
    lose_answer()
    assert refused(lambda: siftwell.run(flow_of(database)), "The next run of this workflow will finish").retry
    flow = flow_of(database, "id\n4\n")
    refused(lambda: siftwell.run(flow), "has now been finished", "This one has other rows")
    assert database.rows("t") == ROWS
    Path("copy.csv").unlink()
    siftwell.run(flow)
    assert database.rows("t") == [*ROWS, (4,)]


def test_a_retry_with_the_same_key_needs_no_journal(database):
    def attempt(text, key):
        Path("copy.csv").unlink(missing_ok=True)
        return runs.run(Workflow.of(Document.open(flow_of(database, text)), {}), runs.Options(key=key))

    attempt("id\n1\n2\n3\n", "one")
    assert "not written again" in notes(attempt("id\n1\n2\n3\n", "one"))
    refused(lambda: attempt("id\n1\n", "one"), "An earlier attempt of this run had 3 rows")
    attempt("id\n4\n", "two")
    assert database.rows("t") == [*ROWS, (4,)]


@only_on("sqlite")
@pytest.mark.parametrize("first", [{}, {"commit_every": 2}])
def test_nothing_is_committed_once_the_lease_is_lost(database, first):
    (database.folder / "second.db").touch()
    database.run("CREATE TABLE t (id INTEGER)")
    steps = write_sources(database.folder, {"in": "id\n1\n2\n3\n"}) | {"first": database.target("t", **first)}
    steps["second"] = database.target("t", create=True) | {"database": "sqlite:///second.db"}
    workflow = Workflow.of(Document.open(write_workflow(database.folder, steps)), {})

    def fence():
        if database.rows("t"):
            raise siftwell.SiftwellError("The lease is lost.")

    refused(lambda: runs.run(workflow, runs.Options(key="one", fence=fence)), "The lease is lost")
    assert database.rows("t") == ROWS[: 2 if first else 3] and (database.folder / "second.db").stat().st_size == 0
    assert runs.run(workflow, runs.Options(key="one")).repeated
    database.settings = {"database": "sqlite:///second.db"}
    assert database.rows("t") == ROWS and database.read(table="t") == "id\n1\n2\n3\n"


@only_on("sqlite")
def test_without_a_ledger_an_uncertain_insert_is_not_repeated(database, lose_answer):
    flow = flow_of(database, ledger=False)
    lose_answer()
    assert not refused(lambda: siftwell.run(flow), "it is not known whether").retry
    assert not refused(lambda: siftwell.run(flow), "it is not known whether", "To give it up, delete").retry
    assert database.rows("t") == ROWS


@only_on("sqlite")
def test_the_second_database_and_the_rest_of_the_commits_follow(database, monkeypatch):
    (database.folder / "second.db").touch()
    steps = write_sources(database.folder, {"in": "id\n1\n2\n3\n"})
    steps["second"] = database.target("t", create=True) | {"database": "sqlite:///second.db"}
    steps["first"] = database.target("t", create=True, commit_every=2)
    flow = write_workflow(database.folder, steps)
    from siftwell.connections.databases.alchemy import AlchemySession

    commit = AlchemySession.commit

    def then_lost(self):
        monkeypatch.setattr(AlchemySession, "commit", commit)
        commit(self)
        raise siftwell.ExternalError("The connection is lost.", retry=True)

    monkeypatch.setattr(AlchemySession, "commit", then_lost)
    refused(lambda: siftwell.run(flow), "will finish publishing")
    assert database.rows("t") == ROWS[:2] and (database.folder / "second.db").stat().st_size == 0
    assert siftwell.run(flow).repeated
    database.settings = {"database": "sqlite:///second.db"}
    assert database.rows("t") == ROWS and database.read(table="t") == "id\n1\n2\n3\n" and is_tidy(database.folder)


@only_on("postgresql", "mysql")
def test_an_account_with_few_rights(database, monkeypatch, cli):
    flow, url = flow_of(database), sa.make_url(database.url)
    name, secret = f"clerk_{url.database}", "p@ss/w#rd ü"
    if database.kind == "postgresql":
        database.run(f"CREATE ROLE {name} LOGIN PASSWORD '{secret}'", f"GRANT INSERT, DELETE ON t TO {name}")
    else:
        database.run(f"GRANT INSERT, DELETE ON t TO {name}@'127.0.0.1' IDENTIFIED BY '{secret}'")
    monkeypatch.setenv("DB", url.set(username=name, password="n0t/it#").render_as_string(False).replace("%2F", "/"))
    failed = cli("run", flow, "--json")
    assert failed.returncode == 1 and "will not help" in failed.stdout and "n0t" not in failed.stdout + failed.stderr
    monkeypatch.setenv("DB", url.set(username=name, password=secret).render_as_string(False))
    assert "cannot keep the table siftwell_deliveries" in notes(siftwell.run(flow_of(database, truncate=True)))
    assert database.rows("t") == ROWS


@pytest.mark.parametrize("scheme", ["postgresql", "mysql"])
def test_a_server_that_is_not_there_or_says_nothing(scheme, folder):
    def read(port):
        source = {"type": "source", "database": "${url}", "table": "t"}
        url = f"{scheme}://me:{PASSWORD}@127.0.0.1:{port}/d?timeout=1"
        siftwell.run(write_workflow(folder, {"it": source}, parameters={"url": None}), {"url": url})

    with socket.create_server(("127.0.0.1", 0)) as silent:
        for port in (free_port(), silent.getsockname()[1]):
            error = refused(lambda: read(port), f"127.0.0.1:{port}/d", "Trying again may help")  # noqa: B023
            assert error.retry and PASSWORD not in str(error)


def test_a_workflow_cannot_hold_a_password(folder):
    for url in (f"postgresql://me:{PASSWORD}@127.0.0.1/d", f"mysql://me@${{host}}/d?password={PASSWORD}"):
        source = {"type": "source", "database": url, "table": "t"}
        [problem] = siftwell.check(write_workflow(folder, {"it": source}, parameters={"host": "127.0.0.1"}))
        assert "cannot hold a password" in str(problem) and PASSWORD not in str(problem)


def relay(listener, port, most_bytes):
    """Passes connections on to the port, and drops each once it has carried so much in one direction."""

    def pump(source, target):
        carried = 0
        with suppress(OSError):
            while carried < most_bytes and (data := source.recv(1 << 14)):
                target.sendall(data)
                carried += len(data)
        for end in (source, target):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
        source.close()

    with suppress(OSError):
        while True:
            ends = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
            for pair in (ends, ends[::-1]):
                threading.Thread(target=pump, args=pair, daemon=True).start()


@only_on("postgresql", "mysql")
def test_a_connection_that_is_lost_midway(database, monkeypatch):
    database.run("CREATE TABLE t (words TEXT)")
    text, url = "words\n" + f"{'x' * 1000}\n" * 2000, sa.make_url(database.url)
    database.write(text, "t")
    with closing(socket.create_server(("127.0.0.1", 0))) as listener:
        threading.Thread(target=relay, args=(listener, url.port, 1_000_000), daemon=True).start()
        monkeypatch.setenv("DB", url.set(port=listener.getsockname()[1]).render_as_string(False))
        assert refused(lambda: database.read(table="t"), "Trying again may help").retry
        assert refused(lambda: database.write(text.replace("x", "y"), "t", truncate=True), "may help").retry
        listener.shutdown(socket.SHUT_RDWR)
    assert database.run("SELECT count(*) FROM t WHERE words LIKE 'x%'") == [(2000,)] and is_tidy(database.folder)


def test_a_statement_and_a_lock_have_time_limits(database, monkeypatch):
    database.run("CREATE TABLE t (id INTEGER PRIMARY KEY)", "INSERT INTO t VALUES (1)")
    monkeypatch.setenv("DB", f"{database.url}?query_timeout=1")
    many = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 900)"
    many += " SELECT max(a.i + b.i + c.i + d.i) AS s"
    refused(lambda: database.read(query=f"{many} FROM n a, n b, n c, n d"), "`query_timeout` sets the limit")
    monkeypatch.setenv("DB", f"{database.url}?timeout=2")
    with database.engine.begin() as other:
        other.exec_driver_sql("DELETE FROM t")
        assert refused(
            lambda: database.write("id\n1\n", "t", mode="delete"), "lock" if database.kind != "mysql" else "Lock"
        ).retry


@only_on("postgresql")
def test_another_database_by_its_driver(database, monkeypatch):
    from siftwell.connections.databases import urls

    monkeypatch.setattr(urls, "_KINDS", {})  # so that PostgreSQL is treated as one that we do not know
    monkeypatch.setenv("DB", database.url.replace("postgresql:", "postgresql+psycopg:"))
    database.write("id,price,day\n1,1.50,2024-01-31\n2,2.25,\n", "t", create=True, keys="id")
    database.write("id,price\n2,3.5\n3,4\n", "t", mode="insert_or_update")
    database.write("id\n3\n", "t", mode="delete")
    _, texts = database.write("id\n1\n5\n", "t", ["it.rejected"])
    assert "duplicate key" in texts["it.rejected"]
    assert database.read(table="t", watermark="id") == "id,price,day\n1,1.50,2024-01-31\n2,3.50,\n5,,\n"
    assert database.read(table="t", watermark="id") == "id,price,day\n"


def test_a_table_as_a_dataset_s_source(database):
    database.run("CREATE TABLE t (id INTEGER PRIMARY KEY, price DECIMAL(5,2))", "INSERT INTO t VALUES (1, 1.5)")
    load = database.source(table="t", watermark="id", defaults={"price": 0}) | {"type": "load", "dataset": "d"}
    siftwell.run(write_workflow(database.folder, {"it": load}))
    database.run("INSERT INTO t VALUES (2, NULL)")
    for _ in range(2):
        siftwell.Dataset("d").refresh()
    assert [str(price) for price in siftwell.Dataset("d").read()["price"].to_pylist()] == ["1.50", "0.00"]
    assert len(siftwell.Dataset("d").batches()) == 2


@only_on("sqlite")
def test_what_a_dataset_s_source_keeps(database, monkeypatch, tmp_path_factory):
    database.run("CREATE TABLE t (id INTEGER)", "INSERT INTO t VALUES (1)")
    load = {"type": "load", "dataset": "d", "database": "sqlite:///data.db", "query": "SELECT * FROM t WHERE id > ${n}"}
    flow = write_workflow(database.folder, {"it": load}, parameters={"n": 0})
    refused(lambda: siftwell.run(flow), "cannot keep parameters")
    siftwell.run(write_workflow(database.folder, {"it": load | {"query": "SELECT * FROM t", "watermark": "id"}}))
    database.run("INSERT INTO t VALUES (2)")
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    siftwell.Dataset("d").refresh()
    assert siftwell.Dataset("d").read()["id"].to_pylist() == [1, 2]


@only_on("sqlite")
def test_the_catalog_is_free_during_a_delivery_that_is_not_atomic(database, monkeypatch):
    commit = Transaction.commit

    def beside_another_writer(self):
        with closing(sqlite3.connect(home() / "catalog.sqlite", timeout=0)) as other:
            other.execute("BEGIN IMMEDIATE")
        commit(self)

    monkeypatch.setattr(Transaction, "commit", beside_another_writer)
    siftwell.Space("any").create()
    steps = write_sources(database.folder, {"in": "id\n1\n2\n3\n"})
    steps["to"] = database.target("t", create=True, commit_every=2)
    steps["keep"] = {"type": "snapshot", "input": "in", "dataset": "d"}
    siftwell.run(write_workflow(database.folder, steps))
    assert database.rows("t") == ROWS and siftwell.Dataset("d").read()["id"].to_pylist() == [1, 2, 3]
