"""A text file in blocks of whole lines, so that it is never in memory at once and every core has work."""

from __future__ import annotations

import codecs
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

from siftwell.formats.delimited.body import detect_encoding, open_text
from siftwell.formats.delimited.records import MAX_LINE

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = min(os.cpu_count() or 1, 8)  # more would only wait for Python
BLOCK_BYTES = 1 << 21


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """As `map`, but it takes only a few items ahead of its results."""
    ahead: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(CORES) as pool:
        for item in items:
            ahead.append(pool.submit(work, item))
            if len(ahead) > 2 * CORES:
                yield ahead.popleft().result()
        yield from (future.result() for future in ahead)


class Blocks:
    """Each is UTF-8, and the last is the end of the file or the start of a line that is too long.

    A file that is UTF-8 already is passed on unchecked. `encoding` is final once all have been taken.
    """

    def __init__(self, path: Path, encoding: str | None) -> None:
        self._path, self._given = path, encoding
        self.encoding = encoding or "utf-8"

    def __iter__(self) -> Iterator[bytes]:
        rest = b""
        for piece in self._pieces():
            end = piece.rfind(b"\n") + 1 or piece.rfind(b"\r", 0, -1) + 1
            if end:
                yield rest + memoryview(piece)[:end]
            rest = piece[end:] if end else rest + piece
            if len(rest) > MAX_LINE + 4 * BLOCK_BYTES:  # it may start with a piece of shorter lines
                break
        if rest:
            yield rest

    def _pieces(self) -> Iterator[bytes]:
        plain = 0  # so many bytes at the start read alike in every character set that is detected
        with self._path.open("rb") as file:
            pieces = iter(partial(file.read, BLOCK_BYTES), b"")
            for piece in pieces:
                if self._given or not piece.isascii() or b"\0" in piece[:4]:
                    break
                plain += len(piece)
                yield piece
            else:
                return
            self.encoding = self._given or detect_encoding(self._path, None)
            if self.encoding == "utf-8":
                yield piece if plain else piece.removeprefix(codecs.BOM_UTF8)
                yield from pieces
                return
        with open_text(self._path, self.encoding) as text:
            for _ in range(plain // BLOCK_BYTES):
                text.read(BLOCK_BYTES)
            yield from map(str.encode, iter(partial(text.read, BLOCK_BYTES), ""))

    def require_valid(self, block: bytes) -> None:
        """The error names the line in the file."""
        with open_text(self._path, self.encoding):
            codecs.utf_8_decode(block, "strict", len(block) <= MAX_LINE)  # a longer one may end inside a character
