"""Commands for dropzones."""

import time
from dataclasses import asdict
from typing import Annotated

import typer

from siftwell.api import dropzones
from siftwell.api.dropzones import Dropped
from siftwell.cli import display, listing
from siftwell.cli.dataset_parts import Name
from siftwell.cli.groups import group
from siftwell.cli.options import AsJson, InSpace
from siftwell.datasets import dropfolder
from siftwell.errors import counted, quoted

commands = group()

_PAUSE_SECONDS = 0.25

Only = Annotated[str | None, typer.Argument(metavar="[DATASET]", help="If not given, all datasets.")]


@commands.command("list")
def list_dropzones(dataset: Only = None, space: InSpace = None, as_json: AsJson = False) -> None:
    """List the folders, and create those that are missing."""
    with display.reporting(as_json):
        dropfolder.require_offered()
        rows = [
            {
                "space": zone.space,
                "dataset": zone.dataset,
                "source": zone.source,
                "waiting": len(zone.folder.arrivals()),
                "failed": len(zone.folder.failures()),
                "folder": zone.folder.path,
            }
            for zone in dropzones.every(space, dataset)
        ]
        listing.show(rows, as_json)


@commands.command()
def scan(
    dataset: Only = None,
    watch: Annotated[bool, typer.Option("--watch", help="Go on until Ctrl-C.")] = False,
    space: InSpace = None,
    as_json: AsJson = False,
) -> None:
    """Load the files that are complete. The exit status is 1 if one fails."""
    with display.reporting(as_json):
        dropfolder.require_offered()
        while watch:
            if found := dropzones.scan(space, dataset):
                _show(found, as_json)
            time.sleep(_PAUSE_SECONDS)
        _show(found := dropzones.scan(space, dataset), as_json)
    raise typer.Exit(any(one.error for one in found))


@listing.or_json
def _show(found: list[Dropped]) -> None:
    for one in found:
        file, dataset = quoted(one.file), quoted(one.dataset)
        if one.error:
            display.say(f"Set {file} aside. {one.error}")
        elif one.rows is None:
            display.say(f"The dataset {dataset} has {file} already.")
        else:
            display.say(f"Loaded {counted(one.rows, 'row')} of {file} into {dataset}.")
    return None if found else display.say("No complete file is waiting.")


@commands.command()
def failed(dataset: Only = None, space: InSpace = None, as_json: AsJson = False) -> None:
    """List the files that are set aside, with the reasons."""
    with display.reporting(as_json):
        zones = dropzones.every(space, dataset)
        listing.show([{"dataset": z.dataset, **asdict(one)} for z in zones for one in z.folder.failures()], as_json)


@commands.command()
def retry(dataset: Name, space: InSpace = None) -> None:
    """Put a dataset's failed files back, for the next scan."""
    with display.reporting(as_json=False):
        failures = [(zone.folder, one) for zone in dropzones.every(space, dataset) for one in zone.folder.failures()]
        for folder, failure in failures:
            folder.retry(failure.file)
        display.say(f"Put {counted(len(failures), 'file')} back.")
