"""The catalog's table of receipts."""

from sqlalchemy import JSON, DateTime, Text

from siftwell.catalog.tables import owner, required, table

erasures = table(
    "erasures",
    owner("space_id", "spaces"),
    required("time", DateTime),
    required("by", Text),
    required("reference", Text),
    required("report", JSON),
)
