"""The catalog's own tables. A package above adds its tables to the same `metadata`, and a migration here."""

from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    ForeignKey,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    false,
)

# With names that are the same on every database, a later migration can change a constraint.
metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


def required(name: str, type: Any) -> Column[Any]:
    return Column(name, type, nullable=False)


def switch(name: str) -> Column[bool]:
    """Off, until it is turned on."""
    return Column(name, Boolean, nullable=False, server_default=false())


def owner(name: str, table: str) -> Column[int]:
    """The row that this one belongs to, and is deleted with."""
    return Column(name, Integer, ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=False)


def table(name: str, *parts: Any) -> Table:
    """With an `id` that is never used twice."""
    return Table(name, metadata, Column("id", Integer, primary_key=True), *parts, sqlite_autoincrement=True)


environments = table("environments", required("name", Text), required("description", Text), UniqueConstraint("name"))

spaces = table(
    "spaces",
    owner("environment_id", "environments"),
    required("name", Text),
    required("description", Text),
    switch("odata"),
    UniqueConstraint("environment_id", "name"),
)

workflows = table(
    "workflows",
    owner("space_id", "spaces"),
    required("name", Text),
    required("version", Integer),
    required("document", Text),
    required("saved_at", DateTime),
    Column("saved_by", Text, nullable=False, server_default=""),
    Column("folder", Text, nullable=False, server_default=""),
    Column("tracked_as", Text),  # if not by its name: a renamed workflow keeps its place in batches and tables
    UniqueConstraint("space_id", "name", "version"),
)

events = table(
    "events",
    Column("space_id", Integer, ForeignKey("spaces.id", ondelete="SET NULL"), index=True),
    required("time", DateTime),
    required("kind", Text),
    required("subject", Text),
    required("details", JSON),
)

# The object store that has the files which a catalog on PostgreSQL names; empty if the home has them.
storage = table("storage", required("place", Text))

# The runs whose changes are in, so that finishing one that was cut short never repeats them.
publications = table("publications", required("run", Text), required("time", DateTime), UniqueConstraint("run"))
