"""The examples, as their READMEs say to run them."""

import csv
import re
import runpy
import shutil
from collections import Counter
from pathlib import Path

import siftwell


def prepared(folder, name):
    source = Path(__file__).parents[2] / "examples" / name
    shutil.copytree(source, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("in", "out"))
    runpy.run_path("make_files.py")["main"](folder / "in")


def rows_of(file):
    return list(csv.DictReader(Path(file).read_text("utf-8").splitlines()))


def test_one_customer_list(folder):
    prepared(folder, "one-customer-list")
    days = []
    for day in ("2026-03-02", "2026-03-03"):
        siftwell.run("workflow.yaml", {"day": day})
        numbers = {(row["system"], row["id"]): row["customer"] for row in rows_of("out/ids.csv")}
        days.append((numbers, {row["customer"]: row["street"] for row in rows_of("out/customers.csv")}))
    (numbers, streets), (later_numbers, later_streets) = days
    assert (len(numbers), len(streets), len(later_streets)) == (1183, 600, 630)
    assert numbers.items() <= later_numbers.items()
    assert sum(streets[customer] != later_streets[customer] for customer in streets) == 20


def test_a_migration_rehearsal(folder):
    prepared(folder, "migration")
    siftwell.run("workflow.yaml", report="out/report.html", trace=True)
    ledger = rows_of("out/ledger.csv")
    promised = re.findall(r"^\| ([a-z ]+) \| (\d+) ", Path("README.md").read_text("utf-8"), re.MULTILINE)
    assert Counter(row["fate"] for row in ledger) == {fate: int(rows) for fate, rows in promised}
    assert [int(row["source_line"]) for row in ledger] == list(range(2, 1002))
    assert all(text in Path("out/report.html").read_text("utf-8") for text in ("Test account", "1,942 read"))
