"""The form of a backup: a zip file with a manifest, the catalog as SQLite, and files under their names in the home."""

from __future__ import annotations

import hashlib
import os
from typing import Literal

from pydantic import BaseModel

from siftwell.automation.models import Time
from siftwell.home import kept_folder
from siftwell.storage import kept

MANIFEST = "manifest.json"
CATALOG = "catalog.sqlite"
FOLDERS = ("datasets", "duplicates", "spaces")
KEY_FILES = ("master.key", "installation.key")


class Backup(BaseModel):
    format: Literal["siftwell-backup-1"] = "siftwell-backup-1"
    version: str
    time: Time
    home: str
    files: int
    key_hashes: dict[str, str]  # to know the right keys by
    locked_keys: str | None


def keys_here() -> dict[str, str]:
    """By the name of each one's file."""
    found = {name: read.decode("latin-1") for name in KEY_FILES if (read := kept().read(kept_folder() / name))}
    found |= {"master.key": key} if (key := os.environ.get("SIFTWELL_MASTER_KEY")) else {}
    return {name: key.strip() for name, key in found.items()}


def key_hashes(keys: dict[str, str]) -> dict[str, str]:
    return {name: hashlib.sha256(f"{name} {key}".encode()).hexdigest() for name, key in keys.items()}
