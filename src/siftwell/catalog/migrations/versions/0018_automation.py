"""Runs, schedules, queues, dependencies and automations."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"

_TEXT, _TIME, _NUMBER, _FLAG, _JSON = sa.Text(), sa.DateTime(), sa.Integer(), sa.Boolean(), sa.JSON()


def _create(
    name: str, links: dict[str, str], required: dict[str, Any], optional: dict[str, Any], unique: str | None = None
) -> sa.Table:
    """A row is deleted with what it links to, unless that link is optional."""
    required = {"id": _NUMBER, **{column: _NUMBER for column in links if column not in optional}, **required}
    return op.create_table(
        name,
        *(sa.Column(column, type, nullable=False) for column, type in required.items()),
        *(sa.Column(column, type) for column, type in optional.items()),
        *(
            sa.ForeignKeyConstraint(
                [column],
                [f"{table}.id"],
                name=op.f(f"fk_{name}_{column}"),
                ondelete="SET NULL" if column in optional else "CASCADE",
            )
            for column, table in links.items()
        ),
        *([sa.UniqueConstraint(unique, name=op.f(f"uq_{name}_{unique}"))] if unique else []),
        sa.PrimaryKeyConstraint("id", name=op.f(f"pk_{name}")),
        sqlite_autoincrement=True,
    )


def upgrade() -> None:
    space, plan, named, settings = {"space_id": "spaces"}, {"plan_id": "plans"}, {"name": _TEXT}, {"settings": _JSON}
    _create("workers", {}, {**named, "lease_until": _TIME}, {}, "name")
    op.bulk_insert(_create("queues", {}, named, {"most_runs": _NUMBER}, "name"), [{"name": "default"}])
    versions = {"workflow_id": "workflows", "published_id": "workflows"}
    _create("plans", space | versions, settings, {"published_id": _NUMBER}, "workflow_id")
    _create("needs", {**plan, "needed_id": "plans"}, {}, {"needed_id": _NUMBER})
    _create("schedules", plan, {"kind": _TEXT, "enabled": _FLAG, **settings, "last_batch": _NUMBER}, {"next_at": _TIME})
    _create("deadlines", {"dataset_id": "datasets"}, settings, {"last_at": _TIME, "next_at": _TIME})
    _create("mail_servers", {}, settings, {"sealed": sa.LargeBinary()})
    _create("webhooks", space, {**named, "host": _TEXT, "sealed": sa.LargeBinary()}, {})
    answering = {**named, "enabled": _FLAG, **settings, "last_event": _NUMBER}
    _create("automations", space | plan, answering, {"plan_id": _NUMBER})
    sent = {"key": _TEXT, "event": _JSON, "status": _TEXT, "attempts": _JSON, "created_at": _TIME}
    _create("deliveries", {"automation_id": "automations"}, sent, {"due_at": _TIME})
    op.create_index(op.f("ix_deliveries_due_at"), "deliveries", ["due_at"])

    links = {**space, "workflow_id": "workflows", "user_id": "users", **plan, "schedule_id": "schedules"}
    required = {
        **dict.fromkeys(["workflow", "document", "started_by", "status", "key", "cause", "zone", "queue"], _TEXT),
        **dict.fromkeys(["parameters", "log", "scores", "outcome", "intake", "batches", "setbacks"], _JSON),
        **dict.fromkeys(["version", "depth", "priority", "attempt"], _NUMBER),
        **dict.fromkeys(["publishing", "official", "serial", "refresh"], _FLAG),
        **dict.fromkeys(["queued_at", "scheduled_for"], _TIME),
    }
    optional = {
        **dict.fromkeys(["workflow_id", "user_id", "plan_id", "schedule_id"], _NUMBER),
        **dict.fromkeys(["server", "waiting_for"], _TEXT),
        **dict.fromkeys(["started_at", "run_time", "not_before"], _TIME),
        **dict.fromkeys(["progress", "seconds"], sa.Float()),
    }
    _create("runs", links, required, optional)
    for columns in (["workflow_id"], ["status"], ["space_id", "queued_at"], ["plan_id", "scheduled_for"]):
        op.create_index(op.f(f"ix_runs_{'_'.join(columns)}"), "runs", columns)
