"""Commands for tags and their trainings."""

from typing import Annotated

import typer

import siftwell
from siftwell.cli import display, listing
from siftwell.cli.groups import group
from siftwell.cli.options import AsJson, InSpace
from siftwell.errors import quoted

commands = group()

Tag = Annotated[str, typer.Argument(metavar="TAG")]
Training = Annotated[str, typer.Argument(metavar="TRAINING")]
InEnvironment = Annotated[str | None, typer.Option(metavar="ENV", help="If not that of SIFTWELL_SPACE.")]
Threshold = Annotated[float | None, typer.Option(metavar="T", help="How alike a column must be, from 0 to 1.")]


@commands.command("list")
def list_tags(environment: InEnvironment = None, as_json: AsJson = False) -> None:
    """List the tags."""
    with display.reporting(as_json):
        listing.show(siftwell.Tags(environment).all(), as_json)


@commands.command()
def create(
    tag: Tag,
    parent: Annotated[str | None, typer.Option(metavar="TAG", help="The tag that this is a kind of.")] = None,
    description: Annotated[str, typer.Option(metavar="TEXT")] = "",
    environment: InEnvironment = None,
) -> None:
    """Create a tag."""
    with display.reporting(as_json=False):
        siftwell.Tags(environment).create(tag, parent=parent, description=description)


@commands.command()
def delete(tag: Tag, environment: InEnvironment = None) -> None:
    """Delete a tag of your own and its trainings, and take it off all columns."""
    with display.reporting(as_json=False):
        siftwell.Tags(environment).delete(tag)


@commands.command()
def train(
    tag: Tag,
    dataset: Annotated[str, typer.Argument(metavar="DATASET")],
    column: Annotated[str, typer.Argument(metavar="COLUMN")],
    name: Annotated[str | None, typer.Option("--as", metavar="NAME", help="The name of the training.")] = None,
    threshold: Threshold = None,
    space: InSpace = None,
) -> None:
    """Learn a tag from an example column. Without --threshold, the suggested one is taken."""
    with display.reporting(as_json=False):
        tags = siftwell.Tags((space or "").rpartition("/")[0] or None)
        training = tags.train(tag, siftwell.Dataset(dataset, space), column, name=name, threshold=threshold)
        kind = "suggested threshold" if threshold is None else "threshold"
        display.say(f"Created the training {quoted(training.name)}, with the {kind} {training.threshold:g}.")


@commands.command()
def trainings(environment: InEnvironment = None, as_json: AsJson = False) -> None:
    """List the trainings."""
    with display.reporting(as_json):
        facts = ("name", "tag", "threshold", "enabled")
        found = siftwell.Tags(environment).trainings()
        listing.show([{fact: getattr(training, fact) for fact in facts} for training in found], as_json)


@commands.command("edit-training")
def edit_training(
    training: Training,
    enabled: Annotated[bool | None, typer.Option("--on/--off", help="Whether it is used for tagging.")] = None,
    threshold: Threshold = None,
    environment: InEnvironment = None,
) -> None:
    """Switch a training on or off, or change its threshold."""
    with display.reporting(as_json=False):
        siftwell.Tags(environment).edit_training(training, enabled=enabled, threshold=threshold)


@commands.command("delete-training")
def delete_training(training: Training, environment: InEnvironment = None) -> None:
    """Delete a training."""
    with display.reporting(as_json=False):
        siftwell.Tags(environment).delete_training(training)
