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
    total = file.stat().st_size
    size = max(_PART_BYTES, -(-total // _MOST_PARTS))

    def one(start: int) -> T:
        with file.open("rb") as opened:
            opened.seek(start)
            return upload(start // size + 1, opened.read(size))

    with ThreadPoolExecutor(AT_ONCE) as threads:
        return list(threads.map(one, range(0, total, size)))
