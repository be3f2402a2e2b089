"""The same input gives the same output, whatever the host and whatever the sample of a file suggests."""

import csv
import io
import os
import random

import pytest
from harness import NOW, write_sources, write_workflow

import siftwell
from siftwell.formats.delimited import head

HOSTS = [
    {"SIFTWELL_THREADS": "1", "TZ": "UTC", "LC_ALL": "C", "PYTHONHASHSEED": "1"},
    {"SIFTWELL_THREADS": "4", "TZ": "Pacific/Chatham", "LC_ALL": "tr_TR.UTF-8", "PYTHONHASHSEED": "2"},
]


def on_each_host(cli, folder, steps, ports):
    """For each host, the text of each port."""
    for port in ports:
        steps[f"write_{port}"] = {"type": "export", "input": port, "file": f"{port}.out.csv", "overwrite": True}
    path = write_workflow(folder, steps)
    for host in HOSTS:
        done = cli("run", path, env=os.environ | host)
        assert done.returncode == 0, done.stderr
        yield [(folder / f"{port}.out.csv").read_text(encoding="utf-8") for port in ports]


def test_locale_and_time_zone_do_not_matter(cli, folder):
    text = "name;at;price\nÉva;2020-03-29T02:30:00+02:00;1,50\niris;2020-06-01 23:30:00;1.234,00\n"
    formulas = {"name": "upper(name)", "hour": "hour(at)", "day": "format_date(at, '%a %d %B')"}
    steps = write_sources(folder, {"in": text}) | {
        "changed": {"type": "transform", "input": "in", "set": formulas},
        "ranked": {"type": "sort", "input": "changed", "by": ["name"]},
    }
    expected = (
        "name,at,price,hour,day\n"
        "IRIS,2020-06-01 23:30:00,1234.00,23,Mon 01 June\n"
        "ÉVA,2020-03-29 00:30:00,1.50,0,Sun 29 March\n"
    )
    assert list(on_each_host(cli, folder, steps, ["ranked"])) == [[expected]] * len(HOSTS)


def test_threads_do_not_change_the_order(cli, folder):
    dice = random.Random(1)
    rows = list(enumerate(dice.choices(range(7), k=150_000)))
    padding = "x" * 130  # so that the file is read in several parts
    text = "n,k,padding\n" + "".join(f"{n},{k},{padding}\n" for n, k in rows)
    steps = write_sources(folder, {"in": text, "names": "k,name\n3,c\n1,a\n3,d\n"}) | {
        "narrow": {"type": "transform", "input": "in", "drop": ["padding"]},
        "some": {"type": "filter", "input": "narrow", "where": "k in (0, 1, 2, 3, 4, 5)"},
        "joined": {"type": "join", "left": "some", "right": "names", "keys": ["k"], "how": "left"},
        "ranked": {"type": "sort", "input": "narrow", "by": ["k"]},
        "ends": {"type": "group", "input": "narrow", "by": ["k"], "aggregates": {"a": "first(n)", "z": "last(n)"}},
    }
    names, first, last = {1: "a", 3: "cd"}, {k: n for n, k in reversed(rows)}, {k: n for n, k in rows}
    expected = [
        ["n,k,name", *(f"{n},{k},{name}" for n, k in rows if k < 6 for name in names.get(k, [""]))],
        ["n,k", *(f"{n},{k}" for n, k in sorted(rows, key=lambda row: row[1]))],
        ["k,a,z", *(f"{k},{first[k]},{last[k]}" for k in range(7))],
    ]
    for texts in on_each_host(cli, folder, steps, ["joined", "ranked", "ends"]):
        assert [text.splitlines() == lines for text, lines in zip(texts, expected, strict=True)] == [True] * 3


SPELLINGS = [
    ["1", "10", "9", "-3"],
    ["1.5", "1.10", "0.001"],
    ["1,234", "1.234", "1.234,5", "2,5"],
    ["007", "+5", "99999999999999999999", "1e3"],
    ["2020-01-02", "2021-02-30", "2020-01-02T23:30:00-02:00"],
    ["03/04/2019", "25/04/2019", "02-Jan-1970"],
    ["true", "FALSE"],
    ["10:00", "9:30 PM"],
    ["n/a", " 5", ""],
]
FORMULAS = ["a + 1", "length(a)", "coalesce(a, b)", "try_number(a)", "try_date(a)", "is_unique(a)"]
AGGREGATES = ["sum(a)", "max(a)", "mode(a)", "first(a)", "count_distinct(a)"]
STEPS = [
    *({"type": "transform", "input": "in", "set": {"a": formula}} for formula in FORMULAS),
    *({"type": "group", "input": "in", "by": ["b"], "aggregates": {"a": formula}} for formula in AGGREGATES),
    {"type": "filter", "input": "in", "where": "n < 2"},
    {"type": "sort", "input": "in", "by": ["a desc"]},
    {"type": "join", "left": "in", "right": "in", "keys": [{"left": "a", "right": "b"}], "how": "full"},
]


@pytest.mark.parametrize("seed", range(3 * len(STEPS)))
def test_the_sample_does_not_matter(folder, monkeypatch, seed):
    dice, table = random.Random(seed), io.StringIO()
    cells = [cell for kind in dice.sample(SPELLINGS, dice.choice([1, 1, 2])) for cell in kind]
    csv.writer(table).writerows(["nab", *([n, *dice.choices(cells, k=2)] for n in range(6))])
    source = {"text": table.getvalue(), "delimiter": ",", "skip_rows": 0, "footer_rows": 0}
    steps = write_sources(folder, {"in": source}) | {"it": STEPS[seed % len(STEPS)]}
    steps["write"] = {"type": "export", "input": "it", "file": "out.csv", "overwrite": True}
    path = write_workflow(folder, steps)

    def outcome(sample_rows):
        monkeypatch.setattr(head, "SAMPLE_ROWS", sample_rows)
        try:
            result = siftwell.run(path, outputs=["it"], now=NOW)
        except siftwell.DataError as error:
            assert "fault in Siftwell" not in str(error)
            return "stopped"
        return (folder / "out.csv").read_text(), result.to_arrow("it").to_pylist()

    assert outcome(1) == outcome(300)
