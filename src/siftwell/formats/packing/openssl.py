"""The format of `openssl enc -aes-256-cbc -pbkdf2`. Files made without -pbkdf2 are read too."""

from __future__ import annotations

import hashlib
import os
import re
from pathlib import Path
from typing import TypeAlias

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from siftwell.errors import DataError
from siftwell.formats.packing.keys import Keys, damaged
from siftwell.formats.packing.limits import BLOCK, Sink

_Derived: TypeAlias = tuple[bytes, bytes]  # a key and an initial vector

_SALTED = b"Salted__"
_SALTED_IN_BASE64 = b"U2FsdGVkX1"
_SALT_BYTES, _AES_BYTES = 8, 16
_ITERATIONS = 10_000  # what openssl assumes, since the file does not say
_START_BYTES = 4096
_BINARY_START = re.compile(rb"\x1f\x8b\x08|PK\x03\x04|PAR1|\xd0\xcf\x11|\xff\xfe|\xfe\xff|AES\x02|Salted|..?\0\0", re.S)
_CONTROLS = set(range(1, 32)) - set(b"\t\n\r\f\x1a")


def _derive(password: bytes, salt: bytes, keys: Keys) -> _Derived:
    material = hashlib.pbkdf2_hmac("sha256", password, salt, keys.iterations or _ITERATIONS, 48)
    return material[:32], material[32:]


def _derive_the_old_way(password: bytes, salt: bytes) -> _Derived:
    key = hashlib.sha256(password + salt).digest()
    return key, hashlib.sha256(key + password + salt).digest()[:_AES_BYTES]


def _cipher(key: bytes, vector: bytes) -> Cipher[modes.CBC]:
    return Cipher(algorithms.AES(key), modes.CBC(vector))


def unpack(path: Path, sink: Sink, keys: Keys) -> None:
    password = keys.needed_password().encode()
    with path.open("rb") as packed:
        if packed.peek().startswith(_SALTED_IN_BASE64):
            raise DataError("The file is in Base64, as openssl's -a writes it.", "Decode it first: openssl base64 -d.")
        header = packed.read(len(_SALTED) + _SALT_BYTES)
        salt, first = (header[len(_SALTED) :], len(header)) if header.startswith(_SALTED) else (keys.salt or b"", 0)
        size = path.stat().st_size - first
        if size <= 0 or size % _AES_BYTES:
            raise damaged("AES")
        packed.seek(first)
        start = packed.read(_START_BYTES)
        packed.seek(first + max(0, size - 2 * _AES_BYTES))
        end = packed.read()
        candidates = [_derive(password, salt, keys), _derive_the_old_way(password, salt)]
        derived, padding = _choose(candidates, start, end)
        packed.seek(first)
        decryptor, left = _cipher(*derived).decryptor(), size - padding
        while block := packed.read(BLOCK):
            sink.write(decryptor.update(block)[:left])
            left = max(0, left - len(block))


def _choose(candidates: list[_Derived], start: bytes, end: bytes) -> tuple[_Derived, int]:
    """The key that opens the file, and the length of the padding.

    The format has no checksum, and one wrong key in 256 gives valid padding. So the start must not be noise either.
    """
    for key, vector in candidates:
        last = _cipher(key, vector).decryptor().update(end)
        plain = _cipher(key, vector).decryptor().update(start)
        padded = 0 < last[-1] <= _AES_BYTES and last.endswith(last[-1:] * last[-1])
        if padded and (last[-1] > 3 or _BINARY_START.match(plain) or len(set(plain) & _CONTROLS) <= 2):
            return (key, vector), last[-1]
    hint = "If it was made with openssl's -S or -iter, set `salt` or `iterations`."
    raise DataError("The password is wrong, or the file is cut off.", hint)


def pack(path: Path, target: Path, keys: Keys) -> None:
    salt = keys.salt or os.urandom(_SALT_BYTES)
    encryptor = _cipher(*_derive(keys.needed_password().encode(), salt, keys)).encryptor()
    with path.open("rb") as plain, target.open("wb") as packed:
        if keys.salt is None:  # as in OpenSSL 3, a salt that was agreed on is not written
            packed.write(_SALTED + salt)
        while block := plain.read(BLOCK):
            packed.write(encryptor.update(block))
        padding = _AES_BYTES - plain.tell() % _AES_BYTES
        packed.write(encryptor.update(bytes([padding]) * padding) + encryptor.finalize())
