"""Dropzones: each source of a dataset has a folder, and a file that is put there becomes a batch.

A file is moved to a hidden folder before it is read, and that folder's name is stored with the batch. So whoever
finds it there after a crash knows whether it is in.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from filelock import FileLock, Timeout
from sqlalchemy import Connection, select

from siftwell.api.workflows import run_steps
from siftwell.catalog import database, names, spaces
from siftwell.datasets import dropfolder, sources, store, tables
from siftwell.datasets.dropfolder import Claim, DropFolder
from siftwell.errors import DataError, SiftwellError, WorkflowError
from siftwell.formats.opening import Fetched
from siftwell.runs import run as runs
from siftwell.runs.workspace import file_errors

_MOST_ATTEMPTS = 3  # a file that kills its loader must not hold up the others for ever
_PATIENT_SECONDS = 3600  # with a full disk or a catalog that is away, which are not the fault of the file
_RECEIPT = "dropped"


@dataclass(frozen=True)
class Dropped:
    """What became of a file. It has no `rows` if it failed, or if the dataset had it already."""

    space: str
    dataset: str
    file: str
    rows: int | None = None
    error: str | None = None


@dataclass(frozen=True)
class Dropzone:
    space_id: int
    space: str
    dataset: str
    source: str
    folder: DropFolder

    def is_waiting(self) -> bool:
        """Whether `load` has something to do. It reads no file."""
        with suppress(Timeout, FileNotFoundError, PermissionError):
            if self.folder.claimed() or self.folder.next_complete():
                with self._lock():
                    return True
        return False

    def load(self) -> list[Dropped]:
        """Load the complete files, oldest first. If another process is at it, nothing is done."""
        with file_errors():
            try:
                with self._lock():
                    return list(self._loaded())
            except Timeout:
                return []

    def _lock(self) -> FileLock:
        return FileLock(self.folder.lock_file, blocking=False)

    def _loaded(self) -> Iterator[Dropped]:
        while claim := self.folder.claim():
            if self._is_in(claim):
                claim.release()
                continue
            attempt, name = claim.count_attempt(), names.storable(claim.file.name)
            try:
                if attempt > _MOST_ATTEMPTS:
                    raise DataError(f"Its load was cut short {_MOST_ATTEMPTS} times.", "It may need more memory.")
                rows = self._add(claim, f"{self.folder.path.name}/{name}")
            except SiftwellError as error:
                if error.retry and claim.age_seconds() < _PATIENT_SECONDS:
                    claim.forgive_attempt()
                    raise
                lasting = isinstance(error, DataError | WorkflowError) or attempt >= _MOST_ATTEMPTS
                if lasting and not self._is_in(claim):
                    self._set_aside(claim, name, error)
                    yield Dropped(self.space, self.dataset, name, error=str(error))
            else:
                claim.release()
                yield Dropped(self.space, self.dataset, name, rows)

    def _info(self, db: Connection) -> store.DatasetInfo:
        return store.get(db, spaces.get(db, self.space), self.dataset)

    def _is_in(self, claim: Claim) -> bool:
        with database.reading() as db:
            source = sources.find(db, self._info(db), self.source)
        if source is None or source.external_label != self.folder.path.name:
            raise SiftwellError(f"The dropzone {self.folder.path.name} has just been renamed or deleted.")
        return source.position.get(_RECEIPT) == claim.receipt

    def _add(self, claim: Claim, name: str) -> int | None:
        if claim.file.is_symlink() or not claim.file.is_file():
            raise DataError("This is a link or the like, not an ordinary file.")
        file = Fetched(name, {name: claim.file}, position={_RECEIPT: claim.receipt})
        step = {"type": "load", "dataset": self.dataset, "source": self.source}
        result = run_steps(f"Load {name}", {"load": step}, runs.Options(tables={"load": file}, space=self.space))
        return result.outputs[0].rows if result.outputs else None

    def _set_aside(self, claim: Claim, name: str, error: SiftwellError) -> None:
        """The event comes first, so that a crash may repeat it but cannot lose it. The reason may quote a cell."""
        with database.writing() as db:
            self._info(db).log_failed_load(db, name, error, source=self.source)
        self.folder.set_aside(claim, str(error))


def every(space: str | None = None, dataset: str | None = None) -> list[Dropzone]:
    """Of all spaces, unless one or a dataset is named. Their folders are created if need be."""
    return _zones(space, dataset, idle_too=True)


def _zones(space: str | None, dataset: str | None, *, idle_too: bool) -> list[Dropzone]:
    if not dropfolder.are_offered():
        return []
    of, source = tables.datasets.c, tables.sources.c
    columns = of.space_id, of.name.label("dataset"), of.folder, source.id, source.name, source.external_label
    query = select(*columns, source.settings).join_from(tables.sources, tables.datasets).order_by(source.id)
    with database.reading() as db:
        paths = {one.id: one.path for one in spaces.every(db)}
        if dataset is not None:
            query = query.where(of.id == store.get(db, spaces.get(db, space), dataset).id)
        elif space is not None:
            query = query.where(of.space_id == spaces.get(db, space).id)
        rows = [row for row in db.execute(query) if not sources.is_external(row.settings)]
    zones, root = [], dropfolder.root()
    with file_errors():
        if rows:
            (root / dropfolder.LOADING).mkdir(mode=0o700, parents=True, exist_ok=True)
        for row in rows:
            label, owner = row.external_label, f"{row.folder}-{row.id}"
            if not idle_too and dropfolder.is_idle(str(root), label, owner):
                continue
            folder = DropFolder(root / label, owner)
            with suppress(OSError):  # one folder that cannot be used must not stop the others
                folder.prepare()
                zones.append(Dropzone(row.space_id, paths[row.space_id], row.dataset, row.name, folder))
    return zones


def waiting(space: str | None = None, dataset: str | None = None) -> list[Dropzone]:
    """Those with a file to load. It is quick enough to be asked several times a second."""
    return [zone for zone in _zones(space, dataset, idle_too=False) if zone.is_waiting()]


def scan(space: str | None = None, dataset: str | None = None) -> list[Dropped]:
    """Load whatever is complete. Any number of processes may do so at once."""
    return [dropped for zone in waiting(space, dataset) for dropped in zone.load()]
