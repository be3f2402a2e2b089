"""The files around a space's tables: what was dropped, exported, uploaded or kept for showing."""

from __future__ import annotations

import gzip
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Literal

import pyarrow as pa
from pyarrow import parquet

from siftwell.api import dropzones
from siftwell.catalog.spaces import SpaceInfo
from siftwell.contacts import domains
from siftwell.datasets import dropfolder
from siftwell.datasets.blocking import leaves
from siftwell.erasure.clues import Clues
from siftwell.erasure.models import ErasurePlan, RemovedKind
from siftwell.home import files_in, home, kept_folder, space_folder
from siftwell.storage import copies, kept

Verdict = Literal["theirs", "perhaps", "others"]

_BLOCK = 4 << 20
_OVERLAP = 1024
_MOST_UNPACKED = 4 << 30
_DEEPEST = 3
# Whose text cannot be seen in their bytes.
_OPAQUE = {".aes", ".enc", ".gpg", ".pgp", ".asc", ".sas7bdat", ".xls", ".xlsb", ".bz2", ".xz", ".zst", ".7z"}
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|[nrt])")  # as in JSON
_COMPOUND = b"\xd0\xcf\x11\xe0"  # an old or an encrypted workbook


class _Opaque(Exception):
    pass


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)) if escape[1] else " "


def _texts(file: IO[bytes], name: str, depth: int = 0) -> Iterator[str]:
    """The text of a file, whatever it is packed in, and whether or not it could be loaded."""
    start = file.read(4)
    file.seek(0)
    if depth > _DEEPEST:
        raise _Opaque
    if start[:2] == b"\x1f\x8b":
        with gzip.open(file) as inner:
            yield from _texts(inner, name.removesuffix(".gz"), depth + 1)  # type: ignore[arg-type]
    elif start == b"PK\x03\x04":
        with zipfile.ZipFile(file) as archive:
            for member in archive.namelist():
                with archive.open(member) as inner:
                    yield from _texts(inner, member, depth + 1)
    elif start == b"PAR1":
        for piece in parquet.ParquetFile(file).iter_batches():
            for _, texts in (pair for cells in piece.columns for pair in leaves(cells)):
                yield "\n".join(texts.drop_null().unique().to_pylist())
    else:
        last = b""
        while block := file.read(_BLOCK):
            last = last[-_OVERLAP:] + block
            yield last.decode(errors="replace")
            yield from [_ESCAPE.sub(_unescaped, last.decode(errors="replace"))] if b"\\" in last else ()
            yield from () if last.isascii() else [last.decode("cp1252", errors="replace")]
            yield from (last.decode(order, errors="replace") for order in ("utf-16-le", "utf-16-be") if b"\0" in last)
    if start == _COMPOUND or Path(name).suffix.lower() in _OPAQUE:
        raise _Opaque


def verdict(path: Path, clues: Clues) -> Verdict:
    """A key that could be any number counts only beside another value that is the people's alone."""
    has_key, has_value, has_trace, size = False, False, False, 0
    try:
        with path.open("rb") as file:
            for text in chain([path.stem], _texts(file, path.name)):
                if clues.any_keys.occur_in(text) or clues.values.occur_in(text):
                    has_trace = True
                    has_key = has_key or clues.whole_keys.occur_in(text)
                    has_value = has_value or clues.other_values.occur_in(text)
                    if (has_key and has_value) or clues.sure_keys.occur_in(text):
                        return "theirs"
                if (size := size + len(text)) > _MOST_UNPACKED:
                    return "perhaps"
    except FileNotFoundError:
        return "others"
    # zipfile raises RuntimeError for a member that is encrypted.
    except (_Opaque, OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, pa.ArrowException):
        return "perhaps"
    return "perhaps" if has_trace else "others"


def _published(files: Iterable[Path]) -> list[Path]:
    """A run that is under way must keep what it has staged. The erasure comes back for that."""
    return [file for file in files if not file.match(".siftwell-*.tmp")]


