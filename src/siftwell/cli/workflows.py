"""Commands for workflow files."""

import datetime as dt
import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import siftwell
from siftwell.cli import display
from siftwell.cli.options import AsJson, At, Engine, InSpace, MemoryLimit, Zone
from siftwell.errors import WorkflowError, quoted, raise_all

if TYPE_CHECKING:
    from siftwell.steps.context import Stored

commands = typer.Typer()

Flow = Annotated[Path, typer.Argument(metavar="FLOW.yaml", help="The workflow file.")]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Set a parameter. Can be repeated.")
]
Report = Annotated[Path | None, typer.Option(metavar="FILE.html", help="Also write a report.")]
Refresh = Annotated[bool, typer.Option("--refresh", help="Let steps with auto_refresh refresh their datasets first.")]


def parameters_of(assignments: list[str] | None) -> dict[str, str]:
    parts = [assignment.partition("=") for assignment in assignments or []]
    raise_all(WorkflowError(f"--set needs NAME=VALUE, not {quoted(name)}.") for name, sign, _ in parts if not sign)
    return {name: value for name, _, value in parts}


@commands.command()
def run(
    flow: Flow,
    assignments: Assignments = None,
    as_json: AsJson = False,
    report: Report = None,
    engine: Engine = None,
    memory_limit: MemoryLimit = None,
    space: InSpace = None,
    trace: Annotated[bool, typer.Option("--trace", help="Count the rows at every port, and add them up.")] = False,
    at: At = None,
    zone: Zone = "UTC",
    refresh: Refresh = False,
) -> None:
    """Run a workflow. Nothing is published unless every output could be computed."""
    with display.reporting(as_json):
        run_and_show(
            flow,
            assignments,
            as_json,
            at,
            zone,
            report=report,
            engine=engine,
            memory_limit=memory_limit,
            space=space,
            trace=trace,
            refresh=refresh,
        )


def run_and_show(
    flow: "Path | Stored", assignments: list[str] | None, as_json: bool, at: str | None, zone: str, **options: Any
) -> None:
    with display.progress() as watch:
        result = siftwell.run(flow, parameters_of(assignments), watch=watch, at=_time(at, zone), **options)
    display.show(result, as_json)


def _time(at: str | None, zone: str) -> dt.datetime | None:
    if not at and zone == "UTC":
        return None
    from siftwell.workflow.dates import time_in

    return time_in(zone, at or dt.datetime.now(dt.UTC))


@commands.command()
def check(
    flow: Flow,
    assignments: Assignments = None,
    as_json: AsJson = False,
    space: InSpace = None,
    engine: Engine = None,
    at: At = None,
    zone: Zone = "UTC",
) -> None:
    """List every problem of a workflow, with its line. Writes nothing."""
    with display.reporting(as_json, status=WorkflowError.exit_status):
        checked = siftwell.check(flow, parameters_of(assignments), space=space, engine=engine, at=_time(at, zone))
        raise_all(checked)
        notes = [{"step": note.step, "text": note.text} for note in checked.notes]
        lines = [f"{flow}: no problems.", *(f"  Note (step {note.step}): {note.text}" for note in checked.notes)]
        typer.echo(json.dumps({"status": "done", "errors": [], "notes": notes}) if as_json else "\n".join(lines))


@commands.command()
def schema() -> None:
    """Print the JSON Schema of workflow files, for editors."""
    from siftwell.workflow.schema import workflow_schema

    typer.echo(json.dumps(workflow_schema(), indent=2))
