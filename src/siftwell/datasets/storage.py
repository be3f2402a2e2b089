"""The Parquet files of batches. A file is in place before the catalog names it, and until it no longer does.

While a transaction could go either way, a marker names the file. Whoever next holds the catalog's lock
removes the marked files that the catalog does not have. No other file is ever removed, so an older copy
of the catalog cannot destroy newer batches.

An upload takes too long for that lock. So on an object store a new file is staged before, under the name
of its run's folder, and whoever clears that run away removes those that the catalog does not have.
"""

from __future__ import annotations

import hashlib
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import Connection, select

from siftwell.catalog import database, locks
from siftwell.datasets.tables import batches
from siftwell.errors import SiftwellError
from siftwell.home import flush as flush
from siftwell.home import is_shared, kept_folder
from siftwell.sql.tables import Remote
from siftwell.storage import bucket, kept
from siftwell.storage.local import duplicate as duplicate

_HOLDS = 1024  # batches share so many locks, since PostgreSQL has only a few thousand


def path_of(stored_as: str) -> Path:
    return kept_folder() / "datasets" / stored_as


def _markers() -> Path:
    return path_of(f"unsettled-{hashlib.sha256(os.fsencode(database.address())).hexdigest()[:12]}")


@contextmanager
def changing() -> Iterator[Connection]:
    """A transaction in which batches may be added or deleted."""
    with database.writing() as db:
        database.afterwards(settle)
        yield db


def put(file: Path, folder: str) -> str:
    """Store a file that is already flushed: another batch's, or one in a run's folder. It stays where it is."""
    if (store := bucket()) and not store.holds(file):
        if not store.exists(staged(file)):
            stage(file)
        return _staged_as(file)
    stored_as = f"{folder}/{os.urandom(8).hex()}.parquet"
    doubt(stored_as)
    kept().put(file, path_of(stored_as))
    return stored_as


def stage(file: Path) -> None:
    """The slow part of `put`, for a file in a run's folder. It needs no lock."""
    store = bucket()
    store.put(file, staged(file)) if store else flush(file)


def _staged_as(file: Path) -> str:
    return f"{file.parent.name}/{file.stem}.parquet"


def staged(file: Path) -> Path:
    return path_of(_staged_as(file))


def unstage(run: str) -> None:
    """For the run with this folder, which is over."""
    if not (names := {f"{run}/{file.name}" for file in kept().files(path_of(run))}):
        return
    with database.reading() as db:
        names -= set(db.scalars(select(batches.c.stored_as).where(batches.c.stored_as.in_(names))))
    for stored_as in names:
        doubt(stored_as)
    if names:
        settle()


def size_of(file: Path) -> int:
    """Of a file that `put` takes."""
    if (store := bucket()) and not file.exists() and (stat := store.stat(file if store.holds(file) else staged(file))):
        return stat.size
    return file.stat().st_size


def here(file: Path) -> Path:
    """A batch's file, or a staged one, on this machine."""
    if (store := bucket()) and not file.exists():
        store.fetch([file := file if store.holds(file) else staged(file)])
    return file


def fetch(paths: Iterable[Path]) -> None:
    """Several at once, ahead of `link`."""
    kept().fetch(paths)


def link(path: Path, target: Path) -> None:
    """A name for a batch's file that outlasts the batch."""
    duplicate(here(path), target)


def remote(path: Path) -> Remote | None:
    return store.remote(path) if (store := bucket()) else None


def hold_of(stored_as: str) -> str:
    """The lock that a run shares while it reads this file in the object store itself."""
    return f"batches {zlib.crc32(stored_as.encode()) % _HOLDS}"


def doubt(stored_as: str) -> None:
    """Have this file removed, unless the catalog names it once the transaction is over."""
    path_of("").mkdir(mode=0o700, parents=True, exist_ok=True)
    kept().touch(_markers() / stored_as.replace("/", "+"))


def settle() -> None:
    with suppress(OSError, SiftwellError):  # the markers then stay for the next change
        if not (markers := kept().files(_markers())):
            return
        with database.writing() as db:
            for marker in markers:
                stored_as = marker.name.replace("+", "/")
                if not is_shared() or locks.is_free(db, hold_of(stored_as)):
                    _remove_unless_needed(db, stored_as)
                    kept().remove(marker)


def unsettled() -> list[Path]:
    """The files that are still to be removed."""
    return [path_of(marker.name.replace("+", "/")) for marker in kept().files(_markers())]


def _remove_unless_needed(db: Connection, stored_as: str) -> None:
    if not db.scalar(select(batches.c.id).where(batches.c.stored_as == stored_as)):
        kept().remove(path_of(stored_as))
        with suppress(OSError):  # it has other batches
            path_of(stored_as).parent.rmdir()
