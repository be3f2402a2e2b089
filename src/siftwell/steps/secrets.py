"""How a workflow names a secret without holding it."""

from __future__ import annotations

import os
import re
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    Field,
    PrivateAttr,
    SecretStr,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from siftwell.errors import WorkflowError, quoted
from siftwell.formats.packing.keys import Keys
from siftwell.steps.base import Settings
from siftwell.steps.context import Context
from siftwell.steps.settings import File, Name, checked

_MOST_BYTES = 16 << 20
_HOW = "Write `{env: NAME}` for an environment variable, or `{file: PATH}` for a file."


class Secret(Settings):
    """Where a password or a private key is kept. A further place, such as a key store, is one more setting here."""

    env: Name | None = None
    """The environment variable that holds it."""
    file: File | None = None
    """The file that holds it. A password is its first line."""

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
        try:
            text = self.content(context).decode("utf-8-sig")
        except UnicodeError:
            raise WorkflowError(f"{self._place} is not text in UTF-8.") from None
        if not (password := text.partition("\n")[0].removesuffix("\r") if self.file else text):
            raise WorkflowError(f"{self._place} starts with an empty line.")
        return password

    def content(self, context: Context) -> bytes:
        if self._given is not None:
            content = os.fsencode(self._given.get_secret_value())
        elif self.env:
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
    """Where the file's password is: `{env: NAME}` or `{file: PATH}`. See [Encryption](../encryption.md)."""
    salt: Annotated[str, AfterValidator(checked(_salt))] | None = None
    """For .enc: a salt that is agreed on instead of stored in the file, as 16 hexadecimal digits."""
    iterations: Annotated[int, Field(ge=1, le=10_000_000)] | None = None
    """For .enc: the rounds of PBKDF2, if not openssl's 10,000."""

    def revealed_keys(self, context: Context) -> Keys:
        with context.at("password"):
            password = self.password.reveal(context) if self.password else None
        return Keys(password, salt=bytes.fromhex(self.salt) if self.salt else None, iterations=self.iterations)
