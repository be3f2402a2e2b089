import datetime as dt
from decimal import Decimal

import numpy as np
import pytest
from files import assert_refused, table, with_rejected
from sas_file import Variable, write_sas

from siftwell.formats.opening import open_file
from siftwell.formats.reader import ReadOptions, Tools


def saved(folder, rows=2):
    def cycled(*values):
        return np.resize(np.array(values), rows)

    variables = [
        Variable("id", cycled(1.0, 2.0), label="Customer number"),
        Variable("zip", cycled(b"04101", b"     ")),
        Variable("town", cycled("Köln".encode(), b"7    ")),
        Variable("paid", cycled(19.99, np.nan)),
        Variable("day", cycled(0.0, -1.0), "YYMMDD"),
        Variable("at", cycled(86400.5, np.nan), "DATETIME"),
        Variable("clock", cycled(64800.0, 0.0), "TIME"),
    ]
    write_sas(folder / "in.sas7bdat", variables)
    return folder / "in.sas7bdat"


def test_values_have_their_types(folder, engine):
    assert table(saved(folder), engine).to_pydict() == {
        "id": [1, 2],
        "zip": ["04101", None],
        "town": ["Köln", "7"],
        "paid": [Decimal("19.99"), None],
        "day": [dt.date(1960, 1, 1), dt.date(1959, 12, 31)],
        "at": [dt.datetime(1960, 1, 2, 0, 0, 0, 500_000), None],
        "clock": [dt.time(18), dt.time(0)],
    }


def test_a_time_outside_one_day_is_not_lost(folder):
    write_sas(folder / "in.sas7bdat", [Variable("t", np.array([90_000.0, -60.0, 1.5]), "TIME")])
    assert table(folder / "in.sas7bdat")["t"].to_pylist() == ["25:00:00", "-00:01:00", "00:00:01.5"]


def test_a_data_set_without_rows_has_its_columns(folder):
    assert table(saved(folder, rows=0)).shape == (0, 7)


def test_rows_keep_their_order(folder):
    write_sas(folder / "in.dat", [Variable("n", np.arange(300_000.0))])
    assert np.array_equal(table(folder / "in.dat")["n"], np.arange(300_000))


def test_labels_are_passed_on(folder):
    assert open_file(saved(folder), None, ReadOptions(), Tools(None, None)).annotations[0].summary == "Customer number"


def test_a_line_is_an_observation(folder):
    assert_refused(saved(folder), "line 1", "'Köln'", types={"town": "integer"})
    assert [line for line, _ in with_rejected(saved(folder, 4), types={"town": "integer"})[1]] == [1, 3]


@pytest.mark.parametrize("kept", [100, 2000, 200_000])
def test_a_cut_off_data_set_is_refused(folder, kept):
    path = saved(folder, 10_000)
    path.write_bytes(path.read_bytes()[:kept])
    assert_refused(path, "cut off")
