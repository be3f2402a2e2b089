"""Commands that create, fill, read and move datasets. Those for their details and parts are in `dataset_parts`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import siftwell
from siftwell.cli import dataset_parts, display, listing, options
from siftwell.cli.dataset_parts import Accept, AcceptAll, Exclude, Name, Optional, assigned
from siftwell.cli.files import asking_for_password
from siftwell.cli.groups import group
from siftwell.cli.options import AsJson, InSpace, MemoryLimit, Overwrite
from siftwell.datasets import hashing
from siftwell.errors import WorkflowError, counted, quoted

commands = group()

Out = Annotated[
    Path | None, typer.Argument(metavar="[OUT]", help="A file for all the rows. Its ending says the format.")
]
Rows = Annotated[int, typer.Option(metavar="N", min=0, help="How many rows to show, without OUT.")]
NewName = Annotated[str | None, typer.Option("--as", metavar="NAME", help="The name of the new dataset.")]


@commands.command("list")
def list_datasets(space: InSpace = None, as_json: AsJson = False) -> None:
    """List the datasets of a space."""
    with display.reporting(as_json):
        rows = []
        for dataset in siftwell.Space(space).datasets():
            info, batches = dataset.info(), dataset.batches()
            rows.append({
                "name": info.name,
                "columns": len(info.schema.columns),
                "batches": len(batches),
                "rows": sum(batch.rows for batch in batches),
                "last_loaded": batches[-1].loaded_at if batches else None,
                "change_waits": bool(info.change),
                "summary": info.details.summary,
            })  # fmt: skip
        listing.show(rows, as_json)


@commands.command()
@options.reads_a_file
def load(
    name: Name,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The file to read, or a pattern in quotes.")],
    reading: options.Reading,
    source: Annotated[
        str | None, typer.Option(metavar="NAME", help="The dataset's source, if not the default.")
    ] = None,
    accept_all: AcceptAll = False,
    accept: Accept = None,
    exclude: Exclude = None,
    optional: Optional = None,
    again: Annotated[bool, typer.Option("--again", help="Add the file even if the dataset has it.")] = False,
    types: Annotated[list[str] | None, typer.Option("--type", metavar="COLUMN=TYPE", help="Can be repeated.")] = None,
    password: options.Password = None,
    settings: dataset_parts.Settings = None,
    rejected: Annotated[Path | None, typer.Option(metavar="FILE", help="Put the lines that do not fit here.")] = None,
    space: InSpace = None,
    as_json: AsJson = False,
    memory_limit: MemoryLimit = None,
) -> None:
    """Add a file to a dataset as a batch. The dataset is created if need be."""

    def run(password: str | None) -> "siftwell.Result":
        chosen: dict[str, Any] = {
            "source": source, "accept": accept_all or accept, "exclude": exclude, "optional": optional, "again": again,
            "types": assigned("--type", types, last=True) or None, **reading,
            **dataset_parts.settings_of(settings, "line_numbers", "batch_time"),
        }  # fmt: skip
        with display.progress() as watch:
            return siftwell.Dataset(name, space).load(
                file, rejected=rejected, memory_limit=memory_limit, watch=watch, **{"password": password, **chosen}
            )

    with display.reporting(as_json):
        hashing.start_ahead(file)
        display.show(asking_for_password(run, password), as_json)


@commands.command()
def refresh(
    name: Name,
    source: Annotated[str | None, typer.Option(metavar="NAME", help="If not the default one.")] = None,
    accept_all: AcceptAll = False,
    accept: Accept = None,
    exclude: Exclude = None,
    optional: Optional = None,
    again: Annotated[bool, typer.Option("--again", help="Also what the dataset has taken before.")] = False,
    space: InSpace = None,
    as_json: AsJson = False,
    memory_limit: MemoryLimit = None,
) -> None:
    """Load what is new at a dataset's source on an external system."""
    chosen: dict[str, Any] = {
        "accept": accept_all or accept or [],
        "exclude": exclude or [],
        "optional": optional or [],
    }
    with display.reporting(as_json):
        with display.progress() as watch:
            dataset = siftwell.Dataset(name, space)
            result = dataset.refresh(source, again=again, memory_limit=memory_limit, watch=watch, **chosen)
        display.show(result, as_json)


