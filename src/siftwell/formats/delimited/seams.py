"""Where the engine cuts a file into pieces for its threads.

Each piece is as long as the longest line that it is told to expect. It guesses where a piece's first row
starts, and checks that guess for every piece but the last. There it can drop rows without a word, as it
can a line that is longer than a piece.
"""

from __future__ import annotations

import io
from itertools import islice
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
        sizes = range(PIECE_BYTES, PIECE_BYTES + _TRIES * 67, 67)
        return next((n for n in sizes if _is_regular(file, (size - 1) // n * n, dialect, width, ending)), None)


def _is_regular(file: BinaryIO, seam: int, dialect: Dialect, width: int, ending: str) -> bool:
    file.seek(start := max(0, seam - PIECE_BYTES // 2))
    before = file.read(seam - start)
    if before.endswith(b"\r"):
        return False
    around = before[before.rfind(b"\n", 0, -2) + 1 :] + file.read(PIECE_BYTES // 2)
    lines = io.TextIOWrapper(io.BytesIO(around), "utf-8", errors="replace", newline="")
    return all(
        len(row.cells) == width and row.text[len(row.text.rstrip("\r\n")) :] in (ending, "")
        for row in islice(records(lines, dialect), _ROWS_AT_SEAM)
    )
