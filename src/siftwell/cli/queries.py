"""`siftwell sql`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer

from siftwell.cli import display, listing
from siftwell.cli.options import AsJson, InSpace, Overwrite

commands = typer.Typer()


@commands.command()
def sql(
    query: Annotated[str, typer.Argument(help="One SELECT, in DuckDB's dialect; - reads it from standard input.")],
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write all the rows to this file.")] = None,
    rows: Annotated[int, typer.Option(metavar="N", min=1, help="How many rows to show.")] = 100,
    overwrite: Overwrite = False,
    space: InSpace = None,
    as_json: AsJson = False,
) -> None:
    """Query the datasets and views of a space. Nothing in them can be changed."""
    from siftwell.api import queries

    query = sys.stdin.read() if query == "-" else query
    with display.reporting(as_json):
        if out:
            display.show(queries.write_sql(query, out, space=space, overwrite=overwrite), as_json)
            return
        found = queries.query(query, space=space, limit=rows + 1, as_text=not as_json)
        listing.rows_of(found.slice(0, rows), as_json)
        if len(found) > rows:
            display.say(f"These are the first {rows:,} rows. For more, give --rows or --out.", err=True)
