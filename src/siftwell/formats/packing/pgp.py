"""OpenPGP, for keys or a password."""

from __future__ import annotations

import pickle
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pysequoia

from siftwell.errors import DataError, WorkflowError
from siftwell.formats.packing.keys import Keys, PasswordNeeded, damaged
from siftwell.formats.packing.limits import Sink

# The library only writes to a path, and cannot be interrupted. In a process of its own it can fill a pipe,
# and so be stopped at the limit on expansion. Secrets reach it through standard input.
_DECRYPT = """
import pickle, sys, pysequoia
path, key, password = pickle.load(sys.stdin.buffer)
try:
    decryptor = pysequoia.Tsk.from_bytes(key).decryptor(password) if key else None
    pysequoia.decrypt_file(path, "/dev/stdout", decryptor, passwords=[] if key else [password])
except RuntimeError as error:
    sys.exit(str(error).splitlines()[0][:500])
"""
_NOT_FOR_US = "No key to decrypt"


def unpack(path: Path, sink: Sink, keys: Keys) -> None:
    if keys.private_key is None and not keys.password:
        raise PasswordNeeded("The file is encrypted with OpenPGP, and neither a `key` nor a password is given.")
    for key, password in unlocked(keys.private_key, keys.password) if keys.private_key else [(None, keys.password)]:
        failure = _decrypt(path, sink, key, password)
        if failure is None:
            return
        if "Policy" in failure:
            raise DataError(f"The file is encrypted in a way that is no longer safe: {failure.strip()}.")
        if _NOT_FOR_US not in failure:
            raise damaged("OpenPGP")
    if keys.private_key:
        raise DataError("The file is not encrypted for this key.")
    raise DataError("The password is wrong, or the file is encrypted for a key.", "For a key, set `key` or --key.")


def _decrypt(path: Path, sink: Sink, key: bytes | None, password: str | None) -> str | None:
    """The reason, if it fails."""
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-P", "-c", _DECRYPT], stdin=pipe, stdout=pipe, stderr=pipe) as worker:
        assert worker.stdin and worker.stderr
        try:
            with worker.stdin:
                pickle.dump((str(path), key, password), worker.stdin)
            sink.take(worker.stdout)
        except BaseException:
            worker.kill()
            raise
        reason = worker.stderr.read().decode(errors="replace")
    return reason if worker.returncode else None


def unlocked(key_file: bytes, passphrase: str | None) -> list[tuple[bytes | None, str | None]]:
    """The keys in a file that can decrypt, each with its passphrase if it has one."""
    try:
        keys = pysequoia.Tsk.split_bytes(key_file)
    except RuntimeError:
        keys = []
    usable: list[tuple[bytes | None, str | None]] = []
    locked = False
    for key in keys:
        try:
            key.decryptor()
            usable.append((bytes(key), None))
        except RuntimeError as error:
            locked |= "is encrypted" in str(error)
            with suppress(RuntimeError):
                key.decryptor(passphrase)
                usable.append((bytes(key), passphrase))
    if usable:
        return usable
    if not locked:
        hint = "Export one with gpg --export-secret-keys."
        raise WorkflowError("The `key` is not a private OpenPGP key that can decrypt.", hint)
    if passphrase is None:
        raise PasswordNeeded("The key has a passphrase, and no password is given.")
    raise DataError("The password is not the passphrase of the key.")


def check_recipients(keys: Keys) -> list[pysequoia.Cert]:
    recipients = []
    for number, key_file in enumerate(keys.recipients, 1):
        try:
            found = pysequoia.Cert.split_bytes(key_file)
            pysequoia.encrypt(b"", found)
        except RuntimeError as error:
            problem = f"Recipient {number} is not a public OpenPGP key that can be encrypted for"
            raise WorkflowError(f"{problem}: {str(error).splitlines()[0]}.", "Export one with gpg --export.") from None
        recipients += found
    return recipients


def pack(path: Path, target: Path, keys: Keys) -> None:
    passwords = [keys.password] if keys.password else []
    try:
        pysequoia.encrypt_file(path, target, check_recipients(keys), passwords=passwords, armor=False)
    except RuntimeError as error:
        raise DataError(f"The file cannot be encrypted: {str(error).splitlines()[0]}.") from None
