"""Runs and ad hoc queries."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def _create(name: str, owners: dict[str, str], required: dict[str, Any], optional: dict[str, Any]) -> None:
    """A row is deleted with an owner that it requires, and outlives any other."""
    op.create_table(
        name,
        *(sa.Column(column, type, nullable=False) for column, type in {"id": sa.Integer(), **required}.items()),
        *(sa.Column(column, type) for column, type in optional.items()),
        *(
            sa.ForeignKeyConstraint(
                [column],
                [f"{table}.id"],
                name=op.f(f"fk_{name}_{column}"),
                ondelete="CASCADE" if column in required else "SET NULL",
            )
            for column, table in owners.items()
        ),
        sa.PrimaryKeyConstraint("id", name=op.f(f"pk_{name}")),
        sqlite_autoincrement=True,
    )


def upgrade() -> None:
    text, time, number, share = sa.Text(), sa.DateTime(), sa.Integer(), sa.Float()
    owners = {"space_id": "spaces", "user_id": "users"}
    run = {"space_id": number, "version": number, "publishing": sa.Boolean(), "queued_at": time}
    texts = dict.fromkeys(["workflow", "document", "started_by", "status"], text)
    records = dict.fromkeys(["parameters", "log", "scores", "outcome"], sa.JSON())
    later = {"workflow_id": number, "user_id": number, "server": text, "progress": share, "started_at": time}
    _create("runs", {**owners, "workflow_id": "workflows"}, {**run, **texts, **records}, {**later, "seconds": share})
    op.create_index(op.f("ix_runs_workflow_id"), "runs", ["workflow_id"])
    op.create_index(op.f("ix_runs_space_id_queued_at"), "runs", ["space_id", "queued_at"])
    query = {"space_id": number, "user_id": number, "query": text, "status": text, "server": text, "started_at": time}
    _create("queries", owners, query, {"seconds": share, "rows": sa.BigInteger(), "problem": text})
