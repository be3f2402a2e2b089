"""Which code reads and writes each format."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

from siftwell.errors import DataError, Place, unknown
from siftwell.formats.packing.layers import inner_name
from siftwell.formats.reader import ReadOptions


@dataclass(frozen=True)
class Format:
    """`reader` and `writer` are `module:function` below this package, imported when first used."""

    endings: tuple[str, ...]
    reader: str | None = None
    writer: str | None = None
    write_defaults: dict[str, Any] = field(default_factory=dict)


def _delimited(*endings: str, delimiter: str) -> Format:
    return Format(
        endings, "delimited.reader:DelimitedReader", "delimited.writer:write_delimited", {"delimiter": delimiter}
    )


FORMATS = {
    "csv": _delimited(".csv", ".txt", delimiter=","),
    "tsv": _delimited(".tsv", ".tab", delimiter="\t"),
    "psv": _delimited(".psv", delimiter="|"),
    "parquet": Format((".parquet", ".pq"), "typed:open_parquet", "typed:write_parquet"),
    "json": Format((".json",), "json.reader:open_json", "json.writer:write_json"),
    "jsonl": Format((".jsonl", ".ndjson"), "json.reader:open_json", "json.writer:write_json_lines"),
    "xlsx": Format((".xlsx",), "excel.reader:open_workbook", "excel.writer:write_xlsx"),
    "xls": Format((".xls",), "excel.reader:open_workbook", "excel.writer:write_xls"),
    "sas7bdat": Format((".sas7bdat",), "sas:open_sas"),
    "fixed": Format((), "fixed:open_fixed_width"),
    "metro2": Format((".metro2",), "metro2.reader:open_metro2"),
}

# How a format's files start, where no other's do. The first that matches counts.
_SIGNATURES = {
    "xlsx": rb"PK\x03\x04",
    "xls": rb"\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1[\x00-\x08\x15-\x1f]",
    "sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
    "metro2": rb"(?:\xef\xbb\xbf)?(?:\d{4}|[\x00-\x7f].\x00\x00){1,2}HEADER[^,;|\t\n]{60}",
}
_OTHER_ARCHIVES = {
    "tar": rb".{257}ustar[\x00 ]",
    "bzip2": rb"BZh\d1AY&SY",
    "xz": rb"\xfd7zXZ",
    "Zstandard": rb"\x28\xb5\x2f\xfd",
    "7-Zip": rb"7z\xbc\xaf",
    "RAR": rb"Rar!\x1a",
}
_NO_TABLES = {
    "a PDF document": rb"%PDF-\d",
    "XML": rb"(?:\xef\xbb\xbf)?<\?xml ",
    "a web page": rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)[ >]",
}
_JSON_START = rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:'
_START_BYTES = 512


def format_of(path: Path, name: str | None, options: ReadOptions | None = None) -> Format | None:
    """The format that is named, or else that of the ending. With `options`, for reading, the content comes first."""
    if name and name not in FORMATS:
        raise unknown("format", name, FORMATS)
    by_ending = next((name for name, format in FORMATS.items() if path.suffix.lower() in format.endings), None)
    name = name or (_for_reading(path, by_ending, options) if options else by_ending)
    return FORMATS[name] if name else None


def why_gathered(file: str, name: str | None, encoding: str | None, *, writing: bool) -> str | None:
    """Why Spark's executors cannot share out a file, as far as its name and settings tell."""
    verb = "written" if writing else "read"
    if inner_name(file) != file:
        return f"a packed or encrypted file is {verb} by one process"
    if encoding and codecs.lookup(encoding).name not in ("utf-8", "" if writing else "utf-8-sig"):
        return f"text in {encoding} is converted by one process"
    ending = Path(file).suffix.lower()
    name = name or next((name for name, format in FORMATS.items() if ending in format.endings), "csv")
    in_pieces = ("csv", "tsv", "psv", "parquet", *(("json", "jsonl") if writing else ()))
    return None if name in in_pieces else f"the format {name} is {verb} by one process"


def _for_reading(path: Path, by_ending: str | None, options: ReadOptions) -> str | None:
    if options.layout:
        return "fixed"
    start = b""
    with suppress(OSError):  # whoever opens the file reports that
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(_START_BYTES)
    if signed := next((name for name, pattern in _SIGNATURES.items() if re.match(pattern, start, re.DOTALL)), None):
        return signed
    if kind := next((kind for kind, pattern in _OTHER_ARCHIVES.items() if re.match(pattern, start, re.DOTALL)), None):
        hint = "Unpack it first, or have it sent as .zip or .gz."
        raise DataError(f"The file is packed with {kind}, which is not read.", hint, data=Place(str(path)))
    kind = next((kind for kind, pattern in _NO_TABLES.items() if re.match(pattern, start)), None)
    if kind and by_ending not in ("xlsx", "xls"):
        hint = "Have the table sent in another format, or set `format: csv` to read the lines as text."
        raise DataError(f"The file is {kind}, which is not read.", hint, data=Place(str(path)))
    if by_ending in (None, "csv") and not options.delimiter and re.match(_JSON_START, start):
        return "json"
    # Many programs give delimited text a workbook's ending. Those that do so with HTML or XML get its reader's error.
    is_text = start.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0" not in start
    if by_ending in ("xlsx", "xls") and is_text and not is_markup(start):
        return "csv"
    return by_ending


def is_markup(start: bytes) -> bool:
    return start.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith((b"<", b"MIME-Version"))


def load(reference: str) -> Callable[..., Any]:
    module, _, name = reference.partition(":")
    function: Callable[..., Any] = getattr(import_module(f"siftwell.formats.{module}"), name)
    return function
