# /// script
# requires-python = ">=3.11"
# dependencies = ["polars"]
# ///
"""Each step's job as hand-written Polars. Arguments: DATA_DIR OUT_DIR STEP.

Cells are read as text, which is the quickest way and keeps them as written; only what is computed with is converted.
"""

import hashlib
import sys

import polars as pl
from polars import col

data, out, step = sys.argv[1:]
MONEY = pl.Decimal(18, 2)


def read(name, **types):
    return pl.scan_csv(f"{data}/steps/{name}.csv", infer_schema=False, schema_overrides=types)


def add_column():
    added = read("orders").with_columns(currency=pl.lit("USD"), batch=pl.lit(7))
    return {"rows": added.select("batch", pl.exclude("batch"))}


def branch():
    orders = read("orders")
    return {"first": orders, "second": orders}


def columns_to_rows():
    # Polars's own unpivot goes column by column; lists keep the order of the rows without a sort.
    names = ["quantity", "unit_price", "status"]
    lists = read("orders").select("order_id", attribute=pl.lit(names), value=pl.concat_list(names))
    return {"rows": lists.explode("attribute", "value")}


def compare():
    old, new = read("orders"), read("revised")
    names = new.collect_schema().names()
    both = old.with_columns(in_old=True).join(
        new.with_columns(in_new=True), on="order_id", how="full", suffix="_new", nulls_equal=True,
        validate="1:1", coalesce=False, maintain_order="right_left",
    )  # fmt: skip
    as_new = [col(f"{name}_new").alias(name) for name in names]
    changes = [pl.when(col(name).ne_missing(col(f"{name}_new"))).then(pl.lit(name)) for name in names[1:]]
    listed = pl.concat_str(changes, separator=", ", ignore_nulls=True)
    changed = (
        both.filter("in_old", "in_new").select(*as_new, changed_columns=listed).filter(col("changed_columns") != "")
    )
    return {
        "added": both.filter(col("in_old").is_null()).select(as_new),
        "removed": both.filter(col("in_new").is_null()).select(names),
        "changed": changed,
    }


def convert():
    converted = read("orders", quantity=pl.Int64, unit_price=MONEY).select(
        col("order_id").alias("id"),
        col("ordered_at").str.to_datetime("%Y-%m-%d %H:%M:%S").dt.strftime("%d.%m.%Y"),
        "quantity",
        "unit_price",
        cancelled=col("status").str.strip_chars().str.to_lowercase() == "cancelled",
    )
    return {"rows": converted}


def distinct():
    return {"rows": read("orders").unique("customer_id", keep="first", maintain_order=True)}


def filter():
    return {"rows": read("orders").filter(col("status") != "cancelled", col("quantity").cast(pl.Int64) > 2)}


def group():
    groups = read("orders", quantity=pl.Int64, unit_price=MONEY, ordered_at=pl.Datetime).group_by("sku")
    revenue = (col("quantity") * col("unit_price")).sum()
    return {"rows": groups.agg(orders=pl.len(), revenue=revenue, latest=col("ordered_at").max()).sort("sku")}


def join():
    return {"rows": read("orders").join(read("customers"), on="customer_id", maintain_order="left_right")}


def lookup():
    rates = read("discounts").unique("code", keep="first").select("code", "rate")
    found = read("orders").join(rates, left_on="discount_code", right_on="code", how="left", maintain_order="left")
    return {"rows": found.with_columns(col("rate").fill_null("NO MATCH"))}


def rows_to_columns():
    orders = read("orders", quantity=pl.Int64).select("customer_id", "status", "quantity").collect()
    statuses = orders["status"].unique(maintain_order=True)
    # Polars's own pivot would give 0 for a sum of no values.
    cells = {status: pl.when(col("status") == status).then("quantity") for status in statuses}
    sums = [pl.when(col(status).count() > 0).then(col(status).sum()).alias(status) for status in statuses]
    return {"rows": orders.lazy().with_columns(**cells).group_by("customer_id", maintain_order=True).agg(sums)}


def sample():
    prime, digest = 2_147_483_579, hashlib.sha256(b"1").digest()
    orders = read("orders").with_row_index("n", 1).with_columns(lot=col("n").cast(pl.Int64))
    for turn in range(3):
        orders = orders.with_columns(col("lot") + (int.from_bytes(digest[4 * turn : 4 * turn + 4]) >> 3))
        orders = orders.with_columns(col("lot") * col("lot") % prime * col("lot") % prime)
    return {"rows": orders.bottom_k(10_000, by="lot").sort("n").drop("n", "lot")}


def sort():
    keys = ["status", col("unit_price").cast(MONEY)]
    return {"rows": read("orders").sort(keys, descending=[False, True], nulls_last=True, maintain_order=True)}


def splice():
    right = read("customers").rename({"customer_id": "customer_id_2"})
    return {"rows": pl.concat([read("orders"), right], how="horizontal")}


def split():
    orders, passes = read("orders"), (col("unit_price").cast(MONEY) >= 100).fill_null(False)
    return {"passing": orders.filter(passes), "failing": orders.filter(~passes)}


def transform():
    changed = read("orders").with_columns(
        col("status").str.to_uppercase(),
        total=col("quantity").cast(pl.Int64) * col("unit_price").cast(MONEY),
        year=col("ordered_at").str.to_datetime("%Y-%m-%d %H:%M:%S").dt.year(),
    )
    return {"rows": changed}


def union():
    parts = [read(name).with_columns(DATA_SOURCE=pl.lit(name)) for name in ("orders", "revised")]
    return {"rows": pl.concat(parts, how="diagonal")}


def validate():
    rules = {
        "id_unique": col("order_id").is_unique(),
        "sku_shape": col("sku").str.contains(r"^SKU-[0-9]{5}$"),
        "few": col("quantity").cast(pl.Int64, strict=False).is_between(1, 8),
        "status_known": col("status").is_in(["shipped", "cancelled", "returned"]),
    }
    failed = pl.concat_str(
        [pl.when(~rule).then(pl.lit(name)) for name, rule in rules.items()], separator=", ", ignore_nulls=True
    )
    return {"failing": read("orders").with_columns(failed_rules=failed).filter(col("failed_rules") != "")}


written = {"datetime_format": "%Y-%m-%d %H:%M:%S", "lazy": True}
pl.collect_all([rows.sink_csv(f"{out}/{step}.{port}.csv", **written) for port, rows in globals()[step]().items()])
