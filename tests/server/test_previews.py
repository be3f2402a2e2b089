"""Previews, grid pages, profiles and downloads."""

import json

import pyarrow
import pytest
from python_calamine import CalamineWorkbook

from siftwell import Dataset, View
from siftwell.access import exposure, roles, users
from siftwell.catalog import database, spaces
from siftwell.runs.preview import checkpoints, pages
from siftwell.runs.preview.models import Table, Window
from siftwell.steps.code.sql import Sql

PEOPLE = "name,postcode,age,city\nAda,08748,36,Rome\nBo,1000,,Oslo\nCy,n/a,7,Rome\nDi,2000,120,\n"
SOURCE = {"in": {"type": "source", "dataset": "people"}}


@pytest.fixture
def ask(designer, space, folder):
    (folder / "people.csv").write_text(PEOPLE)
    Dataset("people").load("people.csv")

    def ask(route="", steps=None, **body):
        document = json.dumps({"steps": SOURCE | (steps or {})}, indent=1)
        response = designer.post(f"{space}/previews{route}", json={"document": document, **body})
        assert response.status_code == 200, response.text
        return response.content if "download" in route else response.json()

    return ask


def first_cells(preview):
    assert preview["problems"] == []
    return [row[0] for row in preview["page"]["rows"]]


def test_a_page_has_types_and_text_whatever_is_unfinished_elsewhere(ask):
    page = ask(steps={"a": {"type": "filter"}, "b": {"type": "nonsense"}, "c": None}, port="in", limit=2)["page"]
    assert [column["type"] for column in page["columns"]] == ["text", "text", "integer", "text"]
    assert page["rows"] == [["Ada", "08748", "36", "Rome"], ["Bo", "1000", None, "Oslo"]]
    assert page["total"] == 4


@pytest.mark.parametrize(
    ("how", "names"),
    [
        ({"sort": [{"column": "age", "descending": True}]}, ["Di", "Ada", "Cy", "Bo"]),
        ({"filters": [{"column": "city", "values": ["Oslo", None]}]}, ["Bo", "Di"]),
        ({"filters": [{"column": "city", "values": ["Rome"], "keep": False}]}, ["Bo", "Di"]),
        ({"where": "age > 10", "offset": 1}, ["Di"]),
        ({"offset": 5000}, []),
    ],
)
def test_sorting_and_filtering(ask, how, names):
    assert first_cells(ask(port="in", **how)) == names


def test_a_value_beyond_the_page_that_would_stop_a_run_is_reported(ask):
    steps = {"t": {"type": "transform", "input": "in", "add": {"x": "postcode * 2"}}}
    [problem] = ask(steps=steps, port="t", limit=1)["problems"]
    assert (problem["step"], problem["setting"]) == ("t", ["add", "x"])
    assert "n/a" in problem["message"]
    counted = ask("/steps", steps, count=True)
    assert counted["steps"]["in"]["rows"] == {"rows": 4}
    assert counted["problems"] == [problem]


def test_every_step_is_outlined(ask):
    steps = {
        "f": {"type": "filter", "input": "in", "where": "age > 10"},
        "half": {"type": "sort", "input": "f"},
        "bad": {"type": "validate", "input": "in", "rules": [{"name": "r", "check": "agee > 1"}]},
    }
    found = ask("/steps", steps)
    assert found["steps"]["f"]["summary"] == "Keep rows where age > 10"
    assert len(found["steps"]["half"]["inputs"]["f.rows"]) == 4
    places = [(problem["step"], problem["setting"]) for problem in found["problems"]]
    assert places == [("half", ["by"]), ("bad", ["rules", 0, "check"])]
    assert ask("/steps", steps, count=True)["steps"]["f"]["rows"] == {"rows": 2}


def test_an_action_shows_its_input_and_does_not_run(ask):
    steps = {"keep": {"type": "snapshot", "input": "in", "dataset": "people"}}
    assert ask(steps=steps, port="keep")["page"]["total"] == 4
    ask("/steps", steps, count=True)
    assert len(Dataset("people").read()) == 4


