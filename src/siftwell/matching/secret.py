"""The key that makes this installation's ids its own."""

from __future__ import annotations

import os
import secrets
from contextlib import suppress
from tempfile import NamedTemporaryFile

from siftwell.errors import Place, SiftwellError
from siftwell.home import home

_BYTES = 32


def installation_key() -> bytes:
    path = home() / "installation.key"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        # Only its owner can read it. A link never replaces a file, so of two first runs one key stays.
        with NamedTemporaryFile(dir=path.parent) as file, suppress(FileExistsError):
            file.write(f"{secrets.token_hex(_BYTES)}\n".encode())
            file.flush()
            os.fsync(file.fileno())
            os.link(file.name, path)
    key = path.read_bytes().strip()
    if len(key) < _BYTES:
        raise SiftwellError("The installation's key is damaged.", "Restore it from a copy.", data=Place(str(path)))
    return key
