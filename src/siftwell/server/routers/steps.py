"""The steps and functions that an editor can offer."""

import inspect
from functools import cache
from typing import Any

from fastapi import APIRouter

from siftwell.errors import WorkflowError
from siftwell.server.dependencies import Caller
from siftwell.server.models import Model
from siftwell.steps.registry import step_class, step_types

router = APIRouter(tags=["steps"])


class PortKind(Model):
    name: str
    """`*` if the ports depend on the settings."""
    description: str


class Alternative(Model):
    setting: str
    shown: list[str]
    """The settings to show at once when this one is chosen."""
    folded: list[str]
    """Others that go with it."""


class StepKind(Model):
    type: str
    family: str
    description: str
    synonyms: str
    ports: list[PortKind]
    input_settings: list[str]
    """In `lookups.*.table`, a star is each entry."""
    main_settings: list[str]
    alternatives: list[Alternative]
    """Settings of which the step takes just one."""
    settings_schema: dict[str, Any]
    """JSON Schema. `format` marks an input, a column, a formula or code; `x-listing` names a list of
    the space, such as `datasets`, from which the value is picked."""


class FunctionKind(Model):
    name: str
    signature: str
    description: str
    aggregates: bool


@cache
def _catalogue() -> list[StepKind]:
    from siftwell.workflow import palette
    from siftwell.workflow.schema import form_schema

    kinds = []
    for name in step_types():
        try:
            kind = step_class(name)
        except WorkflowError:
            continue  # a plug-in that cannot be loaded says so where a workflow uses it
        kinds.append(
            StepKind(
                type=name,
                family=palette.family(kind),
                description=inspect.getdoc(kind) or "",
                synonyms=palette.SYNONYMS.get(name, ""),
                ports=[PortKind(name=port, description=text) for port, text in kind.ports.items()],
                input_settings=list(kind.input_settings),
                main_settings=palette.main_settings(name, kind),
                alternatives=[Alternative(**one._asdict()) for one in palette.ALTERNATIVES.get(name, [])],
                settings_schema=form_schema(kind),
            )
        )
    families = [*palette.FAMILIES.values(), palette.OTHER_FAMILY]
    return sorted(kinds, key=lambda kind: (families.index(kind.family), kind.type != "source"))


@router.get("/steps")
def list_steps(_: Caller) -> list[StepKind]:
    """In the order of a palette."""
    return _catalogue()


@router.get("/functions")
def list_functions(_: Caller) -> list[FunctionKind]:
    """What a formula can call."""
    from siftwell.sql.functions import FUNCTIONS

    return [
        FunctionKind(name=name, signature=one.signature, description=one.doc, aggregates=one.aggregates)
        for name, one in sorted(FUNCTIONS.items())
    ]
