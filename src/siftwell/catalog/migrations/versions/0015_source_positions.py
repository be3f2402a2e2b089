"""How far each source of a dataset has been read."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.add_column("sources", sa.Column("position", sa.JSON(), nullable=False, server_default="{}"))
