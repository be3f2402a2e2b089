"""From a file's name and settings to its reader or writer."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from siftwell.errors import DataError, Place, WorkflowError, quoted
from siftwell.formats.reader import Reader, ReadOptions, Tools, require_file
from siftwell.formats.registry import FORMATS, format_of, load
from siftwell.formats.writer import WriteOptions, Writing
from siftwell.sql.scope import Scope


def open_file(path: Path, format_name: str | None, options: ReadOptions, tools: Tools) -> Reader:
    """A file with an unknown ending is taken for delimited text."""
    format = format_of(path, format_name) or FORMATS["csv"]
    if format.reader is None:
        raise WorkflowError(f"A {format.endings[0]} file can be written, but not read.")
    try:
        require_file(path)
        reader: Reader = load(format.reader)(path, options, tools)
    except OSError as error:
        raise DataError(f"The file cannot be read: {error.strerror}.", data=Place(str(path))) from None
    return reader


def prepare_writing(scope: Scope, path: Path, format_name: str | None, **options: Any) -> Writing:
    """Options that are None take the format's default."""
    format = format_of(path, format_name)
    if format is None or format.writer is None:
        names = ", ".join(name for name, format in FORMATS.items() if format.writer)
        raise WorkflowError(f"{quoted(path.name)} is in no format that can be written.", f"The formats are {names}.")
    given = {name: value for name, value in options.items() if value is not None}
    writing: Writing = load(format.writer)(scope, WriteOptions(**format.write_defaults | given))
    return writing
