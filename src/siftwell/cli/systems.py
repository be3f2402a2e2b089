"""`siftwell system`."""

from __future__ import annotations

import os
import shlex
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from siftwell.api.systems import System
from siftwell.cli import display, listing
from siftwell.cli.groups import group
from siftwell.cli.options import AsJson, InSpace, Name
from siftwell.connections.kinds import KINDS, kind_named
from siftwell.errors import WorkflowError, quoted

commands = group()

Assignments = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="SETTING=VALUE...",
        help="A credential is SETTING=env:VARIABLE or SETTING=file:PATH, or just SETTING to be asked for it.",
    ),
]
Users = Annotated[list[str] | None, typer.Option("--user", metavar="NAME", help="Can be repeated.")]
Groups = Annotated[list[str] | None, typer.Option("--group", metavar="NAME", help="Can be repeated.")]


def _settings(kind: str, assignments: list[str] | None) -> dict[str, str | None]:
    """An empty value takes the setting away."""
    credentials, settings = kind_named(kind).credential_names(), dict[str, str | None]()
    for name, sign, value in (assignment.partition("=") for assignment in assignments or []):
        if name in credentials:
            value = _credential(name, value) if sign else _asked(name)
        elif not sign:
            raise WorkflowError("Write each setting as SETTING=VALUE.", f"`siftwell system kinds {kind}` lists them.")
        settings[name] = value or None
    return settings


def _credential(name: str, given: str) -> str:
    where, _, place = given.partition(":")
    if where == "env":
        if not os.environ.get(place):
            raise WorkflowError(f"The environment variable {quoted(place)} is empty or not set.")
        return os.environ[place]
    if where == "file":
        try:
            return Path(place).expanduser().read_text(encoding="utf-8-sig").rstrip("\r\n")
        except (OSError, UnicodeError):
            raise WorkflowError(f"The file {quoted(place)} cannot be read as text.") from None
    if given:
        hint = f"Write {name}=env:VARIABLE or {name}=file:PATH, or just {name} to be asked."
        raise WorkflowError("Other users can see a command line, so it cannot hold a credential.", hint)
    return ""


def _asked(name: str) -> str:
    if sys.stdin.isatty():
        prompt = f"{name.replace('_', ' ').capitalize()} (or nothing)"
        return str(typer.prompt(prompt, "", hide_input=True, show_default=False, err=True))
    return sys.stdin.readline().rstrip("\r\n")


@commands.command("list")
def list_systems(space: InSpace = None, as_json: AsJson = False) -> None:
    """Show the external systems of the environment. Of their credentials, only the names are shown."""
    with display.reporting(as_json):
        listing.show(System.all(space), as_json, leave_out=["id", "changed_at"])


@commands.command()
def kinds(kind: Annotated[str | None, typer.Argument(metavar="[KIND]")] = None, as_json: AsJson = False) -> None:
    """Show the kinds of system, or the settings of one."""
    with display.reporting(as_json):
        if kind is None:
            rows = [{"kind": name, "is": (one := kind_named(name)).title, "holds": one.holds} for name in KINDS]
            return listing.show(rows, as_json)
        described = [
            {"setting": name, "default": "required" if one.is_required() else one.default, "about": one.description}
            for name, one in kind_named(kind).fields_in_order().items()
        ]
        return listing.show(described, as_json)


@commands.command()
def add(
    name: Name,
    kind: Annotated[str, typer.Argument(metavar="KIND")],
    assignments: Assignments = None,
    description: Annotated[str, typer.Option(metavar="TEXT")] = "",
    space: InSpace = None,
) -> None:
    """Define an external system. At a terminal, a password is asked for if no credential is given."""
    with display.reporting(as_json=False):
        settings, credentials = _settings(kind, assignments), kind_named(kind).credential_names()
        if "password" in credentials and sys.stdin.isatty() and not settings.keys() & credentials:
            settings["password"] = _asked("password")
        given = {setting: value for setting, value in settings.items() if value}
        added = System(name, space).create(kind, description=given.pop("description", description), **given)
        display.say(f"Added {quoted(added.name)}. Try it with `siftwell system test {shlex.quote(added.name)}`.")


@commands.command("set")
def change(
    name: Name,
    assignments: Assignments = None,
    description: Annotated[str | None, typer.Option(metavar="TEXT")] = None,
    space: InSpace = None,
) -> None:
    """Change a system. SETTING= takes a setting away."""
    with display.reporting(as_json=False):
        settings = _settings(System(name, space).info().kind, assignments)
        System(name, space).edit(description=settings.pop("description", description), **settings)


@commands.command()
def test(name: Name, space: InSpace = None) -> None:
    """Sign in to a system, and say what answered."""
    with display.reporting(as_json=False):
        display.say(System(name, space).test())


@commands.command()
def browse(
    name: Name,
    path: Annotated[str, typer.Argument(metavar="[PATH]")] = "",
    space: InSpace = None,
    as_json: AsJson = False,
) -> None:
    """Show a system's tables, folders or topics."""
    with display.reporting(as_json):
        entries = [asdict(entry) for entry in System(name, space).browse(path)]
        empty = [column for column in ("size", "modified") if all(entry[column] is None for entry in entries)]
        listing.show(entries, as_json, leave_out=["name", *empty])


@commands.command()
def grant(name: Name, users: Users = None, groups: Groups = None, space: InSpace = None) -> None:
    """Let users use a system on the server, and show all who can."""
    with display.reporting(as_json=False):
        if users or groups:
            System(name, space).grant(users=users or (), groups=groups or ())
        listing.show(System(name, space).holders(), False, leave_out=["id"])


@commands.command()
def revoke(name: Name, users: Users = None, groups: Groups = None, space: InSpace = None) -> None:
    """Take a grant away. The steps that its holder has saved stop working too."""
    with display.reporting(as_json=False):
        System(name, space).revoke(users=users or (), groups=groups or ())


@commands.command()
def delete(name: Name, space: InSpace = None) -> None:
    """Forget a system and its credentials."""
    with display.reporting(as_json=False):
        System(name, space).delete()
