"""What a step may ask of the run that it is part of."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, TypeVar

from siftwell.engines import Answer
from siftwell.errors import SiftwellError, raise_all
from siftwell.formats.reader import Tools
from siftwell.formats.writer import Writing
from siftwell.sql.expr import sql
from siftwell.sql.knowledge import Knowledge, Rows
from siftwell.sql.nodes import Series
from siftwell.sql.planner import Query
from siftwell.sql.relation import Relation
from siftwell.sql.scope import Scope
from siftwell.sql.tables import ParquetFile
from siftwell.steps.findings import Findings, Note, Written

if TYPE_CHECKING:
    from siftwell.steps.base import Step

T = TypeVar("T")
Key = TypeVar("Key", str, int)
R = TypeVar("R")

REFRESHING = "refreshing"  # the key under which the steps share what refreshes their datasets
LEFTOVERS = "leftovers"  # and that of the functions which remove what they left elsewhere, when the run is over


class StartAgain(Exception):
    """An earlier step has seen a dataset as it was before its refresh, so the run must forget all that it knows."""


Stage = Literal["files", "catalog"]


@dataclass
class Glimpse:
    """How many rows a preview reads of each table in a database, and the steps for which that was not all."""

    rows: int | None = None
    cut: set[str] = field(default_factory=set)


class DatabaseTransaction(Protocol):
    """Closed without its commit, an atomic one leaves the database as it was."""

    atomic: bool
    notes: list[list[str]]  # for each entry

    @property
    def can_be_repeated(self) -> bool:
        """Whether a second attempt is harmless, if the outcome of this one is not known."""

    def prepare(self) -> None: ...

    def entries(self) -> Sequence[Mapping[str, Any]]:
        """As the journal is to keep them, once it is prepared."""

    def commit(self) -> None: ...

    def may_have_begun(self) -> bool:
        """Whether an earlier attempt may have committed any of it."""

    def close(self) -> None: ...


class Database(Protocol):
    @property
    def account(self) -> str:
        """It holds no secret. All that a run sends to one account is one transaction."""

    def begin(
        self, key: str, entries: Sequence[Mapping[str, Any]], fence: Callable[[], None], *, resumed: bool
    ) -> DatabaseTransaction:
        """`fence` is called before each commit, and raises if the run may no longer publish."""

    def same_rows(self, first: Sequence[Mapping[str, Any]], second: Sequence[Mapping[str, Any]]) -> bool: ...


class Outbox(Protocol):
    """Where deliveries leave what is to be published. Nothing goes out before all of them are ready."""

    def outgoing_file(self) -> Path:
        """A place for the rows of a change. It lasts until the change is made or given up."""

    def stage(self, target: Path, *, overwrite: bool) -> Path:
        """The file to write in place of this target."""

    def send_rows(self, database: Database, entry: Mapping[str, Any], noted: Callable[[Sequence[str]], None]) -> None:
        """Have rows written to a database, before anything else is published. The entry is JSON without secrets."""

    def send_file(self, target: Path) -> None:
        """Publish what was staged for this target."""

    def send(
        self, publisher: str, entry: Mapping[str, Any], done: Callable[[Any], None], stage: Stage = "catalog"
    ) -> None:
        """Have a change made after the local files, and those of the catalog last. `done` gets its outcome.

        The entry is JSON without secrets, since the journal keeps it. `publisher` is `module:function`.
        That is called with a key for the run, all its entries, and whether a later run is finishing the
        job. It returns a transaction, which gives an outcome for each entry and commits when it is left.
        For a key that it has committed before, it does nothing. An entry with `uses_up` says that the run's
        input will not be read again, so that the files beside it cannot be computed a second time. Nor can
        what an entry with a `claim` replaces.
        """


class Delivery(Protocol):
    """The effect of a step. One that cannot be atomic says so in an attribute `caveat`, which `check` shows."""

    @property
    def claim(self) -> tuple[str, str] | None:
        """The kind and the name of what it writes, if no other step may write that too."""

    def check(self, check_file: Callable[[Path, bool], None]) -> None:
        """Raise what would stop it, without writing. `check_file` takes a target and whether to overwrite."""

    def queries(self, outbox: Outbox) -> Sequence[Query]:
        """What it needs computed. It may be asked several times."""

    def finish(self, step: str, answers: Sequence[Answer], outbox: Outbox, findings: Findings) -> None:
        """Send what was computed. It is not called if a gate holds the step back."""


@dataclass(frozen=True)
class FileDelivery:
    target: Path
    overwrite: bool
    writing: Writing

    @property
    def claim(self) -> tuple[str, str]:
        return "file", os.path.realpath(self.target)

    def check(self, check_file: Callable[[Path, bool], None]) -> None:
        check_file(self.target, self.overwrite)

    def queries(self, outbox: Outbox) -> Sequence[Query]:
        staged = outbox.stage(self.target, overwrite=self.overwrite)
        return [Query(self.writing.relation, self.writing.output(staged))]

    def finish(self, step: str, answers: Sequence[Answer], outbox: Outbox, findings: Findings) -> None:
        rows = answers[0].count
        self.writing.finish(outbox.stage(self.target, overwrite=self.overwrite), rows)
        findings.notes += [Note(step, text) for text in self.writing.remarks]
        outbox.send_file(self.target)
        findings.outputs.append(Written(step, str(self.target), rows))


@dataclass(frozen=True)
class Stored:
    """A workflow that is kept in a space instead of a file."""

    title: str  # as messages name it
    text: str
    space: str  # in which its steps find their datasets
    output: str | None = None  # of a view, the port that gives its rows. A view can only read its space.
    sealed: bool = False  # its steps' findings and errors could tell of data that the run may not see
    tracked_as: str = ""  # if it has been renamed

    @property
    def key(self) -> str:
        return f"{self.space}/{self.tracked_as or self.title}"


@dataclass
class Intake:
    """Which batches a run reads, where that is not for its steps to choose. A dataset is known by its folder."""

    taken: dict[str, dict[str, list[int]]] = field(default_factory=dict)  # by step. The run adds what it chooses.
    only: dict[str, int] = field(default_factory=dict)  # the one batch of a dataset that counts as unprocessed, or 0


class Matches(NamedTuple):
    """What a join tells a trace. Only the number of rows of each counts."""

    left_used: Relation
    right_used: Relation
    with_left: Relation  # the rows of the result that have a left row


class Context(Protocol):
    @property
    def step(self) -> str:
        """The name of the step that is being built. That of an included step is `outer/inner`."""

    @property
    def workflow_key(self) -> str:
        """What tells the run's workflow from all others, from one run to the next."""

    @property
    def space(self) -> str | None:
        """The space in which this step finds datasets and views, if it is not the default one."""

    @property
    def knowledge(self) -> Knowledge: ...

    @property
    def tools(self) -> Tools: ...

    @property
    def given_table(self) -> object | None:
        """The data frame or relation that the caller gave for this step, in place of its file."""

    @property
    def sample_rows(self) -> int:
        """How many rows the run's report shows; 0 if there is no report."""

    @property
    def checking(self) -> bool:
        """Whether the workflow is only being checked, so that no rows will be read."""

    @property
    def will_publish(self) -> bool:
        """Whether this is a real run, and neither a check nor a preview."""

    @property
    def memory_bytes(self) -> int | None:
        """The run's memory limit."""

    def input(self, reference: str) -> Relation: ...

    def is_connected(self, port: str) -> bool: ...

    def connected_ports(self) -> list[str]: ...

    def neighbours(self, port: str | None = None, through: Collection[str] = ()) -> list[Step]:
        """The steps of this one's workflow or, with a port, those that its rows reach through steps of these types."""

    def upstream(self) -> set[str]:
        """The full names of this step and of all that its rows may come from."""

    def include(
        self,
        document: Path | Stored,
        parameters: Mapping[str, object],
        inputs: Mapping[str, Relation],
        port: str | None,
    ) -> Mapping[str, Relation]:
        """Build another workflow's steps inside this one, and give the relation at this port.

        Without a port, it gives that of each `output` step that is connected.

        `inputs` stand in for the source steps of those names. Its actions and gates join this run.
        """

    def path(self, file: str) -> Path:
        """Where a file that the workflow names is."""

    def at(self, *setting: str | int) -> AbstractContextManager[None]:
        """Errors inside, now or when the rows are computed, are reported at this setting's line."""

    def ask(self, key: Hashable, *queries: Query) -> list[Answer]:
        """Compute these now, for a step whose plan depends on its rows.

        The answers are kept under the key for the rest of the run. `check` reads no rows, so there the
        step and those after it go no further than this call.
        """

    def shared(self, key: Hashable, first: Callable[[], T]) -> T:
        """What all the steps of the run keep under this key."""

    def observe(self, query: Query, record: Callable[[Rows, Findings], None]) -> None:
        """Have a small result computed beside the main work, to tell the user about it."""

    def gathers(self, reason: str) -> None:
        """Declare, before asking anything, that this step takes all its rows to one place even on a cluster."""

    def account(self, matches: Matches) -> None: ...

    def refuse_in_view(self, deed: str) -> None: ...

    def guard(self) -> None:
        """Declare that this step's findings can stop the run."""

    def deliver(self, delivery: Delivery) -> None: ...


def scope_of(context: Context, reference: str) -> Scope:
    return Scope(context.input(reference), context.knowledge)


def computed_once(context: Context, key: Hashable, rows: Relation) -> Relation:
    """The rows in no order, computed now and kept by the engine for the rest of the run."""
    path = context.knowledge.remember(key, context.tools.scratch_file)
    [answer] = context.ask(key, Query(replace(rows, order=()), ParquetFile(path, kept=True)))
    return replace(Relation.stored(ParquetFile(path), rows.columns, answer.count), order=())


def tell(context: Context, record: Callable[[Findings], None]) -> None:
    """Add to the findings something that is known without any rows."""
    context.observe(Query(Relation(Series(1), {}).totals(one=sql("count(*)"))), lambda rows, findings: record(findings))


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
