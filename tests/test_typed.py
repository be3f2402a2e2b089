"""Parquet files and data frames: values of types that Siftwell does not have."""

import datetime as dt
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from files import assert_refused, export

import siftwell

AT_ONE_IN_MOSCOW = dt.datetime(2020, 1, 1, 1, tzinfo=dt.timezone(dt.timedelta(hours=3)))


def saved(folder, values):
    pq.write_table(pa.table({"v": values}), folder / "in.parquet")
    return folder / "in.parquet"


@pytest.mark.parametrize(
    ("values", "written"),
    [
        (pa.array([b"ab\0\xff"]), r'"ab\\x00\\xFF"'),
        (pa.array([AT_ONE_IN_MOSCOW]), '"2019-12-31T22:00:00"'),
        (pa.array([AT_ONE_IN_MOSCOW], pa.timestamp("ns", "Asia/Tokyo")), '"2019-12-31T22:00:00"'),
        (pa.array([[AT_ONE_IN_MOSCOW]]), '["2019-12-31T22:00:00"]'),
        (pa.array([[Decimal("12345678901234567.10"), None]]), "[12345678901234567.10,null]"),
        (pa.array([{"a": Decimal("0.50"), "b'\"": None}]), '{"a":0.50,"b\'\\"":null}'),
        (pa.array([{"a": [0.1]}], pa.struct({"a": pa.list_(pa.float32())})), '{"a":[0.1]}'),
        (pa.array([[[("k", 1)]]], pa.list_(pa.map_(pa.string(), pa.int8()))), '[[{"key":"k","value":1}]]'),
        (pa.array([2**64 - 1], pa.uint64()), "18446744073709551615"),
        (pa.array([0.5], pa.float16()), "0.5"),
    ],
    ids=lambda value: str(getattr(value, "type", "")),
)
def test_a_file_and_a_frame_give_the_same_json(folder, values, written):
    siftwell.convert(saved(folder, values), "file.jsonl")
    export(folder, pa.table({"v": values}), "frame.jsonl")
    assert (folder / "file.jsonl").read_text() == (folder / "frame.jsonl").read_text() == f'{{"v":{written}}}\n'


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (pa.array([1001], pa.timestamp("ns", "UTC")), "more precise than a microsecond"),
        (pa.array([[1001]], pa.list_(pa.timestamp("ns"))), "more precise than a microsecond"),
        (pa.array([1001], pa.time64("ns")), "more precise than a microsecond"),
        (pa.array([Decimal("1.10")], pa.decimal256(50, 2)), "decimals of 50 digits"),
    ],
)
def test_what_would_be_rounded_is_refused(folder, values, message):
    assert_refused(saved(folder, values), "in.parquet", "'v'", message)


def test_a_cut_off_file_is_refused(folder):
    path = saved(folder, pa.arange(0, 1000))
    path.write_bytes(path.read_bytes()[:500])
    assert_refused(path, "in.parquet", "cannot be read")


def test_json_has_no_infinity_even_inside_a_list(folder):
    with pytest.raises(siftwell.SiftwellError, match="no way to write inf, which is in 'v'"):
        export(folder, pa.table({"v": [[float("inf")]]}), "out.json")


@pytest.mark.parametrize(
    ("frame", "text"),
    [
        (pd.DataFrame({"a": [1, "x", None]}), 'a\n1\nx\n""\n'),
        (pd.DataFrame({"a": [10**30]}), f"a\n{10**30}\n"),
        (pd.DataFrame({"a": pd.period_range("2020-01", periods=1, freq="M")}), "a\n2020-01\n"),
        (pd.DataFrame({"a": pd.cut([1], [0, 2])}), 'a\n"(0, 2]"\n'),
        (pd.DataFrame([[1, 2.5, None]], columns=["a", "a", 3]), "a,a_2,3\n1,2.5,\n"),
        (pd.DataFrame({"a": [1]}, index=pd.RangeIndex(5, 6, name="id")), "a,id\n1,5\n"),
        (pd.DataFrame({"a": [1]}, index=[7]), "a\n1\n"),
        (pl.LazyFrame({"a": pl.Series(["x"], dtype=pl.Categorical)}), "a\nx\n"),
    ],
)
def test_frames_keep_their_values(folder, frame, text):
    assert export(folder, frame, "out.csv").read_text() == text
