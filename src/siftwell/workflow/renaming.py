"""Gives a saved workflow another name, in all that knows it by its name."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from sqlalchemy import JSON, Connection, column, select, table, update

from siftwell.catalog import database, spaces, workflows
from siftwell.catalog.spaces import SpaceInfo
from siftwell.catalog.workflows import SavedWorkflow
from siftwell.errors import WorkflowError, quoted
from siftwell.sql.relation import loosely
from siftwell.steps.context import Stored
from siftwell.workflow.document import Document

# Their package lies above this one.
_runs = table("runs", column("space_id"), column("workflow"), column("workflow_id"))
_plans = table("plans", column("space_id"), column("published_id"))
_versions = table("workflows", column("id"), column("name"), column("document"))
_automations = table("automations", column("id"), column("space_id"), column("settings", JSON))


def lasting_key(space: str, name: str, id: int | None = None) -> str:
    """Under which its processed batches, watermarks and deliveries are recorded, whatever it is called later."""
    with database.reading() as db:
        name = db.scalar(select(_versions.c.name).filter_by(id=id)) or name
        return Stored(name, "", space, tracked_as=workflows.tracked_as(db, spaces.get(db, space), name)).key


def rename(db: Connection, space: SpaceInfo, name: str, new_name: str) -> SavedWorkflow:
    old = workflows.get(db, space, name).name
    if loosely(new_name) != loosely(old) and (users := _users_of(db, space, old)):
        hint = "Take the `workflow` step out of those first, also in their published versions."
        raise WorkflowError(f"The workflow {quoted(old)} is used by {', '.join(map(quoted, users))}.", hint)
    renamed = workflows.rename(db, space, old, new_name)
    own_runs = update(_runs).filter_by(space_id=space.id, workflow=old).where(_runs.c.workflow_id.is_not(None))
    db.execute(own_runs.values(workflow=renamed.name))
    for id, settings in db.execute(
        select(_automations.c.id, _automations.c.settings).filter_by(space_id=space.id)
    ).all():
        if changed := _following(settings, old, renamed.name):
            db.execute(update(_automations).filter_by(id=id).values(settings=settings | changed))
    return renamed


def _users_of(db: Connection, space: SpaceInfo, name: str) -> list[str]:
    published = select(_plans.c.published_id).filter_by(space_id=space.id)
    texts = [(one.name, one.document) for one in workflows.every(db, space)]
    texts += [(row.name, row.document) for row in db.execute(select(_versions).where(_versions.c.id.in_(published)))]
    return sorted({user for user, text in texts if _uses(Document(text, Path(user)).data, name)})


def _uses(data: object, name: str) -> bool:
    steps = data.get("steps") if isinstance(data, dict) else None
    return isinstance(steps, dict) and any(
        isinstance(step, dict) and step.get("type") == "workflow" and loosely(str(step.get("name"))) == loosely(name)
        for step in steps.values()
    )


def _following(automation: dict[str, Any], old: str, new: str) -> dict[str, str]:
    """`about` may also be the name of a dataset, or of an event."""
    of_runs = any(event.startswith(("run.", "rules.", "schedule.")) for event in automation["events"])
    settings = ["run", "about"] if of_runs else ["run"]
    return {setting: new for setting in settings if loosely(automation.get(setting, "")) == loosely(old)}
