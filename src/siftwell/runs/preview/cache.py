"""Keeps a computed port as Parquet, so that any page of it is one small read.

An entry is named after the steps that give it. It lists what those read, and counts only while that is unchanged.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, Field
from sqlalchemy import func, select

from siftwell import storage
from siftwell.catalog import database, spaces
from siftwell.catalog.tables import workflows
from siftwell.datasets import batches, store
from siftwell.datasets.tables import label_sets, shared_views, views
from siftwell.errors import SiftwellError
from siftwell.formats.patterns import matching
from siftwell.home import home
from siftwell.matching.tables import stores
from siftwell.review.tables import sets as review_sets
from siftwell.runs.preview.models import Page

KEPT_SECONDS = 15 * 60  # also bounds the age of `now()`, and of anything that a step asks of the outside
_MOST_BYTES = 4 << 30
_ABANDONED_SECONDS = 2 * 3600  # longer than any worker is given


def folder() -> Path:
    (path := home() / "previews").mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()


class Sources(BaseModel):
    spaces: list[str] = Field(default_factory=list)
    datasets: list[tuple[str, str, str]] = Field(default_factory=list)  # environment, space, name
    files: list[str] = Field(default_factory=list)
    saved_workflows: bool = False

    def state(self) -> str | None:
        """It changes whenever one of them does. None if one is gone."""
        with suppress(SiftwellError, OSError):
            for name in set(self.files):
                storage.kept().refresh(Path(name))
            files = [file for name in sorted(set(self.files)) for file in matching(Path(name)) if not file.is_dir()]
            return digest(self._in_catalog(), [(file, file.stat().st_size, file.stat().st_mtime_ns) for file in files])
        return None

    def _in_catalog(self) -> list[object]:
        with database.reading() as db:
            ids = [spaces.get(db, path).id for path in set(self.spaces)]
            found: list[object] = [
                db.execute(select(table).where(table.c.space_id.in_(ids)).order_by(*table.primary_key)).all()
                for table in (views, shared_views, stores, label_sets, review_sets)
            ]
            if self.saved_workflows:
                versions = select(func.count(), func.max(workflows.c.id)).where(workflows.c.space_id.in_(ids))
                found.append(db.execute(versions).all())
            for environment, space, name in self.datasets:
                dataset = store.get(db, spaces.get(db, f"{environment}/{space}"), name)
                found += [dataset, [batch.stored_as for batch in batches.current(db, dataset, database.now())]]
        return found


class Loan(BaseModel):
    """The cells that are not among an entry's rows, but in the file of a `Lender`."""

    file: str
    columns: list[int | None]  # for each column, the one there


class Kept(BaseModel):
    sources: Sources
    state: str | None  # theirs, from before the work, so that a change during it shows afterwards

    def is_there(self) -> bool:
        return True


class Entry(Kept):
    frame: Page  # without rows
    file: str
    loan: Loan | None

    def is_there(self) -> bool:
        return (folder() / self.file).exists() and (not self.loan or renew(self.loan.file))


K = TypeVar("K", bound=Kept)


def find(key: str, kind: type[K]) -> K | None:
    with suppress(FileNotFoundError):
        path = folder() / f"{key}.json"
        if time.time() - path.stat().st_mtime < KEPT_SECONDS:
            kept = kind.model_validate_json(path.read_bytes())
            if kept.state and kept.is_there() and kept.state == kept.sources.state():
                return kept
    return None


def renew(name: str) -> bool:
    """Keep a file for longer. False if it is gone."""
    with suppress(FileNotFoundError):
        os.utime(folder() / name)
        return True
    return False


def take(file: Path) -> str:
    """Move a file here, and give its new name."""
    return file.replace(folder() / f"{os.urandom(16).hex()}.parquet").name


def keep(key: str, kept: K) -> K:
    tidy()
    (aside := folder() / os.urandom(16).hex()).write_text(kept.model_dump_json(), encoding="utf-8")
    aside.replace(folder() / f"{key}.json")
    return kept


@contextmanager
def alone(key: str) -> Iterator[None]:
    """A grid asks for several pages at once. One worker computes the port, and the others wait for it."""
    with closing(sqlite3.connect(folder() / f"{key}.lock", timeout=_ABANDONED_SECONDS)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        yield


def tidy() -> None:
    """Remove what has expired, what a killed worker left, and the oldest rows beyond the size limit."""
    found = []
    for path in folder().iterdir():
        with suppress(OSError):
            found.append((time.time() - path.stat().st_mtime, path.stat().st_size, path))
    total = 0
    for age, size, path in sorted(found):
        total += size
        if path.is_dir():
            if age > _ABANDONED_SECONDS:
                shutil.rmtree(path, ignore_errors=True)
        elif age > KEPT_SECONDS + 60 or (total > _MOST_BYTES and age > 60):
            path.unlink(missing_ok=True)
