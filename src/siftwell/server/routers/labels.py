"""The rules of `label` steps."""

from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import Field

from siftwell.api.labels import LabelRules
from siftwell.server.dependencies import AsDesigner
from siftwell.server.models import IdField, Line, Model, Time
from siftwell.steps.shape._conditions import Operator

router = APIRouter(prefix="/spaces/{space_id}/label-rules", tags=["labels"])

Value = Line | bool | int | Annotated[float, Field(allow_inf_nan=False)]


class LabelCondition(Model):
    column: Line
    """One of the indicators."""
    operator: Operator
    value: Annotated[list[Value], Field(max_length=10_000)] | Value = Field(default_factory=list)
    """A list for `in`, `[low, high]` for `in_range`, and nothing for the null tests."""


class LabelRule(Model):
    label: Line
    conditions: Annotated[list[LabelCondition], Field(max_length=100)]
    combine: Literal["and", "or"] = "and"


class LabelSet(Model):
    name: str
    version: int
    """0 until it is first saved."""
    rules: list[LabelRule]
    indicators: list[str] | None
    """The columns that rules may test. Null if no saved workflow or view says."""
    used_by: list[str]
    changed_at: Time | None
    changed_by: str


class LabelSave(Model):
    rules: list[LabelRule]
    version: IdField | None = None
    """The version that was edited. If there is a later one, the save is refused with 409."""


@router.get("")
def list_label_rules(member: AsDesigner) -> list[LabelSet]:
    """Also those that a workflow names, and that have no rules yet."""
    return [LabelSet.model_validate(one) for one in LabelRules.every(member.space.path)]


@router.get("/{name}")
def get_label_rules(member: AsDesigner, name: str) -> LabelSet:
    return LabelSet.model_validate(LabelRules(name, member.space.path).info())


@router.put("/{name}")
def save_label_rules(member: AsDesigner, name: str, given: LabelSave) -> LabelSet:
    """They replace all earlier ones, from the next run on."""
    rules = [rule.model_dump() for rule in given.rules]
    return LabelSet.model_validate(LabelRules(name, member.space.path).set(rules, version=given.version))


@router.delete("/{name}", status_code=204)
def delete_label_rules(member: AsDesigner, name: str) -> None:
    LabelRules(name, member.space.path).delete()
