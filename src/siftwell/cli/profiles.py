"""The command that profiles a file."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import siftwell
from siftwell.cli import display, options
from siftwell.cli.files import asking_for_password

if TYPE_CHECKING:
    from siftwell.runs.result import Result

commands = typer.Typer()


@commands.command()
@options.reads_a_file
def profile(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The file to read, or a pattern in quotes.")],
    reading: options.Reading,
    as_json: options.AsJson = False,
    report: options.Report = None,
    rules: Annotated[Path | None, typer.Option(metavar="FILE.yaml", help="Save suggested rules as a workflow.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file of rules if it exists.")] = False,
    column: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this one. Can be repeated.")] = None,
    by: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Break down by this column.")] = None,
    top: Annotated[int | None, typer.Option(metavar="N", help="Values and formats to list, if not 10.")] = None,
    password: options.Password = None,
    engine: options.Engine = None,
    memory_limit: options.MemoryLimit = None,
) -> None:
    """Give exact figures about each column of a file, and suggest rules for it."""

    def run(password: str | None) -> "Result":
        with display.progress() as watch:
            return siftwell.profile(
                file,
                columns=column,
                by=by,
                top=top,
                rules=rules,
                overwrite=overwrite,
                report=report,
                engine=engine,
                memory_limit=memory_limit,
                watch=watch,
                **reading,
                tables=False,
                password=password,
            )

    with display.reporting(as_json):
        display.show(asking_for_password(run, password), as_json)
