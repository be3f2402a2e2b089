"""Automations: which events each one answers, and how."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field
from sqlalchemy import Connection, Row, delete, insert, select, update

from siftwell.automation import channels, plans
from siftwell.automation.channels import Address
from siftwell.automation.tables import automations
from siftwell.catalog import events, names, workflows
from siftwell.catalog.tables import events as log
from siftwell.errors import WorkflowError
from siftwell.runs.preview.models import Model, Parameters
from siftwell.sql.relation import loosely

EventKind = Literal[
    "run.started",
    "run.succeeded",
    "run.failed",
    "run.stopped",
    "run.cancelled",
    "rules.red",
    "dataset.loaded",
    "dataset.load_failed",
    "dataset.refresh_failed",
    "dataset.schema_changed",
    "dataset.schema_change_waiting",
    "dataset.late",
    "review.loaded",
    "review.approved",
    "review.committed",
    "schedule.missed",
    "schedule.skipped",
    "custom",
]
HEADLINES: dict[EventKind, str] = {
    "run.started": "${subject} has started",
    "run.succeeded": "${subject} has succeeded",
    "run.failed": "${subject} has failed",
    "run.stopped": "A quality gate has stopped ${subject}",
    "run.cancelled": "${subject} was cancelled",
    "rules.red": "The rule group ${group} of ${subject} is red",
    "dataset.loaded": "${subject} has a new batch",
    "dataset.load_failed": "A file could not be loaded into ${subject}",
    "dataset.refresh_failed": "${subject} could not be refreshed",
    "dataset.schema_changed": "The columns of ${subject} have changed",
    "dataset.schema_change_waiting": "A change to the columns of ${subject} waits for a decision",
    "dataset.late": "The file for ${subject} is late",
    "review.loaded": "Rows await review in ${subject}",
    "review.approved": "Rows of ${subject} were approved",
    "review.committed": "Rows of ${subject} were committed",
    "schedule.missed": "The schedule of ${subject} has missed runs",
    "schedule.skipped": "A run of ${subject} was skipped, since another had not ended",
    "custom": "${subject}",
}

_SUBJECTS = {"run": "workflow", "rules": "workflow", "schedule": "workflow", "dataset": "dataset"}
_RENAMINGS = {"workflow.renamed": "workflow", "dataset.edited": "dataset"}

_Line = Annotated[str, Field(max_length=500)]


class AutomationSettings(Model):
    """It has one of `email`, `webhook` and `run`. In its texts, `${name}` is an item of the event."""

    events: Annotated[list[EventKind], Field(min_length=1)]
    about: _Line = ""
    """Only for the workflow, dataset or custom event of this name."""
    email: Annotated[list[Address], Field(max_length=50)] = Field(default_factory=list)
    title: _Line = ""
    """Of the e-mail, if not the usual one."""
    message: Annotated[str, Field(max_length=10_000)] = ""
    """Of the e-mail, if not the list of the event's items."""
    webhook: _Line = ""
    """The name of one that an administrator has set."""
    run: _Line = ""
    """A workflow, whose published version is run."""
    parameters: Parameters = Field(default_factory=dict)
    enabled: bool = True


class AutomationInfo(AutomationSettings):
    name: str


def _subject(kinds: Sequence[str]) -> str | None:
    """What all these events are about, if they agree."""
    subjects = {_SUBJECTS.get(kind.partition(".")[0]) for kind in kinds}
    return subjects.pop() if len(subjects) == 1 else None


def about_after(event: Row[Any], kinds: Sequence[str], about: str) -> str:
    """An automation follows its workflow or dataset to a new name."""
    renamed = _RENAMINGS.get(event.kind)
    if renamed and renamed == _subject(kinds) and loosely(event.details["was"]) == loosely(about):
        return str(event.subject)
    return about


def _info(db: Connection, row: Row[Any]) -> AutomationInfo:
    renamed = {"run": plans.get(db, row.plan_id).workflow} if row.plan_id and row.enabled else {}
    renamed["about"] = row.settings["about"]
    unseen = select(log).where(log.c.space_id == row.space_id, log.c.id > row.last_event, log.c.kind.in_(_RENAMINGS))
    for event in db.execute(unseen.order_by(log.c.id)):
        renamed["about"] = about_after(event, row.settings["events"], renamed["about"])
    return AutomationInfo.model_construct(name=row.name, **row.settings | renamed)


def every(db: Connection, space_id: int) -> list[AutomationInfo]:
    rows = db.execute(select(automations).filter_by(space_id=space_id).order_by(automations.c.name)).all()
    return [_info(db, row) for row in rows]


def row_of(db: Connection, space_id: int, name: str) -> Row[Any]:
    return names.get(db, automations, "automation", name, automations.c.space_id == space_id)


def get(db: Connection, space_id: int, name: str) -> AutomationInfo:
    return _info(db, row_of(db, space_id, name))


def save(db: Connection, space_id: int, name: str, settings: AutomationSettings, *, new: bool) -> AutomationInfo:
    """It answers only the events from now on."""
    if sum(map(bool, [settings.email, settings.webhook, settings.run])) != 1:
        raise WorkflowError("An automation does one thing: send an e-mail, call a webhook or run a workflow.")
    values: dict[str, object] = {
        "enabled": settings.enabled,
        "settings": settings.model_dump(include=set(AutomationSettings.model_fields)),
    }
    if settings.enabled or new:  # one that has come to be wrong can still be turned off
        values["plan_id"] = _target(db, space_id, settings)
    from_now = {"last_event": events.last_id(db)}
    if new:
        name = names.unused(db, automations, "automation", name, automations.c.space_id == space_id)
        db.execute(insert(automations), {"space_id": space_id, "name": name, **values, **from_now})
    else:
        before = row_of(db, space_id, name)
        db.execute(update(automations).filter_by(id=before.id), values | ({} if before.enabled else from_now))
    row = row_of(db, space_id, name)
    events.record(db, space_id, "automation.saved", row.name, email=settings.email, enabled=settings.enabled)
    return _info(db, row)


def _target(db: Connection, space_id: int, settings: AutomationSettings) -> int | None:
    """Refuses what could never be delivered. Gives the plan of the workflow to run, if there is one."""
    if settings.email and not channels.mail_server(db):
        raise WorkflowError(
            "No mail server is set.", "An administrator sets it in the studio, or with `siftwell mail set`."
        )
    if settings.about and _subject(settings.events) == "workflow":  # a dataset may come with its first load
        workflows.get(db, plans.space_of(db, space_id), settings.about)
    if settings.webhook:
        channels.webhook(db, space_id, settings.webhook)
    if not settings.run:
        return None
    plan = plans.of(db, plans.space_of(db, space_id), settings.run)
    if any("${" in str(value) for value in settings.parameters.values()):
        plans.require_parameters(db, plan, settings.parameters)  # their values are known only with the event
    else:
        plans.understood(db, plan, settings.parameters)
    return plan.id


def remove(db: Connection, space_id: int, name: str) -> None:
    """With its deliveries."""
    row = row_of(db, space_id, name)
    db.execute(delete(automations).filter_by(id=row.id))
    events.record(db, space_id, "automation.deleted", row.name)
