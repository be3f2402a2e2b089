"""From events to deliveries, and their log.

A delivery is made in the transaction that moves its automation past the event, so there is exactly one. It is
then sent at least once, always with the same id.
"""

from __future__ import annotations

import datetime as dt
import json
import uuid
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from sqlalchemy import Connection, Row, insert, select, update

from siftwell.access.refusals import Conflict, NotFound
from siftwell.automation import channels, leases, orders, plans
from siftwell.automation.automations import HEADLINES, AutomationSettings, EventKind, about_after
from siftwell.automation.models import LogLine, Time
from siftwell.automation.orders import Order
from siftwell.automation.records import line
from siftwell.automation.supervising import worded
from siftwell.automation.tables import automations, deliveries, runs
from siftwell.catalog import database
from siftwell.catalog.database import now
from siftwell.catalog.tables import events
from siftwell.errors import SiftwellError, WorkflowError
from siftwell.runs.preview.models import Model
from siftwell.sql.formula import PARAMETER
from siftwell.sql.relation import loosely

Status = Literal["waiting", "delivered", "failed"]

_WAITS = (5, 30, 120, 600, 1800, 3600, 3 * 3600, 6 * 3600, 12 * 3600)  # in seconds, before each retry
_MOST_EVENTS = 200


class DeliveryInfo(Model):
    id: int
    automation: str
    key: str
    """What the receiver sees as `webhook-id`, or in `Message-ID`."""
    event: EventKind
    subject: str
    status: Status
    attempts: list[LogLine]
    created_at: Time
    due_at: Time | None


def latest(db: Connection, space_id: int, limit: int, status: Status | None = None) -> list[DeliveryInfo]:
    query = select(deliveries, automations.c.name).join_from(deliveries, automations).order_by(deliveries.c.id.desc())
    query = query.where(automations.c.space_id == space_id, *([deliveries.c.status == status] if status else []))
    return [
        DeliveryInfo(
            **{name: getattr(row, name) for name in ("id", "key", "status", "attempts", "created_at", "due_at")},
            automation=row.name,
            event=row.event["type"],
            subject=row.event["subject"],
        )
        for row in db.execute(query.limit(limit))
    ]


def behind(db: Connection) -> Sequence[Row[Any]]:
    """The automations with events that they have not looked at."""
    new = select(events.c.id).where(events.c.id > automations.c.last_event, events.c.space_id == automations.c.space_id)
    return db.execute(select(automations).where(automations.c.enabled, new.exists())).all()


def catch_up(db: Connection, automation: Row[Any]) -> None:
    settings = AutomationSettings.model_construct(**automation.settings)
    new = select(events).where(events.c.space_id == automation.space_id, events.c.id > automation.last_event)
    seen = db.execute(new.order_by(events.c.id).limit(_MOST_EVENTS)).all()
    about = settings.about
    for event in seen:
        about = about_after(event, settings.events, about)
        if event.kind in settings.events and loosely(about) in ("", loosely(event.subject)):
            space = plans.space_of(db, automation.space_id).path
            told = {"type": event.kind, "timestamp": f"{event.time.isoformat()}Z", "space": space}
            told |= {"subject": event.subject, "data": event.details}
            values = {"automation_id": automation.id, "key": uuid.uuid4().hex, "event": told, "status": "waiting"}
            db.execute(insert(deliveries), values | {"attempts": [], "created_at": now(), "due_at": now()})
    moved = {"last_event": seen[-1].id, "settings": automation.settings | {"about": about}}
    db.execute(update(automations).filter_by(id=automation.id), moved)


def due(db: Connection, most: int) -> Sequence[Row[Any]]:
    of = automations.c
    query = select(deliveries, of.space_id, of.name, of.settings, of.plan_id).join_from(deliveries, automations)
    return db.execute(query.where(deliveries.c.due_at <= now(), of.enabled).order_by(deliveries.c.id).limit(most)).all()


