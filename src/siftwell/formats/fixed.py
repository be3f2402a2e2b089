"""Fixed-width text, cut as a layout file says."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from siftwell.errors import DataError, Place, WorkflowError
from siftwell.formats.blocks import Blocks, in_parallel
from siftwell.formats.layout import Field, read_layout
from siftwell.formats.lines import are_filled, cut, lines_of, require_short
from siftwell.formats.memory import SAMPLE_ROWS, Column, MemoryReader, Misfits, without_empty
from siftwell.formats.reader import Annotation, Reader, ReadOptions, Remarks, Tools
from siftwell.sql.relation import Role, loosely

_COMPACT_DATE = re.compile(r"[12]\d{3}(?:0[1-9]|1[0-2])[0-3]\d")


def open_fixed_width(path: Path, options: ReadOptions, tools: Tools) -> Reader:
    if options.layout is None:
        raise WorkflowError("Fixed-width text needs a `layout`.")
    fields, blocks, file = read_layout(options.layout), Blocks(path, options.encoding), str(path)
    parts = list(in_parallel(partial(_cut_block, fields, blocks, options.keeps_rejects), blocks))
    if not parts:
        raise DataError("The file has no table.", data=Place(file))
    lengths, filled, *cells = map(pa.chunked_array, zip(*parts, strict=True))
    require_short(lengths, file)
    skipped = options.skip_rows or 0
    above = filled[:skipped].combine_chunks().true_count
    numbers = pc.add(pc.cast(pc.indices_nonzero(filled.combine_chunks()), pa.int64()), 1)[above:]
    if not len(numbers):
        after = f" after line {skipped}" if skipped else ""
        raise DataError(f"The file has no table{after}.", data=Place(file))
    remarks = Remarks({"encoding": blocks.encoding, "skip_rows": skipped}, len(filled) - skipped - len(numbers))
    first = int(options.skip_rows is None and _is_header([column[0].as_py() for column in cells], fields))
    if first:
        remarks.notes.append(f"Passed over line {numbers[0]}, which holds the names of the columns.")
    rows = slice(first, max(first, len(numbers) - (options.footer_rows or 0)))
    numbers = numbers[rows]
    *cells, rest, lines = (column[above:][rows] for column in cells)
    columns = [Column(field.name, values) for field, values in zip(fields, cells, strict=True)]
    columns = [c._replace(role=Role.LOADED) if f.family else c for f, c in zip(fields, columns, strict=True)]

    end, misfits = max(field.end for field in fields), None
    if len(rest) and rest[0].is_valid:  # the layout asks for only the first columns
        remarks.notes.append(f"The lines go on after position {end}, where the layout ends.")
    elif rest.null_count < len(rest):
        problem = f"The line goes on after position {end}, where the layout ends."
        misfits = Misfits(pc.if_else(pc.is_valid(rest), problem, None), lines)
    reader = MemoryReader(file, columns, numbers, options, tools, remarks, misfits)
    reader.annotations = list(map(_annotation, fields, cells))
    return reader


def _is_header(cells: Sequence[str | None], fields: Sequence[Field]) -> bool:
    """Each cell is its column's name, or as much of it as there is room for."""
    pairs = zip(cells, fields, strict=False)
    return all(loosely(cell or "") == loosely(field.name[: field.length]) for cell, field in pairs)


def _cut_block(fields: Sequence[Field], blocks: Blocks, keeps_lines: bool, block: bytes) -> list[pa.Array]:
    """Of every line, its length and whether it is filled. Of those that are, each field, the rest, and the line."""
    lines = lines_of(blocks, block)
    lengths, filled, is_ascii = pc.binary_length(lines), are_filled(lines), block.isascii()
    lines = lines.filter(filled) if filled.false_count else lines
    spans = [*((field.start - 1, field.end) for field in fields), (max(field.end for field in fields), None)]
    cells = [without_empty(pc.ascii_trim_whitespace(cut(lines, *span, is_ascii=is_ascii))) for span in spans]
    return [lengths, filled, *cells, lines if keeps_lines else pa.nulls(len(lines))]


def _annotation(field: Field, values: pa.ChunkedArray) -> Annotation:
    """Eight digits are a date only where a layout says so."""
    sample = values.drop_null()[:SAMPLE_ROWS].to_pylist() if field.family == "date" else []
    compact = 2 * sum(_COMPACT_DATE.fullmatch(cell) is not None for cell in sample) > len(sample)
    return Annotation(field.summary, field.tags, field.family, "%Y%m%d" if compact else None)
