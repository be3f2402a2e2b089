"""The lines of a text file as Arrow arrays, for formats whose cells stand at fixed positions."""

from __future__ import annotations

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from siftwell.errors import DataError, Place
from siftwell.formats.blocks import Blocks, in_parallel
from siftwell.formats.delimited.records import MAX_LINE

END_OF_FILE = "\x1a"  # old programs write it after the last line


def read_lines(blocks: Blocks, file: str) -> pa.ChunkedArray:
    lines = pa.chunked_array(list(in_parallel(partial(lines_of, blocks), blocks)), pa.string())
    require_short(pc.binary_length(lines), file)
    return lines


def require_short(lengths: pa.ChunkedArray, file: str) -> None:
    if (longest := pc.max(lengths).as_py() or 0) > MAX_LINE:
        place = Place(file, pc.index(lengths, longest).as_py() + 1)
        raise DataError(f"The line is longer than the limit of {MAX_LINE:,} characters.", data=place)


def lines_of(blocks: Blocks, block: bytes) -> pa.Array:
    """Those of one block, without their endings."""
    if not (block := block.rstrip(END_OF_FILE.encode())):
        return pa.array([], pa.string())
    if not block.isascii():
        blocks.require_valid(block)
    if b"\r" in block and block.count(b"\r") != block.count(b"\r\n"):
        block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    ends = np.flatnonzero(np.frombuffer(block, np.uint8)[:-1] == ord("\n")) + 1
    offsets = np.concatenate([[0], ends, [len(block)]]).astype(np.int32)
    lines = pa.StringArray.from_buffers(len(ends) + 1, pa.py_buffer(offsets), pa.py_buffer(block))
    return pc.ascii_rtrim(lines, "\r\n")


def are_filled(lines: pa.Array) -> pa.Array:
    return pc.and_not(pc.cast(pc.binary_length(lines), pa.bool_()), pc.ascii_is_space(lines))


def cut(lines: pa.Array, start: int, end: int | None, *, is_ascii: bool) -> pa.Array:
    """The characters from `start` up to `end`. Where each is one byte, they need not be counted."""
    if is_ascii:
        return pc.binary_slice(lines.view(pa.binary()), start, MAX_LINE if end is None else end).view(pa.string())
    return pc.utf8_slice_codeunits(lines, start, end)
