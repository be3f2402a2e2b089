"""Commands for environments and spaces."""

from typing import Annotated

import typer

import siftwell
from siftwell.cli import display, listing
from siftwell.cli.groups import group
from siftwell.cli.options import AsJson, InSpace, Name, Text

environments, spaces = group(), group()

SpacePath = Annotated[str, typer.Argument(metavar="[ENV/]SPACE")]


@environments.command("list")
def list_environments(as_json: AsJson = False) -> None:
    """List the environments."""
    with display.reporting(as_json):
        listing.show(
            [{"name": name, "description": text} for name, text in siftwell.Environment.all().items()], as_json
        )


@environments.command("create")
def create_environment(name: Name, description: Text = "") -> None:
    """Create an environment, with a space named `default`."""
    with display.reporting(as_json=False):
        siftwell.Environment(name).create(description)


@environments.command("delete")
def delete_environment(name: Name) -> None:
    """Delete an environment whose spaces are empty."""
    with display.reporting(as_json=False):
        siftwell.Environment(name).delete()


@spaces.command("list")
def list_spaces(as_json: AsJson = False) -> None:
    """List the spaces of all environments."""
    with display.reporting(as_json):
        listing.show([{"space": one.path, "description": one.description} for one in siftwell.Space.all()], as_json)


@spaces.command("create")
def create_space(path: SpacePath, description: Text = "") -> None:
    """Create a space."""
    with display.reporting(as_json=False):
        siftwell.Space(path).create(description)


@spaces.command("folder")
def import_folder(space: InSpace = None) -> None:
    """Print the folder from which scheduled runs and the studio read a space's files."""
    with display.reporting(as_json=False):
        typer.echo(siftwell.Space(space).import_place())


@spaces.command("odata")
def publish_odata(path: SpacePath, published: Annotated[bool, typer.Option("--on/--off")]) -> None:
    """Publish, or stop publishing, those of a space's datasets that have --odata."""
    with display.reporting(as_json=False):
        siftwell.Space(path).publish_odata(published)


@spaces.command("delete")
def delete_space(path: SpacePath) -> None:
    """Delete an empty space."""
    with display.reporting(as_json=False):
        siftwell.Space(path).delete()
