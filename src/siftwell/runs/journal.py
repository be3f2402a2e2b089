"""What a run is about to publish, in a SQLite file in its folder. The file's lock shows whether the run is alive."""

from __future__ import annotations

import json
import os
import sqlite3
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from siftwell.runs.mirror import Mirror

FILE = "journal.sqlite"
MIRRORED = f"{FILE}.mirrored"  # in the folder of a run whose journal counts only as the object store has it

_TABLES = (
    "files (staged BLOB, target BLOB, replaces TEXT)",
    "changes (key TEXT, publisher TEXT, entries TEXT, stage TEXT)",
    "databases (key TEXT, workflow TEXT, account TEXT, entries TEXT, committed INTEGER)",
)


class Busy(sqlite3.OperationalError):
    """The run is alive, or is for another to finish."""


class Journal(sqlite3.Connection):
    mirror: Mirror | None = None

    def create_tables(self) -> None:
        for table in _TABLES:
            self.execute(f"CREATE TABLE IF NOT EXISTS {table}")

    def files(self) -> list[tuple[Path, Path, str | None]]:
        """Each staged file, its target and, once it is marked, what it replaces."""
        rows = self.execute("SELECT staged, target, replaces FROM files ORDER BY rowid").fetchall()
        return [(Path(os.fsdecode(staged)), Path(os.fsdecode(target)), replaces) for staged, target, replaces in rows]

    def changes(self) -> list[tuple[str, str, str]]:
        return self.execute("SELECT key, publisher, entries FROM changes ORDER BY rowid").fetchall()

    def entries(self) -> list[dict[str, Any]]:
        return [entry for *_, entries in self.changes() for entry in json.loads(entries)]

    def uses_up(self) -> bool:
        return any(entry.get("uses_up") for entry in self.entries())

    def save(self) -> None:
        """For other machines, if there can be any."""
        if self.mirror:
            self.mirror.save(self)

    def unmark(self) -> None:
        """Give up a publication of which nothing has gone out."""
        self.executescript(
            "BEGIN; UPDATE files SET replaces = NULL; DELETE FROM changes; DELETE FROM databases; COMMIT"
        )


def locked(folder: Path) -> Journal:
    """Held until it is closed or the process dies."""
    journal = sqlite3.connect(folder / FILE, timeout=0, isolation_level=None, factory=Journal)
    try:
        journal.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF; BEGIN EXCLUSIVE; COMMIT")
    except sqlite3.Error:
        journal.close()
        raise
    return journal
