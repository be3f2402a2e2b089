"""Running unattended, from Python. These calls only change the catalog; a server or a worker does the work."""

from __future__ import annotations

import datetime as dt
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from siftwell.api.workflows import checked_settings
from siftwell.automation import (
    automations,
    channels,
    deadlines,
    deliveries,
    dependencies,
    leases,
    orders,
    plans,
    queues,
    records,
    releases,
    schedules,
)
from siftwell.automation.models import Run, RunSummary
from siftwell.automation.schedules import ScheduleInfo
from siftwell.catalog import database, spaces
from siftwell.catalog.spaces import SpaceInfo
from siftwell.datasets import store
from siftwell.errors import SiftwellError
from siftwell.runs.preview.models import Model, Parameters
from siftwell.workflow.dates import time_in

_POLL_SECONDS = 0.1


class _Given(Model):
    parameters: Parameters


@dataclass(frozen=True)
class _InSpace:
    space: str | None = None

    @contextmanager
    def _reading(self) -> Iterator[tuple[Connection, SpaceInfo]]:
        with database.reading() as db:
            yield db, spaces.get(db, self.space)

    @contextmanager
    def _writing(self) -> Iterator[tuple[Connection, SpaceInfo]]:
        with database.writing() as db:
            yield db, spaces.get(db, self.space)


class Scheduler(_InSpace):
    """When the saved workflows of a space run."""

    def plans(self) -> list[releases.PlanInfo]:
        with self._reading() as (db, space):
            return releases.every(db, space)

    def publish(self, workflow: str, version: int | None = None) -> releases.PlanInfo:
        """The latest version, unless one is given."""
        with self._writing() as (db, space):
            return releases.publish(db, space, workflow, version)

    def plan(self, workflow: str, **settings: Any) -> releases.PlanInfo:
        """Change `queue`, `priority`, `time_limit_minutes`, `retries`, `retry_seconds`, `relies_on` or `period`."""
        given = checked_settings(releases.PlanChange, settings)
        with self._writing() as (db, space):
            return releases.change(db, space, workflow, given) if settings else releases.get(db, space, workflow)

    def schedules(self) -> list[ScheduleInfo]:
        with self._reading() as (db, space):
            return schedules.every(db, space.id)

    def schedule(self, workflow: str, when: str, **settings: Any) -> ScheduleInfo:
        """The settings are `zone`, `parameters`, `missed`, `overlap`, `refresh` and `enabled`."""
        given = checked_settings(schedules.ScheduleSettings, {"when": when, **settings})
        with self._writing() as (db, space):
            return schedules.create(db, plans.of(db, space, workflow), given)

    def change_schedule(self, id: int, **settings: Any) -> ScheduleInfo:
        with self._writing() as (db, space):
            before = schedules.get(db, space.id, id).model_dump(include=set(schedules.ScheduleSettings.model_fields))
            return schedules.change(db, space.id, id, checked_settings(schedules.ScheduleSettings, before | settings))

    def delete_schedule(self, id: int) -> None:
        with self._writing() as (db, space):
            schedules.remove(db, space.id, id)

    def backfill(self, id: int, first: dt.date | str, last: dt.date | str) -> list[int]:
        """Queue a run for each of the schedule's past times from the first day to the last."""
        with self._writing() as (db, space):
            return schedules.backfill(db, space.id, id, time_in("UTC", first).date(), time_in("UTC", last).date())

    def cancel_queued(self, id: int) -> int:
        """Cancel the schedule's runs that have not started. Gives how many there were."""
        with self._writing() as (db, space):
            return schedules.cancel_queued(db, space.id, id, "the command line")

    def deadlines(self) -> list[deadlines.DeadlineInfo]:
        with self._reading() as (db, space):
            return deadlines.every(db, space.id)

    def expect(self, dataset: str, when: str | None, **settings: Any) -> None:
        """By when the dataset should have a new batch; None for never. The settings are `zone` and `within_hours`."""
        given = None if when is None else checked_settings(deadlines.DeadlineSettings, {"when": when, **settings})
        with self._writing() as (db, space):
            deadlines.save(db, store.get(db, space, dataset), given)


