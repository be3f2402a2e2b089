"""The engine of a queue's runs."""

import sqlalchemy as sa
from alembic import op

revision = "0024"
down_revision = "0023"


def upgrade() -> None:
    op.add_column("queues", sa.Column("engine", sa.Text(), nullable=False, server_default="duckdb"))
