"""gzip, through ISA-L, which is several times as fast as zlib."""

from __future__ import annotations

from pathlib import Path

from isal import igzip, isal_zlib

from siftwell.formats.packing.keys import Keys, damaged
from siftwell.formats.packing.limits import BLOCK, Sink

_GZIP = 31  # a header without name or time, so that the same rows give the same bytes


def unpack(path: Path, sink: Sink, keys: Keys) -> None:
    try:
        with igzip.IGzipFile(path, "rb") as packed:  # type: ignore[no-untyped-call]
            sink.take(packed)
    except (igzip.BadGzipFile, EOFError, isal_zlib.error):  # type: ignore[misc]
        raise damaged("gzip") from None


def pack(path: Path, target: Path, keys: Keys) -> None:
    compressor = isal_zlib.compressobj(wbits=_GZIP)
    with path.open("rb") as plain, target.open("wb") as packed:
        while block := plain.read(BLOCK):
            packed.write(compressor.compress(block))
        packed.write(compressor.flush())
