"""Ad hoc queries."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_table(
        "queries",
        *(sa.Column(name, sa.Integer(), nullable=False) for name in ("id", "space_id", "user_id")),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("query", "status", "server")),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("seconds", sa.Float()),
        sa.Column("rows", sa.BigInteger()),
        sa.Column("problem", sa.Text()),
        sa.ForeignKeyConstraint(["space_id"], ["spaces.id"], name=op.f("fk_queries_space_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_queries_user_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_queries")),
        sqlite_autoincrement=True,
    )
