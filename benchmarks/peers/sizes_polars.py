# /// script
# requires-python = ">=3.11"
# dependencies = ["polars"]
# ///
"""Computes a column and filters by it, again and again. Arguments: DATA OUT TABLE STEPS."""

import sys
from pathlib import Path

import polars as pl

data, out, table, steps = sys.argv[1:]
rows = pl.scan_csv(Path(data) / table).with_columns(score=pl.col("c0") + pl.col("c2"))
for n in range(2, int(steps) + 1):
    score = pl.col("score")
    rows = rows.with_columns(score=(score + pl.col("c2") + n) % 1000) if n % 2 else rows.filter(score != n)
rows.sink_csv(Path(out) / "sized.csv")
