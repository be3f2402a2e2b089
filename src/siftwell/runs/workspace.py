"""A run's own folder, and the journal that makes its publishing all-or-nothing.

Each output is written beside its target under a hidden name, and renamed when all are ready. The
journal lists those files first, and is marked before the first rename. Its lock shows whether the
run is alive, so the next run can finish what a dead one began to publish, or clear away the rest.

Changes that are no files are entries in the journal. Their transaction is made ready before the first
rename, so that it can still refuse, and is committed after the last. Databases are committed before the first.

With an object store, a run that touches anything but its own machine's files has a `Mirror` there.
"""

from __future__ import annotations

import itertools
import json
import os
import pkgutil
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from siftwell.errors import DataError, DiskFull, Place, SiftwellError
from siftwell.home import flush, home, is_shared
from siftwell.runs import databases, targets
from siftwell.runs.journal import FILE, MIRRORED, Journal, locked
from siftwell.runs.targets import check_target
from siftwell.steps.context import Database, Stage

if TYPE_CHECKING:
    from siftwell.sql.tables import Remote

_START_UP_SECONDS = 3600  # a folder without a journal may belong to a run that is only just starting
_CUT_SHORT = "for an earlier run that was cut short"


@dataclass
class Recovered:
    """What was done for earlier runs that were cut short."""

    files: list[Path] = field(default_factory=list)
    irreplaceable: list[tuple[str, ...]] = field(default_factory=list)  # the claims of outputs whose input is used up
    notes: list[str] = field(default_factory=list)
    obstacles: list[SiftwellError] = field(default_factory=list)
    waiting: list[Path] = field(default_factory=list)  # the folders of those that wait for a run of their workflow


class Finished(NamedTuple):
    """A dead run that wrote to databases, and that this one has finished."""

    key: str
    used_up: bool  # its input will not be read again
    same_rows: bool  # as this run has for them


class _RolledBack(Exception):
    pass


