"""Commands for automations, for where their messages go, and for files that are expected."""

import os
from typing import Annotated, Literal

import typer

import siftwell
from siftwell.cli import display, listing
from siftwell.cli.groups import group
from siftwell.cli.options import AsJson, InSpace, Zone
from siftwell.cli.schedules import Id, When
from siftwell.cli.workflows import Assignments, parameters_of

automations, webhooks, mail, deadlines = group(), group(), group(), group()

Name = Annotated[str, typer.Argument(metavar="NAME")]
Dataset = Annotated[str, typer.Argument(metavar="DATASET")]


@automations.command("list")
def list_automations(space: InSpace = None, as_json: AsJson = False) -> None:
    """List the automations."""
    with display.reporting(as_json):
        rows = [{"name": one.name} | one.model_dump() for one in siftwell.Automations(space).all()]
        listing.show(rows, as_json, leave_out=["title", "message", "parameters"])


@automations.command("add")
def add_automation(
    name: Name,
    on: Annotated[list[str], typer.Option(metavar="EVENT", help="Such as run.failed or custom. Can be repeated.")],
    about: Annotated[str, typer.Option(metavar="NAME", help="Only for this workflow, dataset or custom event.")] = "",
    email: Annotated[list[str] | None, typer.Option(metavar="ADDRESS", help="Send e-mail. Can be repeated.")] = None,
    title: Annotated[str, typer.Option(metavar="TEXT", help="Of the e-mail.")] = "",
    message: Annotated[str, typer.Option(metavar="TEXT", help="Of the e-mail.")] = "",
    webhook: Annotated[str, typer.Option(metavar="NAME", help="Call this webhook.")] = "",
    run: Annotated[str, typer.Option(metavar="WORKFLOW", help="Run its published version.")] = "",
    assignments: Assignments = None,
    space: InSpace = None,
) -> None:
    """Answer events with an e-mail, a webhook or a run."""
    with display.reporting(as_json=False):
        settings = {"about": about, "email": email or [], "title": title, "message": message, "webhook": webhook}
        siftwell.Automations(space).create(name, *on, run=run, parameters=parameters_of(assignments), **settings)


@automations.command("pause")
def pause_automation(name: Name, space: InSpace = None) -> None:
    """Answer no events until it is resumed."""
    with display.reporting(as_json=False):
        siftwell.Automations(space).change(name, enabled=False)


@automations.command("resume")
def resume_automation(name: Name, space: InSpace = None) -> None:
    """Answer the events from now on."""
    with display.reporting(as_json=False):
        siftwell.Automations(space).change(name, enabled=True)


@automations.command("delete")
def delete_automation(name: Name, space: InSpace = None) -> None:
    """Delete an automation, with its deliveries."""
    with display.reporting(as_json=False):
        siftwell.Automations(space).delete(name)


@automations.command("deliveries")
def list_deliveries(
    limit: Annotated[int, typer.Option(metavar="N", min=1, max=100_000)] = 20,
    space: InSpace = None,
    as_json: AsJson = False,
) -> None:
    """Show the latest deliveries."""
    with display.reporting(as_json):
        rows = [
            one.model_dump(mode="json") | {"outcome": one.attempts[-1].text if one.attempts else None}
            for one in siftwell.Automations(space).deliveries(limit)
        ]
        listing.show(rows, as_json, leave_out=["key", "attempts", "due_at"])


@automations.command("retry")
def retry_delivery(id: Id, space: InSpace = None) -> None:
    """Try a delivery again now."""
    with display.reporting(as_json=False):
        siftwell.Automations(space).retry(id)


@webhooks.command("list")
def list_webhooks(space: InSpace = None, as_json: AsJson = False) -> None:
    """List a space's webhooks."""
    with display.reporting(as_json):
        listing.show(siftwell.Automations(space).webhooks(), as_json)


@webhooks.command("add")
def add_webhook(name: Name, url: Annotated[str, typer.Argument(metavar="URL")], space: InSpace = None) -> None:
    """Let a space's automations call an address. Prints the secret that signs the calls, this once."""
    with display.reporting(as_json=False):
        display.say(siftwell.Automations(space).create_webhook(name, url))


@webhooks.command("delete")
def delete_webhook(name: Name, space: InSpace = None) -> None:
    """Delete a webhook that no automation calls."""
    with display.reporting(as_json=False):
        siftwell.Automations(space).delete_webhook(name)


@mail.command("set")
def set_mail(
    host: Annotated[str, typer.Argument(metavar="HOST")],
    sender: Annotated[str, typer.Option(metavar="ADDRESS")],
    port: Annotated[int, typer.Option(metavar="N")] = 587,
    security: Literal["starttls", "tls", "none"] = "starttls",
    user: Annotated[str, typer.Option(metavar="NAME", help="Its password is SIFTWELL_PASSWORD, or is asked for.")] = "",
    studio: Annotated[str | None, typer.Option(metavar="URL", help="Where users reach the studio, for links.")] = None,
) -> None:
    """Set the mail server."""
    password = (os.environ.get("SIFTWELL_PASSWORD") or typer.prompt("Password", hide_input=True)) if user else None
    with display.reporting(as_json=False):
        settings = {"sender": sender, "port": port, "security": security, "user": user, "studio": studio}
        siftwell.Server().set_mail(host, password=password, **settings)


@mail.command("show")
def show_mail(as_json: AsJson = False) -> None:
    """Show the mail server."""
    with display.reporting(as_json):
        listing.show([server.model_dump(mode="json")] if (server := siftwell.Server().mail()) else [], as_json)


@mail.command("test")
def test_mail(to: Annotated[str, typer.Argument(metavar="ADDRESS")]) -> None:
    """Send a test message."""
    with display.reporting(as_json=False):
        siftwell.Server().test_mail(to)
        display.say("The mail server has taken it.")


@mail.command("delete")
def delete_mail() -> None:
    """Forget the mail server."""
    with display.reporting(as_json=False):
        siftwell.Server().set_mail(None)


@deadlines.command("list")
def list_deadlines(space: InSpace = None, as_json: AsJson = False) -> None:
    """List the datasets that expect a file."""
    with display.reporting(as_json):
        rows = [{"dataset": one.dataset} | one.model_dump(mode="json") for one in siftwell.Scheduler(space).deadlines()]
        listing.show(rows, as_json, leave_out=["kind", "when", "zone", "next_runs"])


@deadlines.command("set")
def set_deadline(
    dataset: Dataset,
    when: When,
    zone: Zone = "UTC",
    within: Annotated[float, typer.Option(metavar="HOURS", help="How long before the deadline a batch counts.")] = 12,
    space: InSpace = None,
) -> None:
    """Give the event `dataset.late` whenever the dataset has had no new batch by then."""
    with display.reporting(as_json=False):
        siftwell.Scheduler(space).expect(dataset, when, zone=zone, within_hours=within)


@deadlines.command("delete")
def delete_deadline(dataset: Dataset, space: InSpace = None) -> None:
    """Expect no file."""
    with display.reporting(as_json=False):
        siftwell.Scheduler(space).expect(dataset, None)
