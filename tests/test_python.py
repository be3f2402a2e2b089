"""The Python interface: tables in and out, compared with plain Python."""

import datetime as dt
import random
import statistics
from collections import Counter
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from harness import write_sources, write_workflow

import siftwell

TABLE = pa.table(
    {
        "text": ["04101", "", None],
        "integer": [2**63 - 1, None, -1],
        "decimal": [Decimal("12345678901234567890.12"), Decimal("0.10"), None],
        "float": [0.1, None, 1e300],
        "boolean": [True, None, False],
        "date": [dt.date(1, 1, 1), dt.date(9999, 12, 31), None],
        "datetime": [dt.datetime(2020, 1, 2, 3, 4, 5, 6), None, dt.datetime(1969, 12, 31)],
        "time": [dt.time(1, 2, 3, 500), None, dt.time(0)],
        "list": [[1, None], [], None],
        "record": [{"a": 'x"'}, None, {"a": None}],
    }
)
FRAMES = {
    "arrow": lambda table: table,
    "polars": pl.DataFrame,
    "pandas": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
}


def through(folder, frame, **steps):
    path = write_workflow(folder, {"in": {"type": "source"}, **steps})
    return siftwell.run(path, sources={"in": frame}, outputs=["in"])


@pytest.mark.parametrize("library", FRAMES)
def test_every_type_comes_back_unchanged(folder, library):
    result = through(folder, FRAMES[library](TABLE), write={"type": "export", "input": "in", "file": "out.parquet"})
    assert pa.table(getattr(result, f"to_{library}")("in")).to_pylist() == TABLE.to_pylist()
    assert pq.read_table("out.parquet").to_pylist() == TABLE.to_pylist()


@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        (pd.DataFrame({"a": [1, 2, 3, 4]}).iloc[[3, 0, 1]], {"a": [4, 1, 2]}),
        (pd.DataFrame({"key": ["x"], "a": [1]}).set_index("key"), {"key": ["x"], "a": [1]}),
        (pd.DataFrame({"a": [1.5, float("nan")]}), {"a": [1.5, None]}),
        (pd.DataFrame({"a": pd.Categorical(["y", "x"])}), {"a": ["y", "x"]}),
        (pd.DataFrame({"a": pd.to_datetime(["2020-01-01 10:00+01:00"])}), {"a": [dt.datetime(2020, 1, 1, 9)]}),
        (pa.table({"a": [1], "A": [2]}), {"a": [1], "A": [2]}),
        (pa.table({"a": pa.array([2**64 - 1], pa.uint64())}), {"a": [2**64 - 1]}),
        (pl.DataFrame(schema={"a": pl.Int64}), {"a": []}),
    ],
)
def test_frames_as_people_have_them(folder, frame, expected):
    assert through(folder, frame).to_arrow("in").to_pydict() == expected


@pytest.mark.parametrize(
    ("frame", "says"),
    [
        (pd.DataFrame({"a": pd.to_datetime(["2020-01-01 10:00:00.123456789"])}), "microsecond"),
        ("people.csv", "'in'"),
    ],
)
def test_a_table_that_cannot_be_taken_whole_is_refused(folder, frame, says):
    with pytest.raises(siftwell.SiftwellError, match=says):
        through(folder, frame)


@pytest.mark.parametrize("options", [{"sources": {"peple": TABLE}}, {"outputs": ["peple"]}])
def test_an_unknown_source_or_output_is_refused(folder, options):
    path = write_workflow(folder, write_sources(folder, {"people": "a\n1\n"}))
    with pytest.raises(siftwell.WorkflowError, match="Did you mean 'people'"):
        siftwell.run(path, **options)


def compute(folder, tables, steps, ports):
    """The rows of each port. A table is a list of rows, with the headings first."""
    texts = {
        name: "".join(",".join(cell or "" for cell in row) + "\n" for row in rows) for name, rows in tables.items()
    }
    result = siftwell.run(write_workflow(folder, write_sources(folder, texts) | steps), outputs=ports)
    return {port: [tuple(row.values()) for row in result.to_arrow(port).to_pylist()] for port in ports}


