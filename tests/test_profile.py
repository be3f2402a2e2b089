"""The figures of a profile, against plain Python."""

import csv
import datetime as dt
import json
import random
import statistics
from collections import Counter
from decimal import Decimal

import pyarrow as pa
import pytest

import siftwell
from siftwell.profiling import profiler


def write(path, columns):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return path


def mask(text):
    return "".join("A" if c.isupper() else "a" if c.isalpha() else "9" if c.isdigit() else c for c in text)


def ranked(counts, sign):
    return sorted(counts.items(), key=lambda item: (sign * item[1], item[0]))[:10]


def check_as_written(column, cells):
    values = [cell for cell in cells if cell]
    counts, lengths = Counter(values), list(map(len, values))
    assert (column.rows, column.missing, column.distinct) == (len(cells), len(cells) - len(values), len(counts))
    assert (column.completeness, column.uniqueness) == (len(values) / len(cells), len(counts) / len(values))
    assert (column.min_length, column.max_length) == (min(lengths), max(lengths))
    assert column.mean_length == pytest.approx(statistics.mean(lengths))
    assert column.blank == sum(not value.strip() for value in values)
    assert column.padded == sum(value != value.strip() != "" for value in values)
    assert [(one.value, one.rows) for one in column.most_common] == ranked(counts, -1)
    assert [(one.value, one.rows) for one in column.least_common] == ranked(counts, 1)
    formats = Counter(map(mask, values))
    assert ([(one.format, one.rows) for one in column.formats], column.format_count) == (
        ranked(formats, -1),
        len(formats),
    )


def check_bins(column, values, read):
    for one in column.histogram:
        inside = [v for v in values if (not one.start or v >= read(one.start)) and (not one.end or v < read(one.end))]
        assert one.rows == len(inside), one
    assert sum(one.rows for one in column.histogram) == len(values)


def check_numbers(column, numbers):
    assert (Decimal(column.min), Decimal(column.max)) == (min(numbers), max(numbers))
    assert column.mean == pytest.approx(float(statistics.mean(numbers)), rel=1e-10)
    assert column.deviation == pytest.approx(float(statistics.stdev(numbers)), rel=1e-10)
    lower, _, upper = quartiles = statistics.quantiles(numbers, method="inclusive")
    assert list(map(Decimal, [column.lower_quartile, column.median, column.upper_quartile])) == quartiles
    reach = (upper - lower) * Decimal("1.5")
    low, high = Counter(n for n in numbers if n < lower - reach), Counter(n for n in numbers if n > upper + reach)
    assert column.outlier_rows == low.total() + high.total()
    assert [(Decimal(one.value), one.rows) for one in column.low_outliers] == sorted(low.items())[:10]
    assert [(Decimal(one.value), one.rows) for one in column.high_outliers] == sorted(high.items())[::-1][:10]
    check_bins(column, numbers, Decimal)


def dirty_table(seed, rows):
    pick = random.Random(seed)

    def dirty(make, *strays):
        return [pick.choice(["", *strays]) if pick.random() < 0.1 else make() for _ in range(rows)]

    return {
        "count": dirty(lambda: str(int(pick.gauss(50, 30))), "n/a", " 7 ", "1000000"),
        "price": dirty(lambda: f"{pick.lognormvariate(0, 1):.2f}", "free", "3"),
        "day": dirty(lambda: str(dt.date(1990, 1, 1) + dt.timedelta(pick.randrange(9000))), "2021-02-30", "1900-01-01"),
        "name": dirty(lambda: "".join(pick.choices("abÉéZ東 9'😀", k=pick.randint(1, 4))), "\tx", "a\nb"),
        "part": [pick.choice("xy") for _ in range(rows)],
    }


