"""What a key is pinned to, in words."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.add_column("key_pins", sa.Column("label", sa.Text(), nullable=False, server_default=""))