def clear_temporary(space: SpaceInfo, plan: ErasurePlan, *, dry_run: bool) -> None:
    """All of them, since they are copies, and any of them could hold the people under any heading."""
    own, storage = space_folder(space.id), kept()
    uploads = {file.parent for file in storage.files(kept_folder() / "uploads")}
    groups = {
        "previews": [path for path in (home() / "previews").glob("*") if path.suffix != ".lock"],
        "uploads": [folder for folder in uploads if folder.name.startswith(f"{space.id}-")],
        "query results": list(storage.files(own / "queries")),
        "kept files and reports of runs": _published(storage.files(own / "runs")),
    }
    for name, paths in groups.items():
        plan.remove("temporary", name, files=len(paths))
        for path in () if dry_run else paths:
            storage.remove(path)
    if not dry_run:
        copies.announce_erasure()


class Sweep:
    """Deletes the files that hold the people, and lists those that may."""

    def __init__(self, plan: ErasurePlan, clues: Clues, *, dry_run: bool, keep_files: bool) -> None:
        self._plan, self._clues, self._dry_run, self._keep_files = plan, clues, dry_run, keep_files

    def dropzones(self, space: SpaceInfo) -> None:
        for zone in dropzones.every(space.path, self._plan.dataset):
            folder, failures = zone.folder, zone.folder.failures()
            for failure in failures:
                file = folder.path / "failed" / failure.file
                told = self._plan.dataset or self._clues.sure_keys.occur_in(f"{file.stem} {failure.reason}")
                if self._remove("dropzone", f"{zone.dataset}: {failure.file}", self._verdict(file, bool(told))):
                    folder.discard(failure.file)
            loading = [claim.file] if (claim := folder.claimed()) else []
            advice = "It waits to be loaded. Take it away, or erase again once it is loaded."
            self._list([*folder.arrivals(), *loading], advice)
        if not self._plan.dataset:
            owned = {zone.folder.path for zone in dropzones.every()}
            former = [file for old in set(dropfolder.root().glob("[!.]*")) - owned for file in files_in(old)]
            self._list(sorted(former), "A source that is gone left it there, perhaps one of another space. Delete it.")

    def domains(self, values: Iterable[str]) -> None:
        """The domain of an address may be a person's name."""
        if not self._dry_run:
            domains.forget({value.rpartition("@")[2].lower() for value in values if "@" in value})

    def folders(self, space: SpaceInfo) -> None:
        exports, imports = (space_folder(space.id) / name for name in ("export", "import"))
        for folder in (exports, imports):
            kept().refresh(folder / "*")
        for file in _published(files_in(exports)):
            if self._remove("export", str(file.relative_to(exports)), verdict(file, self._clues)):
                kept().remove(file)
        self._list(files_in(imports.resolve()), "Workflows read it, so it is left. Take the people out of it.")
        if exports.is_symlink():
            self._list(files_in(exports.resolve()), "The export folder leads outside Siftwell's home. Delete it there.")

    def _verdict(self, file: Path, is_known: bool) -> Verdict:
        return (
            "theirs"
            if is_known
            else "others"
            if file.is_symlink() or not file.is_file()
            else verdict(file, self._clues)
        )

    def _remove(self, kind: RemovedKind, name: str, found: Verdict) -> bool:
        """Whether to delete it now."""
        if found == "theirs" and not self._keep_files:
            self._plan.remove(kind, name, files=1)
            return not self._dry_run
        if found != "others":
            why = "It holds the data." if found == "theirs" else "A search cannot tell whether it holds the data."
            self._plan.leave("file", [f"{kind} {name}"], f"{why} Look at it, and delete it.")
        return False

    def _list(self, files: Iterable[Path], advice: str) -> None:
        suspects = [file for file in files if self._plan.dataset or self._verdict(file, False) != "others"]
        self._plan.leave("file", map(kept().shown, suspects), advice)
