"""`siftwell serve` and `siftwell worker`."""

from __future__ import annotations

import gc
import threading
from contextlib import suppress
from typing import Annotated

import typer

from siftwell.cli import display

commands = typer.Typer()


@commands.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free one.")] = 8740,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. 0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    names: Annotated[
        list[str] | None, typer.Option("--name", metavar="HOST", help="A host name by which users reach it.")
    ] = None,
) -> None:
    """Start the studio, its API and its workers."""
    with display.reporting(as_json=False):
        from siftwell.server import running

        gc.enable()  # unlike the other commands, this one lasts
        running.serve(host, port, names or [], display.say)


@commands.command()
def worker() -> None:
    """Run schedules, queued runs, dropzones and automations, without the studio. Any number can share a catalog."""
    with display.reporting(as_json=False):
        from siftwell.automation import service

        with suppress(KeyboardInterrupt), service.working() as working:
            display.say(f"The worker {working.name} is ready.")
            threading.Event().wait()
