"""Whatever our own parsers are given, they answer with a result or a message, never with a crash."""

import datetime as dt
import random

import pyarrow
import pytest
from fuzzing import damaged, faults, rounds
from harness import CASES, load_cases
from test_fixed_width import LAYOUT, TEXT
from test_metro2 import SAVED

import siftwell
from siftwell.api.workflows import run_steps
from siftwell.runs.run import Options
from siftwell.workflow.document import Document

WORKFLOW = """name: Orders
parameters:
  least: 1.50
functions:
  net: {parameters: [x], formula: x / 1.2}
steps:
  in: {type: source, file: in.csv, types: {id: integer}}
  big:
    type: filter
    input: in
    where: net(amount) > ${least}  # a comment
  checked:
    type: validate
    input: big
    rules:
      - {name: once, unique: [id]}
      - name: "known"
        check: >
          id is not null
  sums: {type: group, input: checked.passing, by: [id], aggregates: {total: sum(amount)}}
  out: {type: export, input: sums, file: 'out_${yyyy-MM-dd-1}.csv'}
layout:
  in: {x: 0, y: 10}
"""


def computed(source, table=None, **step):
    steps = {"in": {"type": "source", **source}} | ({"it": {"input": "in", **step}} if step else {})
    options = Options(outputs=[list(steps)[-1]], tables={"in": table} if table else {})
    return run_steps("Fuzz", steps, options).to_arrow(list(steps)[-1])


def test_the_search_finds_a_crash():
    assert list(faults(lambda text: 1 / len(text), ["a", ""])) == [" ZeroDivisionError"]


def test_formulas():
    cases = [case for file in sorted(CASES.glob("functions/*")) for some in load_cases(file).values() for case in some]
    formulas = [str(case["formula"]) for case in cases]
    table = pyarrow.table({"a": ["1.5", None], "b": [2, 0], "c": [dt.date(2024, 1, 31), None]})
    inputs = (damaged(random.Random(seed).choice(formulas), seed, formulas) for seed in rounds(60))
    assert faults(lambda formula: computed({}, table, type="transform", add={"r": formula}), inputs) == {}


def test_workflow_files(folder):
    (folder / "in.csv").write_text("id,amount\n1,2.5\n")

    def check(text):
        (folder / "flow.yaml").write_text(text, encoding="utf-8")
        return siftwell.check("flow.yaml") or Document.open(folder / "flow.yaml").save()

    assert not check(WORKFLOW)
    assert faults(check, (damaged(WORKFLOW, seed) for seed in rounds(60))) == {}


@pytest.mark.parametrize("seed", rounds(2))
def test_a_date_is_read_as_python_reads_it_or_not_at_all(seed):
    chance = random.Random(seed)
    format = chance.choice(["%Y-%m-%d", "%d.%m.%Y", "%d-%b-%Y", "%B %d, %Y", "%Y/%m/%d"])
    format += chance.choice(["", " %H:%M", "T%H:%M:%S", " %I:%M %p", " %H:%M:%S.%f"])
    moments = [dt.datetime(1900, 1, 1) + dt.timedelta(seconds=chance.uniform(0, 6e9)) for _ in range(200)]
    good = [moment.strftime(format) for moment in moments]
    texts = good + [damaged(text, f"{seed}:{text}") for text in good]
    add = {"found": "try_datetime(a)", "given": f"try_datetime(a, '{format}')"}
    rows = computed({"locale": "de-DE"}, pyarrow.table({"a": texts}), type="transform", add=add).to_pylist()
    assert all(row["found"] and row["given"] for row in rows[: len(good)])
    for row in filter(lambda row: row["given"], rows):
        assert row["given"] == row["found"] == dt.datetime.strptime(row["a"].strip(), format)


@pytest.mark.parametrize("part", ["layout.csv", "in.dat"])
def test_fixed_width(folder, part):
    def load(text):
        for name, content in {"layout.csv": LAYOUT, "in.dat": TEXT, part: text}.items():
            (folder / name).write_text(content, encoding="utf-8")
        computed({"file": "in.dat", "layout": "layout.csv"})

    assert faults(load, (damaged(LAYOUT if "csv" in part else TEXT, seed) for seed in rounds(10))) == {}


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("in.metro2", list(SAVED.values())),
        ("in.json", ['{"data": [{"a": 1.5, "b": [{"c": "x"}]},\n{"a": null}]}', '[["a"], [1]]', '{"a": {"0": 1}}']),
        ("in.jsonl", ['{"a": 1, "b": "2024-01-31"}\n' * 3]),
        ("in.csv", ['Title\n\nid;day;sum\n1;25.04.2019;"1.234,50"\n2;;(3,75)\n', "a\n1\n\n2\n"]),
    ],
)
def test_files(folder, name, texts):
    def load(text):
        (folder / name).write_text(text, encoding="utf-8")
        computed({"file": name})

    assert faults(load, (damaged(texts[seed % len(texts)], seed) for seed in rounds(8))) == {}
