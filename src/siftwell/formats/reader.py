"""What the `source` step asks of a format."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from siftwell.access import confinement
from siftwell.errors import DataError, Place, did_you_mean
from siftwell.formats.packing.keys import Keys
from siftwell.sql.expr import Expr, call
from siftwell.sql.nodes import Node, Scan
from siftwell.sql.relation import Relation, SortKey, Value, unique_names
from siftwell.sql.tables import ArrowInput, ParquetFile
from siftwell.sql.types import Family, Type

MAX_COLUMNS = 5000
_CONTINENTAL = re.compile(r"-?(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?|\d\d?\.\d\d?\.\d{4}(?: [\d:]+)?")
_ONLY_CONTINENTAL = re.compile(r",\d\d?$|\..*[.,]")


@dataclass(frozen=True)
class ReadOptions:
    """What a workflow says about a file. None leaves a choice to detection."""

    encoding: str | None = None
    delimiter: str | None = None
    quote: str | None = None
    escape: str | None = None
    line_breaks: bool = True
    header: bool = True
    skip_rows: int | None = None
    subheader_rows: int | None = None
    footer_rows: int | None = None
    sheet: str | None = None
    layout: Path | None = None
    member: str | None = None
    keys: Keys = field(default_factory=Keys)
    declared: Sequence[str] = ()  # the names of columns, for files that have none without rows
    keeps_rejects: bool = False  # lines that do not fit are handed on instead of stopping the load


class NoRecords(DataError):
    """Of a format that names its columns only in its rows."""

    def __init__(self, data: Place, is_wrapper: bool = False) -> None:
        hint = "To read it as a table without rows, declare its columns under `types`."
        super().__init__("The file has no records, and so no columns.", hint, data=data)
        self.is_wrapper = is_wrapper  # and so might be one record after all


@dataclass(frozen=True)
class Tools:
    """What a run lends to a reader."""

    scratch_file: Callable[[], Path]
    describe: Callable[[ParquetFile | ArrowInput], list[tuple[str, Type]]]
    protect_scratch: Callable[[], None] = lambda: None  # have it cleared at once, even if the run is killed
    distributed: bool = False  # whether the run computes on Spark, so that large tables should stay out of this process
    join: Callable[[], None] = lambda: None  # makes the run known to the other machines of the installation
    hold: Callable[[str], None] | None = None  # then shares a lock of the catalog until the run is over


@dataclass(frozen=True)
class Lines:
    """Where each row stands in its file, and the reason if it does not fit there."""

    number: Expr
    text: Expr | None = None
    problem: Expr | None = None


@dataclass(frozen=True)
class Scanned:
    scan: Node
    cells: Sequence[Value]
    lines: Lines | None  # None until `keep_lines` is called, where they cost something
    order: tuple[SortKey, ...] = ()  # needed only if `scan` is no plain Scan
    file: Expr | None = None  # of each row, if there are several
    sheet: Expr | None = None

    @property
    def rows(self) -> Relation:
        return Relation(self.scan, {}, (SortKey(self.scan.position),) if isinstance(self.scan, Scan) else self.order)


@dataclass(frozen=True)
class Sample:
    """The first rows of a format that stores everything as text."""

    rows: Sequence[Sequence[str]]
    complete: bool
    doubt_points: bool = False


def points_in_doubt(columns: Iterable[Sequence[str]]) -> bool:
    """Whether cells show that the file may group thousands with points.

    They do with a decimal comma, a date such as 25.04.2019, or 1.200 beside 5: as decimals, those
    would be 1.2 beside 5, or else 1.200 beside 5.000.
    """
    for cells in columns:
        filled = [cell.strip() for cell in cells if cell.strip()]
        if filled and all(map(_CONTINENTAL.fullmatch, filled)):
            whole = ["." not in cell and "," not in cell for cell in filled]
            padded = any(whole) and any("." in cell and cell.endswith("0") for cell in filled)
            if padded or any(map(_ONLY_CONTINENTAL.search, filled)):
                return True
    return False


@dataclass
class Remarks:
    """How the file was understood, for the run's summary."""

    detected: dict[str, str | int] = field(default_factory=dict)
    empty_lines: int = 0
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Annotation:
    """What a file, or its layout, says about a column."""

    summary: str = ""
    tags: tuple[str, ...] = ()
    family: Family | None = None  # the column is converted to this, unless the workflow gives it a type
    date_format: str | None = None


class Reader(ABC):
    """An opened table. Opening reads only its start and writes nothing.

    The path that a reader is given may be an unpacked copy. `file` is then set to the original's name
    once it is open, so whatever is said later must take the name from there.
    """

    file: str  # as messages name it
    content: Path | None = None  # the file itself, or its unpacked copy
    content_hash: Callable[[], str] | None = None  # if `content` may be only an excerpt
    headings: Sequence[str]  # as written: they may be empty or repeated
    sample: Sample | None = None  # None if the format has types of its own
    sheet: str | None = None  # of a workbook, the one that is read
    empty_lists: Sequence[str] = ()  # of a lone JSON object: the keys under which its kin may have their records
    annotations: Sequence[Annotation] = ()  # one for each heading, or none at all
    position: Mapping[str, Any] | None = None  # for a dataset's source: how far it has been read, as JSON

    @abstractmethod
    def scan(self) -> Scanned: ...

    @property
    def parts(self) -> Sequence[Reader]:
        """The tables that this one is put together from."""
        return [self]

    def keep_lines(self) -> None:
        """From now on, give `Scanned.lines`."""
        raise NotImplementedError

    def first_line(self, rows: int) -> int | None:
        """The line of the first of these rows, all of the table, if each of the others is on the next. It is quick."""
        return None

    def locate(self, column: int, value: str) -> Place:
        """The first line with this value in this column. It may be slow."""
        return Place(self.file)

    def remarks(self) -> Remarks:
        """Called once the rows have been read."""
        return Remarks()


def column_names(headings: Sequence[str]) -> list[str]:
    """An empty heading becomes `column_N`, and a repeated one gets `_2`, `_3`, ..."""
    written = unique_names(heading for heading in headings if heading.strip())
    invented = [f"column_{index + 1}" for index, heading in enumerate(headings) if not heading.strip()]
    rest = iter(unique_names([*written, *invented])[len(written) :])
    kept = iter(written)
    return [next(kept if heading.strip() else rest) for heading in headings]


def as_line(cells: Sequence[Expr], delimiter: str = ",") -> Expr:
    return call("concat_ws", delimiter, *(call("coalesce", cell, "") for cell in cells))


def require_file(path: Path) -> None:
    place = Place(str(path))
    if path.is_file():
        if path.stat().st_size == 0:
            raise DataError("The file is empty.", data=Place(str(path), 1))
    elif path.exists():
        raise DataError("This is not an ordinary file.", data=place)
    else:
        names = [other.name for other in path.parent.iterdir()] if path.parent.is_dir() else []
        hint = did_you_mean(path.name, names)
        otherwise = "Upload it under Files." if confinement.current() else None
        raise DataError("The file does not exist.", hint if hint.startswith("Did") else otherwise, data=place)


def require_width(width: int, place: Place) -> None:
    if width > MAX_COLUMNS:
        raise DataError(f"The table has {width:,} columns; the limit is {MAX_COLUMNS:,}.", data=place)
