"""Names that stand for several files. Only `*`, `?` and `**/` are special: brackets are just brackets."""

from __future__ import annotations

import fnmatch
import glob
import os
import re
from collections.abc import Iterable
from pathlib import Path

from siftwell.access.confinement import require_reachable
from siftwell.errors import DataError, Place

MAX_FILES = 5000
_UNFINISHED = (".tmp", ".temp", ".part", ".partial", ".filepart", ".crdownload", ".download", "._copying_")
_LITTER = ("thumbs.db", "desktop.ini", "_success", "_temporary")


def is_unfinished(name: str) -> bool:
    """Whether programs give such a name to a file that they are still writing, or that holds no data."""
    return name.startswith((".", "~$")) or name.lower().endswith(_UNFINISHED) or name.lower() in _LITTER


def is_pattern(name: str) -> bool:
    return "*" in name or "?" in name


def names_several(path: Path) -> bool:
    """A file or folder that really has such a name is taken literally."""
    return is_pattern(str(path)) and is_pattern(str(path.relative_to(_existing(path))))


def _existing(path: Path) -> Path:
    return next(part for part in (path, *path.parents) if os.path.lexists(part))


def matching(path: Path) -> list[Path]:
    """The files that a name stands for, in order. Hidden files and Excel's lock files are left out."""
    if not names_several(path):
        return [path]
    root = _existing(path)
    pattern = _bracketless(str(path.relative_to(root)))
    found = [root / name for name in in_order(set(glob.iglob(pattern, root_dir=root, recursive=True)))]
    for file in found:
        require_reachable(file, pattern)
    files = [file for file in found if not file.is_dir() and not file.name.startswith("~$")]
    if not files:
        raise DataError("No file matches this pattern.", data=Place(str(path)))
    if len(files) > MAX_FILES:
        raise DataError(f"{len(files):,} files match; the limit is {MAX_FILES:,}.", data=Place(str(path)))
    return files


def fits(name: str, pattern: str) -> bool:
    """For a name in an archive. A pattern without a slash applies in any folder."""
    return fnmatch.fnmatchcase(name if "/" in pattern else name.rpartition("/")[2], _bracketless(pattern))


def _bracketless(pattern: str) -> str:
    return pattern.replace("[", "[[]")


def in_order(names: Iterable[str]) -> list[str]:
    """By name, ignoring case, and with numbers by their value: part.csv, part2.csv, part10.csv."""
    return sorted(names, key=lambda name: ([_with_numbers(part) for part in re.split("[./]", name.casefold())], name))


def _with_numbers(text: str) -> list[str | int]:
    return [int(piece) if index % 2 else piece for index, piece in enumerate(re.split("([0-9]{1,50})", text))]
