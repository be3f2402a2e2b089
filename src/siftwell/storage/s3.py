"""The files that matter, in a bucket under their names in the home. The paths hold this machine's copies."""

from __future__ import annotations

import fnmatch
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from siftwell.errors import ExternalError, WorkflowError
from siftwell.home import files_in, kept_folder, storage_place
from siftwell.sql.tables import Remote
from siftwell.storage import client
from siftwell.storage.local import Stat, Storage, duplicate

T = TypeVar("T")

_ENDPOINT = re.compile(r"https?://[A-Za-z0-9._:\[\]-]+(/[^\s?#@]*)?")
_KEYS = "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
COPY_MODE = 0o400  # which tells a copy from a file that is still being written
_SECONDS = 30
_FILES_AT_ONCE = 6
_PARTS_AT_ONCE = 4
_PART_BYTES = 32 << 20


def configured() -> Bucket:
    """No message repeats a setting, in which somebody may have put a key."""
    names = "REGION", "ENDPOINT_URL", "ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "SESSION_TOKEN"
    region, endpoint, *keys = (os.environ.get(f"AWS_{name}", "").strip() or None for name in names)
    if not (keys[0] and keys[1]):
        raise WorkflowError(f"SIFTWELL_STORAGE needs {_KEYS}.")
    if not all(key.isascii() and key.isprintable() for key in keys if key):
        raise WorkflowError(f"{_KEYS} hold a character that no key has.")
    if endpoint and not _ENDPOINT.fullmatch(endpoint):
        raise WorkflowError("AWS_ENDPOINT_URL is not like https://HOST:PORT.")
    name, _, prefix = f"{storage_place()}/".removeprefix("s3://").partition("/")
    return _bucket(os.getpid(), kept_folder(), Remote(name, prefix, region or "us-east-1", endpoint, *keys))


@lru_cache(4)
def _bucket(process: int, root: Path, top: Remote) -> Bucket:
    """A forked process must not share its parent's connections."""
    return Bucket(root, top)


