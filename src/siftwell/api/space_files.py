"""The files in a space's import and export folders, under the names by which its workflows read them."""

from __future__ import annotations

import datetime as dt
import os
from dataclasses import dataclass
from pathlib import Path

from siftwell.access.confinement import Confinement, outside
from siftwell.access.refusals import Conflict, Forbidden, NotFound
from siftwell.access.roles import Member
from siftwell.api.uploads import Upload
from siftwell.catalog import database, events
from siftwell.errors import WorkflowError, quoted
from siftwell.home import is_shared
from siftwell.runs.workspace import file_errors
from siftwell.storage import kept

MOST_LISTED = 5000
_EXPORTED = "../export/"


@dataclass(frozen=True)
class SpaceFile:
    name: str
    exported: bool
    bytes: int
    changed_at: dt.datetime


def every(space: Confinement) -> list[SpaceFile]:
    """The newest first. Hidden files are those that are still being written."""
    found = []
    for start, folder in (("", space.import_folder.resolve()), (_EXPORTED, space.export_folder.resolve())):
        for file, facts in kept().files(folder).items():
            name = file.relative_to(folder)
            if name.as_posix().isprintable() and not any(part.startswith(".") for part in name.parts):
                changed = dt.datetime.fromtimestamp(facts.modified, dt.UTC)
                found.append(SpaceFile(start + name.as_posix(), bool(start), facts.size, changed))
    return sorted(found, key=lambda file: file.changed_at, reverse=True)[:MOST_LISTED]


def hand_out(space: Confinement, name: str) -> Path:
    path = _existing(space, name)
    kept().refresh(path)
    _record(space, "downloaded", name)
    return path


def as_upload(sender: Member, name: str) -> Upload:
    """For loading it into a dataset. The file stays where it is."""
    path = _existing(sender.confinement, name)
    with file_errors():
        upload = Upload.reserve(sender, path.name)
        kept().put(path, upload.path)
    return upload


def put(space: Confinement, upload: Upload, name: str, *, replace: bool) -> None:
    """A run sees the whole of the old file or of the new one."""
    path = _changeable(space, space.locate(space.import_folder, name, writing=False))
    if space.import_folder not in path.parents:
        raise outside(name)
    if path.name.startswith(".") or not name.isprintable():
        raise WorkflowError(f"{quoted(name)} cannot be the name of a file.")
    with file_errors():
        if path.is_dir() or kept().files(path) or (kept().exists(path) and not replace):
            raise Conflict(f"{quoted(name)} exists already.", "Choose to replace the file, or another folder.")
        kept().move(upload.path, path)
    upload.discard()
    _record(space, "uploaded", name)


def delete(space: Confinement, name: str) -> None:
    with file_errors():
        kept().remove(_changeable(space, _existing(space, name)))
    _record(space, "deleted", name)


def _existing(space: Confinement, name: str) -> Path:
    path = space.locate(space.import_folder, name, writing=False)
    if not (kept().exists(path) if is_shared() else os.path.isfile(path)):
        raise NotFound(f"There is no file {quoted(name)}.")
    return path


def _changeable(space: Confinement, path: Path) -> Path:
    if os.path.realpath(path) != str(path):
        raise Forbidden("This folder is a link to one that others keep, so its files cannot be changed here.")
    return path


def _record(space: Confinement, deed: str, name: str) -> None:
    with database.writing() as db:
        events.record(db, space.space_id, f"file.{deed}", name)
