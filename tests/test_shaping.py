"""What the steps that shape and combine tables promise beyond single cases: types, order and size."""

import csv
import datetime as dt
import io
import random
from collections import Counter
from contextlib import closing
from decimal import Decimal

import pyarrow.parquet
import pytest
from harness import CASES, NOW, check_step_case, load_cases, run_steps, write_sources, write_workflow

import siftwell
from siftwell.engines.duckdb import DuckDBEngine
from siftwell.formats.delimited import head
from siftwell.sql import looking_up
from siftwell.sql.expr import call, sql, when
from siftwell.sql.knowledge import Check
from siftwell.sql.merging import merged
from siftwell.sql.nodes import Series
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation
from siftwell.sql.scope import Scope
from siftwell.steps.shape import sample

LOOKUPS = load_cases(CASES / "steps" / "lookup.yaml")


def as_parquet(folder, steps, engine="duckdb"):
    steps = steps | {"write": {"type": "export", "input": "it", "file": "out.parquet", "overwrite": True}}
    siftwell.run(write_workflow(folder, steps), engine=engine, now=NOW)
    return pyarrow.parquet.read_table(folder / "out.parquet").to_pydict()


def rows_of(text):
    return list(csv.reader(io.StringIO(text)))


@pytest.mark.parametrize("sample_rows", [1, 300])
def test_a_union_has_the_types_that_all_its_files_prove(folder, engine, monkeypatch, sample_rows):
    monkeypatch.setattr(head, "SAMPLE_ROWS", sample_rows)
    steps = write_sources(folder, {
        "a": "n;price;day;zip;mixed\n1;1,5;25.04.2019;12345;1\n2;2,25;26.04.2019;12345;2\n",
        "b": "n,price,day,zip,mixed,own\n3,4,04/27/2019,54321,3,true\n4,5.125,2019-04-28,04101,n/a,false\n",
    })  # fmt: skip
    assert as_parquet(folder, steps | {"it": {"type": "union", "inputs": ["a", "b"]}}, engine) == {
        "n": [1, 2, 3, 4],
        "price": [Decimal("1.5"), Decimal("2.25"), Decimal(4), Decimal("5.125")],
        "day": [dt.date(2019, 4, day) for day in (25, 26, 27, 28)],
        "zip": ["12345", "12345", "54321", "04101"],
        "mixed": ["1", "2", "3", "n/a"],
        "own": [None, None, True, False],
    }


@pytest.mark.parametrize("sample_rows", [1, 300])
def test_rows_that_do_not_reach_a_union_still_decide_its_types(folder, monkeypatch, sample_rows):
    monkeypatch.setattr(head, "SAMPLE_ROWS", sample_rows)
    steps = write_sources(folder, {"a": "n,zip\n1,12345\n2,04101\n", "b": "n,zip\n3,54321\n"}) | {
        "some": {"type": "filter", "input": "a", "where": "n = 1"},
        "it": {"type": "union", "inputs": ["some", "b"]},
    }
    assert as_parquet(folder, steps) == {"n": [1, 3], "zip": ["12345", "54321"]}


SPELLINGS = [
    ["1", "10", "-3"],
    ["1.5", "1.10", "0.001"],
    ["1,234", "1.234", "1.234,5", "2,5"],
    ["007", "1e3"],
    ["2020-01-02", "2020-01-02T23:30:00"],
    ["03/04/2019", "25/04/2019"],
    ["03/04/2019", "04/25/2019"],
    ["n/a", "word", ""],
]
BOTH = {"both": {"type": "union", "inputs": ["a", "b"]}}
MEETINGS = [
    {"it": BOTH["both"]},
    BOTH | {"it": {"type": "transform", "input": "both", "set": {"x": "try_number(x)", "y": "try_date(y)"}}},
    BOTH | {"it": {"type": "sort", "input": "both", "by": "x"}},
    {"it": {"type": "columns_to_rows", "input": "a", "keep": "n"}},
    {
        "it": {
            "type": "lookup",
            "input": "a",
            "lookups": {"v": {"table": "b", "keys": "x", "column": "y", "take": "first", "default": 0}},
        }
    },
    {
        "diff": {"type": "compare", "left": "a", "right": "b", "keys": "n"},
        "it": {"type": "distinct", "input": "diff.cells"},
    },
]


