"""Lists and small tables, for people or as JSON."""

from __future__ import annotations

import datetime as dt
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import typer

from siftwell.cli import display

if TYPE_CHECKING:
    import pyarrow

_LONGEST_CELL = 60


def print_json(value: object) -> None:
    def plain(value: object) -> str:
        zone = "Z" if isinstance(value, dt.datetime) else ""
        return value.isoformat() + zone if isinstance(value, dt.date | dt.time) else str(value)

    typer.echo(json.dumps(value, indent=2, default=plain))


def show(rows: Sequence[Mapping[str, Any]], as_json: bool, *, leave_out: Iterable[str] = ()) -> None:
    """`leave_out` names what only the JSON has."""
    if as_json:
        print_json(rows)
    elif not rows:
        display.say("There are none.")
    else:
        names = [name for name in rows[0] if name not in set(leave_out)]
        table([name.replace("_", " ") for name in names], [[text(row[name]) for name in names] for row in rows])


def show_one(facts: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(facts)
    else:
        table(["setting", "value"], [[name.replace("_", " "), text(value)] for name, value in facts.items()])


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    lines = [[display.harmless(cell) for cell in line] for line in [headings, *rows]]
    widths = [min(_LONGEST_CELL, max(map(len, column))) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        typer.echo(typer.style("  ".join(map(str.ljust, line, widths)).rstrip(), bold=not number))


def text(value: object) -> str:
    match value:
        case None | False:
            return ""
        case True:
            return "yes"
        case int():
            return f"{value:,}"
        case dt.datetime():
            return value.isoformat(" ", "seconds")
        case list() | tuple():
            return ", ".join(map(text, value))
        case dict():
            parts = {name: "no" if item is False else text(item) for name, item in value.items()}
            return "; ".join(f"{name}: {part}" for name, part in parts.items() if part)
    return str(value)


def rows_of(rows: pyarrow.Table, as_json: bool) -> None:
    """Unless it is for JSON, the table has only text."""
    if as_json:
        print_json(rows.to_pylist())
    else:
        table(rows.column_names, [[_shortened(cell or "") for cell in row.values()] for row in rows.to_pylist()])


def _shortened(cell: str) -> str:
    return cell if len(cell) <= _LONGEST_CELL else cell[: _LONGEST_CELL - 1] + "…"
