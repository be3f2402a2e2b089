"""The content hash of files. It takes no Python time, so it can be under way while other things start."""

from __future__ import annotations

import hashlib
import os
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path

from siftwell.errors import DataError, Place

# After each block the thread waits its turn to run Python, so small ones would starve it.
_BLOCK = 16 << 20
_ahead: dict[Path, Hashing] = {}


def content_hash(*files: Path) -> str:
    """The SHA-256 of a file or, for several, of their sorted hashes."""
    hashes = []
    for path in files:
        digest = hashlib.sha256()
        with path.open("rb", buffering=0) as file:
            block = memoryview(bytearray(min(_BLOCK, path.stat().st_size + 1)))
            while size := file.readinto(block):
                digest.update(block[:size])
        hashes.append(digest.hexdigest())
    return combined(hashes)


def combined(hashes: Sequence[str]) -> str:
    return hashes[0] if len(hashes) == 1 else hashlib.sha256("".join(sorted(hashes)).encode()).hexdigest()


class Hashing:
    """The hash of files that must stay as they are from now until it is asked for."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = paths
        self._states = list(map(_state, paths))
        self._result: Future[str] | None = None

    @classmethod
    def of(cls, paths: Sequence[Path]) -> Hashing:
        return (_ahead.pop(paths[0], None) if len(paths) == 1 else None) or cls(paths)

    def start(self) -> None:
        if self._paths and not self._result:
            self._result = Future()
            threading.Thread(target=self._compute, args=[self._result], daemon=True).start()

    def _compute(self, result: Future[str]) -> None:
        try:
            result.set_result(content_hash(*self._paths))
        except Exception as error:
            result.set_exception(error)

    def result(self) -> str | None:
        found = self._result.result() if self._result else None
        for path, state in zip(self._paths, self._states, strict=True):
            if _state(path) != state:
                hint = "Load it once it is complete."
                raise DataError("The file changed while it was read.", hint, data=Place(str(path)))
        return found


def start_ahead(path: Path) -> None:
    """For a command that is about to load this file, and has its imports still to do."""
    if os.path.isfile(path):
        _ahead[path] = Hashing([path])
        _ahead[path].start()


def _state(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if os.path.isfile(path) else None
