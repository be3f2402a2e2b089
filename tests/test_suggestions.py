"""Suggested rules run as they are written, find faults, and leave good rows alone."""

import datetime as dt
import random

import pyarrow as pa
import pytest
from test_profile import write

import siftwell
from siftwell.profiling.habits import misspellings
from siftwell.profiling.model import Frequency

ROWS = 1000


def failing_rows(source, **reading):
    """The numbers of the rows that fail each rule."""
    found = siftwell.profile(source, rules="out/rules.yaml", overwrite=True, **reading).profile
    sources = {"rows": source} if isinstance(source, pa.Table) else {}
    rows = siftwell.run("out/rules.yaml", sources=sources, outputs="rules.all").to_arrow("rules.all")
    verdicts = rows.columns[len(found.columns) : -1]
    names = [rule.name for rule in found.suggestions]
    return {
        name: [row for row, verdict in enumerate(column.to_pylist()) if verdict == "fail"]
        for name, column in zip(names, verdicts, strict=True)
    }


@pytest.fixture(autouse=True)
def _out(folder):
    (folder / "out").mkdir()


def test_faults_are_found_and_nothing_else(folder):
    pick = random.Random(3)
    makers = {
        "ticket_id": lambda n: f"T-{n + 1}",
        "contact": lambda n: f"{pick.choice(['ann', 'Bo.b', 'çé'])}{pick.randrange(300)}@example.org",
        "part": lambda n: f"{pick.choice(['AB', 'XY', 'QR'])}/{pick.randrange(10_000):04}",
        "state": lambda n: "on hold" if n % 250 == 0 else pick.choice(["open", "closed"]),
        "opened_on": lambda n: (dt.date(2015, 1, 1) + dt.timedelta(pick.randrange(3000))).strftime("%d.%m.%Y"),
        "cost": lambda n: f"{pick.lognormvariate(3, 1):.2f}",
        "balance": lambda n: str(pick.randrange(-5, 900)),
        "note": lambda n: " ".join(pick.choices(["Rang", "twice", "3", "no answer", "OK"], k=pick.randrange(6))),
    }
    table = {name: [make(n) for n in range(ROWS)] for name, make in makers.items()}
    faults = [
        ("ticket_id", "T-1", "unique"),
        ("contact", "ann.example.org", "format"),
        ("part", "AB/12", "format"),
        ("state", "Closed", "known"),
        ("state", "opn", "known"),
        ("state", "#N/A", "not_placeholder"),
        ("opened_on", "31.02.2020", "is_date"),
        ("opened_on", "31.12.9999", "not_placeholder"),
        ("opened_on", "05.05.1016", "not_too_low"),
        ("cost", "12 EUR", "is_number"),
        ("cost", "-4.00", "not_negative"),
        ("cost", "4250000.00", "not_too_high"),
    ]
    for row, (name, value, _) in enumerate(faults, 1):
        table[name][row] = value
    failing = failing_rows(write(folder / "t.csv", table).name)
    assert [fault for row, fault in enumerate(faults, 1) if row not in failing.get(f"{fault[0]}_{fault[2]}", [])] == []
    assert {row for rows in failing.values() for row in rows} == set(range(len(faults) + 1))  # T-1 is also row 0


def test_typed_columns_pass_their_own_rules():
    table = pa.table({
        "id": range(50),
        "ratio": [n / 7 for n in range(50)],
        "flag": [n % 2 for n in range(50)],
        "created_at": [dt.datetime(2020, 1, 1, n % 24) for n in range(50)],
        "tags": [[n] for n in range(50)],
    })  # fmt: skip
    failing = failing_rows(table)
    assert {"id_unique", "flag_known", "created_at_not_in_future", "tags_present"} <= failing.keys()
    assert not any(failing.values())


AWKWARD = [
    "'",
    '"',
    "`",
    "\\",
    "${",
    "}",
    "$",
    "--",
    "/*",
    "#",
    ": ",
    "\n",
    "\r",
    "\t",
    "\0",
    "\x85",
    " ",
    "é",
    "😀",
    "a",
    "9",
]
WORDS = ["null", "order", "true", "date", "value", "current_date", "interval", "not", "1.10", "*", "~"]


@pytest.mark.parametrize("seed", range(2))
def test_any_names_and_values_run_unchanged(seed):
    pick = random.Random(seed)

    def text():
        return "".join(pick.choices([*AWKWARD, "${x}", "$${x}", "${", "}"], k=pick.randint(1, 5))) + pick.choice("z{}")

    names = {*WORDS, *(text() for _ in range(40))}
    failing = failing_rows(pa.table({name: [text() for _ in range(4)] * 10 for name in sorted(names)}))
    assert sum("known" in name for name in failing) == len(names)
    assert not any(failing.values())


@pytest.mark.parametrize(
    ("rare", "common", "wrong"),
    [
        ("USA", "US", True),
        ("us", "US", True),
        ("United States", "US", True),
        ("shiped", "shipped", True),
        ("Female", "F", True),
        ("UK", "US", False),
        ("female", "male", False),
        ("unpaid", "paid", False),
        ("SAVE15", "SAVE5", False),
        ("A-", "A", False),
        ("Grade B", "Grade A", False),
    ],
)
def test_rare_is_not_wrong(rare, common, wrong):
    assert bool(misspellings([Frequency(common, 1000), Frequency(rare, 3)])) == wrong


def test_codes_typed_by_hand_are_told_from_rare_codes():
    common = [Frequency(code, 500) for code in ("nsw", "vic", "qld")]
    slips = [Frequency(code, 2) for code in ("nws", "vix", "qkd")]
    assert misspellings([*common, Frequency("act", 7), *slips]) == slips
    assert misspellings([*common, slips[0]]) == []


def test_a_saved_rule_says_what_it_requires_and_the_evidence_stays_with_the_profile(folder):
    table = {
        "net": [f"{n}.50" for n in range(97)] + ["9000000.00", "n/a", "abc"],
        "currency": ["USD", "EUR"] * 50,
        "part": [f"AB/{n:04}" for n in range(100)],
    }
    result = siftwell.profile(write(folder / "t.csv", table).name, rules="out/rules.yaml", report="out/report.html")
    described = {rule["name"]: rule["description"] for rule in result.profile.validate_step()["rules"]}
    assert described == {
        "net_present": "net has a value.",
        "currency_present": "currency has a value.",
        "part_present": "part has a value.",
        "part_unique": "part is unique.",
        "net_is_number": "net is a number.",
        "part_format": "part has a form like AA/9999.",
        "currency_known": "currency is one of EUR, USD.",
        "net_not_too_high": "net is not above 340.",
        "net_not_placeholder": "net is not a placeholder such as 'n/a'.",
    }
    saved, evidence = (folder / "out/rules.yaml").read_text(), "98.0% of the values are of this type."
    assert "description: net is a number." in saved and "of the values" not in saved
    assert evidence in result.to_arrow("profile.rules")["description"].to_pylist()
    assert evidence in (folder / "out/report.html").read_text()
