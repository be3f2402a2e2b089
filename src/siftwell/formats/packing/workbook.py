"""Excel workbooks with a password."""

from __future__ import annotations

from pathlib import Path

import msoffcrypto
from msoffcrypto.exceptions import DecryptionError, InvalidKeyError

from siftwell.errors import DataError
from siftwell.formats.packing.keys import Keys, PasswordNeeded, damaged, wrong_password
from siftwell.formats.packing.limits import Sink

_READ_ONLY = "VelvetSweatshop"  # with which Excel encrypts a workbook that is only protected against changes


def is_locked(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return bool(msoffcrypto.OfficeFile(file).is_encrypted())
    except Exception:  # the workbook's reader is better at saying what is wrong
        return False


def unpack(path: Path, sink: Sink, keys: Keys) -> None:
    with path.open("rb") as file:
        for password in filter(None, [keys.password, _READ_ONLY]):
            try:
                workbook = msoffcrypto.OfficeFile(file)
                is_xlsx = workbook.format == "ooxml"
                workbook.load_key(password=password, **({"verify_password": True} if is_xlsx else {}))
            except InvalidKeyError:
                continue
            except DecryptionError:
                raise DataError("The workbook is encrypted in a way that cannot be read.") from None
            except Exception:  # the library passes on whatever a broken structure causes
                raise damaged("Excel") from None
            try:
                workbook.decrypt(sink, **({"verify_integrity": True} if is_xlsx else {}))
            except DataError:
                raise
            except Exception:
                raise damaged("Excel") from None
            return
    raise wrong_password() if keys.password else PasswordNeeded()


def pack(path: Path, target: Path, keys: Keys) -> None:
    with path.open("rb") as plain, target.open("wb") as packed:
        msoffcrypto.OfficeFile(plain).encrypt(keys.needed_password(), packed)