class Runs(_InSpace):
    """The queued runs of a space, and their history."""

    def start(
        self, workflow: str, parameters: Parameters | None = None, *, version: int | None = None, refresh: bool = False
    ) -> int:
        """The latest version, unless one is given. Gives the run's id."""
        given = checked_settings(_Given, {"parameters": parameters or {}})
        with self._writing() as (db, space):
            return orders.start(db, space, None, workflow, version, given.parameters, refresh=refresh)

    def repeat(self, id: int, *, published: bool = False) -> int:
        """With the same parameters, times and batches, and the same version unless `published`."""
        with self._writing() as (db, space):
            return orders.repeat(db, space, None, id, published=published)

    def cancel(self, id: int) -> None:
        with self._writing() as (db, space):
            dependencies.cancel(db, space.id, id, "the command line")

    def get(self, id: int) -> Run:
        with self._reading() as (db, space):
            return records.get(db, space.id, id)

    def latest(self, workflow: str | None = None, limit: int = 100) -> list[RunSummary]:
        """The newest first."""
        with self._reading() as (db, space):
            return records.every(db, space.id, workflow, None, max(limit, 0))

    def wait(self, id: int, seconds: float = float("inf")) -> Run:
        """Until it has ended, in whatever way."""
        deadline = time.monotonic() + seconds
        while (run := self.get(id)).status in ("queued", "running"):
            if time.monotonic() > deadline:
                raise SiftwellError(f"Run {id} is still {run.status} after {seconds:g} seconds.")
            time.sleep(_POLL_SECONDS)
        return run


class Automations(_InSpace):
    """What a space does about its events."""

    def all(self) -> list[automations.AutomationInfo]:
        with self._reading() as (db, space):
            return automations.every(db, space.id)

    def create(self, name: str, *events: str, **settings: Any) -> automations.AutomationInfo:
        """Give one of `email`, `webhook` and `run`. The others are `about`, `title`, `message` and `parameters`."""
        given = checked_settings(automations.AutomationSettings, {"events": list(events), **settings})
        with self._writing() as (db, space):
            return automations.save(db, space.id, name, given, new=True)

    def change(self, name: str, **settings: Any) -> automations.AutomationInfo:
        with self._writing() as (db, space):
            before = automations.get(db, space.id, name).model_dump(exclude={"name"})
            given = checked_settings(automations.AutomationSettings, before | settings)
            return automations.save(db, space.id, name, given, new=False)

    def delete(self, name: str) -> None:
        with self._writing() as (db, space):
            automations.remove(db, space.id, name)

    def deliveries(self, limit: int = 100) -> list[deliveries.DeliveryInfo]:
        """The newest first."""
        with self._reading() as (db, space):
            return deliveries.latest(db, space.id, max(limit, 0))

    def retry(self, delivery: int) -> None:
        with self._writing() as (db, space):
            deliveries.send_again(db, space.id, delivery)

    def webhooks(self) -> list[channels.WebhookInfo]:
        with self._reading() as (db, space):
            return channels.every_webhook(db, space.id)

    def create_webhook(self, name: str, url: str) -> str:
        """Gives the secret with which its calls are signed, this once."""
        with self._writing() as (db, space):
            return channels.create_webhook(db, space.id, name, url)

    def delete_webhook(self, name: str) -> None:
        with self._writing() as (db, space):
            channels.remove_webhook(db, space.id, name)


class Server:
    """What all spaces share."""

    def workers(self) -> list[str]:
        with database.reading() as db:
            return list(leases.living(db))

    def queues(self) -> list[queues.QueueInfo]:
        with database.reading() as db:
            return queues.every(db)

    def set_queue(self, name: str, most_runs: int | None = None, engine: str | None = None) -> None:
        """It is created if need be. What is not given stays, and `most_runs=0` lifts the limit."""
        given: dict[str, object] = {} if most_runs is None else {"most_runs": most_runs or None}
        given |= {"engine": engine} if engine else {}
        with database.writing() as db:
            queues.save(db, name, checked_settings(queues.QueueSettings, given))

    def delete_queue(self, name: str) -> None:
        with database.writing() as db:
            queues.remove(db, name)

    def mail(self) -> channels.MailServer | None:
        with database.reading() as db:
            return channels.mail_server(db)

    def set_mail(self, host: str | None, **settings: Any) -> None:
        """None removes it. The settings are `sender`, `port`, `security`, `user`, `password` and `studio`."""
        given = None if host is None else checked_settings(channels.NewMailServer, {"host": host, **settings})
        with database.writing() as db:
            channels.set_mail_server(db, given)

    def test_mail(self, to: str) -> None:
        channels.send_test_mail(checked_settings(channels.Recipient, {"to": to}).to)