class Workspace:
    def __init__(
        self, key: str | None = None, fence: Callable[[], None] = lambda: None, *, may_stay_local: bool = False
    ) -> None:
        """One that `may_stay_local` asks neither the object store nor the catalog, until it is told to `join`."""
        runs = home() / "runs"
        self.folder = runs / f"{int(time.time())}-{os.urandom(6).hex()}"
        self.key, self._fence = key or self.folder.name, fence
        try:
            self.folder.mkdir(mode=0o700, parents=True)
            self._journal = locked(self.folder)
            self._journal.create_tables()
        except (OSError, sqlite3.Error) as error:
            shutil.rmtree(self.folder, ignore_errors=True)
            if not isinstance(error, OSError) or error.errno in DiskFull.CODES:
                raise DiskFull(f"Siftwell cannot keep its state in {runs}: {error}") from None
            hint = "Set SIFTWELL_HOME to a folder that can be written."
            raise SiftwellError(f"Siftwell cannot keep its state in {runs}: {error}.", hint) from None
        self.recovered = Recovered()
        for other in sorted(set(runs.iterdir()) - {self.folder}):
            if not (other / MIRRORED).exists():
                _recover(other, self.recovered)
        self._databases = databases.Databases(self._journal, self.key, fence)
        self.has_begun = False  # to publish, so that something may be out
        self._files: list[Path] = []
        self._changes: dict[str, list[tuple[Mapping[str, Any], Callable[[Any], None]]]] = {}
        self._stages: dict[str, Stage] = {}
        self._staged: dict[Path, Path] = {}
        self._replaceable: set[Path] = set()
        self._serials = itertools.count()
        try:
            if not may_stay_local:
                self.join()
        except BaseException:
            self.close()
            raise

    def join(self) -> None:
        """Become known to the other machines, and finish their dead runs."""
        if self._journal.mirror or not is_shared():
            return
        from siftwell.runs.mirror import Mirror

        mirror = self._journal.mirror = Mirror.begun(self.folder)
        for other in mirror.others():
            with suppress(OSError, sqlite3.Error, SiftwellError), mirror.taking_over(other) as journal:
                _settle(other, journal, self.recovered)

    def scratch_remote(self) -> Remote | None:
        """The start of the keys under which an engine may keep anything on the object store, until the run is over."""
        self.join()
        return self._journal.mirror.scratch() if self._journal.mirror else None

    def hold(self, lock: str) -> None:
        """Share this lock of the catalog until the run is over."""
        if self._journal.mirror:
            self._journal.mirror.hold(lock)

    def _taking_over(self, folder: Path) -> AbstractContextManager[Journal]:
        mirror = self._journal.mirror
        return mirror.taking_over(folder) if mirror and (folder / MIRRORED).exists() else closing(locked(folder))

    def scratch_file(self) -> Path:
        return self.folder / f"scratch{next(self._serials)}"

    def outgoing_file(self) -> Path:
        return self.folder / f"outgoing{next(self._serials)}"

    def stage(self, target: Path, *, overwrite: bool) -> Path:
        """The file to write in place of this target."""
        if target not in self._staged:
            if targets.store_of(target):
                self.join()
            real = Path(os.path.realpath(target))
            check_target(target, overwrite=overwrite or real in self.recovered.files)
            folder = next(parent for parent in real.parents if parent.exists())
            staged = folder / f".siftwell-{self.folder.name}-{next(self._serials)}.tmp"
            self._journal.execute("INSERT INTO files VALUES (?, ?, NULL)", (bytes(staged), bytes(real)))
            try:
                staged.touch(exist_ok=False)
                if real.exists():  # a private file must not be readable while, or after, it is replaced
                    staged.chmod(real.stat().st_mode & 0o777 | 0o600)
            except OSError as error:
                raise targets.unwritable(target, error) from None
            self._staged[target] = staged
            if overwrite:
                self._replaceable.add(target)
        return self._staged[target]

    def send_rows(self, database: Database, entry: Mapping[str, Any], noted: Callable[[Sequence[str]], None]) -> None:
        self._databases.send(database, entry, noted)

    def send_file(self, target: Path) -> None:
        self._files.append(target)

    def send(
        self, publisher: str, entry: Mapping[str, Any], done: Callable[[Any], None], stage: Stage = "catalog"
    ) -> None:
        self._changes.setdefault(publisher, []).append((entry, done))
        self._stages[publisher] = stage

    def finish_earlier(self, workflow: str) -> list[Finished]:
        """Finish the dead runs of this workflow that began to write to its databases."""
        finished = []
        for folder in self.recovered.waiting:
            with suppress(sqlite3.OperationalError), self._taking_over(folder) as journal:  # another run may be at it
                earlier = databases.journaled(journal)
                if not earlier or earlier[0].workflow != workflow:
                    continue
                if not self._databases.can_finish(earlier):
                    note = (
                        f"An earlier run was cut short while it wrote to {earlier[0].account}, which this one does not."
                    )
                    self.recovered.notes.append(f"{note} To give up finishing it, delete {journal.mirror or folder}.")
                elif one := self._finish(folder, journal, earlier):
                    finished.append(one)
        return finished

    def _finish(self, folder: Path, journal: Journal, earlier: list[databases.Journaled]) -> Finished | None:
        finished = Finished(earlier[0].key, journal.uses_up(), self._databases.repeats(earlier))
        journal.execute("PRAGMA synchronous = FULL")
        try:
            if not self._databases.finish(journal, earlier):
                journal.unmark()
                _clear(folder, journal)
                return None
            _complete_all(folder, journal, self.recovered)
            if journal.changes():
                raise self.recovered.obstacles[-1]
        except SiftwellError as error:
            error.message = f"An earlier run was cut short, and cannot be finished. {error.message}"
            error.hint = f"{error.hint or ''} To give it up, delete {journal.mirror or folder}.".strip()
            raise
        self.recovered.notes += [f"Finished writing to {one.account} {_CUT_SHORT}." for one in earlier]
        journal.execute("DELETE FROM databases")
        _clear(folder, journal)
        return finished

    def publish(self, workflow: str = "") -> None:
        order = sorted(self._changes, key=lambda publisher: self._stages[publisher] == "catalog")
        changes = [(self.key, one, json.dumps([entry for entry, _ in self._changes[one]])) for one in order]
        for target in self._files:
            flush(self._staged[target])
        # A transaction by itself needs no record: cut short, it leaves things as they were.
        alone = len(changes) + len(self._files) <= 1 and "files" not in self._stages.values() and not self._databases
        if mirror := self._journal.mirror:
            staged = [(self._staged[target], Path(os.path.realpath(target))) for target in self._files]
            mirror.prepare(staged, for_others=not alone)
        outgoing = self.folder.glob("outgoing*") if self._databases else ()
        with (
            ThreadPoolExecutor(1) as aside,
            self._databases.prepared(aside.map(flush, outgoing)),
            ExitStack() as catalog,
            ExitStack() as remote,
        ):
            stages = {"files": remote, "catalog": catalog}
            outcomes = [stages[self._stages[one[1]]].enter_context(_transaction(*one, False)) for one in changes]
            self._fence()
            if mirror:
                mirror.require_alive()
            self.has_begun = True
            self._mark([] if alone else changes, workflow)
            if not self._databases.are_atomic:  # they may take hours, for which the catalog cannot stay locked
                with suppress(_RolledBack), catalog.pop_all():
                    raise _RolledBack
            self._databases.commit(self._journal.unmark)
            for index, change in enumerate(() if self._databases.are_atomic else changes):
                if self._stages[change[1]] == "catalog":
                    outcomes[index] = catalog.enter_context(_transaction(*change, False))
            published = _complete(self._journal)
        self._journal.executescript("BEGIN; DELETE FROM changes; DELETE FROM databases; COMMIT")
        for publisher, results in zip(order, outcomes, strict=True):
            for (_, done), result in zip(self._changes[publisher], results, strict=False):  # none if made before
                done(result)
        if lost := [target for target in self._files if Path(os.path.realpath(target)) not in published]:
            raise DataError(
                "Something else wrote the file at the same moment, and that was kept.", data=Place(str(lost[0]))
            )

    def _mark(self, changes: list[tuple[str, str, str]], workflow: str) -> None:
        marks = []
        for target in self._files:
            staged, real = self._staged[target], Path(os.path.realpath(target))
            # What this very workflow was cut short of publishing is no reason to refuse it again.
            repeated = real in self.recovered.files and targets.is_same(staged, real)
            check_target(target, overwrite=target in self._replaceable or repeated)
            marks.append((targets.identity(real), bytes(staged)))
        if lasting := len(marks) + len(changes) > 1 or self._databases:  # one rename needs no durable record
            self._journal.execute("PRAGMA synchronous = FULL")
        self._journal.execute("BEGIN")
        self._journal.executemany("UPDATE files SET replaces = ? WHERE staged = ?", marks)
        staging = [(*change, self._stages[change[1]]) for change in changes]
        self._journal.executemany("INSERT INTO changes VALUES (?, ?, ?, ?)", staging)
        self._databases.mark(workflow)
        self._journal.execute("COMMIT")
        if lasting or changes:
            self._journal.save()

    def close(self) -> None:
        try:
            _clear(self.folder, self._journal, was_dead=False)
        finally:
            if self._journal.mirror:
                self._journal.mirror.close()


