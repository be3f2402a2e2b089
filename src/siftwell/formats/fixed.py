"""Fixed-width text, cut as a layout file says."""

from __future__ import annotations

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from siftwell.errors import DataError, Place, WorkflowError
from siftwell.formats.layout import Field, read_layout
from siftwell.formats.lines import cut, encoding_of, read_lines
from siftwell.formats.memory import SAMPLE_ROWS, Column, MemoryReader, Misfits, without_empty
from siftwell.formats.reader import Annotation, Reader, ReadOptions, Remarks, Tools
from siftwell.sql.relation import Role, loosely

_COMPACT_DATE = re.compile(r"[12]\d{3}(?:0[1-9]|1[0-2])[0-3]\d")


def open_fixed_width(path: Path, options: ReadOptions, tools: Tools) -> Reader:
    if options.layout is None:
        raise WorkflowError("Fixed-width text needs a `layout`.")
    fields, encoding = read_layout(options.layout), encoding_of(path, options)
    skipped = options.skip_rows or 0
    lines = read_lines(path, encoding)[skipped:]
    filled = pc.and_not(pc.cast(pc.binary_length(lines), pa.bool_()), pc.ascii_is_space(lines))
    numbers = pc.add(pc.cast(pc.indices_nonzero(filled), pa.int64()), skipped + 1)
    remarks = Remarks({"encoding": encoding, "skip_rows": skipped}, len(lines) - len(numbers))
    if not len(numbers):
        after = f" after line {skipped}" if skipped else ""
        raise DataError(f"The file has no table{after}.", data=Place(str(path)))
    lines = lines.filter(filled) if remarks.empty_lines else lines
    first = int(options.skip_rows is None and _is_header(lines[0].as_py(), fields))
    if first:
        remarks.notes.append(f"Passed over line {numbers[0]}, which holds the names of the columns.")
    rows = slice(first, max(first, len(lines) - (options.footer_rows or 0)))
    lines, numbers = lines[rows], numbers[rows]

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        blocks = list(pool.map(partial(_cells, fields), lines.chunks))
    *cells, rest = (pa.chunked_array([block[n] for block in blocks], pa.string()) for n in range(len(fields) + 1))
    columns = [Column(field.name, values) for field, values in zip(fields, cells, strict=True)]
    columns = [c._replace(role=Role.LOADED) if f.family else c for f, c in zip(fields, columns, strict=True)]

    end, misfits = max(field.end for field in fields), None
    if len(rest) and rest[0].is_valid:  # the layout asks for only the first columns
        remarks.notes.append(f"The lines go on after position {end}, where the layout ends.")
    elif rest.null_count < len(rest):
        problem = f"The line goes on after position {end}, where the layout ends."
        misfits = Misfits(pc.if_else(pc.is_valid(rest), problem, None), lines)
    reader = MemoryReader(str(path), columns, numbers, options, tools, remarks, misfits)
    reader.annotations = list(map(_annotation, fields, cells))
    return reader


def _is_header(line: str, fields: Sequence[Field]) -> bool:
    """Each cell is its column's name, or as much of it as there is room for."""
    cells = [loosely(line[field.start - 1 : field.end]) for field in fields]
    return all(cell == loosely(field.name[: field.length]) for cell, field in zip(cells, fields, strict=True))


def _cells(fields: Sequence[Field], lines: pa.Array) -> list[pa.Array]:
    """Each field without its padding, and then what is left of the lines."""
    is_ascii = bool(pc.all(pc.string_is_ascii(lines)).as_py())
    spans = [*((field.start - 1, field.end) for field in fields), (max(field.end for field in fields), None)]
    return [without_empty(pc.ascii_trim_whitespace(cut(lines, *span, is_ascii=is_ascii))) for span in spans]


def _annotation(field: Field, values: pa.ChunkedArray) -> Annotation:
    """Eight digits are a date only where a layout says so."""
    sample = values.drop_null()[:SAMPLE_ROWS].to_pylist() if field.family == "date" else []
    compact = 2 * sum(_COMPACT_DATE.fullmatch(cell) is not None for cell in sample) > len(sample)
    return Annotation(field.summary, field.tags, field.family, "%Y%m%d" if compact else None)
