"""Files that this process and the executors both reach: on a disk, or on an object store."""

from __future__ import annotations

import io
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, TypeAlias

from siftwell.errors import DataError, ExternalError, Place
from siftwell.sql.tables import Remote

Location: TypeAlias = Path | Remote

_SECONDS, _ATTEMPTS = 30, 3


def within(folder: Location, name: str) -> Location:
    return folder / name if isinstance(folder, Path) else replace(folder, key=f"{folder.key}/{name}")


def new_name() -> str:
    """Spark may run a task twice, even at the same time, so no two attempts may write one file."""
    return os.urandom(8).hex()


def size_of(file: Location) -> int:
    if isinstance(file, Path):
        return file.stat().st_size
    with _reaching(file) as client:
        return int(client.head_object(Bucket=file.bucket, Key=file.key)["ContentLength"])


def opened(file: Location, size: int) -> IO[bytes]:
    """For reading. On a store, each read is a request."""
    return file.open("rb") if isinstance(file, Path) else io.BufferedReader(_Object(file, size), 1 << 16)


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """On an executor, it is in Spark's own space, which Spark clears."""
    spark = os.environ.get("SPARK_LOCAL_DIRS", "").partition(",")[0]
    with TemporaryDirectory(prefix="siftwell-", dir=spark if os.path.isdir(spark) else None) as folder:
        yield Path(folder)


@contextmanager
def writing(file: Location) -> Iterator[Path]:
    """What is written to this path is then at `file`."""
    if isinstance(file, Path):
        yield file
        return
    with temporary_folder() as folder:
        yield folder / "file"
        upload(folder / "file", file)


def upload(path: Path, target: Remote) -> None:
    with _reaching(target) as client:
        client.upload_file(str(path), target.bucket, target.key)


def append(file: Location, target: IO[bytes]) -> None:
    if isinstance(file, Path):
        with file.open("rb") as source:
            shutil.copyfileobj(source, target, 1 << 20)
        return
    with _reaching(file) as client:
        shutil.copyfileobj(client.get_object(Bucket=file.bucket, Key=file.key)["Body"], target, 1 << 20)


def fetched(file: Location, folder: Path) -> Path:
    if isinstance(file, Path):
        return file
    with (path := folder / new_name()).open("wb") as copy:
        append(file, copy)
    return path


class _Object(io.RawIOBase):
    def __init__(self, remote: Remote, size: int) -> None:
        self._remote, self._size, self._offset = remote, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._offset = offset + (0, self._offset, self._size)[whence]
        return self._offset

    def readinto(self, buffer: Any) -> int:
        remote, end = self._remote, min(self._offset + len(buffer), self._size)
        if end <= self._offset:
            return 0
        unchanged = {"IfMatch": remote.version} if remote.version else {}
        with _reaching(remote) as client:
            span = f"bytes={self._offset}-{end - 1}"
            content = client.get_object(Bucket=remote.bucket, Key=remote.key, Range=span, **unchanged)["Body"].read()
        buffer[: len(content)] = content
        self._offset += len(content)
        return len(content)


@lru_cache(8)
def _client(bucket: Remote) -> Any:
    from siftwell.storage.client import connect

    return connect(bucket, seconds=_SECONDS, attempts=_ATTEMPTS)


@contextmanager
def _reaching(remote: Remote) -> Iterator[Any]:
    from siftwell.storage.client import may_pass, refusal

    try:
        yield _client(replace(remote, key="", version=None))
    except Exception as error:
        if not (refused := refusal(error)):
            raise
        if refused.status == 412:
            raise DataError("The file changed while it was read.", data=Place(str(remote))) from None
        reason = str(refused.reason).rstrip(".")
        for secret in filter(None, (remote.secret_access_key, remote.session_token, remote.access_key_id)):
            reason = reason.replace(secret, "***")
        retry = may_pass(refused.status) if refused.status else refused.passing
        raise ExternalError(f"Spark cannot use {remote}: {reason}.", retry=retry) from None
