"""Keeps what is read from a database, a chunk at a time, and proves each column's type.

Decimals, and all that a driver gives as Python objects, are kept as plain text. The engine converts such a column
if every value in it has its type. One with a stray, such as MySQL's 0000-00-00, stays text.
"""

from __future__ import annotations

import datetime as dt
import json
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa

from siftwell.connections.databases.model import Column
from siftwell.connections.databases.session import Chunk
from siftwell.errors import DataError, quoted
from siftwell.sql import types
from siftwell.sql.tables import ArrowInput, ParquetFile
from siftwell.sql.types import Type

_DAY, _CLOCK = r"\d{4}-\d\d-\d\d", r"([01]\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d{1,6})?)?"
_SPELLINGS = {
    "integer": r"-?\d+",
    "decimal": r"-?\d+(\.\d+)?",
    "float": r"-?(\d+(\.\d+)?(e[-+]?\d+)?|inf|nan)",
    "boolean": "0|1|true|false",
    "date": _DAY,
    "datetime": rf"{_DAY}([ T]{_CLOCK})?",
    "time": _CLOCK,
}
_ARROW = {"integer": pa.int64(), "date": pa.date32(), "datetime": pa.timestamp("us")}
_BY_VALUES: list[tuple[set[type], Type]] = [
    ({bool}, types.BOOLEAN),
    ({int}, types.INTEGER),
    ({int, Decimal}, types.ANY_DECIMAL),
    ({int, float}, types.FLOAT),
    ({dt.date}, types.DATE),
    ({dt.date, dt.datetime}, types.DATETIME),
    ({dt.time, dt.timedelta}, types.TIME),
]
_DAYS = (-719_162, 2_932_896)  # the years 1 to 9999, from 1970
_MICROSECONDS_A_DAY = 86_400_000_000
_MOST_BYTES, _SHARE_OF_MEMORY = 256 << 20, 8