def check_table(found, table):
    for name, cells in table.items():
        if name != "part":
            check_as_written(found[name], cells)
    for name in ("count", "price"):
        check_numbers(found[name], [Decimal(cell) for cell in table[name] if cell not in ("", "n/a", "free")])
    prices = Counter(
        "text" if cell == "free" else "decimal" if "." in cell else "integer" for cell in table["price"] if cell
    )
    assert (found["price"].type, found["price"].types) == ("decimal", prices)
    days = [cell for cell in table["day"] if cell not in ("", "2021-02-30")]
    assert (found["day"].type, found["day"].types["date"]) == ("date", len(days))
    assert (found["day"].min, found["day"].max) == (min(days), max(days))
    check_bins(found["day"], days, str)
    names = [cell for cell in table["name"] if cell]
    assert (found["name"].type, found["name"].min, found["name"].max) == ("text", min(names), max(names))
    check_bins(found["name"], list(map(len, names)), int)


def test_the_figures_are_those_of_plain_python(folder, engine):
    table = dirty_table(1, 3000)
    check_table(siftwell.profile(write(folder / "t.csv", table), engine=engine).profile, table)


def test_each_part_has_the_figures_of_its_own_rows(folder, engine):
    table = dirty_table(2, 601)
    found = siftwell.profile(write(folder / "t.csv", table), by="part", engine=engine).profiles
    assert [one.by for one in found] == [{"part": "x"}, {"part": "y"}]
    for one in found:
        kept = [part == one.by["part"] for part in table["part"]]
        check_table(
            one, {name: [c for c, keep in zip(cells, kept, strict=True) if keep] for name, cells in table.items()}
        )


@pytest.mark.parametrize(
    "numbers",
    [
        [4_000_000_000_000_001 + 7 * index for index in range(40)],
        [10**11 * index - less for index in range(1, 16) for less in (0, 1)],
        [10**8 * index - Decimal(less) for index in range(1, 16) for less in ("0.00", "0.01")],
        [5_000_000 + Decimal(index) / 100 for index in range(19)],
    ],
)
def test_long_numbers_at_an_edge_are_in_the_bin_that_says_so(folder, numbers):
    check_bins(siftwell.profile(write(folder / "in.csv", {"n": numbers})).profile["n"], numbers, Decimal)


def test_the_deviation_of_long_numbers_that_lie_close_together(folder):
    numbers = [4_000_000_000_000_001 + index * index % 97 for index in range(3000)]
    found = siftwell.profile(write(folder / "in.csv", {"n": numbers})).profile["n"]
    assert found.deviation == pytest.approx(statistics.stdev(numbers), rel=1e-10)


def test_a_wide_table(folder, engine):
    width = 1000 if engine == "duckdb" else 60
    table = {f"c{n}": [str(n + row * (n % 7)) if n % 2 else f"x{n * row}" for row in range(5)] for n in range(width)}
    found = siftwell.profile(write(folder / "t.csv", table), engine=engine).profile
    for name, cells in table.items():
        check_as_written(found[name], cells)
    assert found["c59"].mean == 65


def test_types_of_its_own(folder, engine):
    table = pa.table({
        "big": [2**63 - 1, 2**63 - 2, None, -(2**63)],
        "float": [1.7e308, -1.7e308, float("nan"), float("inf")],
        "tiny": [1e-320, 0.0, -0.0, 5e-324],
        "money": pa.array([Decimal("0.10"), Decimal("-0.05"), None, Decimal("0.10")], pa.decimal128(2, 2)),
        "at": [dt.datetime.max, dt.datetime.min, dt.datetime(2020, 1, 1, 1, 2, 3, 500), None],
        "clock": [dt.time(23, 59, 59), dt.time(1), None, None],
        "flag": [True, False, True, None],
        "list": [[1, 2], [], None, [1, 2]],
        "record": [{"a": [1]}, {"a": None}, None, {"a": [1]}],
        "nothing": pa.nulls(4),
        "text": ["", " ", "a\0", None],
    })  # fmt: skip
    found = siftwell.profile(table, engine=engine, report="report.html").profile
    assert {one.name: (one.type, one.missing, one.distinct, one.min, one.max) for one in found.columns} == {
        "big": ("integer", 1, 3, str(-(2**63)), str(2**63 - 1)),
        "float": ("float", 0, 4, "-1.7e+308", "1.7e+308"),
        "tiny": ("float", 0, 4, "-0.0", "1e-320"),
        "money": ("decimal", 1, 2, "-0.05", "0.10"),
        "at": ("datetime", 1, 3, "0001-01-01 00:00:00", "9999-12-31 23:59:59.999999"),
        "clock": ("time", 2, 2, "01:00:00", "23:59:59"),
        "flag": ("boolean", 1, 2, "false", "true"),
        "list": ("list", 1, 2, None, None),
        "record": ("record", 1, 2, None, None),
        "nothing": ("missing", 4, 0, None, None),
        "text": ("text", 1, 3, "", "a\0"),
    }
    assert found["list"].most_common[0].value == "[1,2]"
    assert (found["money"].mean, found["text"].blank, found["text"].padded) == (0.05, 2, 0)
    json.dumps(found.to_dict(), allow_nan=False)