@contextmanager
def file_errors() -> Iterator[None]:
    """A full disk and the like, as an error of ours."""
    try:
        yield
    except OSError as error:
        place = Place(os.fsdecode(error.filename)) if error.filename else None
        kind = DiskFull if error.errno in DiskFull.CODES else SiftwellError
        raise kind(f"{error.strerror or error}.", data=place) from None
    except sqlite3.OperationalError as error:
        raise DiskFull(f"The run's journal in {home()} cannot be written: {error}") from None


def abandon(folder: Path) -> None:
    """Remove what a killed run left. A publication that had begun stays, for the next run to finish."""
    for copy in folder.glob("scratch*"):
        _remove(copy)
    if (folder / FILE).exists():
        # This waits for the dying run's lock.
        _clear(folder, sqlite3.connect(folder / FILE, isolation_level=None, factory=Journal))
    else:
        shutil.rmtree(folder)


def _transaction(key: str, publisher: str, entries: str, resumed: bool) -> Any:
    return pkgutil.resolve_name(publisher)(key, json.loads(entries), resumed)


def _recover(folder: Path, recovered: Recovered) -> None:
    """Finish or undo a dead run."""
    with suppress(OSError, sqlite3.Error, DataError):  # alive, someone else's, or still not possible
        journal_file = folder / FILE
        if journal_file.exists() and journal_file.stat().st_size:
            with closing(locked(folder)) as journal:
                _settle(folder, journal, recovered)
        elif time.time() - folder.stat().st_mtime > _START_UP_SECONDS:
            shutil.rmtree(folder)


