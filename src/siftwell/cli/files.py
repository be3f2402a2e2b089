"""Commands for single files."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import siftwell
from siftwell.cli import display, options

if TYPE_CHECKING:
    from siftwell.runs.result import Result

commands = typer.Typer()

_PASSWORD_HELP = (
    "Opens IN or, if IN is not encrypted, locks OUT. Other users can see it here: "
    "set SIFTWELL_PASSWORD instead, or leave it out to be asked."
)


@commands.command()
@options.reads_a_file
def convert(
    source: Annotated[Path, typer.Argument(metavar="IN", help="The file to read, or a pattern in quotes.")],
    target: Annotated[Path, typer.Argument(metavar="OUT", help="The file to write. Its ending says the format.")],
    reading: options.Reading,
    password: Annotated[str | None, typer.Option(metavar="P", help=_PASSWORD_HELP)] = None,
    out_password: Annotated[str | None, typer.Option(metavar="P", help="A password for OUT alone.")] = None,
    recipient: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="A public OpenPGP key for OUT.")] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Do not defuse cells that look like formulas.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace OUT if it exists.")] = False,
    as_json: options.AsJson = False,
    memory_limit: options.MemoryLimit = None,
) -> None:
    """Turn one file into another. Whatever is not given is detected."""

    def run(password: str | None) -> "Result":
        with display.progress() as watch:
            return siftwell.convert(
                source,
                target,
                password=password,
                out_password=out_password,
                recipients=recipient,
                exact=exact,
                overwrite=overwrite,
                memory_limit=memory_limit,
                watch=watch,
                **reading,
            )

    with display.reporting(as_json):
        display.show(asking_for_password(run, password), as_json)


def asking_for_password(run: Callable[[str | None], "Result"], password: str | None) -> "Result":
    """Ask only if one turns out to be needed, and a person is there to answer."""
    from siftwell.formats.packing.keys import PasswordNeeded, PasswordNeededToLock

    try:
        return run(password)
    except (PasswordNeeded, PasswordNeededToLock) as need:
        if password is not None or not (sys.stdin and sys.stdin.isatty()):
            raise
        twice = isinstance(need, PasswordNeededToLock)
    return run(typer.prompt("Password", hide_input=True, confirmation_prompt=twice, err=True))
