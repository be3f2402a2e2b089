"""Fixed-width text, cut as a layout file says."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from siftwell.errors import DataError, Place, WorkflowError
from siftwell.formats.blocks import BLOCK_BYTES, Blocks, in_parallel
from siftwell.formats.delimited.body import open_text
from siftwell.formats.headers import RULE
from siftwell.formats.layout import Field, read_layout
from siftwell.formats.lines import END_OF_FILE, are_filled, cut, lines_of, require_short
from siftwell.formats.memory import SAMPLE_ROWS, Column, MemoryReader, Misfits, without_empty
from siftwell.formats.reader import Annotation, Reader, ReadOptions, Remarks, Tools
from siftwell.sql.relation import Role, loosely

_COMPACT_DATE = re.compile(r"[12]\d{3}(?:0[1-9]|1[0-2])[0-3]\d")
_TABS = "The line has tabs in place of spaces, so its positions are not known."
_SURE_ROWS = 10  # so many do not have one length by chance


def open_fixed_width(path: Path, options: ReadOptions, tools: Tools) -> Reader:
    if options.layout is None:
        raise WorkflowError("Fixed-width text needs a `layout`.")
    fields, file = read_layout(options.layout), str(path)
    cutter = _Cutter(path, Blocks(path, options.encoding), fields, options)
    table = cutter.table()
    if table.is_padded_to_bytes(cutter.end):
        table = replace(cutter, by_bytes=True).table()
        table.remarks.notes.append("Counted positions in bytes, since only then do all lines have one length.")
    pairs = zip(fields, table.cells, strict=True)
    columns = [Column(field.name, cells, Role.LOADED if field.family else Role.DECLARED) for field, cells in pairs]

    problems = [pc.if_else(table.tabbed, _TABS, None)] if pc.any(table.tabbed).as_py() else []
    going_on = len(table.rest) - table.rest.null_count
    if going_on >= min(2, len(table.rest)) > 0 and table.rest[0].is_valid:  # the layout asks for the first columns
        table.remarks.notes.append(f"The lines go on after position {cutter.end}, where the layout ends.")
    elif going_on:
        problem = f"The line goes on after position {cutter.end}, where the layout ends."
        problems.append(pc.if_else(pc.is_valid(table.rest), problem, None))
    misfits = Misfits(pc.coalesce(*problems), table.lines) if problems else None
    reader = MemoryReader(file, columns, table.numbers, options, tools, table.remarks, misfits)
    reader.annotations = list(map(_annotation, fields, table.cells))
    return reader


@dataclass
class _Table:
    remarks: Remarks
    numbers: pa.Array
    sizes: pa.ChunkedArray  # of each line in bytes
    widths: pa.ChunkedArray  # and in characters
    padded: pa.ChunkedArray
    tabbed: pa.ChunkedArray
    lines: pa.ChunkedArray  # only if they may be rejected
    rest: pa.ChunkedArray  # what stands after the layout's end
    cells: list[pa.ChunkedArray]

    def is_padded_to_bytes(self, end: int) -> bool:
        """Many programs fill a field up to so many bytes, of which an accented letter takes two."""
        if self.remarks.detected["encoding"] != "utf-8" or not len(self.sizes):
            return False
        sizes, widths = (set(pc.min_max(lengths).as_py().values()) for lengths in (self.sizes, self.widths))
        is_sure = len(self.sizes) >= _SURE_ROWS or pc.any(self.padded).as_py()
        return len(sizes) == 1 and is_sure and (len(widths) > 1 or sizes == {end} != widths)


@dataclass(frozen=True)
class _Cutter:
    path: Path
    blocks: Blocks
    fields: Sequence[Field]
    options: ReadOptions
    by_bytes: bool = False

    @property
    def end(self) -> int:
        return max(field.end for field in self.fields)

    def table(self) -> _Table:
        file, skipped = str(self.path), self.options.skip_rows or 0
        parts = list(in_parallel(self._cut, self._with_line_breaks()))
        sizes, filled, *columns = map(pa.chunked_array, zip(*parts, strict=True))
        require_short(sizes, file)
        above = filled[:skipped].combine_chunks().true_count
        numbers = pc.add(pc.cast(pc.indices_nonzero(filled.combine_chunks()), pa.int64()), 1)[above:]
        if not len(numbers):
            after = f" after line {skipped}" if skipped else ""
            raise DataError(f"The file has no table{after}.", data=Place(file))
        remarks = Remarks(
            {"encoding": self.blocks.encoding, "skip_rows": skipped}, len(filled) - skipped - len(numbers)
        )
        starts = zip(*(cells[:2].to_pylist() for cells in columns[-len(self.fields) :]), strict=True)
        if first := self._header_rows(list(starts)) if self.options.skip_rows is None else 0:
            rule = ", and the rule under it" * (first > 1)
            remarks.notes.append(f"Passed over line {numbers[0]}, which holds the names of the columns{rule}.")
        rows = slice(first, max(first, len(numbers) - (self.options.footer_rows or 0)))
        sizes, widths, padded, tabbed, lines, rest, *cells = (column[above:][rows] for column in columns)
        return _Table(remarks, numbers[rows], sizes, widths, padded, tabbed, lines, rest, cells)

    def _header_rows(self, rows: Sequence[Sequence[str | None]]) -> int:
        """In a header, each cell is its column's name, or as much of it as there is room for."""
        pairs = zip(rows[0], self.fields, strict=True)
        if any(loosely(cell or "") != loosely(field.name[: field.length]) for cell, field in pairs):
            return 0
        return 1 + any(RULE.fullmatch("".join(filter(None, row))) is not None for row in rows[1:])

    def _with_line_breaks(self) -> Iterable[bytes]:
        """A mainframe writes none: each record is as long as the layout."""
        blocks = iter(self.blocks)
        first = next(blocks, b"")
        if len(start := first.rstrip(b"\r\n\x1a")) <= self.end or b"\n" in start or b"\r" in start:
            return chain([first], blocks)
        if first.endswith((b"\n", b"\r")) and (second := next(blocks, None)):
            return chain([first, second], blocks)
        return self._records() if len(start.decode(errors="ignore")) >= 2 * self.end else [first]

    def _records(self) -> Iterator[bytes]:
        end = self.end
        with open_text(self.path, self.blocks.encoding) as file:
            for text in iter(partial(file.read, (BLOCK_BYTES // end + 1) * end), ""):
                text = text.rstrip("\r\n" + END_OF_FILE)
                if len(text) % end or "\n" in text:
                    problem = f"The file has no line breaks, and its records are not {end} characters long each."
                    raise DataError(problem, "End the layout where a record ends.", data=Place(str(self.path)))
                yield "".join(text[start : start + end] + "\n" for start in range(0, len(text), end)).encode()

    def _cut(self, block: bytes) -> list[pa.Array]:
        """Of every line, its size and whether it is filled. Of those that are, the columns of a `_Table`."""
        lines, is_ascii = lines_of(self.blocks, block), block.isascii()
        all_sizes, filled = pc.binary_length(lines), are_filled(lines)
        lines = lines.filter(filled) if filled.false_count else lines
        sizes = pc.binary_length(lines)
        widths = sizes if is_ascii else pc.utf8_length(lines)
        tabbed = pa.repeat(False, len(lines))
        if b"\t" in block:
            tabbed = pc.and_(pc.match_substring(lines, "\t"), pc.less(widths, self.end))
        spans = [(self.end, None), *((field.start - 1, field.end) for field in self.fields)]
        cells = [cut(lines, *span, is_ascii=is_ascii or self.by_bytes) for span in spans]
        if self.by_bytes:
            self._require_whole_characters(cells)
        kept = lines if self.options.keeps_rejects else pa.nulls(len(lines), pa.string())
        trimmed = (without_empty(pc.ascii_trim_whitespace(texts)) for texts in cells)
        return [all_sizes, filled, sizes, widths, pc.ends_with(lines, " "), tabbed, kept, *trimmed]

    def _require_whole_characters(self, cells: Sequence[pa.Array]) -> None:
        try:
            for texts in cells:
                texts.validate(full=True)
        except pa.ArrowInvalid:
            problem = "The lines have one length only in bytes, but the layout then cuts through a character."
            raise DataError(problem, "Check the layout's positions.", data=Place(str(self.path))) from None


def _annotation(field: Field, values: pa.ChunkedArray) -> Annotation:
    """Eight digits are a date only where a layout says so."""
    sample = values.drop_null()[:SAMPLE_ROWS].to_pylist() if field.family == "date" else []
    compact = 2 * sum(_COMPACT_DATE.fullmatch(cell) is not None for cell in sample) > len(sample)
    return Annotation(field.summary, field.tags, field.family, "%Y%m%d" if compact else None)
