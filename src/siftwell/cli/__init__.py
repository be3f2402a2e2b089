"""The command line. Each command calls the Python interface and shows what it returns."""

from __future__ import annotations

import gc
import io
import os
import signal
import sys
from contextlib import suppress
from typing import Annotated, NoReturn

import typer

import siftwell
from siftwell.cli import backups, dedupe, files, profiles, queries, serve, workflows
from siftwell.cli.groups import add_group
from siftwell.startup import hide_pandas

_ONE_RUN = ("run", "check", "convert", "profile", "dedupe", "duplicates", "dataset", "review")

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.add_typer(workflows.commands)
app.add_typer(files.commands)
app.add_typer(profiles.commands)
app.add_typer(dedupe.commands)
app.add_typer(queries.commands)
app.add_typer(serve.commands)
app.add_typer(backups.commands)
add_group(app, "dataset", "datasets:commands", "Keep tables, batch by batch.")
add_group(app, "dropzone", "dropzones:commands", "Load the files that are put in a source's folder.")
add_group(app, "duplicates", "duplicates:commands", "Search duplicate stores, and decide who is who.")
add_group(app, "review", "review:commands", "Correct and approve the rows that failed their rules.")
add_group(app, "system", "systems:commands", "Define databases and other external systems, and look into them.")
add_group(app, "view", "views:views", "Save steps over datasets, and share their rows.")
add_group(app, "workflow", "saved_workflows:workflows", "Keep workflows in a space.")
add_group(app, "schedule", "schedules:schedules", "Run published workflows once, periodically or in real time.")
add_group(app, "runs", "schedules:runs", "Queue runs for the workers, and look at their history.")
add_group(app, "queue", "schedules:queues", "Limit how many runs go at once.")
add_group(app, "deadline", "automations:deadlines", "Say by when a dataset expects a file.")
add_group(app, "automation", "automations:automations", "Answer events with an e-mail, a webhook or a run.")
add_group(app, "webhook", "automations:webhooks", "Set the addresses that automations may call.")
add_group(app, "mail", "automations:mail", "Set the server through which automations send e-mail.")
add_group(app, "erase", "erasure:commands", "Remove people, or a dataset's data, from all that a space keeps.")
add_group(app, "labels", "labels:commands", "Keep the rules by which `label` steps label people.")
add_group(app, "tag", "tags:commands", "Say what kind of data columns hold.")
add_group(app, "space", "spaces:spaces", "Spaces hold datasets, views and workflows.")
add_group(app, "environment", "spaces:environments", "Environments hold spaces and tags.")
add_group(app, "user", "users:commands", "Manage who can sign in to the studio.")


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"siftwell {siftwell.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Siftwell takes messy tables to trusted ones.

    Exit status: 0 done, 1 the run failed, 2 the call or workflow is wrong, 3 a quality gate stopped it.
    """


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it tidies up as after Ctrl-C
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if sys.argv[1:2] and sys.argv[1] in _ONE_RUN:
        _run_once()
    app(prog_name="siftwell")


def _run_once() -> NoReturn:
    """Without the upkeep that only a lasting process needs, which would cost a fifth of a small run."""
    gc.disable()
    hide_pandas()
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    try:
        app(prog_name="siftwell")
    except SystemExit as end:
        with suppress(OSError):
            sys.stdout.flush()
        sys.stderr.flush()
        os._exit(int(end.code or 0))  # all is published and tidied; only the freeing of memory is left
    raise AssertionError("a command always exits")
