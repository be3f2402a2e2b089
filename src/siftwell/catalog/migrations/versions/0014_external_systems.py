"""External systems, their grants, and how far each workflow has read their tables."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

_OPTIONAL = {"sealed", "user_id", "group_id"}


def _create(name: str, owners: dict[str, str], columns: dict[str, Any], *unique: str) -> None:
    types = {"id": sa.Integer(), **dict.fromkeys(owners, sa.Integer()), **columns}
    op.create_table(
        name,
        *(sa.Column(column, type, nullable=column in _OPTIONAL) for column, type in types.items()),
        *(
            sa.ForeignKeyConstraint([column], [f"{table}.id"], name=op.f(f"fk_{name}_{column}"), ondelete="CASCADE")
            for column, table in owners.items()
        ),
        sa.PrimaryKeyConstraint("id", name=op.f(f"pk_{name}")),
        *([sa.UniqueConstraint(*unique, name=op.f(f"uq_{name}_{'_'.join(unique)}"))] if unique else []),
        sqlite_autoincrement=True,
    )


def upgrade() -> None:
    text, time, json = sa.Text(), sa.DateTime(), sa.JSON()
    about = {"name": text, "description": text, "kind": text, "settings": json, "credentials": json}
    system = {**about, "sealed": sa.LargeBinary(), "changed_at": time}
    _create("systems", {"environment_id": "environments"}, system, "environment_id", "name")
    _create("system_grants", {"system_id": "systems", "user_id": "users", "group_id": "groups"}, {})
    _create("system_pins", {"system_id": "systems", "space_id": "spaces", "user_id": "users"}, {"use": text})
    watermark = {"reader": text, "origin": text, "value": json, "changed_at": time}
    _create("watermarks", {"space_id": "spaces"}, watermark, "space_id", "reader", "origin")
