"""Removing this machine's copies of what the object store has, or has no longer."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from pathlib import Path

from siftwell.home import files_in, home, kept_folder
from siftwell.storage import bucket
from siftwell.storage.local import Storage
from siftwell.storage.s3 import COPY_MODE, is_aside, is_copy_of

_MOST_BYTES = 20 << 30
_IN_USE_SECONDS = 3600
_KEPT_SECONDS = 24 * 3600
_UNCHANGING = ("datasets", "duplicates")
_ERASED = "erased"  # it changes with each erasure. A machine has caught up when its own copy is the same.
_CACHES = ("previews/*", "email-domains.sqlite")


def tidy() -> None:
    """Those not used for a day, and the oldest beyond the size limit."""
    found = []
    for file in files_in(store.root) if (store := bucket()) else ():
        with suppress(FileNotFoundError):
            status = file.stat()
            found += [(time.time() - status.st_ctime, status.st_size, file)] if file.name != _ERASED else []
    total = 0
    for age, size, file in sorted(found):
        total += size
        if age > (_IN_USE_SECONDS if total > _MOST_BYTES else _KEPT_SECONDS) and not _is_staged(file.name):
            file.unlink(missing_ok=True)
            with suppress(OSError):  # it has other files
                file.parent.rmdir() if _never_changes(file) else None


def _is_staged(name: str) -> bool:
    """By a run, which removes it itself."""
    return (home() / "runs" / name.removeprefix(".siftwell-").rpartition("-")[0]).is_dir() and name[0] == "."


def _never_changes(file: Path) -> bool:
    return file.parent.parent.name in _UNCHANGING and file.parents[2] == kept_folder()


def _is_complete(file: Path) -> bool:
    """Not one that is on its way to the store, or from it."""
    with suppress(FileNotFoundError):
        status = file.stat()
        is_copy = not is_aside(file) and (_never_changes(file) or status.st_mode & 0o777 == COPY_MODE)
        return is_copy or (time.time() - status.st_ctime > _IN_USE_SECONDS and not _is_staged(file.name))
    return False


def announce_erasure() -> None:
    if store := bucket():
        store.write(store.root / _ERASED, os.urandom(16).hex().encode())
        follow_erasures()


def follow_erasures() -> bool:
    """After an erasure on any machine, remove the caches and all copies that are out of date. True if there was one."""
    if (store := bucket()) is None:
        return False
    disk, mark = Storage(store.root), store.root / _ERASED
    if (latest := store.read(mark)) is None or latest == disk.read(mark):
        return False
    copies = list(filter(_is_complete, files_in(store.root)))
    stored = store.files(store.root) if copies else {}
    for file in copies:
        if not (file in stored and (_never_changes(file) or is_copy_of(file, stored[file]))):
            file.unlink(missing_ok=True)
    for cache in (path for pattern in _CACHES for path in home().glob(pattern) if path.suffix != ".lock"):
        disk.remove(cache)
    mark.write_bytes(latest)
    return True
