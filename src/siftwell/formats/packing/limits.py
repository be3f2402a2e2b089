"""How far a packed file may expand."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from siftwell.errors import DataError

MAX_LAYERS = 4
MAX_MEMBERS = 5000
MAX_RATIO = 200
ALWAYS_ALLOWED = 256 << 20  # bytes; a small, repetitive file packs a thousandfold
BLOCK = 1 << 20


class Allowance:
    """The bytes that may still be unpacked from one file, in all its layers and members together."""

    def __init__(self, packed_bytes: int) -> None:
        self._left = max(ALWAYS_ALLOWED, MAX_RATIO * packed_bytes)

    def require(self, size: int) -> None:
        if size > self._left:
            limit = f"{ALWAYS_ALLOWED >> 20} MB and to more than {MAX_RATIO} times its size"
            raise DataError(f"The file expands to more than {limit}.", "If you trust it, unpack it first.")

    def spend(self, size: int) -> None:
        self.require(size)
        self._left -= size

    @contextmanager
    def writing(self, path: Path) -> Iterator[Sink]:
        with path.open("wb") as file:
            yield Sink(file, self)


class Sink:
    """A file that takes no more than its allowance."""

    def __init__(self, file: IO[bytes], allowance: Allowance) -> None:
        self._file, self._allowance = file, allowance

    def write(self, data: bytes) -> None:
        self._allowance.spend(len(data))
        self._file.write(data)

    def take(self, source: Any) -> None:
        shutil.copyfileobj(source, self, BLOCK)
