"""Users, groups and API keys."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from siftwell.access import groups, passwords, tokens, users
from siftwell.access.users import Right
from siftwell.catalog import database
from siftwell.server.dependencies import Caller, Id, ServerAdministrator
from siftwell.server.models import IdField, Line, Model, Time

router = APIRouter(tags=["users"])


class User(Model):
    id: int
    name: str
    full_name: str
    administrator: bool
    disabled: bool
    own_rights: list[Right]
    rights: list[Right]
    """With those of their groups. An administrator has all."""
    group_ids: list[int]


class NewUser(Model):
    name: Line
    password: Line
    full_name: Line = ""
    administrator: bool = False
    rights: list[Right] = Field(default_factory=list)


class UserChange(Model):
    """What is left out stays as it is."""

    full_name: Line | None = None
    password: Line | None = None
    administrator: bool | None = None
    disabled: bool | None = None
    rights: list[Right] | None = None


class GroupForm(Model):
    name: Line
    rights: list[Right] = Field(default_factory=list)
    user_ids: list[IdField] = Field(default_factory=list)


class Group(GroupForm):
    id: int


class ApiKey(Model):
    id: int
    name: str
    created_at: Time
    expires_at: Time | None


class NewApiKey(Model):
    name: Line
    days: Annotated[int, Field(ge=1, le=3650)] | None = None
    """How long it lasts, if not until it is revoked."""


class IssuedApiKey(ApiKey):
    key: str
    """Shown only now. Send it as `Authorization: Bearer KEY`."""


@router.get("/users")
def list_users(_: ServerAdministrator) -> list[User]:
    with database.reading() as db:
        return [User.model_validate(user) for user in users.every(db)]


@router.post("/users", status_code=201)
def create_user(given: NewUser, _: ServerAdministrator) -> User:
    password_hash = passwords.hashed(given.password)
    with database.writing() as db:
        user = users.create(db, password_hash=password_hash, **given.model_dump(exclude={"password"}))
    return User.model_validate(user)


@router.patch("/users/{user_id}")
def change_user(user_id: Id, given: UserChange, _: ServerAdministrator) -> User:
    password_hash = None if given.password is None else passwords.hashed(given.password)
    with database.writing() as db:
        user = users.change(db, users.get(db, user_id), **given.model_dump(exclude={"password"}))
        if password_hash:
            users.set_password(db, user, password_hash)
    return User.model_validate(user)


@router.delete("/users/{user_id}", status_code=204)
def delete_user(user_id: Id, _: ServerAdministrator) -> None:
    with database.writing() as db:
        users.remove(db, users.get(db, user_id))


@router.get("/users/{user_id}/api-keys")
def list_api_keys_of_user(user_id: Id, _: ServerAdministrator) -> list[ApiKey]:
    with database.reading() as db:
        return [ApiKey.model_validate(key) for key in tokens.api_keys(db, users.get(db, user_id))]


@router.delete("/users/{user_id}/api-keys/{key_id}", status_code=204)
def revoke_api_key_of_user(user_id: Id, key_id: Id, _: ServerAdministrator) -> None:
    with database.writing() as db:
        tokens.revoke_api_key(db, users.get(db, user_id), key_id)


@router.get("/groups")
def list_groups(_: ServerAdministrator) -> list[Group]:
    with database.reading() as db:
        return [Group.model_validate(group) for group in groups.every(db)]


@router.post("/groups", status_code=201)
def create_group(given: GroupForm, _: ServerAdministrator) -> Group:
    with database.writing() as db:
        return Group.model_validate(groups.change(db, groups.create(db, given.name), **given.model_dump()))


@router.put("/groups/{group_id}")
def change_group(group_id: Id, given: GroupForm, _: ServerAdministrator) -> Group:
    with database.writing() as db:
        return Group.model_validate(groups.change(db, groups.get(db, group_id), **given.model_dump()))


@router.delete("/groups/{group_id}", status_code=204)
def delete_group(group_id: Id, _: ServerAdministrator) -> None:
    with database.writing() as db:
        groups.remove(db, groups.get(db, group_id))


@router.get("/api-keys")
def list_my_api_keys(user: Caller) -> list[ApiKey]:
    with database.reading() as db:
        return [ApiKey.model_validate(key) for key in tokens.api_keys(db, user)]


@router.post("/api-keys", status_code=201)
def create_api_key(given: NewApiKey, user: Caller) -> IssuedApiKey:
    """It can do whatever the caller can."""
    with database.writing() as db:
        key = tokens.create_api_key(db, user, given.name, given.days)
        return IssuedApiKey(**vars(tokens.api_keys(db, user)[-1]), key=key)


@router.delete("/api-keys/{key_id}", status_code=204)
def revoke_my_api_key(key_id: Id, user: Caller) -> None:
    with database.writing() as db:
        tokens.revoke_api_key(db, user, key_id)
