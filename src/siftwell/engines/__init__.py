"""Engines compute queries. Nothing above this package knows which one is at work."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias, get_args

from siftwell.errors import SiftwellError

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    import pyarrow

    from siftwell.sql.planner import Query

EngineName: TypeAlias = Literal["duckdb", "spark"]
ENGINES: tuple[EngineName, ...] = get_args(EngineName)


class QueryFailed(SiftwellError):
    """`detail` is the engine's whole message, which may hold one of the plan's alarms."""

    def __init__(self, message: str, hint: str | None = None, *, detail: str = "") -> None:
        super().__init__(message, hint)
        self.detail = detail


class PlanAgain(Exception):
    """Something that the plan assumed has proved wrong, and the truth is now known."""


@dataclass(frozen=True)
class Answer:
    """A query's result. One that was written to a file has only a count."""

    count: int
    rows: Callable[[], list[tuple[Any, ...]]]
    arrow: Callable[[], pyarrow.Table]
    written: tuple[int, str] | None = None  # the size and the SHA-256 of an output that went to its `remote`


class Engine(Protocol):
    def compute(self, queries: Sequence[Query]) -> list[Answer]:
        """Compute all of these, sharing what they have in common."""

    def progress(self) -> float | None:
        """How much of the current computation is done, from 0 to 1. Called from another thread."""
