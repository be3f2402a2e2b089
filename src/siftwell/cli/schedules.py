"""Commands for schedules, queued runs and queues."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

import siftwell
from siftwell.cli import display, listing
from siftwell.cli.groups import group
from siftwell.cli.options import AsJson, InSpace, Zone
from siftwell.cli.workflows import Assignments, Refresh, parameters_of
from siftwell.errors import counted

if TYPE_CHECKING:
    from siftwell.automation.models import Run
    from siftwell.automation.schedules import ScheduleInfo

schedules, runs, queues = group(), group(), group()

Workflow = Annotated[str, typer.Argument(metavar="WORKFLOW")]
Id = Annotated[int, typer.Argument(metavar="ID", min=0, max=2**31 - 1)]
When = Annotated[str, typer.Argument(metavar="WHEN", help="Such as 'every weekday at 6:30', or cron's five fields.")]
Wait = Annotated[bool, typer.Option("--wait", help="Until it has ended, and exit with its status.")]
_EXIT_STATUS = {"failed": 1, "cancelled": 1, "stopped": 3}


@schedules.command("list")
def list_schedules(space: InSpace = None, as_json: AsJson = False) -> None:
    """List the schedules, with the next run of each."""
    with display.reporting(as_json):
        found = siftwell.Scheduler(space).schedules()
        rows = [
            {"id": one.id, "workflow": one.workflow, "when": one.description, "paused": not one.enabled}
            | {"next": next(iter(one.next_runs), None)}
            for one in found
        ]
        listing.show(found if as_json else rows, as_json)


@schedules.command("add")
def add_schedule(
    workflow: Workflow,
    when: When,
    zone: Zone = "UTC",
    assignments: Assignments = None,
    missed: Annotated[
        Literal["auto", "all", "latest", "skip"], typer.Option(help="Which to run of the times when no worker was on.")
    ] = "auto",
    overlap: Annotated[
        Literal["wait", "skip", "allow"], typer.Option(help="What to do if another run has not ended.")
    ] = "wait",
    refresh: Refresh = False,
    space: InSpace = None,
    as_json: AsJson = False,
) -> None:
    """Schedule a workflow's published version. WHEN can also be one time, or 'real time'."""
    with display.reporting(as_json):
        settings = {"zone": zone, "parameters": parameters_of(assignments), "missed": missed, "overlap": overlap}
        _show_schedule(siftwell.Scheduler(space).schedule(workflow, when, refresh=refresh, **settings), as_json)


@listing.or_json
def _show_schedule(schedule: "ScheduleInfo") -> None:
    display.say(f"Schedule {schedule.id}: {schedule.description}")
    for time in schedule.next_runs:
        display.say(f"  {time:%a %Y-%m-%d %H:%M %Z}")
    _warn_without_worker()


def _warn_without_worker() -> None:
    if not siftwell.Server().workers():
        display.say("No worker is on. Start `siftwell serve` or `siftwell worker`.", err=True)


@schedules.command("pause")
def pause_schedule(id: Id, space: InSpace = None) -> None:
    """Queue no more of its runs."""
    with display.reporting(as_json=False):
        siftwell.Scheduler(space).change_schedule(id, enabled=False)


@schedules.command("resume")
def resume_schedule(id: Id, space: InSpace = None, as_json: AsJson = False) -> None:
    """Go on from now."""
    with display.reporting(as_json):
        _show_schedule(siftwell.Scheduler(space).change_schedule(id, enabled=True), as_json)


@schedules.command("delete")
def delete_schedule(id: Id, space: InSpace = None) -> None:
    """Delete a schedule. Its runs that are queued stay."""
    with display.reporting(as_json=False):
        siftwell.Scheduler(space).delete_schedule(id)


@schedules.command("backfill")
def backfill(
    id: Id,
    first: Annotated[str, typer.Argument(metavar="FIRST_DAY")],
    last: Annotated[str, typer.Argument(metavar="LAST_DAY")],
    space: InSpace = None,
) -> None:
    """Queue a run for each of its past times on these days."""
    with display.reporting(as_json=False):
        display.say(f"Queued {counted(len(siftwell.Scheduler(space).backfill(id, first, last)), 'run')}.")
        _warn_without_worker()


