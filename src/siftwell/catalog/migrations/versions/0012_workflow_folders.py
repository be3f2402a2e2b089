"""The folder of a workflow, and who saved each version."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0010"


def upgrade() -> None:
    for name in ("saved_by", "folder"):
        op.add_column("workflows", sa.Column(name, sa.Text(), nullable=False, server_default=""))