class Bucket(Storage):
    def __init__(self, root: Path, top: Remote) -> None:
        super().__init__(root)
        self._top, self._name, self._prefix = top, top.bucket, top.key
        try:
            from boto3.s3.transfer import TransferConfig

            connections = _FILES_AT_ONCE * _PARTS_AT_ONCE
            self._client = client.connect(top, seconds=_SECONDS, attempts=3, connections=connections)
        except ImportError:
            hint = 'Install it with pip install "siftwell[s3]".'
            raise WorkflowError("The library for SIFTWELL_STORAGE is not installed.", hint) from None
        except ValueError:
            raise WorkflowError("AWS_ENDPOINT_URL or AWS_REGION cannot be used.") from None
        # SeaweedFS fails this condition for a file that came in parts. What is copied here never changes.
        self._client.meta.events.register("before-parameter-build.s3.UploadPartCopy", _whatever_its_version)
        sizes = {"multipart_threshold": _PART_BYTES, "multipart_chunksize": _PART_BYTES}
        self._transfer = TransferConfig(max_concurrency=_PARTS_AT_ONCE, preferred_transfer_client="classic", **sizes)
        root.mkdir(mode=0o700, parents=True, exist_ok=True)

    def check(self) -> None:
        self.touch(probe := self.root / "probe")
        self.files(probe)
        self.delete(probe)

    def put(self, file: Path, path: Path) -> None:
        if self.holds(file):
            self.copy(file, path)
        else:
            self.upload(file, path)
            with self._arriving(path) as aside:
                duplicate(file, aside)

    def save(self, path: Path) -> None:
        self.upload(path, path)
        if stat := self.stat(path):
            _mark_as_copy(path, stat)

    def move(self, source: Path, path: Path) -> None:
        self.copy(source, path)
        self.remove(source)

    def write_once(self, path: Path, content: bytes) -> None:
        if not self.exists(path):  # some stores ignore the condition
            with suppress(FileExistsError):
                self._call("put_object", path, Body=content, IfNoneMatch="*")

    def touch(self, path: Path) -> None:
        self.write(path, b"")

    def read(self, path: Path) -> bytes | None:
        with suppress(FileNotFoundError), self._explaining():
            return bytes(self._call("get_object", path)["Body"].read())
        return None

    def fetch(self, paths: Iterable[Path]) -> None:
        self.each(self._fetch, [path for path in paths if not path.exists()])

    def _fetch(self, path: Path) -> None:
        with suppress(FileNotFoundError), self._arriving(path) as aside:
            self.download(path, aside)

    def refresh(self, path: Path) -> None:
        if not self.holds(path):
            return
        fixed, *wild = re.split(r"[*?]", name := path.relative_to(self.root).as_posix(), maxsplit=1)
        if wild:
            # Wider than the pattern, since `*` crosses folders here.
            pattern, folder = name.replace("**/", "*").replace("[", "[[]"), self.root / fixed.rpartition("/")[0]
            stored = self.files(folder)
            names = {file: file.relative_to(self.root).as_posix() for file in (*stored, *files_in(folder))}
            wanted = [file for file in names if fnmatch.fnmatchcase(names[file], pattern) and not is_aside(file)]
        else:
            stored, wanted = {path: stat} if (stat := self.stat(path)) else {}, [path]
        self.each(lambda file: self._bring(file, stored.get(file)), wanted)

    def _bring(self, path: Path, stat: Stat | None) -> None:
        if stat is None:
            if path.is_file():
                path.unlink(missing_ok=True)
            return
        with suppress(FileNotFoundError):
            if not is_copy_of(path, stat):
                with self._arriving(path) as aside:
                    self.download(path, aside)
                    _mark_as_copy(aside, stat)
            else:
                path.chmod(COPY_MODE)  # which notes the time of its use

    def exists(self, path: Path) -> bool:
        return self.stat(path) is not None

    def files(self, folder: Path) -> dict[Path, Stat]:
        found = {}
        for one in self._listed("list_objects_v2", "Contents", folder):
            name = one["Key"].removeprefix(self._prefix)
            if not {"", ".", ".."} & set(name.split("/")):  # a console's mark for a folder, or no name of a file
                found[self.root / name] = Stat(one["Size"], one["LastModified"].timestamp(), one["ETag"])
        return found

    def remove(self, path: Path) -> None:
        super().remove(path)
        if self.holds(path):
            self.each(self.delete, list(self.files(path)) or [path])

    def shown(self, path: Path) -> str:
        return str(self.remote(path) if self.holds(path) else path)

    # What follows has no local form.

    def holds(self, path: Path) -> bool:
        return self.root in path.parents

    def remote(self, path: Path) -> Remote:
        """For an engine that reads or writes the store by itself."""
        return replace(self._top, key=self._key(path))

    @property
    def run_marks(self) -> Path:
        """A file for each run that is alive, or still to be cleared away. Some stores list folders that are gone."""
        return self.root / "running"

    def stat(self, path: Path) -> Stat | None:
        with suppress(FileNotFoundError):
            head = self._call("head_object", path)
            return Stat(head["ContentLength"], head["LastModified"].timestamp(), head["ETag"])
        return None

    def identity(self, path: Path) -> str:
        """It changes when the file is written again. It is empty if there is none."""
        return f"{stat.version} {stat.modified}" if (stat := self.stat(path)) else ""

    def origin(self, path: Path) -> str | None:
        """What `copy` was told about this file."""
        with suppress(FileNotFoundError):
            return {key.lower(): text for key, text in self._call("head_object", path)["Metadata"].items()}.get(
                "origin"
            )
        return None

    def write(self, path: Path, content: bytes) -> None:
        self._call("put_object", path, Body=content)

    def delete(self, path: Path) -> None:
        self._call("delete_object", path)

    def upload(self, file: Path, path: Path) -> None:
        with self._explaining():
            self._client.upload_file(str(file), self._name, self._key(path), Config=self._transfer)

    def download(self, path: Path, file: Path) -> None:
        with self._explaining():
            self._client.download_file(self._name, self._key(path), str(file), Config=self._transfer)

    def copy(self, source: Path, path: Path, origin: str = "siftwell") -> None:
        """Inside the store. A reader sees the old file or the new one."""
        copied = {"Bucket": self._name, "Key": self._key(source)}
        facts = {"Metadata": {"origin": origin}, "MetadataDirective": "REPLACE"}
        with self._explaining():
            self._client.copy(copied, self._name, self._key(path), facts, Config=self._transfer)

    def abort_uploads(self, folder: Path) -> None:
        """The store keeps the parts of a large file whose sender has died, where no listing shows them."""
        for one in list(self._listed("list_multipart_uploads", "Uploads", folder)):
            with suppress(FileNotFoundError), self._explaining():
                self._client.abort_multipart_upload(Bucket=self._name, Key=one["Key"], UploadId=one["UploadId"])

    def may_keep_versions(self) -> bool:
        with suppress(ExternalError), self._explaining():  # the keys need not allow the question
            return "Status" in self._client.get_bucket_versioning(Bucket=self._name)
        return True

    def each(self, work: Callable[[T], object], items: Iterable[T]) -> None:
        with ThreadPoolExecutor(_FILES_AT_ONCE) as threads:
            list(threads.map(work, items))

    def _key(self, path: Path) -> str:
        return self._prefix + path.relative_to(self.root).as_posix()

    def _call(self, operation: str, path: Path, **more: object) -> Any:
        with self._explaining():
            return getattr(self._client, operation)(Bucket=self._name, Key=self._key(path), **more)

    def _listed(self, operation: str, field: str, folder: Path) -> Iterator[dict[str, Any]]:
        prefix = self._prefix if folder == self.root else f"{self._key(folder)}/"
        with self._explaining():
            for page in self._client.get_paginator(operation).paginate(Bucket=self._name, Prefix=prefix):
                yield from page.get(field, [])

    @contextmanager
    def _arriving(self, path: Path) -> Iterator[Path]:
        """A copy is whole, or not there."""
        path.parent.mkdir(parents=True, exist_ok=True)
        aside = path.with_name(f".siftwell-{os.urandom(8).hex()}.tmp")
        try:
            yield aside
            aside.replace(path)
        finally:
            aside.unlink(missing_ok=True)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if (said := client.refusal(error)) is None:
                raise
            if said.status == 404 and "NoSuchBucket" not in str(said.reason):
                raise FileNotFoundError(2, "The object store does not have the file") from None
            if said.status == 412:
                raise FileExistsError from None
            hints = {401: f"Check {_KEYS}.", 403: f"Check {_KEYS}, and what they allow.", 404: "Create the bucket."}
            reason = " ".join(str(said.reason).split()).rstrip(".")
            for secret in filter(None, (self._top.session_token, self._top.secret_access_key)):
                reason = reason.replace(secret, "***")
            raise ExternalError(
                f"The storage {self._top} cannot be used: {reason}.",
                hints.get(said.status or 0),
                retry=client.may_pass(said.status) if said.status else said.passing,
            ) from None


def _whatever_its_version(params: dict[str, Any], **_: object) -> None:
    params.pop("CopySourceIfMatch", None)


def is_aside(file: Path) -> bool:
    """Whether it is still being written."""
    return file.name.startswith(".siftwell-")


def is_copy_of(path: Path, stat: Stat) -> bool:
    with suppress(FileNotFoundError):
        status = path.stat()
        return (status.st_size, status.st_mtime_ns) == (stat.size, _stamp(stat))
    return False


def _mark_as_copy(file: Path, stat: Stat) -> None:
    os.utime(file, ns=(_stamp(stat), _stamp(stat)))
    file.chmod(COPY_MODE)


def _stamp(stat: Stat) -> int:
    """A copy's time. The store counts whole seconds, so the fraction is free to tell two versions apart."""
    return int(stat.modified) * 10**9 + zlib.crc32(stat.version.encode()) % 10**7 * 100
