"""The files that a run writes, whether they are on a disk or are copies of what the object store has."""

from __future__ import annotations

import filecmp
import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from siftwell.errors import DataError, DiskFull, Place
from siftwell.home import is_shared, kept_folder

if TYPE_CHECKING:
    from siftwell.storage.s3 import Bucket

_OVERWRITE = "Set `overwrite: true`, or --overwrite, to replace it."


def check_target(target: Path, *, overwrite: bool) -> None:
    place = Place(str(target))
    if store := store_of(target):
        if not overwrite and store.exists(target):
            raise DataError("The file exists.", _OVERWRITE, data=place)
        overwrite = True  # what is here is only a copy
    try:
        exists = target.exists()
        folder = next(parent for parent in Path(os.path.realpath(target)).parents if parent.exists())
    except OSError as error:
        raise unwritable(target, error) from None
    if exists and not target.is_file():
        raise DataError("This is not an ordinary file, so it cannot be replaced.", data=place)
    if exists and not overwrite:
        raise DataError("The file exists.", _OVERWRITE, data=place)
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise DataError(f"The file cannot be written, since {folder} is no folder that can be written.", data=place)


def store_of(target: Path) -> Bucket | None:
    if not (is_shared() and target.is_relative_to(kept_folder())):
        return None
    from siftwell.storage import bucket

    return bucket()


def is_same(staged: Path, target: Path) -> bool:
    if store := store_of(target):
        store.refresh(target)
    return target.exists() and filecmp.cmp(staged, target, shallow=False)


def unwritable(target: Path, error: OSError, hint: str | None = None) -> DataError:
    refusal = DataError(f"The file cannot be written: {error.strerror}.", hint, data=Place(str(target)))
    refusal.retry = error.errno in DiskFull.CODES
    return refusal


def identity(path: Path) -> str:
    if store := store_of(path):
        return store.identity(path)
    with suppress(FileNotFoundError):
        status = path.stat()
        return f"{status.st_size} {status.st_mtime_ns}"
    return ""