@pytest.mark.parametrize("seed", range(3 * len(MEETINGS)))
def test_the_sample_does_not_matter_where_files_meet(folder, monkeypatch, seed):
    dice, tables = random.Random(seed), {}
    for name in "ab":
        cells, table = [cell for kind in dice.sample(SPELLINGS, dice.choice([1, 1, 2])) for cell in kind], io.StringIO()
        csv.writer(table).writerows(["nxy", *([n, *dice.choices(cells, k=2)] for n in range(4))])
        tables[name] = {"text": table.getvalue(), "delimiter": ",", "skip_rows": 0, "footer_rows": 0}
    steps = write_sources(folder, tables) | MEETINGS[seed % len(MEETINGS)]

    def outcome(sample_rows):
        monkeypatch.setattr(head, "SAMPLE_ROWS", sample_rows)
        try:
            return run_steps(folder, steps, ["it"])[1], as_parquet(folder, steps)
        except siftwell.DataError:
            return "stopped"

    assert outcome(1) == outcome(300)


RATE = {"table": "rates", "keys": "k", "column": "rate"}


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ({"type": "lookup", "input": "in", "lookups": {"v": RATE}}, [Decimal("0.5"), None]),
        ({"type": "lookup", "input": "in", "lookups": {"v": RATE | {"default": 0}}}, [Decimal("0.5"), 0]),
        ({"type": "lookup", "input": "in", "lookups": {"v": RATE | {"default": "none"}}}, ["0.50", "none"]),
        ({"type": "lookup", "input": "rates", "lookups": {"v": RATE | {"default": "none"}}}, ["0.50"]),
        ({"type": "columns_to_rows", "input": "in", "keep": "k", "values_to": "v"}, [1, 2, 3, 4]),
        ({"type": "rows_to_columns", "input": "in", "names_from": "k", "values_from": "x"}, {"a": [1, None]}),
        ({"type": "splice", "left": "in", "right": "rates"}, {"x": [1, 3], "rate": [Decimal("0.5"), None]}),
        ({"type": "distinct", "input": "in"}, {"x": [1, 3]}),
        ({"type": "add_column", "input": "in", "columns": {"v": "7"}}, ["7", "7"]),
    ],
)  # fmt: skip
def test_loaded_columns_keep_their_types(folder, step, expected):
    steps = write_sources(folder, {"in": "k,x,y\na,1,2\nb,3,4\n", "rates": "k;rate\na;0,50\n"})
    expected = expected if isinstance(expected, dict) else {"v": expected}
    table = as_parquet(folder, steps | {"it": step})
    assert {name: table[name] for name in expected} == expected


@pytest.mark.parametrize("name", LOOKUPS)
def test_a_small_table_written_into_the_query_gives_the_same(name, folder, monkeypatch):
    monkeypatch.setattr(looking_up, "MANY_ROWS", 0)
    monkeypatch.setattr(head, "SAMPLE_ROWS", 1)
    check_step_case("lookup", LOOKUPS[name], folder, "duckdb")


@pytest.mark.spark
@pytest.mark.parametrize("name", [*list(LOOKUPS)[:3], "only one answer", "a date as the default"])
def test_and_so_it_does_on_spark(name, folder, monkeypatch):
    monkeypatch.setattr(looking_up, "MANY_ROWS", 0)
    check_step_case("lookup", LOOKUPS[name], folder, "spark")


