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
def profile(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The file to read, or a pattern in quotes.")],
    as_json: options.AsJson = False,
    report: options.Report = None,
    rules: Annotated[Path | None, typer.Option(metavar="FILE.yaml", help="Save suggested rules as a workflow.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file of rules if it exists.")] = False,
    column: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this one. Can be repeated.")] = None,
    by: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Break down by this column.")] = None,
    top: Annotated[int | None, typer.Option(metavar="N", help="Values and formats to list, if not 10.")] = None,
    as_text: Annotated[bool, typer.Option("--as-text", help="Do not read text as numbers or dates.")] = False,
    no_header: options.NoHeader = False,
    skip_rows: options.SkipRows = None,
    subheader_rows: options.SubheaderRows = None,
    footer_rows: options.FooterRows = None,
    encoding: options.Encoding = None,
    delimiter: options.Delimiter = None,
    quote: options.Quote = None,
    locale: options.Locale = None,
    format: options.Format = None,
    sheet: options.Sheet = None,
    layout: options.Layout = None,
    member: options.Member = None,
    password: options.Password = None,
    salt: options.Salt = None,
    iterations: options.Iterations = None,
    key: options.Key = None,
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
                tables=False,
                as_text=as_text,
                header=not no_header,
                skip_rows=skip_rows,
                subheader_rows=subheader_rows,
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
                salt=salt,
                iterations=iterations,
                key=key,
            )

    with display.reporting(as_json):
        display.show(asking_for_password(run, password), as_json)
