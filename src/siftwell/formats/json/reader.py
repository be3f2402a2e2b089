"""Reads JSON and JSON Lines. Every key that any record has is a column."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, count
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
from msgspec import Raw

from siftwell.errors import DataError, Place, counted, quoted
from siftwell.formats.blocks import Blocks, in_parallel
from siftwell.formats.delimited.records import MAX_LINE
from siftwell.formats.json.flat import Kinds, read_flat
from siftwell.formats.json.records import (
    TOO_DEEP,
    Records,
    find_records,
    may_repeat_keys,
    repeated_key,
    streamed_records,
    syntax_problem,
    utf8_content,
)
from siftwell.formats.json.stretches import Lined, Listed, Stretch, Texts
from siftwell.formats.json.values import Gathered, TooDeep, decoder, keys_of, values_under
from siftwell.formats.memory import MemoryReader, Misfits, without_collection
from siftwell.formats.reader import NoRecords, Reader, ReadOptions, Remarks, Tools, require_width

_BLOCK_ROWS = 1024  # so few that their objects stay in the processor's cache
_STRETCH_ROWS = 4 * _BLOCK_ROWS
_FAILURES = (msgspec.DecodeError, RecursionError, UnicodeDecodeError)


def open_json(path: Path, options: ReadOptions, tools: Tools) -> Reader:
    file = str(path)
    blocks, encoding = Blocks(path, options.encoding), None
    with without_collection():
        if options.skip_rows or options.footer_rows or not (records := streamed_records(blocks)):
            data, encoding = utf8_content(path, options)
            records = find_records(data, file, options)
        table = _Table(records, file, options)
        try:
            columns = [gathered.column(heading) for heading, gathered in table.gather()]
        except (TooDeep, RecursionError):
            raise DataError(TOO_DEEP, data=Place(file)) from None
    if not columns and not records.texts:
        raise NoRecords(Place(file), is_wrapper=bool(records.empty_lists))
    if not columns and not table.problems:
        raise DataError("The file has no records with keys, and so no columns.", data=Place(file))
    if not columns:
        raise DataError(table.problems[0], data=Place(file, records.lines()[0]))
    remarks = Remarks({"encoding": encoding or blocks.encoding}, table.empty_lines, records.notes)
    numbers = lambda: pa.array(records.lines()[table.rows], pa.int64())  # noqa: E731
    reader = MemoryReader(file, columns, numbers, options, tools, remarks, table.misfits())
    reader.sheet, reader.empty_lists = records.key, records.empty_lists
    return reader


def _all_decoded(texts: Texts) -> list[Any] | None:
    try:
        block = decoder.decode_lines(data := b"\n".join(texts))
        return block if len(block) == len(texts) and not may_repeat_keys(data, block) else None
    except _FAILURES:
        return None


class _Table:
    """Its rows are objects, arrays or single values, as the first one is."""

    def __init__(self, records: Records, file: str, options: ReadOptions) -> None:
        self._file, self._lines, self._stops = file, records.lines, not options.keeps_rejects
        self.problems: dict[int, str] = {}
        starts = (bytes(text).lstrip()[:1] for text in records.texts[:_BLOCK_ROWS])
        self._kind = next(({b"{": dict, b"[": list}[start] for start in starts if start in (b"{", b"[")), None)
        self._headings = records.headings or []
        first = 0
        if self._kind is list and not self._headings and isinstance(row := self._decoded(records.texts[0], 0), list):
            # A first row that holds anything but text is data.
            first = int(options.header and all(type(cell) is str for cell in row))
            self._headings = row if first else [""] * len(row)
        self.rows = slice(first, -options.footer_rows if options.footer_rows else None)
        self._records, self._count, self.empty_lines = records, 0, records.empty_lines
        self._shown: list[pa.Array] = []  # the text of each row, if it may be rejected

    def gather(self) -> list[tuple[str, Gathered]]:
        require_width(len(self._headings), Place(self._file))
        columns: dict[Any, Gathered] = {index: Gathered(0) for index in range(len(self._headings))}
        for stretch, arrays in self._stretches(columns):
            if arrays:
                for key, column in columns.items():
                    column.add_array(arrays[key] if key in arrays else pa.nulls(stretch.count))
            else:
                self._require_short(texts := stretch.texts)
                for first in range(0, len(texts), _BLOCK_ROWS):
                    self._add(columns, texts[first : first + _BLOCK_ROWS], self._count + first)
            self._count += stretch.count
            self.empty_lines += stretch.empty_lines
            if not self._stops:
                self._shown.append(
                    pa.array([bytes(text).decode(errors="replace") for text in stretch.texts], pa.string())
                )
            elif self.problems:
                break
        headings = self._headings if self._kind is list else columns
        return list(zip(headings, columns.values(), strict=True))

    def _stretches(self, columns: dict[Any, Gathered]) -> Iterator[tuple[Stretch, dict[str, pa.Array] | None]]:
        """Each with its values, if they are like those that the columns have had so far."""
        texts = self._records.texts[self.rows]
        yield Listed(texts[:_BLOCK_ROWS]), None

        def read(task: tuple[Texts | bytes, Kinds]) -> tuple[Stretch, dict[str, pa.Array] | None]:
            part, kinds = task
            stretch = Lined(part) if isinstance(part, bytes) else Listed(part)
            return stretch, read_flat(kinds, stretch)

        listed = (texts[start : start + _STRETCH_ROWS] for start in range(_BLOCK_ROWS, len(texts), _STRETCH_ROWS))
        parts: Iterator[Texts | bytes] = chain(listed, self._records.more)
        known = columns if self._kind is dict else {}
        yield from in_parallel(read, ((part, {key: one.kinds for key, one in known.items()}) for part in parts))

    def _add(self, columns: dict[Any, Gathered], texts: Texts, start: int) -> None:
        block = self._block(texts, start)
        if self._kind is dict:
            columns |= {key: Gathered(start) for key in keys_of(block) if key not in columns}
            require_width(len(columns), Place(self._file))
            for key, column in columns.items():
                column.add(values_under(key, block))
        elif self._kind is list:
            for column, values in zip(columns.values(), zip(*block, strict=True), strict=True):
                column.add(values)
        else:
            columns.setdefault("value", Gathered(0)).add(block)

    def _require_short(self, texts: Texts) -> None:
        if (longest := max(map(len, texts), default=0)) > MAX_LINE:
            line = self._lines()[self.rows][self._count + list(map(len, texts)).index(longest)]
            problem = f"The record is longer than the limit of {MAX_LINE:,} characters."
            raise DataError(problem, data=Place(self._file, line))

    def _block(self, texts: Texts, start: int) -> list[Any]:
        block = _all_decoded(texts) or [self._decoded(text, row) for row, text in enumerate(texts, start)]
        if self._kind is None:
            return block
        if set(map(type, block)) == {self._kind} and (
            self._kind is dict or {*map(len, block)} == {len(self._headings)}
        ):
            return block
        return list(map(self._fitted, block, texts, count(start)))

    def _decoded(self, text: bytes | Raw, row: int) -> Any:
        try:
            value = decoder.decode(text)
            if not (may_repeat_keys(bytes(text), value) and (problem := repeated_key(bytes(text)))):
                return value
        except _FAILURES as error:
            problem = syntax_problem(error, bytes(text))
        self.problems[row] = problem
        return None

    def _fitted(self, value: Any, text: bytes | Raw, row: int) -> Any:
        width = len(self._headings)
        if type(value) is not self._kind:
            shown = quoted(bytes(text).decode(errors="replace"), 40)
            self.problems.setdefault(row, f"{shown} is not {'an object' if self._kind is dict else 'an array'}.")
        elif self._kind is list and len(value) != width:
            self.problems[row] = f"The row has {counted(len(value), 'value')}, but the table has {width}."
        else:
            return value
        return {} if self._kind is dict else [None] * width

    def misfits(self) -> Misfits | None:
        if self._stops and not self.problems:
            return None
        problems = pa.array(map(self.problems.get, range(self._count)), pa.string())
        return Misfits(problems, pa.chunked_array(self._shown, pa.string()))
