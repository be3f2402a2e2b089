"""The top level of workflow files and of library files."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from siftwell.engines import EngineName
from siftwell.errors import WorkflowError
from siftwell.steps.base import Settings
from siftwell.steps.settings import Constant, File, one_or_more


def _position(value: Any) -> Any:
    """A step that is typed at the end of a file lands here."""
    if isinstance(value, dict) and "type" in value:
        raise ValueError(
            WorkflowError("This step stands under `layout`, where it would not run.", "Move it to `steps`.")
        )
    return value


class Library(Settings):
    """Functions and rule sets for workflows to include."""

    version: Literal[1] = 1
    """The version of the format."""
    description: str = ""
    """What the file is for."""
    include: Annotated[list[File], one_or_more(File)] = Field(default_factory=list)
    """Library files, whose functions and rule sets can be used here. Paths are relative to this file."""
    functions: dict[str, Any] = Field(default_factory=dict)
    """Each function's name, with its `parameters` and `formula`."""
    rule_sets: dict[str, Any] = Field(default_factory=dict)
    """Each rule set's name, with its `parameters` and `rules`."""


class Outline(Library):
    """A Siftwell workflow."""

    name: str = ""
    """The title of the run's summary and report."""
    engine: EngineName | None = None
    """What computes its runs, unless a run names another. If not set, its queue decides, or else it is `duckdb`."""
    parameters: dict[str, Constant | None] = Field(default_factory=dict)
    """Names and default values. Settings refer to one as `${name}`."""
    steps: dict[str, Any]
    """Each step's name, with its `type` and settings."""
    layout: dict[str, Annotated[Any, AfterValidator(_position)]] = Field(default_factory=dict)
    """Where an editor draws each step."""