AGES = [str(18 + n * 7 % 80) for n in range(400)]
DAYS = [str(dt.date(1960, 1, 1) + dt.timedelta(n * 37)) for n in range(400)]
PLACEHOLDERS = {
    "word": ([*AGES, "N/A", "N/A", " - "], ["N/A", " - "]),
    "nines far off": ([*AGES, "999"], ["999"]),
    "nines nearby": ([*AGES, "99"], []),
    "minus one": ([*AGES, "-1"], ["-1"]),
    "minus one among its like": ([str(n % 9 - 4) for n in range(400)], []),
    "any far value that keeps coming": ([*AGES, *["7777"] * 60], ["7777"]),
    "epoch as a birthday": ([*DAYS, "1970-01-01"], []),
    "epoch as a default": ([*DAYS, *["1970-01-01"] * 30], ["1970-01-01"]),
    "end of time": ([*DAYS, "9999-12-31"], ["9999-12-31"]),
    "namibia": (["ZA", "NA", "BW", "ZW"] * 5, []),
    "not namibia": (["Angola", "NA", "Chad"] * 5, ["NA"]),
    "a name": (["Ann", "Nat", "Robert", "Nan"], []),
    "zeros": (["212-555-0101", "000-000-0000"], ["000-000-0000"]),
}


def test_a_placeholder_is_judged_by_its_column(folder):
    rows = max(len(cells) for cells, _ in PLACEHOLDERS.values())
    table = {name: cells + [""] * (rows - len(cells)) for name, (cells, _) in PLACEHOLDERS.items()}
    found = siftwell.profile(write(folder / "t.csv", table)).profile
    assert {one.name: [p.value for p in one.placeholders] for one in found.columns} == {
        name: expected for name, (_, expected) in PLACEHOLDERS.items()
    }


def test_a_spelling_that_comes_late_is_read(folder):
    table = {"day": ["01/02/2020"] * 400 + ["25/12/2021"], "n": ["5"] * 400 + ["1,234,567"]}
    found = siftwell.profile(write(folder / "t.csv", table)).profile
    assert (found["day"].min, found["day"].max, found["n"].max) == ("2020-02-01", "2021-12-25", "1234567")


def test_two_readings_ask_for_a_locale(folder):
    file = write(folder / "t.csv", {"day": ["01/02/2020", "03/04/2020"], "n": ["1.500", "2.250"]})
    assert "locale" in siftwell.profile(file).profile["day"].remark
    german = siftwell.profile(file, locale="de-DE").profile
    assert (german["day"].min, german["n"].mean) == ("2020-02-01", 1875)


def test_frames_in_and_out():
    import pandas
    import polars

    for frame in (pandas.DataFrame({"a": [1.5, None, 2.5]}), polars.DataFrame({"a": [1.5, None, 2.5]})):
        result = siftwell.profile(frame)
        assert result.to_polars("profile").select("column", "missing", "mean").rows() == [("a", 1, 2.0)]
        assert list(result.to_pandas("profile.values")["value"]) == ["1.5", "2.5"] * 2


def test_too_many_parts_are_refused(monkeypatch):
    monkeypatch.setattr(profiler, "MAX_PROFILES", 2)
    with pytest.raises(siftwell.DataError, match="more than 2 parts"):
        siftwell.profile(pa.table({"a": [1, 2, 3], "b": [1, 2, 3]}), by="a")
