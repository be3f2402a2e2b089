"""What a run asks of a system that holds tables."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, TypeAlias

from pydantic import Field

from siftwell.connections.databases import quoting
from siftwell.connections.databases.model import Column, Mode, Refused, Selection, Statement, Table, TableName
from siftwell.connections.system import Entry, System
from siftwell.errors import WorkflowError, did_you_mean, quoted
from siftwell.sql.relation import loosely
from siftwell.sql.types import TEXT, Type

if TYPE_CHECKING:
    import pyarrow

Chunk: TypeAlias = "pyarrow.RecordBatch | Sequence[Sequence[Any]]"


class TableSystem(System):
    holds = "tables"
    transactional: ClassVar[bool] = True
    quotes: ClassVar[str] = quoting.UNKNOWN

    query_timeout: Annotated[int, Field(ge=1, le=7 * 24 * 3600)] = 3600
    """How many seconds one statement may take."""

    @abstractmethod
    def connect(self, *, writing: bool) -> Session:
        """Without `writing`, the database is told to refuse any change."""

    def new_column(self, name: str, type: Type) -> Column | None:
        """What a table that is made has for this type, if that does not hold every value of it."""
        return None

    @property
    def account(self) -> str:
        """The exports of a run that use one account share a transaction."""
        return self.address

    def session(self, *, writing: bool = False) -> AbstractContextManager[Session]:
        return closing(self.connect(writing=writing))

    def test(self) -> str:
        with self.session() as session:
            return f"Connected to {session.version()}."

    def browse(self, path: str = "") -> list[Entry]:
        with self.session() as session:
            schemas = sorted(session.schemas(), key=str.casefold)
            if path and path not in schemas:
                raise WorkflowError(f"There is no schema {quoted(path)}.", did_you_mean(path, schemas))
            folders = [] if path else [Entry(name, name, "folder") for name in schemas]
            tables = sorted(session.tables(path or None).items(), key=lambda item: item[0].casefold())
        return folders + [
            Entry(name, str(TableName(path or None, name)), "view" if is_view else "table") for name, is_view in tables
        ]

    def refusal(self, reason: object) -> Refused:
        error = Refused(f"{self.address} refused a row: {self.scrubbed(reason)}.")
        error.reason = f"{self.scrubbed(reason)}."
        return error


@dataclass(frozen=True)
class Change:
    """What rows with these columns do to a table."""

    table: Table
    mode: Mode
    columns: Sequence[str]
    keys: Sequence[str]

    @property
    def upserts(self) -> bool:
        return self.mode in ("insert_or_update", "update_or_insert")

    @property
    def others(self) -> list[str]:
        return [name for name in self.columns if name not in self.keys]


class Session(ABC):
    """A connection. What it does is in a transaction, until that is committed or the session is closed."""

    checks_each_row: ClassVar[bool] = True  # for its foreign keys, and not all the rows of a statement at its end
    diverted = 0  # how many of the rows to insert the table's triggers have kept out of it

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def version(self) -> str: ...

    @abstractmethod
    def schemas(self) -> list[str]: ...

    @abstractmethod
    def tables(self, schema: str | None) -> dict[str, bool]:
        """For each, whether it is a view."""

    @abstractmethod
    def describe(self, name: TableName) -> Table | None:
        """The table with exactly this name."""

    @abstractmethod
    def columns_of(self, query: Statement) -> list[Column]: ...

    @abstractmethod
    def read(self, selection: Selection) -> Generator[Chunk]: ...

    @abstractmethod
    def execute(self, statement: Statement) -> int:
        """How many rows it changed."""

    @abstractmethod
    def create(
        self, name: TableName, types: dict[str, Type], keys: Sequence[str], partition_key: Sequence[str] = ()
    ) -> None: ...

    @abstractmethod
    def empty(self, table: Table) -> None: ...

    @abstractmethod
    def write(self, change: Change, batches: Iterable[pyarrow.RecordBatch]) -> list[int]:
        """The places, from 0, of the rows to update or delete whose key is not in the table.

        A database that does not refuse to insert a key that it has gives the places of those rows.
        The batches can be gone through more than once.
        """

    @abstractmethod
    def commit(self) -> None: ...

    @abstractmethod
    def savepoint(self) -> AbstractContextManager[None]:
        """What fails inside is undone, and the transaction goes on."""

    def settle(self) -> None:  # noqa: B027
        """Have constraints checked that would otherwise wait for the commit."""

    def await_writers(self, selection: Selection) -> None:  # noqa: B027
        """Wait for the transactions that may yet commit rows below the watermark that this selection will give."""

    def may_confuse(self, key: Column) -> bool:
        """Whether the database may take two different texts for the same value, as `a` and `A`."""
        return key.type in (TEXT, None)

    def commits_on(self, verb: str) -> bool:
        """Whether a statement that starts with this word may commit the transaction."""
        return False

    def find(self, name: TableName) -> Table | None:
        """The table of this name, or else the only one but for letter case."""
        if table := self.describe(name):
            return table
        schema = name.schema and _closest(name.schema, self.schemas())
        if name.schema and not schema:
            return None
        found = _closest(name.name, self.tables(schema))
        return self.describe(TableName(schema, found)) if found else None

    def table(self, name: TableName, remedy: str = "") -> Table:
        if table := self.find(name):
            return table
        schemas = self.schemas()
        if name.schema and name.schema not in schemas:
            raise WorkflowError(f"There is no schema {quoted(name.schema)}.", did_you_mean(name.schema, schemas))
        hint = f"{did_you_mean(name.name, self.tables(name.schema))} {remedy}".strip()
        raise WorkflowError(f"There is no table {quoted(str(name))}.", hint)


def _closest(name: str, known: Iterable[str]) -> str | None:
    similar = [one for one in known if loosely(one) == loosely(name)]
    return name if name in similar else similar[0] if len(similar) == 1 else None
