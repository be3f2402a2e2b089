"""Finds steps by their type, and imports only those that are asked for."""

from __future__ import annotations

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from siftwell.errors import WorkflowError, quoted, unknown
from siftwell.steps.base import Step

ENTRY_POINT_GROUP = "siftwell.steps"


@cache
def _built_in() -> dict[str, EntryPoint]:
    """`shape/sort.py` holds the class `Sort`, which is the step `sort`."""
    return {
        file.stem: EntryPoint(
            file.stem,
            f"siftwell.steps.{file.parent.name}.{file.stem}:{file.stem.title().replace('_', '')}",
            ENTRY_POINT_GROUP,
        )
        for file in sorted(Path(__file__).parent.glob("*/[a-z]*.py"))
    }


def _all() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group=ENTRY_POINT_GROUP)} | _built_in()


def step_types() -> list[str]:
    return sorted(_all())


def step_class(name: str) -> type[Step]:
    entry = _built_in().get(name) or _all().get(name)
    if entry is None:
        raise unknown("step type", name, step_types())
    try:
        found: type[Step] = entry.load()
    except ImportError as error:
        raise WorkflowError(f"The step type {quoted(name)} cannot be loaded: {error}.") from None
    return found
