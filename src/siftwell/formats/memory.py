"""Tables that a library has read into memory, with the line that each row came from."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from siftwell.errors import DataError, Place
from siftwell.formats.reader import (
    Lines,
    Reader,
    ReadOptions,
    Remarks,
    Sample,
    Scanned,
    Tools,
    points_in_doubt,
    require_width,
)
from siftwell.sql.expr import Ref
from siftwell.sql.nodes import Scan
from siftwell.sql.relation import Role, Value
from siftwell.sql.tables import ArrowInput

SAMPLE_ROWS = 300


class Column(NamedTuple):
    """Numbers with a fraction come as PLAIN text, which keeps their digits and proves a decimal."""

    heading: str
    values: pa.Array | pa.ChunkedArray
    role: Role = Role.DECLARED


class Misfits(NamedTuple):
    """For each row, why it does not fit (nothing if it does) and its text."""

    problems: pa.Array | pa.ChunkedArray
    texts: pa.Array | pa.ChunkedArray


class MemoryReader(Reader):
    """`numbers` gives each row's line. If that is a function, it is called only when they are needed."""

    def __init__(
        self,
        file: str,
        columns: Sequence[Column],
        numbers: pa.Array | Callable[[], pa.Array],
        options: ReadOptions,
        tools: Tools,
        remarks: Remarks,
        misfits: Misfits | None = None,
    ) -> None:
        require_width(len(columns), Place(file))
        self.file, self.headings = file, [column.heading for column in columns]
        self._columns, self._given_numbers, self._tools, self._remarks = columns, numbers, tools, remarks
        self._misfits = misfits if options.keeps_rejects else None
        self._has_lines = options.keeps_rejects or not callable(numbers)
        if misfits and not options.keeps_rejects and misfits.problems.null_count < len(misfits.problems):
            row = pc.indices_nonzero(pc.is_valid(misfits.problems))[0].as_py()
            hint = "Correct it, or connect the source's `rejected` port."
            raise DataError(misfits.problems[row].as_py(), hint, data=Place(file, self._numbers[row].as_py()))
        cells = [column.values[:SAMPLE_ROWS].to_pylist() for column in columns]
        rows = [["" if cell is None else str(cell) for cell in row] for row in zip(*cells, strict=True)]
        typed_in = (is_text(column.values.type) and column.role is not Role.PLAIN for column in columns)
        doubt = points_in_doubt(compress(zip(*rows, strict=True), typed_in))
        self.sample = Sample(rows, len(columns[0].values) <= SAMPLE_ROWS, doubt)
        self._table = self._stored()

    @cached_property
    def _numbers(self) -> pa.Array:
        return self._given_numbers() if callable(self._given_numbers) else self._given_numbers

    def _stored(self) -> ArrowInput:
        arrays = [column.values for column in self._columns]
        if self._has_lines:
            arrays += [self._numbers, *reversed(self._misfits or ())]
        return ArrowInput.of(arrays)

    def keep_lines(self) -> None:
        self._has_lines = True
        self._table = self._stored()

    def scan(self) -> Scanned:
        types = {Ref(): type for _, type in self._tools.describe(self._table)}
        pairs = zip(types, self._columns, strict=False)
        cells = [Value(ref, types[ref], column.role) for ref, column in pairs]
        lines = Lines(*list(types)[len(cells) :]) if self._has_lines else None
        return Scanned(Scan(self._table, types, self._table.table.num_rows), cells, lines)

    def locate(self, column: int, value: str) -> Place:
        values = self._columns[column].values
        if not is_text(values.type):
            return Place(self.file)
        starts = pc.utf8_slice_codeunits(values.cast(pa.large_string()), 0, 1000)
        row = pc.index(pc.utf8_trim_whitespace(starts), value.strip()).as_py()
        return Place(self.file, self._numbers[row].as_py() if row >= 0 else None)

    def remarks(self) -> Remarks:
        return self._remarks


def counting(first: int, rows: int) -> pa.Array:
    return pa.arange(first, first + rows)


def is_text(type: pa.DataType) -> bool:
    return bool(pa.types.is_string(type) or pa.types.is_string_view(type))


def without_empty(texts: pa.Array) -> pa.Array:
    """An empty text is a missing value."""
    filled = pc.cast(pc.binary_length(texts), pa.bool_())
    if not filled.false_count:
        return texts
    if texts.offset or texts.null_count:
        return pc.if_else(filled, texts, pa.nulls(len(texts), texts.type))
    return pa.Array.from_buffers(texts.type, len(texts), [filled.buffers()[1], *texts.buffers()[1:]])  # no copy


@contextmanager
def without_collection() -> Iterator[None]:
    """Python's collector would walk through millions of cells again and again, and free none of them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
