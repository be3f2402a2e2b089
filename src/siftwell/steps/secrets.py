"""How a workflow names a secret without holding it."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PrivateAttr,
    SecretStr,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from siftwell.access import confinement
from siftwell.errors import WorkflowError, quoted
from siftwell.formats.packing.keys import Keys
from siftwell.steps.base import Settings
from siftwell.steps.context import Context
from siftwell.steps.settings import File, Filled, Name, checked, picked_from

if TYPE_CHECKING:
    from siftwell.access.keys import Material

_MOST_BYTES = 16 << 20
_HOW = "Write `{env: NAME}` for an environment variable, `{file: PATH}` for a file, or `{stored: NAME}` for a key."
_IN_URL = r"://[^:/@]*:(?P<first>.+)@|(?:password|pwd)(?:=|%3D)(?P<second>[^&;]+)"


def password_in(url: str) -> str:
    found = re.search(_IN_URL, url, re.IGNORECASE | re.DOTALL)
    return found["first"] or found["second"] if found else ""


def _unfilled(name: Any) -> Any:
    if isinstance(name, Filled):  # who may use a key is decided from the step as it is written
        raise WorkflowError("The name of a stored key cannot come from a parameter.")
    return name


KeyName = Annotated[Name, BeforeValidator(checked(_unfilled)), picked_from("keys")]


class Secret(Settings):
    """Where a password or a private key is kept."""

    env: Name | None = None
    """The environment variable that holds it."""
    file: File | None = None
    """The file that holds it. A password is its first line."""
    stored: KeyName | None = Field(default=None, title="Stored key")
    """The name of an encryption key in the studio."""

    _given: SecretStr | None = PrivateAttr(None)

    @classmethod
    def given(cls, password: str) -> Secret:
        """A password that the caller of a single run holds. It is never saved with the settings."""
        secret = cls.model_construct()
        secret._given = SecretStr(password)
        return secret

    @model_validator(mode="before")
    @classmethod
    def _names_one_place(cls, value: Any) -> Any:
        # The message must not repeat the value, which may well be the password itself.
        places = [name for name, place in value.items() if place is not None] if isinstance(value, dict) else []
        if not isinstance(value, cls) and (len(places) != 1 or not set(value) <= set(cls.model_fields)):
            raise ValueError(
                WorkflowError("A workflow cannot hold a password or a private key, only say where it is.", _HOW)
            )
        return value

    @model_serializer(mode="wrap")
    def _saved(self, usual: SerializerFunctionWrapHandler) -> Any:
        return usual(self) if self._given is None else None

    def reveal(self, context: Context) -> str:
        """As a password."""
        if self.stored:
            return _part(self.stored, _material(context, self.stored).password, "password")
        try:
            text = self.content(context).decode("utf-8-sig")
        except UnicodeError:
            raise WorkflowError(f"{self._place} is not text in UTF-8.") from None
        if not (password := text.partition("\n")[0].removesuffix("\r") if self.file else text):
            raise WorkflowError(f"{self._place} starts with an empty line.")
        return password

    def opening(self, context: Context, keys: Keys) -> Keys:
        """With this as the private key. A stored one brings its passphrase."""
        if not self.stored:
            return replace(keys, private_key=self.content(context))
        material = _material(context, self.stored)
        private_key = _part(self.stored, material.private_key, "private key").encode()
        return replace(keys, private_key=private_key, password=material.password or None)

    def content(self, context: Context) -> bytes:
        if self._given is not None:
            content = os.fsencode(self._given.get_secret_value())
        elif self.env:
            confinement.refuse("read an environment variable", "Keep the secret as a key, and write `{stored: NAME}`.")
            content = os.fsencode(os.environ.get(self.env, ""))
        else:
            content = key_file(context, str(self.file))
        if not content:
            raise WorkflowError(f"{self._place} is empty{' or not set' if self.env else ''}.")
        return content

    @property
    def _place(self) -> str:
        if self.env:
            return f"The environment variable {quoted(self.env)}"
        return f"The file {quoted(self.file)}" if self.file else "The password"


class StoredKey(Settings):
    """A key that is kept in the studio."""

    stored: KeyName = Field(title="Stored key")
    """Its name."""


def public_key(context: Context, recipient: str | StoredKey) -> bytes:
    if isinstance(recipient, str):
        return key_file(context, recipient)
    return _part(recipient.stored, _material(context, recipient.stored).public_key, "public key").encode()


def _material(context: Context, name: str) -> Material:
    from siftwell.access import keys  # a run from files to files does not pay for the catalog

    return keys.revealed(context.space, name)


def _part(name: str, text: str, part: str) -> str:
    if not text:
        raise WorkflowError(f"The key {quoted(name)} has no {part}.")
    return text


def key_file(context: Context, name: str) -> bytes:
    try:
        with context.path(name).open("rb") as file:
            return file.read(_MOST_BYTES)
    except OSError as error:
        raise WorkflowError(f"The file {quoted(name)} cannot be read: {error.strerror}.") from None


def _salt(text: str) -> str:
    if not re.fullmatch("[0-9A-Fa-f]{16}", text):
        raise WorkflowError("A salt is 16 hexadecimal digits, as for openssl's -S.")
    return text


class Encryption(Settings):
    """The settings that reading and writing share."""

    password: Secret | None = None
    """Where the password is: `{env: NAME}`, `{file: PATH}` or `{stored: NAME}`. See [Encryption](../encryption.md)."""
    salt: Annotated[str, AfterValidator(checked(_salt))] | None = None
    """For .enc: a salt that is agreed on instead of stored in the file, as 16 hexadecimal digits."""
    iterations: Annotated[int, Field(ge=1, le=10_000_000)] | None = None
    """For .enc: the rounds of PBKDF2, if not openssl's 10,000."""

    def revealed_keys(self, context: Context) -> Keys:
        with context.at("password"):
            password = self.password.reveal(context) if self.password else None
        return Keys(password, salt=bytes.fromhex(self.salt) if self.salt else None, iterations=self.iterations)
