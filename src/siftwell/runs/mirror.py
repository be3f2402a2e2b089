"""The part of a run's folder that is on the object store, so that any machine can finish or undo the run.

A lock in the catalog shows whether the run is alive. Before it publishes, it uploads all that its journal names, and
then the journal. That copy is the one that counts: without it nothing has gone out, or everything has.
"""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from siftwell.catalog.database import CatalogAway
from siftwell.catalog.locks import Locks
from siftwell.datasets import storage as batch_files
from siftwell.home import files_in
from siftwell.runs.journal import MIRRORED, Busy, Journal, locked
from siftwell.sql.tables import Remote
from siftwell.storage import copies
from siftwell.storage.s3 import COPY_MODE, configured

_JOURNAL = "journal"


class Mirror:
    def __init__(self, folder: Path, locks: Locks) -> None:
        self._folder, self._locks, self._lock = folder, locks, f"run {folder.name}"
        self._store = configured()
        self._remote = self._store.root / "runs" / folder.name
        self._mark = self._store.run_marks / folder.name
        self._holds: set[str] = set()

    def __str__(self) -> str:
        return f"{self._store.remote(self._remote)}/{_JOURNAL}"

    @classmethod
    def begun(cls, folder: Path) -> Mirror:
        copies.follow_erasures()
        mirror = cls(folder, Locks())
        try:
            mirror._begin()
        except BaseException:
            mirror.close()
            raise
        return mirror

    def _begin(self) -> None:
        if not self._locks.take(self._lock):
            raise _lost()
        (self._folder / MIRRORED).touch()
        self._store.touch(self._mark)

    def close(self) -> None:
        self._locks.close()
        if self._holds:
            batch_files.settle()

    def scratch(self) -> Remote:
        return self._store.remote(self._remote / "scratch")

    def hold(self, lock: str) -> None:
        if lock not in self._holds:
            self._locks.share(lock)
            self._holds.add(lock)

    def others(self) -> list[Path]:
        """The runs that are alive or still to be cleared away, each by the folder that it would have here."""
        runs = self._folder.parent
        names = {one.name for one in self._store.files(self._mark.parent)}
        names |= {flag.parent.name for flag in runs.glob(f"*/{MIRRORED}")}
        return [runs / name for name in sorted(names - {self._folder.name})]

    @contextmanager
    def taking_over(self, folder: Path) -> Iterator[Journal]:
        """A dead run's journal, with its files in this folder."""
        self._renew()
        other = Mirror(folder, self._locks)
        if not self._locks.take(other._lock):
            raise Busy
        try:
            with closing(other._adopted()) as journal:
                yield journal
        finally:
            self._locks.release(other._lock)

    def _adopted(self) -> Journal:
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as stored:
            if content := self._store.read(self._remote / _JOURNAL):
                stored.deserialize(content)
                self._relocate(stored)
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self._folder / MIRRORED).touch()
            journal = locked(self._folder)
            try:
                if content:
                    self._download()
                    stored.backup(journal)
                else:
                    journal.create_tables()
                    journal.unmark()
            except BaseException:
                journal.close()
                raise
        journal.mirror = self
        return journal

    def _relocate(self, stored: sqlite3.Connection) -> None:
        """From the home of the machine that wrote the journal to this one."""
        folder, root = stored.execute("SELECT * FROM origin").fetchone()
        stored.execute("DROP TABLE origin")
        for old, new in ((folder, str(self._folder)), (root, str(self._store.root))):
            in_json = [json.dumps(os.path.join(path, ""))[:-1] for path in (old, new)]
            for table in ("changes", "databases"):
                stored.execute(f"UPDATE {table} SET entries = replace(entries, ?, ?)", in_json)
        for row, *paths in stored.execute("SELECT rowid, staged, target FROM files").fetchall():
            if Path(os.fsdecode(paths[1])).is_relative_to(root):
                moved = [bytes(self._store.root) + path.removeprefix(os.fsencode(root)) for path in paths]
                stored.execute("UPDATE files SET staged = ?, target = ? WHERE rowid = ?", [*moved, row])
            elif not (self._folder / MIRRORED).exists():  # it writes to the disk of its own machine
                raise Busy

    def _download(self) -> None:
        def one(path: Path) -> None:
            file = self._folder / path.relative_to(self._remote)
            if not (file.exists() and file.stat().st_size == stored[path].size):
                file.parent.mkdir(exist_ok=True)
                self._store.download(path, file)

        stored = self._store.files(self._remote)
        self._store.each(one, [path for path in stored if path.relative_to(self._remote).parts[0][:8] == "outgoing"])

    def _renew(self) -> None:
        """If the catalog was away, this run may have been taken for dead. What it uploads from now on is safe."""
        if not self._locks.are_held():
            self._locks.close()
            self._locks, self._holds = Locks(), set()
            self._begin()

    def prepare(self, staged: Sequence[tuple[Path, Path]], *, for_others: bool) -> None:
        """Upload the files with these targets and, `for_others` to finish the run, all that its changes name."""
        self._renew()
        uploads = {file: self._remote / file.name for file, target in staged if self.holds(target)}
        if for_others:
            batches = self._store.files(batch_files.path_of(self._folder.name))
            for file in _outgoing(self._folder):
                if batch_files.staged(file) not in batches:
                    uploads[file] = self._remote / file.relative_to(self._folder)
        self._store.each(lambda file: self._store.upload(file, uploads[file]), uploads)

    def require_alive(self) -> None:
        if not self._locks.are_held():
            raise _lost()

    def save(self, journal: Journal) -> None:
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
            journal.backup(copy)
            copy.execute("CREATE TABLE origin AS SELECT ? folder, ? root", [str(self._folder), str(self._store.root)])
            self._store.write(self._remote / _JOURNAL, copy.serialize())

    def holds(self, target: Path) -> bool:
        return self._store.holds(target)

    def is_waiting(self, staged: Path) -> bool:
        return self._store.exists(self._remote / staged.name)

    def rename(self, staged: Path, target: Path, replaces: str) -> bool:
        """False if someone has written a newer one since."""
        is_ours = not self.is_waiting(staged) or self._store.origin(target) == staged.name
        if not is_ours and self._store.identity(target) == replaces:
            self._store.copy(self._remote / staged.name, target, origin=staged.name)
            is_ours = True
            if staged.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                staged.replace(target).chmod(COPY_MODE)
        staged.unlink(missing_ok=True)
        self._store.delete(self._remote / staged.name)
        return is_ours

    def clear(self, *, was_dead: bool) -> None:
        """The mark goes last, or nobody would come for the rest."""
        self._store.delete(self._remote / _JOURNAL)
        if was_dead:
            self._store.abort_uploads(self._remote)
            self._store.abort_uploads(batch_files.path_of(self._folder.name))
        batch_files.unstage(self._folder.name)
        self._store.each(self._store.delete, self._store.files(self._remote))
        self._store.delete(self._mark)


def _outgoing(folder: Path) -> Iterable[Path]:
    for path in folder.glob("outgoing*"):
        yield from files_in(path) if path.is_dir() else [path]


def _lost() -> CatalogAway:
    return CatalogAway("The run lost its connection to the catalog, and published nothing.")
