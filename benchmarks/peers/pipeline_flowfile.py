# /// script
# requires-python = ">=3.11"
# dependencies = ["flowfile"]
# ///
"""The pipeline job through Flowfile's Python interface. Arguments: DATA_DIR OUT_DIR."""

import os
import sys

os.environ["FLOWFILE_TELEMETRY"] = "0"
import flowfile as ff

data, out = sys.argv[1:]
customers = ff.read_csv(f"{data}/customers.csv").with_columns(
    ff.col("first_name").str.strip_chars().str.to_uppercase().alias("first_name"),
    ff.col("email").str.to_lowercase().alias("email"),
)
(
    ff.read_csv(f"{data}/orders.csv")
    .filter(ff.col("status") != "cancelled")
    .with_columns((ff.col("quantity") * ff.col("unit_price")).alias("amount"))
    .join(customers, on="customer_id")
    .group_by("customer_id", "first_name", "email", "segment")
    .agg(
        ff.col("amount").count().alias("orders"),
        ff.col("amount").sum().alias("revenue"),
        ff.col("ordered_at").max().alias("last_order"),
    )
    .sort(["revenue", "customer_id"], descending=[True, False])
    .collect()
    .write_csv(f"{out}/revenue.csv")
)
