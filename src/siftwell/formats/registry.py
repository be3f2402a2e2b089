"""Which code reads and writes each format."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

from siftwell.errors import DataError, Place, WorkflowError, quoted, unknown
from siftwell.formats.reader import Reader, ReadOptions, Tools, require_file
from siftwell.formats.writer import WriteOptions, Writing
from siftwell.sql.scope import Scope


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
    "json": Format((".json",), None, "json:write_json"),
    "jsonl": Format((".jsonl", ".ndjson"), None, "json:write_json_lines"),
}


def _format(path: Path, name: str | None) -> Format | None:
    if name and name not in FORMATS:
        raise unknown("format", name, FORMATS)
    by_ending = (format for format in FORMATS.values() if path.suffix.lower() in format.endings)
    return FORMATS[name] if name else next(by_ending, None)


def _load(reference: str) -> Callable[..., Any]:
    module, _, name = reference.partition(":")
    function: Callable[..., Any] = getattr(import_module(f"siftwell.formats.{module}"), name)
    return function


def open_file(path: Path, format_name: str | None, options: ReadOptions, tools: Tools) -> Reader:
    """A file with an unknown ending is taken for delimited text."""
    format = _format(path, format_name) or FORMATS["csv"]
    if format.reader is None:
        raise WorkflowError(f"A {format.endings[0]} file can be written, but not read.")
    try:
        require_file(path)
        reader: Reader = _load(format.reader)(path, options, tools)
    except OSError as error:
        raise DataError(f"The file cannot be read: {error.strerror}.", data=Place(str(path))) from None
    return reader


def prepare_writing(scope: Scope, path: Path, format_name: str | None, **options: Any) -> Writing:
    """Options that are None take the format's default."""
    format = _format(path, format_name)
    if format is None or format.writer is None:
        names = ", ".join(name for name, format in FORMATS.items() if format.writer)
        raise WorkflowError(f"{quoted(path.name)} is in no format that can be written.", f"The formats are {names}.")
    given = {name: value for name, value in options.items() if value is not None}
    writing: Writing = _load(format.writer)(scope, WriteOptions(**format.write_defaults | given))
    return writing
