"""Object stores take a file in parts, which nobody sees until their list is committed."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

AT_ONCE = 4
_PART_BYTES = 16 << 20  # S3 wants at least 5 MiB in each but the last
_MOST_PARTS = 10_000  # S3's limit; Azure's is 50,000


def uploaded(file: Path, upload: Callable[[int, bytes], T]) -> list[T]:
    """What `upload` gives for each part. They count from 1, and an empty file has none."""

    def one(number: int, start: int, end: int) -> T:
        with file.open("rb") as opened:
            opened.seek(start)
            return upload(number, opened.read(end - start))

    return each(file.stat().st_size, one)


def each(total: int, send: Callable[[int, int, int], T]) -> list[T]:
    """What `send` gives for the number, the start and the end of each part of so many bytes."""
    size = max(_PART_BYTES, -(-total // _MOST_PARTS))

    def one(start: int) -> T:
        return send(start // size + 1, start, min(start + size, total))

    with ThreadPoolExecutor(AT_ONCE) as threads:
        return list(threads.map(one, range(0, total, size)))
