# /// script
# requires-python = ">=3.11"
# dependencies = ["polars"]
# ///
"""The e-mail job in Polars, with a pattern for ASCII addresses. Arguments: DATA_DIR OUT_DIR."""

import sys

import polars as pl

data, out = sys.argv[1:]
atom, label = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+", r"[A-Za-z0-9]+(?:-+[A-Za-z0-9]+)*"
valid = pl.col("email").str.contains(rf"^{atom}(?:\.{atom})*@(?:{label}\.)+[A-Za-z]+$")
pl.scan_csv(f"{data}/customers.csv", infer_schema=False).with_columns(email_valid=valid).sink_csv(f"{out}/emails.csv")
