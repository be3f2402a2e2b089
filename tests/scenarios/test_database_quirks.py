"""What a database would change, repeat or delete without a word."""

from functools import partial

import pyarrow
import pyarrow.parquet
from databases import notes, only_on, refused
from harness import run_steps, write_workflow

import siftwell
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
        ("tinytext", "ü" * 127 + "  ", "ü" * 127 + " "),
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


@only_on("postgresql")
def test_an_upsert_finds_its_keys_in_a_table_of_any_size(database):
    database.run("CREATE TABLE t (n int, b text, a smallint)", "INSERT INTO t VALUES (0, 'x', 1), (0, 'x', NULL)")
    cases = [("a", "1,x,2\n"), ("a", "2,x,3\n2,x,1\n2,x,4\n"), (["a", "b"], "3,y,1\n3,x,4\n"), ("a", "")]
    for keys, rows in cases:
        database.write(f"n,b,a\n{rows}", "t", mode="insert_or_update", keys=keys)
    expected = [(2, "x", 1), (3, "y", 1), (1, "x", 2), (2, "x", 3), (3, "x", 4), (0, "x", None)]
    assert database.run("SELECT * FROM t ORDER BY a, b") == expected


def test_a_table_that_outgrows_memory(database, monkeypatch):
    monkeypatch.setattr("siftwell.connections.databases.spool._MOST_BYTES", 20)
    monkeypatch.setattr("siftwell.connections.databases.alchemy._CHUNK_ROWS", 1)
    database.run("CREATE TABLE t (id int PRIMARY KEY, n decimal(5,2))", "INSERT INTO t VALUES (2, 1.5), (1, 2), (3, 0)")
    assert database.read(table="t") == "id,n\n1,2.00\n2,1.50\n3,0.00\n"


def test_each_database_has_its_own_quotes_and_comments(database):
    query = {
        "postgresql": r"""SELECT ${x} AS n WHERE '_;' LIKE '\_;' ESCAPE '\' AND '{"a": 1}'::json #>> '{a}' = ${x}::text
            AND E'\';' = $a$';$a$""",
        "mysql": "SELECT 0--${x} AS n # it's ${x}\n FROM dual WHERE 'it\\'s' <> \"\\\";\" AND ${x} = 1",
        "sqlite": r"SELECT n FROM (SELECT 0 AS [it's;], ${x} AS n) WHERE '_' LIKE '\_' ESCAPE '\' AND ${x} <> ';'",
    }
    steps = {"it": database.source(query=query[database.kind])}
    assert run_steps(database.folder, steps, ["it"], parameters={"x": 1})[1]["it"] == "n\n1\n"


@only_on("postgresql")
def test_an_identity_as_the_key_and_a_name_that_would_be_cut(database):
    database.run("CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY, n int)", "INSERT INTO t DEFAULT VALUES")
    database.write("id,n\n1,5\n", "t", mode="insert_or_update", keys="id")
    assert database.rows("t") == [(1, 5)]
    refused(lambda: database.write(f"{'ü' * 32},n\n1,2\n", "new", create=True), "would cut the name", "63 bytes")


def test_a_password_in_the_wrong_place_is_neither_shown_nor_kept(folder):
    url = "postgresql://me:hunter2@127.0.0.1/d"
    strays = [{"system": url}, {"database": {"env": url}}, {"databse": url}, {"system": "s", "pasword": "hunter2"}]
    for settings in strays:
        problems = siftwell.check(write_workflow(folder, {"it": {"type": "source", "table": "t", **settings}}))
        assert problems and not any("hunter2" in str(problem) for problem in problems)
    for settings in [{"host": url}, {"host": "me:hunter2@127.0.0.1"}, {"options": "pwd=hunter2"}]:
        given = {"host": "127.0.0.1", "database": "d", "user": "me"} | settings
        assert "hunter2" not in str(refused(partial(siftwell.System("s").create, "postgresql", **given)))


def test_an_option_is_never_taken_for_the_host():
    error = refused(lambda: from_url("postgresql://me@127.0.0.1:5432/db?password=se@cret/x", None, None), "%40")
    assert "cret" not in str(error)


@only_on("postgresql", "mysql")
def test_values_that_the_table_would_cut_or_round(database):
    moment, real = ("timestamp(0)", "real") if database.kind == "postgresql" else ("datetime", "float")
    database.run(
        f"CREATE TABLE t (v varchar(3), n decimal(4,2), i smallint, s {moment}, "
        f"c time(3), d date, r {real}, f double precision)"
    )
    bad = [
        ("v", "abcd"), ("v", "abc "), ("n", "1.0051"), ("n", "100"), ("i", "32768"), ("s", "2024-01-01 10:00:00.5"),
        ("c", "10:00:00.1234"), ("d", "2024-01-01 10:00:00"), ("r", "16777217"), ("r", "0.123456789"),
        ("f", "9007199254740993"), ("f", "0.1234567890123456789"),
    ]  # fmt: skip
    names = [*"vniscdrf"]
    text = (
        ",".join(names)
        + "\n"
        + "".join(",".join(value if name == column else "" for name in names) + "\n" for column, value in bad)
    )
    good = "äöü,1.5000,-32768,2024-01-01 10:00:00.000,10:00:00.123,2024-01-01 00:00:00,0.1,0.1\n"
    _, texts = database.write(text + good, "t", ["it.rejected"])
    reasons = texts["it.rejected"].splitlines()[1:]
    assert len(reasons) == len(bad)
    assert all(f"in column '{column}' does not fit" in reason for (column, _), reason in zip(bad, reasons, strict=True))
    assert database.read(table="t").splitlines()[1:] == [
        "äöü,1.50,-32768,2024-01-01 10:00:00,10:00:00.123,2024-01-01,0.1,0.1"
    ]
    refused(lambda: database.write("v\nabc\nabcd\n", "t"), "line 3", "'abcd'", "does not fit the table's type")


