"""A `.workflow` file: several workflows with their folders, to carry to another space or server."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

from siftwell.errors import WorkflowError, quoted
from siftwell.sql.relation import loosely
from siftwell.workflow.document import Document

MAX_WORKFLOWS = 500


class Entry(BaseModel):
    name: str
    folder: str
    document: str


class Bundle(BaseModel):
    format: Literal["siftwell-workflows"]
    version: Literal[1]
    workflows: Annotated[list[Entry], Field(max_length=MAX_WORKFLOWS)]


def packed(entries: list[Entry]) -> str:
    return Bundle(format="siftwell-workflows", version=1, workflows=entries).model_dump_json(indent=2) + "\n"


def unpacked(text: str, name: str) -> list[Entry]:
    """A workflow's own YAML is taken too. `name` is for one that has none."""
    try:
        entries = Bundle.model_validate_json(text).workflows
    except ValidationError:
        data = None if '"siftwell-workflows"' in text[:100] else Document(text, Path(name)).data
        if isinstance(data, dict) and "steps" in data:
            return [Entry(name=str(data.get("name") or name), folder="", document=text)]
        hint = f"Choose a workflow's YAML file, or an export of up to {MAX_WORKFLOWS} workflows."
        raise WorkflowError("This is not a workflow or a .workflow file, or it is damaged.", hint) from None
    for twice, count in Counter(loosely(entry.name) for entry in entries).items():
        if count > 1:
            raise WorkflowError(f"The file holds two workflows named {quoted(twice)}.")
    return entries
