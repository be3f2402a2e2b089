"""Writes a plain SAS data set (32-bit, little-endian, UTF-8) for tests and benchmarks. No library does."""

import struct
from pathlib import Path
from typing import NamedTuple

import numpy as np

_MAGIC = bytes(12) + bytes.fromhex("c2ea8160b31411cfbd92080009c7318c181f1011")
_HEADER, _PAGE = 1024, 65536
_PAGE_START = 24
_UTF_8 = 20


class Variable(NamedTuple):
    name: str
    values: np.ndarray  # floats, or bytes padded with blanks
    format: str = ""
    label: str = ""


def write_sas(path: Path, variables: list[Variable]) -> None:
    rows = np.rec.fromarrays([variable.values for variable in variables])
    per_page = (_PAGE - _PAGE_START) // rows.itemsize
    parts = [rows[start : start + per_page] for start in range(0, len(rows), per_page)]
    header = bytearray(_HEADER)
    header[:40] = _MAGIC + b'""\0""\1\2' + b"1"
    header[70] = _UTF_8
    header[84:164] = b"SAS FILE" + b"TABLE".ljust(64) + b"DATA    "
    header[196:224] = struct.pack("<3i8x8s", _HEADER, _PAGE, 1 + len(parts), b"9.0401M0")
    with path.open("wb") as file:
        file.write(header + _description(variables, len(rows), rows.itemsize))
        for part in parts:
            file.write((struct.pack("<16x3H2x", 0x100, len(part), 0) + part.tobytes()).ljust(_PAGE, b"\0"))


def _description(variables: list[Variable], rows: int, row_length: int) -> bytes:
    """The first page: pointers at its start, and the subheaders that they point to at its end."""
    texts = bytearray(8) + b" " * 28

    def text(value: str) -> bytes:
        reference = struct.pack("<3H", 0, len(texts), len(value.encode()))
        texts.extend(value.encode() + b" " * (-len(value.encode()) % 4))
        return reference

    def listing(signature: int, entries: bytes) -> bytes:
        return struct.pack("<iH6x", signature, len(entries) + 8) + entries + bytes(8)

    names, places, formats, offset = b"", b"", [], 0
    for variable in variables:
        width, kind = variable.values.itemsize, 1 if variable.values.dtype.kind == "f" else 2
        names += text(variable.name) + bytes(2)
        places += struct.pack("<2i2xBx", offset, width, kind)
        formats.append(struct.pack("<i30x6s6s6x", -1026, text(variable.format), text(variable.label)))
        offset += width
    texts[:2] = struct.pack("<H", len(texts))
    subheaders = [
        struct.pack("<4s16x2i8xi12xi424x", b"\xf7" * 4, row_length, rows, len(variables), _PAGE),
        struct.pack("<4si4x", b"\xf6" * 4, len(variables)),
        struct.pack("<i", -3) + texts + bytes(8),
        listing(-1, names),
        listing(-4, places),
        *formats,
    ]
    page, end = bytearray(_PAGE), _PAGE
    struct.pack_into("<3H", page, 16, 0, len(subheaders), len(subheaders))
    for number, subheader in enumerate(subheaders):
        end -= len(subheader)
        page[end : end + len(subheader)] = subheader
        struct.pack_into("<2i", page, _PAGE_START + 12 * number, end, len(subheader))
    return bytes(page)
