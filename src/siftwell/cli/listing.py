"""Lists and small tables, for people or as JSON."""

from __future__ import annotations

import datetime as dt
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, is_dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import typer

from siftwell.cli import display

if TYPE_CHECKING:
    import pyarrow

T = TypeVar("T")

_LONGEST_CELL = 60


def print_json(value: object) -> None:
    def plain(value: Any) -> object:
        if (facts := _facts(value, as_json=True)) is not value:
            return facts
        zone = "Z" if isinstance(value, dt.datetime) and not value.tzinfo else ""
        return value.isoformat() + zone if isinstance(value, dt.date | dt.time) else str(value)

    typer.echo(json.dumps(value, indent=2, default=plain))


def _facts(record: Any, as_json: bool) -> Any:
    if hasattr(record, "model_dump"):
        return record.model_dump(mode="json" if as_json else "python")
    return asdict(record) if is_dataclass(record) and not isinstance(record, type) else record


def or_json(for_people: Callable[[T], None]) -> Callable[[T, bool], None]:
    """Gives a function that shows something the further argument `as_json`."""
    return lambda value, as_json: print_json(value) if as_json else for_people(value)


def show(records: Iterable[Any], as_json: bool, *, leave_out: Iterable[str] = ()) -> None:
    """Mappings, dataclasses or pydantic models. `leave_out` names what only the JSON has."""
    rows = [_facts(record, as_json) for record in records]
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


def print_document(text: str) -> None:
    """YAML has no control characters, so it can be printed as it is."""
    typer.echo(text.removesuffix("\n"))
