"""Zip archives. They are read with either kind of password, and written with AES-256."""

from __future__ import annotations

import errno
import lzma
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

import pyzipper
from isal import isal_zlib

from siftwell.errors import DataError, did_you_mean, quoted
from siftwell.formats.packing.keys import Keys, damaged, wrong_password
from siftwell.formats.packing.limits import BLOCK, MAX_MEMBERS, Allowance
from siftwell.formats.patterns import fits, in_order, is_pattern

_ENCRYPTED = 1  # a flag
_RAW_DEFLATE = -15
_CLUTTER = {"thumbs.db", "desktop.ini"}
_READABLE = (pyzipper.ZIP_STORED, pyzipper.ZIP_DEFLATED, pyzipper.ZIP_BZIP2, pyzipper.ZIP_LZMA)
_BAD_CONTENT: Any = (pyzipper.BadZipFile, zlib.error, isal_zlib.error, lzma.LZMAError)
_DAMAGE: Any = (*_BAD_CONTENT, EOFError, OSError, ValueError)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    with path.open("rb") as file:
        try:
            with pyzipper.AESZipFile(file) as archive:
                yield archive
        except NotImplementedError as error:
            raise DataError(f"The zip file uses {error}, which cannot be read.") from None
        except _DAMAGE as error:
            if getattr(error, "errno", None) not in (None, errno.EINVAL):  # the disk is at fault, not the archive
                raise
            raise damaged("zip") from None


def is_locked(path: Path) -> bool:
    with _opened(path) as archive:
        return any(entry.flag_bits & _ENCRYPTED for entry in archive.infolist())


def chosen(path: Path, member: str | None, allowance: Allowance) -> list[str]:
    """The names of the files that are to be read."""
    with _opened(path) as archive:
        entries = [entry for entry in archive.infolist() if not entry.is_dir() and not _is_clutter(entry.filename)]
    names = in_order(entry.filename for entry in entries)
    if not names:
        raise DataError("The zip file holds no files.")
    if member is None and len(names) > 1:
        hint = f"Set `member` to one of them, or to a pattern such as '*.csv'. {did_you_mean('', names)}"
        raise DataError(f"The zip file holds {len(names):,} files.", hint)
    found = names if member is None else _matching(member, names)
    if len(found) > MAX_MEMBERS:
        raise DataError(f"{len(found):,} files of the zip file would be read; the limit is {MAX_MEMBERS:,}.")
    if len(wanted := set(found)) < len(found):
        raise DataError("The zip file holds several files of the same name.")
    allowance.require(sum(entry.file_size for entry in entries if entry.filename in wanted))
    return found


def _is_clutter(name: str) -> bool:
    """What operating systems and editors add by themselves."""
    path = PurePosixPath(name)
    return "__MACOSX" in path.parts or path.name.startswith((".", "~$")) or path.name.lower() in _CLUTTER


def _matching(member: str, names: list[str]) -> list[str]:
    found = [name for name in names if name == member] or [name for name in names if fits(name, member)]
    if not found:
        raise DataError(f"The zip file holds no file {quoted(member)}.", did_you_mean(member, names))
    if len(found) > 1 and not is_pattern(member):
        raise DataError(f"The zip file holds {quoted(member)} more than once.", did_you_mean("", found))
    return found


def extract(path: Path, targets: dict[str, Path], keys: Keys, allowance: Allowance) -> None:
    with _opened(path) as archive:
        for name, target in targets.items():
            entry = archive.getinfo(name)
            if entry.compress_type not in _READABLE:
                raise DataError(f"{quoted(name)} is packed by a rare method, such as Deflate64.", "Unpack it first.")
            password = keys.needed_password().encode() if entry.flag_bits & _ENCRYPTED else None
            try:
                with archive.open(entry, pwd=password) as packed, allowance.writing(target) as sink:
                    if entry.compress_type == pyzipper.ZIP_DEFLATED:
                        packed._decompressor = isal_zlib.decompressobj(_RAW_DEFLATE)
                    sink.take(packed)
            except RuntimeError:
                raise wrong_password() from None
            except _BAD_CONTENT:
                if password:  # the older kind of encryption lets one wrong password in 256 get this far
                    raise DataError("The password is wrong, or the zip file is damaged.") from None
                raise


def pack(path: Path, target: Path, keys: Keys) -> None:
    encryption = pyzipper.WZ_AES if keys.password else None
    with pyzipper.AESZipFile(target, "w", encryption=encryption) as archive, path.open("rb") as plain:
        archive.setpassword(keys.password.encode() if keys.password else None)
        entry = archive.zipinfo_cls(path.name)  # with a fixed time, so that the same rows give the same bytes
        entry.compress_type, entry.file_size = pyzipper.ZIP_DEFLATED, path.stat().st_size
        entry.external_attr = 0o644 << 16
        try:
            with archive.open(entry, "w") as packed:
                # There is no public way to choose ISA-L, which is several times as fast as zlib.
                packed._compressor = isal_zlib.compressobj(wbits=_RAW_DEFLATE)
                shutil.copyfileobj(plain, packed, BLOCK)
        finally:
            archive._writing = False  # or a full disk would be reported as an entry that is still open
