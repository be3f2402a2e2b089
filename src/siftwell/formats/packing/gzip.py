"""gzip, through ISA-L, which is several times as fast as zlib."""

from __future__ import annotations

import shutil
from pathlib import Path

from isal import igzip, igzip_threaded, isal_zlib

from siftwell.formats.packing.keys import Keys, damaged
from siftwell.formats.packing.limits import BLOCK, Sink


def unpack(path: Path, sink: Sink, keys: Keys) -> None:
    try:
        with igzip_threaded.open(path, "rb", block_size=BLOCK) as packed:  # type: ignore[no-untyped-call]
            sink.take(packed)
    except (igzip.BadGzipFile, EOFError, isal_zlib.error):  # type: ignore[misc]
        raise damaged("gzip") from None


def pack(path: Path, target: Path, keys: Keys) -> None:
    # The header has no name or time, and blocks are packed apart, so the same rows always give the same bytes.
    with path.open("rb") as plain, igzip_threaded.open(target, "wb", threads=-1) as packed:  # type: ignore[no-untyped-call]
        shutil.copyfileobj(plain, packed, BLOCK)
