"""What `label` and `segment` share: the rules, and how a row's labels are written."""

from __future__ import annotations

from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from siftwell.errors import WorkflowError, quoted
from siftwell.steps.base import Settings
from siftwell.steps.settings import Name, accepted_by, one_or_more
from siftwell.steps.shape._conditions import Condition

COLUMN = "labels"
JOINT = ", "
MOST_RULES = 1000


def _require_plain(label: str) -> None:
    if "," in label or label != label.strip() or not label.isprintable():
        raise WorkflowError(f"{quoted(label)} cannot be a label.", "Write it without commas and outer spaces.")


def _exact(value: Any) -> Any:
    """JSON's 0.1 is meant as written, and not as the nearest float."""
    if isinstance(value, dict):
        return {name: _exact(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_exact, value))
    return Decimal(repr(value)) if isinstance(value, float) else value


LabelName = Annotated[Name, accepted_by(_require_plain)]


class LabelRule(Settings):
    label: LabelName
    conditions: Annotated[list[Condition], one_or_more(Condition), BeforeValidator(_exact), Field(min_length=1)]
    combine: Literal["and", "or"] = "and"


class LabelRules(Settings):
    rules: Annotated[list[LabelRule], Field(max_length=MOST_RULES)] = Field(default_factory=list)
