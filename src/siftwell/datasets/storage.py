"""The Parquet files of batches. A file is in place before the catalog names it, and until it no longer does.

While a transaction could go either way, a marker names the file. Whoever next holds the catalog's lock
removes the marked files that the catalog does not have. No other file is ever removed, so an older copy
of the catalog cannot destroy newer batches.
"""

from __future__ import annotations

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import Connection, select

from siftwell.catalog import database
from siftwell.datasets.tables import batches
from siftwell.errors import SiftwellError
from siftwell.home import home


def path_of(stored_as: str) -> Path:
    return home() / "datasets" / stored_as


def _markers() -> Path:
    return path_of(f"unsettled-{hashlib.sha256(os.fsencode(database.address())).hexdigest()[:12]}")


@contextmanager
def changing() -> Iterator[Connection]:
    """A transaction in which batches may be added or deleted."""
    with database.writing() as db:
        database.afterwards(_settle)
        yield db


def put(file: Path, folder: str) -> str:
    """Store a file that is already flushed. The file itself stays where it is."""
    stored_as = f"{folder}/{os.urandom(8).hex()}.parquet"
    doubt(stored_as)
    target = path_of(stored_as)
    target.parent.mkdir(exist_ok=True)
    duplicate(file, target)
    flush(target)
    with suppress(OSError):  # not every system can flush a folder
        flush(target.parent)
        flush(target.parent.parent)
    return stored_as


def doubt(stored_as: str) -> None:
    """Have this file removed, unless the catalog names it once the transaction is over."""
    path_of("").mkdir(mode=0o700, parents=True, exist_ok=True)
    _markers().mkdir(exist_ok=True)
    (_markers() / stored_as.replace("/", "+")).touch()


def _settle() -> None:
    if not any(_markers().glob("*")):
        return
    with suppress(OSError, SiftwellError), database.writing() as db:  # on failure the markers stay for the next change
        for marker in list(_markers().iterdir()):
            stored_as = marker.name.replace("+", "/")
            if not db.scalar(select(batches.c.id).where(batches.c.stored_as == stored_as)):
                path_of(stored_as).unlink(missing_ok=True)
                with suppress(OSError):  # it has other batches
                    path_of(stored_as).parent.rmdir()
            marker.unlink()


def duplicate(file: Path, target: Path) -> None:
    """A second name for a file that never changes, which keeps its bytes when the first is removed."""
    try:
        os.link(file, target)
    except OSError:  # another disk, or one without links
        shutil.copyfile(file, target)


def flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
