# /// script
# requires-python = ">=3.11"
# dependencies = ["pandera[polars]"]
# ///
"""The validate job in pandera on Polars. Arguments: DATA_DIR OUT_DIR."""

import sys
from datetime import date

import pandera.polars as pa
import polars as pl

data, out = sys.argv[1:]
frame = pl.read_csv(f"{data}/customers.csv", schema_overrides={"postcode": pl.String}, try_parse_dates=True)
schema = pa.DataFrameSchema(
    {
        "customer_id": pa.Column(int, unique=True),
        "first_name": pa.Column(str),
        "last_name": pa.Column(str),
        "email": pa.Column(str, pa.Check.str_matches(r"^[^@ ]+@[^@ ]+\.[A-Za-z]+$"), nullable=True),
        "postcode": pa.Column(str, pa.Check.str_matches("^[0-9]{5}$"), nullable=True),
        "country": pa.Column(str, pa.Check.isin(["US", "GB", "AU"]), nullable=True),
        "segment": pa.Column(str, pa.Check.isin(["retail", "small business", "enterprise"]), nullable=True),
        "birth_date": pa.Column(pl.Date, pa.Check.in_range(date(1910, 1, 1), date(2020, 1, 1)), nullable=True),
        "balance": pa.Column(float, pa.Check.ge(0), nullable=True),
    }
)
try:
    schema.validate(frame, lazy=True)
except pa.errors.SchemaErrors as errors:
    cases = errors.failure_cases
    frame[cases["index"].drop_nulls().unique().sort()].write_csv(f"{out}/failing.csv")
    print(dict(cases.group_by("column").len().sort("column").iter_rows()))
