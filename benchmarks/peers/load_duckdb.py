# /// script
# requires-python = ">=3.11"
# dependencies = ["duckdb"]
# ///
"""A CSV file to Parquet with DuckDB's own COPY. Arguments: DATA_DIR OUT_DIR TABLE."""

import sys

import duckdb

data, out, table = sys.argv[1:]
duckdb.execute(
    f"COPY (FROM read_csv($file)) TO '{out}/{table}.parquet' (FORMAT parquet)", {"file": f"{data}/{table}.csv"}
)
