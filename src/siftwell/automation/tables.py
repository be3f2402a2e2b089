"""The catalog's tables of runs and queries. `server` is the process that answers for one while it is running."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, DateTime, Float, ForeignKey, Index, Integer, Text

from siftwell.catalog.tables import owner, required, table

runs = table(
    "runs",
    owner("space_id", "spaces"),
    Column("workflow_id", Integer, ForeignKey("workflows.id", ondelete="SET NULL"), index=True),
    Column("user_id", Integer, ForeignKey("users.id", ondelete="SET NULL")),
    required("workflow", Text),
    required("version", Integer),
    required("document", Text),
    required("parameters", JSON),
    required("started_by", Text),
    required("status", Text),
    required("publishing", Boolean),
    Column("server", Text),
    Column("progress", Float),
    required("queued_at", DateTime),
    Column("started_at", DateTime),
    Column("seconds", Float),
    required("log", JSON),
    required("scores", JSON),
    required("outcome", JSON),
    Index(None, "space_id", "queued_at"),
)

queries = table(
    "queries",
    owner("space_id", "spaces"),
    owner("user_id", "users"),
    required("query", Text),
    required("status", Text),
    required("server", Text),
    required("started_at", DateTime),
    Column("seconds", Float),
    Column("rows", BigInteger),
    Column("problem", Text),
)
