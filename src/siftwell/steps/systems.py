"""How a step names an external system."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from pydantic import BeforeValidator

from siftwell.errors import WorkflowError, quoted
from siftwell.steps.context import Context
from siftwell.steps.settings import Filled, Name, checked, picked_from

if TYPE_CHECKING:
    from siftwell.connections.system import System

Kind = TypeVar("Kind", bound="System")


def _unfilled(name: Any) -> Any:
    if isinstance(name, Filled):  # who may use a system is decided from the step as it is written
        hint = "Each environment has its own systems, so one name can stand for a different one in each."
        raise WorkflowError("The name of an external system cannot come from a parameter.", hint)
    return name


SystemName = Annotated[Name, BeforeValidator(checked(_unfilled)), picked_from("systems")]


def named_system(context: Context, name: str, kind: type[Kind]) -> Kind:
    """The system of this name, which must be of this kind. The grant was checked before the step was built."""
    from siftwell.connections.store import revealed  # a run from files to files does not pay for the catalog

    with context.at("system"):
        context.refuse_in_view("use an external system")
        system = context.shared(("system", context.space, name), lambda: revealed(context.space, name))
        if not isinstance(system, kind):
            raise WorkflowError(f"The system {quoted(name)} holds {system.holds}, not {kind.holds}.")
    return system
