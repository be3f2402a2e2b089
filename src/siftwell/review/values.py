"""Cells are kept as text, so that a value of the wrong type can be kept too, and no digit is lost.

Beside the text of a typed cell stands its rank: a value that any database compares exactly. A cell that
has text but no rank does not fit its type.
"""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from siftwell.errors import WorkflowError, quoted
from siftwell.review.layout import KEY_JOINT, SHORTENINGS, ColumnType, ReviewColumn, ReviewDefinition, shortest
from siftwell.sql.text import spellings
from siftwell.sql.text.reading import read
from siftwell.sql.text.spellings import Conventions

Texts: TypeAlias = pa.Array | pa.ChunkedArray

LONGEST_CELL = 1_000_000
EXPECTED: dict[ColumnType, str] = {
    "boolean": "true or false",
    "date": "a date like 2024-01-31 or 2024-01-31 17:30:00.250",
    "decimal": "a number with up to 22 digits before the point and 10 after",
    "integer": "a whole number",
    "string": "text",
}
_PATTERNS = {
    "boolean": r"(?i:true|false)",
    "date": r"\d{4}-\d\d-\d\d(?:[T ](?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d{1,3}0{0,3})?)?Z?)?",
    "decimal": r"-?(?:(?:0|[1-9]\d{0,21})(?:\.\d{1,10})?|\.\d{1,10})",
    "integer": r"-?(?:0|[1-9]\d{0,18})",
}
_NO_TEXT = pa.scalar(None, pa.string())
_DECIMAL = pa.decimal128(34, 10)
_ABOVE_ZERO = pa.scalar(Decimal(2 * 10**22), _DECIMAL)  # with this added, all have the same number of digits


def texts_of(cells: Sequence[str | None]) -> pa.Array:
    return pa.array(cells, pa.string())


def ranks(type: ColumnType, texts: Texts) -> Texts:
    if type == "string":
        return texts
    texts = pc.utf8_trim(texts, " ")
    texts = _only(pc.match_substring_regex(texts, f"^(?:{_PATTERNS[type]})$"), texts)
    if type == "boolean":
        return pc.equal(pc.utf8_lower(texts), "true").cast(pa.int64())
    if type == "date":
        day = pc.utf8_slice_codeunits(texts, 0, 10)
        parsed = pc.strptime(day, "%Y-%m-%d", "s", error_is_null=True)  # it rolls 30 February over
        real = pc.and_(pc.equal(parsed.cast(pa.date32()).cast(pa.string()), day), pc.greater(day, "0001"))
        return pc.utf8_rtrim(_only(real, texts), "Z").cast(pa.timestamp("us")).cast(pa.int64())
    numbers = texts.cast(_DECIMAL)
    if type == "decimal":
        return pc.add(numbers, _ABOVE_ZERO).cast(pa.string())
    return _only(pc.less(pc.abs(numbers), pa.scalar(Decimal(2**63), _DECIMAL)), texts).cast(pa.int64())


def _only(condition: Texts, texts: Texts) -> Texts:
    return pc.if_else(condition, texts, _NO_TEXT)


def misfits(type: ColumnType, texts: Texts) -> Texts:
    return pc.and_(pc.is_valid(texts), pc.is_null(ranks(type, texts)))


class Likeness:
    """Cells as they are compared from run to run: `1.5` is `1.50`, as when a spreadsheet has saved the file again."""

    def __init__(self, definition: ReviewDefinition, *, formerly: bool = False) -> None:
        types = {one.id: (one.former_type if formerly else None) or one.type for one in definition.columns}
        self._types = {id: type for id, type in types.items() if type != "string"}

    def __call__(self, column: int, text: str | None) -> str | None:
        return shortest(self._types[column], text) if text and column in self._types else text

    def of(self, cells: Mapping[int, str | None], columns: Iterable[int]) -> tuple[str | None, ...]:
        return tuple(self(id, cells.get(id)) for id in columns)


def shortest_texts(type: ColumnType, texts: Texts) -> Texts:
    for pattern, replacement in SHORTENINGS[type]:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def key_texts(columns: Sequence[ReviewColumn], keys: Texts) -> Texts:
    """For keys that were made before the types of their columns were known."""
    parts = pc.split_pattern(keys, KEY_JOINT, max_splits=len(columns) - 1)
    short = (shortest_texts(column.type, pc.list_element(parts, place)) for place, column in enumerate(columns))
    return pc.binary_join_element_wise(*short, KEY_JOINT)


def places(marks: Texts) -> list[int]:
    """Where these are true."""
    found: list[int] = pc.indices_nonzero(marks).to_pylist() if len(marks) else []
    return found


def count_fitting(type: ColumnType, texts: Texts) -> int:
    return int(len(texts) - ranks(type, texts).null_count)


def rank_of(column: ReviewColumn, text: str) -> Any:
    return ranks(column.type, texts_of(typed_in(column, [text])))[0].as_py()


def typed_in(column: ReviewColumn, given: Sequence[object]) -> list[str | None]:
    """What people type or paste, plainly spelled. A value of another type is refused."""
    plain = {text: _plainly(column, text) for text in dict.fromkeys(map(_text, given))}
    for index in places(misfits(column.type, texts_of(list(plain.values())))):
        text = list(plain)[index]
        problem = f"{quoted(text)} in column {quoted(column.name)} is not {EXPECTED[column.type]}."
        raise WorkflowError(problem, "If the value is right, an admin of the set can change the column's type.")
    return [plain[_text(value)] for value in given]


def _text(value: object) -> str:
    if isinstance(value, dt.datetime) and value.tzinfo:
        value = value.astimezone(dt.UTC).replace(tzinfo=None)
    if isinstance(value, Decimal):
        return format(value, "f")
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _plainly(column: ReviewColumn, text: str) -> str | None:
    if len(text) > LONGEST_CELL or "\0" in text or text.encode(errors="replace").decode() != text:
        problem = f"A cell of {quoted(column.name)} takes up to {LONGEST_CELL:,} characters of Unicode, and no NUL."
        raise WorkflowError(problem)
    if column.type == "string":
        return text or None
    if not (text := text.strip()) or len(text) > 100:
        return text or None
    if column.type == "boolean":
        word = text.lower()
        return "true" if word in spellings.TRUE_WORDS else "false" if word in spellings.FALSE_WORDS else text
    reading = read("date" if column.type == "date" else "number", {text: 1}, Conventions())
    if reading.ambiguous:
        hint = "Write it like 2024-01-31." if column.type == "date" else "Write it like 1234 or 1.234."
        raise WorkflowError(f"{quoted(text)} in column {quoted(column.name)} can be read in two ways.", hint)
    if reading.fitting and column.type != "date":
        digits = spellings.plainly_signed(text).removeprefix("+")
        marks = spellings.GROUP_MARKS + ("." if reading.decimal_comma else ",")
        return digits.translate(str.maketrans("", "", marks)).replace(",", ".")
    with suppress(ValueError):
        if reading.formats and "%y" not in reading.formats[0]:
            moment = dt.datetime.strptime(text, reading.formats[0])
            return _text(moment if spellings.has_clock(reading.formats[0]) else moment.date())
    return text
