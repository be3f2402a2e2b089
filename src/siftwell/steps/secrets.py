"""How a workflow names a secret without holding it."""

from __future__ import annotations

import os
from typing import Any

from pydantic import PrivateAttr, SecretStr, SerializerFunctionWrapHandler, model_serializer, model_validator

from siftwell.errors import WorkflowError, quoted
from siftwell.steps.base import Settings
from siftwell.steps.context import Context
from siftwell.steps.settings import File, Name

_MOST_CHARACTERS = 4096
_HOW = "Write `{env: NAME}` for an environment variable, or `{file: PATH}` for the first line of a file."


class Secret(Settings):
    """Where a password is kept. A further place, such as a key store, is one more setting here."""

    env: Name | None = None
    """The environment variable that holds it."""
    file: File | None = None
    """The file whose first line it is."""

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
            raise ValueError(WorkflowError("A workflow cannot hold a password, only say where it is.", _HOW))
        return value

    @model_serializer(mode="wrap")
    def _saved(self, usual: SerializerFunctionWrapHandler) -> Any:
        return usual(self) if self._given is None else None

    def reveal(self, context: Context) -> str:
        if self._given is not None:
            place, password = "The password", self._given.get_secret_value()
        elif self.env:
            place, password = f"The environment variable {quoted(self.env)}", os.environ.get(self.env, "")
        else:
            place, password = f"The first line of {quoted(str(self.file))}", self._first_line(context)
        if not password:
            raise WorkflowError(f"{place} is empty{' or not set' if self.env else ''}.")
        return password

    def _first_line(self, context: Context) -> str:
        try:
            with context.path(str(self.file)).open(encoding="utf-8-sig") as file:
                return file.readline(_MOST_CHARACTERS).removesuffix("\n")
        except (OSError, UnicodeError) as error:
            reason = error.strerror if isinstance(error, OSError) else "it is not text in UTF-8"
            raise WorkflowError(f"The password in {quoted(str(self.file))} cannot be read: {reason}.") from None
