"""`siftwell user`. Whoever can run it holds the catalog, so it asks for no sign-in, and can rescue an administrator."""

from __future__ import annotations

import sys
from typing import Annotated, Literal

import typer

from siftwell.access import passwords, roles, tokens, users
from siftwell.access.users import RIGHTS
from siftwell.catalog import database, spaces
from siftwell.cli import display
from siftwell.cli.groups import group
from siftwell.cli.options import InSpace, Name
from siftwell.errors import quoted

commands = group()


def _new_password_hash() -> str:
    if sys.stdin.isatty():
        return passwords.hashed(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return passwords.hashed(sys.stdin.readline().rstrip("\r\n"))


@commands.command("list")
def list_users() -> None:
    """Show the users, with their rights and roles."""
    with display.reporting(as_json=False), database.reading() as db:
        for user in users.every(db):
            held = [f"{member.role} in {member.space.path}" for member in roles.memberships(db, user)]
            facts = ["administrator"] if user.administrator else [*held, *user.rights]
            display.say(f"{user.name}: {'disabled' if user.disabled else ', '.join(facts) or 'no role'}")


@commands.command()
def add(
    name: Name,
    full_name: Annotated[str, typer.Option(metavar="TEXT")] = "",
    administrator: Annotated[bool, typer.Option("--administrator", help="Of the whole server.")] = False,
) -> None:
    """Add a user. The password is asked for, or is the first line of the standard input."""
    with display.reporting(as_json=False):
        password_hash = _new_password_hash()
        with database.writing() as db:
            user = users.create(db, name, password_hash, full_name=full_name, administrator=administrator)
        display.say(f"Added {quoted(user.name)}.")


@commands.command()
def password(name: Name) -> None:
    """Set a user's password, and end their sessions. It is asked for, or is the first line of the standard input."""
    with display.reporting(as_json=False):
        password_hash = _new_password_hash()
        with database.writing() as db:
            users.set_password(db, users.named(db, name), password_hash)


@commands.command("set")
def change(
    name: Name,
    full_name: Annotated[str | None, typer.Option(metavar="TEXT")] = None,
    administrator: Annotated[bool | None, typer.Option(help="Of the whole server.")] = None,
    disabled: Annotated[bool | None, typer.Option("--disabled/--enabled")] = None,
    scripts: Annotated[bool | None, typer.Option(help="The right to write scripts.")] = None,
    keys: Annotated[bool | None, typer.Option(help="The right to manage encryption keys.")] = None,
) -> None:
    """Change a user."""
    with display.reporting(as_json=False), database.writing() as db:
        user, given = users.named(db, name), {"scripts": scripts, "keys": keys}
        rights = [right for right in RIGHTS if (right in user.own_rights if given[right] is None else given[right])]
        users.change(db, user, full_name=full_name, administrator=administrator, disabled=disabled, rights=rights)


@commands.command()
def role(
    name: Name,
    role: Annotated[Literal["consumer", "designer", "administrator", "none"], typer.Argument()],
    space: InSpace = None,
) -> None:
    """Give a user a role in a space."""
    with display.reporting(as_json=False), database.writing() as db:
        holder = roles.holder(db, "user", users.named(db, name).id)
        roles.assign(db, spaces.get(db, space), holder, None if role == "none" else role)


@commands.command("api-key")
def api_key(
    name: Name,
    label: Annotated[str, typer.Argument(metavar="LABEL", help="What the key is for.")],
    days: Annotated[int | None, typer.Option(min=1, max=3650, metavar="N", help="How long it lasts.")] = None,
) -> None:
    """Print a new API key that acts as this user."""
    with display.reporting(as_json=False):
        with database.writing() as db:
            key = tokens.create_api_key(db, users.named(db, name), label, days)
        display.say(key)


@commands.command()
def delete(name: Name) -> None:
    """Delete a user, with their roles and API keys."""
    with display.reporting(as_json=False), database.writing() as db:
        users.remove(db, users.named(db, name))
