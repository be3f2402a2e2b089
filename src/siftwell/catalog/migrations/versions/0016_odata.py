"""Which datasets and spaces are published through OData."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    for table in ("datasets", "spaces"):
        op.add_column(table, sa.Column("odata", sa.Boolean(), nullable=False, server_default=sa.false()))
