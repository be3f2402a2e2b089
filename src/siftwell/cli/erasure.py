"""Commands that erase."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import siftwell
from siftwell.api.datasets import read_source
from siftwell.cli import display, listing
from siftwell.cli.groups import group
from siftwell.cli.options import AsJson, InSpace
from siftwell.erasure.models import ErasurePlan, Receipt
from siftwell.errors import WorkflowError, counted

commands = group()

Keys = Annotated[list[str] | None, typer.Argument(metavar="[KEY]...")]
KeysFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="One key on each line, which keeps them out of the shell's history.")
]
Yes = Annotated[bool, typer.Option("--yes", help="Erase without asking.")]
KeepFiles = Annotated[bool, typer.Option("--keep-files", help="List failed drops and exports, and delete none.")]
Reference = Annotated[str, typer.Option(metavar="TEXT", help="A note for the receipt, such as a ticket's number.")]
Number = Annotated[int, typer.Argument(metavar="RECEIPT")]


@commands.command()
def people(
    column: Annotated[list[str], typer.Option(metavar="NAME", help="The column with the keys. Repeat it for others.")],
    keys: Keys = None,
    keys_file: KeysFile = None,
    block: Annotated[bool, typer.Option("--block", help="Keep the keys from being loaded again.")] = False,
    everywhere: Annotated[bool, typer.Option("--everywhere", help="In every space, not only this one.")] = False,
    keep_files: KeepFiles = False,
    reference: Reference = "",
    yes: Yes = False,
    space: InSpace = None,
    as_json: AsJson = False,
) -> None:
    """Show what the space holds of these people, and then erase it."""
    with display.reporting(as_json):
        erase = partial(siftwell.Erasures(space).people, column, _keys(keys, keys_file), everywhere=everywhere)
        _confirmed(partial(erase, block=block, keep_files=keep_files, reference=reference), yes, as_json)


@commands.command()
def dataset(
    name: Annotated[str, typer.Argument(metavar="DATASET")],
    column: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A key by which review sets and stores hold its people.")
    ] = None,
    only_excluded: Annotated[
        bool, typer.Option("--only-excluded", help="Only what old batches hold of excluded columns.")
    ] = False,
    keep_files: KeepFiles = False,
    reference: Reference = "",
    yes: Yes = False,
    space: InSpace = None,
    as_json: AsJson = False,
) -> None:
    """Show what is kept of a dataset's data, and then erase it."""
    with display.reporting(as_json):
        erase = partial(siftwell.Erasures(space).dataset, name, column or (), only_excluded=only_excluded)
        _confirmed(partial(erase, keep_files=keep_files, reference=reference), yes, as_json)


@commands.command()
def receipts(space: InSpace = None, as_json: AsJson = False) -> None:
    """List the erasures."""
    with display.reporting(as_json):
        found = [one.model_dump(mode="json") for one in siftwell.Erasures(space).receipts()]
        listing.show(found, as_json, leave_out=["removed", "left"])


@commands.command()
def receipt(number: Number, space: InSpace = None, as_json: AsJson = False) -> None:
    """Show what an erasure removed, and what it could not reach."""
    with display.reporting(as_json):
        _show(siftwell.Erasures(space).receipt(number), as_json)


@commands.command()
def unblock(number: Number, keys: Keys = None, keys_file: KeysFile = None, space: InSpace = None) -> None:
    """Let the keys of an erasure, or some of them, be loaded again."""
    with display.reporting(as_json=False):
        count = siftwell.Erasures(space).unblock(number, _keys(keys, keys_file) if keys or keys_file else None)
        display.say(f"Unblocked {counted(count, 'key')}.")


def _keys(given: list[str] | None, file: Path | None) -> list[str]:
    if file is None:
        return given or []
    source = {"header": False, "delimiter": "none", "skip_rows": 0, "as_text": True}
    return [*(given or []), *read_source({"file": file, **source}, None, None).column(0).to_pylist()]


def _confirmed(erase: Callable[..., ErasurePlan], yes: bool, as_json: bool) -> None:
    if not yes:
        _show(erase(dry_run=True), as_json)
        if as_json or not sys.stdin.isatty():
            display.say("Nothing was erased. Add --yes to erase this.", err=True)
            return
        if typer.prompt("This cannot be undone. Type erase to go on", default="", show_default=False) != "erase":
            raise WorkflowError("Nothing was erased.")
    _show(erase(), as_json)


@listing.or_json
def _show(plan: ErasurePlan) -> None:
    if isinstance(plan, Receipt):
        blocked = f", {counted(plan.blocked, 'key')} blocked" if plan.blocked else ""
        display.say(f"Receipt {plan.id}, {plan.time:%Y-%m-%d %H:%M} UTC{blocked}. {plan.reference}".strip())
    display.say(("Erased:" if isinstance(plan, Receipt) else "Would erase:") + ("" if plan.removed else " nothing."))
    for one in plan.removed:
        display.say(f"  {one.kind}: {one.name} ({one})")
    if plan.left:
        display.say("Not reached:")
    for left in plan.left:
        display.say(f"  {left.kind}: {left.name}. {left.advice}")
