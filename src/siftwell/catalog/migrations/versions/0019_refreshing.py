"""Which datasets runs may refresh, which sources refresh themselves, and how that last went."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    op.add_column("datasets", sa.Column("auto_refresh", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("sources", sa.Column("refresh_seconds", sa.Integer()))
    op.add_column("sources", sa.Column("refreshed_at", sa.DateTime()))
    op.add_column("sources", sa.Column("refresh_error", sa.Text()))
