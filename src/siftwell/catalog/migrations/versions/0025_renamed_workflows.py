"""The name under which a renamed workflow keeps its place."""

import sqlalchemy as sa
from alembic import op

revision = "0025"
down_revision = "0024"


def upgrade() -> None:
    op.add_column("workflows", sa.Column("tracked_as", sa.Text()))
