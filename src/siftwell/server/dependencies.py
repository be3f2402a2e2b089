"""Who is calling, and what they may do. A handler asks for one of these as an argument."""

from collections.abc import AsyncIterator, Callable
from typing import Annotated

from fastapi import Depends, Path, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.security import APIKeyCookie, HTTPAuthorizationCredentials, HTTPBearer

from siftwell.access import roles, tokens
from siftwell.access.refusals import Forbidden, NotSignedIn
from siftwell.access.roles import Member, Role
from siftwell.access.users import User
from siftwell.catalog import database, events

COOKIE = "siftwell_session"
LARGEST_ID = 2**31 - 1

Id = Annotated[int, Path(ge=0, le=LARGEST_ID)]
"""An id in a path. A database would fail on a larger one."""

_api_key = HTTPBearer(auto_error=False, scheme_name="ApiKey")
_session = APIKeyCookie(name=COOKIE, auto_error=False, scheme_name="Session")


def _bearer(token: str) -> User | None:
    with database.reading() as db:
        return tokens.bearer(db, token)


async def _visitor(
    key: Annotated[HTTPAuthorizationCredentials | None, Depends(_api_key)],
    session: Annotated[str | None, Depends(_session)],
) -> User | None:
    token = key.credentials if key else session
    return await run_in_threadpool(_bearer, token) if token else None


Visitor = Annotated[User | None, Depends(_visitor)]


def _signed_in(user: User | None) -> User:
    if user is None:
        raise NotSignedIn("Sign in first.", "A program sends an API key, as `Authorization: Bearer KEY`.")
    return user


# Only what an async dependency puts in force reaches the handler's thread.
async def _caller(visitor: Visitor) -> AsyncIterator[User]:
    user = _signed_in(visitor)
    with events.acting_as(user.name):
        yield user


Caller = Annotated[User, Depends(_caller)]


def _member(user: User, space_id: int, role: Role) -> Member:
    with database.reading() as db:
        return roles.member(db, user, space_id, role)


async def require_role(request: Request, space_id: int, role: Role) -> None:
    """For what must be decided before a request's body is read."""
    user = _signed_in(await _visitor(await _api_key(request), await _session(request)))
    await run_in_threadpool(_member, user, space_id, role)


async def _server_administrator(user: Caller) -> User:
    if not user.administrator:
        raise Forbidden("Only an administrator of the server can do this.")
    return user


def _at_least(role: Role) -> Callable[[int, User], AsyncIterator[Member]]:
    async def confined_member(space_id: Id, user: Caller) -> AsyncIterator[Member]:
        member = await run_in_threadpool(_member, user, space_id, role)
        with member.confinement.in_force():
            yield member

    return confined_member


ServerAdministrator = Annotated[User, Depends(_server_administrator)]
AsConsumer = Annotated[Member, Depends(_at_least("consumer"))]
AsDesigner = Annotated[Member, Depends(_at_least("designer"))]
AsAdministrator = Annotated[Member, Depends(_at_least("administrator"))]
