"""Restoring a backup. Everything is unpacked and checked aside, and the catalog is committed last."""

from __future__ import annotations

import filecmp
import json
import os
import re
import shutil
import zipfile
import zlib
from contextlib import closing
from pathlib import Path, PurePosixPath

from pydantic import ValidationError
from sqlalchemy import Connection, select, update

from siftwell.access import sealing
from siftwell.api.workflows import File
from siftwell.automation import records
from siftwell.automation.models import Outcome
from siftwell.automation.tables import automations, deliveries, runs, schedules
from siftwell.backups import archive, copying
from siftwell.backups.archive import Backup
from siftwell.backups.making import PassphraseNeeded
from siftwell.catalog import database, events, names
from siftwell.catalog.tables import events as event_table
from siftwell.catalog.tables import storage as storage_table
from siftwell.datasets import storage
from siftwell.datasets.tables import sources
from siftwell.errors import DataError, Place, WorkflowError
from siftwell.home import files_in, home, kept_folder, storage_place
from siftwell.runs.workspace import Workspace, file_errors
from siftwell.storage import kept

_UNUSED = "Restore into a new SIFTWELL_HOME or SIFTWELL_STORAGE and, on PostgreSQL, a new database."


def restore(
    file: File, *, passphrase: str | None = None, without_keys: bool = False, paused: bool | None = None
) -> Backup:
    """Fill an unused home and catalog from a backup.

    `without_keys` goes on even if its keys are not to be had. `paused` says whether to keep it from doing anything by
    itself, and has to be given if it would.
    """
    with database.reading() as db:
        _require_unused(db)
    with file_errors(), closing(Workspace()) as workspace:
        aside = workspace.scratch_file()
        try:
            with zipfile.ZipFile(file) as packed:
                manifest = Backup.model_validate_json(packed.read(archive.MANIFEST))
                keys = {} if without_keys else _missing_keys(manifest, passphrase)
                _unpack(packed, manifest, aside)
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValidationError):
            raise DataError("This is no backup of Siftwell, or it is damaged.", data=Place(os.fspath(file))) from None
        with database.in_file(aside / archive.CATALOG) as source, database.writing() as db:
            _require_unused(db)
            if paused is None and _acts_by_itself(source):
                hint = "Give --live if it takes the place of the original, or --paused for a copy."
                raise WorkflowError("The backup has schedules or other work that would reach the real systems.", hint)
            copying.copy(source, db)
            _move_paths(db, manifest.home)
            db.execute(update(storage_table), {"place": storage_place()})
            if paused:
                _pause(db)
            events.record(db, None, "backup.made", names.storable(os.path.abspath(file)), restored=True)
            for name, key in keys.items():
                kept().write_once(kept_folder() / name, f"{key}\n".encode("latin-1"))
            for folder in archive.FOLDERS:
                (kept_folder() / folder).mkdir(mode=0o700, exist_ok=True)
                for unpacked in files_in(aside / folder):
                    _put(aside, unpacked)
    return manifest


def _require_unused(db: Connection) -> None:
    """Whatever is done to a catalog leaves an event."""
    if db.scalar(select(event_table.c.id).limit(1)):
        raise WorkflowError(f"The catalog {database.address()} is in use, and would be lost.", _UNUSED)


def _missing_keys(manifest: Backup, passphrase: str | None) -> dict[str, str]:
    here = archive.key_hashes(archive.keys_here())
    if other := [name for name, hash in manifest.key_hashes.items() if here.get(name, hash) != hash]:
        raise WorkflowError(
            f"The {other[0]} here is not the one of the backup.", "Move it away, or unset its variable."
        )
    if not (missing := sorted(manifest.key_hashes.keys() - here.keys())):
        return {}
    if manifest.locked_keys is None:
        hint = f"Put your copy in {storage_place() or home()}. If it is lost, give --without-keys."
        raise WorkflowError(f"The backup was made without its {' and '.join(missing)}.", hint)
    if not passphrase:
        raise PassphraseNeeded("The backup's keys are locked.")
    keys = json.loads(sealing.unlock(manifest.locked_keys, passphrase))
    return {name: keys[name] for name in archive.KEY_FILES if name in missing}


def _unpack(packed: zipfile.ZipFile, manifest: Backup, aside: Path) -> None:
    """Reading a member checks it. `extract` keeps each inside the folder, whatever its name."""
    members = [name for name in packed.namelist() if name.partition("/")[0] in archive.FOLDERS]
    if len(members) != manifest.files or any(".." in PurePosixPath(name).parts for name in members):
        raise zipfile.BadZipFile
    size = sum(member.file_size for member in packed.infolist())
    if size > shutil.disk_usage(home()).free:
        raise DataError(f"The backup needs {size / 1e9:,.1f} GB, which the disk of {home()} does not have.")
    packed.extractall(aside, [archive.CATALOG, *members])
    for file in (file for folder in archive.FOLDERS for file in files_in(aside / folder)):
        target = kept_folder() / file.relative_to(aside)
        kept().refresh(target)
        if target.exists() and not filecmp.cmp(file, target, shallow=False):  # the same one is of an earlier try
            raise WorkflowError(f"The file {kept().shown(target)} would be lost.", _UNUSED)


def _put(aside: Path, file: Path) -> None:
    target = kept_folder() / file.relative_to(aside)
    target.parent.mkdir(parents=True, exist_ok=True)
    storage.flush(file)
    shutil.move(file, target)
    kept().save(target)


def _move_paths(db: Connection, old_home: str) -> None:
    """A source names its layout by a full path, which may lead into an import folder."""
    old, new = (json.dumps(os.path.join(root, ""))[:-1] for root in (old_home, os.path.realpath(kept_folder())))
    _, copies, name = old.rpartition("/copies/")
    pattern = '"[^"]*' + re.escape(copies + name) if copies else re.escape(old)  # each machine had its own home
    for row in db.execute(select(sources.c.id, sources.c.settings)).all():
        settings = json.loads(re.sub(pattern, lambda _: new, json.dumps(row.settings)))
        db.execute(update(sources).filter_by(id=row.id), {"settings": settings})


def _acts_by_itself(db: Connection) -> bool:
    live = [
        *(select(table.c.id).where(table.c.enabled) for table in (schedules, automations)),
        select(sources.c.id).where(sources.c.refresh_seconds.is_not(None)),
        select(deliveries.c.id).filter_by(status="waiting"),
        select(runs.c.id).where(runs.c.status.in_(["queued", "running"])),
    ]
    return any(db.scalar(query.limit(1)) for query in live)


def _pause(db: Connection) -> None:
    for table in (schedules, automations):
        for row in db.execute(select(table)).all():
            off = {"enabled": False}
            db.execute(update(table).filter_by(id=row.id), {**off, "settings": row.settings | off})
    db.execute(update(sources), {"refresh_seconds": None})
    db.execute(update(deliveries).filter_by(status="waiting"), {"status": "failed", "due_at": None})
    for id in db.scalars(select(runs.c.id).where(runs.c.status.in_(["queued", "running"]))).all():
        records.finish(db, id, "cancelled", Outcome(), "Cancelled, since the backup was restored as paused.")
