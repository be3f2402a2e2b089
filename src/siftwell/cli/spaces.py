"""Commands for environments and spaces, and for the views and workflows that they hold."""

from pathlib import Path
from typing import Annotated

import typer

import siftwell
from siftwell.cli import display, listing
from siftwell.cli.datasets import Out, Rows
from siftwell.cli.groups import group
from siftwell.cli.options import AsJson, At, Engine, InSpace, MemoryLimit, Overwrite, Zone
from siftwell.cli.workflows import Assignments, Flow, Report, parameters_of, run_and_show
from siftwell.errors import Place, WorkflowError, quoted

environments, spaces, views, workflows = group(), group(), group(), group()

Name = Annotated[str, typer.Argument(metavar="NAME")]
SpacePath = Annotated[str, typer.Argument(metavar="[ENV/]SPACE")]
Text = Annotated[str, typer.Option(metavar="TEXT")]
Version = Annotated[int | None, typer.Option(metavar="N", help="If not the latest.")]


@environments.command("list")
def list_environments(as_json: AsJson = False) -> None:
    """List the environments."""
    with display.reporting(as_json):
        listing.show(
            [{"name": name, "description": text} for name, text in siftwell.Environment.all().items()], as_json
        )


@environments.command("create")
def create_environment(name: Name, description: Text = "") -> None:
    """Create an environment, with a space named `default`."""
    with display.reporting(as_json=False):
        siftwell.Environment(name).create(description)


@environments.command("delete")
def delete_environment(name: Name) -> None:
    """Delete an environment whose spaces are empty."""
    with display.reporting(as_json=False):
        siftwell.Environment(name).delete()


@spaces.command("list")
def list_spaces(as_json: AsJson = False) -> None:
    """List the spaces of all environments."""
    with display.reporting(as_json):
        listing.show([{"space": one.path, "description": one.description} for one in siftwell.Space.all()], as_json)


@spaces.command("create")
def create_space(path: SpacePath, description: Text = "") -> None:
    """Create a space."""
    with display.reporting(as_json=False):
        siftwell.Space(path).create(description)


@spaces.command("folder")
def import_folder(space: InSpace = None) -> None:
    """Print the folder from which scheduled runs and the studio read a space's files."""
    with display.reporting(as_json=False):
        typer.echo(siftwell.Space(space).import_place())


@spaces.command("odata")
def publish_odata(path: SpacePath, published: Annotated[bool, typer.Option("--on/--off")]) -> None:
    """Publish, or stop publishing, those of a space's datasets that have --odata."""
    with display.reporting(as_json=False):
        siftwell.Space(path).publish_odata(published)


@spaces.command("delete")
def delete_space(path: SpacePath) -> None:
    """Delete an empty space."""
    with display.reporting(as_json=False):
        siftwell.Space(path).delete()


@views.command("list")
def list_views(space: InSpace = None, as_json: AsJson = False) -> None:
    """List the views that a space owns or was given."""
    with display.reporting(as_json):
        listing.show(siftwell.Space(space).views(), as_json, leave_out=["document"])


@views.command("save")
def save_view(
    name: Name,
    flow: Flow,
    output: Annotated[str | None, typer.Option(metavar="STEP[.PORT]", help="If not the last step.")] = None,
    summary: Text = "",
    replace: Annotated[bool, typer.Option("--replace", help="Replace the view if it exists.")] = False,
    space: InSpace = None,
) -> None:
    """Save a workflow that only reads datasets and views, as a view."""
    with display.reporting(as_json=False):
        siftwell.View(name, space).save(flow, output=output, summary=summary, replace=replace)
        display.say(f"Saved the view {quoted(name)}.")


@views.command("show")
def show_view(name: Name, space: InSpace = None) -> None:
    """Print a view's steps."""
    with display.reporting(as_json=False):
        info = siftwell.View(name, space).info()
        _print_document(info.document or f"Its steps can be seen only in the space {info.space}.")


@views.command("read")
def read_view(
    name: Name,
    out: Out = None,
    rows: Rows = 10,
    overwrite: Overwrite = False,
    space: InSpace = None,
    as_json: AsJson = False,
) -> None:
    """Show the first rows of a view, or write them all to a file."""
    with display.reporting(as_json):
        if out is None:
            listing.rows_of(siftwell.View(name, space).read(limit=rows, as_text=not as_json), as_json)
            return
        with display.progress() as watch:
            result = siftwell.View(name, space).write(out, overwrite=overwrite, watch=watch)
        display.show(result, as_json)


@views.command("share")
def share_view(
    name: Name,
    into: Annotated[str, typer.Argument(metavar="SPACE")],
    alias: Annotated[str | None, typer.Option("--as", metavar="NAME", help="Its name there.")] = None,
    space: InSpace = None,
) -> None:
    """Let another space read a view, but not its steps or datasets."""
    with display.reporting(as_json=False):
        siftwell.View(name, space).share(into, name=alias)


@views.command("unshare")
def unshare_view(name: Name, other: Annotated[str, typer.Argument(metavar="SPACE")], space: InSpace = None) -> None:
    """Take a view out of another space."""
    with display.reporting(as_json=False):
        siftwell.View(name, space).unshare(other)


@views.command("delete")
def delete_view(name: Name, space: InSpace = None) -> None:
    """Delete a view. One that another space owns is only taken out of this one."""
    with display.reporting(as_json=False):
        siftwell.View(name, space).delete()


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
        _print_document(siftwell.Space(space).workflow(name, version).text)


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


def _print_document(text: str) -> None:
    """YAML has no control characters, so it can be printed as it is."""
    typer.echo(text.removesuffix("\n"))
