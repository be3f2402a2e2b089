"""The command line, run as users run it."""

import csv
import json
import os
import runpy
import shutil
from html.parser import HTMLParser
from pathlib import Path

import pytest

import siftwell

MARKUP = "<script>alert(1)</script><img src=x onerror=alert(2)>"
RULE = "[/red] <b>adult</b>"
FLOW = f"""\
name: <i>People</i>
parameters: {{least: 18}}
steps:
  people: {{type: source, file: people.csv}}
  checked:
    type: validate
    input: people
    gate: true
    rules:
      - name: "{RULE}"
        check: age >= ${{least}}
  good: {{type: export, input: checked.passing, file: good.csv}}
  bad: {{type: export, input: checked.failing, file: bad.csv, on_gate: true}}
"""


@pytest.fixture(autouse=True)
def _files(folder):
    (folder / "people.csv").write_text(f"<u>name</u>,age\nAnn,34\n{MARKUP},9\nCy,\n")
    (folder / "flow.yaml").write_text(FLOW)


def written(folder):
    return {path.name for path in folder.iterdir()} - {"people.csv", "flow.yaml"}


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_a_run_prints_its_figures_and_needs_no_catalog(cli, folder):
    done = cli("run", "flow.yaml", "--set", "least=5", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.returncode == 0
    assert "Read 3 rows from people.csv (0 rejected)" in done.stdout
    assert "Wrote 3 rows to good.csv" in done.stdout
    assert f"{RULE} 2 0 1 100.00% green" in " ".join(done.stdout.split())
    assert "\x1b" not in done.stdout + done.stderr
    assert written(folder) == {"good.csv", "bad.csv"}
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert "duckdb" in imported
    assert not imported & {"sqlalchemy", "pyspark", "pandas"}


def test_a_gate_publishes_only_the_report_and_what_is_marked(cli, folder):
    done = cli("run", "flow.yaml", "--json", "--report", "report.html")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["status"]) == (3, "stopped")
    assert written(folder) == {"bad.csv", "report.html"}
    assert [(one["file"], one["rows"]) for one in answer["outputs"]] == [("bad.csv", 1)]
    assert [(one["rows"], one["rejected"]) for one in answer["sources"]] == [(3, 0)]
    figures = ("rule", "passed", "failed", "skipped", "score", "status")
    assert [answer["rules"][0][name] for name in figures] == [RULE, 1, 1, 1, 0.5, "red"]


def test_a_red_group_stops_nothing_without_a_gate(folder):
    (folder / "flow.yaml").write_text(FLOW.replace("    gate: true\n", ""))
    assert [group.status for group in siftwell.run("flow.yaml").groups] == ["red"]
    assert written(folder) == {"good.csv", "bad.csv"}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.text += data


def test_the_report_is_self_contained_and_shows_markup_as_text(folder):
    with pytest.raises(siftwell.GateClosed):
        siftwell.run("flow.yaml", report="report.html")
    page = Page((folder / "report.html").read_text(encoding="utf-8"))
    assert [text for text in (MARKUP, RULE, "<u>name</u>", "<i>People</i>") if text not in page.text] == []
    assert not page.tags & {"script", "img", "link", "u"}
    assert not page.attributes & {"src", "onerror"}


@pytest.mark.parametrize(
    ("call", "status", "says"),
    [
        ("check flow.yaml", 0, "no problems"),
        ("check flow.yaml --set lest=1", 2, "Did you mean 'least'?"),
        ("run missing.yaml", 2, "missing.yaml"),
        ("run flow.yaml --set least", 2, "NAME=VALUE"),
        ("run flow.yaml --engine abacus", 2, "abacus"),
        ("convert peple.csv out.csv", 1, "Did you mean 'people.csv'?"),
        ("convert people.csv people.csv", 1, "--overwrite"),
    ],
)
def test_exit_status(cli, folder, call, status, says):
    done = cli(*call.split())
    assert done.returncode == status
    assert says in (done.stderr if status else done.stdout)
    assert written(folder) == set()


def test_json_gives_errors_with_their_places(cli, folder):
    (folder / "people.csv").write_text("name,age\nAnn,34\nBob,9,extra\nCy,5\n")
    done = cli("run", "flow.yaml", "--json")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["status"]) == (1, "failed")
    (error,) = answer["errors"]
    assert error["workflow"] == {"file": "flow.yaml", "line": 4, "step": "people"}
    assert (error["data"]["file"], error["data"]["line"]) == ("people.csv", 3)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("out.jsonl --locale de-DE", '{"zip":"04101","price":1.50,"day":"2019-04-03","note":"=1+1"}\n'),
        ("out.csv --as-text --exact", 'zip,price,day,note\n04101,"1,50",03.04.2019,=1+1\n'),
    ],
)
def test_convert(cli, folder, options, expected):
    (folder / "${in}.csv").write_text("zip;price;day;note\n04101;1,50;03.04.2019;=1+1\n")
    assert cli("convert", "${in}.csv", *options.split()).returncode == 0
    assert (folder / options.split()[0]).read_text() == expected


def test_the_demo_accounts_for_every_customer(cli, folder):
    demo = folder / "demo"
    demo.mkdir()
    for name in ("make_customers.py", "workflow.yaml"):
        shutil.copy(Path(__file__).parents[1] / "examples/customers" / name, demo)
    runpy.run_path(str(demo / "make_customers.py"), run_name="__main__")
    done = cli("run", "demo/workflow.yaml")
    assert done.returncode == 0
    assert "clean.csv" in done.stdout
    clean, failing, totals = (rows(demo / f"out/{name}.csv") for name in ("clean", "failing", "by_country"))
    assert len(clean) + len(failing) == 500
    assert failing and all(row["failed_rules"] for row in failing)
    assert {row["Postcode"] for row in clean} == {"01067", "50667", "06000", "29001"}
    assert sum(int(row["Customers"]) for row in totals) == len(clean)


@pytest.mark.parametrize(
    "command", ["convert in.txt out.csv", "profile in.txt", "dedupe in.txt --out out.csv", "dataset load d in.txt"]
)
def test_every_command_that_reads_a_file_has_the_same_options(folder, command):
    from typer.testing import CliRunner

    from siftwell.cli import app

    (folder / "in.txt").write_text("Ann Lee#1.50\nBo Kim#2\nThe end\n")
    options = "--no-header --delimiter # --footer-rows 1 --as-text --json"
    done = CliRunner().invoke(app, f"{command} {options}".split())
    assert json.loads(done.stdout)["sources"][0]["rows"] == 2, done.output
