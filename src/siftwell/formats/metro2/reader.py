"""Reads Metro 2 as one row for each account, with its appended segments."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from siftwell.errors import DataError, Place
from siftwell.formats.delimited.body import detect_encoding
from siftwell.formats.lines import cut
from siftwell.formats.memory import Column, MemoryReader, Misfits, without_empty
from siftwell.formats.metro2.records import account_records
from siftwell.formats.metro2.segments import APPENDED, BASE, REPEATING, Field, length_of
from siftwell.formats.reader import Reader, ReadOptions, Remarks, Tools

_SHORTEST_RECORD = length_of(BASE[:-3])  # the blanks after the state may have been trimmed
_SPELLINGS = {"amount": "a whole number", "date": "a date like MMDDYYYY", "datetime": "a time like MMDDYYYYHHMMSS"}


def open_metro2(path: Path, options: ReadOptions, tools: Tools) -> Reader:
    with path.open("rb") as file:
        if file.read(4)[2:] == b"\0\0":
            hint = "Ask for the file in the character format, whose records have 426 characters."
            raise DataError("Packed Metro 2 cannot be read.", hint, data=Place(str(path)))
    encoding = options.encoding or detect_encoding(path, None)
    records, numbers = account_records(path, encoding, options)
    accounts = _Accounts(records)
    columns = accounts.columns()
    misfits = Misfits(pa.array(accounts.problems, pa.string()), records)
    return MemoryReader(str(path), columns, numbers, options, tools, Remarks({"encoding": encoding}), misfits)


class _Accounts:
    """Works on all records at once. `rows` says to which account each of some texts belongs."""

    def __init__(self, records: pa.Array) -> None:
        self._records, self._count = records, len(records)
        self._is_ascii = bool(pc.all(pc.string_is_ascii(records)).as_py())
        self.problems: list[str | None] = [None] * self._count

    def columns(self) -> list[Column]:
        rows = np.arange(self._count)
        short = pc.less(pc.utf8_length(self._records), _SHORTEST_RECORD)
        self._refuse(rows, short, f"The record is shorter than the {length_of(BASE)} characters of a base segment.")
        columns = list(self._fields(BASE, self._records, rows, ""))
        for name, (owners, texts) in self._segments().items():
            fields = list(self._fields(APPENDED[name], texts, owners, f"{name.lower()}_"))
            starts = np.searchsorted(owners, np.arange(self._count + 1)).astype(np.int32)
            absent = starts[:-1] == starts[1:]
            if name in REPEATING:
                names = [field.name for field in APPENDED[name] if field.name]
                people = pa.StructArray.from_arrays([field.values for field in fields], names)
                columns.append(Column(name.lower(), pa.ListArray.from_arrays(starts, people, mask=pa.array(absent))))
            else:
                self._refuse(rows, pa.array(np.diff(starts) > 1), f"The record has more than one {name} segment.")
                picks = pa.array(starts[:-1], mask=absent)
                columns += [field._replace(values=field.values.take(picks)) for field in fields]
        return columns

    def _segments(self) -> dict[str, tuple[np.ndarray, pa.Array]]:
        """The rows and texts of each kind. Fixed-length files leave the place of an unused segment blank."""
        found = {name: [(np.arange(0), pa.nulls(0, pa.string()))] for name in APPENDED}
        rows, rest = np.arange(self._count), self._cut(self._records, length_of(BASE), None)
        while len(rest):
            rest = pc.ascii_ltrim(rest, " ")
            names, following = self._cut(rest, 0, 2), []
            self._refuse(rows, pc.invert(pc.is_in(names, pa.array(["", *APPENDED]))), "{} starts no segment.", names)
            for name, fields in APPENDED.items():
                chosen = np.flatnonzero(pc.equal(names, name))
                texts, end = rest.take(chosen), 2 + length_of(fields)
                following.append((rows[chosen], self._cut(texts, end, None)))
                texts = self._cut(texts, 2, end)
                used = np.flatnonzero(pc.binary_length(pc.ascii_trim(texts, " 0")))
                found[name].append((rows[chosen][used], texts.take(used)))
            rows, rest = _together(following)
        return {name: _together(parts) for name, parts in found.items()}

    def _fields(self, fields: tuple[Field, ...], texts: pa.Array, rows: np.ndarray, prefix: str) -> Iterator[Column]:
        start = 0
        for field in fields:
            if field.name:
                cells = without_empty(pc.ascii_trim(self._cut(texts, start, start + field.length), " "))
                yield Column(prefix + field.name, self._typed(field, cells, rows, prefix + field.name))
            start += field.length

    def _typed(self, field: Field, cells: pa.Array, rows: np.ndarray, name: str) -> pa.Array:
        if field.kind == "text":
            return cells
        if field.kind != "amount":
            cells = pc.if_else(pc.equal(cells, "0" * field.length), None, cells)
        if field.kind == "digits":
            return cells
        digits = pc.ascii_is_decimal(cells)
        values = pc.cast(pc.if_else(digits, cells, None), pa.int64())
        if field.kind != "amount":
            values = _moments(pc.if_else(pc.equal(pc.binary_length(cells), field.length), values, None), field)
        lost = pc.and_(pc.is_valid(cells), pc.is_null(values))
        self._refuse(rows, lost, f"{{}} in {name} is not {_SPELLINGS[field.kind]}.", cells)
        return values

    def _cut(self, texts: pa.Array, start: int, end: int | None) -> pa.Array:
        return cut(texts, start, end, is_ascii=self._is_ascii)

    def _refuse(self, rows: np.ndarray, bad: pa.Array, problem: str, shown: pa.Array | None = None) -> None:
        for index in pc.indices_nonzero(bad).to_pylist():
            row = rows[index]
            self.problems[row] = self.problems[row] or problem.format(repr(shown[index].as_py()) if shown else "")


def _together(parts: list[tuple[np.ndarray, pa.Array]]) -> tuple[np.ndarray, pa.Array]:
    """In the order of rows, and within a row in the order of the parts."""
    rows = np.concatenate([rows for rows, _ in parts])
    order = np.argsort(rows, kind="stable")
    return rows[order], pa.concat_arrays([texts for _, texts in parts]).take(order)


def _moments(numbers: pa.Array, field: Field) -> pa.Array:
    """MMDDYYYY, with or without HHMMSS. By arithmetic, since Arrow's own parser takes 30 February for March."""
    digits = numbers.fill_null(0).to_numpy()
    date, clock = np.divmod(digits, 10 ** (field.length - 8))
    month, day, year = date // 10**6, date // 10**4 % 100, date % 10**4
    hour, minute, second = clock // 10**4, clock // 100 % 100, clock % 100
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    wrong = (days.astype("datetime64[M]") != months) | (month < 1) | (month > 12) | (year < 1)
    if field.kind == "date":
        return pa.array(days, mask=wrong)
    seconds = (hour * 3600 + minute * 60 + second).astype("timedelta64[s]")
    return pa.array(days + seconds, mask=wrong | (hour > 23) | (minute > 59) | (second > 59))
