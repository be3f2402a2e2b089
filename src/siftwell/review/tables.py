"""The catalog's tables for review. Each set's rows are in a table of their own, which `storage` makes."""

from typing import Any

from sqlalchemy import JSON, BigInteger, Boolean, Column, DateTime, ForeignKey, Index, Integer, Text, UniqueConstraint

from siftwell.access import tables as _users_and_groups  # noqa: F401  (members refer to them)
from siftwell.catalog.tables import owner, required, table


def _of_set() -> Column[int]:
    return owner("set_id", "review_sets")


def _indexes(name: str, *columns: tuple[str, ...]) -> list[Any]:
    """PostgreSQL's usual index refuses a long value, so that of a key is a hash."""
    hashed: dict[str, Any] = {"postgresql_using": "hash"}
    return [Index(f"ix_{name}_{'_'.join(one)}", *one, **(hashed if one == ("key",) else {})) for one in columns]


sets = table(
    "review_sets",
    owner("space_id", "spaces"),
    required("name", Text),
    required("first_name", Text),  # by which a workflow may still know it
    required("code", Text),
    required("definition", JSON),
    required("revision", Integer),
    required("disabled", Boolean),
    required("columns_made", Integer),
    required("rows_made", BigInteger),
    required("counts", JSON),
    required("last_change", Integer),
    Column("last_load", JSON),
    UniqueConstraint("space_id", "code"),
)

members = table(
    "review_members",
    _of_set(),
    Column("user_id", Integer, ForeignKey("users.id", ondelete="CASCADE")),
    Column("group_id", Integer, ForeignKey("groups.id", ondelete="CASCADE")),
    required("role", Text),
)

rulebooks = table("review_rulebooks", _of_set(), required("rules", Text))

# One thing that somebody did, to any number of rows. Its id becomes the version of those rows.
changes = table(
    "review_changes",
    _of_set(),
    required("time", DateTime),
    required("by", Text),
    required("action", Text),
    *_indexes("review_changes", ("set_id",)),
)

history = table(
    "review_history",
    _of_set(),
    required("change", Integer),
    required("row", BigInteger),
    Column("column", Integer),
    Column("old", Text),
    Column("new", Text),
    Column("reason", Text),
    *_indexes("review_history", ("set_id", "row"), ("change",)),
)

# Without a column, it is a deletion. `twin` tells the row from others of its key.
corrections = table(
    "review_corrections",
    _of_set(),
    required("row", BigInteger),
    required("key", Text),
    Column("column", Integer),
    Column("wrong", Text),
    Column("right", Text),
    Column("twin", Text),
    required("by", Text),
    required("time", DateTime),
    *_indexes("review_corrections", ("set_id", "row")),
)

exceptions = table(
    "review_exceptions",
    _of_set(),
    required("key", Text),
    required("rule", Text),
    required("reason", Text),
    required("until", DateTime),
    required("by", Text),
    required("time", DateTime),
    *_indexes("review_exceptions", ("key",)),
)

# Digests of a purged row as it was sent and as it was approved, so that it is not reviewed again.
purged = table(
    "review_purged",
    _of_set(),
    required("key", Text),
    Column("new_key", Text),
    required("sent", Text),
    required("approved", Text),
    *_indexes("review_purged", ("key",)),
)

issues = table(
    "review_issues",
    _of_set(),
    required("key", Text),
    required("rule", Text),
    required("message", Text),
    required("status", Text),
    Column("owner", Text),
    required("first_seen", DateTime),
    required("last_seen", DateTime),
    *_indexes("review_issues", ("set_id", "status"), ("key",)),
)

comments = table(
    "review_comments",
    owner("issue_id", "review_issues"),
    required("by", Text),
    required("time", DateTime),
    required("text", Text),
    *_indexes("review_comments", ("issue_id",)),
)
