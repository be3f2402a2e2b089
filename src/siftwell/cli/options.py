"""Options that several commands have."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

Name = Annotated[str, typer.Argument(metavar="NAME")]
Text = Annotated[str, typer.Option(metavar="TEXT")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the outcome as JSON.")]
InSpace = Annotated[
    str | None,
    typer.Option("--space", metavar="[ENV/]SPACE", help="The space with the datasets, if not that of SIFTWELL_SPACE."),
]
MemoryLimit = Annotated[
    str | None, typer.Option(metavar="SIZE", help="The most memory to use, such as 2GB. The rest goes to disk.")
]
Report = Annotated[Path | None, typer.Option(metavar="FILE.html", help="Also write a report.")]
Engine = Annotated[
    Literal["duckdb", "spark"] | None, typer.Option(help="Where to compute, if not on duckdb or the workflow's own.")
]
At = Annotated[
    str | None, typer.Option(metavar="TIME", help="What date parameters count from, if not now: 2026-03-01 06:00.")
]
Zone = Annotated[str, typer.Option(metavar="NAME", help="The time zone, such as Europe/Berlin.")]

Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")]
Password = Annotated[
    str | None,
    typer.Option(metavar="P", help="Other users can see it here: set SIFTWELL_PASSWORD, or leave it out to be asked."),
]

Reading = dict[str, Any]
"""The settings of a `source` step that were given as options."""


def _reading(
    as_text: Annotated[bool, typer.Option("--as-text", help="Keep each cell's text.")] = False,
    no_header: Annotated[bool, typer.Option("--no-header", help="The first row is data.")] = False,
    skip_rows: Annotated[int | None, typer.Option(metavar="N", help="Lines above the table.")] = None,
    subheader_rows: Annotated[
        int | None, typer.Option(metavar="N", help="Lines between the header and the data.")
    ] = None,
    footer_rows: Annotated[int | None, typer.Option(metavar="N", help="Lines below the table.")] = None,
    encoding: Annotated[str | None, typer.Option(metavar="E", help="The character set to read.")] = None,
    delimiter: Annotated[str | None, typer.Option(metavar="D", help="The delimiter to read, or tab or none.")] = None,
    quote: Annotated[str | None, typer.Option(metavar="Q", help="The quote character to read, or none.")] = None,
    locale: Annotated[str | None, typer.Option(metavar="L", help="How numbers and dates are spelled: en-GB.")] = None,
    format: Annotated[str | None, typer.Option(metavar="F", help="The format to read, if the ending misleads.")] = None,
    sheet: Annotated[str | None, typer.Option(metavar="S", help="The sheet to read, or '*' for all.")] = None,
    layout: Annotated[Path | None, typer.Option(metavar="FILE", help="The columns of fixed-width text.")] = None,
    member: Annotated[str | None, typer.Option(metavar="NAME", help="The file, or files, of a zip file.")] = None,
    salt: Annotated[str | None, typer.Option(metavar="HEX", help="The agreed salt of an .enc file.")] = None,
    iterations: Annotated[int | None, typer.Option(metavar="N", help="The PBKDF2 rounds of an .enc file.")] = None,
    key: Annotated[Path | None, typer.Option(metavar="FILE", help="The private OpenPGP key to read with.")] = None,
) -> None:
    """Only its signature counts."""


def reads_a_file(command: Callable[..., None]) -> Callable[..., None]:
    """Puts the options that say how to read a file in place of a command's parameter `reading`."""
    shared = inspect.signature(_reading).parameters

    @wraps(command)
    def with_options(**given: Any) -> None:
        reading = {name: value for name, one in shared.items() if (value := given.pop(name)) is not one.default}
        if reading.pop("no_header", False):
            reading["header"] = False
        command(reading=reading, **given)

    own = [one for one in inspect.signature(command).parameters.values() if one.name != "reading"]
    every = [one.replace(kind=one.KEYWORD_ONLY) for one in (*own, *shared.values())]
    vars(with_options)["__signature__"] = inspect.Signature(every)
    with_options.__annotations__ = {one.name: one.annotation for one in every}
    return with_options
