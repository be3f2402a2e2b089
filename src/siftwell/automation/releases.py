"""Publishing a version of a workflow, and what there is to know about how each one runs."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field
from sqlalchemy import Connection, select, update

from siftwell.automation import dependencies, plans, schedules, tables
from siftwell.automation.plans import RunSettings
from siftwell.catalog import events, workflows
from siftwell.catalog.spaces import SpaceInfo
from siftwell.catalog.tables import workflows as versions


class PlanChange(RunSettings):
    relies_on: Annotated[list[Annotated[str, Field(max_length=1000)]], Field(max_length=100)] = Field(
        default_factory=list
    )
    """The workflows that must succeed first."""


class PlanInfo(PlanChange):
    workflow: str
    latest: int
    published: int | None
    """The version that runs unattended."""


def every(db: Connection, space: SpaceInfo) -> list[PlanInfo]:
    known = {plan.workflow: plan for plan in plans.where(db, tables.plans.c.space_id == space.id)}
    found = []
    for saved in workflows.every(db, space):
        info = {"workflow": saved.name, "latest": saved.version, "published": None}
        if plan := known.get(saved.name):
            relies_on = [one.workflow if one else dependencies.DELETED for one in dependencies.of(db, plan.id)]
            published = db.scalar(select(versions.c.version).filter_by(id=plan.published_id))
            info |= {**dict(plan.settings), "relies_on": relies_on, "published": published}
        found.append(PlanInfo.model_validate(info))
    return found


def get(db: Connection, space: SpaceInfo, workflow: str) -> PlanInfo:
    name = workflows.get(db, space, workflow).name
    return next(info for info in every(db, space) if info.workflow == name)


def publish(db: Connection, space: SpaceInfo, workflow: str, version: int | None) -> PlanInfo:
    """It must suit the workflow's schedules. Runs that are queued already keep their version."""
    saved, plan = workflows.get(db, space, workflow, version), plans.of(db, space, workflow)
    chosen = plans.version_id(db, space, workflow, saved.version)
    db.execute(update(tables.plans).filter_by(id=plan.id), {"published_id": chosen})
    plan, written = plans.get(db, plan.id), plans.document(db, chosen).data
    defaults = written.get("parameters") if isinstance(written, dict) else None
    if not (isinstance(defaults, dict) and None in defaults.values()):
        plans.understood(db, plan, {})
    for schedule in schedules.every(db, space.id):
        if schedule.workflow == plan.workflow and schedule.enabled:
            schedules.check(db, plan, schedule)
    events.record(db, space.id, "workflow.published", saved.name, version=saved.version)
    return get(db, space, workflow)


def change(db: Connection, space: SpaceInfo, workflow: str, given: PlanChange) -> PlanInfo:
    """Only those that are set in `given` change."""
    plan = plans.change(db, plans.of(db, space, workflow), given)
    if "relies_on" in given.model_fields_set:
        dependencies.change(db, plan, given.relies_on)
    dependencies.release(db, plan)
    return get(db, space, workflow)
