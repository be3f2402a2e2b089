"""The catalog's tables for duplicate stores. Their records are in files."""

from sqlalchemy import JSON, BigInteger, Boolean, DateTime, Integer, Text, UniqueConstraint

from siftwell.catalog.tables import owner, required, table

stores = table(
    "duplicate_stores",
    owner("space_id", "spaces"),
    required("name", Text),
    required("folder", Text),
    required("version", Integer),
    required("manifest", JSON),
    UniqueConstraint("space_id", "name"),
)

revisions = table(
    "duplicate_revisions",
    owner("store_id", "duplicate_stores"),
    required("version", Integer),
    required("key", Text),  # of the run, so that finishing one that was cut short never repeats it
    required("time", DateTime),
    UniqueConstraint("store_id", "version"),
)

changes = table(
    "duplicate_changes",
    owner("store_id", "duplicate_stores"),
    required("version", Integer),
    required("change", Text),
    required("old_cluster_id", BigInteger),
    required("new_cluster_id", BigInteger),
    required("records", BigInteger),
)

decisions = table(
    "duplicate_decisions",
    owner("store_id", "duplicate_stores"),
    required("left_source", Text),
    required("left_id", Text),
    required("right_source", Text),
    required("right_id", Text),
    required("same", Boolean),
    required("decided_by", Text),  # empty if it was not through the server
    required("time", DateTime),
)