def claim(db: Connection, most: int) -> list[Row[Any]]:
    """Those to `send`. If their worker dies first, they come due again. A run is queued here, exactly once."""
    messages = []
    for row in due(db, most):
        if row.settings["run"]:
            try:
                _settle(db, row, "delivered", f"Queued run {_start_run(db, row)}.")
            except SiftwellError as error:
                _settle(db, row, "failed", error.message)
        else:
            again = now() + dt.timedelta(seconds=2 * leases.seconds())
            db.execute(update(deliveries).filter_by(id=row.id), {"due_at": again})
            messages.append(row)
    return messages


def send(row: Row[Any]) -> None:
    settings = AutomationSettings.model_construct(**row.settings)
    status: Status = "delivered"
    try:
        if settings.webhook:
            text = channels.call_webhook(row.space_id, settings.webhook, row.key, json.dumps(row.event).encode())
        else:
            title = _filled(settings.title or HEADLINES[row.event["type"]], row.event)
            text = channels.send_mail(row.key, settings.email, title, _message(row, settings))
    except Exception as raised:
        error = worded(raised)
        status, text = "waiting" if error.retry and len(row.attempts) < len(_WAITS) else "failed", error.message
    with leases.writing() as db:
        _settle(db, row, status, text)


def send_again(db: Connection, space_id: int, delivery_id: int) -> None:
    own = deliveries.c.automation_id.in_(select(automations.c.id).filter_by(space_id=space_id))
    if (status := db.scalar(select(deliveries.c.status).where(deliveries.c.id == delivery_id, own))) is None:
        raise NotFound("There is no such delivery.")
    if status == "delivered":
        raise Conflict("It has been delivered.")
    db.execute(update(deliveries).filter_by(id=delivery_id), {"status": "waiting", "due_at": now()})


def _settle(db: Connection, row: Row[Any], status: Status, text: str) -> None:
    due_at = now() + dt.timedelta(seconds=_WAITS[len(row.attempts)]) if status == "waiting" else None
    values = {"status": status, "attempts": [*row.attempts, line(text)], "due_at": due_at}
    db.execute(update(deliveries).where(deliveries.c.id == row.id, deliveries.c.status != "delivered"), values)


def _start_run(db: Connection, row: Row[Any]) -> int:
    """It is for the same time as the run whose event it answers."""
    if row.plan_id is None:
        raise WorkflowError("The workflow has been deleted.")
    plan = plans.get(db, row.plan_id)
    earlier = db.execute(select(runs).filter_by(id=row.event["data"].get("run", 0))).first()
    if earlier and earlier.depth >= orders.LONGEST_CHAIN:
        raise orders.endless()
    given = row.settings["parameters"].items()
    order = Order(
        "automation",
        f"the automation {row.name}",
        earlier.scheduled_for if earlier else row.created_at,
        earlier.zone if earlier else orders.usual_zone(db, plan),
        {name: _filled(value, row.event) if isinstance(value, str) else value for name, value in given},
        depth=earlier.depth + 1 if earlier else 1,
    )
    return orders.place(db, plan, order)


def _items(event: Mapping[str, Any]) -> dict[str, str]:
    details = {name: value for name, value in event["data"].items() if name != "data"} | event["data"].get("data", {})
    items = {"event": event["type"], "subject": event["subject"], "space": event["space"], "time": event["timestamp"]}
    return {
        name: ", ".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)
        for name, value in (items | details).items()
    }


def _filled(template: str, event: Mapping[str, Any]) -> str:
    """A name that the event does not have stays as it is written."""
    items = _items(event)
    return PARAMETER.sub(lambda found: found[0][1:] if found[1] else items.get(found[2], found[0]), template)


def _message(row: Row[Any], settings: AutomationSettings) -> str:
    listed = "\n".join(f"{name}: {value}" for name, value in _items(row.event).items() if value)
    with database.reading() as db:
        server = channels.mail_server(db)
    page = f"/runs/{run}" if (run := row.event["data"].get("run")) else ""
    link = [f"{str(server.studio).rstrip('/')}/spaces/{row.space_id}{page}"] if server and server.studio else []
    signed = f"Sent by the automation {row.name} of Siftwell."
    return "\n\n".join([_filled(settings.message, row.event) or listed, *link, signed])
