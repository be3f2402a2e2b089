"""The catalog's tables of runs and of what starts them. `server` is the process that answers for a run or a query."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Text,
    UniqueConstraint,
)

from siftwell.catalog.tables import owner, required, table


def _link(name: str, other: str, on_delete: str = "SET NULL") -> Column[int]:
    return Column(name, Integer, ForeignKey(f"{other}.id", ondelete=on_delete))


workers = table("workers", required("name", Text), required("lease_until", DateTime), UniqueConstraint("name"))

queues = table(
    "queues",
    required("name", Text),
    Column("most_runs", Integer),
    Column("engine", Text, nullable=False, server_default="duckdb"),
    UniqueConstraint("name"),
)

# One for each workflow, whose first version is `workflow_id`.
plans = table(
    "plans",
    owner("space_id", "spaces"),
    owner("workflow_id", "workflows"),
    _link("published_id", "workflows"),
    required("settings", JSON),
    UniqueConstraint("workflow_id"),
)

# A row outlasts the workflow that is needed, so that the other does not quietly start without it.
needs = table("needs", owner("plan_id", "plans"), _link("needed_id", "plans"))

# `last_batch` is the id of the latest batch for which a real-time schedule has queued a run.
schedules = table(
    "schedules",
    owner("plan_id", "plans"),
    required("kind", Text),
    required("enabled", Boolean),
    required("settings", JSON),
    Column("next_at", DateTime),
    required("last_batch", Integer),
)

deadlines = table(
    "deadlines",
    owner("dataset_id", "datasets"),
    required("settings", JSON),
    Column("last_at", DateTime),
    Column("next_at", DateTime),
)

mail_servers = table("mail_servers", required("settings", JSON), Column("sealed", LargeBinary))

# `sealed` holds its secret and its address.
webhooks = table(
    "webhooks",
    owner("space_id", "spaces"),
    required("name", Text),
    required("host", Text),
    required("sealed", LargeBinary),
)

# `last_event` is the id of the latest event that it has looked at.
automations = table(
    "automations",
    owner("space_id", "spaces"),
    required("name", Text),
    required("enabled", Boolean),
    required("settings", JSON),
    _link("plan_id", "plans"),
    required("last_event", Integer),
)

deliveries = table(
    "deliveries",
    owner("automation_id", "automations"),
    required("key", Text),
    required("event", JSON),
    required("status", Text),
    required("attempts", JSON),
    required("created_at", DateTime),
    Column("due_at", DateTime, index=True),
)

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
    _link("plan_id", "plans"),
    _link("schedule_id", "schedules"),
    required("key", Text),  # under which it is published, by whichever attempt gets there
    required("cause", Text),
    required("official", Boolean),  # of the published version, so that it counts for those who rely on it
    required("depth", Integer),  # how many runs have led to it
    required("scheduled_for", DateTime),
    required("zone", Text),
    Column("run_time", DateTime),
    required("intake", JSON),  # the batches that it is told to read
    required("batches", JSON),  # those that it did read
    required("queue", Text),
    required("priority", Integer),
    required("serial", Boolean),  # it waits for its workflow's other runs
    required("refresh", Boolean),
    Column("waiting_for", Text),
    Column("not_before", DateTime),
    required("attempt", Integer),
    required("setbacks", JSON),  # why each earlier attempt ended
    Index(None, "space_id", "queued_at"),
    Index(None, "status"),
    Index(None, "plan_id", "scheduled_for"),
)

# What the runs that are no longer on record add to the metrics, whose counters must never fall.
run_totals = table(
    "run_totals",
    owner("plan_id", "plans"),
    required("status", Text),
    required("runs", BigInteger),
    required("seconds", Float),
    UniqueConstraint("plan_id", "status"),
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
