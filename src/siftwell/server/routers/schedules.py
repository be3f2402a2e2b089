"""When a space's workflows run: published versions, dependencies, schedules and deadlines."""

import datetime as dt

from fastapi import APIRouter

from siftwell.automation import deadlines, overview, plans, queues, releases, schedules
from siftwell.automation.deadlines import DeadlineInfo, DeadlineSettings
from siftwell.automation.overview import Attention
from siftwell.automation.queues import QueueInfo
from siftwell.automation.releases import PlanChange, PlanInfo
from siftwell.automation.schedules import Reading, ScheduleInfo, ScheduleSettings, When
from siftwell.catalog import database
from siftwell.datasets import store
from siftwell.server.dependencies import AsDesigner, Id
from siftwell.server.models import IdField, Line, Model

router = APIRouter(prefix="/spaces/{space_id}", tags=["schedules"])


class Release(Model):
    version: IdField


class NewSchedule(ScheduleSettings):
    workflow: Line
    publish: IdField | None = None
    """A version to publish together with it."""


class Backfill(Model):
    """Both days count, in the schedule's zone."""

    first: dt.date
    last: dt.date


@router.get("/attention")
def read_attention(member: AsDesigner) -> Attention:
    """What has failed, what is red and what is late."""
    with database.reading() as db:
        return overview.of(db, member.space.id)


@router.get("/plans")
def list_plans(member: AsDesigner) -> list[PlanInfo]:
    """How each workflow runs unattended."""
    with database.reading() as db:
        return releases.every(db, member.space)


@router.patch("/plans/{name}")
def change_plan(member: AsDesigner, name: str, given: PlanChange) -> PlanInfo:
    """What is left out stays as it is."""
    with database.writing() as db:
        return releases.change(db, member.space, name, given)


@router.put("/plans/{name}/published")
def publish_workflow(member: AsDesigner, name: str, release: Release) -> PlanInfo:
    with database.writing() as db:
        return releases.publish(db, member.space, name, release.version)


@router.get("/queues")
def list_space_queues(member: AsDesigner) -> list[QueueInfo]:
    """The server's queues. Their runs are counted over all spaces."""
    with database.reading() as db:
        return queues.every(db)


@router.get("/schedules")
def list_schedules(member: AsDesigner) -> list[ScheduleInfo]:
    with database.reading() as db:
        return schedules.every(db, member.space.id)


@router.post("/schedules/reading")
def read_when(_: AsDesigner, when: When) -> Reading:
    return Reading.of(when)


@router.post("/schedules", status_code=201)
def create_schedule(member: AsDesigner, new: NewSchedule) -> ScheduleInfo:
    with database.writing() as db:
        if new.publish is not None:
            releases.publish(db, member.space, new.workflow, new.publish)
        return schedules.create(db, plans.of(db, member.space, new.workflow), new)


@router.put("/schedules/{schedule_id}")
def change_schedule(member: AsDesigner, schedule_id: Id, settings: ScheduleSettings) -> ScheduleInfo:
    with database.writing() as db:
        return schedules.change(db, member.space.id, schedule_id, settings)


@router.delete("/schedules/{schedule_id}", status_code=204)
def delete_schedule(member: AsDesigner, schedule_id: Id) -> None:
    with database.writing() as db:
        schedules.remove(db, member.space.id, schedule_id)


@router.post("/schedules/{schedule_id}/backfill", status_code=202)
def backfill(member: AsDesigner, schedule_id: Id, days: Backfill) -> list[int]:
    """Gives the ids of the runs."""
    with database.writing() as db:
        return schedules.backfill(db, member.space.id, schedule_id, days.first, days.last)


@router.post("/schedules/{schedule_id}/cancel")
def cancel_queued_runs(member: AsDesigner, schedule_id: Id) -> int:
    """Those that have not started. Gives how many there were."""
    with database.writing() as db:
        return schedules.cancel_queued(db, member.space.id, schedule_id, member.user.name)


@router.get("/deadlines")
def list_deadlines(member: AsDesigner) -> list[DeadlineInfo]:
    with database.reading() as db:
        return deadlines.every(db, member.space.id)


@router.put("/deadlines/{name}", status_code=204)
def set_deadline(member: AsDesigner, name: str, settings: DeadlineSettings) -> None:
    """By when the dataset of this name expects a batch."""
    with database.writing() as db:
        deadlines.save(db, store.get(db, member.space, name), settings)


@router.delete("/deadlines/{name}", status_code=204)
def delete_deadline(member: AsDesigner, name: str) -> None:
    with database.writing() as db:
        deadlines.save(db, store.get(db, member.space, name), None)
