"""Records that follow each other, as one text or as a text for each."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from msgspec import Raw

Texts: TypeAlias = Sequence[bytes | Raw]


def lines_in(data: bytes) -> list[bytes]:
    lines = data.split(b"\n") if b"\n" in data else data.split(b"\r")
    return lines if lines[-1] else lines[:-1]


class Listed:
    empty_lines = 0

    def __init__(self, texts: Texts) -> None:
        self.texts, self.count = texts, len(texts)

    @property
    def data(self) -> bytes:
        return b"\n".join(self.texts)


class Lined:
    """A block of a file with a record on each line. It is split only if it must be."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        codes = np.frombuffer(data, np.uint8)
        starts = codes[np.flatnonzero(codes[:-1] == ord("\n")) + 1]
        self.count, self.empty_lines = len(starts) + 1, 0
        if not (len(starts) and codes[0] == ord("{") and (starts == ord("{")).all()):
            self.count = len(self.texts)
            self.empty_lines = len(lines_in(data)) - self.count

    @property
    def texts(self) -> Texts:
        return list(filter(bytes.strip, lines_in(self.data)))


Stretch: TypeAlias = Listed | Lined
