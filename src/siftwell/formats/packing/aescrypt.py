"""The AES Crypt format, version 2: AES-256 with a random salt and a check of the whole file."""

from __future__ import annotations

from pathlib import Path

import pyAesCrypt

from siftwell.errors import DataError
from siftwell.formats.packing.keys import Keys, damaged, wrong_password
from siftwell.formats.packing.limits import BLOCK, Sink


def unpack(path: Path, sink: Sink, keys: Keys) -> None:
    try:
        with path.open("rb") as packed:
            pyAesCrypt.decryptStream(packed, sink, keys.needed_password(), BLOCK)
    except (ValueError, IndexError) as error:
        if "version 2" in str(error):
            raise DataError("Only version 2 of the AES Crypt format can be read.") from None
        raise (wrong_password() if "assword" in str(error) else damaged("AES")) from None


def pack(path: Path, target: Path, keys: Keys) -> None:
    try:
        with path.open("rb") as plain, target.open("wb") as packed:
            pyAesCrypt.encryptStream(plain, packed, keys.needed_password(), BLOCK)
    except ValueError:
        raise DataError("The password of an .aes file can have at most 1,024 characters.") from None
