"""A `.workflow` file: several workflows with their folders, to carry to another space or server."""

from __future__ import annotations

from collections import Counter
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

from siftwell.errors import WorkflowError, quoted
from siftwell.sql.relation import loosely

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


def unpacked(text: str) -> list[Entry]:
    try:
        entries = Bundle.model_validate_json(text).workflows
    except ValidationError:
        hint = f"Export makes one, of up to {MAX_WORKFLOWS} workflows."
        raise WorkflowError("This is not a .workflow file, or it is damaged.", hint) from None
    for name, count in Counter(loosely(entry.name) for entry in entries).items():
        if count > 1:
            raise WorkflowError(f"The file holds two workflows named {quoted(name)}.")
    return entries
