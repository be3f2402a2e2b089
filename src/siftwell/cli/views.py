"""Commands for views."""

from typing import Annotated

import typer

import siftwell
from siftwell.cli import display, listing
from siftwell.cli.datasets import Out, Rows
from siftwell.cli.groups import group
from siftwell.cli.options import AsJson, InSpace, Name, Overwrite, Text
from siftwell.cli.workflows import Flow
from siftwell.errors import quoted

views = group()


@views.command("list")
def list_views(space: InSpace = None, as_json: AsJson = False) -> None:
    """List the views that a space owns or was given."""
    with display.reporting(as_json):
        listing.show(siftwell.Space(space).views(), as_json, leave_out=["document"])


@views.command("save")
def save_view(
    name: Name,
    flow: Flow,
    output: Annotated[str | None, typer.Option(metavar="STEP[.PORT]", help="If not the last step.")] = None,
    summary: Text = "",
    replace: Annotated[bool, typer.Option("--replace", help="Replace the view if it exists.")] = False,
    space: InSpace = None,
) -> None:
    """Save a workflow that only reads datasets and views, as a view."""
    with display.reporting(as_json=False):
        siftwell.View(name, space).save(flow, output=output, summary=summary, replace=replace)
        display.say(f"Saved the view {quoted(name)}.")


@views.command("show")
def show_view(name: Name, space: InSpace = None) -> None:
    """Print a view's steps."""
    with display.reporting(as_json=False):
        info = siftwell.View(name, space).info()
        listing.print_document(info.document or f"Its steps can be seen only in the space {info.space}.")


@views.command("read")
def read_view(
    name: Name,
    out: Out = None,
    rows: Rows = 10,
    overwrite: Overwrite = False,
    space: InSpace = None,
    as_json: AsJson = False,
) -> None:
    """Show the first rows of a view, or write them all to a file."""
    with display.reporting(as_json):
        if out is None:
            listing.rows_of(siftwell.View(name, space).read(limit=rows, as_text=not as_json), as_json)
            return
        with display.progress() as watch:
            result = siftwell.View(name, space).write(out, overwrite=overwrite, watch=watch)
        display.show(result, as_json)


@views.command("share")
def share_view(
    name: Name,
    into: Annotated[str, typer.Argument(metavar="SPACE")],
    alias: Annotated[str | None, typer.Option("--as", metavar="NAME", help="Its name there.")] = None,
    space: InSpace = None,
) -> None:
    """Let another space read a view, but not its steps or datasets."""
    with display.reporting(as_json=False):
        siftwell.View(name, space).share(into, name=alias)


@views.command("unshare")
def unshare_view(name: Name, other: Annotated[str, typer.Argument(metavar="SPACE")], space: InSpace = None) -> None:
    """Take a view out of another space."""
    with display.reporting(as_json=False):
        siftwell.View(name, space).unshare(other)


@views.command("delete")
def delete_view(name: Name, space: InSpace = None) -> None:
    """Delete a view. One that another space owns is only taken out of this one."""
    with display.reporting(as_json=False):
        siftwell.View(name, space).delete()
