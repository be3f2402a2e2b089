"""Setting the server up, and signing in and out."""

import secrets

from fastapi import APIRouter, Request, Response
from sqlalchemy import Connection

from siftwell.access import passwords, roles, tokens, users
from siftwell.access.refusals import Forbidden, NotSignedIn
from siftwell.access.roles import Member, Role
from siftwell.access.users import Right, User
from siftwell.catalog import database, events
from siftwell.server.dependencies import COOKIE, Caller, Visitor
from siftwell.server.models import Line, Model

router = APIRouter(prefix="/session", tags=["session"])


class Me(Model):
    id: int
    name: str
    full_name: str
    administrator: bool
    rights: list[Right]


class MySpace(Model):
    id: int
    environment_id: int
    environment: str
    name: str
    description: str
    role: Role

    @classmethod
    def of(cls, member: Member) -> "MySpace":
        return cls(**vars(member.space), role=member.role)


class Session(Model):
    needs_setup: bool
    user: Me | None
    spaces: list[MySpace]


class Credentials(Model):
    name: Line
    password: Line


class Setup(Credentials):
    token: Line
    """From the link that `siftwell serve` prints."""
    full_name: Line = ""


class PasswordChange(Model):
    current: Line
    new: Line


def _session(db: Connection, user: User | None) -> Session:
    if user is None:
        return Session(needs_setup=not users.has_administrator(db), user=None, spaces=[])
    spaces = [MySpace.of(member) for member in roles.memberships(db, user)]
    return Session(needs_setup=False, user=Me.model_validate(user), spaces=spaces)


def _address(request: Request) -> str:
    return request.client.host if request.client else ""


def _start(db: Connection, user: User, request: Request, response: Response) -> Session:
    tokens.end_session(db, request.cookies.get(COOKIE, ""))
    response.set_cookie(
        COOKIE,
        tokens.start_session(db, user),
        max_age=int(tokens.SESSION_LIFE.total_seconds()),
        path="/api",
        secure=request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:"),
        httponly=True,
        samesite="strict",
    )
    with events.acting_as(user.name):
        events.record(db, None, "user.signed_in", user.name, address=_address(request))
    return _session(db, user)


@router.get("")
def who_am_i(user: Visitor) -> Session:
    """The caller, with their spaces and roles. `user` is null for someone who is not signed in."""
    with database.reading() as db:
        return _session(db, user)


@router.post("")
def sign_in(given: Credentials, request: Request, response: Response) -> Session:
    user = request.app.state.doorkeeper.admit(given.name, given.password, _address(request))
    with database.writing() as db:
        return _start(db, user, request, response)


@router.delete("", status_code=204)
def sign_out(request: Request, response: Response) -> None:
    if token := request.cookies.get(COOKIE):
        with database.writing() as db:
            tokens.end_session(db, token)
    response.delete_cookie(COOKIE, path="/api")


@router.post("/setup")
def set_up(given: Setup, request: Request, response: Response) -> Session:
    """Create the first administrator, and sign them in."""
    if not secrets.compare_digest(given.token.encode(errors="replace"), request.app.state.setup_token.encode()):
        raise Forbidden("This link is not valid.", "Use the one that `siftwell serve` printed when it last started.")
    password_hash = passwords.hashed(given.password)
    with database.writing() as db:
        if users.has_administrator(db):
            raise Forbidden("The administrator has been created already.", "Sign in instead.")
        user = users.create(db, given.name, password_hash, full_name=given.full_name, administrator=True)
        return _start(db, user, request, response)


@router.put("/password")
def change_my_password(given: PasswordChange, user: Caller, request: Request, response: Response) -> Session:
    """The caller's other sessions end."""
    try:
        request.app.state.doorkeeper.admit(user.name, given.current, _address(request))
    except NotSignedIn:
        raise Forbidden("The current password is wrong.") from None
    password_hash = passwords.hashed(given.new)
    with database.writing() as db:
        users.set_password(db, user, password_hash)
        return _start(db, user, request, response)
