"""Encrypting what must not be readable in the catalog, or in a file that leaves the server."""

from __future__ import annotations

import base64
import os

from cryptography.fernet import Fernet, InvalidToken

from siftwell.access import passwords
from siftwell.errors import SiftwellError, WorkflowError
from siftwell.home import kept_folder
from siftwell.storage import kept

_VARIABLE = "SIFTWELL_MASTER_KEY"
_HOW = f"Restore master.key in Siftwell's home or storage from a backup, or set {_VARIABLE} to its content."
_MARK = "siftwell-key-1"
_SALT_BYTES = 16


def seal(plain: bytes, *, first: bool) -> bytes:
    """Only for the `first` secret is a master key made, so that a lost one is not quietly replaced."""
    if first and not os.environ.get(_VARIABLE):
        kept().write_once(kept_folder() / "master.key", Fernet.generate_key())
    return _master().encrypt(plain)


def unseal(sealed: bytes) -> bytes:
    try:
        return _master().decrypt(sealed)
    except InvalidToken:
        raise SiftwellError("The master key is not the one that this key was stored with.", _HOW) from None


def _master() -> Fernet:
    try:
        return Fernet(os.environ.get(_VARIABLE) or kept().read(kept_folder() / "master.key") or b"")
    except (OSError, ValueError):
        raise SiftwellError("The master key is missing or damaged.", _HOW) from None


def lock(plain: bytes, passphrase: str) -> str:
    passwords.require_good(passphrase)
    salt = os.urandom(_SALT_BYTES)
    return f"{_MARK}:{salt.hex()}:{_from_passphrase(passphrase, salt).encrypt(plain).decode()}\n"


def unlock(locked: str, passphrase: str) -> bytes:
    try:
        mark, salt, token = locked.strip("\ufeff \r\n").split(":")
        if mark != _MARK or len(salt) != 2 * _SALT_BYTES:
            raise ValueError
        return _from_passphrase(passphrase, bytes.fromhex(salt)).decrypt(token)
    except ValueError:
        raise WorkflowError("This is not a key that Siftwell has exported.") from None
    except InvalidToken:
        raise WorkflowError("The passphrase is wrong, or the file is damaged.") from None


def _from_passphrase(passphrase: str, salt: bytes) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(passwords.derived_key(passphrase, salt)))
