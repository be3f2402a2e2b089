"""Commands for single files."""

from pathlib import Path
from typing import Annotated

import typer

import siftwell
from siftwell.cli import display
from siftwell.cli.options import AsJson, MemoryLimit

commands = typer.Typer()


@commands.command()
def convert(
    source: Annotated[Path, typer.Argument(metavar="IN", help="The file to read.")],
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
    password: Annotated[str | None, typer.Option(metavar="P", envvar="SIFTWELL_PASSWORD", help="Of IN.")] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Do not defuse cells that look like formulas.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace OUT if it exists.")] = False,
    as_json: AsJson = False,
    memory_limit: MemoryLimit = None,
) -> None:
    """Turn one file into another. Whatever is not given is detected."""
    with display.reporting(as_json):
        with display.progress() as watch:
            result = siftwell.convert(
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
                password=password,
                exact=exact,
                overwrite=overwrite,
                memory_limit=memory_limit,
                watch=watch,
            )
        display.show(result, as_json)
