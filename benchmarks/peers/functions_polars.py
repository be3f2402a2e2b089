# /// script
# requires-python = ">=3.11"
# dependencies = ["polars"]
# ///
"""The functions job as hand-written Polars. Arguments: DATA_DIR OUT_DIR."""

import sys

import polars as pl

data, out = sys.argv[1:]
folded = pl.col("street").str.normalize("NFD").str.to_lowercase().str.replace_all(r"[^\pL\pN\s]+", "")
postcode = pl.col("postcode").str.replace_all(r"\p{Lu}", "A").str.replace_all(r"\p{Ll}", "a")
pl.scan_csv(f"{data}/customers.csv", infer_schema=False).select(
    "customer_id",
    place=pl.col("city").str.replace_all(r"\s+", " ").str.strip_chars().str.to_uppercase(),
    dialled=pl.col("phone").str.replace_all(r"[^0-9]+", "").replace("", None),
    street_key=folded.str.extract_all(r"\S+").list.unique().list.sort().list.join(" ").replace("", None),
    postcode_format=postcode.str.replace_all("[0-9]", "9"),
    domain=pl.col("email").str.splitn("@", 2).struct.field("field_1").str.to_lowercase(),
    previous=pl.col("customer_id").shift().over("segment"),
).sink_csv(f"{out}/functions.csv")
