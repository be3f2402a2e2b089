# /// script
# requires-python = ">=3.11"
# dependencies = ["polars"]
# ///
"""The pipeline job as hand-written Polars. Arguments: DATA_DIR OUT_DIR."""

import sys

import polars as pl

data, out = sys.argv[1:]
customers = pl.scan_csv(
    f"{data}/customers.csv", infer_schema=False, schema_overrides={"customer_id": pl.Int64}
).with_columns(pl.col("first_name").str.strip_chars().str.to_uppercase(), pl.col("email").str.to_lowercase())
(
    pl.scan_csv(f"{data}/orders.csv", schema_overrides={"unit_price": pl.Decimal(10, 2), "ordered_at": pl.Datetime})
    .filter(pl.col("status") != "cancelled")
    .join(customers, on="customer_id")
    .group_by("customer_id", "first_name", "email", "segment")
    .agg(
        orders=pl.len(),
        revenue=(pl.col("quantity") * pl.col("unit_price")).sum(),
        last_order=pl.col("ordered_at").max(),
    )
    .sort(["revenue", "customer_id"], descending=[True, False])
    .sink_csv(f"{out}/revenue.csv", datetime_format="%Y-%m-%d %H:%M:%S")
)
