"""What a database would change, repeat or delete without a word."""

import pyarrow
import pyarrow.parquet
from databases import notes, only_on, refused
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
        ("enum('a')", "A", "a"),
        ("set('a','b','c')", "c,a", "a,c"),
        ("char(3)", "a ", " a"),
        ("binary(2)", "a", "\\x6100"),
        ("tinytext", "x" * 255 + " ", "x "),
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


@only_on("mysql")
def test_a_query_s_floats_keep_their_digits_and_its_rows_their_order(database):
    database.run(
        "CREATE TABLE t (id int PRIMARY KEY, f float, b bit(3))",
        "INSERT INTO t VALUES (1, 1234567, 5), (2, 0.1, 0), (3, 123456.7, 1)",
    )
    assert database.read(query="SELECT f, b FROM t ORDER BY id DESC") == "f,b\n123456.7,1\n0.1,0\n1234567.0,5\n"
    assert database.read(query="SELECT f FROM t ORDER BY f DESC LIMIT 2 -- limit") == "f\n1234567.0\n123456.7\n"


@only_on("sqlite")
def test_a_table_s_own_rule_for_conflicts_loses_no_row(database):
    columns = "id int PRIMARY KEY ON CONFLICT IGNORE, name text UNIQUE ON CONFLICT REPLACE"
    database.run(f"CREATE TABLE t ({columns})", "INSERT INTO t VALUES (1, 'a'), (2, 'b')")
    for mode, row in [("insert", "1,x"), ("insert", "3,a"), ("update", "2,a"), ("insert_or_update", "3,a")]:
        refused(lambda: database.write(f"id,name\n{row}\n", "t", mode=mode), "UNIQUE")  # noqa: B023
    result, texts = database.write("id,name\n1,x\n3,c\n", "t", ["it.rejected"])
    assert rejected_ids(texts) == [1] and result.outputs[0].rows == 1
    assert database.rows("t") == [(1, "a"), (2, "b"), (3, "c")]


@only_on("sqlite", "postgresql")
def test_rows_that_a_trigger_keeps_out_are_counted(database):
    start, body = "CREATE TRIGGER odd BEFORE INSERT ON t FOR EACH ROW WHEN (NEW.id = 2)", "BEGIN RETURN NULL; END"
    trigger = {
        "sqlite": [f"{start} BEGIN SELECT RAISE(IGNORE); END"],
        "postgresql": [
            f"CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS '{body}'",
            f"{start} EXECUTE FUNCTION f()",
        ],
    }
    database.run("CREATE TABLE t (id int)", *trigger[database.kind])
    assert "kept 1 row out" in notes(database.write("id\n1\n2\n3\n", "t")[0])


@only_on("sqlite", "postgresql")
def test_a_deferred_foreign_key(database):
    database.run(
        "CREATE TABLE parent (id int PRIMARY KEY)",
        "CREATE TABLE t (id int, p int REFERENCES parent DEFERRABLE INITIALLY DEFERRED)",
        "INSERT INTO parent VALUES (1)",
        f"INSERT INTO t VALUES (0, {7 if database.kind == 'sqlite' else 1})",  # by a program that enforces nothing
    )
    text = "id,p\n1,1\n2,2\n"
    refused(lambda: database.write(text, "t"), "refused a row")
    assert rejected_ids(database.write(text, "t", ["it.rejected"])[1]) == [2]
    database.write("id,p\n2,2\n", "t", after="INSERT INTO parent VALUES (2)")
    assert [id for id, _ in database.rows("t")] == [0, 1, 2]


def rejected_ids(texts):
    return [int(line.split(",")[0]) for line in texts["it.rejected"].splitlines()[1:]]


def test_rows_that_refer_to_later_ones(database):
    database.run("CREATE TABLE t (id int PRIMARY KEY CHECK (id <> 6), boss int, FOREIGN KEY (boss) REFERENCES t (id))")
    # 4 has no such boss, 6 is refused, 5 and 7 depend on those, and 8 and 9 on each other.
    rows = "id,boss\n1,2\n2,3\n5,4\n4,99\n7,6\n6,\n8,9\n9,8\n3,\n"
    circle = [8, 9] if database.kind == "mysql" else []  # which it cannot take in any order
    assert rejected_ids(database.write(rows, "t", ["it.rejected"])[1]) == [5, 4, 7, 6, *circle]
    database.write("id,boss\n3,10\n10,11\n11,\n", "t", mode="insert_or_update")
    assert [row for row in database.rows("t") if row[0] not in (8, 9)] == [
        (1, 2),
        (2, 3),
        (3, 10),
        (10, 11),
        (11, None),
    ]
    if not circle:
        _, texts = database.write("id\n3\n8\n2\n1\n", "t", ["it.rejected"], mode="delete")
        assert rejected_ids(texts) == [8] and [id for id, _ in database.rows("t")] == [8, 9, 10, 11]


def test_a_new_row_can_take_a_unique_value_that_an_update_frees(database):
    database.run("CREATE TABLE t (id int PRIMARY KEY, seat int UNIQUE)", "INSERT INTO t VALUES (1, 1)")
    database.write("id,seat\n2,1\n1,2\n", "t", mode="insert_or_update")
    assert database.rows("t") == [(1, 2), (2, 1)]


def test_a_table_that_outgrows_memory(database, monkeypatch):
    monkeypatch.setattr("siftwell.connections.databases.spool._MOST_BYTES", 20)
    monkeypatch.setattr("siftwell.connections.databases.alchemy._CHUNK_ROWS", 1)
    database.run("CREATE TABLE t (id int PRIMARY KEY, n decimal(5,2))", "INSERT INTO t VALUES (2, 1.5), (1, 2), (3, 0)")
    assert database.read(table="t") == "id,n\n1,2.00\n2,1.50\n3,0.00\n"


def test_an_option_is_never_taken_for_the_host():
    error = refused(lambda: from_url("postgresql://me@127.0.0.1:5432/db?password=se@cret/x", None, None), "%40")
    assert "cret" not in str(error)
