"""The name under which a renamed workflow keeps its place."""

import sqlalchemy as sa
from alembic import op

revision = "0023"
down_revision = "0022"


def upgrade() -> None:
    op.add_column("workflows", sa.Column("tracked_as", sa.Text()))
