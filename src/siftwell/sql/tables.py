"""The stored tables that an engine reads and writes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    import pyarrow


@dataclass(frozen=True)
class CsvText:
    """Regular delimited text in UTF-8. It is read strictly, as text, passing over empty lines."""

    path: Path
    delimiter: str
    quote: str
    escape: str
    header: bool
    max_line_bytes: int


@dataclass(frozen=True)
class CsvInput:
    """`text` is called only when the rows are needed, since it may have to write a regular copy.

    `refused` is called if the engine will not read the text; the run is then planned again.
    """

    text: Callable[[], CsvText]
    width: int
    refused: Callable[[str], None]


@dataclass(frozen=True)
class ParquetFile:
    path: Path


@dataclass(frozen=True, eq=False)
class ArrowInput:
    table: pyarrow.Table


@dataclass(frozen=True)
class CsvOutput:
    path: Path
    delimiter: str
    header: str  # the first line as it is to be written, or nothing


@dataclass(frozen=True)
class JsonOutput:
    path: Path
    lines: bool


Input: TypeAlias = CsvInput | ParquetFile | ArrowInput
Output: TypeAlias = CsvOutput | JsonOutput | ParquetFile
