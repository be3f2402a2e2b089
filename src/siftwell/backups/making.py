"""Making a backup. The files that the catalog names never change, so links to them keep one moment."""

from __future__ import annotations

import json
import os
import sqlite3
import zipfile
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from sqlalchemy import Connection, delete, select

import siftwell
from siftwell.access import sealing
from siftwell.access.tables import tokens
from siftwell.api.workflows import File
from siftwell.automation.tables import workers
from siftwell.backups import archive, copying
from siftwell.backups.archive import Backup
from siftwell.catalog import database, events, names, spaces
from siftwell.datasets import storage
from siftwell.datasets.batches import require_whole
from siftwell.datasets.tables import batches, datasets
from siftwell.errors import Place, SiftwellError, WorkflowError
from siftwell.home import home, kept_folder
from siftwell.matching.store.contents import files_of
from siftwell.matching.tables import stores
from siftwell.runs.workspace import Workspace, file_errors
from siftwell.storage import kept


class PassphraseNeeded(WorkflowError):
    def __init__(self, message: str) -> None:
        super().__init__(message, "Give a passphrase, in SIFTWELL_PASSWORD for the command, or --without-keys.")


def backup(file: File, *, passphrase: str | None = None, without_keys: bool = False, overwrite: bool = False) -> Backup:
    """Write the whole installation to one file. Its keys go in under the passphrase, unless they are left out."""
    if not (database.postgresql_url() or os.path.exists(database.address())):
        raise WorkflowError(f"There is nothing to back up in {home()}.", "Is SIFTWELL_HOME set as for the server?")
    with file_errors(), closing(Workspace()) as workspace:
        if archive.keys_here() and not (passphrase or without_keys):
            raise PassphraseNeeded("The installation has keys, which a backup must not hold in the open.")
        staged, catalog = workspace.stage(Path(file), overwrite=overwrite), workspace.scratch_file()
        staged.chmod(0o600)
        time, links = database.now(), _hold(workspace, catalog)
        _require_whole(catalog, links)
        keys = archive.keys_here()
        locked = sealing.lock(json.dumps(keys).encode(), passphrase) if passphrase and not without_keys else None
        facts = {
            "version": siftwell.__version__,
            "time": time,
            "home": os.path.realpath(kept_folder()),
            "files": len(links),
        }
        manifest = Backup.model_validate({**facts, "key_hashes": archive.key_hashes(keys), "locked_keys": locked})
        with zipfile.ZipFile(staged, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as packed:
            packed.writestr(archive.MANIFEST, manifest.model_dump_json(indent=2))
            packed.write(catalog, archive.CATALOG)
            for name, link in links.items():
                packed.write(link, name, zipfile.ZIP_STORED if name.endswith(".parquet") else None)
        with database.writing() as db:  # for the receipt of a later erasure
            events.record(db, None, "backup.made", names.storable(os.path.abspath(file)))
        workspace.send_file(Path(file))
        workspace.publish()
    return manifest


def _require_whole(catalog: Path, links: dict[str, Path]) -> None:
    """Or a damaged batch would in time replace every backup that has it whole."""
    with database.in_file(catalog) as db:
        for row in db.execute(select(batches, datasets.c.name).join_from(batches, datasets)):
            require_whole(links[f"datasets/{row.stored_as}"], row.bytes, row.number, row.name)


def _hold(workspace: Workspace, catalog: Path) -> dict[str, Path]:
    """Copies the catalog, and gives a link to each file by its name in the home."""
    links: dict[str, Path] = {}

    def link(file: Path) -> None:
        storage.duplicate(file, held := workspace.scratch_file())
        links[file.relative_to(kept_folder()).as_posix()] = held

    with database.reading() as db:  # so that the lock need not wait for downloads
        named = _named_files(db)
    kept().fetch(named)
    with ExitStack() as moment:
        with database.writing() as db:
            kept().fetch(named := _named_files(db))
            for file in named:
                if not file.exists():
                    raise SiftwellError("The catalog names a file that is missing.", data=Place(kept().shown(file)))
                link(file)
            space_ids = [space.id for space in spaces.every(db)]
            if database.postgresql_url():
                source = moment.enter_context(database.snapshot())
            else:  # a reader of SQLite holds up its writers too, so this has to be quick
                source = None
                with closing(sqlite3.connect(database.address())) as live, closing(sqlite3.connect(catalog)) as copy:
                    live.backup(copy)
        with database.in_file(catalog) as db:
            if source:
                copying.copy(source, db)
            db.execute(delete(tokens).where(tokens.c.name.is_(None)))
            db.execute(delete(workers))
    for folder in (kept_folder() / "spaces" / str(id) / name for id in space_ids for name in ("import", "runs")):
        for file in kept().files(folder):
            kept().refresh(file)
            with suppress(FileNotFoundError):
                link(file)
    return links


def _named_files(db: Connection) -> list[Path]:
    stored = db.execute(select(stores.c.folder, stores.c.manifest))
    matched = [kept_folder() / "duplicates" / row.folder / name for row in stored for name in files_of(row.manifest)]
    return [*map(storage.path_of, db.scalars(select(batches.c.stored_as))), *matched]
