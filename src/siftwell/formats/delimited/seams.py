"""Where the engine cuts a file into pieces for its threads.

Each piece is as long as the longest line that it is told to expect. It guesses where a piece's first row
starts, and checks that guess for every piece but the last. There it can drop rows without a word, as it
can a line that is longer than a piece.
"""

from __future__ import annotations

import io
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import BinaryIO

from siftwell.formats.delimited.records import Dialect, records

PIECE_BYTES = 2 << 20
_TRIES = 32
_ROWS_AT_SEAM = 5


def safe_piece_bytes(path: Path, dialect: Dialect, width: int) -> int | None:
    """A size that puts the last seam among regular rows, if there is one and no line is nearly as long."""
    size, half = path.stat().st_size, PIECE_BYTES // 2
    if size <= PIECE_BYTES:
        return PIECE_BYTES
    with path.open("rb") as file:
        ending = "\r\n" if file.readline(half).endswith(b"\r\n") else "\n"
        for start in range(0, size, half):
            file.seek(start)
            if len(file.readline(half)) == half:
                return None
        regular = (
            n for n, seam in _choices(file, size, PIECE_BYTES) if _is_regular(file, seam, dialect, width, ending)
        )
        return next(regular, None)


def piece_bytes_of_copy(path: Path, longest_line: int) -> int:
    """For a file whose rows are all regular."""
    least = max(PIECE_BYTES, longest_line + 2)
    with path.open("rb") as file:
        return next((n for n, _ in _choices(file, path.stat().st_size, least)), least)


def _choices(file: BinaryIO, size: int, least: int) -> Iterator[tuple[int, int]]:
    """Sizes with their last seams, of which none is inside a line's ending."""
    for piece in islice(count(least, 67), _TRIES):
        seam = (size - 1) // piece * piece
        file.seek(max(0, seam - 1))
        if file.read(1) != b"\r":
            yield piece, seam


def _is_regular(file: BinaryIO, seam: int, dialect: Dialect, width: int, ending: str) -> bool:
    file.seek(start := max(0, seam - PIECE_BYTES // 2))
    before = file.read(seam - start)
    around = before[before.rfind(b"\n", 0, -2) + 1 :] + file.read(PIECE_BYTES // 2)
    lines = io.TextIOWrapper(io.BytesIO(around), "utf-8", errors="replace", newline="")
    return all(
        len(row.cells) == width and row.text[len(row.text.rstrip("\r\n")) :] in (ending, "")
        for row in islice(records(lines, dialect), _ROWS_AT_SEAM)
    )