@schedules.command("cancel")
def cancel_queued(id: Id, space: InSpace = None) -> None:
    """Cancel its runs that have not started, such as those of a backfill."""
    with display.reporting(as_json=False):
        display.say(f"Cancelled {counted(siftwell.Scheduler(space).cancel_queued(id), 'run')}.")


@runs.command("list")
def list_runs(
    workflow: Annotated[str | None, typer.Argument(metavar="[WORKFLOW]")] = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, max=100_000)] = 20,
    space: InSpace = None,
    as_json: AsJson = False,
) -> None:
    """List the latest runs."""
    with display.reporting(as_json):
        rows = siftwell.Runs(space).latest(workflow, limit)
        hidden = ["parameters", "progress", "queued_at", "started_at", "cause", "zone", "queue", "priority", "attempt"]
        listing.show(rows, as_json, leave_out=hidden)


@runs.command("show")
def show_run(id: Id, space: InSpace = None, as_json: AsJson = False) -> None:
    """Show a run's log."""
    with display.reporting(as_json):
        _show_run(siftwell.Runs(space).get(id), as_json)


@listing.or_json
def _show_run(run: "Run") -> None:
    from siftwell.workflow.dates import zone_named

    display.say(f"Run {run.id}, of version {run.version} of {run.workflow}: {run.status}")
    given = "".join(f", {name}={value}" for name, value in run.parameters.items())
    display.say(f"  For {run.scheduled_for.astimezone(zone_named(run.zone)):%Y-%m-%d %H:%M} ({run.zone}){given}")
    for line in run.log:
        display.say(f"  {line.time:%Y-%m-%d %H:%M:%S}  {f'{line.step}: ' if line.step else ''}{line.text}")


def _follow(runs: "siftwell.Runs", id: int, wait: bool, as_json: bool) -> int:
    _warn_without_worker()
    _show_run(run := runs.wait(id) if wait else runs.get(id), as_json)
    return _EXIT_STATUS.get(run.status, 0)


@runs.command("start")
def start_run(
    workflow: Workflow,
    version: Annotated[int | None, typer.Option(metavar="N", help="If not the latest.")] = None,
    assignments: Assignments = None,
    refresh: Refresh = False,
    wait: Wait = False,
    space: InSpace = None,
    as_json: AsJson = False,
) -> None:
    """Queue a run of a saved workflow."""
    with display.reporting(as_json):
        queued = siftwell.Runs(space)
        id = queued.start(workflow, {**parameters_of(assignments)}, version=version, refresh=refresh)
        status = _follow(queued, id, wait, as_json)
    raise typer.Exit(status)


@runs.command("repeat")
def repeat_run(
    id: Id,
    published: Annotated[bool, typer.Option("--published", help="With the version that is published now.")] = False,
    wait: Wait = False,
    space: InSpace = None,
    as_json: AsJson = False,
) -> None:
    """Queue a run again, with the same version, parameters, times and batches."""
    with display.reporting(as_json):
        queued = siftwell.Runs(space)
        status = _follow(queued, queued.repeat(id, published=published), wait, as_json)
    raise typer.Exit(status)


@runs.command("cancel")
def cancel_run(id: Id, space: InSpace = None) -> None:
    """Cancel a run that has not begun to publish."""
    with display.reporting(as_json=False):
        siftwell.Runs(space).cancel(id)


@queues.command("list")
def list_queues(as_json: AsJson = False) -> None:
    """List the queues, with their runs."""
    with display.reporting(as_json):
        listing.show([{"name": one.name} | one.model_dump() for one in siftwell.Server().queues()], as_json)


@queues.command("set")
def set_queue(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    most_runs: Annotated[int | None, typer.Option(metavar="N", help="At once, on all workers. 0 is any.")] = None,
    engine: Annotated[Literal["duckdb", "spark"] | None, typer.Option(help="For workflows that name none.")] = None,
) -> None:
    """Create a queue, or change the settings that are given."""
    with display.reporting(as_json=False):
        siftwell.Server().set_queue(name, most_runs, engine)


@queues.command("delete")
def delete_queue(name: Annotated[str, typer.Argument(metavar="NAME")]) -> None:
    """Delete a queue that nothing uses."""
    with display.reporting(as_json=False):
        siftwell.Server().delete_queue(name)
