"""Finds steps by their type, and imports only those that are asked for."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from pkgutil import resolve_name

from siftwell.errors import WorkflowError, quoted, unknown
from siftwell.startup import reveal_pandas
from siftwell.steps.base import Step

ENTRY_POINT_GROUP = "siftwell.steps"


@cache
def _built_in() -> dict[str, str]:
    """`shape/sort.py` holds the class `Sort`, which is the step `sort`."""
    return {
        file.stem: f"siftwell.steps.{file.parent.name}.{file.stem}:{file.stem.title().replace('_', '')}"
        for file in sorted(Path(__file__).parent.glob("*/[a-z]*.py"))
    }


def _all() -> dict[str, str]:
    from importlib.metadata import entry_points

    reveal_pandas()
    return {entry.name: entry.value for entry in entry_points(group=ENTRY_POINT_GROUP)} | _built_in()


def step_types() -> list[str]:
    return sorted(_all())


def step_class(name: str) -> type[Step]:
    reference = _built_in().get(name) or _all().get(name)
    if reference is None:
        raise unknown("step type", name, step_types())
    try:
        found: type[Step] = resolve_name(reference)
    except ImportError as error:
        raise WorkflowError(f"The step type {quoted(name)} cannot be loaded: {error}.") from None
    return found
