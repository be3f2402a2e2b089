"""A space's automations, their deliveries, and the webhooks that they may call."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from siftwell.automation import automations, channels, deliveries
from siftwell.automation.automations import AutomationInfo, AutomationSettings
from siftwell.automation.channels import WebhookInfo
from siftwell.automation.deliveries import DeliveryInfo, Status
from siftwell.catalog import database
from siftwell.server.dependencies import AsAdministrator, AsDesigner, Id, ServerAdministrator
from siftwell.server.models import Line, Model

router = APIRouter(prefix="/spaces/{space_id}", tags=["automations"])


class NewAutomation(AutomationSettings):
    name: Line


class NewWebhook(Model):
    name: Line
    url: Annotated[str, Field(max_length=2000)]


class WebhookSecret(Model):
    secret: str
    """It is shown only this once."""


@router.get("/automations")
def list_automations(member: AsDesigner) -> list[AutomationInfo]:
    with database.reading() as db:
        return automations.every(db, member.space.id)


@router.post("/automations", status_code=201)
def create_automation(member: AsDesigner, new: NewAutomation) -> AutomationInfo:
    with database.writing() as db:
        return automations.save(db, member.space.id, new.name, new, new=True)


@router.put("/automations/{name}")
def change_automation(member: AsDesigner, name: str, settings: AutomationSettings) -> AutomationInfo:
    with database.writing() as db:
        return automations.save(db, member.space.id, name, settings, new=False)


@router.delete("/automations/{name}", status_code=204)
def delete_automation(member: AsDesigner, name: str) -> None:
    with database.writing() as db:
        automations.remove(db, member.space.id, name)


@router.get("/deliveries")
def list_deliveries(
    member: AsDesigner, status: Status | None = None, limit: Annotated[int, Query(ge=1, le=1000)] = 100
) -> list[DeliveryInfo]:
    """The newest first."""
    with database.reading() as db:
        return deliveries.latest(db, member.space.id, limit, status)


@router.post("/deliveries/{delivery_id}/retry", status_code=204)
def retry_delivery(member: AsDesigner, delivery_id: Id) -> None:
    with database.writing() as db:
        deliveries.send_again(db, member.space.id, delivery_id)


@router.get("/webhooks")
def list_webhooks(member: AsDesigner) -> list[WebhookInfo]:
    with database.reading() as db:
        return channels.every_webhook(db, member.space.id)


@router.post("/webhooks", status_code=201)
def create_webhook(member: AsAdministrator, _: ServerAdministrator, new: NewWebhook) -> WebhookSecret:
    """Only for an administrator of the server, since it is the server that calls the address."""
    with database.writing() as db:
        return WebhookSecret(secret=channels.create_webhook(db, member.space.id, new.name, new.url))


@router.delete("/webhooks/{name}", status_code=204)
def delete_webhook(member: AsAdministrator, _: ServerAdministrator, name: str) -> None:
    with database.writing() as db:
        channels.remove_webhook(db, member.space.id, name)
