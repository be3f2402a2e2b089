"""Checking a name and a password, at a rate that makes guessing hopeless."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Hashable

from siftwell.access import passwords, tables, users
from siftwell.access.refusals import NotSignedIn, TooOften
from siftwell.access.users import User
from siftwell.catalog import database, events, names
from siftwell.sql.relation import loosely

_WINDOW_SECONDS = 300
_MOST_FOR_A_NAME_AT_AN_ADDRESS = 5
_MOST_FOR_A_NAME = 25  # higher, so that one stranger cannot lock a user out
_MOST_AT_AN_ADDRESS = 50


class Doorkeeper:
    """An attempt counts as failed until it has succeeded, so sending many at once gains nothing."""

    def __init__(self) -> None:
        self._attempts: list[tuple[float, str, str]] = []  # the time, the name and the address
        self._lock = threading.Lock()

    def admit(self, name: str, password: str, address: str) -> User:
        who = loosely(name)
        self._count(who, address)
        with database.reading() as db:
            row = names.find(db, tables.users, name)
        if passwords.matches(password, row.password_hash if row else None) and row and not row.disabled:
            with self._lock:
                self._attempts = [attempt for attempt in self._attempts if attempt[1:] != (who, address)]
            with database.reading() as db:
                return users.get(db, row.id)
        with database.writing() as db:
            # An unknown name is not recorded, since it is often a password typed in the wrong box.
            events.record(db, None, "user.sign_in_failed", row.name if row else "", address=address)
        raise NotSignedIn("The name or the password is wrong.")

    def _count(self, who: str, address: str) -> None:
        now = time.monotonic()
        limits: list[tuple[int, slice, Hashable]] = [
            (_MOST_FOR_A_NAME_AT_AN_ADDRESS, slice(1, 3), (who, address)),
            (_MOST_FOR_A_NAME, slice(1, 2), (who,)),
            (_MOST_AT_AN_ADDRESS, slice(2, 3), (address,)),
        ]
        with self._lock:
            self._attempts = [attempt for attempt in self._attempts if attempt[0] > now - _WINDOW_SECONDS]
            for most, part, same in limits:
                if len(times := [attempt[0] for attempt in self._attempts if attempt[part] == same]) >= most:
                    raise TooOften("Signing in has failed too often.", math.ceil(times[0] + _WINDOW_SECONDS - now))
            self._attempts.append((now, who, address))
