"""Commands for duplicate stores. `siftwell dedupe --store` loads one."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import siftwell
from siftwell.cli import display, listing
from siftwell.cli.dataset_parts import assigned
from siftwell.cli.dedupe import show_choices
from siftwell.cli.groups import group
from siftwell.cli.options import AsJson, InSpace
from siftwell.errors import WorkflowError, counted, quoted

if TYPE_CHECKING:
    import pyarrow

    from siftwell.api.stores import DuplicateStore, Record

commands = group()

Name = Annotated[str, typer.Argument(metavar="STORE", help="The duplicate store.")]
Id = Annotated[str, typer.Argument(metavar="ID", help="A record's id, or SOURCE:ID in a store with sources.")]
OtherId = Annotated[str, typer.Argument(metavar="OTHER", help="Another record.")]
Limit = Annotated[int, typer.Option(metavar="N", min=0, help="How many to show.")]


def _show(table: "pyarrow.Table", as_json: bool) -> None:
    rows = table.to_pylist()
    if not as_json:  # an id is not a quantity
        rows = [{name: str(cell) if isinstance(cell, int) else cell for name, cell in row.items()} for row in rows]
    listing.show(rows, as_json)


def _records(store: "DuplicateStore", ids: list[str]) -> "list[Record]":
    if not store.info()["has_sources"]:
        return [*ids]
    if wrong := [text for text in ids if ":" not in text]:
        raise WorkflowError(f"In this store a record is written SOURCE:ID, not {quoted(wrong[0])}.")
    return [(source, id) for source, _, id in (text.partition(":") for text in ids)]


def _show_changes(changes: "pyarrow.Table", as_json: bool) -> None:
    if changes.num_rows or as_json:
        _show(changes, as_json)
    else:
        display.say("Done. No cluster was merged or split.")


@commands.command("list")
def list_stores(space: InSpace = None, as_json: AsJson = False) -> None:
    """List the duplicate stores of a space."""
    with display.reporting(as_json):
        listing.show([store.info() for store in siftwell.DuplicateStore.every(space)], as_json)


@commands.command()
def show(
    name: Name,
    cluster: Annotated[int, typer.Argument(metavar="CLUSTER_ID")],
    space: InSpace = None,
    as_json: AsJson = False,
) -> None:
    """Show the records of a cluster."""
    with display.reporting(as_json):
        _show(siftwell.DuplicateStore(name, space).records(cluster), as_json)


@commands.command()
def write(
    name: Name,
    out: Annotated[Path, typer.Argument(metavar="OUT", help="The file to write. Its ending says the format.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")] = False,
    space: InSpace = None,
    as_json: AsJson = False,
) -> None:
    """Write all the records, with their clusters, to a file."""
    with display.reporting(as_json):
        display.show(siftwell.DuplicateStore(name, space).write(out, overwrite=overwrite), as_json)


@commands.command()
def search(
    name: Name,
    values: Annotated[list[str], typer.Argument(metavar="COLUMN=VALUE...", help="What is known of the record.")],
    limit: Limit = 10,
    space: InSpace = None,
    as_json: AsJson = False,
) -> None:
    """Find the records most like these values."""
    with display.reporting(as_json):
        found = siftwell.DuplicateStore(name, space).search(assigned("A search", values), limit)
        brief = [column for column in found.column_names if not column.endswith(" agreement")]
        _show(found if as_json else found.select(brief), as_json)


@commands.command()
def doubtful(name: Name, limit: Limit = 20, space: InSpace = None, as_json: AsJson = False) -> None:
    """List the undecided pairs on which clusters hang, most doubtful first."""
    with display.reporting(as_json):
        _show(siftwell.DuplicateStore(name, space).doubtful(limit), as_json)


@commands.command()
def same(name: Name, one: Id, other: OtherId, space: InSpace = None, as_json: AsJson = False) -> None:
    """Keep two records in one cluster from now on."""
    with display.reporting(as_json):
        store = siftwell.DuplicateStore(name, space)
        _show_changes(store.same(*_records(store, [one, other])), as_json)


@commands.command("not-same")
def not_same(name: Name, one: Id, other: OtherId, space: InSpace = None, as_json: AsJson = False) -> None:
    """Keep two records in different clusters from now on."""
    with display.reporting(as_json):
        store = siftwell.DuplicateStore(name, space)
        _show_changes(store.not_same(*_records(store, [one, other])), as_json)


@commands.command()
def undo(name: Name, one: Id, other: OtherId, space: InSpace = None, as_json: AsJson = False) -> None:
    """Withdraw the decision about two records."""
    with display.reporting(as_json):
        store = siftwell.DuplicateStore(name, space)
        _show_changes(store.undo(*_records(store, [one, other])), as_json)


@commands.command()
def decisions(name: Name, space: InSpace = None, as_json: AsJson = False) -> None:
    """List what has been decided."""
    with display.reporting(as_json):
        rows = [
            {"record": ":".join(filter(None, left)), "other": ":".join(filter(None, right)), "decision": verdict}
            for left, right, same in siftwell.DuplicateStore(name, space).decisions()
            for verdict in ["same" if same else "not the same"]
        ]
        listing.show(rows, as_json)


@commands.command()
def changes(
    name: Name,
    since: Annotated[int, typer.Option(metavar="VERSION", help="Only those after this version.")] = 0,
    space: InSpace = None,
    as_json: AsJson = False,
) -> None:
    """List the merges and splits."""
    with display.reporting(as_json):
        _show(siftwell.DuplicateStore(name, space).changes(since), as_json)


@commands.command()
def explain(name: Name, space: InSpace = None, as_json: AsJson = False) -> None:
    """Show the roles, weights and keys of a store's model."""
    with display.reporting(as_json):
        choices = siftwell.DuplicateStore(name, space).choices().to_pylist()
        listing.print_json(choices) if as_json else show_choices(choices)


@commands.command()
def delete(
    name: Name,
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="Ids, or SOURCE:ID in a store with sources.")],
    space: InSpace = None,
    as_json: AsJson = False,
) -> None:
    """Erase records from a store."""
    with display.reporting(as_json):
        store = siftwell.DuplicateStore(name, space)
        _show_changes(store.delete(_records(store, ids)), as_json)


@commands.command()
def drop(
    name: Name,
    yes: Annotated[bool, typer.Option("--yes", help="Also if that loses decisions.")] = False,
    space: InSpace = None,
) -> None:
    """Delete a store, with its records, ids and decisions."""
    with display.reporting(False):
        store = siftwell.DuplicateStore(name, space)
        if not yes and (decided := len(store.decisions())):
            raise WorkflowError(f"The store has {counted(decided, 'decision')}.", "To lose them too, add --yes.")
        store.drop()
        display.say(f"Deleted the store {quoted(name)}.")


@commands.command("save-choices")
def save_choices(
    flow: Annotated[Path, typer.Argument(metavar="FLOW.yaml", help="The workflow to change.")],
    step: Annotated[str, typer.Argument(metavar="STEP", help="Its find_duplicates step.")],
    parameters: Annotated[list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A parameter.")] = None,
) -> None:
    """Write into a workflow's step the roles, weights and keys that it chooses on today's rows."""
    with display.reporting(False):
        siftwell.save_choices(flow, step, assigned("--set", parameters))
        display.say(f"Saved the choices of the step {quoted(step)} in {flow}.")