def test_failing_cells_name_their_rules(ask):
    rules = [{"name": "old, or not", "check": "AGE < 100"}, {"name": "once", "unique": "city"}]
    page = ask(steps={"v": {"type": "validate", "input": "in", "rules": rules}}, port="v.all")["page"]
    assert page["rules"] == [{"name": "old, or not", "columns": ["age"]}, {"name": "once", "columns": ["city"]}]
    assert page["failed"] == [["once"], [], ["once"], ["old, or not"]]


def test_drilling_down_works_after_the_key_is_dropped(ask):
    steps = {
        "g": {"type": "group", "input": "in", "by": "city", "aggregates": {"n": "count(*)"}},
        "t": {"type": "transform", "input": "g", "drop": "city"},
        "s": {"type": "sort", "input": "t", "by": "n desc"},
    }
    drill = ask(steps=steps, port="s")["page"]["drill"]
    assert drill == {"port": "in.rows", "columns": ["city"], "keys": [["Rome"], ["Oslo"], [None]]}
    assert first_cells(ask(port=drill["port"], filters=[{"column": "city", "values": ["Rome"]}])) == ["Ada", "Cy"]


@pytest.mark.parametrize(
    ("asked", "row"),
    [
        ({"formula": "age + 1"}, ["36", "37"]),
        ({"formula": "upper(value)", "column": "name"}, ["Ada", "ADA"]),
        ({"formula": "count(*)", "by": ["city"]}, ["Oslo", "1"]),
    ],
)
def test_a_formula_is_tried(ask, asked, row):
    assert ask("/formula", port="in", **asked)["page"]["rows"][0] == row


def test_a_wrong_formula_is_explained(ask):
    [problem] = ask("/formula", port="in", formula="agee + 1")["problems"]
    assert (problem["step"], problem["hint"]) == (None, "Did you mean 'age'?")


def test_far_pages_follow_the_dataset(ask):
    numbers = Dataset("numbers")
    numbers.load(pyarrow.table({"n": range(20_000)}))
    steps = {"n": {"type": "source", "dataset": "numbers"}}
    asked = {"steps": steps, "port": "n", "sort": [{"column": "n", "descending": True}], "offset": 8190, "limit": 4}
    assert first_cells(ask(**asked)) == first_cells(ask(**asked)) == ["11809", "11808", "11807", "11806"]
    numbers.load(pyarrow.table({"n": [50_000]}))
    assert first_cells(ask(**asked)) == ["11810", "11809", "11808", "11807"]


def test_what_a_worker_has_learned_of_a_column_lasts_only_while_its_batches_do(ask, folder):
    steps = {"d": {"type": "source", "dataset": "mixed"}}
    asked = {"steps": steps, "port": "d", "sort": [{"column": "v"}], "limit": 2}
    (folder / "a.csv").write_text("v\n10\n9\n8\nn/a\n")
    (folder / "b.csv").write_text("v\n" + "".join(f"word {letter}\n" for letter in "abcdefgh"))
    Dataset("mixed").load("a.csv")
    assert first_cells(ask(**asked)) == first_cells(ask(**asked)) == ["8", "9"]
    Dataset("mixed").load("b.csv")
    assert first_cells(ask(**asked)) == ["10", "8"]


def test_a_profile_suggests_rules_that_run(ask):
    profile = ask("/profile", port="in")
    assert (profile["rows"], profile["columns"][2]["max"]) == (4, "120")
    assert ask(steps={"v": profile["validate_step"]}, port="v.all")["page"]["total"] == 4


def test_downloads_keep_leading_zeros(ask, folder):
    assert ask("/download?format=csv", port="in").decode() == PEOPLE
    (folder / "out.xlsx").write_bytes(ask("/download?format=xlsx", port="in", where="age = 36"))
    assert CalamineWorkbook.from_path("out.xlsx").get_sheet_by_index(0).to_python()[1:] == [
        ["Ada", "08748", 36, "Rome"]
    ]


def test_a_preview_is_confined(ask, folder):
    found = ask(steps={"f": {"type": "source", "file": str(folder / "people.csv")}}, port="f")
    assert "outside this space" in found["problems"][0]["message"]


