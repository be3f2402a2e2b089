"""The catalog's tables of users, rights, keys and settings."""

from typing import Any

from sqlalchemy import JSON, Boolean, Column, DateTime, ForeignKey, Integer, LargeBinary, Text, UniqueConstraint

from siftwell.catalog.tables import owner, required, table


def _one_of(*kinds: str) -> list[Column[Any]]:
    """The row belongs to one row of one of these tables."""
    return [Column(f"{kind}_id", Integer, ForeignKey(f"{kind}s.id", ondelete="CASCADE")) for kind in kinds]


users = table(
    "users",
    required("name", Text),
    required("full_name", Text),
    required("password_hash", Text),
    required("administrator", Boolean),
    required("disabled", Boolean),
    required("rights", JSON),
    UniqueConstraint("name"),
)

groups = table("groups", required("name", Text), required("rights", JSON), UniqueConstraint("name"))

group_members = table(
    "group_members", owner("group_id", "groups"), owner("user_id", "users"), UniqueConstraint("group_id", "user_id")
)

roles = table("roles", owner("space_id", "spaces"), *_one_of("user", "group"), required("role", Text))

exposures = table("exposures", owner("space_id", "spaces"), *_one_of("view", "shared_view", "workflow"))

# An API key has a name, and a browser's session has none.
tokens = table(
    "tokens",
    owner("user_id", "users"),
    Column("name", Text),
    required("digest", Text),
    required("created_at", DateTime),
    Column("expires_at", DateTime),
    UniqueConstraint("digest"),
)

encryption_keys = table(
    "encryption_keys",
    owner("environment_id", "environments"),
    required("name", Text),
    required("description", Text),
    required("kind", Text),
    required("sealed", LargeBinary),
    required("changed_at", DateTime),
    UniqueConstraint("environment_id", "name"),
)

key_grants = table("key_grants", owner("key_id", "encryption_keys"), *_one_of("user", "group"))

# `use` is a digest of the place where the key is pinned, and `label` names that place for people.
key_pins = table(
    "key_pins",
    owner("key_id", "encryption_keys"),
    owner("space_id", "spaces"),
    required("use", Text),
    Column("label", Text, nullable=False, server_default=""),
)

# `credentials` has the names of what `sealed` holds.
systems = table(
    "systems",
    owner("environment_id", "environments"),
    required("name", Text),
    required("description", Text),
    required("kind", Text),
    required("settings", JSON),
    required("credentials", JSON),
    Column("sealed", LargeBinary),
    required("changed_at", DateTime),
    UniqueConstraint("environment_id", "name"),
)

system_grants = table("system_grants", owner("system_id", "systems"), *_one_of("user", "group"))

# `use` is a digest of a step that this user, or the command line, has saved.
system_pins = table(
    "system_pins", owner("system_id", "systems"), owner("space_id", "spaces"), *_one_of("user"), required("use", Text)
)

# Digests of the scripts that someone with the right has saved in a space.
approved_scripts = table(
    "approved_scripts", owner("space_id", "spaces"), required("digest", Text), UniqueConstraint("space_id", "digest")
)

settings = table("settings", required("name", Text), required("value", JSON), UniqueConstraint("name"))
