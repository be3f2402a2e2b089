"""`siftwell backup` and `siftwell restore`."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import siftwell
from siftwell.cli import display
from siftwell.errors import counted

if TYPE_CHECKING:
    from siftwell.backups.archive import Backup

commands = typer.Typer()

Zip = Annotated[Path, typer.Argument(metavar="FILE.zip")]


@commands.command()
def backup(
    file: Zip,
    without_keys: Annotated[bool, typer.Option("--without-keys", help="You keep copies of the keys yourself.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")] = False,
) -> None:
    """Write the catalog and all data to one file, also while a server runs.

    The passphrase for the keys is SIFTWELL_PASSWORD, or is asked for.
    """
    with display.reporting(as_json=False):
        made = _with_passphrase(partial(siftwell.backup, file, without_keys=without_keys, overwrite=overwrite), True)
        display.say(f"Wrote the catalog and {counted(made.files, 'file')} to {file}.")
        if made.key_hashes and not made.locked_keys:
            display.say(f"Restoring it needs your copy of {' and '.join(made.key_hashes)}.")


@commands.command()
def restore(
    file: Zip,
    paused: Annotated[
        bool | None, typer.Option("--paused/--live", help="Whether to switch off all that would run by itself.")
    ] = None,
    without_keys: Annotated[bool, typer.Option("--without-keys", help="Go on although its keys are lost.")] = False,
) -> None:
    """Fill an unused SIFTWELL_HOME and catalog from a backup."""
    with display.reporting(as_json=False):
        made = _with_passphrase(partial(siftwell.restore, file, without_keys=without_keys, paused=paused), False)
        display.say(f"Restored the catalog and {counted(made.files, 'file')} of {made.time:%Y-%m-%d %H:%M} UTC.")
        display.say("People who were erased since then are back. Erase them again.")


def _with_passphrase(work: Callable[..., Backup], is_new: bool) -> Backup:
    from siftwell.backups.making import PassphraseNeeded

    try:
        return work(passphrase=os.environ.get("SIFTWELL_PASSWORD"))
    except PassphraseNeeded:
        if not sys.stdin.isatty():
            raise
    return work(passphrase=typer.prompt("Passphrase for the keys", hide_input=True, confirmation_prompt=is_new))