def test_a_consumer_reads_only_an_exposed_view(ask, consumer, designer, space, folder):
    steps = SOURCE | {"f": {"type": "filter", "input": "in", "where": "age > 10"}}
    (folder / "view.yaml").write_text(json.dumps({"steps": steps}))
    View("adults").save("view.yaml")
    assert consumer.post(f"{space}/views/adults/rows", json={}).status_code == 404
    with database.writing() as db:
        exposure.expose(db, spaces.get(db, None), "view", "adults", True)
    assert first_cells(consumer.post(f"{space}/views/adults/rows", json={}).json()) == ["Ada", "Di"]
    assert consumer.post(f"{space}/views/adults/download", json={"where": "age = 36"}).text.count("\n") == 2


@pytest.fixture
def large():
    """Three batches, with enough rows for their cells to be lent. Gives the source and the rows."""
    rows = [[str(n), f"w{n * 7919 % 1000:03}", None if n % 5 else "x"] for n in range(24_000)]
    for part in (rows[:9000], rows[9000:9010], rows[9010:]):
        numbers, words, marks = zip(*part, strict=True)
        Dataset("large").load(pyarrow.table({"n": list(map(int, numbers)), "word": words, "mark": marks}))
    return {"large": {"type": "source", "dataset": "large"}}, rows


def test_pages_of_a_large_dataset_have_the_right_cells(ask, large):
    steps, rows = large
    steps["f"] = {"type": "filter", "input": "large", "where": "mark is null"}
    steps["t"] = {"type": "transform", "input": "f", "add": {"twice": "n * 2"}, "drop": "mark"}
    wanted = sorted(([n, word, str(int(n) * 2)] for n, word, mark in rows if not mark), key=lambda row: row[1])
    for pace in ("usual", "background"):
        assert ask(steps=steps, port="large", offset=8995, limit=20, pace=pace)["page"]["rows"] == rows[8995:9015]
    for offset in (0, 12_000, 19_100):  # the first is computed by itself
        page = ask(steps=steps, port="t", sort=[{"column": "word"}], offset=offset, limit=200)["page"]
        assert (page["total"], page["rows"]) == (len(wanted), wanted[offset : offset + 200])


def test_a_hurried_page_says_that_it_has_not_seen_all_rows(ask, large):
    steps = large[0] | {"t": {"type": "transform", "input": "large", "add": {"x": "n + 1"}}}
    pages = [ask(steps=steps, port="t", limit=5, pace=pace)["page"] for pace in ("hurried", "background")]
    assert [(page["complete"], page["total"]) for page in pages] == [(False, 5), (True, 24_000)]
    assert pages[0]["rows"] == pages[1]["rows"]
    assert ask(port="in", limit=1, pace="hurried")["page"]["total"] == 4


def test_a_slow_step_is_repeated_only_when_it_or_its_data_changes(ask, monkeypatch):
    builds, build = [], Sql.build
    monkeypatch.setattr(Sql, "build", lambda step, context: builds.append(step) or build(step, context))
    monkeypatch.setattr(checkpoints, "SLOW_SECONDS", 0)
    with database.reading() as db:
        member = roles.member(db, users.named(db, "designer"), 1, "designer")

    def shown(formula, least=10):
        query = f"select name, age * 1.50 as x, [age] as l from people where age > {least} order by age desc"
        slow = {"type": "sql", "inputs": {"people": "in"}, "query": query}
        steps = SOURCE | {"slow": slow, "t": {"type": "transform", "input": "slow", "add": {"y": formula}}}
        with member.confinement.in_force():
            return pages.page(Table(document=json.dumps({"steps": steps}), port="t"), Window(), {}).rows

    assert shown("x + 1") == [["Di", "180.00", "[120]", "181.00"], ["Ada", "54.00", "[36]", "55.00"]]
    assert ([row[-1] for row in shown("upper(name)")], len(builds)) == (["DI", "ADA"], 1)
    assert (len(shown("1", least=100)), len(builds)) == (1, 2)
    Dataset("people").load(pyarrow.table({"name": ["Ed"], "postcode": ["1"], "age": [200], "city": ["Rome"]}))
    assert (len(shown("1", least=100)), len(builds)) == (2, 3)
