"""Commands for the workflows that a space holds."""

from pathlib import Path
from typing import Annotated

import typer

import siftwell
from siftwell.cli import display, listing
from siftwell.cli.groups import group
from siftwell.cli.options import AsJson, At, Engine, InSpace, MemoryLimit, Name, Zone
from siftwell.cli.workflows import Assignments, Flow, Report, parameters_of, run_and_show
from siftwell.errors import Place, WorkflowError, quoted

workflows = group()

Version = Annotated[int | None, typer.Option(metavar="N", help="If not the latest.")]


@workflows.command("list")
def list_workflows(space: InSpace = None, as_json: AsJson = False) -> None:
    """List the workflows of a space."""
    with display.reporting(as_json):
        listing.show(siftwell.Space(space).workflows(), as_json, leave_out=["document"])


@workflows.command("templates")
def list_templates(as_json: AsJson = False) -> None:
    """List the templates for `new`, and what each asks. A star marks what it needs."""
    if as_json:
        listing.print_json(siftwell.templates())
        return
    for template in siftwell.templates():
        display.say(f"{template.name}: {template.summary}")
        for one in template.questions:
            choices = f" One of {', '.join(one.choices)}." if one.choices else ""
            display.say(f"  {one.name + '*' * one.required:<17}{one.title}. {one.help}{choices}".replace(".  ", ". "))


@workflows.command("new")
def new_workflow(
    flow: Flow,
    template: Annotated[str, typer.Option(metavar="NAME", help="integrate, clean, extract or output.")],
    answers: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Answer one of its questions.")
    ] = None,
) -> None:
    """Write a new workflow file from a template."""
    with display.reporting(as_json=False):
        text = siftwell.from_template(template, **parameters_of(answers))
        if flow.exists():
            raise WorkflowError("The file exists.", "Name a new one.", place=Place(str(flow)))
        flow.write_text(text, encoding="utf-8")
        display.say(f"Wrote {flow}.")


@workflows.command("save")
def save_workflow(
    flow: Flow,
    name: Annotated[str | None, typer.Option("--as", metavar="NAME", help="If not the file's name.")] = None,
    space: InSpace = None,
) -> None:
    """Keep a workflow file in a space, as the next version of its name."""
    with display.reporting(as_json=False):
        saved = siftwell.Space(space).save_workflow(Path(flow), name)
        display.say(f"This is version {saved.version} of the workflow {quoted(saved.name)}.")


@workflows.command("rename")
def rename_workflow(name: Name, new_name: Annotated[str, typer.Argument(metavar="NEW")], space: InSpace = None) -> None:
    """Give a workflow another name. Its runs and schedules go with it."""
    with display.reporting(as_json=False):
        siftwell.Space(space).rename_workflow(name, new_name)


@workflows.command("show")
def show_workflow(name: Name, version: Version = None, space: InSpace = None) -> None:
    """Print a workflow."""
    with display.reporting(as_json=False):
        listing.print_document(siftwell.Space(space).workflow(name, version).text)


@workflows.command("run")
def run_workflow(
    name: Name,
    version: Version = None,
    assignments: Assignments = None,
    as_json: AsJson = False,
    report: Report = None,
    engine: Engine = None,
    memory_limit: MemoryLimit = None,
    space: InSpace = None,
    at: At = None,
    zone: Zone = "UTC",
) -> None:
    """Run a workflow of a space. Its paths are relative to the current folder."""
    with display.reporting(as_json):
        flow = siftwell.Space(space).workflow(name, version)
        run_and_show(flow, assignments, as_json, at, zone, report=report, engine=engine, memory_limit=memory_limit)


@workflows.command("publish")
def publish_workflow(name: Name, version: Version = None, space: InSpace = None) -> None:
    """Choose the version that schedules, dependencies and automations run."""
    with display.reporting(as_json=False):
        plan = siftwell.Scheduler(space).publish(name, version)
        display.say(f"Version {plan.published} of {quoted(plan.workflow)} is published.")


@workflows.command("plan")
def plan_workflow(
    name: Name,
    queue: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    priority: Annotated[int | None, typer.Option(metavar="N", help="From -100 to 100. The higher goes first.")] = None,
    time_limit: Annotated[float | None, typer.Option(metavar="MINUTES")] = None,
    retries: Annotated[int | None, typer.Option(metavar="N", help="After errors where a retry can help.")] = None,
    retry_after: Annotated[float | None, typer.Option(metavar="SECONDS", help="It doubles each time.")] = None,
    relies_on: Annotated[
        list[str] | None, typer.Option(metavar="WORKFLOW", help="Must succeed first. Can be repeated; '' is none.")
    ] = None,
    period: Annotated[str | None, typer.Option(metavar="P", help="For the same run, hour, day, week or month.")] = None,
    space: InSpace = None,
    as_json: AsJson = False,
) -> None:
    """Show or change how a workflow is queued, and what it relies on."""
    with display.reporting(as_json):
        settings = {"queue": queue, "priority": priority, "time_limit_minutes": time_limit, "retries": retries}
        settings |= {"retry_seconds": retry_after, "period": period}
        given: dict[str, object] = {name: value for name, value in settings.items() if value is not None}
        given |= {"relies_on": list(filter(None, relies_on))} if relies_on else {}
        listing.show_one(siftwell.Scheduler(space).plan(name, **given).model_dump(), as_json)


@workflows.command("delete")
def delete_workflow(name: Name, space: InSpace = None) -> None:
    """Delete a workflow, with all its versions."""
    with display.reporting(as_json=False):
        siftwell.Space(space).delete_workflow(name)
