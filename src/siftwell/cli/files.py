"""Commands for single files."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import siftwell
from siftwell.cli import display
from siftwell.cli.options import AsJson, MemoryLimit

if TYPE_CHECKING:
    from siftwell.runs.result import Result

commands = typer.Typer()

_PASSWORD_HELP = (
    "Opens IN or, if IN is not encrypted, locks OUT. Other users can see it here: "
    "set SIFTWELL_PASSWORD instead, or leave it out to be asked."
)


@commands.command()
def convert(
    source: Annotated[Path, typer.Argument(metavar="IN", help="The file to read, or a pattern in quotes.")],
    target: Annotated[Path, typer.Argument(metavar="OUT", help="The file to write. Its ending says the format.")],
    as_text: Annotated[bool, typer.Option("--as-text", help="Keep each cell's text.")] = False,
    no_header: Annotated[bool, typer.Option("--no-header", help="The first row of IN is data.")] = False,
    skip_rows: Annotated[int | None, typer.Option(metavar="N", help="Lines above the table.")] = None,
    footer_rows: Annotated[int | None, typer.Option(metavar="N", help="Lines below the table.")] = None,
    encoding: Annotated[str | None, typer.Option(metavar="E", help="The character set of IN.")] = None,
    delimiter: Annotated[str | None, typer.Option(metavar="D", help="The delimiter of IN, or tab or none.")] = None,
    quote: Annotated[str | None, typer.Option(metavar="Q", help="The quote character of IN, or none.")] = None,
    locale: Annotated[str | None, typer.Option(metavar="L", help="How IN spells numbers and dates: en-GB.")] = None,
    format: Annotated[str | None, typer.Option(metavar="F", help="The format of IN, if its ending misleads.")] = None,
    sheet: Annotated[str | None, typer.Option(metavar="S", help="The sheet of IN.")] = None,
    layout: Annotated[Path | None, typer.Option(metavar="FILE", help="The columns of fixed-width IN.")] = None,
    member: Annotated[str | None, typer.Option(metavar="NAME", help="The file, or files, of a zip file.")] = None,
    password: Annotated[str | None, typer.Option(metavar="P", help=_PASSWORD_HELP)] = None,
    out_password: Annotated[str | None, typer.Option(metavar="P", help="A password for OUT alone.")] = None,
    salt: Annotated[str | None, typer.Option(metavar="HEX", help="The agreed salt of an .enc file.")] = None,
    iterations: Annotated[int | None, typer.Option(metavar="N", help="The PBKDF2 rounds of an .enc file.")] = None,
    key: Annotated[Path | None, typer.Option(metavar="FILE", help="The private OpenPGP key for IN.")] = None,
    recipient: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="A public OpenPGP key for OUT.")] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Do not defuse cells that look like formulas.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace OUT if it exists.")] = False,
    as_json: AsJson = False,
    memory_limit: MemoryLimit = None,
) -> None:
    """Turn one file into another. Whatever is not given is detected."""

    def run(password: str | None) -> "Result":
        with display.progress() as watch:
            return siftwell.convert(
                source,
                target,
                as_text=as_text,
                header=not no_header,
                skip_rows=skip_rows,
                footer_rows=footer_rows,
                encoding=encoding,
                delimiter=delimiter,
                quote=quote,
                locale=locale,
                format=format,
                sheet=sheet,
                layout=layout,
                member=member,
                password=password,
                out_password=out_password,
                salt=salt,
                iterations=iterations,
                key=key,
                recipients=recipient,
                exact=exact,
                overwrite=overwrite,
                memory_limit=memory_limit,
                watch=watch,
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
