"""Commands for a dataset's details, columns, batches and sources."""

from pathlib import Path
from typing import Annotated, Any

import typer

import siftwell
from siftwell.cli import display, listing
from siftwell.cli.groups import group
from siftwell.cli.options import AsJson, InSpace
from siftwell.errors import WorkflowError, quoted, raise_all, unknown

commands = group()

Name = Annotated[str, typer.Argument(metavar="NAME", help="The dataset.")]
AcceptAll = Annotated[bool, typer.Option("--accept-all", help="Accept all changes to the columns.")]
Accept = Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="Accept its change. Can be repeated.")]
Exclude = Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="Leave it out, or remove it, for good.")]
Optional = Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="Let batches do without it.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Any setting for reading, as in a workflow: null_markers=[NA]."),
]
Text = Annotated[str | None, typer.Option(metavar="TEXT")]
Compression = Annotated[int | None, typer.Option(metavar="N", help="From 0 (none) to 19 (slowest); 1 at first.")]
SingleBatch = Annotated[bool | None, typer.Option("--single-batch/--multi-batch", help="Whether loads replace.")]
MaxBatches = Annotated[int | None, typer.Option(metavar="N", help="Keep only the last N batches; 0 for all.")]
MaxAge = Annotated[int | None, typer.Option(metavar="N", help="Delete batches after N days; 0 for never.")]
AllowDeletion = Annotated[bool | None, typer.Option(help="Whether a run may delete the batches that it has read.")]
AutoTag = Annotated[bool | None, typer.Option(help="Whether new columns are tagged. At first they are.")]
OData = Annotated[bool | None, typer.Option(help="Whether BI tools can read it, if its space publishes too.")]
AutoRefresh = Annotated[bool | None, typer.Option(help="Whether runs may refresh it from its default source.")]


def assigned(option: str, given: list[str] | None, *, last: bool = False) -> dict[str, str]:
    """With `last`, it is the name that may hold a further `=`."""
    if wrong := [text for text in given or [] if "=" not in text]:
        raise WorkflowError(f"{option} needs a name, then =, then a value, not {quoted(wrong[0])}.")
    parts = (text.rpartition("=") if last else text.partition("=") for text in given or [])
    return {name: value for name, _, value in parts}


def settings_of(given: list[str] | None, *others: str) -> dict[str, Any]:
    """A value is text, unless it is a list, settings in braces, or nothing."""
    from siftwell.steps.io._reading import Reading
    from siftwell.workflow.document import Document

    texts, known = assigned("--set", given), [*(name for name in Reading.model_fields if name != "file"), *others]
    raise_all(unknown("setting", name, known) for name in texts if name not in known)
    if texts.get("password", "")[:1] not in "{":
        raise WorkflowError("--set cannot hold a password, only say where it is.", "Write password={env: NAME}.")
    return {
        name: Document(text, Path(f"--set {name}")).data if text[:1] in "[{" else text for name, text in texts.items()
    }


def _details(given: dict[str, Any]) -> dict[str, Any]:
    from siftwell.datasets.store import Details

    chosen = {name: value for name, value in given.items() if name in Details.model_fields and value is not None}
    return {name: None if name.startswith("max_") and not value else value for name, value in chosen.items()}


@commands.command()
def create(
    name: Name,
    columns: Annotated[
        list[str] | None, typer.Option("--column", metavar="NAME[=TYPE]", help="Can be repeated.")
    ] = None,
    summary: Text = None,
    description: Text = None,
    external_label: Text = None,
    compression: Compression = None,
    single_batch: SingleBatch = None,
    max_batches: MaxBatches = None,
    max_age_days: MaxAge = None,
    allow_batch_deletion: AllowDeletion = None,
    auto_tag: AutoTag = None,
    odata: OData = None,
    auto_refresh: AutoRefresh = None,
    space: InSpace = None,
) -> None:
    """Create an empty dataset. Without columns, it takes those of its first batch."""
    with display.reporting(as_json=False):
        details = _details(locals())
        types = assigned("--column", [text if "=" in text else f"{text}=" for text in columns or []], last=True)
        if len(types) < len(columns or []):
            raise WorkflowError("A column is given twice.")
        siftwell.Dataset(name, space).create(types, **details)
        display.say(f"Created the dataset {quoted(name)}.")


@commands.command()
def edit(
    name: Name,
    rename: Annotated[str | None, typer.Option(metavar="NAME", help="Workflows and views are not changed.")] = None,
    summary: Text = None,
    description: Text = None,
    external_label: Text = None,
    compression: Compression = None,
    single_batch: SingleBatch = None,
    max_batches: MaxBatches = None,
    max_age_days: MaxAge = None,
    allow_batch_deletion: AllowDeletion = None,
    auto_tag: AutoTag = None,
    odata: OData = None,
    auto_refresh: AutoRefresh = None,
    space: InSpace = None,
) -> None:
    """Change a dataset's name or details."""
    with display.reporting(as_json=False):
        siftwell.Dataset(name, space).edit(name=rename, **_details(locals()))


