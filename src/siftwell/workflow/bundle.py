"""A `.workflow` file: several workflows with their folders, to carry to another space or server."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, Field, ValidationError

from siftwell.errors import WorkflowError, quoted
from siftwell.sql.formula import PARAMETER
from siftwell.sql.relation import loosely
from siftwell.steps.registry import step_class
from siftwell.steps.secrets import Secret, password_in
from siftwell.workflow.document import Document

MAX_WORKFLOWS = 500
_ADDRESSES = ("database", "system", "file")  # where people put a URL, rightly or not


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


def refuse_secrets(document: Document) -> None:
    """A workflow that could not run can be kept, but not one with a password in place of where to find it."""
    defaults = _part(document.data, "parameters")
    for step, settings in _part(document.data, "steps").items():
        for name in _holding_secrets(settings, defaults) if isinstance(settings, dict) else ():
            raise WorkflowError(
                f"{quoted(str(document.path))} holds a password or a private key in `{name}`.",
                "A workflow can only say where one is kept.",
                place=document.place(("steps", step, name)),
            )


def _part(data: Any, name: str) -> dict[str, Any]:
    return part if isinstance(data, dict) and isinstance(part := data.get(name), dict) else {}


def _holding_secrets(settings: dict[str, Any], defaults: dict[str, Any]) -> Iterator[str]:
    for name in _secret_settings(settings.get("type")):
        value = settings.get(name)
        if value is not None and not (isinstance(value, dict) and value.keys() <= Secret.model_fields.keys()):
            yield name
    for name in _ADDRESSES:
        # A parameter's default is in the file too.
        if password_in(PARAMETER.sub(lambda found: str(defaults.get(found[2]) or ""), str(settings.get(name)))):
            yield name


def _secret_settings(step_type: object) -> list[str]:
    try:
        fields = step_class(str(step_type)).model_fields
    except WorkflowError:
        return ["password"]
    return [name for name, field in fields.items() if Secret in (field.annotation, *get_args(field.annotation))]
