"""Every row once, in whatever order the rows are committed."""

import json
import random

from databases import only_on, refused
from harness import write_workflow

import siftwell
from siftwell.connections.databases import reading, watermark
from siftwell.connections.databases.model import Selection, TableName
from siftwell.connections.databases.spool import Spool
from siftwell.connections.databases.urls import from_url


def new_ids(database):
    return sorted(line.split(",")[0] for line in database.read(table="t", watermark="v").splitlines()[1:])


def test_a_watermark_s_ties_are_what_the_database_takes_for_equal(database):
    type, one, same = {
        "postgresql": ("numeric", "1.0", "1.00"),
        "mysql": ("varchar(5)", "'a'", "'Á'"),
        "sqlite": ("text COLLATE NOCASE", "'a'", "'A'"),
    }[database.kind]
    database.run(
        f"CREATE TABLE t (id int PRIMARY KEY, v {type})", f"INSERT INTO t VALUES (1, {one}), (2, {same}), (3, {one})"
    )
    assert new_ids(database) == ["1", "2", "3"]
    database.run(f"INSERT INTO t VALUES (4, {same})", "ALTER TABLE t ADD more int")
    assert new_ids(database) == ["4"]
    assert new_ids(database) == []


@only_on("mysql")
def test_a_float_as_a_watermark(database):
    database.run("CREATE TABLE t (id int PRIMARY KEY, v float)", "INSERT INTO t VALUES (1, 0.7)")
    assert new_ids(database) == ["1"]
    database.run("INSERT INTO t VALUES (2, 0.7)")
    assert new_ids(database) == ["2"]


@only_on("sqlite")
def test_sqlite_s_times_in_several_spellings(database):
    database.run(
        "CREATE TABLE t (id int, v datetime PRIMARY KEY)",
        "INSERT INTO t VALUES (1, '2024-01-01 09:00:00.000000'), (2, '2024-01-01T10:00:00')",
    )
    assert new_ids(database) == ["1", "2"]
    database.run("INSERT INTO t VALUES (3, '2024-01-01 11:00:00.250')")
    assert new_ids(database) == ["3"]
    rows = "id,v\n4,2024-01-01 09:00:00\n5,2024-01-01 10:00:00\n6,2024-01-01 11:00:00.25\n"
    database.write(rows, "t", mode="insert_or_update")
    assert database.run("SELECT id FROM t ORDER BY v") == [(4,), (6,), (5,)]
    database.write(rows, "t", mode="delete")
    assert database.rows("t") == []


def test_rows_that_are_committed_late(database, monkeypatch):
    """With a short overlap and small chunks, so that rows meet each of their edges."""
    monkeypatch.setattr(watermark, "OVERLAP_ROWS", 6)
    monkeypatch.setattr("siftwell.connections.databases.alchemy._CHUNK_ROWS", 4)
    monkeypatch.setattr("siftwell.connections.databases.postgresql._BATCH_BYTES", 100)
    system, dice = from_url(database.url, None, lambda name: name), random.Random(8)
    for key in (["id"], []):
        database.run("DROP TABLE IF EXISTS t", "CREATE TABLE t (id int, v int, note int)")
        values, saved = [0], None
        for _ in range(12):
            lowest = sorted(values)[-6:][0]
            added = {len(values) + n: dice.randint(lowest, max(values) + 3) for n in range(dice.choice([0, 1, 3, 15]))}
            # Without a key, a row that changes cannot be told from a late one with the same value.
            changed = f"v < {max(values)} AND v NOT IN (-1{''.join(f', {v}' for v in added.values() if not key)})"
            inserts = [f"INSERT INTO t VALUES ({id}, {v}, 0)" for id, v in added.items()]
            database.run(f"UPDATE t SET note = note + 1 WHERE {changed}", *inserts)
            values += added.values()
            with system.session() as session:
                table = session.table(TableName.of("t"))
                columns = list(table.columns.values())
                mark, spool = watermark.Watermark.of(columns[1], key, saved), Spool(columns, None, None)
                reading.read(session, Selection(table, columns, columns, [columns[1]]), mark, spool)
            assert sorted(map(int, spool.table.table[0].to_pylist())) == list(added)
            saved = json.loads(json.dumps(mark.saved()))
        assert len(saved["seen"]) < 30


@only_on("postgresql", "mysql")
def test_a_long_transaction_is_waited_for(database, monkeypatch):
    monkeypatch.setattr(watermark, "OVERLAP_ROWS", 1)
    database.run("CREATE TABLE t (id int PRIMARY KEY, v int)", "CREATE TABLE other (id int)")
    with database.engine.begin() as slow:
        slow.exec_driver_sql("INSERT INTO other VALUES (1)")
        database.run("INSERT INTO t VALUES (1, 1)")
        assert new_ids(database) == ["1"]
        slow.exec_driver_sql("INSERT INTO t VALUES (2, 2)")
        database.run("INSERT INTO t VALUES (3, 3), (4, 4)")
        monkeypatch.setenv("DB", f"{database.url}?timeout=2")
        assert refused(lambda: database.read(query="SELECT * FROM t", watermark="v"), "could miss its rows").retry
    monkeypatch.setenv("DB", database.url)
    assert new_ids(database) == ["2", "3", "4"]


@only_on("sqlite")
def test_rows_are_not_new_for_a_change_or_a_reload(database):
    database.run("CREATE TABLE t (id int, v int PRIMARY KEY)", "INSERT INTO t VALUES (1, 1), (3, 3)")
    assert new_ids(database) == ["1", "3"]
    database.run("UPDATE t SET id = 30 WHERE v = 3", "DELETE FROM t WHERE v = 1")
    assert new_ids(database) == []
    database.run("INSERT INTO t VALUES (1, 1), (2, 2)")
    assert new_ids(database) == ["2"]


@only_on("sqlite")
def test_a_new_name_does_not_quietly_read_everything_again(database):
    database.run("CREATE TABLE t (id int)", "INSERT INTO t VALUES (1)")

    def run(step, file, **settings):
        flow = write_workflow(database.folder, {step: database.source(table="t", watermark="id", **settings)})
        return siftwell.run(flow.rename(flow.with_name(file)), outputs=[step]).to_arrow(step)["id"].to_pylist()

    assert run("it", "old.yaml") == run("it", "other.yaml") == [1]
    name = f"{database.folder.resolve() / 'old.yaml'}: it"
    refused(lambda: run("renamed", "old.yaml"), name, "`processed_by`")
    (database.folder / "old.yaml").unlink()
    refused(lambda: run("it", "new.yaml"), name)
    assert run("it", "new.yaml", processed_by=name) == [] and run("it", "new.yaml", processed_by="afresh") == [1]