MATCHES = {
    "exact": lambda key: key,
    "case_insensitive": str.lower,
    "ignore_datatype": lambda key: "1" if key in ("01", "1.0") else key,
}


@pytest.mark.parametrize("match", MATCHES)
def test_joins_agree_with_nested_loops(folder, match):
    dice, keys = random.Random(1), ["a", "A", "é", "É", "1", "01", "1.0", None]
    left, right = (
        [(f"{side}{n}", dice.choice([*keys, side]), dice.choice(["x", "x", "y", None])) for n in range(30)]
        for side in "lr"
    )

    def partners(row, others):
        same = MATCHES[match]
        return [one for one in others if all(row + one) and (same(row[1]), row[2]) == (same(one[1]), one[2])]

    gap = (None,) * 3
    inner = [row + other for row in left for other in partners(row, right)]
    outer = [row + other for row in left for other in partners(row, right) or [gap]]
    left_only = [row for row in left if not partners(row, right)]
    right_only = [row for row in right if not partners(row, left)]
    tail = [gap + row for row in right_only]
    expected = {
        "inner": inner,
        "left": outer,
        "right": inner + tail,
        "full": outer + tail,
        "left_only": left_only,
        "right_only": right_only,
        "full_without_intersection": [row + gap for row in left_only] + tail,
    }
    pairs = [{"left": "b", "right": "e"}, {"left": "c", "right": "f"}]
    steps = {
        how: {"type": "join", "left": "l", "right": "r", "keys": pairs, "how": how, "match": match} for how in expected
    }
    assert compute(folder, {"l": ["abc", *left], "r": ["def", *right]}, steps, list(steps)) == expected


def test_aggregates_agree_with_the_statistics_module(folder):
    dice = random.Random(2)
    cells = [str(dice.randint(-50, 50)) for _ in range(400)] + [f"{dice.uniform(-9, 9):.2f}" for _ in range(400)]
    rows = [(dice.choice(["10", "9", None]), dice.choice([cell, cell, None])) for cell in cells]
    plain = {"count": len, "sum": sum, "min": min, "max": max, "stddev": statistics.stdev}
    plain |= {name: getattr(statistics, name) for name in ("mean", "median", "variance")}
    step = {"type": "group", "input": "in", "by": ["k"], "aggregates": {name: f"{name}(v)" for name in plain}}
    groups = compute(folder, {"in": ["kv", *rows]}, {"it": step}, ["it"])["it"]
    assert [group[0] for group in groups] == [9, 10, None]
    for key, (_, *figures) in zip(["9", "10", None], groups, strict=True):
        values = [Decimal(value) for k, value in rows if k == key and value]
        expected = [float(function(values)) for function in plain.values()]
        assert list(map(float, figures)) == pytest.approx(expected, rel=1e-9)


def test_rules_agree_with_plain_python(folder):
    dice = random.Random(3)
    rows = [(str(n), str(dice.randrange(900)), dice.choice(["5", "-1", None])) for n in range(600)]
    rows[450] = ("450", "1000", "oops")
    repeats = Counter(key for _, key, _ in rows[100:])
    verdicts = {
        "positive": [None if value is None else value == "5" for _, _, value in rows],
        "once": [None if int(n) < 100 else repeats[key] == 1 for n, key, _ in rows],
    }
    rules = [{"name": "positive", "check": "v > 0"}, {"name": "once", "unique": ["k"], "where": "n >= 100"}]
    step = {"type": "validate", "input": "in", "rules": rules}
    ports = compute(folder, {"in": ["nkv", *rows]}, {"it": step}, ["it.by_rule", "it.failing"])
    assert [row[3:6] for row in ports["it.by_rule"]] == [
        tuple(map(found.count, (True, False, None))) for found in verdicts.values()
    ]
    failed = [", ".join(name for name in verdicts if verdicts[name][n] is False) for n in range(len(rows))]
    assert [(row[0], row[-1]) for row in ports["it.failing"]] == [(n, names) for n, names in enumerate(failed) if names]
