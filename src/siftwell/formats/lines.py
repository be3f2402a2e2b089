"""The lines of a text file as Arrow arrays, for formats whose cells stand at fixed positions."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from siftwell.errors import DataError, Place
from siftwell.formats.delimited.body import detect_encoding, open_text
from siftwell.formats.delimited.records import MAX_LINE
from siftwell.formats.reader import ReadOptions

END_OF_FILE = "\x1a"  # old programs write it after the last line
_BLOCK = 1 << 20


def encoding_of(path: Path, options: ReadOptions) -> str:
    return options.encoding or detect_encoding(path, None)


def read_lines(path: Path, encoding: str) -> pa.ChunkedArray:
    """Every line, without its ending."""
    with ThreadPoolExecutor(1) as beside:
        lines = pa.chunked_array(list(beside.map(_split, _blocks(path, encoding))), pa.string())
    lengths = pc.binary_length(lines)
    if (longest := pc.max(lengths).as_py() or 0) > MAX_LINE:
        place = Place(str(path), pc.index(lengths, longest).as_py() + 1)
        raise DataError(f"The line is longer than the limit of {MAX_LINE:,} characters.", data=place)
    return lines


def _blocks(path: Path, encoding: str) -> Iterator[bytes]:
    """Of whole lines in UTF-8, up to the first that is too long."""
    with open_text(path, encoding) as file:
        while block := file.read(_BLOCK):
            yield (block + (rest := file.readline(MAX_LINE + 1))).rstrip(END_OF_FILE).encode()
            if len(rest) > MAX_LINE:
                return


def _split(block: bytes) -> pa.Array:
    if b"\r" in block:
        block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    ends = np.flatnonzero(np.frombuffer(block, np.uint8)[:-1] == ord("\n")) + 1
    offsets = np.concatenate([[0], ends, [len(block)]]).astype(np.int32)
    return pc.ascii_rtrim(pa.StringArray.from_buffers(len(ends) + 1, pa.py_buffer(offsets), pa.py_buffer(block)), "\n")


def cut(lines: pa.Array, start: int, end: int | None, *, is_ascii: bool) -> pa.Array:
    """The characters from `start` up to `end`. Where each is one byte, they need not be counted."""
    if is_ascii:
        return pc.binary_slice(lines.view(pa.binary()), start, MAX_LINE if end is None else end).view(pa.string())
    return pc.utf8_slice_codeunits(lines, start, end)
