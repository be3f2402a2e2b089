"""What a database would change, repeat or delete without a word."""

import pyarrow
import pyarrow.parquet
from databases import only_on, refused
from harness import run_steps

from siftwell.connections.databases.urls import from_url

# A type, a value that it would change, and one that it keeps.
CHANGED = {
    "postgresql": [
        ("numeric(4,2)[]", "{1.005}", "{1.25}"),
        ("name", "x" * 64, "x"),
        ('"char"', "abc", "a"),
        ("interval(0)", "00:00:01.5", "00:00:01"),
        ("timetz(0)", "10:00:00.6+02", "10:00:00+02"),
    ],
    "mysql": [
        ("enum('5','1','a b')", "2", "1"),
        ("set('a','b')", "3", "a,b"),
        ("double", float("inf"), 1.5),
        ("float", float("nan"), 123456.7),
    ],
    "sqlite": [
        ("string", "007", "7"),
        ("uuid", "1e5", "1e5f"),
        ("json", "1" * 23, "[1]"),
        ("real", float("nan"), float("inf")),
    ],
}


def test_a_value_that_would_become_another_is_rejected(database):
    cases = CHANGED[database.kind]
    database.run(f"CREATE TABLE t ({', '.join(f'c{n} {case[0]}' for n, case in enumerate(cases))})")
    columns = {
        f"c{n}": [*(bad if row == n else None for row in range(len(cases))), good]
        for n, (_, bad, good) in enumerate(cases)
    }
    pyarrow.parquet.write_table(pyarrow.table(columns), database.folder / "in.parquet")
    steps = {"in": {"type": "source", "file": "in.parquet"}, "it": database.target("t")}
    assert run_steps(database.folder, steps, ["it.rejected"])[1]["it.rejected"].count("does not fit") == len(cases)
    assert database.read(table="t").replace('"', "").splitlines()[1:] == [",".join(str(good) for *_, good in cases)]


def test_truncate_does_not_reach_other_tables(database):
    follows = "FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE"
    database.run(
        f"CREATE TABLE parent (id int PRIMARY KEY, p int, {follows})",
        f"CREATE TABLE child (p int, {follows})",
        "INSERT INTO parent VALUES (1, NULL), (2, 1)",
        "INSERT INTO child VALUES (1)",
    )
    refused(lambda: database.write("id\n1\n", "parent", truncate=True), "would also delete or change", "child")
    assert database.rows("child") == [(1,)]
    database.write("id\n3\n", "parent", truncate=True, before="DELETE FROM child")
    assert database.rows("parent") == [(3, None)]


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


def test_an_option_is_never_taken_for_the_host():
    error = refused(lambda: from_url("postgresql://me@127.0.0.1:5432/db?password=se@cret/x", None, None), "%40")
    assert "cret" not in str(error)