@commands.command()
def show(name: Name, space: InSpace = None, as_json: AsJson = False) -> None:
    """Show a dataset's details and columns, and any change that waits for a decision."""
    with display.reporting(as_json):
        dataset = siftwell.Dataset(name, space)
        info, held = dataset.info(), dataset.batches()
        sizes = {"batches": len(held), "rows": sum(one.rows for one in held), "bytes": sum(one.bytes for one in held)}
        facts = {"name": info.name, **sizes, **info.details.plain(), "excluded": info.schema.excluded}
        columns = [
            {
                "name": one.name,
                "type": one.shown_type,
                "optional": one.optional,
                "tags": one.tags,
                "summary": one.summary,
            }
            for one in info.schema.columns
        ]
        if as_json:
            listing.print_json(facts | {"columns": columns, "schema_change": info.change and info.change.plain()})
            return
        for fact, value in facts.items():
            if text := listing.text(value):
                display.say(f"{fact.replace('_', ' ').capitalize()}: {text}")
        if columns:
            typer.echo()
            listing.show(columns, as_json=False)
        if info.change:
            typer.echo()
            display.say(f"A change waits for `siftwell dataset decide`. {info.change}")


@commands.command()
def decide(
    name: Name,
    accept_all: AcceptAll = False,
    accept: Accept = None,
    exclude: Exclude = None,
    optional: Optional = None,
    space: InSpace = None,
) -> None:
    """Settle the schema change that stopped a load or a snapshot."""
    with display.reporting(as_json=False):
        dataset = siftwell.Dataset(name, space)
        change = dataset.decide(accept=accept_all or accept or (), exclude=exclude or (), optional=optional or ())
        display.say(
            f"Still to decide: {change}" if change else "Nothing is left to decide. Repeat the load or the run."
        )


@commands.command()
def column(
    name: Name,
    column: Annotated[str, typer.Argument(metavar="COLUMN")],
    summary: Text = None,
    tags: Annotated[list[str] | None, typer.Option("--tag", metavar="TAG", help='All its tags; "" for none.')] = None,
    optional: Annotated[bool | None, typer.Option("--optional/--required", help="Whether batches need it.")] = None,
    type: Annotated[str | None, typer.Option(metavar="T", help="Text, or a wider type than the stored one.")] = None,
    space: InSpace = None,
) -> None:
    """Change a column's summary, tags or type, or whether it is optional."""
    with display.reporting(as_json=False):
        chosen = [tag for tag in tags if tag] if tags else None
        siftwell.Dataset(name, space).edit_column(column, summary=summary, tags=chosen, optional=optional, type=type)


@commands.command("auto-tag")
def auto_tag(name: Name, space: InSpace = None, as_json: AsJson = False) -> None:
    """Tag a dataset's columns by their headings and values."""
    with display.reporting(as_json):
        found = siftwell.Dataset(name, space).auto_tag()
        listing.show([{"column": column, "tags": tags} for column, tags in found.items()], as_json)


@commands.command()
def batches(name: Name, space: InSpace = None, as_json: AsJson = False) -> None:
    """List a dataset's batches."""
    with display.reporting(as_json):
        facts = ("loaded_at", "rows", "bytes", "content_hash", "source", "sheet", "file")
        held = siftwell.Dataset(name, space).batches()
        rows = [{"id": batch.number, **{fact: getattr(batch, fact) for fact in facts}} for batch in held]
        if not as_json:
            rows = [row | {"id": str(row["id"]), "content_hash": row["content_hash"][:12]} for row in rows]
        listing.show(rows, as_json)


@commands.command("delete-batches")
def delete_batches(
    name: Name, ids: Annotated[list[int], typer.Argument(metavar="ID...")], space: InSpace = None
) -> None:
    """Delete batches. A run that has begun still reads them."""
    with display.reporting(as_json=False):
        siftwell.Dataset(name, space).delete_batches(*ids)


@commands.command()
def sources(name: Name, space: InSpace = None, as_json: AsJson = False) -> None:
    """List a dataset's sources and their settings."""
    with display.reporting(as_json):
        rows = [
            source.model_dump(exclude={"spellings", "position"}) for source in siftwell.Dataset(name, space).sources()
        ]
        listing.show(rows, as_json)


@commands.command("set-source")
def set_source(
    name: Name,
    source: Annotated[str, typer.Argument(metavar="SOURCE")],
    settings: Settings = None,
    default: Annotated[bool, typer.Option("--default", help="Make it the default.")] = False,
    external_label: Text = None,
    refresh_seconds: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="A server refreshes it after each such pause; 0 for never.")
    ] = None,
    space: InSpace = None,
) -> None:
    """Add or change a source. `--set NAME=` takes a setting away."""
    with display.reporting(as_json=False):
        chosen = {"default": default, "external_label": external_label, **settings_of(settings, "file")}
        siftwell.Dataset(name, space).set_source(source, refresh_seconds=refresh_seconds, **chosen)


@commands.command("delete-source")
def delete_source(name: Name, source: Annotated[str, typer.Argument(metavar="SOURCE")], space: InSpace = None) -> None:
    """Delete a source. Its batches stay."""
    with display.reporting(as_json=False):
        siftwell.Dataset(name, space).delete_source(source)


@commands.command()
def events(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="If not given, all of the space.")] = None,
    last: Annotated[int, typer.Option(metavar="N", min=1, max=10**6)] = 50,
    space: InSpace = None,
    as_json: AsJson = False,
) -> None:
    """List what has happened to a dataset."""
    with display.reporting(as_json):
        found = (siftwell.Dataset(name, space) if name else siftwell.Space(space)).events(last)
        listing.show(found, as_json, leave_out=["id"])
