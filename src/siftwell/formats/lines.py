"""The lines of a text file as Arrow arrays, for formats whose cells stand at fixed positions."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from siftwell.errors import DataError, Place
from siftwell.formats.delimited.body import detect_encoding, open_text
from siftwell.formats.delimited.records import MAX_LINE
from siftwell.formats.reader import ReadOptions

END_OF_FILE = "\x1a"  # old programs write it after the last line
_BLOCK = 1 << 22


def encoding_of(path: Path, options: ReadOptions) -> str:
    return options.encoding or detect_encoding(path, None)


def read_lines(path: Path, encoding: str) -> pa.ChunkedArray:
    """Every line, without its ending."""
    chunks: list[pa.Array] = []
    for block in _blocks(path, encoding):
        if "\r" in block:
            block = block.replace("\r\n", "\n").replace("\r", "\n")
        block = block.removesuffix("\n").rstrip(END_OF_FILE)
        chunks.append(pc.split_pattern(pa.array([block], pa.string()), "\n").flatten())
        if len(chunks[-1][-1].as_py()) > MAX_LINE:
            place = Place(str(path), sum(map(len, chunks)))
            raise DataError(f"The line is longer than the limit of {MAX_LINE:,} characters.", data=place)
    return pa.chunked_array(chunks, pa.string())


def _blocks(path: Path, encoding: str) -> Iterator[str]:
    with open_text(path, encoding) as file:
        while block := file.read(_BLOCK):
            yield block + file.readline(MAX_LINE + 1)


def cut(lines: pa.Array, start: int, end: int | None, *, is_ascii: bool) -> pa.Array:
    """The characters from `start` up to `end`. Where each is one byte, they need not be counted."""
    if is_ascii:
        return pc.binary_slice(lines.view(pa.binary()), start, MAX_LINE if end is None else end).view(pa.string())
    return pc.utf8_slice_codeunits(lines, start, end)
