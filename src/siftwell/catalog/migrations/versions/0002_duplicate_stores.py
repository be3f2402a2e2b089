"""Duplicate stores, with their revisions, merges and splits, and decisions."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _create(name: str, owner: str, owners: str, columns: dict[str, Any], unique: tuple[str, ...] = ()) -> None:
    op.create_table(
        name,
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column(owner, sa.Integer(), nullable=False),
        *(sa.Column(column, type, nullable=False) for column, type in columns.items()),
        sa.ForeignKeyConstraint([owner], [f"{owners}.id"], name=op.f(f"fk_{name}_{owner}"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f(f"pk_{name}")),
        *([sa.UniqueConstraint(*unique, name=op.f(f"uq_{name}_{'_'.join(unique)}"))] if unique else []),
        sqlite_autoincrement=True,
    )


def upgrade() -> None:
    store = {"name": sa.Text(), "folder": sa.Text(), "version": sa.Integer(), "manifest": sa.JSON()}
    _create("duplicate_stores", "space_id", "spaces", store, ("space_id", "name"))
    revision = {"version": sa.Integer(), "key": sa.Text(), "time": sa.DateTime()}
    _create("duplicate_revisions", "store_id", "duplicate_stores", revision, ("store_id", "version"))
    moved = dict.fromkeys(["old_cluster_id", "new_cluster_id", "records"], sa.BigInteger())
    _create(
        "duplicate_changes", "store_id", "duplicate_stores", {"version": sa.Integer(), "change": sa.Text(), **moved}
    )
    ends = dict.fromkeys(["left_source", "left_id", "right_source", "right_id"], sa.Text())
    made = {"same": sa.Boolean(), "decided_by": sa.Text(), "time": sa.DateTime()}
    _create("duplicate_decisions", "store_id", "duplicate_stores", {**ends, **made})
