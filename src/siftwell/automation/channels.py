"""Where messages go: the server's mail relay, and the webhooks of each space. Only an administrator sets either."""

from __future__ import annotations

import base64
import datetime as dt
import hashlib
import hmac
import os
import time
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, HttpUrl, SecretStr
from sqlalchemy import Connection, Row, delete, insert, select

from siftwell.access import keys, sealing
from siftwell.access.refusals import Conflict
from siftwell.automation.tables import automations, mail_servers, webhooks
from siftwell.catalog import database, events, names
from siftwell.errors import ExternalError, WorkflowError, quoted
from siftwell.runs.preview.models import Model
from siftwell.sql.relation import loosely

_WAIT_SECONDS = 10
_SECRET = "whsec_"


def _address(text: str) -> str:
    from email_validator import validate_email

    checked = validate_email(text.strip(), check_deliverability=False, allow_smtputf8=False, globally_deliverable=False)
    return str(checked.ascii_email)


Address = Annotated[str, AfterValidator(_address)]


class MailServer(Model):
    host: Annotated[str, Field(pattern=r"^[A-Za-z0-9_.:-]{1,253}$")]
    port: Annotated[int, Field(ge=1, le=65535)] = 587
    security: Literal["starttls", "tls", "none"] = "starttls"
    user: Annotated[str, Field(pattern=r"^[ -~]{0,200}$")] = ""
    sender: Address
    studio: HttpUrl | None = None
    """The address at which users reach the studio, for links."""


class NewMailServer(MailServer):
    password: SecretStr | None = None
    """If it is left out, it stays as it is, unless it would then go to another server."""


class Recipient(Model):
    to: Address


class WebhookInfo(Model):
    name: str
    host: str
    """The rest of its address may be a secret."""


def mail_server(db: Connection) -> MailServer | None:
    settings = db.scalar(select(mail_servers.c.settings))
    return settings and MailServer(**settings)


def set_mail_server(db: Connection, given: NewMailServer | None) -> None:
    """None removes it."""
    before = db.execute(select(mail_servers)).first()
    if given:
        settings, sealed = given.model_dump(mode="json", exclude={"password"}), None
        if given.user and given.password:
            sealed = keys.sealed(db, given.password.get_secret_value().encode(errors="replace"))
        elif (
            given.user and before and all(before.settings[one] == settings[one] for one in ("host", "port", "security"))
        ):
            sealed = before.sealed
        if given.user and not sealed:
            raise WorkflowError("The mail server's user needs a password.")
        db.execute(insert(mail_servers), {"settings": settings, "sealed": sealed})
    db.execute(delete(mail_servers).where(mail_servers.c.id == (before.id if before else 0)))
    events.record(db, None, "mail_server.changed", given.host if given else "")


def send_mail(key: str, to: list[str], subject: str, text: str) -> str:
    """Gives what became of it."""
    import smtplib
    import ssl
    from email.message import EmailMessage

    with database.reading() as db:
        row = db.execute(select(mail_servers)).first()
    if row is None:
        raise ExternalError("No mail server is set.", retry=True)
    server, message = MailServer(**row.settings), EmailMessage()
    message["From"], message["To"], message["Subject"] = server.sender, to, " ".join(subject.split())
    message["Message-ID"], message["Date"] = f"<{key}@{server.sender.rpartition('@')[2]}>", dt.datetime.now(dt.UTC)
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(text, cte="quoted-printable")
    try:
        with (
            smtplib.SMTP_SSL(server.host, server.port, timeout=_WAIT_SECONDS, context=ssl.create_default_context())
            if server.security == "tls"
            else smtplib.SMTP(server.host, server.port, timeout=_WAIT_SECONDS)
        ) as relay:
            if server.security == "starttls":
                relay.starttls(context=ssl.create_default_context())
            if server.user:
                relay.login(server.user, sealing.unseal(row.sealed).decode())
            refused = relay.send_message(message)
    except smtplib.SMTPRecipientsRefused as error:
        retry = any(code < 500 for code, _ in error.recipients.values())
        raise ExternalError(f"The mail server refused {', '.join(error.recipients)}.", retry=retry) from None
    except smtplib.SMTPResponseException as error:
        raise ExternalError(f"The mail server answered {error.smtp_code}.", retry=error.smtp_code < 500) from None
    except (OSError, UnicodeError) as error:
        reason = error if isinstance(error, OSError) else "its name or password has a letter that it cannot take"
        raise ExternalError(f"The mail server cannot be used: {str(reason).rstrip('.')}.", retry=True) from None
    return f"Sent, except that the mail server refused {', '.join(refused)}." if refused else "Sent."


def send_test_mail(to: str) -> None:
    send_mail(os.urandom(16).hex(), [to], "A test from Siftwell", "Automations can send e-mail.")


def every_webhook(db: Connection, space_id: int) -> list[WebhookInfo]:
    rows = db.execute(select(webhooks).filter_by(space_id=space_id).order_by(webhooks.c.name))
    return [WebhookInfo(name=row.name, host=row.host) for row in rows]


def webhook(db: Connection, space_id: int, name: str) -> Row[Any]:
    return names.get(db, webhooks, "webhook", name, webhooks.c.space_id == space_id)


def create_webhook(db: Connection, space_id: int, name: str, url: str) -> str:
    """Gives the secret with which its calls are signed, this once."""
    try:
        address = HttpUrl(url)
    except ValueError:
        raise WorkflowError("A webhook's address is like https://example.com/hook.") from None
    name = names.unused(db, webhooks, "webhook", name, webhooks.c.space_id == space_id)
    secret = _SECRET + base64.b64encode(os.urandom(32)).decode()
    sealed = keys.sealed(db, f"{secret} {address}".encode())
    db.execute(insert(webhooks), {"space_id": space_id, "name": name, "host": address.host, "sealed": sealed})
    events.record(db, space_id, "webhook.created", name, host=address.host)
    return secret


def remove_webhook(db: Connection, space_id: int, name: str) -> None:
    row = webhook(db, space_id, name)
    for automation in db.execute(select(automations).filter_by(space_id=space_id)):
        if loosely(automation.settings.get("webhook") or "") == loosely(row.name):
            raise Conflict(
                f"The automation {quoted(automation.name)} calls this webhook.", "Change or delete it first."
            )
    db.execute(delete(webhooks).where(webhooks.c.id == row.id))
    events.record(db, space_id, "webhook.deleted", row.name)


def call_webhook(space_id: int, name: str, key: str, body: bytes) -> str:
    """Signed as Standard Webhooks describes. No redirect is followed, and the answer's body is not read."""
    import httpx

    with database.reading() as db:
        secret, _, url = sealing.unseal(webhook(db, space_id, name).sealed).decode().partition(" ")
    stamp = str(int(time.time()))
    signature = hmac.digest(
        base64.b64decode(secret.removeprefix(_SECRET)), f"{key}.{stamp}.".encode() + body, hashlib.sha256
    )
    headers = {"content-type": "application/json", "webhook-id": key, "webhook-timestamp": stamp}
    headers["webhook-signature"] = f"v1,{base64.b64encode(signature).decode()}"
    try:
        with httpx.stream("POST", url, content=body, headers=headers, timeout=_WAIT_SECONDS) as answer:
            status = answer.status_code
    except httpx.HTTPError as error:
        raise ExternalError(f"The webhook cannot be reached ({type(error).__name__}).", retry=True) from None
    if not 200 <= status < 300:
        raise ExternalError(f"The webhook answered {status}.", retry=status >= 500 or status in (404, 408, 425, 429))
    return f"The webhook answered {status}."
