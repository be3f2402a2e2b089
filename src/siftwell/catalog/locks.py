"""Locks that all machines see. PostgreSQL holds them for a connection, so they go when their process does."""

from __future__ import annotations

import hashlib
import time
from contextlib import ExitStack, suppress

from sqlalchemy import Connection, func, select
from sqlalchemy.exc import SQLAlchemyError

from siftwell.catalog import database
from siftwell.errors import SiftwellError


def _number(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)


def is_free(db: Connection, name: str) -> bool:
    """If so, it stays free until the transaction ends."""
    return bool(db.scalar(select(func.pg_try_advisory_xact_lock(_number(name)))))


class Locks:
    def __init__(self) -> None:
        self._connection = ExitStack()
        self._db = self._connection.enter_context(database.maintaining())

    def take(self, name: str) -> bool:
        """False if somebody else has it."""
        return bool(self._call(func.pg_try_advisory_lock(_number(name))))

    def wait_for(self, name: str, seconds: float) -> None:
        """Not inside a statement, which would keep an erasure from clearing old rows."""
        deadline = time.monotonic() + seconds
        while not self.take(name):
            if time.monotonic() > deadline:
                raise TimeoutError
            time.sleep(0.2)

    def share(self, name: str) -> None:
        self._call(func.pg_advisory_lock_shared(_number(name)))

    def release(self, name: str) -> None:
        with suppress(SiftwellError):  # it has gone with the connection
            self._call(func.pg_advisory_unlock(_number(name)))

    def are_held(self) -> bool:
        """They are lost when PostgreSQL restarts."""
        with suppress(SiftwellError):
            return bool(self._call(func.pg_backend_pid()))
        return False

    def close(self) -> None:
        with suppress(SiftwellError, SQLAlchemyError), self._connection:
            self._call(func.pg_advisory_unlock_all())

    def _call(self, function: object) -> object:
        if self._db.invalidated:
            raise database.CatalogAway("The connection to the catalog was lost.")
        with database.errors():
            return self._db.scalar(select(function))  # type: ignore[call-overload]
