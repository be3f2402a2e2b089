"""What a step may ask of the run that it is part of."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

from siftwell.engines import Answer
from siftwell.errors import SiftwellError, raise_all
from siftwell.formats.reader import Tools
from siftwell.formats.writer import Writing
from siftwell.sql.knowledge import Knowledge, Rows
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation
from siftwell.sql.scope import Scope
from siftwell.steps.findings import Findings

T = TypeVar("T")
Key = TypeVar("Key", str, int)
R = TypeVar("R")


@dataclass(frozen=True)
class FileDelivery:
    target: Path
    overwrite: bool
    writing: Writing


class Context(Protocol):
    @property
    def step(self) -> str:
        """The name of the step that is being built."""

    @property
    def knowledge(self) -> Knowledge: ...

    @property
    def tools(self) -> Tools: ...

    @property
    def given_table(self) -> object | None:
        """The data frame that the caller gave for this step, in place of its file."""

    @property
    def sample_rows(self) -> int:
        """How many rows the run's report shows; 0 if there is no report."""

    def input(self, reference: str) -> Relation: ...

    def is_connected(self, port: str) -> bool: ...

    def path(self, file: str) -> Path:
        """Where a file that the workflow names is."""

    def at(self, *setting: str | int) -> AbstractContextManager[None]:
        """Errors inside, now or when the rows are computed, are reported at this setting's line."""

    def ask(self, key: Hashable, *queries: Query) -> list[Answer]:
        """Compute these now, for a step whose plan depends on its rows.

        The answers are kept under the key for the rest of the run. `check` reads no rows, so there the
        step and those after it go no further than this call.
        """

    def observe(self, query: Query, record: Callable[[Rows, Findings], None]) -> None:
        """Have a small result computed beside the main work, to tell the user about it."""

    def guard(self) -> None:
        """Declare that this step's findings can stop the run."""

    def deliver(self, delivery: FileDelivery) -> None: ...


def scope_of(context: Context, reference: str) -> Scope:
    return Scope(context.input(reference), context.knowledge)


def for_each(context: Context, setting: str, items: Iterable[tuple[Key, T]], build: Callable[[Key, T], R]) -> list[R]:
    """Build each entry of a list or mapping, and report the problems of all of them, not only the first."""
    results, errors = [], []
    for key, item in items:
        try:
            with context.at(setting, key):
                results.append(build(key, item))
        except SiftwellError as error:
            errors.append(error)
    raise_all(errors)
    return results
