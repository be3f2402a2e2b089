"""Profiles, charts and reports, on the page and at the command line."""

import datetime as dt
import json
import re
from html.parser import HTMLParser

import pytest
from harness import write_workflow

import siftwell

NASTY = '<script>alert("x")</script>\x1b[2J'
ELEMENTS = {"script", "img", "link", "iframe", "object", "embed", "form"}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(path.read_text(encoding="utf-8"))
        assert not ELEMENTS & set(self.tags)
        assert not [
            name for name, value in self.attributes if name.startswith("on") or (name == "href" and value[0] != "#")
        ]

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, text):
        self.text += text


def quoted(text):
    return '"' + text.replace('"', '""') + '"'


def test_the_command(cli, folder):
    (folder / "t.csv").write_text(f"id;{quoted(NASTY)}\n" + "".join(f"{n};{quoted(NASTY)}\n" for n in range(30)))
    done = cli("profile", "t.csv", "--report", "p.html", "--rules", "rules.yaml", "--delimiter", ";")
    assert re.search(r"id +integer +100% +30 +0 +29", done.stdout) and "\x1b" not in done.stdout
    assert NASTY in Page(folder / "p.html").text
    assert {score.status for score in siftwell.run("rules.yaml").rules} == {"green"}
    [found] = json.loads(cli("profile", "t.csv", "--json", "--column", "ID").stdout)["profiles"]
    assert (found["keys"], found["columns"][0]["mean"], found["validate"]["type"]) == ([["id"]], 14.5, "validate")


def test_saved_rules_hold_no_password(folder):
    (folder / "t.csv").write_text("id\n1\n2\n")
    siftwell.convert("t.csv", "t.csv.zip", password="open sesame")
    siftwell.profile("t.csv.zip", password="open sesame", rules="rules.yaml")
    saved = (folder / "rules.yaml").read_text()
    assert "sesame" not in saved and "env: SIFTWELL_PASSWORD" in saved


def run_with(folder, text, engine="duckdb", **steps):
    (folder / "t.csv").write_text(text)
    flow = write_workflow(folder, {"t": {"type": "source", "file": "t.csv"}, **steps})
    return siftwell.run(flow, report="r.html", engine=engine), Page(folder / "r.html")


def test_reports_nest_and_show_each_chart_once(folder, engine):
    result, page = run_with(
        folder,
        f"day,shop,n\n2024-01-02,a,1\n2024-01-01,a,2\n2024-01-01,{quoted(NASTY)},4\n2024-01-01,a,3\n",
        engine,
        line={"type": "chart", "input": "t", "kind": "line", "x": "day", "y": "n", "series": "shop"},
        pie={"type": "chart", "input": "t", "kind": "pie", "x": "shop", "title": NASTY},
        alone={"type": "chart", "input": "t", "x": "shop", "y": "n"},
        inner={"type": "report", "inputs": ["pie", "t"], "rows": 2},
        outer={"type": "report", "inputs": ["line", "inner.rows"], "layout": "stacked"},
    )
    inner, outer = result.reports
    line, pie, _ = result.charts
    assert (outer.layout, outer.panes, inner.panes[0]) == ("stacked", [line, inner], pie)
    assert (line.labels, line.series) == (["2024-01-01", "2024-01-02"], {NASTY: [4, None], "a": [5, 1]})
    assert (inner.panes[1].rows, inner.panes[1].count) == ([("2024-01-02", "a", "1"), ("2024-01-01", "a", "2")], 4)
    assert page.tags.count("svg") == 3 and NASTY in page.text
    assert json.loads(json.dumps(result.to_dict()))["reports"][1]["panes"][0]["kind"] == "line"


@pytest.mark.parametrize(
    "rows", ["", "a,\n", ",0\n", "1,-1\n1e308,1.7e308\n-1e308,-1.7e308\n", "9999-12-31,1e-320\n0001-01-01,0\n"]
)
def test_any_numbers_can_be_drawn(folder, rows):
    kinds = ("bar", "line", "pie", "scatter")
    charts = {kind: {"type": "chart", "input": "t", "kind": kind, "x": "x", "y": "y"} for kind in kinds}
    result, page = run_with(folder, "x,y\n" + rows, **charts)
    assert len(result.charts) == page.tags.count("svg") + page.text.count("nothing to draw") == 4
    assert not [value for _, value in page.attributes if re.search(r"\b(nan|inf)\b", value)]


def test_a_chart_says_what_it_leaves_out(folder):
    result, page = run_with(
        folder, "x\n" + "".join(f"v{n}\n" for n in range(60)), c={"type": "chart", "input": "t", "x": "x"}
    )
    assert result.charts[0].labels == [f"v{n}" for n in range(50)]
    assert "Only the first 50 values of x are shown." in page.text


def test_snapshots_of_a_profile_show_a_trend(folder):
    keep = {
        "t": {"type": "source", "file": "t*.csv", "lineage": ["file"]},
        "figures": {"type": "profile", "input": "t", "by": "source_file"},
        "history": {"type": "snapshot", "input": "figures", "dataset": "figures", "batch_time": "taken_at"},
    }
    # The second batch has other types than the first, and the third no values at all.
    for day, text in enumerate(["a,b\n1,x\n2,y\n", "a,b\nn/a,1.5\n,2\n", "a,b\n,3\n,4\n"], 1):
        (folder / "t1.csv").write_text(text)
        siftwell.run(write_workflow(folder, keep), now=dt.datetime(2024, 1, day))
    show = {
        "history": {"type": "source", "dataset": "figures"},
        "c": {
            "type": "chart",
            "input": "history",
            "kind": "line",
            "x": "taken_at",
            "y": "completeness",
            "series": "column",
        },
    }
    [trend] = siftwell.run(write_workflow(folder, show)).charts
    assert [label[:10] for label in trend.labels] == ["2024-01-01", "2024-01-02", "2024-01-03"]
    assert trend.series == {"a": [1, 0.5, 0], "b": [1, 1, 1]}


def test_a_table_aligns_its_numbers_and_marks_padding(folder):
    text = 'code,amount,name,day\n007,-12.50," Ann",01.02.2020\n010,,"Bo b\t ",x\n'
    result, page = run_with(folder, text, shown={"type": "report", "inputs": "t"})
    assert result.reports[0].panes[0].numeric == [False, True, False, False]
    assert page.attributes.count(("class", "number")) == 2  # the heading and -12.50
    assert "·Ann" in page.text and "Bo b→·" in page.text