def _settle(folder: Path, journal: Journal, recovered: Recovered) -> None:
    if databases.journaled(journal):
        recovered.waiting.append(folder)
        recovered.files += [target for _, target, replaces in journal.files() if replaces is not None]
    else:
        _complete_all(folder, journal, recovered)
        _clear(folder, journal)


def _complete_all(folder: Path, journal: Journal, recovered: Recovered) -> None:
    recovered.files += (files := _complete(journal))
    if journal.uses_up():
        recovered.irreplaceable += [("file", str(file)) for file in files]
        recovered.irreplaceable += [tuple(entry["claim"]) for entry in journal.entries() if "claim" in entry]
    finished = [*files, *_resume(folder, journal, recovered)]
    recovered.notes += [f"Finished publishing {one} {_CUT_SHORT}." for one in finished]


def _resume(folder: Path, journal: Journal, recovered: Recovered) -> list[object]:
    """Commit a dead run's changes, those of the catalog together. What cannot be made yet stays in the journal."""
    finished: list[object] = []
    stages = dict(journal.execute("SELECT publisher, stage FROM changes"))
    for _, together in itertools.groupby(journal.changes(), lambda one: stages[one[1]] == "catalog" or one[1]):
        from siftwell.catalog import events

        changes = list(together)
        try:
            with events.of_others(), ExitStack() as stack:
                outcomes = [stack.enter_context(_transaction(*change, True)) for change in changes]
        except SiftwellError as error:
            recovered.notes.append(
                f"An earlier run cannot finish publishing: {error} To give up, delete {journal.mirror or folder}."
            )
            recovered.obstacles.append(error)
            break  # the catalog must not say that input is used up while its files are still to go out
        finished += filter(None, itertools.chain(*outcomes))
        journal.executemany("DELETE FROM changes WHERE publisher = ?", [[change[1]] for change in changes])
    return finished


def _complete(journal: Journal) -> list[Path]:
    """Rename the marked files. One whose staged file is gone went out before."""
    marked = [file for file in journal.files() if file[2] is not None]
    published = [target for _, target, _ in marked]
    for staged, target, replaces in marked:
        try:
            if journal.mirror and journal.mirror.holds(target):
                if not journal.mirror.rename(staged, target, str(replaces)):
                    published.remove(target)
            elif not staged.exists():
                continue
            elif targets.identity(target) == replaces:
                target.parent.mkdir(parents=True, exist_ok=True)
                staged.replace(target)
            else:  # someone has written a newer one since
                staged.unlink()
                published.remove(target)
        except OSError as error:
            raise targets.unwritable(target, error, "The next run will finish publishing.") from None
    for folder in {target.parent for _, target, _ in marked}:
        with suppress(OSError):  # not every system can flush a folder
            flush(folder)
    return published


def _clear(folder: Path, journal: Journal, *, was_dead: bool = True) -> None:
    """Remove all that a run left, except a publication that is still to be finished."""
    unfinished = bool(journal.changes() or databases.journaled(journal))
    for staged, _, replaces in journal.files():
        if replaces is None:
            staged.unlink(missing_ok=True)
        unfinished |= staged.exists()
    if mirror := journal.mirror:
        with suppress(SiftwellError):  # whoever next reaches the store and the catalog does it
            journal.save() if unfinished else mirror.clear(was_dead=was_dead)
    for part in [] if unfinished else folder.iterdir():  # the journal goes last, or nobody would come for the rest
        if not part.name.startswith(FILE):
            _remove(part)
    journal.close()
    if not unfinished:
        shutil.rmtree(folder, ignore_errors=True)


def _remove(path: Path) -> None:
    with suppress(OSError):
        shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink()
