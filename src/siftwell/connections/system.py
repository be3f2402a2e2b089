"""What every kind of external system has."""

from __future__ import annotations

import datetime as dt
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, SecretStr
from pydantic.fields import FieldInfo

from siftwell.errors import ExternalError, WorkflowError

Holds = Literal["tables", "files", "topics"]
EntryKind = Literal["folder", "file", "table", "view", "topic"]
Text = Annotated[str, Field(min_length=1, max_length=2000, pattern=r"^[^\x00]*$")]
Port = Annotated[int, Field(ge=1, le=65535)]

_LONGEST_REASON = 500


@dataclass(frozen=True)
class Entry:
    name: str
    path: str  # what to browse next, or to name in a step
    kind: EntryKind
    size: int | None = None
    modified: dt.datetime | None = None


class System(BaseModel):
    """One class for each kind. Its fields give the form and the checks; those of type `SecretStr` are credentials."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
        hide_input_in_errors=True,
        defer_build=True,
    )

    title: ClassVar[str]
    holds: ClassVar[Holds]

    timeout: Annotated[int, Field(ge=1, le=3600)] = 30
    """How many seconds to wait for a system that does not answer."""

    @property
    @abstractmethod
    def address(self) -> str:
        """How messages name it. It holds no secret."""

    @abstractmethod
    def test(self) -> str:
        """Sign in, and say what answered."""

    @abstractmethod
    def browse(self, path: str = "") -> list[Entry]:
        """What is in this folder or schema, or at the top."""

    @classmethod
    def credential_names(cls) -> list[str]:
        fields = cls.model_fields.items()
        return [name for name, field in fields if SecretStr in (field.annotation, *get_args(field.annotation))]

    @classmethod
    def fields_in_order(cls) -> dict[str, FieldInfo]:
        """The time limits last."""
        return dict(sorted(cls.model_fields.items(), key=lambda item: item[0].endswith("timeout")))

    @classmethod
    def form(cls) -> dict[str, Any]:
        schema = cls.model_json_schema()
        return schema | {"properties": {name: schema["properties"][name] for name in cls.fields_in_order()}}

    def settings(self) -> dict[str, Any]:
        """All but the credentials."""
        return self.model_dump(mode="json", exclude=set(self.credential_names()))

    def credentials(self) -> dict[str, str]:
        given = {name: getattr(self, name) for name in self.credential_names()}
        return {name: secret.get_secret_value() for name, secret in given.items() if secret}

    def secrets(self) -> list[str]:
        """The texts that no message may hold."""
        return list(self.credentials().values())

    def scrubbed(self, reason: object) -> str:
        """A library's words, on one line and without a secret."""
        text = str(reason) or type(reason).__name__
        for secret in sorted(self.secrets(), key=len, reverse=True):
            text = text.replace(secret, "***")
        return " ".join(text.split())[:_LONGEST_REASON].rstrip(".")

    def failure(self, reason: object, *, retry: bool, hint: str | None = None) -> ExternalError:
        return ExternalError(f"{self.address}: {self.scrubbed(reason)}.", hint, retry=retry)


@contextmanager
def installed(extra: str) -> Iterator[None]:
    """Around the import of a driver that comes with this extra."""
    try:
        yield
    except ImportError as error:
        hint = f'Install it with pip install "siftwell[{extra}]".'
        raise WorkflowError(f"The library {error.name or extra} is not installed.", hint) from None
