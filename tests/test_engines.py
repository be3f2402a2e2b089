"""The engines agree on whole workflows, and on files that Spark's executors read and write in pieces."""

import datetime as dt
import random
import socket
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest
from harness import NOW, write_sources, write_workflow

import siftwell
from siftwell.engines.duckdb import DuckDBEngine
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation
from siftwell.sql.tables import ArrowInput
from siftwell.sql.types import INTEGER, TEXT

ROOT = Path(__file__).parents[1]
spark = pytest.mark.spark


@pytest.fixture
def in_pieces(monkeypatch):
    """Every table is treated as a large one."""
    monkeypatch.setattr("siftwell.engines.spark.inputs.SMALL_BYTES", 0)
    monkeypatch.setattr("siftwell.engines.spark.inputs._FEWEST_PIECES", 3)


def outcome(flow, engine, **parameters):
    """All that a run writes into the folder `out` and says, or else its error."""
    out = Path.cwd() / engine
    try:
        result = siftwell.run(flow, {"out": str(out), **parameters}, engine=engine, now=NOW)
    except siftwell.DataError as error:
        return str(error)
    files = {file.name: content(file) for file in out.iterdir()}
    return files, result.sources, result.rules, result.notes, [output.rows for output in result.outputs]


def content(file):
    if file.suffix != ".parquet":
        return file.read_bytes()
    rows = pyarrow.parquet.read_table(file)
    return rows.schema.types, rows.to_pydict()


def agreed(folder, steps, exports):
    for name, port in exports.items():
        steps[name.replace(".", "_")] = {"type": "export", "input": port, "file": f"${{out}}/{name}"}
    flow = write_workflow(folder, steps, parameters={"out": "out"})
    expected = outcome(flow, "duckdb")
    assert outcome(flow, "spark") == expected, flow.read_text()
    return expected


@spark
@pytest.mark.parametrize("name", ["validate", "pipeline", "phones"])
def test_the_reference_workflows_write_the_same_bytes(name, folder, in_pieces, customers):
    flow = ROOT / "benchmarks" / "workflows" / f"{name}.yaml"
    files, *_ = expected = outcome(flow, "duckdb", data=str(customers))
    assert max(map(len, files.values())) > 1000
    assert outcome(flow, "spark", data=str(customers)) == expected


def table(rng, rows):
    def cell(*choices):
        return rng.choice([*choices, *choices, ""])

    lines = [
        ",".join([
            cell(*"abcß", " a", '"x,""y"""', "=1+1"),
            cell(*map(str, range(-2, 12))),
            cell(*(f"{rng.randrange(-999, 9999) / 100:.2f}" for _ in range(3))),
            cell(*(f"2024-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}" for _ in range(3))),
        ]) + f",{number}\n"
        for number in range(rows)
    ]  # fmt: skip
    return "k,n,m,d,id\n" + "".join(lines)


def random_step(rng, one, other):
    """Each gives the columns that it is given, so that any can follow any."""
    pick = rng.choice
    formulas = [
        {"k": "upper(trim(k))", "n": "n * 2 - length(k)"},
        {"k": "coalesce(k, 'none')", "m": "round(m * 1.5, 2)", "d": "d + n"},
        {"n": "row_number()"},
        {"n": "rank() over (partition by k order by m)", "m": "sum(m) over (partition by n)"},
        {"d": "lag(d) over (partition by k)", "k": "case when n > 4 then k || n else lower(k) end"},
    ]
    conditions = ["n > 0", "m < 70 or d is null", "not is_unique(k, n)", "year(d) = 2024", "matches(k, '^[^b]')"]
    totals = {"n": pick(["count(*)", "sum(n)", "max(n)"]), "m": pick(["sum(m)", "min(m)"]), "d": "max(d)"}
    return pick([
        {"type": "transform", "input": one, "set": pick(formulas)},
        {"type": "transform", "input": one, "set": pick(formulas)},
        {"type": "filter", "input": one, "where": pick(conditions)},
        {"type": "sort", "input": one, "by": rng.sample(["k", "n desc", "m", "d desc"], 2)},
        {"type": "distinct", "input": one, "by": rng.sample("knd", 2), "keep": pick(["first", "last"])},
        {"type": "sample", "input": one, "start": 2, "every": 2},
        {"type": "group", "input": one, "by": ["k", "id"], "aggregates": totals},
        {"type": "group", "input": one, "by": ["k"], "aggregates": totals | {"id": "min(id)"}},
        {"type": "union", "inputs": [one, other]},
        {"type": "join", "left": one, "right": other, "keys": ["id"], "how": pick(["inner", "left", "full"])},
    ])  # fmt: skip


