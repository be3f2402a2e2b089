"""The key that makes this installation's ids its own."""

from __future__ import annotations

import secrets

from siftwell.errors import Place, SiftwellError
from siftwell.storage import kept

_BYTES = 32


def installation_key() -> bytes:
    storage = kept()
    path = storage.root / "installation.key"
    if (key := storage.read(path)) is None:
        storage.write_once(path, f"{secrets.token_hex(_BYTES)}\n".encode())
        key = storage.read(path) or b""
    key = key.strip()
    if len(key) < _BYTES:
        raise SiftwellError(
            "The installation's key is damaged.", "Restore it from a copy.", data=Place(storage.shown(path))
        )
    return key
