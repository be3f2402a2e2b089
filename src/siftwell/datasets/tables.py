"""The tables of datasets, views and tags. docs/datasets.md describes what their JSON columns hold."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, DateTime, Float, Integer, Text, UniqueConstraint

from siftwell.catalog.tables import owner, required, switch, table

datasets = table(
    "datasets",
    owner("space_id", "spaces"),
    required("name", Text),
    required("folder", Text),
    required("created_at", DateTime),
    required("summary", Text),
    required("description", Text),
    required("external_label", Text),
    required("compression", Integer),
    required("single_batch", Boolean),
    Column("max_batches", Integer),
    Column("max_age_days", Integer),
    required("allow_batch_deletion", Boolean),
    required("auto_tag", Boolean),
    switch("odata"),
    switch("auto_refresh"),
    required("schema", JSON),
    Column("waiting", JSON(none_as_null=True)),
    required("last_batch", Integer),
    UniqueConstraint("space_id", "name"),
)

sources = table(
    "sources",
    owner("dataset_id", "datasets"),
    required("name", Text),
    required("external_label", Text),
    required("is_default", Boolean),
    required("settings", JSON),
    required("spellings", JSON),
    Column("position", JSON, nullable=False, server_default="{}"),
    Column("refresh_seconds", Integer),
    Column("refreshed_at", DateTime),
    Column("refresh_error", Text),
    UniqueConstraint("dataset_id", "name"),
    UniqueConstraint("external_label"),
)

batches = table(
    "batches",
    owner("dataset_id", "datasets"),
    required("number", Integer),
    required("loaded_at", DateTime),
    required("rows", BigInteger),
    required("bytes", BigInteger),
    required("content_hash", Text),
    required("stored_as", Text),
    required("layout", JSON),
    Column("source", Text),
    Column("file", Text),
    Column("sheet", Text),
    Column("run", Text),
    Column("step", Text),
    required("awaits_retry", Boolean),
    UniqueConstraint("dataset_id", "number"),
    UniqueConstraint("stored_as"),
)

# A row outlasts its batch, so that of two runs which both read and delete it only one publishes.
processed = table(
    "processed",
    owner("dataset_id", "datasets"),
    required("workflow", Text),
    required("batch", Integer),
    required("run", Text),
    UniqueConstraint("dataset_id", "workflow", "batch"),
)

views = table(
    "views",
    owner("space_id", "spaces"),
    required("name", Text),
    required("summary", Text),
    required("document", Text),
    required("output", Text),
    UniqueConstraint("space_id", "name"),
)

shared_views = table(
    "shared_views",
    owner("view_id", "views"),
    owner("space_id", "spaces"),
    required("name", Text),
    UniqueConstraint("space_id", "name"),
)

tags = table(
    "tags",
    owner("environment_id", "environments"),
    required("name", Text),
    Column("parent", Text),
    required("description", Text),
    UniqueConstraint("environment_id", "name"),
)

trainings = table(
    "trainings",
    owner("environment_id", "environments"),
    required("name", Text),
    required("tag", Text),
    required("fingerprint", JSON),
    required("threshold", Float),
    required("enabled", Boolean),
    UniqueConstraint("environment_id", "name"),
)

# `digest` is a keyed hash of an erased person's key, and `signature` tells which key made it.
blocked_keys = table(
    "blocked_keys",
    owner("space_id", "spaces"),
    required("receipt", Integer),
    required("column", Text),
    required("digest", Text),
    required("signature", Text),
)

label_sets = table(
    "label_sets",
    owner("space_id", "spaces"),
    required("name", Text),
    required("version", Integer),
    required("rules", JSON),
    required("changed_at", DateTime),
    required("changed_by", Text),
    UniqueConstraint("space_id", "name"),
)
