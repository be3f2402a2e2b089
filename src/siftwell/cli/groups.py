"""Groups of commands that are imported only when they are called, so that the others start no slower."""

from pkgutil import resolve_name
from typing import Any

import typer
from typer.core import TyperGroup


def add_group(app: typer.Typer, name: str, commands: str, help: str) -> None:
    """`commands` is `module:name` of a Typer in this package."""

    class Group(TyperGroup):
        def list_commands(self, ctx: Any) -> list[str]:
            return list(self._loaded())

        def get_command(self, ctx: Any, cmd_name: str) -> Any:
            return self._loaded().get(cmd_name)

        def _loaded(self) -> Any:
            self.commands = self.commands or typer.main.get_group(resolve_name(f"{__package__}.{commands}")).commands
            return self.commands

    app.add_typer(typer.Typer(cls=Group, help=help, no_args_is_help=True), name=name)


def group() -> typer.Typer:
    return typer.Typer(add_completion=False, rich_markup_mode=None)
