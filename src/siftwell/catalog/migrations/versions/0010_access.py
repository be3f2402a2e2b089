"""Users, groups, roles, tokens, encryption keys and the server's settings."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0002"

_HOLDER = {"user_id": "users", "group_id": "groups"}
_EXPOSED = {"view_id": "views", "shared_view_id": "shared_views", "workflow_id": "workflows"}
_OPTIONAL = {"exposures": [*_EXPOSED], "roles": [*_HOLDER], "key_grants": [*_HOLDER], "tokens": ["name", "expires_at"]}


def _create(name: str, owners: dict[str, str], columns: dict[str, Any], *unique: str) -> None:
    types = {"id": sa.Integer(), **dict.fromkeys(owners, sa.Integer()), **columns}
    op.create_table(
        name,
        *(sa.Column(column, type, nullable=column in _OPTIONAL.get(name, ())) for column, type in types.items()),
        *(
            sa.ForeignKeyConstraint([column], [f"{table}.id"], name=op.f(f"fk_{name}_{column}"), ondelete="CASCADE")
            for column, table in owners.items()
        ),
        sa.PrimaryKeyConstraint("id", name=op.f(f"pk_{name}")),
        *([sa.UniqueConstraint(*unique, name=op.f(f"uq_{name}_{'_'.join(unique)}"))] if unique else []),
        sqlite_autoincrement=True,
    )


def upgrade() -> None:
    text, time, flag, json = sa.Text(), sa.DateTime(), sa.Boolean(), sa.JSON()
    user = {"name": text, "full_name": text, "password_hash": text, "administrator": flag, "disabled": flag}
    _create("users", {}, {**user, "rights": json}, "name")
    _create("groups", {}, {"name": text, "rights": json}, "name")
    _create("group_members", _HOLDER, {}, "group_id", "user_id")
    _create("roles", {"space_id": "spaces", **_HOLDER}, {"role": text})
    _create("exposures", {"space_id": "spaces", **_EXPOSED}, {})
    token = {"name": text, "digest": text, "created_at": time, "expires_at": time}
    _create("tokens", {"user_id": "users"}, token, "digest")
    key = {"name": text, "description": text, "kind": text, "sealed": sa.LargeBinary(), "changed_at": time}
    _create("encryption_keys", {"environment_id": "environments"}, key, "environment_id", "name")
    _create("key_grants", {"key_id": "encryption_keys", **_HOLDER}, {})
    _create("key_pins", {"key_id": "encryption_keys", "space_id": "spaces"}, {"use": text})
    _create("approved_scripts", {"space_id": "spaces"}, {"digest": text}, "space_id", "digest")
    _create("settings", {}, {"name": text, "value": json}, "name")