@only_on("sqlite")
def test_sqlite_keeps_a_decimal_only_if_a_float_does(database):
    database.run("CREATE TABLE t (n DECIMAL(30,2))")
    database.write("n\n12345678901234567\n0.10\n", "t")
    assert database.read(table="t") == "n\n12345678901234567.00\n0.10\n"
    refused(lambda: database.write("n\n1234567890123456.78\n", "t"), "line 2", "does not fit")


@only_on("postgresql")
def test_postgresql_s_own_types(database):
    database.run(
        f"ALTER DATABASE {database.url.rpartition('/')[2]} SET TimeZone = 'Asia/Tokyo'",
        "CREATE TYPE mood AS ENUM ('glad')",
        "CREATE DOMAIN code AS varchar(2)",
        """CREATE TABLE t (u uuid PRIMARY KEY, j jsonb, m mood, a varchar(2)[], c code, z timestamptz, n numeric,
           w numeric(38,10), y bytea, i interval, g int GENERATED ALWAYS AS (1) STORED)""",
    )
    key, wide = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "1234567890123456789012345678.0123456789"
    head = "u,j,m,a,c,z,n,w,y,i"
    row = f'{key},"{{""k"": 1.10}}",glad,"{{a,b}}",DE,2024-06-01 10:00:00,1.5,{wide},\\x00ff,1 day'
    database.write(f"{head}\n{row.replace('10:00:00', '12:00:00+02:00')}\n", "public.t")
    assert database.read(table="t") == database.read(query="SELECT * FROM t") == f"{head},g\n{row},1\n"
    database.write(f"u,n\n{key.upper()},2.5\n{'0' * 32},0.125\n", "t", mode="insert_or_update")
    assert database.run("SELECT n::text FROM t ORDER BY u") == [("0.125",), ("2.5",)]
    refused(lambda: database.write(f"u,n\n{key},1\n{key.upper()},2\n", "t", mode="update"), "takes for the one key")
    refused(lambda: database.write(f"u,a\n{key},{{abc}}\n", "t", mode="update"), "too long")
    refused(lambda: database.write(f"u,c\n{key},abc\n", "t", mode="update"), "does not fit")
    assert database.read(query="SELECT 1e40 AS big, 'NaN'::numeric AS nan") == f"big,nan\n1{'0' * 40},NaN\n"
    refused(lambda: database.read(query="SELECT 'infinity'::timestamp AS s"), "'s' holds infinity")
    refused(lambda: database.read(query="SELECT '-infinity'::date AS s"), "'s' holds infinity")


@only_on("mysql")
def test_mysql_s_own_types(database):
    database.run(
        "CREATE TABLE t (k varchar(9) PRIMARY KEY, u bigint unsigned, d date, c time, y blob, b bit(3), f boolean)",
        "INSERT INTO t VALUES ('a', 18446744073709551615, '0000-00-00', '-100:00:00', x'00ff', 5, 1)",
    )
    result, texts = run_steps(database.folder, {"it": database.source(table="t")}, ["it"])
    assert texts["it"] == "k,u,d,c,y,b,f\na,18446744073709551615,0000-00-00,-100:00:00,\\x00ff,5,1\n"
    assert "'0000-00-00' is no date" in notes(result)
    database.write("k,y,b,f\nb,\\x01ff,2,false\n", "t")
    assert database.run("SELECT y, b + 0, f FROM t WHERE k = 'b'") == [(b"\x01\xff", 2, 0)]
    refused(lambda: database.write("k,f\na,1\nA,0\n", "t", mode="update"), "takes for the one key")


@only_on("sqlite")
def test_sqlite_holds_anything_in_any_column(database):
    database.run(
        "CREATE TABLE t (k TEXT COLLATE NOCASE PRIMARY KEY, i INTEGER, n DECIMAL(5,1), any)",
        "INSERT INTO t VALUES ('a', 1, 0.25, 1), ('b', 'n/a', 1e-7, 2.5)",
    )
    result, texts = run_steps(database.folder, {"it": database.source(table="t")}, ["it"])
    assert texts["it"] == "k,i,n,any\na,1,0.2500000,1.0\nb,n/a,0.0000001,2.5\n"
    assert "'n/a' is no integer" in notes(result)
    refused(lambda: database.write("k,i\na,1\nA,0\n", "t", mode="update"), "takes for the one key")
    refused(lambda: database.write("k\nc\n", "t", before="ATTACH 'other.db' AS other"), "not authorized")
    assert not (database.folder / "other.db").exists()