@spark
@pytest.mark.parametrize("seed", range(8))
def test_random_workflows_agree(seed, folder, request, monkeypatch):
    rng = random.Random(seed)
    if seed % 4:
        request.getfixturevalue("in_pieces")
    if seed % 2:
        monkeypatch.setattr("siftwell.engines.spark.cutting.LONGEST", 12)
    steps = write_sources(folder, {"a": table(rng, 400), "b": table(rng, 60)})
    for number in range(5):
        steps[f"s{number}"] = random_step(rng, list(steps)[-1] if number else "a", rng.choice(list(steps)))
    ending = ["csv", "parquet", "json", "jsonl"][seed // 2]
    files, *_ = agreed(folder, steps, {f"last.{ending}": "s4", "middle.csv": "s2"})
    assert files["middle.csv"].count(b"\n") > 1


ROWS = "".join(f"{number},plain\n" for number in range(400))
TEXTS = {
    "line breaks in most cells": "n,t\r\n" + "".join(f'{n},"a\n""b""\n{n},c\nd"\r\n' for n in range(400)),
    "stray quotes, empty lines, no last line end": f'n,t\n{ROWS}\n1,5" nail\n{ROWS}\n\n{ROWS}9,z',
    "only carriage returns": f"n,t\n{ROWS}".replace("\n", "\r"),
    "a quote that is never closed": f'n,t\n{ROWS}1,"open\n{ROWS}',
    "a line that is too long": f"n,t\n{ROWS}1,2,3\n{ROWS}",
    "a word among numbers": f"n,t\n{ROWS}many,2\n",
}


@spark
@pytest.mark.parametrize("name", TEXTS)
def test_a_text_in_pieces_is_read_as_the_whole_is(name, folder, in_pieces):
    steps = write_sources(folder, {"in": TEXTS[name]})
    steps["it"] = {"type": "transform", "input": "in", "set": {"row": "row_number()", "next": "n + 1"}}
    assert isinstance(agreed(folder, steps, {"it.csv": "it"}), str) == name.startswith("a ")


@spark
def test_parquet_in_pieces_keeps_its_types(folder, in_pieces):
    columns = {
        "n": pyarrow.array([3, 1, 2], pyarrow.uint8()),
        "small": pyarrow.array([0.1, None, 2.5], pyarrow.float32()),
        "a.b": [Decimal("1.10"), None, Decimal("-2.00")],
        "at": pyarrow.array([NOW, None, NOW], pyarrow.timestamp("ns", "Europe/Paris")),
        "time": [dt.time(1, 2, 3, 4), None, dt.time()],
        "kind": pyarrow.array(["x", None, "y"]).dictionary_encode(),
        "nested": [[{"x": 1}], None, []],
    }
    pyarrow.parquet.write_table(pyarrow.table(columns), folder / "in.parquet", row_group_size=1)
    steps = {"in": {"type": "source", "file": "in.parquet"}, "sorted": {"type": "sort", "input": "in", "by": "n"}}
    steps["none"] = {"type": "filter", "input": "in", "where": "n > 3"}
    files, *_ = agreed(folder, steps, {"a.json": "in", "b.parquet": "sorted", "c.parquet": "none"})
    assert files["b.parquet"][1]["small"] == [None, 2.5, 0.1]


@pytest.mark.parametrize(("count", "totals"), [(0, []), (5, [("a", 4), ("b", 6), (None, 5)])])
def test_a_function_is_given_whole_groups(count, totals, engine, folder):
    def total(rows):
        return rows.group_by("key").aggregate([("n", "sum")]).select(["key", "n_sum"])

    given = pyarrow.table({"key": ["a", "b", "a", "b", None], "n": [1, 2, 3, 4, 5]})[:count]
    columns = {"key": TEXT, "n": INTEGER}
    rows = Relation.stored(ArrowInput(given), columns, count).applied(total, columns, by=["key"])
    with closing(DuckDBEngine()) as computing:
        if engine == "spark":
            from siftwell.engines.spark.engine import SparkEngine

            computing = SparkEngine(computing, lambda: folder / "scratch", lambda: None)
        assert sorted(computing.compute([Query(rows)])[0].rows(), key=str) == totals


def test_portions_end_only_between_groups(monkeypatch):
    from siftwell.engines.spark import tasks

    monkeypatch.setattr(tasks, "_PORTION_ROWS", 2)
    batches = [pyarrow.record_batch({"k": list(keys)}) for keys in ("ab", "bb", "bcd", "e")]
    portions = [pyarrow.Table.from_batches(one)["k"].to_pylist() for one in tasks._portions(batches, ["k"])]
    assert list(map("".join, portions)) == ["abbbb", "cd", "e"]


GATHERING = """
engine: spark
steps:
  in: {type: source, file: in.csv}
  own: {type: sql, inputs: in, query: 'FROM "in"'}
  book: {type: export, input: own, file: out.xlsx}
  text: {type: export, input: in, file: out.csv}
"""


@pytest.fixture
def flow(folder):
    (folder / "in.csv").write_text("a,b\n1,2\n")
    (folder / "flow.yaml").write_text(GATHERING)
    return folder / "flow.yaml"


def test_check_names_the_steps_that_gather_their_rows(flow):
    assert [note.step for note in siftwell.check(flow).notes] == ["own", "book"]
    assert siftwell.check(flow, engine="duckdb").notes == []


def test_a_missing_extra_is_named(flow, monkeypatch):
    monkeypatch.setattr("siftwell.engines.spark.session.find_spec", lambda name: None)
    assert "[spark]" in str(*siftwell.check(flow))
    with pytest.raises(siftwell.WorkflowError, match="not installed"):
        siftwell.run(flow)
    assert siftwell.run(flow, engine="duckdb").engine == "duckdb"


@spark
def test_an_unreachable_cluster_is_named_without_its_token(flow, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"sc://127.0.0.1:{closed.getsockname()[1]}"
        monkeypatch.setenv("SIFTWELL_SPARK", f"{address}/;token=hunter2")
        [problem] = siftwell.check(flow)
        with pytest.raises(siftwell.SiftwellError) as raised:
            siftwell.run(flow)
    assert str(problem) == str(raised.value)
    assert f"{address} cannot be reached" in str(problem) and "hunter2" not in str(problem)
