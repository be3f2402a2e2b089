"""Which code reads and writes each format."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

from siftwell.errors import unknown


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


def format_of(path: Path, name: str | None) -> Format | None:
    if name and name not in FORMATS:
        raise unknown("format", name, FORMATS)
    by_ending = (format for format in FORMATS.values() if path.suffix.lower() in format.endings)
    return FORMATS[name] if name else next(by_ending, None)


def load(reference: str) -> Callable[..., Any]:
    module, _, name = reference.partition(":")
    function: Callable[..., Any] = getattr(import_module(f"siftwell.formats.{module}"), name)
    return function