@dataclass
class Spooled:
    """A column that is kept."""

    column: Column
    is_text: bool = True  # as it is stored
    classes: set[type] = field(default_factory=set)
    strays: dict[str, str] = field(default_factory=dict)  # for each kind of type, a value that is not of it
    digits: int = 1
    scale: int = 0

    @property
    def claimed(self) -> Type:
        known = (type for classes, type in _BY_VALUES if self.classes and self.classes <= classes)
        return self.column.type or next(known, types.TEXT)

    @property
    def type(self) -> Type:
        claimed = self.claimed
        if claimed.kind in self.strays:
            return types.TEXT
        if claimed.kind != "decimal" or (
            self.scale <= claimed.scale and self.digits <= claimed.precision - claimed.scale
        ):
            return claimed
        scale = max(self.scale, claimed.scale)
        return types.decimal(scale) if self.digits + scale <= types.MAX_DIGITS else types.TEXT

    @property
    def remark(self) -> str | None:
        if self.type != types.TEXT or self.claimed == types.TEXT:
            return None
        stray = self.strays.get(self.claimed.kind)
        why = (
            f"{quoted(stray)} is no {self.claimed.kind}"
            if stray is not None
            else f"it needs over {types.MAX_DIGITS} digits"
        )
        return f"Column {quoted(self.column.name)} is read as text, since {why}."

    def take(self, values: pa.Array | Sequence[Any]) -> pa.Array:
        if isinstance(values, pa.Array):
            array = values
        else:
            self.classes |= (classes := set(map(type, values)) - {type(None)})
            array = _texts(values, classes, as_decimal=self.claimed.kind == "decimal")
        self.is_text = array.type == pa.string()
        if self.is_text and self.claimed != types.TEXT and self.claimed.kind not in self.strays:
            self._prove(array)
        elif pa.types.is_date(array.type) or pa.types.is_timestamp(array.type):
            self._require_ordinary_years(array)
        return array

    def _prove(self, texts: pa.Array) -> None:
        import pyarrow.compute as pc

        kind = self.claimed.kind
        if self.column.native and kind == "decimal" and self.claimed.precision:  # its database vouches, but for NaN
            if pc.any(pc.equal(texts, "NaN")).as_py():
                self.strays[kind] = "NaN"
            self.digits = 0
            return
        if len(strays := texts.filter(pc.invert(pc.match_substring_regex(texts, f"^({_SPELLINGS[kind]})$")))):
            self.strays[kind] = strays[0].as_py()
        elif kind in _ARROW:
            try:
                texts.cast(_ARROW[kind])
            except pa.ArrowInvalid as error:
                self.strays[kind] = str(error).split("'")[1]
        if kind in ("decimal", "integer") and texts.null_count < len(texts):  # integers may be followed by decimals
            whole = pc.binary_length(pc.replace_substring_regex(texts, r"^-?0*|\..*", ""))
            fraction = pc.binary_length(pc.replace_substring_regex(texts, r"^[^.]*\.?", ""))
            self.digits = max(self.digits, pc.max(whole).as_py())
            self.scale = max(self.scale, pc.max(fraction).as_py())

    def _require_ordinary_years(self, array: pa.Array) -> None:
        import pyarrow.compute as pc

        is_date = pa.types.is_date(array.type)
        ends = pc.min_max(array.view(pa.int32() if is_date else pa.int64())).as_py().values()
        days = [end if is_date else end // _MICROSECONDS_A_DAY for end in ends if end is not None]
        if not all(_DAYS[0] <= day <= _DAYS[1] for day in days):
            problem = f"Column {quoted(self.column.name)} holds infinity, or a date outside the years 1 to 9999."
            raise DataError(problem, "Leave it out with `fields`, or cast it to text in a `query`.")


class Spool:
    """The rows, with their columns as f0, f1, ... They stay in memory, unless they outgrow it."""

    def __init__(self, columns: Sequence[Column], path: Path, memory_bytes: int | None) -> None:
        self.columns, self.rows = [Spooled(column) for column in columns], 0
        self._path, self._batches = path, list[pa.RecordBatch]()
        self._room = min(_MOST_BYTES, memory_bytes // _SHARE_OF_MEMORY) if memory_bytes else _MOST_BYTES
        self._writer: Any = None

    @property
    def table(self) -> ArrowInput | ParquetFile:
        return ParquetFile(self._path) if self._writer else ArrowInput(pa.Table.from_batches(self._batches))

    def fill(self, chunks: Iterable[Chunk]) -> None:
        try:
            with ThreadPoolExecutor(1) as aside:  # one chunk is kept while the next arrives
                keeping: Future[None] = aside.submit(lambda: None)
                for chunk in filter(len, chunks):
                    self.rows += len(chunk)
                    keeping.result()
                    values = chunk.columns if isinstance(chunk, pa.RecordBatch) else zip(*chunk, strict=True)
                    keeping = aside.submit(self._keep, values)
                keeping.result()
            if not self.rows:
                self._keep([()] * len(self.columns))
        finally:
            if self._writer:
                self._writer.close()

    def _keep(self, values: Iterable[Any]) -> None:
        arrays = [column.take(some) for column, some in zip(self.columns, values, strict=True)]
        self._batches.append(batch := pa.record_batch(arrays, [f"f{index}" for index in range(len(arrays))]))
        self._room -= batch.nbytes
        if self._room < 0 and not self._writer:
            from pyarrow.parquet import ParquetWriter

            quickly = {"compression": "none", "use_dictionary": False, "write_statistics": False}
            self._writer = ParquetWriter(self._path, batch.schema, **quickly)
        while self._writer and self._batches:
            self._writer.write_batch(self._batches.pop(0))


def _texts(values: Sequence[Any], classes: set[type], *, as_decimal: bool) -> pa.Array:
    if classes <= {str}:
        return pa.array(values, pa.string())
    if as_decimal and float in classes:
        values = [Decimal(repr(value)) if isinstance(value, float) else value for value in values]
    spell = str if classes <= {int, float, dt.date, dt.time} and not as_decimal else plainly
    return pa.array([None if value is None else spell(value) for value in values], pa.string())


def plainly(value: Any) -> str:
    match value:
        case bool():
            return str(value).lower()
        case Decimal():
            return format(value, "f")
        case dt.datetime() if value.tzinfo:
            return str(value.astimezone(dt.UTC).replace(tzinfo=None))
        case dt.timedelta():  # MySQL's TIME
            hours, rest = divmod(abs(value), dt.timedelta(hours=1))
            return f"{'-' if value.days < 0 else ''}{hours:02}{str(rest)[1:]}"
        case bytes() | bytearray() | memoryview():
            return f"\\x{value.hex()}"
        case list() | tuple() | dict():
            return json.dumps(value, ensure_ascii=False, default=plainly)
    return str(value)
