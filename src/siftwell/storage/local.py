"""What can be done with the files that matter, and how it is done on a disk."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from siftwell.home import files_in, flush


class Stat(NamedTuple):
    size: int
    modified: float
    version: str = ""  # on an object store, it changes when the content does


class Storage:
    def __init__(self, root: Path) -> None:
        self.root = root

    def check(self) -> None:
        """Raises if it cannot be used."""

    def put(self, file: Path, path: Path) -> None:
        """Keep a file that never changes under a new name. The file itself stays where it is."""
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        duplicate(file, path)
        flush(path)
        with suppress(OSError):  # not every system can flush a folder
            flush(path.parent)
            flush(path.parent.parent)

    def save(self, path: Path) -> None:
        """Keep a file that has been written in its place, under a name that nobody else writes to."""

    def move(self, source: Path, path: Path) -> None:
        """From one path to another. A reader sees the whole of the old file or of the new one."""
        path.parent.mkdir(parents=True, exist_ok=True)
        os.replace(shutil.move(source, path.with_name(f".{os.urandom(16).hex()}")), path)

    def write_once(self, path: Path, content: bytes) -> None:
        """Of two first writers, one's file stays. Only its owner can read it."""
        from tempfile import NamedTemporaryFile

        path.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=path.parent) as file, suppress(FileExistsError):
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
            os.link(file.name, path)

    def touch(self, path: Path) -> None:
        path.parent.mkdir(exist_ok=True)
        path.touch()

    def read(self, path: Path) -> bytes | None:
        with suppress(FileNotFoundError):
            return path.read_bytes()
        return None

    def fetch(self, paths: Iterable[Path]) -> None:
        """Have these files, which never change, at their paths. One that is gone is left out."""

    def refresh(self, path: Path) -> None:
        """Have the file at its path as it is now, or all those that a pattern may stand for."""

    def exists(self, path: Path) -> bool:
        return path.exists()

    def files(self, folder: Path) -> dict[Path, Stat]:
        """At any depth."""
        found = {}
        for file in files_in(folder):
            with suppress(FileNotFoundError):
                status = file.stat()
                found[file] = Stat(status.st_size, status.st_mtime)
        return found

    def shown(self, path: Path) -> str:
        """Where people find it."""
        return str(path)

    def remove(self, path: Path) -> None:
        """A file, or a folder with all that is in it."""
        with suppress(FileNotFoundError):
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()


def duplicate(file: Path, target: Path) -> None:
    """A second name for a file that never changes, which keeps its bytes when the first is removed."""
    try:
        os.link(file, target)
    except OSError:  # another disk, or one without links
        shutil.copyfile(file, target)
