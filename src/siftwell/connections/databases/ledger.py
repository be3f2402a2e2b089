"""A table beside the target, which records each delivery in the delivery's own transaction."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from siftwell.connections.databases.model import Bound, Refused, Statement, TableName
from siftwell.connections.databases.sql_session import SqlSession
from siftwell.errors import ExternalError
from siftwell.sql.types import DATETIME, INTEGER, TEXT

NAME = "siftwell_deliveries"
_COLUMNS = {
    "delivery": TEXT,
    "target": TEXT,
    "begun_at": DATETIME,
    "total_rows": INTEGER,
    "done_rows": INTEGER,
    "finished": INTEGER,
}


class Progress(NamedTuple):
    total: int
    done: int
    finished: bool


class Ledger:
    """The line of one delivery."""

    def __init__(self, session: SqlSession, target: TableName, delivery: str) -> None:
        self._session, self._target, self._delivery = session, target, delivery
        self._table = TableName(target.schema, NAME)
        self._name = session.named(self._table)
        self._this = Statement.of(f" WHERE {session.quote('delivery')} = ", Bound(delivery))

    def open(self) -> bool:
        """Whether the account can keep the ledger. Its table is made if it is not there."""
        session = self._session
        if session.describe(self._table) is None:
            with _if_allowed():  # another run may be making it too
                if session.commits_on("create"):
                    session.create(self._table, _COLUMNS, ["delivery"])
                else:
                    with session.savepoint():
                        session.create(self._table, _COLUMNS, ["delivery"])
        with _if_allowed(), session.savepoint():
            columns = session.listed(_COLUMNS)
            session.run(f"INSERT INTO {self._name} ({columns}) SELECT {columns} FROM {self._name} WHERE 1 = 0")
            session.run(f"UPDATE {self._name} SET {session.quote('finished')} = 0 WHERE 1 = 0")
            return True
        return False

    def claim(self, rows: int) -> Progress | None:
        """Enter the delivery, or say how far it came before. It waits for an attempt that is just committing."""
        session, now = self._session, dt.datetime.now(dt.UTC).replace(tzinfo=None, microsecond=0)
        values = [part for one in (self._delivery, str(self._target), now, rows, 0, 0) for part in (", ", Bound(one))]
        try:
            with session.savepoint():
                start = f"INSERT INTO {self._name} ({session.listed(_COLUMNS)}) VALUES ("
                session.execute(Statement.of(start, *values[1:], ")"))
            return None
        except Refused:
            facts = f"SELECT {session.listed(['total_rows', 'done_rows', 'finished'])} FROM {self._name}"
            [(total, done, finished)] = session.rows(Statement.of(facts, self._this, session.for_update))
            return Progress(int(total), int(done), bool(finished))

    def advance(self, done: int, rows: int, *, finished: bool = False) -> None:
        count, flag = self._session.quote("done_rows"), self._session.quote("finished")
        change = f"UPDATE {self._name} SET {count} = {done + rows}, {flag} = {int(finished)}"
        if not self._session.execute(Statement.of(change, self._this, f" AND {count} = {done} AND {flag} = 0")):
            raise self._session.system.failure("Another attempt of this run is delivering the same rows", retry=True)


@contextmanager
def _if_allowed() -> Iterator[None]:
    try:
        yield
    except ExternalError as error:
        if error.retry:
            raise
