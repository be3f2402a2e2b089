"""Commands for the rules of `label` steps."""

from pathlib import Path
from typing import Annotated

import typer

import siftwell
from siftwell.cli import display, listing
from siftwell.cli.groups import group
from siftwell.cli.options import AsJson, InSpace, Name
from siftwell.errors import counted, quoted, unknown
from siftwell.steps.shape._labels import LabelRules
from siftwell.workflow.document import Document
from siftwell.workflow.validation import validated

commands = group()


@commands.command("list")
def list_rules(space: InSpace = None, as_json: AsJson = False) -> None:
    """List the sets of rules, with their indicators."""
    with display.reporting(as_json):
        listing.show(siftwell.LabelRules.every(space), as_json, leave_out=["rules"])


@commands.command()
def show(name: Name, space: InSpace = None) -> None:
    """Print the rules, in the form that `set` takes."""
    with display.reporting(as_json=False):
        info = siftwell.LabelRules(name, space).info()
        if not (info.version or info.used_by):
            raise unknown("set of label rules", name, [one.name for one in siftwell.LabelRules.every(space)])
        listing.print_json({"rules": info.rules})


@commands.command("set")
def set_rules(name: Name, file: Annotated[Path, typer.Argument(metavar="RULES.yaml")], space: InSpace = None) -> None:
    """Replace the rules by those under `rules` in a YAML or JSON file."""
    with display.reporting(as_json=False):
        document = Document.open(file)
        validated(LabelRules, document.data, document, ())  # here, a problem is shown with its line
        info = siftwell.LabelRules(name, space).set(document.data.get("rules", []))
        display.say(f"Version {info.version} of {quoted(info.name)} has {counted(len(info.rules), 'rule')}.")


@commands.command()
def delete(name: Name, space: InSpace = None) -> None:
    """Delete the rules. Their steps then calculate nothing."""
    with display.reporting(as_json=False):
        siftwell.LabelRules(name, space).delete()