@commands.command()
def read(
    name: Name,
    out: Out = None,
    rows: Rows = 10,
    last: Annotated[int | None, typer.Option(metavar="N", help="Only the last N batches.")] = None,
    batch: Annotated[list[int] | None, typer.Option(metavar="ID", help="Only this batch. Can be repeated.")] = None,
    within: Annotated[str | None, typer.Option(metavar="TIME", help='Only recent batches: "7 days".')] = None,
    one_per: Annotated[str | None, typer.Option(metavar="PERIOD", help="One batch a day, week, month, ...")] = None,
    lineage: Annotated[bool, typer.Option("--lineage", help="Add each row's file, sheet, line and batch.")] = False,
    overwrite: Overwrite = False,
    space: InSpace = None,
    as_json: AsJson = False,
) -> None:
    """Show the first rows of a dataset, or write them all to a file."""
    settings: dict[str, Any] = {
        "batches": {"ids": batch or [], "last": last, "within": within, "one_per": one_per},
        "lineage": ["file", "sheet", "line", "batch", "loaded_at"] if lineage else [],
    }
    with display.reporting(as_json):
        dataset = siftwell.Dataset(name, space)
        if out is None:
            listing.rows_of(dataset.read(limit=rows, as_text=not as_json, **settings), as_json)
            return
        with display.progress() as watch:
            result = dataset.write(out, overwrite=overwrite, watch=watch, **settings)
        display.show(result, as_json)


@commands.command()
def export(
    name: Name,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Such as orders.dataset.")],
    overwrite: Overwrite = False,
    space: InSpace = None,
) -> None:
    """Write a dataset, with its schema, sources and batches, to one file for `import`."""
    with display.reporting(as_json=False):
        if file.suffix.lower() not in (".dataset", ".zip"):
            raise WorkflowError(
                "The name of the file ends in .dataset.", "For just the rows, use `siftwell dataset read`."
            )
        siftwell.Dataset(name, space).export(file, overwrite=overwrite)
        display.say(f"Wrote the dataset {quoted(name)} to {file}.")


@commands.command("import")
def import_dataset(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="What `export` wrote.")],
    name: NewName = None,
    space: InSpace = None,
) -> None:
    """Make a new dataset from an exported one."""
    with display.reporting(as_json=False):
        display.say(f"Created the dataset {quoted(siftwell.Dataset.imported(file, name=name, space=space).name)}.")


@commands.command()
def copy(
    name: Name,
    to: Annotated[str | None, typer.Option(metavar="[ENV/]SPACE", help="The space of the new dataset.")] = None,
    new_name: NewName = None,
    space: InSpace = None,
) -> None:
    """Copy a dataset to another space, environment or name."""
    with display.reporting(as_json=False):
        display.say(f"Created the dataset {quoted(siftwell.Dataset(name, space).copy(name=new_name, space=to).name)}.")


@commands.command()
def purge(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="If not given, all of the space.")] = None,
    space: InSpace = None,
) -> None:
    """Delete the batches that are past their dataset's limits."""
    with display.reporting(as_json=False):
        datasets = [siftwell.Dataset(name, space)] if name else siftwell.Space(space).datasets()
        deleted = [batch for dataset in datasets for batch in dataset.purge()]
        display.say(f"Batches deleted: {len(deleted):,}, with {counted(sum(batch.rows for batch in deleted), 'row')}.")


@commands.command()
def delete(
    name: Name,
    yes: Annotated[bool, typer.Option("--yes", help="Also if it has batches.")] = False,
    space: InSpace = None,
) -> None:
    """Delete a dataset and all its batches."""
    with display.reporting(as_json=False):
        dataset = siftwell.Dataset(name, space)
        if not yes and (batches := dataset.batches()):
            rows = counted(sum(batch.rows for batch in batches), "row")
            raise WorkflowError(f"The dataset {quoted(name)} holds {rows}.", "To delete them for good, add --yes.")
        dataset.delete()
        display.say(f"Deleted the dataset {quoted(name)}.")


commands.add_typer(dataset_parts.commands)
