"""From a file's name and settings to its reader or writer."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from siftwell.errors import DataError, Place, SiftwellError, WorkflowError, quoted
from siftwell.formats.packing.keys import Keys
from siftwell.formats.packing.layers import Packing, Plain, Unpacking, scratch_named
from siftwell.formats.patterns import is_pattern, matching, names_several
from siftwell.formats.reader import NoRecords, Reader, ReadOptions, Remarks, Tools, require_file
from siftwell.formats.registry import FORMATS, Format, format_of, load
from siftwell.formats.writer import WriteOptions, Writing
from siftwell.sql.scope import Scope

if TYPE_CHECKING:
    from siftwell.formats.distant import Distant


@dataclass(frozen=True)
class Fetched:
    """Files that are not where they came from. Messages and lineage name the originals."""

    name: str
    copies: Mapping[str, Path]  # by the name of the original
    several: bool = False  # whether `name` is a pattern
    position: Mapping[str, Any] | None = None  # as that of a reader
    distant: Mapping[str, Distant] = field(default_factory=dict)  # by name, those whose copies are yet to be made


def open_file(path: Path | Fetched, format_name: str | None, options: ReadOptions, tools: Tools) -> Reader:
    """The table in a file, packed or not, or in all the files that a pattern matches."""
    format_of(Path(), format_name)  # an unknown name is reported before anything is unpacked
    found = path if isinstance(path, Fetched) else Fetched(str(path), {})
    try:
        if isinstance(path, Path):
            found = Fetched(str(path), {str(file): file for file in matching(path)}, names_several(path))
        readers, empty = list[Reader](), list[NoRecords]()
        for name, file in found.copies.items():
            open_copy = partial(_open_copy, file, name, format_name, options, tools, empty)
            if distant := found.distant.get(name):
                from siftwell.formats.distant import open_distant

                readers += open_distant(distant, file, format_name, options, open_copy)
            else:
                readers += open_copy()
    except OSError as error:
        place = Place(str(error.filename or found.name))
        raise DataError(f"The file cannot be read: {error.strerror}.", data=place) from None
    readers, passed_over = _with_records(readers, empty, options)
    readers = readers or [_without_rows(found.name, options, tools)]
    reader = readers[0]
    if len(readers) > 1 or found.several or is_pattern(options.member or ""):
        from siftwell.formats.several import SeveralReader

        reader = SeveralReader(found.name, readers, passed_over)
    reader.position = found.position
    return reader


@contextmanager
def _named(copy: Path, name: str) -> Iterator[None]:
    try:
        yield
    except SiftwellError as error:
        error.message = error.message.replace(str(copy), name)
        if error.data and error.data.file.startswith(str(copy)):
            error.data = replace(error.data, file=name + error.data.file.removeprefix(str(copy)))
        raise


def _with_records(readers: list[Reader], empty: list[NoRecords], options: ReadOptions) -> tuple[list[Reader], int]:
    """And the number of the others. Only its kin can tell an object with an empty list from an empty delivery."""
    keys = {reader.sheet for reader in readers}
    for error in empty:
        if not (readers or options.declared) or (error.is_wrapper and None in keys):
            raise error
    kept = [reader for reader in readers if keys.isdisjoint(reader.empty_lists)]
    return kept, len(readers) - len(kept) + len(empty)


def _without_rows(name: str, options: ReadOptions, tools: Tools) -> Reader:
    import pyarrow

    from siftwell.formats.memory import Column, MemoryReader, counting

    columns = [Column(heading, pyarrow.array([], "string")) for heading in options.declared]
    return MemoryReader(name, columns, counting(1, 0), options, tools, Remarks())


def _open_copy(
    file: Path, name: str, format_name: str | None, options: ReadOptions, tools: Tools, empty: list[NoRecords]
) -> list[Reader]:
    with _named(file, name):
        require_file(file)
    readers = []
    for plain in Unpacking(file, name, options.keys, options.member, tools).files:
        try:
            readers += _open_plain(plain, format_name, options, tools)
        except NoRecords as error:
            empty.append(error)
    return readers


def _open_plain(file: Plain, format_name: str | None, options: ReadOptions, tools: Tools) -> list[Reader]:
    """A file with an unknown ending is taken for delimited text. A workbook may give several tables."""
    with _named(file.path, file.name):
        require_file(file.path)
        format = format_of(file.path, format_name, options) or FORMATS["csv"]
        if format.reader is None:
            raise WorkflowError(f"A {format.endings[0]} file can be written, but not read.")
        opened: Reader | list[Reader] = load(format.reader)(file.path, options, tools)
    readers = opened if isinstance(opened, list) else [opened]
    for reader in readers:
        reader.file, reader.content = file.name + reader.file.removeprefix(str(file.path)), file.path
    return readers


def prepare_writing(
    scope: Scope, path: Path, format_name: str | None, keys: Keys, tools: Tools, **options: Any
) -> Writing:
    """Options that are None take the format's default."""
    packing = Packing.of(path, keys, lambda name: ".xlsx" in _written_format(name, format_name, path).endings)
    format = _written_format(packing.names[0], format_name, path)
    given = {name: value for name, value in options.items() if value is not None}
    writing: Writing = load(str(format.writer))(scope, WriteOptions(**format.write_defaults | given))
    if not packing.layers:
        return writing

    @cache
    def plain() -> Path:
        """In the run's private folder, so that nothing but the packed file is ever beside the target."""
        if packing.encrypts:
            tools.protect_scratch()
        name = packing.names[0]
        return scratch_named(tools, name if Path(name).suffix else name + format.endings[0])

    def finish(staged: Path, rows: int) -> None:
        writing.finish(plain(), rows)
        packing.pack(plain(), staged, tools)

    return replace(writing, output=lambda staged: writing.output(plain()), finish=finish)


def _written_format(name: str, format_name: str | None, target: Path) -> Format:
    """`name` is that of the target without the endings of its layers. Inside a bare out.zip is CSV."""
    is_bare = name != target.name and not Path(name).suffix
    format = format_of(Path(name), format_name or ("csv" if is_bare else None))
    if format is None or format.writer is None:
        names = ", ".join(name for name, format in FORMATS.items() if format.writer)
        raise WorkflowError(f"{quoted(name)} is in no format that can be written.", f"The formats are {names}.")
    return format
