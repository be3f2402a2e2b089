"""Review sets, with their members, history, corrections, exceptions and issues."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"

_SET = {"set_id": "review_sets"}
_OPTIONAL = set("last_load user_id group_id column old new wrong right twin new_key owner".split())  # noqa: SIM905


def _create(name: str, owners: dict[str, str], columns: dict[str, Any], *indexes: tuple[str, ...]) -> None:
    optional = _OPTIONAL | ({"reason"} if name == "review_history" else set())
    types = {"id": sa.Integer(), **dict.fromkeys(owners, sa.Integer()), **columns}
    unique = sa.UniqueConstraint("space_id", "code", name=op.f("uq_review_sets_space_id_code"))
    op.create_table(
        name,
        *(sa.Column(column, type, nullable=column in optional) for column, type in types.items()),
        *(
            sa.ForeignKeyConstraint([column], [f"{table}.id"], name=op.f(f"fk_{name}_{column}"), ondelete="CASCADE")
            for column, table in owners.items()
        ),
        sa.PrimaryKeyConstraint("id", name=op.f(f"pk_{name}")),
        *([unique] if "code" in columns else []),
        sqlite_autoincrement=True,
    )
    for index in indexes:
        kind: dict[str, Any] = {"postgresql_using": "hash"} if index == ("key",) else {}
        op.create_index(f"ix_{name}_{'_'.join(index)}", name, list(index), **kind)


def upgrade() -> None:
    text, time, json, number, large = sa.Text(), sa.DateTime(), sa.JSON(), sa.Integer(), sa.BigInteger()
    signed = {"by": text, "time": time}
    named: dict[str, Any] = dict.fromkeys(["name", "first_name", "code"], text)
    named |= {"definition": json, "revision": number, "disabled": sa.Boolean()}
    state = {"columns_made": number, "rows_made": large, "counts": json, "last_change": number, "last_load": json}
    _create("review_sets", {"space_id": "spaces"}, named | state)
    _create("review_members", {**_SET, "user_id": "users", "group_id": "groups"}, {"role": text})
    _create("review_rulebooks", _SET, {"rules": text})
    _create("review_changes", _SET, {**signed, "action": text}, ("set_id",))
    entry = {"change": number, "row": large, "column": number, "old": text, "new": text, "reason": text}
    _create("review_history", _SET, entry, ("set_id", "row"), ("change",))
    correction = {"row": large, "key": text, "column": number, "wrong": text, "right": text, "twin": text}
    _create("review_corrections", _SET, correction | signed, ("set_id", "row"))
    _create("review_exceptions", _SET, {"key": text, "rule": text, "reason": text, "until": time, **signed}, ("key",))
    _create("review_purged", _SET, dict.fromkeys(["key", "new_key", "sent", "approved"], text), ("key",))
    issue = dict.fromkeys(["key", "rule", "message", "status", "owner"], text)
    _create("review_issues", _SET, {**issue, "first_seen": time, "last_seen": time}, ("set_id", "status"), ("key",))
    _create("review_comments", {"issue_id": "review_issues"}, {**signed, "text": text}, ("issue_id",))