def test_a_random_sample_is_spread_evenly(folder, engine, monkeypatch):
    steps = write_sources(folder, {"in": "n\n" + "".join(f"{n}\n" for n in range(20_000))}) | {
        "a": {"type": "sample", "input": "in", "random": True, "limit": 2000},
        "b": {"type": "sample", "input": "in", "random": True, "limit": 2001, "seed": 1},
        "c": {"type": "sample", "input": "in", "percent": 10, "seed": 1},
    }
    monkeypatch.setattr(sample, "_HEAP_ROWS", 2000)
    a, b, c = ([int(n) for n in text.split()[1:]] for text in run_steps(folder, steps, "abc", engine)[1].values())
    assert (len(a), len(b)) == (2000, 2001) and a == sorted(a) and b == sorted(b)
    assert set(b) <= set(c) or set(c) <= set(b)
    # Each bound is some four standard deviations wide.
    assert 1830 < len(c) < 2170
    assert 145 < len(set(a) & set(b)) < 255
    assert 145 < len(set(a) & {n + 1 for n in a}) < 255
    for bins in (Counter(n // 2000 for n in a), Counter(n % 10 for n in a)):
        assert len(bins) == 10 and 145 < min(bins.values()) <= max(bins.values()) < 255


def test_a_random_sample_does_not_depend_on_how_long_the_file_seems(folder):
    def drawn(padding):
        text = "n,padding\n" + "".join(f"{n},{padding * (n > 500)}\n" for n in range(2000))
        steps = write_sources(folder, {"in": text}) | {
            "it": {"type": "sample", "input": "in", "random": True, "limit": 50}
        }
        return [row[0] for row in rows_of(run_steps(folder, steps, ["it"])[1]["it"])[1:]]

    assert len(drawn("x")) == 50
    assert drawn("x" * 1000) == drawn("x")


def test_a_pivot_has_a_greatest_width(folder):
    steps = write_sources(folder, {"in": "name,v\n" + "".join(f"n{n},1\n" for n in range(1001))})
    steps["it"] = {"type": "rows_to_columns", "input": "in", "names_from": "name", "values_from": "v"}
    with pytest.raises(siftwell.DataError, match="more than 1,000 different values in column 'name'"):
        run_steps(folder, steps, ["it"])


def test_two_hundred_steps_in_a_chain(folder):
    kinds = [
        {"type": "transform", "set": {"n": "n + 1", "word": "if(n % 2 = 0, upper(word), lower(word))"}},
        {"type": "filter", "where": "word <> 'x'"},
        {"type": "lookup", "lookups": {"found": {"table": "words", "keys": "k", "column": "v"}}},
        {"type": "convert", "columns": {"n": "integer"}, "drop": "found"},
        {"type": "sort", "by": "k desc"},
        {"type": "distinct", "by": "k"},
        {"type": "sample", "limit": 5},
        {"type": "union"},
        {"type": "columns_to_rows", "columns": "word", "values_to": "word"},
        {"type": "convert", "drop": "attribute"},
    ]  # fmt: skip
    steps = write_sources(folder, {"s0": "k,n,word\na,0,Ab\nb,1,Cd\n", "words": "k,v\na,1\n", "none": "k,n,word\n"})
    for number in range(200):
        kind = kinds[number % len(kinds)]
        reads = {"inputs": [f"s{number}", "none"]} if kind["type"] == "union" else {"input": f"s{number}"}
        steps[f"s{number + 1}"] = kind | reads
    assert run_steps(folder, steps, ["s200"])[1]["s200"] == "k,n,word\nb,21,cd\na,20,AB\n"


def test_a_thousand_columns(folder):
    names = ["id", *(f"c{n}" for n in range(999))]
    old = [[f"k{row}", *(f"{row}.{n}" if n % 10 == 0 else f"w{n}" for n in range(999))] for row in range(3)]
    new = [[*row[:-1], "changed"] for row in old]
    texts = {name: "\n".join(map(",".join, [names, *rows])) for name, rows in {"old": old, "new": new}.items()}
    steps = write_sources(folder, texts) | {
        "both": {"type": "union", "inputs": ["old", "new", "old"]},
        "once": {"type": "distinct", "input": "both"},
        "long": {"type": "columns_to_rows", "input": "old", "keep": "id"},
        "wide": {"type": "rows_to_columns", "input": "long", "names_from": "attribute", "values_from": "value"},
        "diff": {"type": "compare", "left": "old", "right": "new", "keys": "id"},
    }
    once, wide, cells = map(rows_of, run_steps(folder, steps, ["once", "wide", "diff.cells"])[1].values())
    assert once == [names, *old, *new]
    assert wide == [names, *old]
    assert cells[1:] == [[f"k{row}", "c998", "w998", "changed"] for row in range(3)]


@pytest.fixture(scope="module")
def many_rows(tmp_path_factory):
    """A file that is read in several parts, and its rows."""
    rows = [(str(n), f"k{k}") for n, k in enumerate(random.Random(1).choices(range(5), k=300_000))]
    path = tmp_path_factory.mktemp("large") / "in.csv"
    path.write_text("n,k,padding\n" + "".join(f"{n},{k},{'x' * 80}\n" for n, k in rows))
    return path, rows


@pytest.mark.parametrize("threads", ["1", "4"])
def test_many_rows_keep_their_order_on_every_way_out_of_one_scan(folder, monkeypatch, many_rows, threads):
    monkeypatch.setenv("SIFTWELL_THREADS", threads)
    path, rows = many_rows
    name = {"table": "names", "keys": "k", "column": "name"}
    steps = write_sources(folder, {"names": "k,name\nk3,c\nk1,a\n"}) | {
        "file": {"type": "source", "file": str(path)},
        "in": {"type": "convert", "input": "file", "drop": "padding"},
        "parts": {"type": "split", "input": "in", "where": "k = 'k2'"},
        "union": {"type": "union", "inputs": ["parts.failing", "parts.passing"]},
        "thirds": {"type": "sample", "input": "union", "every": 3},
        "splice": {"type": "splice", "left": "parts.passing", "right": "parts.failing"},
        "long": {"type": "columns_to_rows", "input": "parts.passing", "columns": ["k", "n"]},
        "named": {"type": "lookup", "input": "in", "lookups": {"name": name}},
        "joined": {"type": "lookup", "input": "in", "lookups": {"again": {"table": "in", "keys": "n", "column": "k"}}},
        "last": {"type": "distinct", "input": "union", "by": "k", "keep": "last"},
        "drawn": {"type": "sample", "input": "in", "random": True, "limit": 3},
    }
    passing, failing = ([row for row in rows if (row[1] == "k2") == side] for side in (True, False))
    union, names = failing + passing, {"k3": "c", "k1": "a"}
    last = set({k: n for n, k in union}.values())
    expected = {
        "union": union,
        "thirds": union[::3],
        "splice": [(*left, *right) for left, right in zip(passing + [("", "")] * len(rows), failing, strict=False)],
        "long": [cell for n, k in passing for cell in (("k", k), ("n", n))],
        "named": [(n, k, names.get(k, "")) for n, k in rows],
        "joined": [(n, k, k) for n, k in rows],
        "last": [row for row in union if row[0] in last],
        "drawn": [rows[n - 1] for n in (20176, 155457, 183028)],  # the three least hashes, worked out in Python
    }
    texts = run_steps(folder, steps, expected)[1]
    assert [port for port in texts if texts[port].splitlines()[1:] != list(map(",".join, expected[port]))] == []


@pytest.mark.parametrize("threads", ["1", "4"])
def test_a_key_that_both_tables_repeat_is_refused_before_it_multiplies_their_rows(
    folder, monkeypatch, many_rows, threads
):
    monkeypatch.setenv("SIFTWELL_THREADS", threads)
    source = {"type": "source", "file": str(many_rows[0])}
    steps = {"old": source, "new": source, "it": {"type": "compare", "left": "old", "right": "new", "keys": "k"}}
    with pytest.raises(siftwell.DataError, match="The key 'k0' is on several rows"):
        run_steps(folder, steps, ["it.summary"])


def test_checks_of_the_same_rows_are_asked_together_and_each_gets_its_own_answer():
    series = Series(5)
    rows, heard = Relation(series, {}), []

    def check(name, relation, *divisors):
        scope = Scope(relation, None)
        counted = {
            str(n): call("count", scope.let(when(sql("({0} % {1} = 0)", series.number, n), 1))) for n in divisors
        }
        return Check(Query(scope.relation({}).totals(**counted)), lambda answer: heard.append((name, answer)))

    checks = merged(
        [check("a", rows, 1, 2), check("few", rows.where(sql("({0} > 3)", series.number)), 1), check("b", rows, 3)]
    )
    with closing(DuckDBEngine()) as engine:
        answers = [answer.rows() for answer in engine.compute([one.query for one in checks])]
    assert [bool(one.holds(answer)) for one, answer in zip(checks, answers, strict=True)] == [False, False]
    assert heard == [("a", [(5, 3)]), ("b", [(2,)]), ("few", [(1,)])]


@pytest.mark.parametrize(
    ("step", "column"),
    [
        ({"type": "profile"}, "completeness"),
        ({"type": "validate_emails", "column": "a", "level": "domain", "dns_server": "127.0.0.1:9"}, "a_result"),
        (
            {"type": "validate_addresses", "columns": "a", "country": "US"}
            | {"reference": "in", "reference_columns": "a", "enrich": "lat"},
            "address_lat",
        ),
    ],
)
def test_check_goes_past_a_step_whose_columns_are_known(folder, step, column):
    steps = write_sources(folder, {"in": "a,lat\nx,1.5\n"}) | {"it": {"input": "in", **step}}
    steps["after"] = {"type": "filter", "input": "it", "where": f"{column}x is null"}
    [problem] = siftwell.check(write_workflow(folder, steps))
    assert f"Did you mean '{column}'?" in str(problem)


def test_many_columns_ride_through_many_steps(folder):
    names = [f"c{number}" for number in range(80)]
    rows = [[f"{row}x{name}" if row != 2 else "" for name in names] for row in range(4)]
    text = "".join(f"{first},{','.join(row)}\n" for first, row in zip(["id", *"0123"], [names, *rows], strict=True))
    (folder / "in.csv").write_text(text)
    steps = {"in": {"type": "source", "file": "in.csv", "types": {"id": "integer"}}}
    steps["s0"] = {"type": "transform", "input": "in", "each": [{"columns": names[:40], "formula": "trim(value)"}]}
    for number in range(1, 17):
        step = (
            {"type": "filter", "where": "id > 0"} if number % 2 else {"type": "transform", "add": {f"n{number}": "c7"}}
        )
        steps[f"s{number}"] = {"input": f"s{number - 1}", **step}
    steps["sorted"] = {"type": "sort", "input": "s16", "by": ["id desc"]}
    written = run_steps(folder, steps, ["s15", "sorted"])[1]
    assert written["s15"].splitlines()[1:] == [",".join([str(n), *rows[n], *[rows[n][7]] * 7]) for n in (1, 2, 3)]
    assert written["sorted"].splitlines()[1:] == [",".join([str(n), *rows[n], *[rows[n][7]] * 8]) for n in (3, 2, 1)]
