"""Receipts of erasures, blocked keys and label rules."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"


def _create(name: str, columns: dict[str, Any], *constraints: Any) -> None:
    op.create_table(
        name,
        *(sa.Column(column, sa.Integer(), nullable=False) for column in ("id", "space_id")),
        *(sa.Column(column, type, nullable=False) for column, type in columns.items()),
        sa.ForeignKeyConstraint(["space_id"], ["spaces.id"], name=op.f(f"fk_{name}_space_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f(f"pk_{name}")),
        *constraints,
        sqlite_autoincrement=True,
    )


def upgrade() -> None:
    text, time, number = sa.Text(), sa.DateTime(), sa.Integer()
    _create("erasures", {"time": time, "by": text, "reference": text, "report": sa.JSON()})
    _create("blocked_keys", {"receipt": number, "column": text, "digest": text, "signature": text})
    _create(
        "label_sets",
        {"name": text, "version": number, "rules": sa.JSON(), "changed_at": time, "changed_by": text},
        sa.UniqueConstraint("space_id", "name", name=op.f("uq_label_sets_space_id_name")),
    )
