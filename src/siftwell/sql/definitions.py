"""What users define themselves: functions and rule sets."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from siftwell.errors import Place, WorkflowError, counted
from siftwell.sql.expr import Scalar

if TYPE_CHECKING:
    from siftwell.sql.formula import Formula

MAX_CALLED_PARTS = 5000  # of the functions that a formula calls, if each call were written out
MAX_CALL_DEPTH = 20


@dataclass(eq=False)
class UserFunction:
    """It is declared first, so that functions can call each other in any order, and then given its body."""

    name: str
    parameters: list[str]
    defaults: Mapping[str, Scalar]
    place: Place
    body: Formula = field(init=False)
    parts: int = 0
    depth: int = 0

    def check_count(self, count: int) -> None:
        if count > len(self.parameters) or any(name not in self.defaults for name in self.parameters[count:]):
            shown = ", ".join(f"[{name}]" if name in self.defaults else name for name in self.parameters)
            given = counted(count, "argument")
            raise WorkflowError(f"{self.name}() cannot take {given}.", f"It is {self.name}({shown}).")


def measure(calls: Iterable[UserFunction]) -> tuple[int, int]:
    """The parts and the depth of these calls. Ten short functions that each call the next ten times would never end."""
    sizes = [(function.parts, function.depth) for function in calls]
    parts, depth = sum(parts for parts, _ in sizes), max((depth for _, depth in sizes), default=0)
    if parts > MAX_CALLED_PARTS or depth > MAX_CALL_DEPTH:
        raise WorkflowError(
            f"Written out, the calls in a formula can have {MAX_CALLED_PARTS:,} parts, {MAX_CALL_DEPTH} calls deep.",
            "Compute a repeated call once, as a column or an argument.",
        )
    return parts, depth


@dataclass
class Definitions:
    functions: dict[str, UserFunction] = field(default_factory=dict)  # by name in small letters
    rule_sets: dict[str, Any] = field(default_factory=dict)  # each a `RuleSet` and the places of its rules
    unreadable: dict[str, WorkflowError] = field(default_factory=dict)  # the formulas that have been refused
    deferring: bool = False  # whether those raise their error only when bound, so that other problems can show

    @contextmanager
    def in_force(self) -> Iterator[None]:
        """The settings that are checked inside can use these definitions."""
        token = _in_force.set(self)
        try:
            yield
        finally:
            _in_force.reset(token)


_in_force: ContextVar[Definitions] = ContextVar("definitions")


def current_definitions() -> Definitions:
    return _in_force.get(Definitions())
