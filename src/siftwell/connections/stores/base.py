"""What the kinds that hold files have in common."""

from __future__ import annotations

import datetime as dt
import itertools
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, ClassVar
from urllib.parse import quote_plus

from pydantic import Field

from siftwell.connections.system import Entry, System, Text
from siftwell.errors import ExternalError, SiftwellError, WorkflowError, quoted
from siftwell.sql.tables import Remote
from siftwell.storage.client import may_pass

Url = Annotated[str, Field(max_length=2000, pattern=r"^https?://[^\s/@?#]+(/[^\s?#]*)?$")]

_MOST_BROWSED = 5000
_LONGEST_PATH = 1000
_CONTROL = re.compile("[\x00-\x1f\ud800-\udfff]")


@dataclass(frozen=True)
class Item:
    """A file or a folder."""

    name: str
    size: int | None = None  # None for a folder
    modified: dt.datetime | None = None  # in UTC
    tag: str = ""  # of its content, if the system has one

    @property
    def is_folder(self) -> bool:
        return self.size is None

    @property
    def version(self) -> str:
        """It changes when the file does."""
        return self.tag or f"{self.size} {self.modified}"


class Session(ABC):
    """A connection. Its paths are whole: the system's `folder` is part of them. It raises its library's errors."""

    @abstractmethod
    def items(self, folder: str, prefix: str = "") -> Iterator[Item]:
        """Those directly in the folder; none if there is no such folder. It may use the start of their names."""

    @abstractmethod
    def item(self, path: str) -> Item | None: ...

    @abstractmethod
    def download(self, path: str, target: Path) -> None: ...

    @abstractmethod
    def staging(self, file: Path, path: str, token: str) -> AbstractContextManager[Callable[[bool], None]]:
        """Uploads the file where no reader sees it. Unless it is published, it is removed again.

        Gives the function that publishes it in one step, and is told whether to replace a file.
        """

    # Only for the systems that Spark's executors write to.

    def copying(self, source: str, size: int, path: str) -> AbstractContextManager[Callable[[bool], None]]:
        """As `staging`, for a file that is on the system already."""
        raise NotImplementedError

    def remove(self, path: str) -> None:
        raise NotImplementedError


class FileStore(System):
    holds: ClassVar = "files"
    shows_unfinished_files: ClassVar[bool] = False

    folder: Text | None = None
    """Paths start here, and cannot lead out of it."""

    @abstractmethod
    def _session(self) -> AbstractContextManager[Session]: ...

    @abstractmethod
    def _explained(self, error: Exception) -> ExternalError | None:
        """None for what is no error of its library."""

    @contextmanager
    def connected(self) -> Iterator[Session]:
        with self.explaining(), self._session() as session:
            yield session

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except SiftwellError:
            raise
        except Exception as error:
            if explained := self._explained(error):
                raise explained from None
            raise

    def whole(self, path: str) -> str:
        """The path as a session takes it."""
        return joined((self.folder or "").rstrip("/") or (self.folder or "")[:1], relative(path))

    def remote(self, path: str) -> Remote | None:
        """The file as Spark's executors reach it, if they can."""
        return None

    def name_of(self, path: str) -> str:
        """For messages and lineage."""
        return f"{self.address}/{self.whole(path).lstrip('/')}"

    def test(self) -> str:
        with self.connected() as session:
            empty = next(session.items(self.whole("")), None) is None
            if empty and self.folder and self.shows_unfinished_files and not session.item(self.whole("")):
                raise self.failure(f"There is no folder {quoted(self.folder)}", retry=False)
        return f"Connected to {self.name_of('')}" + (", which is empty." if empty else ".")

    def browse(self, path: str = "") -> list[Entry]:
        with self.connected() as session:
            items = list(itertools.islice(session.items(self.whole(path)), _MOST_BROWSED))
        items.sort(key=lambda item: (not item.is_folder, item.name.casefold()))
        return [
            Entry(
                one.name,
                joined(relative(path), one.name),
                "folder" if one.is_folder else "file",
                one.size,
                one.modified,
            )
            for one in items
            if not one.name.startswith(".")
        ]

    def secrets(self) -> list[str]:
        """Also as an address spells them."""
        return [spelled for secret in super().secrets() for spelled in (secret, quote_plus(secret))]

    def _by_status(self, status: int, reason: object) -> ExternalError:
        hint = "Check the credentials, and what they allow." if status in (401, 403) else None
        return self.failure(reason, retry=may_pass(status), hint=hint)


def first_cause(error: BaseException) -> object:
    """Such as "Connection refused". What HTTP libraries wrap around that is long, and repeats the address."""
    while cause := error.__cause__ or error.__context__:
        error = cause
    return (isinstance(error, OSError) and error.strerror) or error


def relative(path: str) -> str:
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if ".." in path.replace("\\", "/").split("/") or _CONTROL.search(path) or len(path) > _LONGEST_PATH:
        hint = f"A path has up to {_LONGEST_PATH:,} printable characters, and no `..`."
        raise WorkflowError(f"{quoted(path)} cannot be a path on an external system.", hint)
    return "/".join(parts)


def joined(folder: str, name: str) -> str:
    return f"{folder.rstrip('/')}/{name}" if folder and name else folder or name


def hidden_beside(path: str, token: str) -> str:
    folder, slash, _ = path.rpartition("/")
    return f"{folder}{slash}.siftwell-{token}.tmp"


def in_utc(time: dt.datetime | float) -> dt.datetime:
    aware = time.astimezone(dt.UTC) if isinstance(time, dt.datetime) else dt.datetime.fromtimestamp(time, dt.UTC)
    return aware.replace(tzinfo=None)
