"""A database of any other kind, through its driver for SQLAlchemy."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import sqlalchemy as sa
from pydantic import AfterValidator, SecretStr

from siftwell.connections.databases.alchemy import AlchemySession
from siftwell.connections.databases.model import Bound, Statement
from siftwell.connections.databases.session import Change, Session, TableSystem
from siftwell.connections.system import Text
from siftwell.errors import WorkflowError

if TYPE_CHECKING:
    import pyarrow

_CHANGING_ROWS = {"insert", "update", "delete", "merge", "select", "with"}


def _without_password(text: str) -> str:
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        raise ValueError("this is not like DIALECT+DRIVER://USER@HOST/DATABASE") from None
    if url.password or any(word in str(url.query).lower() for word in ("password", "pwd", "token", "secret")):
        raise ValueError("a password does not belong here, where it would be shown")
    return text


class OtherDatabase(TableSystem):
    """SQL Server, Oracle, Snowflake or any other database whose SQLAlchemy driver is installed."""

    title = "Other database"

    url: Annotated[Text, AfterValidator(_without_password)]
    """SQLAlchemy's URL, without the password, such as `mssql+pymssql://USER@HOST/DATABASE`. Time limits go in it."""
    password: SecretStr | None = None
    """The account's password."""

    @property
    def address(self) -> str:
        return str(sa.make_url(self.url).set(query={}))

    def connect(self, *, writing: bool) -> Session:
        url = sa.make_url(self.url).set(password=self.credentials().get("password"))
        try:
            engine = sa.create_engine(url, poolclass=sa.NullPool)
        except (ImportError, sa.exc.ArgumentError) as error:
            hint = "SQLAlchemy's manual names the driver for each database."
            raise WorkflowError(f"No driver for {url.drivername} is installed: {self.scrubbed(error)}.", hint) from None
        return _Session(self, engine, writing)


class _Session(AlchemySession):
    """Temporary tables and joins differ too much between databases, so each row is a statement."""

    def commits_on(self, verb: str) -> bool:
        return verb not in _CHANGING_ROWS

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        with self.translating(), self.db.begin_nested():
            yield

    def write(self, change: Change, batches: Iterable[pyarrow.RecordBatch]) -> list[int]:
        if change.mode == "insert":
            return super().write(change, batches)
        target, unmatched = self.named(change.table.name), []
        batches = self.in_order(change, batches)
        rows = ((batch, index, row) for batch in batches for index, row in enumerate(self.values(change, batch)))
        for place, (batch, index, row) in enumerate(rows):
            values = dict(zip(change.columns, row, strict=True))
            settings = self._pairs(change.others or change.keys, values, ", ")
            start = [f"DELETE FROM {target}"] if change.mode == "delete" else [f"UPDATE {target} SET ", settings]
            if self.execute(Statement.of(*start, " WHERE ", self._pairs(change.keys, values, " AND "))):
                continue
            if change.mode in ("update", "delete"):
                unmatched.append(place)
            else:
                self.insert(change, [batch.slice(index, 1)])
        return unmatched

    def _pairs(self, names: Iterable[str], values: dict[str, Any], between: str) -> Statement:
        parts = [part for name in names for part in (between, f"{self.quote(name)} = ", Bound(values[name]))]
        return Statement.of(*parts[1:])
