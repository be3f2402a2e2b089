"""The templates that a new workflow can start from."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from siftwell.server.dependencies import AsDesigner
from siftwell.server.models import Line, Model
from siftwell.workflow.templates import Template, from_template, templates

router = APIRouter(prefix="/spaces/{space_id}/workflow-templates", tags=["workflows"])


class TemplateAnswers(Model):
    answers: dict[Line, Annotated[str, Field(max_length=100_000)] | list[Line]]
    """By the name of each question."""


class FilledTemplate(Model):
    document: str
    """As YAML, for `POST workflows`."""


@router.get("")
def list_templates(_: AsDesigner) -> list[Template]:
    return templates()


@router.post("/{name}")
def fill_template(_: AsDesigner, name: str, given: TemplateAnswers) -> FilledTemplate:
    """Nothing is saved."""
    return FilledTemplate(document=from_template(name, **given.answers))
