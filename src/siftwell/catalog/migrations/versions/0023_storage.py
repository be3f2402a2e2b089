"""Where the catalog's files are."""

import sqlalchemy as sa
from alembic import op

from siftwell.home import storage_place

revision = "0023"
down_revision = "0022"


def upgrade() -> None:
    table = op.create_table(
        "storage",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("place", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_storage"),
        sqlite_autoincrement=True,
    )
    op.bulk_insert(table, [{"place": storage_place() if op.get_bind().dialect.name == "postgresql" else ""}])
