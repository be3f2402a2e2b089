"""How a workflow runs unattended: which version is published, in which queue, and within which limits."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field
from sqlalchemy import ColumnElement, Connection, insert, select, update

from siftwell.access import settings as server_settings
from siftwell.access.confinement import Confinement
from siftwell.access.users import User
from siftwell.automation.tables import plans, queues
from siftwell.catalog import events, names, spaces, workflows
from siftwell.catalog.spaces import SpaceInfo
from siftwell.catalog.tables import workflows as versions
from siftwell.errors import WorkflowError, quoted, raise_all, unknown
from siftwell.runs.preview.models import Model, Parameters
from siftwell.workflow.document import Document
from siftwell.workflow.graph import Workflow
from siftwell.workflow.passwords import refuse_secret_parameters

DEFAULT_QUEUE = "default"

Period = Literal["run", "hour", "day", "week", "month"]

# A saved step carries its own permits, so a schedule needs nobody's rights, and outlasts whoever made it.
_NOBODY = User(0, "Siftwell", "", administrator=False, disabled=False, own_rights=(), rights=(), group_ids=())


class RunSettings(Model):
    queue: str = DEFAULT_QUEUE
    priority: Annotated[int, Field(ge=-100, le=100)] = 0
    """In a queue, the higher goes first."""
    time_limit_minutes: Annotated[float, Field(gt=0, le=7 * 24 * 60)] = 24 * 60
    """Of each attempt."""
    retries: Annotated[int, Field(ge=0, le=10)] = 3
    """After an error for which a retry can help, such as a database that cannot be reached."""
    retry_seconds: Annotated[float, Field(ge=0, le=3600)] = 60
    """The wait before the first retry. Each later one waits twice as long."""
    period: Period = "day"
    """For which the workflows that it relies on must have succeeded. `run` is the same scheduled time."""


@dataclass(frozen=True)
class Plan:
    id: int
    space_id: int
    workflow: str
    published_id: int | None
    settings: RunSettings

    def published(self) -> int:
        """The id of the version."""
        if self.published_id is None:
            hint = "Publish it in the studio, or with `siftwell workflow publish`."
            raise WorkflowError(f"The workflow {quoted(self.workflow)} has no published version.", hint)
        return self.published_id


def where(db: Connection, *conditions: ColumnElement[bool]) -> list[Plan]:
    query = select(plans, versions.c.name).join(versions, versions.c.id == plans.c.workflow_id).where(*conditions)
    return [
        Plan(row.id, row.space_id, row.name, row.published_id, RunSettings(**row.settings))
        for row in db.execute(query.order_by(plans.c.id))
    ]


def get(db: Connection, plan_id: int) -> Plan:
    return where(db, plans.c.id == plan_id)[0]


def of(db: Connection, space: SpaceInfo, workflow: str) -> Plan:
    """It is created if need be."""
    first = version_id(db, space, workflow, 1)
    if not (found := where(db, plans.c.workflow_id == first)):
        db.execute(insert(plans), {"space_id": space.id, "workflow_id": first, "settings": {}})
        found = where(db, plans.c.workflow_id == first)
    return found[0]


def version_id(db: Connection, space: SpaceInfo, workflow: str, version: int | None) -> int:
    saved = workflows.get(db, space, workflow, version)
    query = select(versions.c.id).filter_by(space_id=space.id, name=saved.name, version=saved.version)
    return int(db.execute(query).scalar_one())


def space_of(db: Connection, space_id: int) -> SpaceInfo:
    return next(space for space in spaces.every(db) if space.id == space_id)


def unattended(db: Connection, space_id: int, version_id: int | None = None) -> Confinement:
    author = db.scalar(select(versions.c.saved_by).filter_by(id=version_id))
    return Confinement(_NOBODY, space_id, space_of(db, space_id).path, server_settings.read(db), author=author)


def text(db: Connection, version_id: int) -> str:
    return str(db.scalar(select(versions.c.document).filter_by(id=version_id)))


def require_parameters(db: Connection, plan: Plan, parameters: Parameters) -> None:
    published = document(db, plan.published())
    refuse_secret_parameters(published, parameters)
    known = published.data.get("parameters") or {}
    for name in parameters:
        if name not in known:
            raise unknown("parameter", name, known)


def document(db: Connection, version_id: int) -> Document:
    row = db.execute(select(versions).where(versions.c.id == version_id)).one()
    return Document(row.document, Path(row.name))


def understood(db: Connection, plan: Plan, parameters: Parameters) -> Workflow:
    """Its published version, if nothing is wrong with the settings. No data is looked at."""
    with unattended(db, plan.space_id).in_force():
        workflow = Workflow.of(document(db, plan.published()), parameters)
    refuse_secret_parameters(workflow.document, parameters)
    raise_all(workflow.problems)
    return workflow


def change(db: Connection, plan: Plan, given: RunSettings) -> Plan:
    """Only those that are set in `given` change."""
    changes = given.model_dump(exclude_unset=True, include=set(RunSettings.model_fields))
    if "queue" in changes:
        changes["queue"] = names.get(db, queues, "queue", given.queue).name
    db.execute(update(plans).where(plans.c.id == plan.id), {"settings": plan.settings.model_dump() | changes})
    events.record(db, plan.space_id, "workflow.run_settings_changed", plan.workflow, **changes)
    return get(db, plan.id)
