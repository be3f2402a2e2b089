"""Browsers' sessions and API keys. Both are long random texts, of which only a digest is kept."""

from __future__ import annotations

import datetime as dt
import hashlib
import secrets
from dataclasses import dataclass

from sqlalchemy import Connection, delete, insert, select

from siftwell.access import users
from siftwell.access.refusals import NotFound
from siftwell.access.tables import tokens
from siftwell.access.users import User
from siftwell.catalog import events, names
from siftwell.catalog.database import now

SESSION_LIFE = dt.timedelta(days=7)


@dataclass(frozen=True)
class ApiKey:
    id: int
    name: str
    created_at: dt.datetime
    expires_at: dt.datetime | None


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _issue(db: Connection, user: User, name: str | None, life: dt.timedelta | None) -> str:
    token, time = "sw_" + secrets.token_urlsafe(32), now()
    times = {"created_at": time, "expires_at": time + life if life else None}
    db.execute(insert(tokens), {"user_id": user.id, "name": name, "digest": _digest(token), **times})
    return token


def bearer(db: Connection, token: str) -> User | None:
    row = db.execute(select(tokens).where(tokens.c.digest == _digest(token))).one_or_none()
    if row is None or (row.expires_at and row.expires_at <= now()):
        return None
    user = users.get(db, row.user_id)
    return None if user.disabled else user


def start_session(db: Connection, user: User) -> str:
    db.execute(delete(tokens).where(tokens.c.name.is_(None), tokens.c.expires_at <= now()))
    return _issue(db, user, None, SESSION_LIFE)


def end_session(db: Connection, token: str) -> None:
    db.execute(delete(tokens).where(tokens.c.digest == _digest(token), tokens.c.name.is_(None)))


def api_keys(db: Connection, user: User) -> list[ApiKey]:
    theirs = select(tokens).where(tokens.c.user_id == user.id, tokens.c.name.is_not(None)).order_by(tokens.c.id)
    return [ApiKey(row.id, row.name, row.created_at, row.expires_at) for row in db.execute(theirs)]


def create_api_key(db: Connection, user: User, name: str, days: int | None) -> str:
    """It acts as the user. This is the only time that it can be seen."""
    name = names.unused(db, tokens, "API key", name, tokens.c.user_id == user.id, tokens.c.name.is_not(None))
    events.record(db, None, "api_key.created", name, user=user.name)
    return _issue(db, user, name, dt.timedelta(days=days) if days else None)


def revoke_api_key(db: Connection, user: User, key_id: int) -> None:
    if (key := next((key for key in api_keys(db, user) if key.id == key_id), None)) is None:
        raise NotFound("There is no such API key.")
    db.execute(delete(tokens).where(tokens.c.id == key.id))
    events.record(db, None, "api_key.revoked", key.name, user=user.name)
