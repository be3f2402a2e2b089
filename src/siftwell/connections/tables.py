"""The catalog's tables about what has been read from external systems."""

from sqlalchemy import JSON, DateTime, Text, UniqueConstraint

from siftwell.catalog.tables import owner, required, table

# How far a workflow's step, or a dataset's source, has read a table or a query.
watermarks = table(
    "watermarks",
    owner("space_id", "spaces"),
    required("reader", Text),
    required("origin", Text),
    required("value", JSON),
    required("changed_at", DateTime),
    UniqueConstraint("space_id", "reader", "origin"),
)
