"""The whole server's queues, workers and mail, and what a monitor asks."""

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from siftwell.automation import channels, leases, monitoring, queues
from siftwell.automation.channels import MailServer, NewMailServer, Recipient
from siftwell.automation.monitoring import Health
from siftwell.automation.queues import QueueInfo, QueueSettings
from siftwell.catalog import database
from siftwell.server.dependencies import ServerAdministrator

router = APIRouter(tags=["operations"])


@router.get("/health", responses={503: {"model": Health}})
def check_health(response: Response) -> Health:
    """It needs no key."""
    health = monitoring.health()
    response.status_code = 200 if health.catalog and health.workers else 503
    return health


@router.get("/metrics", response_class=Response)
def read_metrics(_: ServerAdministrator) -> Response:
    return Response(monitoring.metrics(), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.get("/workers")
def list_workers(_: ServerAdministrator) -> list[str]:
    """Each by its host, its process id and a random mark."""
    with database.reading() as db:
        return list(leases.living(db))


@router.get("/queues")
def list_queues(_: ServerAdministrator) -> list[QueueInfo]:
    with database.reading() as db:
        return queues.every(db)


@router.put("/queues/{name}", status_code=204)
def save_queue(_: ServerAdministrator, name: str, settings: QueueSettings) -> None:
    with database.writing() as db:
        queues.save(db, name, settings)


@router.delete("/queues/{name}", status_code=204)
def delete_queue(_: ServerAdministrator, name: str) -> None:
    with database.writing() as db:
        queues.remove(db, name)


@router.get("/mail")
def read_mail_server(_: ServerAdministrator) -> MailServer | None:
    with database.reading() as db:
        return channels.mail_server(db)


@router.put("/mail", status_code=204)
def set_mail_server(_: ServerAdministrator, given: NewMailServer) -> None:
    with database.writing() as db:
        channels.set_mail_server(db, given)


@router.delete("/mail", status_code=204)
def delete_mail_server(_: ServerAdministrator) -> None:
    with database.writing() as db:
        channels.set_mail_server(db, None)


@router.post("/mail/test", status_code=204)
def send_test_mail(_: ServerAdministrator, given: Recipient) -> None:
    channels.send_test_mail(given.to)
