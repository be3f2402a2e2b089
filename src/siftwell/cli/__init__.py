"""The command line. Each command calls the Python interface and shows what it returns."""

from __future__ import annotations

import gc
import io
import signal
import sys
from typing import Annotated

import typer

import siftwell
from siftwell.cli import files, profiles, workflows

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.add_typer(workflows.commands)
app.add_typer(files.commands)
app.add_typer(profiles.commands)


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
    gc.disable()  # a command is short and makes little garbage; collecting would cost a tenth of a small run
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it tidies up as after Ctrl-C
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="siftwell")
    finally:
        gc.freeze()
