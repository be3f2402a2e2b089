"""Functions against independent answers, on seeded random values."""

import csv
import datetime as dt
import hmac
import io
import random
import sqlite3
import subprocess
import sys
from decimal import ROUND_HALF_UP, Decimal

import jellyfish
import pytest
from dateutil.relativedelta import relativedelta
from harness import CASES, load_cases, run_steps, write_sources
from stdnum import ean, iban, luhn

from siftwell.sql.dialects import DUCKDB
from siftwell.sql.formula import Formula
from siftwell.sql.routines import concealed


@pytest.fixture
def compute(folder, engine):
    def results(formulas, **columns):
        table = io.StringIO()
        csv.writer(table).writerows(
            [["row", *columns], *((n, *row) for n, row in enumerate(zip(*columns.values(), strict=True)))]
        )
        steps = write_sources(folder, {"in": table.getvalue()})
        added = {f"r{index}": formula for index, formula in enumerate(formulas)}
        steps["it"] = {"type": "transform", "input": "in", "add": added, "keep": ["row", *added]}
        written = run_steps(folder, steps, ["it"], engine)[1]["it"]
        return [row[1:] for row in csv.reader(io.StringIO(written))][1:]

    return results


def as_written(rows):
    return [["" if cell is None else str(cell).lower() for cell in row] for row in rows]


def test_windows_agree_with_sqlite(compute):
    draw = random.Random(1)
    k, d, x = ([draw.choice([None, *range(top)]) for _ in range(3000)] for top in (40, 12, 100))
    windows = [
        "row_number() over (partition by k order by d desc nulls last TIES)",
        "rank() over (partition by k order by d nulls first)",
        "ntile(7) over (order by d nulls last TIES)",
        "lag(x, 2, -1) over (partition by k order by d nulls last TIES)",
        "sum(x) over (partition by k order by d nulls last)",
        "min(x) over (order by d nulls last TIES rows between 3 preceding and 1 following)",
        "count(x) over (partition by k, d)",
        "first_value(x) over (partition by k order by d nulls last TIES)",
        "last_value(x) over (partition by k order by d nulls last TIES rows between current row and 2 following)",
    ]
    db = sqlite3.connect(":memory:")
    db.execute("create table t (k, d, x)")
    db.executemany("insert into t values (?, ?, ?)", zip(k, d, x, strict=True))
    expected = db.execute(f"select {', '.join(windows).replace('TIES', ', rowid')} from t order by rowid").fetchall()
    db.close()
    assert compute([window.replace("TIES", "") for window in windows], k=k, d=d, x=x) == as_written(expected)


def test_check_digits_agree_with_stdnum(compute):
    draw = random.Random(2)

    def some(count, characters="0123456789"):
        return "".join(draw.choices(characters, k=count))

    accounts = ["MT00" + some(4, "ABYZ") + some(5) + some(draw.choice([17, 18]), "09AZ") for _ in range(3000)]
    accounts = [iban.format(f"MT{iban.calc_check_digits(one)}{one[4:-1]}{some(1, one[-1] + '9')}") for one in accounts]
    numbers = ["4" + some(draw.choice([11, 12, 13])) for _ in accounts]
    expected = [(iban.is_valid(a), luhn.is_valid(n), ean.is_valid(n)) for a, n in zip(accounts, numbers, strict=True)]
    assert all(map(any, zip(*expected, strict=True)))
    assert compute(["is_iban(a)", "is_card(n)", "is_gtin(n)"], a=accounts, n=numbers) == as_written(expected)


def test_distances_agree_with_jellyfish(compute):
    draw = random.Random(3)
    a, b = (["".join(draw.choices("abcé😀", k=draw.randint(1, 8))) for _ in range(500)] for _ in "ab")
    found = compute(["levenshtein(a, b)", "damerau_levenshtein(a, b)"], a=a, b=b)
    measures = jellyfish.levenshtein_distance, jellyfish.damerau_levenshtein_distance
    expected = [measure(*pair) for pair in zip(a, b, strict=True) for measure in measures]
    assert [int(cell) for row in found for cell in row] == expected


def test_dates_agree_with_python(compute):
    draw = random.Random(4)
    starts = [dt.date(1895, 1, 1) + dt.timedelta(draw.randrange(50_000)) for _ in range(2000)]
    ends = [start + dt.timedelta(draw.choice([27, 28, 29, 30, 31, 364, 365, 366, 9000])) for start in starts]
    expected = [
        (*a.isocalendar()[1:], (span := relativedelta(b, a)).years, span.years * 12 + span.months)
        for a, b in zip(starts, ends, strict=True)
    ]
    formulas = ["week(a)", "weekday(a)", "years_between(a, b)", "months_between(a, b)"]
    assert compute(formulas, a=starts, b=ends) == as_written(expected)


@pytest.mark.parametrize("key", ["sixteen letters!", "é" * 32, "long " * 20])
def test_keyed_hash_is_hmac(compute, monkeypatch, key):
    monkeypatch.setenv("SIFTWELL_KEY_PEOPLE", key)
    texts = ["ann@example.com", "Zoë \\x41", "1.10"]
    expected = [[hmac.digest(key.encode(), text.encode(), "sha256").hex()] for text in texts]
    assert compute(["keyed_hash(a, 'people')"], a=texts) == expected


def test_a_concealed_constant_is_not_in_the_sql():
    assert "secret" not in DUCKDB.spell(concealed("secret"))


def test_the_catalogue_loads_no_heavy_library():
    code = "import sys, siftwell.sql.binder; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"numpy", "pyarrow", "rapidfuzz", "jellyfish", "pycountry", "stdnum"}.isdisjoint(loaded)


def test_rounding_floats_agrees_with_decimals(compute):
    draw = random.Random(5)
    numbers = [
        draw.randrange(-(10**size), 10**size) / draw.choice([8, 200, 1000, 7])
        for size in range(1, 16)
        for _ in range(100)
    ]
    expected = [[Decimal(f"{number:.14e}").quantize(Decimal("0.01"), ROUND_HALF_UP) + 0] for number in numbers]
    assert compute(["round(a, 2)"], a=[f"{number:.17e}" for number in numbers]) == as_written(expected)


@pytest.mark.parametrize("formula", ["trim(a)", "split(a, '|')[1]", "coalesce(upper(a), '0')"])
def test_computed_text_keeps_its_files_locale(folder, formula):
    steps = write_sources(folder, {"in": {"text": "a;b\n1.234;x\nk.A.;x\n", "locale": "de-DE"}})
    steps["it"] = {"type": "transform", "input": "in", "set": {"a": formula, "b": "try_number(a)"}, "keep": "b"}
    assert run_steps(folder, steps, ["it"])[1]["it"].split()[1] == "1234"


def test_spelling_a_formula_for_a_message_leaves_it_as_it_was():
    """It is bound again whenever a run learns more about its data."""
    cases = [case for path in CASES.glob("functions/*.yaml") for cases in load_cases(path).values() for case in cases]
    for text in (case["formula"] for case in cases if "gives" in case):
        tree = Formula(text).tree
        tree.sql(copy=False)
        assert repr(tree) == repr(Formula(text).tree)
